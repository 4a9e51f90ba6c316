package loopstats

import (
	"debug/elf"
	"io"

	"github.com/lathe-ir/lathe/internal/arch/arm64/asm/parse"
	arm64 "github.com/lathe-ir/lathe/internal/arch/arm64/inspect"
	"github.com/lathe-ir/lathe/internal/arch/arm64/psabi"
	x86 "github.com/lathe-ir/lathe/internal/arch/x86/inspect"
	"github.com/lathe-ir/lathe/internal/inspect/decoded"
	"github.com/lathe-ir/lathe/internal/inspect/fragment"
	"github.com/lathe-ir/lathe/mc"
)

// isaOf returns the instruction set of a binary, with any extension that the options have.
func (c *collector) isaOf(machine elf.Machine) (isa decoded.ISA, err error) {
	if isa = (arm64.ISA{}); machine == elf.EM_X86_64 {
		target, err := c.Compile.Target.MachineCode()
		if err != nil {
			return nil, err
		}
		isa = x86.NewISA(target.Set())
	}
	return isa, c.checkCPU(isa.Machine().Set)
}

func (c *collector) assemble(w io.Writer, text []byte, syntax fragment.Syntax) error {
	if syntax == fragment.AArch64 {
		file, err := new(parse.Parser).NewAssembler().Assemble(string(text))
		if err != nil {
			return err.In(c.report.File, string(text))
		}
		return psabi.Linux().WriteObject(w, file)
	}
	target, err := c.Compile.Target.MachineCode()
	if err != nil {
		return err
	}
	return target.Assemble(w, c.report.File, text, mc.Dialect(syntax))
}
