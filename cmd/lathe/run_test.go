//go:build linux && amd64

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

// runner returns `lathe run` with the arguments. TestMain has put the command on the path.
func runner(t *testing.T, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), "lathe", append([]string{"run"}, args...)...)
}

func TestRunDiesBySignal(t *testing.T) {
	const program = `
		declare void @abort()
		declare i32 @pause()
		declare i64 @write(i32, ptr, i64)
		declare i32 @prctl(i32, ...)
		@ready = constant i8 10
		@zero = global i32 0
		define i32 @main(i32 %%argc) {
		  call i32 (i32, ...) @prctl(i32 4, i64 0) ; no core file
		  call i64 @write(i32 1, ptr @ready, i64 1)
		  %s
		  ret i32 0
		}`
	for _, test := range []struct {
		code   string
		signal syscall.Signal
		send   bool
	}{
		{"call void @abort()", syscall.SIGABRT, false},
		{"store volatile i8 0, ptr @ready", syscall.SIGSEGV, false},
		{"call void @llvm.trap()", syscall.SIGILL, false},
		{"%z = load i32, ptr @zero %q = sdiv i32 %argc, %z store i32 %q, ptr @zero", syscall.SIGFPE, false},
		{"call i32 @pause()", syscall.SIGINT, true},
		{"call i32 @pause()", syscall.SIGTERM, true},
	} {
		var stderr bytes.Buffer
		cmd := runner(t)
		cmd.Stdin, cmd.Stderr = strings.NewReader(fmt.Sprintf(program, test.code)), &stderr
		// A shell starts a background job with SIGINT ignored, and its children inherit that.
		cmd.Path, cmd.Args = testenv.Tool(t, "env"), append([]string{"env", "--default-signal"}, cmd.Args...)
		stdout, err := cmd.StdoutPipe()
		if err == nil {
			err = cmd.Start()
		}
		if err == nil {
			_, err = bufio.NewReader(stdout).ReadByte()
		}
		if err == nil && test.send {
			err = cmd.Process.Signal(test.signal)
		}
		if err != nil {
			t.Fatal(err, &stderr)
		}
		err = cmd.Wait()
		if cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != test.signal || stderr.Len() > 0 {
			t.Errorf("%s ended with %v and printed %q, want %v and nothing", test.code, err, &stderr, test.signal)
		}
	}
}

func TestRunSelfCheckingPrograms(t *testing.T) {
	paths, _ := filepath.Glob("../../testdata/run/*.ll")
	if len(paths) == 0 {
		t.Fatal("there are no programs")
	}
	for _, path := range paths {
		if output, err := runner(t, path).CombinedOutput(); err != nil && !bytes.Contains(output, []byte("this processor lacks")) {
			t.Errorf("%s: %v\n%s", path, err, output)
		}
	}
}

func TestRunCPlusPlus(t *testing.T) {
	for _, flags := range [][]string{{"-O0", "-fPIC", "-g"}, {"-O2", "-fno-pic"}} {
		cmd := runner(t)
		cmd.Stdin = bytes.NewReader(testenv.Run(t, "clang++-22", append(flags, "-c", "-emit-llvm", "-o", "-", "../../jit/testdata/features.cpp")...))
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("with %s: %v\n%s", flags, err, output)
		}
	}
}

func TestRunExample(t *testing.T) {
	want, _ := os.ReadFile("testdata/mandelbrot.golden")
	if got, err := runner(t, "../../examples/mandelbrot.ll").CombinedOutput(); err != nil || !bytes.Equal(got, want) {
		t.Errorf("it ended with %v and drew\n%s\nwant\n%s", err, got, want)
	}
}

func TestRunSuppliesWhatAStaticLinkWould(t *testing.T) {
	const source = "../../jit/testdata/linked.c"
	program := filepath.Join(t.TempDir(), "linked")
	testenv.Run(t, "clang-22", "-O1", "-o", program, source, "-lm")
	cmd := runner(t)
	cmd.Stdin = bytes.NewReader(testenv.Run(t, "clang-22", "-O1", "-c", "-emit-llvm", "-o", "-", source))
	if got, err := cmd.CombinedOutput(); err != nil || !bytes.Equal(got, testenv.Run(t, program)) {
		t.Errorf("it ended with %v and printed\n%s\nwant\n%s", err, got, testenv.Run(t, program))
	}
}
