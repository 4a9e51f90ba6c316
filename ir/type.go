package ir

import (
	"errors"
	"strings"
	"sync/atomic"
)

// Limits on types. The readers and the verifier refuse anything larger.
const (
	MaxIntBits   = 1 << 23 // the widest integer, as in LLVM
	MaxVectorLen = 1 << 16 // the most lanes in a vector
	MaxNesting   = 1000    // the deepest type, constant or inline metadata node
)

// TypeKind tells the kinds of [Type] apart.
type TypeKind uint8

// The kinds of type.
const (
	TypeVoid TypeKind = iota
	TypeInt
	TypeHalf
	TypeBFloat
	TypeFloat
	TypeDouble
	TypeX86FP80
	TypeFP128
	TypePPCFP128
	TypePointer
	TypeVector
	TypeScalableVector
	TypeArray
	TypeStruct
	TypeFunction
	TypeLabel
	TypeMetadata
	TypeToken
	TypeX86AMX
	TypeTarget
)

// A Type is an LLVM type. Types are interned, so two are the same exactly when their
// pointers are equal. They belong to no module.
type Type struct {
	kind       TypeKind
	packed     bool
	variadic   bool
	identified bool // a struct that is told apart by identity, not by its fields
	opaque     bool
	simple     bool // see Instruction.hasSimpleOperands
	keptWeakly bool // typeTable has it in byHash; guarded by its lock
	bits       int32
	count      int64 // array or vector length, or address space
	elem       *Type // element or result
	fields     []*Type
	name       string
	ints       []uint32 // a target type's integer parameters
	hash       uint64
	fault      *Type // the innermost part, or the type itself, that is not well formed

	layout              atomic.Pointer[typeLayout]
	zero, undef, poison atomic.Pointer[Value]
}

// The primitive types.
var (
	Void         = &Type{kind: TypeVoid, hash: 1}
	I1           = &Type{kind: TypeInt, bits: 1, hash: 2}
	I8           = &Type{kind: TypeInt, bits: 8, hash: 3, simple: true}
	I16          = &Type{kind: TypeInt, bits: 16, hash: 4, simple: true}
	I32          = &Type{kind: TypeInt, bits: 32, hash: 5, simple: true}
	I64          = &Type{kind: TypeInt, bits: 64, hash: 6, simple: true}
	I128         = &Type{kind: TypeInt, bits: 128, hash: 7}
	Ptr          = &Type{kind: TypePointer, hash: 8, simple: true}
	Half         = &Type{kind: TypeHalf, bits: 16, hash: 9}
	BFloat       = &Type{kind: TypeBFloat, bits: 16, hash: 10}
	Float        = &Type{kind: TypeFloat, bits: 32, hash: 11, simple: true}
	Double       = &Type{kind: TypeDouble, bits: 64, hash: 12, simple: true}
	X86FP80      = &Type{kind: TypeX86FP80, bits: 80, hash: 13}
	FP128        = &Type{kind: TypeFP128, bits: 128, hash: 14}
	PPCFP128     = &Type{kind: TypePPCFP128, bits: 128, hash: 15}
	Label        = &Type{kind: TypeLabel, hash: 16, simple: true}
	MetadataType = &Type{kind: TypeMetadata, hash: 17}
	Token        = &Type{kind: TypeToken, hash: 18}
	X86AMX       = &Type{kind: TypeX86AMX, bits: 8192, hash: 19}
)

// IntType returns the integer type of the given width.
func IntType(bits int) *Type {
	switch bits {
	case 1:
		return I1
	case 8:
		return I8
	case 16:
		return I16
	case 32:
		return I32
	case 64:
		return I64
	case 128:
		return I128
	}
	return intern(&Type{kind: TypeInt, bits: int32(bits)}, nil)
}

// PointerType returns the pointer type of an address space. [Ptr] is that of space 0.
func PointerType(addrSpace int) *Type {
	if addrSpace == 0 {
		return Ptr
	}
	return intern(&Type{kind: TypePointer, count: int64(addrSpace)}, nil)
}

