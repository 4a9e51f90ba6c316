package bitcode

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/upgrade"
)

var (
	// Several numbers are those of older releases for the same linkage.
	linkages = [...]ir.Linkage{
		0: ir.LinkageExternal, 1: ir.LinkageWeak, 2: ir.LinkageAppending, 3: ir.LinkageInternal, 4: ir.LinkageLinkOnce,
		7: ir.LinkageExternWeak, 8: ir.LinkageCommon, 9: ir.LinkagePrivate, 10: ir.LinkageWeakODR, 11: ir.LinkageLinkOnceODR,
		12: ir.LinkageAvailableExternally, 13: ir.LinkagePrivate, 14: ir.LinkagePrivate, 16: ir.LinkageWeak,
		17: ir.LinkageWeakODR, 18: ir.LinkageLinkOnce, 19: ir.LinkageLinkOnceODR,
	}
	unnamedAddrs   = [...]ir.UnnamedAddr{ir.AddrSignificant, ir.GlobalUnnamedAddr, ir.LocalUnnamedAddr}
	codeModels     = [...]string{"", "tiny", "small", "kernel", "medium", "large"}
	sanitizerWords = [...]string{"no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag", "sanitize_address_dyninit"}
)

const (
	maxAlignLog = 32
	maxCallConv = 1023
)

// A globalOperand waits for its constant, which comes after all the globals.
type globalOperand struct {
	global *ir.Global
	set    func(*ir.Global, *ir.Value)
	id     uint64
}

func setInitializer(g *ir.Global, v *ir.Value) { g.AsVariable().SetInitializer(v) }
func setPrologue(g *ir.Global, v *ir.Value)    { g.AsFunction().SetPrologue(v) }
func setPrefix(g *ir.Global, v *ir.Value)      { g.AsFunction().SetPrefix(v) }
func setPersonality(g *ir.Global, v *ir.Value) { g.AsFunction().SetPersonality(v) }
func setTarget(g *ir.Global, v *ir.Value)      { g.SetOperand(0, v) }

// optionalOperand takes a constant's number, which counts from 1.
func (s *skeleton) optionalOperand(g *ir.Global, set func(*ir.Global, *ir.Value)) {
	if id := s.optional(); id != 0 {
		s.operands = table.AppendDoubling(s.operands, globalOperand{g, set, id - 1})
	}
}

// enumerated takes an optional operand that has the same numbers in the format as in the IR.
func enumerated[T ~uint8](s *stream, last T, what string) T {
	x := s.optional()
	if x > uint64(last) {
		s.failUnknown(what, x)
	}
	return T(x)
}

// alignment takes an alignment's length in bits, and returns the bytes, or 0 if no alignment is given.
func (s *stream) alignment() int { return s.alignmentOf(s.optional()) }

func (s *stream) alignmentOf(x uint64) int {
	if x > maxAlignLog+1 {
		s.fail("an alignment is over the limit of 2^%d", maxAlignLog)
	}
	return 1 << x >> 1
}

// tableString takes the offset and size of a string in the string table.
func (s *skeleton) tableString() string {
	offset, size, limit := s.optional(), s.optional(), uint64(len(s.strings))
	switch {
	case size == 0:
		return ""
	case limit == 0:
		s.refuse("the bitcode is cut short: it has no string table")
	case offset > limit || size > limit-offset:
		s.fail("a name is outside the string table")
	}
	return s.strings[offset : offset+size]
}

// name takes a global's name. In version 1, names come later, in a symbol table.
func (s *skeleton) name() string {
	if s.version < 2 {
		return ""
	}
	return s.tableString()
}

func (s *skeleton) globalName() {
	if s.code != symbolValue && s.code != symbolFunction {
		return
	}
	g := pick(&s.stream, s.globals, s.uint(), "global")
	if s.code == symbolFunction {
		s.uint() // where the body is
	}
	internal.InitGlobalName(g, text(s.rest()))
}

