package main

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/urfave/cli/v3"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/arch/x86/asm/listing"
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
			&cli.StringFlag{Name: "o", Value: standardStream, Usage: "write to `FILE`", TakesFile: true},
		},
		Action: runMC,
	}
}

func runMC(ctx context.Context, cmd *cli.Command) error {
	extended, err := extend(cmd, lathe.Target{Triple: cmd.String("triple")})
	if err != nil {
		return err
	}
	target, err := extended.MachineCode()
	if err != nil {
		return err
	}
	in, err := soleInput(cmd)
	if err != nil {
		return err
	}
	options := listing.Options{
		Set: target.Set(), Dialect: mc.Dialect(choice(cmd, "output-asm-variant", variants)), Hex: cmd.Bool("print-imm-hex"),
		ShowEncoding: cmd.Bool("show-encoding"), ShowTypes: cmd.Bool("show-types"), Explain: cmd.Bool("explain"),
	}
	dialect, wantsObject := mc.Dialect(choice(cmd, "x86-asm-syntax", syntaxes)), cmd.String("filetype") == "obj"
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
			return target.Assemble(w, in.name, in.data, dialect)
		}
		return options.Source(w, in.name, string(in.data), dialect)
	}, in)
	return cmp.Or(err, undecoded)
}
