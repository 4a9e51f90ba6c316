// Package emulate lets code that has an extension's instructions run on a processor that lacks them.
//
// Each such instruction is encoded and decoded again, and what the decoder saw is replaced by a call. The code
// around the call puts each operand in a slot on the stack: a built-in register's content, an address, a number,
// or the place of a new register, all of which live in thread-local memory. The routine that is called is IR made
// from the instruction's pattern. It changes no register, flag or byte of the red zone but the instruction's own.
package emulate

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/decode"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/encode"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/extension"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/arch/x86/subtarget"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/mc"
)

// ErrUnsupported marks an instruction that cannot be emulated. Any other error is a bug.
var ErrUnsupported = errors.New("cannot be emulated")

const (
	slotBytes = 64
	wordBytes = 8
	redZone   = 128
)

// Emulator serves one module. Many goroutines may share it.
type Emulator struct {
	*extension.Extension
	decoder func() *decode.Decoder
	// used says, by meaning, whether its routine is called.
	used []atomic.Bool
}

// New returns an Emulator for an extension's instructions.
func New(x *extension.Extension) *Emulator {
	return &Emulator{x, sync.OnceValue(func() *decode.Decoder { return decode.New(x.Set()) }), make([]atomic.Bool, len(x.Meanings))}
}

// Replace returns the instructions that do the work of a custom one. Their call has no target yet, and must be
// sent to the routine. If the custom one's address has a symbol, so has their lea. A built-in instruction gets none.
func (m *Emulator) Replace(custom *mc.Inst) (insts []mc.Inst, routine string, err error) {
	if custom.Opcode() < extension.FirstOpcode() {
		return nil, "", nil
	}
	code, fields, err := encode.Append(nil, custom)
	if err != nil {
		return nil, "", err
	}
	if fields.Imm.Size != 0 {
		return nil, "", unsupported(custom, "its immediate is an address")
	}
	var symbolic *mc.Operand
	if fields.Disp.Size != 0 {
		symbolic = custom.Operand(int(fields.Disp.Operand))
	}
	return m.replaceBytes(code, symbolic)
}

// ReplaceWritten is Replace for an instruction that a person wrote. The code around it may read any result,
// and a pattern gives only one.
func (m *Emulator) ReplaceWritten(custom *mc.Inst) (insts []mc.Inst, routine string, err error) {
	desc, implicit := custom.Desc(), custom.Set().Implicit(custom.Opcode())
	results := int(desc.NumDefs) + bits.OnesCount64(uint64(implicit.DefUnits))
	if custom.Opcode() >= extension.FirstOpcode() && (desc.Is(mc.WritesFlags) || results > 1) {
		return nil, "", unsupported(custom, "no pattern says what it leaves in the flags or in a second result, which assembly could read")
	}
	return m.Replace(custom)
}

func unsupported(in *mc.Inst, reason string) error {
	return fmt.Errorf("%s %w: %s", in.Name(), ErrUnsupported, reason)
}

// replaceBytes knows an instruction only by its code, but for any symbol in its address.
func (m *Emulator) replaceBytes(code []byte, symbolic *mc.Operand) ([]mc.Inst, string, error) {
	var in mc.Inst
	if layout, err := m.decoder().Decode(code, &in); err != nil || layout.Length != len(code) || in.Opcode() < extension.FirstOpcode() {
		return nil, "", fmt.Errorf("the bytes % x do not decode to one of the extension's instructions", code)
	}
	meaning := slices.IndexFunc(m.Meanings, func(p pattern.Source) bool { return describes(p, &in) })
	if meaning < 0 {
		return nil, "", unsupported(&in, "no pattern says what it does")
	}
	operands := operandsOf(&in)
	s := site{set: m.Set(), frame: int64(redZone + slotBytes*(len(operands)+1))}
	if reason := cmp.Or(whyNot(m.Meanings[meaning]), s.build(&in, operands, symbolic)); reason != "" {
		return nil, "", unsupported(&in, reason)
	}
	m.used[meaning].Store(true)
	return s.insts, routineName(meaning), nil
}

// describes reports whether a pattern's step is in, with the same numbers wherever it has literals.
func describes(p pattern.Source, in *mc.Inst) bool {
	if p.Steps[0].Opcode != in.Opcode() {
		return false
	}
	first := int(in.Desc().NumDefs)
	for i, arg := range p.Steps[0].Args {
		if arg.Kind == pattern.FromLiteral && first+i < in.NumOperands() {
			if unused := 64 - 8*in.OperandDesc(first+i).Bytes; (in.Operand(first+i).Imm()^int64(arg.Value))<<(unused%64) != 0 {
				return false
			}
		}
	}
	return true
}

// operandsOf returns what has a slot: the explicit operands, the implicit inputs and the implicit results.
func operandsOf(in *mc.Inst) []mc.Operand {
	operands := slices.Clone(in.Operands())
	for _, reg := range implicitRegisters(in.Set(), in.Opcode()) {
		operands = append(operands, mc.RegOp(reg, 0))
	}
	return operands
}

// implicitRegisters leaves out the flags and the like, which no pattern can name.
func implicitRegisters(set *mc.Set, op mc.Opcode) []mc.Reg {
	return slices.DeleteFunc(slices.Concat(set.ImplicitUses(op), set.ImplicitDefs(op)), func(r mc.Reg) bool { return set.Reg(r).Unit >= mc.MaxUnits })
}