func (s *skeleton) comdat() {
	name, kind := s.name(), s.uint()
	if kind-1 > uint64(ir.ComdatSameSize) {
		s.failUnknown("kind of comdat", kind)
	}
	if s.version < 2 {
		name = text(s.take(s.uint()))
	}
	c := s.file.module.Comdat(name)
	c.Kind = ir.ComdatKind(kind - 1)
	s.comdats = append(s.comdats, c)
}

func (s *skeleton) declare(g *ir.Global) {
	if len(s.own) != len(s.globals) {
		s.fail("a global comes after the module's constants")
	}
	s.globals, s.own = table.AppendDoubling(s.globals, g), table.AppendDoubling(s.own, g.AsValue())
}

func (s *skeleton) linkage() ir.Linkage { return known(&s.stream, linkages[:], s.uint(), "linkage") }

func (s *skeleton) visibility() ir.Visibility {
	return enumerated(&s.stream, ir.VisibilityProtected, "visibility")
}

func (s *skeleton) storage() ir.DLLStorage {
	return enumerated(&s.stream, ir.DLLExport, "storage class")
}

func (s *skeleton) tlsModel() ir.TLSModel { return enumerated(&s.stream, ir.LocalExec, "TLS model") }

func (s *skeleton) unnamedAddr() ir.UnnamedAddr {
	return known(&s.stream, unnamedAddrs[:], s.optional(), "kind of unnamed_addr")
}

func (s *skeleton) section() string {
	return pickOptional(&s.stream, s.sections, s.optional(), "section")
}

func (s *skeleton) comdatOf() *ir.Comdat {
	return pickOptional(&s.stream, s.comdats, s.optional(), "comdat")
}

// dsoLocal takes the flag, and keeps it only where the text form would have to say it.
func (s *skeleton) dsoLocal(g *ir.Global) { g.DSOLocal = s.optional() != 0 && !g.IsDSOLocal() }

func (s *skeleton) variableRecord() {
	const immutable, explicitType, addrSpaceShift = 1, 2, 2
	v := ir.NewVariable(s.name(), s.typ())
	flags := s.uint()
	if flags&explicitType == 0 {
		s.failUnknown("form of variable", flags)
	}
	v.Immutable = flags&immutable != 0
	v.SetAddrSpace(s.addrSpace(flags >> addrSpaceShift))
	s.optionalOperand(&v.Global, setInitializer)
	v.Linkage, v.Align, v.Section, v.Visibility = s.linkage(), s.alignment(), s.section(), s.visibility()
	v.TLSModel, v.UnnamedAddr, v.ExternallyInitialized = s.tlsModel(), s.unnamedAddr(), s.optional() != 0
	v.DLLStorage, v.Comdat, v.Attributes = s.storage(), s.comdatOf(), s.attributes().Fn()
	s.dsoLocal(&v.Global)
	v.Partition = s.tableString()
	sanitizers := s.optional()
	for i, word := range sanitizerWords {
		if sanitizers>>i&1 != 0 {
			v.Sanitizers = append(v.Sanitizers, word)
		}
	}
	v.CodeModel = known(&s.stream, codeModels[:], s.optional(), "code model")
	s.declare(&v.Global)
}

func (s *skeleton) functionRecord() {
	name, signature := s.name(), s.signature()
	fn := ir.NewFunction(name, signature.Type)
	fn.CallConv = ir.CallConv(s.atMost(maxCallConv, "a calling convention"))
	if declared := s.uint() != 0; !declared {
		s.defined = append(s.defined, fn)
	}
	fn.Linkage, fn.Attributes, fn.Align, fn.Section = s.linkage(), s.attributes(), s.alignment(), s.section()
	fn.Visibility, fn.GC, fn.UnnamedAddr = s.visibility(), pickOptional(&s.stream, s.gcs, s.optional(), "collector"), s.unnamedAddr()
	s.optionalOperand(&fn.Global, setPrologue)
	fn.DLLStorage, fn.Comdat = s.storage(), s.comdatOf()
	s.optionalOperand(&fn.Global, setPrefix)
	s.optionalOperand(&fn.Global, setPersonality)
	s.dsoLocal(&fn.Global)
	fn.SetAddrSpace(s.addrSpace(s.optional()))
	fn.Partition = s.tableString()
	if s.file.typedPointers {
		fn.Attributes = s.file.withPointees(fn.Attributes, signature)
	}
	s.declare(&fn.Global)
}

