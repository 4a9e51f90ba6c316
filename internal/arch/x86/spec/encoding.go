package spec

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/tdgen"
	"github.com/lathe-ir/lathe/mc"
)

// layout is the encoding of one instruction while it is worked out.
type layout struct {
	*tdgen.Instruction
	format.Parts
	set  *mc.Set
	form tdgen.Record
}

func (target) Encode(set *mc.Set, in *tdgen.Instruction) {
	if !in.IsA("X86Inst") {
		in.Errorf("has no encoding").Notef("derive it from I, Ii8 or Ii32, or set isPseudo")
		return
	}
	l := layout{Instruction: in, set: set, form: in.Def("Form")}
	l.readOpcode()
	l.readFlags()
	l.checkPrefixes()
	l.placeImmediates()
	if l.placeMemory() {
		l.placeRegisters()
	}
	l.Places = l.places()
	in.Desc.Encoding = uint64(l.Encoding())
}

func (l *layout) places() (flags format.Places) {
	if l.Space != format.Legacy || l.Flags.Has(format.Address32|format.VSIB) {
		return 0
	}
	reg, rm := format.Nowhere, format.Nowhere
	for i, o := range l.Operands {
		switch {
		case o.Field == format.FieldReg && i < format.Nowhere:
			reg = i
		case (o.Field == format.FieldRM || o.Field == format.FieldMemory || o.Field == format.FieldOpcode) && i < format.Nowhere:
			rm = i
		case o.IsTiedInput() && i == 1 && o.Tie == 0:
			flags |= format.SecondIsTied
		case o.Field == format.FieldImmediate && i == len(l.Operands)-1:
			flags |= format.LastImmediate
		default:
			return 0
		}
	}
	return format.PlainPlaces(reg, rm) | flags
}

func (l *layout) readOpcode() {
	l.Parts.Opcode, l.Map = byte(l.Int("Opcode")), uint8(l.Int("OpMap")&15)
	l.Length, l.Accumulator = uint8(l.Int("VectorLength")&3), byte(l.Int("AccumulatorOpcode"))
	for space := format.Legacy; space <= format.EVEX; space++ {
		if space.String() == l.Text("OpEnc") {
			l.Space = space
		}
	}
	for prefix := format.NoPrefix; prefix <= format.PrefixF2; prefix++ {
		if int(prefix.Byte()) == l.Int("OpPrefix") {
			l.Prefix = prefix
		}
	}
	l.ModRM = format.ModRM(max(0, slices.Index([]string{"none", "register", "memory", "fixed"}, l.form.Text("ModRM"))))
	if fixed := l.form.Int("ModRMBits"); l.ModRM == format.FixedModRM {
		l.ModRMBits = byte(fixed)
	} else if fixed >= 0 {
		l.ModRMBits, l.Flags = byte(fixed&7)<<3, format.ExtendsOpcode
	}
}

func (l *layout) readFlags() {
	legacy := l.Space == format.Legacy
	// The lanes of a result that is itself a mask are zeroed without EVEX.z.
	givesMask := l.Desc.NumDefs > 0 && l.Operands[0].Type.Kind() == mc.KindPredicate
	for _, f := range [...]struct {
		flag format.Encoding
		set  bool
	}{
		{format.W, l.Bool("hasREX_W")},
		{format.IgnoresW, l.Bool("ignoresW") && !l.Bool("hasREX_W")},
		{format.IgnoresLength, l.Bool("ignoresVEX_L")},
		{format.Data16, legacy && l.Int("OpSize") == 16},
		{format.Address32, l.Bool("hasAdSize32")},
		{format.AddsRegister, slices.Contains(l.form.Texts("Fields"), "opcode")},
		{format.AddsCondition, l.form.Bool("AddsCondition")},
		{format.UsesVVVV, l.Bool("hasVVVV")},
		{format.UsesIs4, l.hasIs4()},
		{format.Masked, l.Desc.Predicate >= 0},
		{format.Zeroing, l.Desc.Is(mc.ZeroMasked) && !givesMask},
		{format.EVEXB, l.Bool("hasEVEX_B")},
		{format.ExplicitVEX, l.Bool("hasExplicitVEX")},
		{format.Fallback, l.Bool("isFallback")},
		{format.Lenient, legacy && (l.Map == 0 || l.Int("OpSize") != 0)},
	} {
		if f.set {
			l.Flags |= f.flag
		}
	}
}

