package decoded

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync/atomic"

	"github.com/lathe-ir/lathe/internal/inspect/image"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/mc"
)

// Binary is a loaded file and what has been found out about its functions. Many goroutines may share it.
type Binary struct {
	*image.Image
	isa     ISA
	machine *routine.Machine
	facts   []facts // by function
	// entries is filled when first needed; see isEntry.
	entries map[uint64]bool
}

type facts struct {
	returns atomic.Uint32 // an answer
	joined  atomic.Bool
	exits   atomic.Pointer[[]uint64]
}

// NewBinary divides the image's unclaimed code into functions, and takes the image over.
func NewBinary(m *image.Image, isa ISA) *Binary {
	b := &Binary{Image: m, isa: isa, machine: isa.Machine()}
	var functions []image.Function
	for _, f := range m.Functions {
		if f.Unclaimed {
			functions = b.appendSplit(functions, f)
		} else {
			functions = append(functions, f)
		}
	}
	m.Functions, b.facts = functions, make([]facts, len(functions))
	return b
}

// IsColdPart reports whether a Reader has taken a function for a part of another.
func (b *Binary) IsColdPart(function int) bool { return b.facts[function].joined.Load() }

// each decodes a range from its start, until visit returns false. An undecoded instruction has opcode zero.
func (b *Binary) each(f image.Function, visit func(in *mc.Inst, start, end uint64) bool) {
	var in mc.Inst
	code := b.Bytes(f.Start)
	for at := f.Start; at < f.End; {
		end := at + b.decodeInto(&in, code[at-f.Start:], f.End-at)
		if !visit(&in, at, end) {
			return
		}
		at = end
	}
}

// decodeInto returns the length of the instruction that starts code, which counts as undecoded if it exceeds room.
func (b *Binary) decodeInto(in *mc.Inst, code []byte, room uint64) uint64 {
	length, ok := b.isa.Decode(code, in)
	if !ok || uint64(length) > room {
		in.Reset(b.machine.Set, 0)
	}
	return min(room, uint64(max(1, length)))
}

// isRelative reports whether an operand is memory at a distance from the end of its instruction.
func (b *Binary) isRelative(o *mc.Operand) bool {
	return o.Kind() == mc.Memory && o.Reg() != 0 && o.Reg() == b.machine.ProgramCounter
}

// directTarget returns where a jump or call that ends at an address leads, if its operand is a distance.
func directTarget(in *mc.Inst, end uint64) (uint64, bool) {
	if !in.Desc().Is(mc.Branch|mc.Call) || routine.TargetOf(in).Kind() != mc.Immediate {
		return 0, false
	}
	return end + uint64(in.Operand(0).Imm()), true
}

// A Reader decodes one function after another, and keeps its memory between them.
type Reader struct {
	*Binary
	code routine.Code
	// parts are the function's own range, and then those of its cold parts.
	parts   []part
	extents []extent // by instruction
	// cuts are the addresses, in order, at which an instruction must start since a jump leads there.
	cuts   []uint64
	tables tables
	// jumpsOut says that it jumps into the middle of another function.
	jumpsOut bool
}

type part struct {
	image.Function
	first, end int32 // its instructions
}

type extent struct{ start, end uint64 }

// Read returns a function's code, which is valid until the next call.
func (r *Reader) Read(b *Binary, function int) *routine.Code {
	const maxSweeps = 4
	f := b.Functions[function]
	r.Binary, r.cuts, r.parts = b, r.cuts[:0], append(r.parts[:0], part{Function: f})
	r.jumpsOut = false
	for sweep := 1; ; sweep++ {
		r.code = routine.Code{Machine: b.machine, Symbol: f.Symbol, Source: r, Insts: r.code.Insts[:0], Targets: r.code.Targets[:0]}
		r.extents = r.extents[:0]
		for i := 0; i < len(r.parts); i++ {
			r.sweep(i)
		}
		// Data among the code puts a sweep out of step, which shows as jumps into the middle of instructions.
		// And a table may lead to a cold part that no other jump does.
		cuts, parts := len(r.cuts), len(r.parts)
		r.connect()
		r.resolveTables()
		if len(r.cuts) == cuts && len(r.parts) == parts || sweep == maxSweeps {
			return &r.code
		}
		slices.Sort(r.cuts)
	}
}

