package bitcode

import (
	"math"
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// A typeEntry is one row of the type table.
type typeEntry struct {
	*ir.Type
	extent
	// With typed pointers, these are the numbers of a pointer's target, and of a function's result and parameters.
	parts []uint64
}

// An extent measures a type or constant as it would be written out. Records can share their parts,
// so a few bytes could otherwise describe something far too large to print or to walk.
type extent struct{ depth, size uint32 }

const (
	maxTypeSize     = 1 << 22
	maxConstantSize = 1 << 28
	maxAddrSpace    = 1<<24 - 1
)

// include adds a part to an extent.
func (s *stream) include(whole *extent, part extent, maxSize uint32) {
	whole.depth, whole.size = max(whole.depth, part.depth+1), whole.size+part.size+1
	if whole.depth > ir.MaxNesting {
		s.refuse("the nesting of a type or constant is over the limit of %d levels", ir.MaxNesting)
	}
	if whole.size > maxSize {
		s.refuse("a type or constant is over the limit of %d parts", maxSize)
	}
}

// typ takes the number of a type.
func (s *stream) typ() *ir.Type { return s.typeEntry().Type }

func (s *stream) typeEntry() *typeEntry {
	id := s.uint()
	if id >= uint64(len(s.file.types)) {
		panic(missingEntry{s, "type", id})
	}
	return &s.file.types[id]
}

// pointee returns what a typed pointer points to, or nil for any other type.
func (f *file) pointee(pointer *typeEntry) *typeEntry {
	if pointer.IsPointer() && len(pointer.parts) == 1 && pointer.parts[0] < uint64(len(f.types)) {
		return &f.types[pointer.parts[0]]
	}
	return nil
}

// paramPointee returns what parameter i of a function type points to, or nil.
func (f *file) paramPointee(signature *typeEntry, i int) *ir.Type {
	if i+1 < len(signature.parts) {
		if target := f.pointee(&f.types[signature.parts[i+1]]); target != nil {
			return target.Type
		}
	}
	return nil
}

// A typeReader reads the type table. Only a typed pointer can name a later row, and that needs no more than its number.
type typeReader struct {
	*stream
	name    string // of the next struct or target type
	entry   typeEntry
	members []*ir.Type
	names   map[string]bool
}

func (s *skeleton) readTypes() {
	r := typeReader{stream: &s.stream, names: map[string]bool{}}
	s.each(s.inner, func() {
		switch s.code {
		case typeCount: // which is only a hint
			s.file.types = slices.Grow(s.file.types, int(min(s.optional(), (s.end-min(s.pos, s.end))/8)))
		case typeName:
			r.name = text(s.ops)
		default:
			r.entry = typeEntry{}
			t := r.read()
			s.check(t.Check())
			r.entry.Type = t
			s.file.types = append(s.file.types, r.entry)
		}
	})
}

func (r *typeReader) part() *ir.Type {
	part := r.typeEntry()
	r.include(&r.entry.extent, part.extent, maxTypeSize)
	return part.Type
}

// parts takes n types, which are valid until the next call.
func (r *typeReader) parts(n int) []*ir.Type {
	r.members = r.members[:0]
	for range n {
		r.members = append(r.members, r.part())
	}
	return r.members
}

func (r *typeReader) read() *ir.Type {
	switch r.code {
	case typeInt:
		return ir.IntType(int(r.atMost(ir.MaxIntBits, "an integer width")))
	case typePointer:
		return ir.PointerType(int(r.atMost(maxAddrSpace, "an address space")))
	case typeTypedPointer:
		r.file.typedPointers, r.entry.parts = true, []uint64{r.uint()}
		return ir.PointerType(r.addrSpace(r.optional()))
	case typeArray:
		n := r.atMost(math.MaxInt, "an array length")
		return ir.ArrayType(int(n), r.part())
	case typeVector:
		n, element := int(r.atMost(ir.MaxVectorLen, "a vector length")), r.part()
		if r.optional() != 0 {
			return ir.ScalableVectorType(n, element)
		}
		return ir.VectorType(n, element)
	case typeStruct:
		if r.uint() != 0 {
			return ir.PackedStructType(r.parts(r.left())...)
		}
		return ir.StructType(r.parts(r.left())...)
	case typeNamedStruct, typeOpaque:
		return r.namedStruct()
	case typeFunction:
		return r.function()
	case typeTarget:
		return r.target()
	case typeX86MMX:
		return ir.VectorType(1, ir.I64)
	}
	return r.primitive()
}

func (s *stream) addrSpace(x uint64) int {
	if x > maxAddrSpace {
		s.fail("there is no address space %d", x)
	}
	return int(x)
}

var primitiveTypes = [...]*ir.Type{
	typeVoid: ir.Void, typeFloat: ir.Float, typeDouble: ir.Double, typeLabel: ir.Label, typeHalf: ir.Half,
	typeX86FP80: ir.X86FP80, typeFP128: ir.FP128, typePPCFP128: ir.PPCFP128, typeMetadata: ir.MetadataType,
	typeToken: ir.Token, typeBFloat: ir.BFloat, typeX86AMX: ir.X86AMX,
}

func (r *typeReader) primitive() *ir.Type {
	if int(r.code) >= len(primitiveTypes) || primitiveTypes[r.code] == nil {
		r.failUnknown("kind of type", uint64(r.code))
	}
	return primitiveTypes[r.code]
}

func (r *typeReader) takeName() string {
	name := r.name
	r.name = ""
	return name
}

func (r *typeReader) namedStruct() *ir.Type {
	t := ir.NewNamedStruct(r.takeName())
	if t.Name() != "" && r.names[t.Name()] {
		r.fail("the type %s is defined twice", t)
	}
	if r.names[t.Name()] = true; r.code == typeNamedStruct {
		packed := r.uint() != 0
		r.check(t.SetFields(packed, r.parts(r.left())...))
		t.IsSized()      // remembered, which keeps the search for cycles short in the structs that hold this one
		r.entry.size = 0 // it is written as its name
	}
	return t
}

func (r *typeReader) function() *ir.Type {
	variadic := r.uint() != 0
	if r.file.typedPointers {
		r.entry.parts = append(r.entry.parts, r.ops[r.taken:]...)
	}
	result := r.part()
	if variadic {
		return ir.VariadicFunctionType(result, r.parts(r.left())...)
	}
	return ir.FunctionType(result, r.parts(r.left())...)
}

func (r *typeReader) target() *ir.Type {
	types := r.parts(int(r.atMost(uint64(len(r.ops)), "a number of parameters")))
	var ints []uint32
	for r.more() {
		ints = append(ints, uint32(r.atMost(math.MaxUint32, "a type parameter")))
	}
	return ir.TargetType(r.takeName(), types, ints)
}
