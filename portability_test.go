package lathe_test

import (
	"debug/elf"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

// puregoUsers returns the packages that need purego on x86-64 Linux, without the module's path.
func puregoUsers(t *testing.T, tags string) (users []string) {
	t.Helper()
	list := exec.CommandContext(t.Context(), testenv.Tool(t, "go"), "list", "-tags", tags, "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
	list.Env = append(os.Environ(), "GOOS=linux", "GOARCH=amd64")
	for line := range strings.Lines(string(must(list.Output()))) {
		if packages := strings.Fields(line); slices.Contains(packages, "github.com/ebitengine/purego") {
			users = append(users, strings.TrimPrefix(packages[0], "github.com/lathe-ir/lathe/"))
		}
	}
	return users
}

// TestOnlyJITAndCUDANeedPurego keeps every other package free of the system's dynamic loader.
func TestOnlyJITAndCUDANeedPurego(t *testing.T) {
	users := puregoUsers(t, "")
	if !slices.Contains(users, "jit") {
		t.Errorf("the users of purego are %q, which lacks jit", users)
	}
	for _, user := range users {
		allowed := []string{"jit", "cuda", "examples", "internal/loader/foreign", "internal/loader/gate"}
		if !slices.ContainsFunc(allowed, func(outer string) bool { return within(user, outer) }) {
			t.Errorf("%s depends on purego", user)
		}
	}
	if users := puregoUsers(t, "nopurego"); users != nil {
		t.Errorf("with the tag nopurego, %q still depend on it", users)
	}
}

func TestCommandIsStatic(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has static programs")
	}
	program := filepath.Join(t.TempDir(), "lathe")
	testenv.Run(t, "go", "build", "-o", program, "./cmd/lathe")
	file := must(elf.Open(program))
	defer file.Close()
	if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		t.Error("the command needs a dynamic loader")
	}
	if chroot, err := exec.LookPath("chroot"); err == nil && exec.Command(chroot, "/", "true").Run() == nil {
		alone := exec.CommandContext(t.Context(), chroot, filepath.Dir(program), "/lathe", "build", "-filetype=asm")
		alone.Stdin = strings.NewReader("define void @f() { ret void }")
		if said, err := alone.CombinedOutput(); err != nil || !strings.Contains(string(said), "retq") {
			t.Errorf("in an empty root it gave %v and %s", err, said)
		}
	}
}

func TestPublicPackagesHaveAnOverviewAndAnExample(t *testing.T) {
	const format = `{{if ne .Name "main"}}{{.ImportPath}}|{{.Dir}}|{{.Doc}}{{end}}`
	for line := range strings.Lines(string(testenv.Run(t, "go", "list", "-f", format, "./..."))) {
		fields := strings.SplitN(strings.TrimSpace(line), "|", 3)
		if strings.Contains(fields[0], "/internal") {
			continue
		}
		var files []*ast.File
		for _, path := range must(filepath.Glob(filepath.Join(fields[1], "*_test.go"))) {
			files = append(files, must(parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)))
		}
		if fields[2] == "" || !slices.ContainsFunc(doc.Examples(files...), func(e *doc.Example) bool { return e.Output != "" }) {
			t.Errorf("%s lacks a doc comment, or an example that is run", fields[0])
		}
	}
}