// mapClasses names, for each space, the classes that give it an opcode map.
var mapClasses = [...]struct {
	maps  []uint8
	names string
}{
	format.Legacy: {[]uint8{0, 1, 2, 3}, "TB, T8, TA or none"},
	format.VEX:    {[]uint8{1, 2, 3}, "TB, T8 or TA"},
	format.XOP:    {[]uint8{8, 9, 10}, "XOP8, XOP9 or XOPA"},
	format.EVEX:   {[]uint8{1, 2, 3, 5, 6}, "TB, T8, TA, T_MAP5 or T_MAP6"},
}

func (l *layout) checkPrefixes() {
	switch allowed := mapClasses[l.Space]; {
	case slices.Contains(allowed.maps, l.Map):
	case l.Map == 0:
		l.Errorf("has no opcode map, but its %s prefix must name one", l.Space).Notef("add %s", allowed.names)
	default:
		l.Errorf("is in opcode map %d, which a %s instruction cannot reach", l.Map, l.Space).Notef("use %s", allowed.names)
	}
	if l.Space == format.Legacy && (l.Flags.Has(format.UsesVVVV) || l.Length != 0) {
		l.Errorf("has VVVV or a vector length, but no prefix to hold it").Notef("add VEX or EVEX")
	}
	if l.Space != format.EVEX && (l.Flags.Has(format.Masked|format.Zeroing|format.EVEXB) || l.Length > 1) {
		l.Errorf("has a write mask, EVEX_B or a length of 512 bits, which only EVEX can encode").Notef("add EVEX")
	}
	if _, count := l.Encoding().Slots(); int(l.Parts.Opcode)%count != 0 {
		l.Errorf("has the opcode 0x%02X, but %s adds an operand to its low bits", l.Parts.Opcode, l.form.Name()).
			Notef("use a multiple of %d", count)
	}
}

// placeImmediates gives each immediate and label its field and size.
func (l *layout) placeImmediates() {
	immediate := l.Def("ImmT")
	size, sized, conditions := immediate.Int("Bytes"), 0, 0
	for i := range l.Operands {
		o := &l.Operands[i]
		if o.Kind != mc.Immediate && o.Kind != mc.Label {
			continue
		}
		switch {
		case o.Style == format.StyleCondition:
			o.Field = format.FieldCondition
			conditions++
			continue
		case o.Style == format.StyleRounding:
			o.Field = format.FieldRounding
			if !l.Flags.Has(format.EVEXB) || l.ModRM != format.RegisterModRM {
				l.Errorf("has the rounding mode $%s, which needs EVEX_RC and a register form", o.Name)
			}
			continue
		case sized == 0 && size == 0 || sized > 0 && (o.Bytes == 0 || l.hasIs4()):
			l.Errorf("has the immediate $%s, but nothing gives its size", o.Name).
				Notef("derive it from Ii8, Ii16 or Ii32 in place of I, and give any second immediate a sized operand such as u8imm")
		case l.hasIs4():
			o.Field = format.FieldImm4
		case o.Kind == mc.Label:
			o.Field = format.FieldRelative
		default:
			o.Field = format.FieldImmediate
		}
		if sized++; sized == 1 {
			o.Bytes = uint16(size)
		}
		if o.Style == format.StyleUnsigned && int(o.Bytes) < o.Type.Bytes() {
			o.Style = format.StylePlain // it is sign-extended
		}
	}
	if size > 0 && sized == 0 && !l.hasIs4() {
		l.Errorf("has room for an immediate (%s), but no immediate operand", immediate.Name()).
			Notef("add one to (ins ...), or derive it from I")
	}
	if conditions > 1 || (conditions == 1) != l.Flags.Has(format.AddsCondition) {
		l.Errorf("has %d condition codes, which does not fit %s", conditions, l.form.Name()).
			Notef("one ccode operand goes with a form whose name has CC")
	}
}

