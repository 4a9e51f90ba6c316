package cc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/ir/reader"
)

// job is a program and its arguments.
type job []string

func (j job) has(flag string) bool { return slices.Contains(j, flag) }

// after returns the argument that follows the last use of a flag, or "".
func (j job) after(flag string) string {
	for i := len(j) - 2; i > 0; i-- {
		if j[i] == flag {
			return j[i+1]
		}
	}
	return ""
}

// with returns a copy in which a flag has another value.
func (j job) with(flag, value string) job {
	changed := slices.Clone(j)
	for i := range len(j) - 1 {
		if j[i] == flag {
			changed[i+1] = value
		}
	}
	return changed
}

func (j job) isFrontEnd() bool    { return len(j) > 1 && j[1] == "-cc1" }
func (j job) generatesCode() bool { return j.isFrontEnd() && (j.has("-emit-obj") || j.has("-S")) }

func (j job) command(ctx context.Context) *exec.Cmd { return command(ctx, j[0], j[1:]...) }

func findClang() (string, error) {
	if chosen := os.Getenv("LATHE_CLANG"); chosen != "" {
		return exec.LookPath(chosen)
	}
	for _, name := range [...]string{"clang-22", "clang"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("clang is needed as the front end: install clang-22, or set LATHE_CLANG")
}

// Clang does what clang would with some arguments. It asks clang for its jobs, and changes those that generate code.
func Clang(ctx context.Context, args []string) error {
	clang, err := findClang()
	if err != nil {
		return err
	}
	if named, ok := forOneObject(args); ok {
		return compileOneObject(ctx, clang, named)
	}
	// The jobs name files in the temporary folder, which must not be open to others between then and now.
	scratch, err := os.MkdirTemp("", "lathe-cc-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	ask := exec.CommandContext(ctx, clang, append([]string{"-###"}, args...)...)
	var said bytes.Buffer
	ask.Env, ask.Stderr = append(os.Environ(), "TMPDIR="+scratch), &said
	failed := ask.Run() != nil
	verbose := job(args).has("-v") || job(args).has("--verbose")
	jobs, remarks := parseJobs(said.String(), verbose)
	if failed && len(jobs) > 0 {
		fmt.Fprint(os.Stderr, remarks)
		return errors.New("clang refuses the arguments")
	} else if len(jobs) == 0 || job(args).has("-###") {
		return run(command(ctx, clang, args...)) // a question, such as --version, or a mistake
	}
	fmt.Fprint(os.Stderr, remarks)
	if i := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-MJ") }); i >= 0 {
		return refuse(args[i])
	}
	for _, j := range jobs {
		if verbose {
			fmt.Fprintf(os.Stderr, " %q %s\n", j[0], strings.Join(j[1:], " ")) // CMake and libtool read the link's
		}
		if err := j.run(ctx, scratch); err != nil {
			return err
		}
	}
	return nil
}

// parseJobs reads what -### prints. Each job is a line of quoted words, and the rest is clang's version and its warnings.
func parseJobs(text string, verbose bool) (jobs []job, remarks string) {
	for text != "" {
		if !strings.HasPrefix(text, ` "`) {
			var line string
			line, text, _ = strings.Cut(text, "\n")
			if verbose && line != " (in-process)" || strings.Contains(line, "warning: ") || strings.Contains(line, "error: ") || strings.Contains(line, "note: ") {
				remarks += line + "\n"
			}
			continue
		}
		var j job
		for strings.HasPrefix(text, ` "`) {
			var word []byte
			for text = text[len(` "`):]; text != "" && text[0] != '"'; text = text[1:] {
				if text[0] == '\\' && len(text) > 1 {
					text = text[1:]
				}
				word = append(word, text[0])
			}
			j, text = append(j, string(word)), strings.TrimPrefix(text, `"`)
		}
		jobs, text = append(jobs, j), strings.TrimPrefix(text, "\n")
	}
	return jobs, remarks
}

func (j job) run(ctx context.Context, scratch string) error {
	switch {
	case j.generatesCode():
		err := j.compile(ctx)
		if err != nil {
			removeRegular(j.after("-o"))
		}
		return err
	case j.isFrontEnd() && (j.has("-flto=full") || j.has("-flto=thin")):
		return j.compileForLink(ctx)
	case j.optimisesAtLink():
		return j.linkWholeProgram(ctx, scratch)
	}
	return run(j.command(ctx))
}

// bitcode runs a front-end job, and returns its module in place of any code.
func (j job) bitcode(ctx context.Context, passes bool, input []byte) ([]byte, error) {
	// These flags only cost time: Lathe reads no groups of key instructions, and clang will exit before it needs memory back.
	front := slices.DeleteFunc(j.with("-o", "-"), func(arg string) bool { return arg == "-gkey-instructions" || arg == "-clear-ast-before-backend" })
	for i, arg := range front {
		if arg == "-emit-obj" || arg == "-S" {
			front[i] = "-emit-llvm-bc"
		}
	}
	if !passes {
		front = append(front, "-disable-llvm-passes")
	}
	var out bytes.Buffer
	cmd := front.command(ctx)
	if cmd.Stdout = &out; input != nil {
		cmd.Stdin = bytes.NewReader(input)
	}
	err := run(cmd)
	return out.Bytes(), err
}

func (j job) compile(ctx context.Context) error {
	s, err := readSettings(j)
	if err != nil {
		return err
	}
	bitcode, err := j.bitcode(ctx, s.needsLLVM, nil)
	if err != nil {
		return err
	}
	return j.finish(ctx, s, bitcode)
}

// finish compiles the bitcode that a job has given.
func (j job) finish(ctx context.Context, s *settings, bitcode []byte) (err error) {
	name := j[len(j)-1]
	if !s.needsLLVM && hasCoroutines(name, bitcode) {
		s.leaveToLLVM()
		bitcode, err = job{j[0], "-cc1", "-triple", s.Target.Triple, s.level, "-emit-llvm-bc", "-o", "-", "-x", "ir", "-"}.bitcode(ctx, true, bitcode)
	}
	if err != nil {
		return err
	}
	return s.compileTo(ctx, j.after("-o"), name, bitcode)
}

// hasCoroutines reports whether a module needs LLVM to split its coroutines, which no flag tells.
func hasCoroutines(name string, bitcode []byte) bool {
	if !bytes.Contains(bitcode, []byte("llvm.coro.")) { // bitcode has its symbols as plain text
		return false
	}
	m, err := reader.ParseLazy(name, bitcode)
	if err != nil {
		return false // the compile will say why
	}
	for _, g := range m.Globals() {
		if strings.HasPrefix(g.Name(), "llvm.coro.") {
			return true
		}
	}
	return false
}
