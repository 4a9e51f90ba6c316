package backend

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/ptx/isa"
	"github.com/lathe-ir/lathe/internal/arch/ptx/machine"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/objfile/initialisers"
	"github.com/lathe-ir/lathe/ir"
)

// maxInitialized bounds the bytes of an initialiser, each of which is spelled out.
const maxInitialized = 1 << 28

// variable is the declaration of a global variable.
type variable struct {
	definition
	global *ir.Variable
}

// spellVariables declares each variable after those whose addresses it holds.
func (c *compilation) spellVariables() (culprit int, err error) {
	images, spelled := initialisers.NewLowerer(c.layout), map[int32]variable{}
	var order []int32
	for _, v := range c.module.Variables() {
		if strings.HasPrefix(v.Name(), "llvm.") {
			continue
		}
		index := int32(v.Index())
		if spelled[index], err = c.spellVariable(v, images); err != nil {
			return v.Index(), err
		}
		order = append(order, index)
	}
	const waiting, placed = 1, 2
	states := make([]uint8, len(c.names))
	for slices.Reverse(order); len(order) > 0; {
		index := order[len(order)-1]
		v := spelled[index]
		if states[index] != 0 {
			if order = order[:len(order)-1]; states[index] == waiting {
				states[index], c.variables = placed, append(c.variables, v)
			}
			continue
		}
		states[index] = waiting
		for _, used := range v.uses {
			if states[used] == waiting {
				return int(index), v.global.Errorf("the initialiser leads back to its own variable, which PTX does not allow")
			}
			if spelled[used].global != nil && states[used] == 0 {
				order = append(order, used)
			}
		}
	}
	return 0, nil
}

func (c *compilation) spellVariable(v *ir.Variable, images *initialisers.Lowerer) (variable, error) {
	out, space := variable{global: v}, machine.SpaceOf(v.AsValue())
	if space == machine.Generic {
		space = machine.Global
	}
	if space != machine.Global && space != machine.Shared && space != machine.Const {
		return out, v.Errorf("a variable cannot be in address space %d", v.Type().AddrSpace())
	}
	size, align := int64(0), max(v.Align, 1)
	if v.ValueType.IsSized() {
		size, align = c.layout.AllocSize(v.ValueType), max(align, c.layout.Align(v.ValueType))
	}
	text := machine.Access{Space: space}.AppendTo([]byte(linkageOf(&v.Global)))
	if c.annotations[&v.Global].numbers["managed"] == 1 {
		text = append(text, " .attribute(.managed)"...)
	}
	image := new(initialisers.Image)
	if initializer := v.Initializer(); linkage.Defines(&v.Global) && !initializer.IsUndefOrPoison() {
		if space == machine.Shared {
			return out, v.Errorf("shared memory cannot be initialised: the initialiser must be undef or poison")
		}
		var err error
		if image, err = images.Lower(initializer); err != nil {
			return out, v.Errorf("%v", err)
		}
	}
	unit := int64(1)
	if len(image.Fields) > 0 && size%8 == 0 && !slices.ContainsFunc(image.Fields, func(f initialisers.Field) bool { return f.Offset%8 != 0 || f.Size != 8 }) {
		unit, align = 8, max(align, 8)
	}
	length := strconv.FormatInt(max(size/unit, 1), 10)
	if size == 0 && !linkage.Defines(&v.Global) {
		length = ""
	}
	out.text = fmt.Appendf(text, " .align %d .u%d %s[%s]", align, 8*unit, c.names[v.Index()], length)
	if len(image.Chunks) > 0 {
		if err := c.spellImage(&out, image, unit); err != nil {
			return out, err
		}
	}
	out.text = append(out.text, ";\n"...)
	return out, nil
}

// spellImage lists words or bytes, up to the last that is not known to be zero.
func (c *compilation) spellImage(v *variable, image *initialisers.Image, unit int64) error {
	last := image.Chunks[len(image.Chunks)-1]
	end := (last.Offset + int64(len(last.Bytes)) + unit - 1) / unit * unit
	if end > maxInitialized {
		return v.global.Errorf("an initialiser of %d bytes is over the limit of %d", end, maxInitialized)
	}
	content := make([]byte, end)
	for _, chunk := range image.Chunks {
		copy(content[chunk.Offset:], chunk.Bytes)
	}
	text, fields := append(v.text, " = {"...), image.Fields
	for at := int64(0); at < end; at += unit {
		if len(fields) > 0 && at == fields[0].Offset+int64(fields[0].Size) {
			fields = fields[1:]
		}
		switch {
		case len(fields) > 0 && at >= fields[0].Offset:
			address, err := c.spellAddress(v, fields[0])
			if err != nil {
				return err
			}
			if unit == 1 {
				address = "0xFF" + strings.Repeat("00", int(at-fields[0].Offset)) + "(" + address + ")"
				v.needs = v.needs.With(isa.FeaturePTX71)
			}
			text = append(text, address...)
		case unit == 1:
			text = strconv.AppendUint(text, uint64(content[at]), 10)
		default:
			text = strconv.AppendUint(text, binary.LittleEndian.Uint64(content[at:]), 10)
		}
		text = append(text, ", "...)
	}
	v.text = append(text[:len(text)-2], '}')
	return nil
}

func (c *compilation) spellAddress(v *variable, field initialisers.Field) (string, error) {
	target := field.Plus.Global
	if field.Minus.Global != nil || field.Plus.Label.IsSome() || machine.SpaceOf(target.AsValue()) == machine.Shared {
		return "", v.global.Errorf("an initialiser cannot hold a difference of addresses, a label, or an address in shared memory")
	}
	v.uses = append(v.uses, int32(target.Index()))
	address := c.names[target.Index()]
	if target.AsVariable() != nil && c.pointerAt(v.global.Initializer(), field.Offset).AddrSpace() == int(machine.Generic) {
		address = "generic(" + address + ")"
	}
	if field.Addend != 0 {
		address += "+" + strconv.FormatInt(field.Addend, 10)
	}
	return address, nil
}

// pointerAt returns the type of the pointer from which the bytes at an offset of a constant are made.
func (c *compilation) pointerAt(v *ir.Value, offset int64) *ir.Type {
	for t := v.Type(); !t.IsPointer(); t = v.Type() {
		switch {
		case v.Kind() == ir.KindExpr || v.Kind() == ir.KindSplat:
			v = v.AsConstant().Operand(0)
		case v.Kind() != ir.KindAggregate:
			return ir.Ptr
		case t.IsStruct():
			i := sort.Search(t.Len(), func(i int) bool { return c.layout.FieldOffset(t, i) > offset }) - 1
			v, offset = v.AsConstant().Element(i), offset-c.layout.FieldOffset(t, i)
		default:
			size := c.layout.AllocSize(t.Elem())
			v, offset = v.AsConstant().Element(int(offset/size)), offset%size
		}
	}
	return v.Type()
}
