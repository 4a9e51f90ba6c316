package ir

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Verify checks that the module is valid IR, and returns the first fault as an [*Error].
// It checks the bodies in parallel, and reads any that are not resident without keeping them.
func (m *Module) Verify() error {
	if m == nil {
		return errNilModule
	}
	if err := m.checkGlobals(); err != nil {
		return err
	}
	functions := slices.DeleteFunc(m.Functions(), func(f *Function) bool { return f.IsDeclaration() })
	err := forEachFunction(functions, func() func(int) error {
		reader, scratch, v := m.NewBodyReader(), &Body{}, &Verifier{}
		return func(i int) error {
			if body := functions[i].body; body != nil {
				return v.checkBody(body)
			}
			if err := reader.Read(functions[i], scratch); err != nil {
				return err
			}
			return v.checkBody(scratch)
		}
	})
	if err != nil {
		return cmp.Or(m.MetadataError(), err)
	}
	return (&Verifier{module: m}).verifyMetadata()
}

// Verify checks that the body is valid IR.
func (b *Body) Verify() error {
	err := new(Verifier).checkBody(b)
	if m := b.Module(); m != nil {
		return cmp.Or(m.MetadataError(), err)
	}
	return err
}

func (v *Verifier) checkBody(body *Body) error {
	if err := v.CheckStructure(body); err != nil {
		return err
	}
	return v.checkBodyMetadata(body)
}

// VerifyGlobals checks the module's globals, and the metadata that a program has made. It reads nothing
// from the source. With [Verifier.CheckStructure] on each body, that is all that a code generator relies on.
func (m *Module) VerifyGlobals() error {
	if err := m.checkGlobals(); err != nil {
		return err
	}
	return m.verifyBuiltMetadata()
}

var errNilModule = errors.New("the module is nil")

func (m *Module) checkGlobals() error {
	if m.Layout == nil {
		return m.Errorf(NoPos, "the module has no Layout; make it with NewModule")
	}
	v := Verifier{module: m}
	for _, g := range m.Globals() {
		if err := v.checkGlobal(g); err != nil {
			return g.Errorf("%v", err)
		}
	}
	return nil
}

func (v *Verifier) checkGlobal(g *Global) error {
	for i := range g.ops {
		operand := g.ops[i].value
		if operand == nil && g.kind == KindFunction {
			continue
		}
		if operand == nil || !operand.IsConstant() {
			return errors.New("a global can refer only to constants and the addresses of globals")
		}
		if err := v.checkConstant(operand, 0); err != nil {
			return err
		}
	}
	if err := cmp.Or(g.ValueType.Check(), checkLinkage(g)); err != nil {
		return err
	}
	switch g.kind {
	case KindVariable:
		return v.checkVariable(g.AsVariable())
	case KindFunction:
		return v.checkFunction(g.AsFunction())
	case KindAlias:
		return cmp.Or(require(g.ValueType != Void, "an alias cannot have type void"), checkAliasee(g.Operand(0), new(int)))
	}
	return require(g.ValueType.kind == TypeFunction && g.Operand(0).typ.IsPointer(), "an ifunc needs a function type and a resolver")
}

func checkLinkage(g *Global) error {
	declaration, l := g.IsDeclaration(), g.Linkage
	switch {
	case declaration && l != LinkageExternal && l != LinkageExternWeak:
		return fmt.Errorf("a declaration cannot have %s linkage", l)
	case !declaration && l == LinkageExternWeak:
		return errors.New("a definition cannot have extern_weak linkage")
	case g.kind != KindVariable && (l == LinkageCommon || l == LinkageAppending):
		return fmt.Errorf("only a variable can have %s linkage", l)
	case l.IsLocal() && (g.Visibility != VisibilityDefault || g.DLLStorage != DLLNone):
		return fmt.Errorf("a symbol with %s linkage must have default visibility", l)
	case g.Comdat != nil && (declaration || l == LinkageCommon):
		return errors.New("a declaration or common symbol cannot be in a comdat")
	case g.Align < 0 || g.Align&(g.Align-1) != 0:
		return errors.New("an alignment must be a power of two")
	}
	return nil
}

