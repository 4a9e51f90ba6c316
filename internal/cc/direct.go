package cc

// Starting clang takes about as long as compiling a small file, and asking for its jobs starts it twice. So the commonest
// command, -c with one object, is run once: with -emit-llvm, and with the job that it runs logged to a file.

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// indirect lists the arguments that change what -c writes, or may hide others that do.
const indirect = `-emit-llvm -S -flto* -save-temps* --save-temps* -### -MJ* -fno-integrated-as -no-integrated-as -fembed-bitcode*
	-gsplit-dwarf* -Wa,* -Xassembler -Xclang* --config* @*`

// forOneObject returns the arguments with the object named, if they compile just one.
func forOneObject(args job) (named job, ok bool) {
	if !args.has("-c") || slices.ContainsFunc(args, func(arg string) bool { return listed(indirect, arg) }) {
		return nil, false
	}
	if object := append(job{"clang"}, args...).after("-o"); object != "" {
		return args, listed(".o .lo .os .obj", filepath.Ext(object))
	}
	// Any word that is no flag may be an input, so there must be only one.
	words := slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		return len(arg) > 1 && arg[0] == '-' && !listed("-o* --output* -E -M -MM -x* -fsyntax-only --precompile --analyze -emit-* --", arg)
	})
	if len(words) != 1 || !listed(".c .cc .cpp .cxx", filepath.Ext(words[0])) || words[0][0] == '-' {
		return nil, false
	}
	return append(slices.Clip(args), "-o", strings.TrimSuffix(filepath.Base(words[0]), filepath.Ext(words[0]))+".o"), true
}

// seemsToNeedLLVM guesses from the driver's arguments what readSettings will find. A wrong guess costs only time.
func seemsToNeedLLVM(args []string) bool {
	level := "-O0"
	for _, arg := range args {
		if strings.HasPrefix(arg, "-O") {
			level = arg
		} else if listed(llvmPasses, arg) || listed("-fprofile-* --coverage -ftest-coverage", arg) {
			return true
		}
	}
	return level == "-O0"
}

// keyInstructionsRelease is the first clang that groups instructions for debuggers unless told not to. Lathe reads no such groups.
const keyInstructionsRelease = 22

// releaseOf returns the oldest release that a clang may be, or 0, without the cost of starting it. Its resource folder is
// lib/clang/RELEASE beside the folder of its real file. Several releases may share that, and a wrapper tells nothing.
func releaseOf(clang string) int {
	file, err := filepath.EvalSymlinks(clang)
	if err != nil || !strings.HasPrefix(filepath.Base(file), "clang") {
		return 0
	}
	folders, _ := os.ReadDir(filepath.Join(filepath.Dir(file), "..", "lib", "clang"))
	releases := make([]int, max(len(folders), 1))
	for i, folder := range folders {
		major, _, _ := strings.Cut(folder.Name(), ".")
		releases[i], _ = strconv.Atoi(major)
	}
	return slices.Min(releases)
}

func compileOneObject(ctx context.Context, clang string, args []string) error {
	log, err := os.CreateTemp("", "lathe-cc-")
	if err != nil {
		return err
	}
	defer os.Remove(log.Name())
	defer log.Close()
	passes := seemsToNeedLLVM(args)
	extra := []string{"--start-no-unused-arguments", "-emit-llvm", "-Xclang", "-no-emit-llvm-uselists", "-Xclang", "-no-clear-ast-before-backend"}
	if !passes {
		extra = append(extra, "-Xclang", "-disable-llvm-passes")
	}
	if releaseOf(clang) >= keyInstructionsRelease {
		extra = append(extra, "-gno-key-instructions")
	}
	front := command(ctx, clang, slices.Concat(extra, []string{"--end-no-unused-arguments"}, args)...)
	front.Env = append(os.Environ(), "CC_PRINT_OPTIONS=1", "CC_PRINT_OPTIONS_FILE="+log.Name())
	if err := run(front); err != nil {
		return err
	}
	logged, err := io.ReadAll(log)
	if err != nil {
		return err
	}
	jobs, _ := parseJobs(strings.ReplaceAll(string(logged), "[Logging clang options]", "\n"), false)
	i := slices.IndexFunc(jobs, func(j job) bool { return j.isFrontEnd() && j.has("-emit-llvm-bc") })
	if i < 0 {
		return nil // it preprocessed, or assembled
	}
	j := slices.DeleteFunc(jobs[i], func(arg string) bool { return arg == "-disable-llvm-passes" })
	bitcode, err := os.ReadFile(j.after("-o"))
	if removeRegular(j.after("-o")); err != nil {
		return err
	}
	s, err := readSettings(j)
	if err != nil {
		return err
	}
	if s.needsLLVM && !passes {
		return append(j[:2:2], append(job{"-w"}, j[2:]...)...).compile(ctx)
	} else if passes {
		s.leaveToLLVM()
	}
	return j.finish(ctx, s, bitcode)
}