// resultSlot returns the slot of the register that gets a pattern's value, which may be past the last.
func resultSlot(set *mc.Set, op mc.Opcode) int {
	if set.Desc(op).NumDefs > 0 {
		return 0
	}
	// The selector takes the implicit result with the lowest unit.
	regs, units := implicitRegisters(set, op), set.Implicit(op).DefUnits
	at := slices.IndexFunc(regs, func(r mc.Reg) bool { return mc.UnitSet(1)<<set.Reg(r).Unit == units&-units })
	if at < 0 {
		at = len(regs)
	}
	return set.Desc(op).NumOperands() + at
}

func isCustom(reg mc.Reg) bool { return int(reg) >= len(isa.Set.Regs) }

// site is the code that replaces one instruction.
type site struct {
	set   *mc.Set
	frame int64
	insts []mc.Inst
}

func (s *site) put(op mc.Opcode, operands ...mc.Operand) {
	s.insts = append(s.insts, s.set.NewInst(op, operands...))
}

func onStack(offset int64) mc.Operand { return mc.MemOp(mc.Mem{Base: isa.RSP, Disp: offset}, 0) }

func slot(i int) mc.Operand { return onStack(int64(slotBytes * i)) }

// build returns the reason why it cannot, or "". None of its instructions changes the flags.
func (s *site) build(in *mc.Inst, operands []mc.Operand, symbolic *mc.Operand) (reason string) {
	rsp, rax, saved := mc.RegOp(isa.RSP, 0), mc.RegOp(isa.RAX, 0), slot(len(operands))
	s.put(isa.LEA64r, rsp, onStack(-s.frame))
	s.put(isa.MOV64mr, saved, rax)
	for i, o := range operands {
		switch {
		case o.Kind() == mc.Memory:
			if reason := s.putAddress(i, in.OperandDesc(i), o.Mem(), symbolic); reason != "" {
				return reason
			}
		case o.Kind() == mc.Immediate:
			s.put(isa.MOV64ri, rax, mc.ImmOp(o.Imm(), mc.I64))
			s.put(isa.MOV64mr, slot(i), rax)
		case isCustom(o.Reg()):
			s.put(isa.MOV64mi32, slot(i), mc.ImmOp(int64(slices.Index(customUnits(s.set), s.set.Reg(o.Reg()).Unit)), mc.I64))
			continue
		default:
			store, _ := s.transfers(o.Reg())
			if store == 0 {
				return "it uses %" + s.set.RegName(o.Reg())
			}
			s.put(store, slot(i), o)
			continue
		}
		s.put(isa.MOV64rm, rax, saved)
	}
	s.put(isa.CALL64pcrel32, mc.ImmOp(0, 0))
	if i := resultSlot(s.set, in.Opcode()); i < len(operands) && !isCustom(operands[i].Reg()) {
		_, load := s.transfers(operands[i].Reg())
		s.put(load, operands[i], slot(i))
	}
	s.put(isa.LEA64r, rsp, onStack(s.frame))
	return ""
}

// putAddress fills a slot with an offset and then its segment's base, by way of rax.
func (s *site) putAddress(i int, desc *mc.OperandDesc, at mc.Mem, symbolic *mc.Operand) (reason string) {
	rax, segment := mc.RegOp(isa.RAX, 0), at.Segment
	switch {
	case desc.Field != format.FieldMemory || desc.Class != 0 || segment == isa.GS || at.Base == isa.ESP:
		return "its address is not an ordinary one"
	case at.Base == isa.RIP && symbolic == nil, at.Base == isa.RSP && symbolic != nil:
		return "its address depends on where the instruction or the stack is"
	case at.Base == isa.RSP:
		at.Disp += s.frame
	}
	at.Segment = 0
	address := mc.MemOp(at, 0)
	if symbolic != nil {
		at.Disp = symbolic.Imm()
		address = mc.MemOp(at, 0).WithSymbol(symbolic.Symbol(), symbolic.Variant())
	}
	s.put(isa.LEA64r, rax, address)
	s.put(isa.MOV64mr, slot(i), rax)
	if segment == isa.FS {
		s.put(isa.MOV64rm, rax, mc.MemOp(mc.Mem{Segment: isa.FS}, 0))
	} else {
		s.put(isa.MOV64ri, rax, mc.ImmOp(0, mc.I64))
	}
	s.put(isa.MOV64mr, onStack(int64(slotBytes*i+wordBytes)), rax)
	return ""
}

// transfers returns the store and the load of a built-in register, or zeros.
func (s *site) transfers(reg mc.Reg) (store, load mc.Opcode) {
	desc := s.set.Reg(reg)
	if isa.K0 <= reg && reg <= isa.K7 && subtarget.Host().Has(isa.FeatureBWI) {
		return isa.KMOVQmk, isa.KMOVQkm
	} else if isa.K0 <= reg && reg <= isa.K7 {
		return isa.KMOVWmk, isa.KMOVWkm
	}
	if !(machine.GeneralUnits | machine.VectorUnits).Has(desc.Unit) || desc.Unit == machine.RSP {
		return 0, 0
	}
	switch desc.Bits {
	case 8:
		return isa.MOV8mr, isa.MOV8rm
	case 16:
		return isa.MOV16mr, isa.MOV16rm
	case 32:
		return isa.MOV32mr, isa.MOV32rm
	case 64:
		return isa.MOV64mr, isa.MOV64rm
	case 128:
		return isa.MOVUPSmr, isa.MOVUPSrm
	case 256:
		return isa.VMOVUPSYmr, isa.VMOVUPSYrm
	case 512:
		return isa.VMOVUPSZmr, isa.VMOVUPSZrm
	}
	return 0, 0
}
