package debuginfo

import (
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/spelling"
)

// A Scope is a function or a block in one.
type Scope struct {
	node, file *ir.Metadata
}

// Function describes a function as the source has it.
type Function struct {
	// Name is the symbol's if it is empty.
	Name string
	File File
	Line int
	// Type comes from [Unit.Signature]. If it is zero, a debugger takes the function to return nothing.
	Type Type
}

// Function describes the definition f, and returns its scope. Give f its linkage first.
func (u *Unit) Function(f *ir.Function, source Function) Scope {
	flags := named("", "DISPFlagDefinition").Int
	if f.Linkage.IsLocal() {
		flags |= named("", "DISPFlagLocalToUnit").Int
	}
	if u.options.Optimized {
		flags |= named("", "DISPFlagOptimized").Int
	}
	if source.Type.node == nil {
		source.Type = u.Signature(Type{})
	}
	file := u.fileNode(source.File)
	program := distinct(ir.NewSpecialized("DISubprogram", append(names(source.Name, f.Name()),
		node("scope", file), node("file", file), number("line", source.Line), node("type", source.Type.node), number("scopeLine", source.Line),
		named("flags", "DIFlagPrototyped"), symbol("spFlags", spelling.SubprogramFlags, flags), node("unit", u.node))...))
	f.SetMetadata("dbg", program)
	return Scope{program, file}
}

// Block returns a new scope inside s, whose variables can be seen only from the code that has locations in it.
func (s Scope) Block(line, column int) Scope {
	block := ir.NewSpecialized("DILexicalBlock", node("scope", s.node), node("file", s.file), number("line", line), number("column", column))
	return Scope{distinct(block), s.file}
}

// In returns the same scope, for code that comes from another file.
func (s Scope) In(file File) Scope {
	if file.node == nil || file.node == s.file {
		return s
	}
	return Scope{ir.NewSpecialized("DILexicalBlockFile", node("scope", s.node), node("file", file.node), number("discriminator", 0)), file.node}
}

// At returns a location for [ir.Builder.SetDebugLoc]. Lines and columns count from 1, and 0 means unknown.
func (s Scope) At(line, column int) *ir.Metadata {
	return ir.NewSpecialized("DILocation", number("line", line), number("column", column), node("scope", s.node))
}

// A Variable is a local variable or a parameter.
type Variable struct{ node, location *ir.Metadata }

// Variable describes a local variable. A debugger can print it once [Variable.Declare] or [Variable.Set] says where it is.
func (s Scope) Variable(name string, line int, t Type) Variable { return s.variable(name, line, t) }

// Parameter is [Scope.Variable] for a function's parameter i, which counts from 0.
func (s Scope) Parameter(i int, name string, line int, t Type) Variable {
	return s.variable(name, line, t, number("arg", i+1))
}

func (s Scope) variable(name string, line int, t Type, others ...ir.Field) Variable {
	fields := append(others, text("name", name), node("scope", s.node), node("file", s.file), number("line", line), node("type", t.node))
	return Variable{ir.NewSpecialized("DILocalVariable", fields...), s.At(line, 0)}
}

// Declare says that the variable lives at an address, usually an alloca's, for all of its scope.
func (v Variable) Declare(b *ir.Builder, address *ir.Value) { v.record(b, ir.DebugDeclare, address) }

// Set says that the variable has a value from the insertion point on. It is for variables that have no address.
func (v Variable) Set(b *ir.Builder, value *ir.Value) { v.record(b, ir.DebugValue, value) }

func (v Variable) record(b *ir.Builder, kind ir.RecordKind, value *ir.Value) {
	r := b.AddDebugRecord(kind)
	if value != nil { // or else the verifier explains
		r.SetOperand(ir.RecordValue, b.Body().NewValueMetadata(value).Ref())
	}
	r.SetOperand(ir.RecordVariable, v.node.Ref())
	r.SetOperand(ir.RecordExpression, ir.NewSpecialized("DIExpression").Ref())
	r.SetOperand(ir.RecordLocation, v.location.Ref())
}