func (v *Verifier) checkVariable(g *Variable) error {
	t, value := g.ValueType, g.Initializer()
	switch {
	case !t.isValueType() || t == Token || value != nil && !t.IsSized():
		return fmt.Errorf("a global variable cannot have type %s", t)
	case value == nil:
		return nil
	case value.typ != t:
		return fmt.Errorf("the initialiser has type %s, but the variable %s", value.typ, t)
	case v.module.Layout.AllocSize(t) >= MaxTypeSize:
		return fmt.Errorf("%s is too large for any address space", t)
	case g.Linkage == LinkageCommon && (g.Immutable || !value.IsZero()):
		return errors.New("a common variable must be zero, and not constant")
	case g.Linkage == LinkageAppending && !t.IsArray():
		return errors.New("only an array can have appending linkage")
	}
	switch g.Name() {
	case "llvm.global_ctors", "llvm.global_dtors":
		return require(t.IsArray() && t.elem.IsStruct() && t.elem.Len() == 3 && t.elem.fields[0] == I32 &&
			t.elem.fields[1].IsPointer() && t.elem.fields[2].IsPointer(), "the type must be an array of { i32, ptr, ptr }")
	case "llvm.used", "llvm.compiler.used":
		return require(t.IsArray() && t.elem.IsPointer(), "the type must be an array of pointers")
	}
	return nil
}

// checkAliasee counts in seen the constants that it visits.
func checkAliasee(target *Value, seen *int) error {
	g := target.AsGlobal()
	switch *seen++; {
	case *seen > MaxNesting:
		return fmt.Errorf("the alias leads back to itself, or through more than %d constants", MaxNesting)
	case *seen == 1 && (!target.typ.IsPointer() || g == nil && target.kind != KindExpr):
		return errors.New("an alias must name a global, or an address computed from one")
	case g != nil && g.IsDeclaration():
		return fmt.Errorf("an alias must name a definition, which @%s is not", QuoteName(g.Name()))
	case g != nil && g.kind != KindAlias:
		return nil
	}
	if user := target.AsUser(); user != nil {
		for i := range user.ops {
			if operand := user.ops[i].value; operand != nil {
				if err := checkAliasee(operand, seen); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (v *Verifier) checkFunction(f *Function) error {
	t := f.ValueType
	switch {
	case t.kind != TypeFunction:
		return fmt.Errorf("%s is not a function type", t)
	case f.body != nil && !slices.EqualFunc(f.body.args, t.fields, func(a *Argument, t *Type) bool { return a.typ == t }):
		return errors.New("the body's arguments do not match the function's type")
	case f.wantedName != "" && f.IsDeclaration() && f.HasUses():
		return fmt.Errorf("it was added as @%s, but that name was taken; use Module.Declare to get or declare a function", QuoteName(f.wantedName))
	case f.intrinsic != NotIntrinsic && !f.IsDeclaration():
		return errors.New("an intrinsic cannot be defined")
	case f.intrinsic == NotIntrinsic && (slices.Contains(t.fields, MetadataType) || slices.Contains(t.fields, Token) || t.elem == Token):
		return errors.New("only an intrinsic can take metadata or a token")
	case f.Attributes.Has(AttrAlwaysInline) && f.Attributes.Has(AttrNoInline):
		return errors.New("a function cannot be both alwaysinline and noinline")
	case f.Attributes.Has(AttrOptNone) && !f.Attributes.Has(AttrNoInline):
		return errors.New("optnone needs noinline")
	}
	for _, address := range f.blockAddresses {
		if block := address.Block(); address.HasUses() && !f.IsMaterializable() && (block == nil || block.body != f.body) {
			return errors.New("a blockaddress names a block that is not in the function")
		}
	}
	return f.Attributes.check(t.elem, len(t.fields), func(i int) *Type { return t.fields[i] })
}
