package isel

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/initialisers"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Constants is the part of making constants that is the same on every target. It lets the uses of a constant
// in one function share a register, and keeps those that must be made on entry.
type Constants struct {
	s *Selector
	// cache is direct-mapped, so a collision evicts an entry. Entries of other generations count as empty.
	cache [256]struct {
		key        ConstantKey
		reg        mir.VReg
		generation uint32
	}
	generation uint32
	undefined  []mir.VReg
	atEntry    []entryAddress
	images     *initialisers.Lowerer
	scratch    []byte
}

// ConstantKey identifies a floating register: a number, an address, or a load from the pool.
type ConstantKey struct {
	// Ref has a number as its Addend.
	Ref  mir.Ref
	Type mc.Type
	// Made is the opcode that makes it or, for a load from the pool, mir.OpReload.
	Made mc.Opcode
}

// ConstantAddress is the value of a constant pointer or integer expression.
type ConstantAddress = initialisers.Address

type entryAddress struct {
	ConstantAddress
	reg mir.VReg
}

// Begin starts on the function that s is selecting.
func (c *Constants) Begin(s *Selector) {
	c.s, c.undefined, c.atEntry, c.images = s, c.undefined[:0], c.atEntry[:0], nil
	c.generation++
}

// End lets go of the module.
func (c *Constants) End() { c.images = nil }

// Lookup returns the place for key's register, which holds zero if there is none yet.
func (c *Constants) Lookup(key ConstantKey) *mir.VReg {
	hash := (uint64(key.Ref.Addend) ^ uint64(key.Ref.Index)<<20 ^ uint64(key.Type)<<12) * 0x9e3779b97f4a7c15
	entry := &c.cache[hash>>56]
	if entry.generation != c.generation || entry.key != key {
		entry.key, entry.reg, entry.generation = key, 0, c.generation
	}
	return &entry.reg
}

// IsUnneeded reports whether v is an undefined value that an edge passes, for which Undefined will do.
func (c *Constants) IsUnneeded(v *ir.Value) bool {
	return c.s.connecting && v.IsUndefOrPoison() && v.Type() != ir.I1
}

// Undefined returns a register with no particular value, which the entry block defines.
func (c *Constants) Undefined(typ mc.Type) mir.VReg {
	reg := c.Lookup(ConstantKey{Type: typ, Made: mir.OpUndefined})
	if *reg == 0 {
		*reg = c.s.NewVReg(typ)
		c.undefined = append(c.undefined, *reg)
	}
	return *reg
}

// Evaluate returns a constant pointer or integer as a symbol and an offset.
func (c *Constants) Evaluate(v *ir.Value) ConstantAddress {
	if global := v.AsGlobal(); global != nil {
		return ConstantAddress{Plus: initialisers.Place{Global: global}}
	}
	if v.IsZero() || v.IsUndefOrPoison() {
		return ConstantAddress{}
	}
	address, err := initialisers.Evaluate(c.s.Layout, v)
	if err != nil {
		c.s.Refuse("%v", err)
	}
	return address
}

// DirectRef returns a reference to an address that has a symbol. It reports whether that lies at a fixed
// distance from the code, and less than maxOffset from its symbol.
func (c *Constants) DirectRef(address ConstantAddress, maxOffset int64) (mir.Ref, bool) {
	global := address.Plus.Global
	ref := mir.Ref{Kind: mir.RefGlobal, Index: int32(global.Index()), Addend: address.Addend}
	near := -maxOffset < ref.Addend && ref.Addend < maxOffset
	if address.Plus.Label.IsSome() {
		ref.Kind, ref.Label = mir.RefLabel, address.Plus.Label.Index()
		return ref, near
	}
	if global.Index() < 0 {
		c.s.Refuse("the address of %s cannot be taken", global.Name())
	}
	return ref, near && !global.IsThreadLocal() && c.s.Linkage.Access(global).Local
}

// AtEntry returns a register for an address that takes more than one instruction, and so cannot be rematerialised.
// The entry block defines it.
func (c *Constants) AtEntry(address ConstantAddress) mir.VReg {
	ref := mir.Ref{Index: int32(address.Plus.Global.Index()), Label: address.Plus.Label.Index(), Addend: address.Addend}
	reg := c.Lookup(ConstantKey{ref, mc.I64, mir.OpReceive})
	if *reg == 0 {
		*reg = c.s.NewVReg(mc.I64)
		c.atEntry = append(c.atEntry, entryAddress{address, *reg})
	}
	return *reg
}

// AddressMaker emits, in place, the code for a constant address.
type AddressMaker interface {
	MakeAddress(address ConstantAddress) mir.VReg
}

// DefineAtEntry defines the registers that Undefined and AtEntry gave out.
func (c *Constants) DefineAtEntry(maker AddressMaker) {
	for _, reg := range c.undefined {
		c.s.EmitRaw(mir.OpUndefined, 0, mir.Def(reg))
	}
	for _, entry := range c.atEntry {
		c.s.Rename(entry.reg, maker.MakeAddress(entry.ConstantAddress))
	}
}

// Bytes returns the image of a float or vector constant, padded to size. It is valid until the next call.
func (c *Constants) Bytes(v *ir.Value, size int) []byte {
	image := slices.Grow(c.scratch[:0], max(size, 16))[:size]
	clear(image)
	c.scratch = image
	if v.Kind() == ir.KindFloat {
		low, high := v.AsConstant().FloatBits()
		return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(image[:0], low), high)[:size]
	}
	if c.images == nil {
		c.images = initialisers.NewLowerer(c.s.Layout)
	}
	lowered, err := c.images.Lower(v)
	if err != nil || len(lowered.Fields) > 0 {
		c.s.Refuse("a vector constant that holds an address is not supported here")
	}
	for _, chunk := range lowered.Chunks {
		copy(image[min(int(chunk.Offset), size):], chunk.Bytes)
	}
	return image
}

// Pooled returns the address of a copy of image in the constant pool.
func (c *Constants) Pooled(image []byte) mir.Ref {
	return c.s.Func.NewConstant(image, 1<<bits.Len(uint(len(image)-1)))
}