// VectorType returns <n x elem>.
func VectorType(n int, elem *Type) *Type {
	return intern(&Type{kind: TypeVector, count: int64(n), elem: elem}, nil)
}

// ScalableVectorType returns <vscale x n x elem>.
func ScalableVectorType(n int, elem *Type) *Type {
	return intern(&Type{kind: TypeScalableVector, count: int64(n), elem: elem}, nil)
}

// ArrayType returns [n x elem].
func ArrayType(n int, elem *Type) *Type {
	return intern(&Type{kind: TypeArray, count: int64(n), elem: elem}, nil)
}

// StructType returns the literal struct { fields }.
func StructType(fields ...*Type) *Type { return intern(&Type{kind: TypeStruct}, fields) }

// PackedStructType returns the literal struct <{ fields }>, which has no padding.
func PackedStructType(fields ...*Type) *Type {
	return intern(&Type{kind: TypeStruct, packed: true}, fields)
}

// FunctionType returns result (params).
func FunctionType(result *Type, params ...*Type) *Type {
	return intern(&Type{kind: TypeFunction, elem: result}, params)
}

// VariadicFunctionType returns result (params, ...).
func VariadicFunctionType(result *Type, params ...*Type) *Type {
	return intern(&Type{kind: TypeFunction, elem: result, variadic: true}, params)
}

// TargetType returns target("name", types, ints).
func TargetType(name string, types []*Type, ints []uint32) *Type {
	return intern(&Type{kind: TypeTarget, name: name, ints: ints}, types)
}

// NewNamedStruct makes an opaque struct that is distinct from every other type. The name may be empty.
func NewNamedStruct(name string) *Type {
	return &Type{kind: TypeStruct, identified: true, opaque: true, name: strings.Clone(name), hash: freshTypeHash()}
}

// SetFields gives an opaque struct its fields. The struct must not come to contain itself.
func (t *Type) SetFields(packed bool, fields ...*Type) error {
	if !t.opaque {
		return errors.New("the type already has its fields")
	}
	if reachesType(fields, t, map[*Type]bool{}) {
		return errors.New("a struct cannot contain itself; use a pointer")
	}
	if fault := (&Type{kind: TypeStruct, fields: fields}).findFault(); fault != nil {
		return fault.checkShape()
	}
	t.opaque, t.packed, t.fields = false, packed, append([]*Type(nil), fields...)
	return nil
}

func reachesType(from []*Type, goal *Type, seen map[*Type]bool) bool {
	for _, t := range from {
		for t.kind == TypeArray {
			t = t.elem
		}
		if t == goal {
			return true
		}
		// A struct with a layout is complete, so it cannot hold the opaque goal.
		if t.kind == TypeStruct && t.layout.Load() == nil && !seen[t] {
			seen[t] = true
			if reachesType(t.fields, goal, seen) {
				return true
			}
		}
	}
	return false
}

// Kind returns the kind of type.
func (t *Type) Kind() TypeKind { return t.kind }

// Bits returns the width of an integer or floating-point type, or of a whole vector of them.
// It is 0 for pointers and aggregates, whose sizes come from a [DataLayout].
func (t *Type) Bits() int {
	if t.kind == TypeVector {
		return int(t.count) * int(t.elem.bits)
	}
	return int(t.bits)
}

// Len returns the number of elements of an array or vector, or of fields of a struct, and 0 otherwise.
func (t *Type) Len() int {
	switch t.kind {
	case TypeStruct:
		return len(t.fields)
	case TypePointer:
		return 0
	}
	return int(t.count)
}

// Elem returns the element type of an array or vector.
func (t *Type) Elem() *Type { return t.elem }

// Fields returns a struct's field types, which the caller must not change.
func (t *Type) Fields() []*Type { return t.fields }