func (r *Reader) sweep(index int) {
	f, cuts := r.parts[index].Function, r.cuts
	r.parts[index].first = int32(len(r.extents))
	code := r.Bytes(f.Start)
	for at := f.Start; at < f.End; {
		limit := f.End
		for len(cuts) > 0 && cuts[0] <= at {
			cuts = cuts[1:]
		}
		if len(cuts) > 0 {
			limit = min(limit, cuts[0])
		}
		n := len(r.code.Insts)
		if n == cap(r.code.Insts) {
			r.code.Insts = slices.Grow(r.code.Insts, n+1) // append would copy a long function many times over
		}
		r.code.Insts = r.code.Insts[:n+1]
		inst := &r.code.Insts[n]
		end := at + r.decodeInto(&inst.Inst, code[at-f.Start:], limit-at)
		inst.Jumps, inst.Stops, inst.Doubt = routine.Span{}, r.machine.Stops(&inst.Inst) || end == f.End, r.machine.DoubtOf(&inst.Inst)
		inst.Size = uint8(end - at)
		if target, ok := directTarget(&inst.Inst, end); ok && inst.Desc().Is(mc.Branch) && !f.Holds(target) {
			r.joinColdPart(target)
		}
		r.extents, at = append(r.extents, extent{at, end}), end
	}
	r.parts[index].end = int32(len(r.extents))
}

// MayBeColdPart reports whether IsColdPart could come to be true of the latest function.
func (r *Reader) MayBeColdPart() bool { return r.jumpsOut || strings.Contains(r.code.Symbol, ".cold") }

// joinColdPart adds the function that holds an address to the parts, if a compiler has split it off from this one.
func (r *Reader) joinColdPart(address uint64) {
	const maxParts = 1024
	index, ok := r.FunctionAt(address)
	if !ok || r.partAt(address) != nil || len(r.parts) == maxParts {
		return
	}
	own, other := r.parts[0], r.Functions[index]
	r.jumpsOut = r.jumpsOut || address != other.Start
	isCold := strings.HasPrefix(other.Symbol, own.Symbol+".cold")
	// Failing that, a cold part is code that jumps back into the middle. So does the main part as seen from the
	// cold one, but it is not entered at its start, and is larger or later.
	lesser := address == other.Start || other.Start < own.Start && other.End-other.Start < own.End-own.Start
	if !isCold && (other.Symbol == "" && lesser || strings.Contains(other.Symbol, ".cold") && !strings.Contains(own.Symbol, ".cold")) {
		exits := r.exitsOf(index)
		next, _ := slices.BinarySearch(exits, own.Start+1)
		isCold = next < len(exits) && own.Holds(exits[next])
	}
	if isCold {
		r.facts[index].joined.Store(true)
		r.parts = append(r.parts, part{Function: other})
	}
}

// exitsOf returns, in order, the addresses outside a function to which it jumps directly.
func (b *Binary) exitsOf(function int) []uint64 {
	f, known := b.Functions[function], &b.facts[function].exits
	if known.Load() == nil {
		var exits []uint64
		b.each(f, func(in *mc.Inst, _, end uint64) bool {
			if target, ok := directTarget(in, end); ok && in.Desc().Is(mc.Branch) && !f.Holds(target) {
				exits = append(exits, target)
			}
			return true
		})
		slices.Sort(exits)
		known.Store(&exits)
	}
	return *known.Load()
}

func (r *Reader) partAt(address uint64) *part {
	for i := range r.parts {
		if r.parts[i].Holds(address) {
			return &r.parts[i]
		}
	}
	return nil
}

// instAt returns the instruction that holds an address, if the function does.
func (r *Reader) instAt(address uint64) (int32, bool) {
	p := r.partAt(address)
	if p == nil || p.first == p.end {
		return 0, false
	}
	extents := r.extents[p.first:p.end]
	return p.first + int32(sort.Search(len(extents), func(i int) bool { return extents[i].end > address })), true
}