func (l *layout) hasIs4() bool { return l.Def("ImmT").Name() == "Imm8Reg" }

// placeMemory reports whether the memory operands fit the form.
func (l *layout) placeMemory() bool {
	var inModRM []*tdgen.Operand
	for i := range l.Operands {
		switch o := &l.Operands[i]; {
		case o.Kind != mc.Memory || o.Style == format.StyleSource || o.Style == format.StyleDestination:
		case o.Style == format.StyleOffset:
			o.Field = format.FieldOffset
		default:
			inModRM = append(inModRM, o)
		}
	}
	switch hasRoom := l.ModRM == format.MemoryModRM; {
	case len(inModRM) > 1:
		l.Errorf("has %d memory operands, but ModRM encodes one", len(inModRM))
	case len(inModRM) == 1 && !hasRoom:
		l.Errorf("has the memory operand $%s, but %s encodes none", inModRM[0].Name, l.form.Name()).
			Notef("use a memory form: MRMSrcMem, MRMDestMem or MRM0m to MRM7m")
	case len(inModRM) == 0 && hasRoom:
		l.Errorf("has no memory operand, but %s encodes one", l.form.Name()).
			Notef("use a register form: MRMSrcReg, MRMDestReg or MRM0r to MRM7r")
	case hasRoom:
		l.describeMemory(inModRM[0])
		return true
	default:
		return true
	}
	return false
}

func (l *layout) describeMemory(o *tdgen.Operand) {
	o.Field = format.FieldMemory
	scale := int(o.Bytes)
	if o.Class != 0 {
		l.Flags |= format.VSIB
		l.checkReach(o, l.reach())
		scale = o.Type.Elem().Bytes()
	}
	if stated := l.Int("Disp8Scale"); stated > 0 {
		scale = stated
	}
	if l.Space == format.EVEX && bits.OnesCount(uint(scale)) == 1 {
		l.Disp8Shift = uint8(min(bits.TrailingZeros(uint(scale)), 15))
	}
	if align := l.Int("MemoryAlignment"); align > 0 || align == 0 && l.Space == format.Legacy && o.Bytes == 16 {
		o.Align = uint8(min(o.Bytes, 128))
	}
	if l.Flags.Has(format.EVEXB) {
		_, rest, _ := strings.Cut(l.Syntax[0], "{1to")
		count, _, _ := strings.Cut(rest, "}")
		n, err := strconv.ParseUint(count, 10, 8)
		if err != nil {
			l.Errorf("broadcasts $%s, but its assembly string does not say how many times", o.Name).
				Notef("write ${%s}{1toN} inside each dialect's braces", o.Name)
		}
		o.Broadcast = uint8(n)
	}
}

// fields returns the places of the register operands, in order.
func (l *layout) fields() (fields []uint8) {
	for _, name := range l.form.Texts("Fields") {
		switch {
		case name == "reg":
			fields = append(fields, format.FieldReg)
		case name == "rm":
			fields = append(fields, format.FieldRM)
		case name == "opcode":
			fields = append(fields, format.FieldOpcode)
		case name == "vvvv" && l.Flags.Has(format.UsesVVVV):
			fields = append(fields, format.FieldVVVV)
		case name == "is4" && l.hasIs4():
			fields = append(fields, format.FieldIs4)
		}
	}
	return fields
}

