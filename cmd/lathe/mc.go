package main

import (
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/lathe-ir/lathe"
	arm64listing "github.com/lathe-ir/lathe/internal/arch/arm64/asm/listing"
	arm64 "github.com/lathe-ir/lathe/internal/arch/arm64/backend"
	x86listing "github.com/lathe-ir/lathe/internal/arch/x86/asm/listing"
	"github.com/lathe-ir/lathe/internal/arch/x86/subtarget"
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/internal/asm/listing"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/inspect/image"
	"github.com/lathe-ir/lathe/mc"
)

// The values of flags, in the order of the dialects.
const syntaxes, variants = "att|intel", "0|1"

func mcCommand() *cli.Command {
	return &cli.Command{
		Name:      "mc",
		Usage:     "assemble and disassemble machine code, and show its encodings and operand types",
		ArgsUsage: "[FILE]",
		Description: "Examples:\n   echo 0x0f 0x58 0x07 | lathe mc --disassemble --show-types\n" +
			"   echo 'addps (%rdi), %xmm0' | lathe mc --show-encoding\n   lathe mc -filetype=obj prog.s -o prog.o\n" +
			"   lathe mc --output-asm-variant=1 prog.o",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "assemble", Usage: "read assembly source (the default)"},
			&cli.BoolFlag{Name: "disassemble", Usage: "read bytes written as text, such as 0x90 (an ELF file needs no flag)"},
			choiceFlag("filetype", "what to assemble to, a listing or an object", "asm|obj"),
			choiceFlag("x86-asm-syntax", "the syntax that the source starts in", syntaxes),
			&cli.BoolFlag{Name: "show-encoding", Usage: "show each instruction's bytes"},
			&cli.BoolFlag{Name: "show-types", Usage: "show each operand's data type and role"},
			&cli.BoolFlag{Name: "explain", Usage: "take each instruction's encoding apart, field by field"},
			extensionFlag(),
			choiceFlag("output-asm-variant", "the syntax to print, AT&T's or Intel's", variants),
			&cli.BoolFlag{Name: "print-imm-hex", Usage: "print numbers in hexadecimal"},
			&cli.StringFlag{Name: "triple", Usage: "the target `TRIPLE`"},
			&cli.StringFlag{Name: "arch", Usage: "the target's `ARCH`, x86-64 or aarch64"},
			&cli.StringFlag{Name: "mcpu", Usage: "a `CPU`, which is only checked: every instruction is known whatever it is"},
			&cli.StringSliceFlag{Name: "mattr", Usage: "`FEATURES`, which are only checked too"},
			&cli.StringSliceFlag{Name: "I", Usage: "look for the files of .include and .incbin in `DIR`"},
			&cli.StringSliceFlag{Name: "defsym", Usage: "define a symbol, as `NAME=VALUE`"},
			&cli.BoolFlag{Name: "g", Usage: "give an object the lines of its source, for debuggers"},
			&cli.StringFlag{Name: "o", Value: standardStream, Usage: "write to `FILE`", TakesFile: true},
		},
		Action: runMC,
	}
}

func runMC(ctx context.Context, cmd *cli.Command) error {
	in, err := soleInput(cmd)
	if err != nil {
		return err
	}
	named := lathe.Target{Triple: cmd.String("triple"), Arch: cmd.String("arch")}
	if named.Triple == "" && named.Arch == "" && image.Is(in.data) {
		if file, err := image.Open(in.data); err == nil && file.Machine == elf.EM_AARCH64 {
			named.Triple = arm64.Triple
		}
	}
	extended, err := extend(cmd, named)
	if err != nil {
		return err
	}
	target, err := extended.MachineCode()
	if err != nil {
		return err
	}
	listed, err := listingTarget(cmd, target.Set())
	if err != nil {
		return err
	}
	if cmd.Bool("assemble") && cmd.Bool("disassemble") {
		return errors.New("choose one of -assemble and -disassemble")
	}
	assembly, err := assembleOptions(cmd)
	if err != nil {
		return err
	}
	options := listing.Options{
		Target: listed, Dialect: mc.Dialect(choice(cmd, "output-asm-variant", variants)), Hex: cmd.Bool("print-imm-hex"),
		ShowEncoding: cmd.Bool("show-encoding"), ShowTypes: cmd.Bool("show-types"), Explain: cmd.Bool("explain"),
	}
	wantsObject := cmd.String("filetype") == "obj"
	if wantsObject && (cmd.Bool("disassemble") || image.Is(in.data)) {
		return errors.New("-filetype=obj makes an object from assembly source, and this input is machine code")
	}
	var undecoded error
	err = writeOutput(cmd.String("o"), func(w io.Writer) (err error) {
		switch {
		case image.Is(in.data):
			return options.ELF(ctx, w, in.name, in.data)
		case cmd.Bool("disassemble"):
			undecoded, err = options.Bytes(w, in.name, in.data)
			return err
		case wantsObject:
			return target.AssembleWith(w, in.name, in.data, assembly)
		}
		return options.Source(w, in.name, string(in.data), assembly.Dialect, assembler.Options{Include: assembly.Include, Symbols: assembly.Symbols})
	}, in)
	return cmp.Or(err, undecoded)
}

// listingTarget returns how to list the instructions of a set, once it has checked the flags that depend on it.
func listingTarget(cmd *cli.Command, set *mc.Set) (listing.Target, error) {
	cpu, features := cmd.String("mcpu"), strings.Join(cmd.StringSlice("mattr"), ",")
	if set != (arm64.Target{}).Set() {
		return x86listing.For(set), subtarget.Request{CPU: cpu, Features: features}.Check(set)
	}
	if choice(cmd, "output-asm-variant", variants) != 0 || choice(cmd, "x86-asm-syntax", syntaxes) != 0 {
		return nil, errors.New("AArch64 has only one syntax")
	}
	return arm64listing.Target{}, arm64.CheckProcessor(machine.Request{CPU: cpu, Features: features})
}

func assembleOptions(cmd *cli.Command) (options lathe.AssembleOptions, err error) {
	options = lathe.AssembleOptions{
		Dialect: mc.Dialect(choice(cmd, "x86-asm-syntax", syntaxes)), Symbols: map[string]int64{}, Debug: cmd.Bool("g"),
		Include: func(name string) ([]byte, error) { return readIncluded(cmd, name) },
	}
	for _, definition := range cmd.StringSlice("defsym") {
		name, value, _ := strings.Cut(definition, "=")
		if options.Symbols[name], err = strconv.ParseInt(value, 0, 64); err != nil || name == "" {
			return options, fmt.Errorf("--defsym takes NAME=INTEGER, not %q", definition)
		}
	}
	if options.Debug {
		options.Directory, err = os.Getwd()
	}
	return options, err
}

// readIncluded looks in the current folder, and then in those of -I.
func readIncluded(cmd *cli.Command, name string) ([]byte, error) {
	for _, dir := range append([]string{""}, cmd.StringSlice("I")...) {
		path := filepath.Join(dir, name)
		info, err := os.Stat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err == nil && !info.Mode().IsRegular():
			err = fmt.Errorf("%s is not an ordinary file", path)
		case err == nil:
			err = checkSpares(cmd.String("o"), []*input{{info: info}})
		}
		if err != nil {
			return nil, err
		}
		return os.ReadFile(path)
	}
	return nil, fmt.Errorf("cannot find %q; name its folder with -I", name)
}