// Member returns the type of field or element i of a struct, array or vector.
func (t *Type) Member(i int) *Type {
	if t.kind == TypeStruct {
		return t.fields[i]
	}
	return t.elem
}

// MemberAt follows extractvalue indices into an aggregate. It returns nil if they are out of range.
func (t *Type) MemberAt(indices []int32) *Type {
	for _, i := range indices {
		if !t.IsAggregate() || i < 0 || int(i) >= t.Len() {
			return nil
		}
		t = t.Member(int(i))
	}
	return t
}

// Result returns a function type's result type.
func (t *Type) Result() *Type { return t.elem }

// Params returns the parameter types of a function or target type, which the caller must not change.
func (t *Type) Params() []*Type { return t.fields }

// IntParams returns a target type's integer parameters.
func (t *Type) IntParams() []uint32 { return t.ints }

// Name returns the name of a named struct or target type.
func (t *Type) Name() string { return t.name }

// AddrSpace returns the address space of a pointer or vector of pointers.
func (t *Type) AddrSpace() int { return int(t.Scalar().count) }

// Scalar returns a vector's element type, or else t itself.
func (t *Type) Scalar() *Type {
	if t.IsVector() {
		return t.elem
	}
	return t
}

// WithScalar returns a vector of t's length with the given elements, or scalar itself if t is no vector.
func (t *Type) WithScalar(scalar *Type) *Type {
	if !t.IsVector() {
		return scalar
	}
	return intern(&Type{kind: t.kind, count: t.count, elem: scalar}, nil)
}

// IsVoid reports whether t is void.
func (t *Type) IsVoid() bool { return t.kind == TypeVoid }

// IsInt reports whether t is a scalar integer.
func (t *Type) IsInt() bool { return t.kind == TypeInt }

// IsFloat reports whether t is a scalar of any floating-point format.
func (t *Type) IsFloat() bool { return t.kind-TypeHalf <= TypePPCFP128-TypeHalf }

// IsPointer reports whether t is a pointer in any address space.
func (t *Type) IsPointer() bool { return t.kind == TypePointer }

// IsVector reports whether t is a vector, fixed or scalable.
func (t *Type) IsVector() bool { return t.kind-TypeVector <= TypeScalableVector-TypeVector }

// IsArray reports whether t is an array.
func (t *Type) IsArray() bool { return t.kind == TypeArray }

// IsStruct reports whether t is a struct.
func (t *Type) IsStruct() bool { return t.kind == TypeStruct }

// IsAggregate reports whether t is an array or struct.
func (t *Type) IsAggregate() bool { return t.kind == TypeArray || t.kind == TypeStruct }

// IsPacked reports whether t is a struct with no padding.
func (t *Type) IsPacked() bool { return t.packed }

// IsVariadic reports whether t is a function type that ends in "...".
func (t *Type) IsVariadic() bool { return t.variadic }

// IsNamed reports whether t came from [NewNamedStruct].
func (t *Type) IsNamed() bool { return t.identified }

// IsOpaque reports whether t is a named struct with no fields given yet.
func (t *Type) IsOpaque() bool { return t.opaque }

// IsSized reports whether values of type t can be kept in memory.
func (t *Type) IsSized() bool {
	return t.isScalarOrVector() || t.isSizedAggregate()
}

func (t *Type) isScalarOrVector() bool { return t.kind-TypeInt <= TypeScalableVector-TypeInt }

func (t *Type) isSizedAggregate() bool {
	switch {
	case t.layout.Load() != nil:
		return true
	case t.kind == TypeArray:
		return t.elem.IsSized()
	case t.kind != TypeStruct:
		return t.kind == TypeX86AMX || t.kind == TypeTarget
	case t.opaque:
		return false
	}
	for _, f := range t.fields {
		if !f.IsSized() {
			return false
		}
	}
	// The zero layout records the answer, and matches no data layout.
	t.layout.CompareAndSwap(nil, &typeLayout{})
	return true
}
