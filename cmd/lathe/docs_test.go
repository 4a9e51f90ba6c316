package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

const repository = "../.."

// pages returns the text of each page of the manual, by its path.
func pages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob(repository + "/docs/*.md")
	texts := map[string]string{}
	for _, path := range append(paths, repository+"/README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

// readersFiles returns a folder with the files that the manual takes its reader to have.
func readersFiles(t *testing.T) string {
	dir := t.TempDir()
	for from, to := range map[string]string{"/examples/extension": ".", "/examples/loops": ".", "/examples": "examples"} {
		if err := os.CopyFS(filepath.Join(dir, to), os.DirFS(repository+from)); err != nil {
			t.Fatal(err)
		}
	}
	const program = "int main() { return 0; }"
	for name, text := range map[string]string{
		"prog.c": program, "prog.cpp": program, "lib.c": program, "mine.td": "def A;",
		"kernels.cu": "__attribute__((global)) void clear(int *p) { *p = 0; }",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// runShell returns the standard output, and then the standard error.
func runShell(t *testing.T, dir, script string) (string, error) {
	shell := exec.CommandContext(t.Context(), testenv.Tool(t, "bash"), "-o", "pipefail", "-c", script)
	var stderr strings.Builder
	shell.Dir, shell.Stderr = dir, &stderr
	said, err := shell.Output()
	return string(said) + stderr.String(), err
}

// TestTranscripts runs the manual's commands that read from echo or use its example files, and compares what they print.
func TestTranscripts(t *testing.T) {
	dir, count := readersFiles(t), 0
	transcript := regexp.MustCompile("(?m)^\\$ (echo .*\\| lathe .*|lathe .*--ext audio.td.*|lathe stats .*loops.s)\n((?:[^$`\n].*\n|\n)+)")
	for path, text := range pages(t) {
		for _, match := range transcript.FindAllStringSubmatch(text, -1) {
			if strings.Contains(match[1], "lathe run") && !runsCode {
				continue
			}
			count++
			got, err := runShell(t, dir, match[1])
			if strings.HasPrefix(match[1], "lathe tblgen") {
				got = regexp.MustCompile("DIST32rr.*").FindString(got) // the tutorial has only one instruction by then
			}
			if err != nil || !slices.Equal(strings.Fields(got), strings.Fields(match[2])) {
				t.Errorf("%s: %s prints\n%s(%v), not\n%s", path, match[1], got, err, match[2])
			}
		}
	}
	if count == 0 {
		t.Error("the manual has no transcripts")
	}
}

const runsCode = runtime.GOOS == "linux" && runtime.GOARCH == "amd64"

// TestCommandsInTheManualSucceed runs each line that starts with lathe or clang, unless it needs a library or a terminal.
func TestCommandsInTheManualSucceed(t *testing.T) {
	if !runsCode {
		t.Skip("the commands run what they compile")
	}
	t.Parallel()
	testenv.Tool(t, "gcc")
	clang := strings.NewReplacer("-Xclang ", "-Xclang ", "| llc ", "| "+testenv.Tool(t, "llc-22")+" ",
		"clang ", testenv.Tool(t, "clang-22")+" ", "clang++ ", testenv.Tool(t, "clang++-22")+" ", " && gdb prog", "")
	block, command := regexp.MustCompile("(?s)```sh\n.*?```"), regexp.MustCompile(`(?m)^(lathe|clang).*`)
	for path, text := range pages(t) {
		commands := command.FindAllString(strings.Join(block.FindAllString(text, -1), "\n"), -1)
		commands = slices.DeleteFunc(commands, regexp.MustCompile(`libdevice|\.so\b`).MatchString)
		if len(commands) == 0 {
			continue
		}
		dir := readersFiles(t)
		for _, line := range append([]string{"clang -S -emit-llvm prog.c && clang -c -emit-llvm prog.c"}, commands...) {
			if said, err := runShell(t, dir, clang.Replace(line)); err != nil {
				t.Errorf("%s: %s: %v\n%s", path, line, err, said)
			}
		}
	}
}

// TestFlagsInTheManualExist covers the commands that cannot be run here.
func TestFlagsInTheManualExist(t *testing.T) {
	block, use := regexp.MustCompile("(?s)```(sh|console)\n.*?```"), regexp.MustCompile(`(?m)(?:^|[$|&] )lathe ([a-z]+)([^|&#\n]*)`)
	for path, text := range pages(t) {
		for _, match := range use.FindAllStringSubmatch(strings.Join(block.FindAllString(text, -1), "\n"), -1) {
			root := rootCommand(nil) // a fresh one, as normalizeArguments drops flags
			cmd := root.Command(match[1])
			if cmd == nil {
				t.Errorf("%s: there is no command %q", path, match[1])
				continue
			}
			if len(cmd.Flags) == 0 {
				continue // its flags are another compiler's
			}
			known := []string{"help"}
			for _, flag := range cmd.Flags {
				known = append(known, flag.Names()...)
			}
			words, _ := normalizeArguments(root, strings.Fields("lathe "+match[1]+match[2]))
			for _, word := range words {
				name, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
				if word[0] == '-' && name != "" && !slices.Contains(known, name) {
					t.Errorf("%s: lathe %s has no flag %s", path, match[1], word)
				}
			}
		}
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]+)(?:#([\w-]+))?\)`)
	texts := pages(t)
	for path, text := range texts {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := filepath.Join(filepath.Dir(path), match[1])
			heading := regexp.MustCompile(`(?im)^#+ \W*` + strings.ReplaceAll(match[2], "-", `\W*`) + `\W*$`)
			if _, err := os.Stat(target); err != nil || match[2] != "" && !heading.MatchString(texts[target]) {
				t.Errorf("%s: the link %s leads nowhere", path, match[0][1:])
			}
		}
	}
}
