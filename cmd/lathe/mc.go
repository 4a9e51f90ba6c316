package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/target/x86/listing"
	"github.com/lathe-ir/lathe/mc"
)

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
			&cli.StringFlag{Name: "filetype", Value: "asm", Usage: "assemble to `TYPE`: asm for a listing, or obj", Validator: oneOf("asm", "obj")},
			&cli.StringFlag{Name: "x86-asm-syntax", Value: "att", Usage: "the `SYNTAX` that the source starts in: att or intel", Validator: oneOf("att", "intel")},
			&cli.BoolFlag{Name: "show-encoding", Usage: "show each instruction's bytes"},
			&cli.BoolFlag{Name: "show-types", Usage: "show each operand's data type and role"},
			&cli.BoolFlag{Name: "explain", Usage: "take each instruction's encoding apart, field by field"},
			extensionFlag(),
			&cli.Uint8Flag{Name: "output-asm-variant", Usage: "print syntax `N`: 0 for AT&T, 1 for Intel", Validator: validDialect},
			&cli.BoolFlag{Name: "print-imm-hex", Usage: "print numbers in hexadecimal"},
			&cli.StringFlag{Name: "triple", Usage: "the target `TRIPLE`"},
			&cli.StringFlag{Name: "o", Value: standardStream, Usage: "write to `FILE`", TakesFile: true},
		},
		Action: runMC,
	}
}

func oneOf(choices ...string) func(string) error {
	return func(value string) error {
		if !slices.Contains(choices, value) {
			return errors.New("it is " + strings.Join(choices, " or "))
		}
		return nil
	}
}

func validDialect(n uint8) error {
	if n > 1 {
		return errors.New("it is 0 for AT&T or 1 for Intel")
	}
	return nil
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
		Set: target.Set(), Dialect: mc.Dialect(cmd.Uint8("output-asm-variant")), Hex: cmd.Bool("print-imm-hex"),
		ShowEncoding: cmd.Bool("show-encoding"), ShowTypes: cmd.Bool("show-types"), Explain: cmd.Bool("explain"),
	}
	var dialect mc.Dialect
	if cmd.String("x86-asm-syntax") == "intel" {
		dialect = 1
	}
	var undecoded error
	err = writeOutput(cmd.String("o"), func(w io.Writer) (err error) {
		switch {
		case listing.IsELF(in.data):
			return options.ELF(ctx, w, in.name, in.data)
		case cmd.Bool("disassemble"):
			undecoded, err = options.Bytes(w, in.name, in.data)
			return err
		case cmd.String("filetype") == "obj":
			return target.Assemble(w, in.name, in.data, dialect)
		}
		return options.Source(w, in.name, string(in.data), dialect)
	}, in)
	return cmp.Or(err, undecoded)
}
