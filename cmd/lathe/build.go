package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/reader"
	"github.com/urfave/cli/v3"
)

func buildCommand() *cli.Command {
	return &cli.Command{
		Name:      "build",
		Usage:     "compile IR to an object, assembly, PTX, an executable or a shared library",
		ArgsUsage: "[FILE...]",
		Description: `With no FILE, or with -, it reads standard input. Flags take one dash or two.

Examples:
   lathe build prog.ll && gcc prog.o -o prog
   lathe build -filetype=exe main.ll list.ll -lz -o prog
   lathe build -mcpu=native -filetype=asm -o - prog.ll
   lathe build -mcpu=sm_90 --link libdevice.10.bc kernels.ll
   clang -O2 -fPIC -S -emit-llvm -o - lib.c | lathe build -o lib.o`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "o", TakesFile: true, Usage: "write to `FILE`, or to standard output for -", DefaultText: "the input's name with .o, .s or .ptx"},
			choiceFlag("filetype", "the output", fileTypes),
			&cli.StringSliceFlag{Name: "link", TakesFile: true, Usage: "for PTX, take the functions used from the IR library `FILE`, such as libdevice.10.bc"},
			choiceFlag("relocation-model", "where the code may be loaded", relocationModels),
			choiceFlag("code-model", "how far apart code and data may be", codeModels),
			&cli.BoolFlag{Name: "function-sections", Usage: "put each function in a section of its own"},
			&cli.BoolFlag{Name: "addrsig", Usage: "list the symbols whose addresses matter, for a linker that folds identical code"},
			&cli.BoolFlag{Name: "data-sections", Usage: "put each variable in a section of its own"},
			choiceFlag("x86-asm-syntax", "the syntax of x86 assembly output", syntaxes),
		}, linkFlags(), compileFlags(), flagsWithNoEffect()),
		Action: build,
	}
}

// The values of flags. The first is the default, and they are in the order of package lathe's constants.
const (
	fileTypes        = "obj|asm|exe|shared|null"
	relocationModels = "pic|static"
	codeModels       = "small|medium"
	framePointers    = "none|non-leaf|all|reserved|non-leaf-no-reserve"
	optimizations    = "auto|always|never"
	contractions     = "on|fast|off"
)

// flagsWithNoEffect returns those of llc that scripts pass, and that ask for nothing that changes what a program does.
func flagsWithNoEffect() []cli.Flag {
	return []cli.Flag{
		choiceFlag("x", "the input's language", "ir"),
		&cli.BoolFlag{Name: "asm-verbose", Usage: "no effect: assembly has no comments"},
		&cli.BoolFlag{Name: "disable-verify", Usage: "no effect: the input is always verified"},
	}
}

// compileFlags returns the flags that compileOptions reads.
func compileFlags() []cli.Flag {
	return []cli.Flag{
		choiceFlag("O", "0 keeps variables in memory for a debugger, and s and z favour small code; the other levels give the same code", "2|0|1|3|s|z"),
		choiceFlag("optimize", "which code goes through the optimiser; auto leaves out what LLVM has optimised", optimizations),
		&cli.IntFlag{Name: "opt-bisect-limit", Usage: "stop the optimiser after `N` rewrites", DefaultText: "no limit", Config: cli.IntegerConfig{Base: 10}},
		&cli.StringFlag{Name: "mtriple", Usage: "compile for `TRIPLE`, or native for this system", DefaultText: "the module's"},
		&cli.StringFlag{Name: "march", Usage: "compile for `ARCH`, such as x86-64", DefaultText: "the triple's"},
		&cli.StringFlag{Name: "mcpu", Usage: "use the features of `CPU`, such as x86-64-v3 or native, in functions that name none"},
		&cli.StringSliceFlag{Name: "mattr", Usage: "turn `FEATURES` on and off, as in +avx2,-bmi"},
		extensionFlag(),
		choiceFlag("frame-pointer", "which functions keep a frame pointer, unless they say", framePointers),
		choiceFlag("fp-contract", "which multiplications and additions may be fused", contractions),
		&cli.Uint16Flag{Name: "j", Usage: "compile `N` functions at once", DefaultText: "one for each processor", Config: cli.IntegerConfig{Base: 10}},
		&cli.BoolFlag{Name: "verify-regalloc", Aliases: []string{"verify-machineinstrs"}, Usage: "prove each function's register allocation"},
		&cli.BoolFlag{Name: "poison-stack", Usage: "overwrite stack as it is freed, to test the compiler"},
		&cli.StringSliceFlag{Name: "print-after", Usage: "print each function after these `PASSES`"},
		&cli.BoolFlag{Name: "print-after-all", Usage: "print each function after every pass"},
		&cli.BoolFlag{Name: "remarks", Usage: "say how each loop was vectorised, or what prevented it"},
		&cli.BoolFlag{Name: "time-passes", Usage: "print the time that each pass takes"},
	}
}

