package lathe

import (
	"errors"
	"fmt"
	"io"
	"unsafe"

	arm64 "github.com/lathe-ir/lathe/internal/arch/arm64/backend"
	x86 "github.com/lathe-ir/lathe/internal/arch/x86/backend"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// MachineCode assembles, decodes, encodes and prints the instructions of one target. Many
// goroutines may share it.
type MachineCode struct {
	set   *mc.Set
	coder *machine.Coder
}

// MachineCode returns the target's machine-code layer. It knows every described
// instruction, whatever the target's CPU and features.
func (t Target) MachineCode() (*MachineCode, error) {
	switch triple := t.triple(new(ir.Module)); {
	case x86.Supports(triple):
		set := t.extension().Set()
		return &MachineCode{set, x86.NewCoder(set)}, nil
	case !arm64.Supports(triple):
		return nil, fmt.Errorf("there is machine code only for %s and %s, not for %q", defaultTriple, arm64.Triple, triple)
	case t.extended != nil:
		return nil, fmt.Errorf("an extension adds to x86-64, but the target is %q", triple)
	}
	return &MachineCode{arm64.Target{}.Set(), arm64.NewCoder()}, nil
}

// Set returns the target's instructions, registers and features.
func (m *MachineCode) Set() *mc.Set { return m.set }

// Decode fills in with the instruction at the start of code, and returns its length.
// A branch's target is an immediate: the distance from the instruction's end.
//
// If the bytes are not a known instruction, it returns an error and how many of them to skip.
func (m *MachineCode) Decode(code []byte, in *mc.Inst) (length int, err error) {
	return m.coder.Decode(code, in)
}

// Encode appends the instruction's bytes to code. Its operands may name no symbol or label.
func (m *MachineCode) Encode(code []byte, in *mc.Inst) ([]byte, error) {
	if err := m.check(in); err != nil {
		return code, err
	}
	return m.coder.Encode(code, in)
}

// Text returns the instruction in assembly syntax. For x86, dialect 0 is AT&T's and 1 is Intel's.
func (m *MachineCode) Text(in *mc.Inst, dialect mc.Dialect) (string, error) {
	if dialect > m.coder.LastDialect {
		return "", fmt.Errorf("there is no dialect %d", dialect)
	}
	if err := m.check(in); err != nil {
		return "", err
	}
	return string(m.coder.Print(nil, in, dialect)), nil
}

// Assemble writes to w the ELF object for assembly source, such as gcc and clang write. The source starts
// in the given dialect, and name is what errors call it. A fault in it is an *ir.Error, and nothing is written.
func (m *MachineCode) Assemble(w io.Writer, name string, source []byte, dialect mc.Dialect) error {
	return m.AssembleWith(w, name, source, AssembleOptions{Dialect: dialect})
}

// AssembleOptions are what an assembler's flags add to its source.
type AssembleOptions struct {
	// Dialect is the one that the source starts in.
	Dialect mc.Dialect
	// Include returns the content of a file that .include or .incbin names. If it is nil, those are refused.
	Include func(name string) ([]byte, error)
	// Symbols are defined before the first line.
	Symbols map[string]int64
	// Debug gives each instruction its line in the source, for debuggers, unless the source has line information of its
	// own. Directory is where they then look for the source.
	Debug     bool
	Directory string
}

// AssembleWith is [MachineCode.Assemble] with more options.
func (m *MachineCode) AssembleWith(w io.Writer, name string, source []byte, options AssembleOptions) error {
	dialect := options.Dialect
	if dialect > m.coder.LastDialect {
		return fmt.Errorf("there is no dialect %d", dialect)
	}
	// Nothing that is returned keeps any part of the text.
	a, text := m.coder.NewAssembler(dialect), unsafe.String(unsafe.SliceData(source), len(source))
	if a.Options.Include, a.Options.Symbols = options.Include, options.Symbols; options.Debug {
		a.Options.Describe.Name, a.Options.Describe.Directory = name, options.Directory
	}
	file, err := a.Assemble(text)
	if err != nil {
		return err.In(name, text)
	}
	return m.coder.Objects.WriteObject(w, file)
}

func (m *MachineCode) check(in *mc.Inst) error {
	if in.Set() != m.set {
		return errors.New("the instruction is not one of this target's")
	}
	return in.Check()
}