// connect follows the direct jumps, and finds the calls that do not return.
func (r *Reader) connect() {
	for i := range r.code.Insts {
		inst := &r.code.Insts[i]
		if inst.Desc().Is(mc.Call) {
			callee, ok := r.calleeOf(&inst.Inst, r.extents[i].end)
			inst.Stops = inst.Stops || ok && !r.returns(callee)
			continue
		}
		address, ok := directTarget(&inst.Inst, r.extents[i].end)
		if !ok {
			continue
		}
		target, ok := r.instAt(address)
		if !ok {
			continue // a tail call
		}
		start := r.extents[target].start
		if skipsLock := address == start+1 && r.machine.IsAtomic(&r.code.Insts[target].Inst); address == start || skipsLock {
			inst.Jumps = r.code.AddTargets(target)
		} else {
			inst.Doubt |= routine.UnresolvedJump
			r.cuts = append(r.cuts, address)
		}
	}
}

// Inst returns one of the instructions of the function that is being read.
func (r *Reader) Inst(inst int32) *mc.Inst { return &r.code.Insts[inst].Inst }

// End returns the address that follows an instruction.
func (r *Reader) End(inst int32) uint64 { return r.extents[inst].end }

// Place implements routine.Source.
func (r *Reader) Place(inst int32) (uint64, string) { return r.Shown(r.extents[inst].start), "" }

// Line implements routine.Source.
func (r *Reader) Line(inst int32) (string, int) { return r.Image.Line(r.extents[inst].start) }

// UserLine implements routine.Inlining.
func (r *Reader) UserLine(inst int32) (string, int) { return r.Image.UserLine(r.extents[inst].start) }

// Extent returns the addresses in the image from the start of one instruction to the end of another.
func (r *Reader) Extent(first, last int32) (start, end uint64) {
	return r.extents[first].start, r.extents[last].end
}

// Constant implements routine.Constants.
func (r *Reader) Constant(inst int32, operand int) []byte {
	o := r.code.Insts[inst].Operand(operand)
	address := uint64(o.Imm())
	if r.isRelative(o) {
		address += r.extents[inst].end
	} else if o.Reg() != 0 || o.Index() != 0 {
		return nil
	}
	if r.IsWritable(address) {
		return nil
	}
	return r.Bytes(address)
}

// Callee implements routine.Source.
func (r *Reader) Callee(inst int32) string {
	address, ok := r.calleeOf(&r.code.Insts[inst].Inst, r.extents[inst].end)
	if !ok {
		return ""
	}
	return r.NameAt(address)
}

// NameAt returns the symbol at an address, or else makes up a name from the address.
func (b *Binary) NameAt(address uint64) string {
	if name, offset := b.Symbol(address); name != "" && offset == 0 {
		return name
	}
	return fmt.Sprintf("sub_%x", b.Shown(address))
}

// Text implements routine.Source.
func (r *Reader) Text(inst int32) string {
	in := &r.code.Insts[inst].Inst
	if in.Opcode() == 0 {
		e := r.extents[inst]
		return fmt.Sprintf("<unknown>\t% x", r.Bytes(e.start)[:e.end-e.start])
	}
	text := r.isa.Text(in, func(dst []byte, distance int64) []byte {
		if in.Desc().Is(mc.Call) {
			return append(dst, r.Callee(inst)...)
		}
		return fmt.Appendf(dst, "%#x", r.Shown(r.extents[inst].end+uint64(distance)))
	})
	for _, o := range in.Operands() {
		if name := r.nameOf(inst, &o); name != "" {
			text += " # " + name
		}
	}
	return text
}

// nameOf returns the symbol that holds what an operand addresses relative to its instruction, or "".
func (r *Reader) nameOf(inst int32, o *mc.Operand) (name string) {
	if r.isRelative(o) {
		name, _ = r.Symbol(r.extents[inst].end + uint64(o.Imm()))
	}
	return name
}

// OperandText implements routine.Source.
func (r *Reader) OperandText(inst int32, operand int) string {
	in := &r.code.Insts[inst].Inst
	if o := in.Operand(operand); r.isRelative(o) {
		text := r.isa.OperandText(in, operand)
		return cmp.Or(r.nameOf(inst, o), "data") + text[max(0, strings.IndexByte(text, '(')):]
	}
	return r.isa.OperandText(in, operand)
}