func compileOptions(cmd *cli.Command) (options lathe.Options, err error) {
	options = lathe.Options{
		Target: lathe.Target{
			Triple: cmd.String("mtriple"), Arch: cmd.String("march"),
			CPU: cmd.String("mcpu"), Features: strings.Join(cmd.StringSlice("mattr"), ","),
		},
		FramePointer:     framePointerChoice(cmd),
		Contraction:      lathe.Contraction(choice(cmd, "fp-contract", contractions)),
		Jobs:             int(cmd.Uint16("j")),
		Optimize:         lathe.Optimization(choice(cmd, "optimize", optimizations)),
		OptimizeForSize:  cmd.String("O") == "s" || cmd.String("O") == "z",
		KeepVariables:    cmd.String("O") == "0",
		VerifyAllocation: cmd.Bool("verify-regalloc"),
		PoisonStack:      cmd.Bool("poison-stack"),
		PrintAfterAll:    cmd.Bool("print-after-all"),
		Remarks:          cmd.Bool("remarks"),
		TimePasses:       cmd.Bool("time-passes"),
		Log:              os.Stderr,
	}
	if limit := cmd.Int("opt-bisect-limit"); cmd.IsSet("opt-bisect-limit") && limit >= 0 {
		options.RewriteLimit = &limit
	}
	for _, list := range cmd.StringSlice("print-after") {
		options.PrintAfter = append(options.PrintAfter, strings.Split(list, ",")...)
	}
	options.Target, err = extend(cmd, options.Target)
	return options, err
}

// framePointerChoice gives the choices that Lathe lacks the nearest one that keeps all that they promise.
func framePointerChoice(cmd *cli.Command) lathe.FramePointer {
	switch cmd.String("frame-pointer") {
	case "reserved":
		return lathe.FramePointerAll
	case "non-leaf-no-reserve":
		return lathe.FramePointerNonLeaf
	}
	return lathe.FramePointer(choice(cmd, "frame-pointer", framePointers))
}

// choiceFlag returns a flag that takes one of the values in "a|b|c". The first is its default.
func choiceFlag(name, usage, choices string) cli.Flag {
	values := strings.Split(choices, "|")
	return &cli.StringFlag{
		Name: name, Usage: usage + ": `" + choices + "`", Value: values[0],
		Validator: func(value string) error {
			if !slices.Contains(values, value) {
				return fmt.Errorf("it takes %s", choices)
			}
			return nil
		},
	}
}

// choice returns the place of a flag's value among its choices. An absent flag has the first.
func choice(cmd *cli.Command, name, choices string) int {
	return max(slices.Index(strings.Split(choices, "|"), cmd.String(name)), 0)
}

func build(ctx context.Context, cmd *cli.Command) error {
	if cmd.Uint16("j") == 1 {
		runtime.GOMAXPROCS(1) // reading and the heap would otherwise get help from another processor
	}
	options, err := compileOptions(cmd)
	if err != nil {
		return err
	}
	extension := ".o"
	options.IntelSyntax = cmd.String("x86-asm-syntax") == "intel"
	options.RelocationModel = lathe.RelocationModel(choice(cmd, "relocation-model", relocationModels))
	options.CodeModel = lathe.CodeModel(choice(cmd, "code-model", codeModels))
	options.AddressSignificance = cmd.Bool("addrsig")
	options.FunctionSections, options.DataSections = cmd.Bool("function-sections"), cmd.Bool("data-sections")
	if kind := cmd.String("filetype"); kind == "exe" || kind == "shared" {
		return buildLinked(ctx, cmd, options)
	}
	in, err := soleInput(cmd)
	if err = cmp.Or(checkNotLinking(cmd), err); err != nil {
		return err
	}
	var inputs []*input
	if options.Link, inputs, err = readLibraries(cmd.StringSlice("link")); err != nil {
		return err
	}
	inputs = append(inputs, in)
	compile := func(w io.Writer) error { return lathe.CompileSource(ctx, w, in.name, in.data, options) }
	switch cmd.String("filetype") {
	case "null":
		return compile(io.Discard)
	case "asm":
		options.Format, extension = lathe.Assembly, ".s"
	}
	path := cmd.String("o")
	if path != "" {
		return writeOutput(path, compile, inputs...)
	}
	// The name depends on the target, which only the compile finds out.
	var out bytes.Buffer
	if err := compile(&out); err != nil {
		return err
	}
	if bytes.HasPrefix(out.Bytes(), []byte(ptxComment)) {
		extension = ".ptx"
	}
	return writeOutput(defaultOutput(in.path, extension), func(w io.Writer) error { _, err := out.WriteTo(w); return err }, inputs...)
}

// ptxComment starts PTX, and no other output.
const ptxComment = "//"

func readLibraries(paths []string) (libraries []*ir.Module, inputs []*input, err error) {
	for _, path := range paths {
		in, err := readInput(path)
		if err != nil {
			return nil, nil, err
		}
		library, err := reader.ParseLazy(in.name, in.data)
		if err != nil {
			return nil, nil, err
		}
		libraries, inputs = append(libraries, library), append(inputs, in)
	}
	return libraries, inputs, nil
}

func defaultOutput(input, extension string) string {
	if input == standardStream {
		return standardStream
	}
	if old := filepath.Ext(input); old == ".ll" || old == ".bc" {
		input = strings.TrimSuffix(input, old)
	}
	return input + extension
}
