package ir

import "sync"

// A Function is a function's declaration and, if it is resident, its [Body].
//
// It has either no operands or three, any of which may be nil: the personality, prefix and prologue.
type Function struct {
	Global
	CallConv   CallConv
	Attributes *AttributeList
	GC         string

	intrinsic      Intrinsic
	wantedName     string // what AddFunction was asked for, if it had to give another
	body           *Body
	bodySize       int // nonzero while the body is still in the module's source
	bodyKey        int
	fill           func(*Body) // if set, it takes the place of the source
	attaching      sync.Once   // reads the attachments that the source keeps with the body
	blockAddresses []*Constant
}

// NewFunction makes a detached declaration with external linkage. A detached body may call it as it is.
func NewFunction(name string, signature *Type) *Function {
	f := &Function{}
	f.init(KindFunction, name, signature)
	return f
}

// FunctionType returns the function's signature.
func (f *Function) FunctionType() *Type { return f.ValueType }

// Intrinsic returns which intrinsic the function is, going by its name.
func (f *Function) Intrinsic() Intrinsic { return f.intrinsic }

const (
	personalityOperand = iota
	prefixOperand
	prologueOperand
	numFunctionOperands
)

func (f *Function) optional(i int) *Value {
	if len(f.ops) == 0 {
		return nil
	}
	return f.ops[i].value
}

func (f *Function) setOptional(i int, v *Value) {
	if f.optional(i) == v {
		return
	}
	if len(f.ops) == 0 {
		f.adoptOperands(make([]Use, numFunctionOperands))
	}
	f.SetOperand(i, v)
}

// Personality returns the function that handles exceptions, or nil.
func (f *Function) Personality() *Value { return f.optional(personalityOperand) }

// SetPersonality sets the function that handles exceptions.
func (f *Function) SetPersonality(v *Value) { f.setOptional(personalityOperand, v) }

// Prefix returns the data placed before the function's symbol, or nil.
func (f *Function) Prefix() *Value { return f.optional(prefixOperand) }

// SetPrefix sets the data placed before the function's symbol.
func (f *Function) SetPrefix(v *Value) { f.setOptional(prefixOperand, v) }

// Prologue returns the data placed at the start of the function's code, or nil.
func (f *Function) Prologue() *Value { return f.optional(prologueOperand) }

// SetPrologue sets the data placed at the start of the function's code.
func (f *Function) SetPrologue(v *Value) { f.setOptional(prologueOperand, v) }

// Body returns the resident body. It is nil for a declaration, and for a function not yet materialised.
func (f *Function) Body() *Body { return f.body }

// NewBody gives the function a resident body with no blocks, in place of any that it had.
func (f *Function) NewBody() *Body {
	body := &Body{}
	body.begin(f)
	f.SetBody(body)
	return body
}

// SetBody makes a detached body of f its resident one, which must not be reset afterwards.
// Detached functions that it calls join the module, or give way to those of the same name.
func (f *Function) SetBody(body *Body) {
	f.DeleteBody()
	f.body, body.resident, body.typesChecked = body, true, false
	for block := body.first; block != nil; block = block.next {
		block.SetAddress(block.address)
		for inst := block.first; inst != nil; inst = inst.next {
			if inst.IsCall() && f.module != nil {
				f.module.adoptCallee(inst)
			}
			inst.makeResident()
			inst.makeMetadataResident()
		}
	}
}

// DeleteBody makes the function a declaration. It leaves the linkage as it is.
func (f *Function) DeleteBody() {
	f.attached() // they cannot be read once the body's place is forgotten
	if f.body != nil {
		for f.body.last != nil {
			f.body.last.Erase()
		}
	}
	f.body, f.bodySize, f.fill = nil, 0, nil
}

// BodySize estimates the work in the body, for taking the largest first. It is 0 for a declaration.
// The unit is about one byte of text.
func (f *Function) BodySize() int {
	const bytesPerValue = 60
	if f.body != nil {
		return 1 + bytesPerValue*f.body.NumValues()
	}
	return f.bodySize
}

// IsMaterializable reports whether the body is still in the module's source.
func (f *Function) IsMaterializable() bool { return f.bodySize > 0 }
