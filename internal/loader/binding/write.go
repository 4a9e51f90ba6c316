package binding

import (
	"fmt"
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// Writer makes the text of IR, one instruction at a time.
type Writer struct {
	strings.Builder
	// Volatile keeps the accesses to Go's memory in order with other volatile ones.
	Volatile bool
	values   int
}

// Line writes a line.
func (w *Writer) Line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

// Value writes an instruction, and returns the name of its result.
func (w *Writer) Value(format string, args ...any) string {
	w.values++
	name := fmt.Sprintf("%%v%d", w.values)
	w.WriteString(name + " = ")
	w.Line(format, args...)
	return name
}

// Offset returns an address that is so many bytes past another.
func (w *Writer) Offset(base string, bytes int64) string {
	return w.Value("getelementptr i8, ptr %s, i64 %d", base, bytes)
}

func (w *Writer) volatility() string {
	if w.Volatile {
		return "volatile "
	}
	return ""
}

// spell writes out the members of named structs, which the new module does not know.
func spell(t *ir.Type) string {
	switch {
	case t.IsArray():
		return fmt.Sprintf("[%d x %s]", t.Len(), spell(t.Elem()))
	case !t.IsStruct():
		return t.String()
	}
	fields := make([]string, len(t.Fields()))
	for i, field := range t.Fields() {
		fields[i] = spell(field)
	}
	if t.IsPacked() {
		return "<{" + strings.Join(fields, ", ") + "}>"
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// load builds a value of the type from the next few scalars in Go's memory.
func (w *Writer) load(t *ir.Type, base string, scalars *[]scalar) string {
	if members(t) > 0 {
		whole := "poison"
		for i := range members(t) {
			format, member := "insertvalue %s %s, %s %s, %d", memberOf(t, i)
			if t.IsVector() {
				format = "insertelement %s %s, %s %s, i32 %d"
			}
			whole = w.Value(format, spell(t), whole, spell(member), w.load(member, base, scalars), i)
		}
		return whole
	}
	s := (*scalars)[0]
	*scalars = (*scalars)[1:]
	if stored := ir.IntType(int(8 * s.size)); s.kind == Record && t != stored {
		return w.Value("zext %s %s to %s", stored, w.Value("load %s%s, ptr %s, align 1", w.volatility(), stored, w.Offset(base, s.offset)), t)
	}
	return w.Value("load %s%s, ptr %s, align 1", w.volatility(), t, w.Offset(base, s.offset))
}

// store is the reverse of load.
func (w *Writer) store(t *ir.Type, name, base string, scalars *[]scalar) {
	if members(t) > 0 {
		for i := range members(t) {
			format := "extractvalue %s %s, %d"
			if t.IsVector() {
				format = "extractelement %s %s, i32 %d"
			}
			w.store(memberOf(t, i), w.Value(format, spell(t), name, i), base, scalars)
		}
		return
	}
	s := (*scalars)[0]
	*scalars = (*scalars)[1:]
	switch stored := ir.IntType(int(8 * s.size)); {
	case s.kind == Bool: // Go needs a whole byte of 0 or 1
		name, t = w.Value("zext i1 %s to i8", w.Value("icmp ne %s %s, 0", t, name)), ir.I8
	case s.kind == Record && t != stored:
		name, t = w.Value("trunc %s %s to %s", t, name, stored), stored
	case s.isLength:
		w.Line("store %si64 %s, ptr %s, align 1", w.volatility(), name, w.Offset(base, s.offset+wordSize))
	}
	w.Line("store %s%s %s, ptr %s, align 1", w.volatility(), t, name, w.Offset(base, s.offset))
}

// copyBytes copies with plain loads and stores, so that no library is needed.
func (w *Writer) copyBytes(to, from string, size int64) {
	for done := int64(0); done < size; done += wordSize {
		t := ir.IntType(int(8 * min(wordSize, size-done)))
		word := w.Value("load %s%s, ptr %s, align 1", w.volatility(), t, w.Offset(from, done))
		w.Line("store %s %s, ptr %s, align 1", t, word, w.Offset(to, done))
	}
}

// spelled returns a parameter's type with the attributes that decide how it is passed.
func (v value) spelled() string {
	var align string
	if v.attributes.Has(ir.AttrAlign) {
		align = fmt.Sprint(" align ", v.attributes.Int(ir.AttrAlign))
	}
	switch {
	case v.passing == byValue:
		return "ptr byval(" + spell(v.typ) + ")" + align
	case v.passing == byReturnSlot || v.attributes.Has(ir.AttrSRet):
		return "ptr sret(" + spell(v.attributes.Type(ir.AttrSRet)) + ")" + align
	case v.attributes.Has(ir.AttrAlignStack):
		return fmt.Sprintf("%s alignstack(%d)", spell(v.typ), v.attributes.Int(ir.AttrAlignStack))
	}
	return spell(v.typ) + " " + v.extension()
}

// extension spells how an integer fills its register: as the IR says, or else as C would for the Go type.
func (v value) extension() string {
	switch {
	case v.attributes.Has(ir.AttrSExt):
		return "signext"
	case v.attributes.Has(ir.AttrZExt):
		return "zeroext"
	case !v.typ.IsInt() || v.typ.Bits() >= 32:
		return ""
	case v.scalars[0].kind == Signed:
		return "signext"
	}
	return "zeroext"
}

// header spells a call or a definition of the function under that name. The operands leave out any slot for the result.
func (b *Binding) header(name, slot string, operands []string) string {
	var list []string
	result := "void"
	if b.result.passing == byReturnSlot {
		list = append(list, b.result.spelled()+" "+slot)
	} else if !b.result.typ.IsVoid() {
		result = b.result.extension() + " " + spell(b.result.typ)
	}
	for i, v := range b.params {
		list = append(list, v.spelled()+" "+operands[i])
	}
	return fmt.Sprintf("cc %d %s %s(%s)", uint16(b.signature.Convention), result, name, strings.Join(list, ", "))
}

// Declaration returns that of the function under a name.
func (b *Binding) Declaration(name string) string {
	return "declare " + b.header(name, "", make([]string, len(b.params)))
}

func (w *Writer) alloca(v value) string {
	return w.Value("alloca %s, align %d", spell(v.typ), max(16, v.attributes.Int(ir.AttrAlign)))
}

// LoadArguments reads the arguments from Go's memory at base, and returns the operands for Call.
func (b *Binding) LoadArguments(w *Writer, base string) []string {
	operands := make([]string, len(b.params))
	for i, v := range b.params {
		switch v.passing {
		case byCopy:
			operands[i] = w.Value("alloca [%d x i8], align 16", v.scalars[0].size)
			w.copyBytes(operands[i], w.Offset(base, v.scalars[0].offset), v.scalars[0].size)
		case byValue:
			operands[i] = w.alloca(v)
			w.Line("store %s %s, ptr %s", spell(v.typ), w.load(v.typ, base, &v.scalars), operands[i])
		default:
			operands[i] = w.load(v.typ, base, &v.scalars)
		}
	}
	return operands
}

// Call calls the function, and returns its result for StoreResult.
func (b *Binding) Call(w *Writer, callee string, operands []string) string {
	switch {
	case b.result.passing == byReturnSlot:
		slot := w.alloca(b.result)
		w.Line("call %s", b.header(callee, slot, operands))
		return w.Value("load %s, ptr %s", spell(b.result.typ), slot)
	case b.result.typ.IsVoid():
		w.Line("call %s", b.header(callee, "", operands))
		return ""
	}
	return w.Value("call %s", b.header(callee, "", operands))
}

// StoreResult writes the result to Go's memory at base.
func (b *Binding) StoreResult(w *Writer, result, base string) {
	if v := b.result; !v.typ.IsVoid() {
		w.store(v.typ, result, base, &v.scalars)
	}
}

// Define writes a definition of the function, which puts its arguments in Go's layout in so many bytes of
// memory, runs the code that body writes, and returns the result from that memory.
func (b *Binding) Define(w *Writer, name string, size int64, body func(memory string)) {
	operands := make([]string, len(b.params))
	for i := range operands {
		operands[i] = fmt.Sprintf("%%a%d", i)
	}
	w.Line("define %s {", b.header(name, "%slot", operands))
	memory := w.Value("alloca [%d x i8], align 16", size)
	for i, v := range b.params {
		switch v.passing {
		case byCopy:
			w.copyBytes(w.Offset(memory, v.scalars[0].offset), operands[i], v.scalars[0].size)
		case byValue:
			w.store(v.typ, w.Value("load %s, ptr %s", spell(v.typ), operands[i]), memory, &v.scalars)
		default:
			w.store(v.typ, operands[i], memory, &v.scalars)
		}
	}
	body(memory)
	switch v := b.result; {
	case v.passing == byReturnSlot:
		w.Line("store %s %s, ptr %%slot\nret void\n}", spell(v.typ), w.load(v.typ, memory, &v.scalars))
	case v.typ.IsVoid():
		w.Line("ret void\n}")
	default:
		w.Line("ret %s %s\n}", spell(v.typ), w.load(v.typ, memory, &v.scalars))
	}
}