func (l *layout) placeRegisters() {
	var registers []*tdgen.Operand
	for i := range l.Operands {
		switch o, mask := &l.Operands[i], l.Desc.Predicate; {
		case o.Kind != mc.Register || o.IsTiedInput():
		case mask >= 0 && (int8(i) == mask || o.Tie == mask):
			o.Field = format.FieldMask
			l.checkReach(o, 8)
		default:
			registers = append(registers, o)
		}
	}
	fields := l.fields()
	if len(fields) != len(registers) {
		l.reportMisfit(registers, len(fields))
		return
	}
	if l.Flags.Has(format.UsesVVVV) != slices.Contains(fields, format.FieldVVVV) || l.hasIs4() != slices.Contains(fields, format.FieldIs4) {
		l.Errorf("asks for a vvvv or Ii8Reg field, but %s has no operand to put there", l.form.Name()).
			Notef("use MRMSrcReg or MRMSrcMem, or leave the field out")
	}
	for i, o := range registers {
		o.Field = fields[i]
		if o.Field == format.FieldIs4 || o.Field == format.FieldOpcode || o.Field == format.FieldVVVV && l.Flags.Has(format.VSIB) {
			l.checkReach(o, 16)
		} else {
			l.checkReach(o, l.reach())
		}
	}
}

func (l *layout) reportMisfit(registers []*tdgen.Operand, room int) {
	count := strconv.Itoa(len(registers)) + " register operands"
	if len(registers) == 1 {
		count = "1 register operand"
	}
	plain := "VEX"
	if l.Space == format.EVEX {
		plain = "EVEX"
	}
	if l.Flags.Has(format.UsesVVVV) {
		vvvv := plain + "_4V"
		if !l.IsA(vvvv) {
			vvvv = "VVVV"
		}
		err := l.Errorf("has %s, but %s with %s encodes %d", count, l.form.Name(), vvvv, room)
		if len(registers) == room-1 {
			err.Notef("there is nothing to put in the vvvv field: use plain %s in place of %s", plain, vvvv)
		} else {
			err.Notef("change the operands, or choose a form that fits them")
		}
		return
	}
	err := l.Errorf("has %s, but %s encodes %d", count, l.form.Name(), room)
	at := slices.Index(l.form.Texts("Fields"), "vvvv")
	switch {
	case len(registers) != room+1 || at < 0 || at >= len(registers):
		err.Notef("MRMSrcReg and MRMDestReg encode two registers, MRM0r to MRM7r one, and RawFrm none")
	case at > 0 && registers[0].Role == mc.Write && registers[at].Role == mc.Read:
		err.Notef(`add %s_4V to put $%s in the vvvv field, or tie it with Constraints = "$%[2]s = $%s"`,
			plain, registers[at].Name, registers[0].Name)
	default:
		err.Notef("add %s_4V to put $%s in the vvvv field", plain, registers[at].Name)
	}
}

// reach is the number of registers that a field can name.
func (l *layout) reach() int {
	if l.Space == format.EVEX {
		return 32
	}
	return 16
}

// checkReach makes sure that a field can tell apart the registers of an operand's class.
func (l *layout) checkReach(o *tdgen.Operand, reach int) {
	var byEncoding [256]mc.Reg
	for _, reg := range l.set.Members(o.Class) {
		desc := l.set.Reg(reg)
		name, class := l.set.String(desc.Name), l.set.ClassName(o.Class)
		if int(desc.Encoding) >= reach {
			l.Errorf("can name only %d registers in $%s, but %s has %s, whose number is %d", reach, o.Name, class, name, desc.Encoding).
				Notef("use a smaller class; EVEX names 32 registers, and other encodings 16")
			return
		}
		// A REX prefix tells AH from SPL.
		if other := byEncoding[desc.Encoding]; other != 0 && desc.Bits != 8 {
			l.Errorf("cannot tell %s from %s in $%s: both have the number %d", l.set.String(l.set.Reg(other).Name), name, o.Name, desc.Encoding).
				Notef("give each register of %s its own number", class)
			return
		}
		byEncoding[desc.Encoding] = reg
	}
}