// signature takes a function type.
func (s *stream) signature() *typeEntry {
	entry := s.typeEntry()
	if entry.Kind() != ir.TypeFunction {
		s.fail("%s is not a function type", entry.Type)
	}
	return entry
}

func (s *skeleton) aliasRecord() {
	name, valueType := s.name(), s.typ()
	standIn := ir.Poison(ir.PointerType(s.addrSpace(s.uint())))
	g := &ir.NewAlias(name, valueType, standIn).Global
	if s.code == moduleIFunc {
		g = &ir.NewIFunc(name, valueType, standIn).Global
	}
	s.operands = table.AppendDoubling(s.operands, globalOperand{g, setTarget, s.uint()})
	g.Linkage, g.Visibility = s.linkage(), s.visibility()
	if s.code == moduleAlias {
		g.DLLStorage, g.TLSModel, g.UnnamedAddr = s.storage(), s.tlsModel(), s.unnamedAddr()
	}
	s.dsoLocal(g)
	g.Partition = s.tableString()
	s.declare(g)
}

// addGlobals fills the module in the order of the text form, so that both forms compile to the same bytes.
func (s *skeleton) addGlobals() {
	for _, operand := range s.operands {
		v := pick(&s.stream, s.own, operand.id, "constant")
		if !v.IsConstant() || operand.global.Kind() == ir.KindAlias && v.Type() != operand.global.Type() {
			s.fail("@%s refers to the wrong kind of value", ir.QuoteName(operand.global.Name()))
		}
		operand.set(operand.global, v)
	}
	s.file.module.Grow(len(s.globals))
	for _, kind := range [...]ir.ValueKind{ir.KindVariable, ir.KindAlias, ir.KindIFunc, ir.KindFunction} {
		for id, g := range s.globals {
			if g.Kind() == kind {
				s.addGlobal(id, g)
			}
		}
	}
}

func (s *skeleton) addGlobal(id int, g *ir.Global) {
	m := s.file.module
	if fn := g.AsFunction(); fn != nil && fn.Intrinsic() != ir.NotIntrinsic {
		upgrade.Declaration(fn)
		if s.file.typedPointers {
			internal.InitGlobalName(&fn.Global, withOpaquePointers(fn.Name()))
			if twin := m.Function(fn.Name()); twin != nil && twin.ValueType == fn.ValueType && !fn.HasUses() {
				s.own[id] = twin.AsValue() // the two differed only in what their pointers pointed to
				return
			}
		}
	}
	name := g.Name()
	if m.Add(g); g.Name() != name {
		s.fail("@%s is defined twice", ir.QuoteName(name))
	}
}

// withOpaquePointers drops the targets of pointers from an intrinsic's name, so that .p0i8 becomes .p0.
func withOpaquePointers(name string) string {
	const digits = "0123456789"
	var kept []string
	inStructName := false // which may hold dots, and ends in an s
	for part := range strings.SplitSeq(name, ".") {
		if inStructName {
			inStructName = !strings.HasSuffix(part, "s")
			continue
		}
		space, isPointer := strings.CutPrefix(strings.TrimLeft(strings.TrimPrefix(part, "v"), digits), "p")
		if target := strings.TrimLeft(space, digits); isPointer && target != space {
			part, inStructName = strings.TrimSuffix(part, target), strings.Contains(target, "s_")
		}
		kept = append(kept, part)
	}
	return strings.Join(kept, ".")
}
