package bitcode

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/reading"
)

// A skeleton is the reader for the one serial scan of the file, which steps over the functions.
type skeleton struct {
	valueReader
	version       uint64
	strings       string // the string table, which version 1 lacks
	layout        string
	groups        map[uint64]group
	parameters    uint64 // how many the attribute lists have, all told
	sections, gcs []string
	comdats       []*ir.Comdat
	globals       []*ir.Global
	defined       []*ir.Function
	operands      []globalOperand
	named         []namedNodes
	attachments   [][]uint64 // each a global's number, and then pairs of kind and node
}

func (f *file) readSkeleton() (err error) {
	defer reading.Catch(&err)
	s := &skeleton{valueReader: valueReader{stream: stream{file: f}}, groups: map[uint64]group{}}
	s.each(s.findModule(), s.moduleEntry)
	s.finish()
	return nil
}

// findModule reads the outermost blocks, since the string table comes after the module that needs it.
func (s *skeleton) findModule() (module scope) {
	const leastBlock = 3 * 32
	s.scope = scope{pos: 8 * uint64(len(magic)), end: 8 * uint64(len(s.file.data)), width: 2}
	for s.pos+leastBlock <= s.end && window(s.file.data, s.pos) != 0 { // archives and the wrapper add padding
		if s.start = s.pos; s.fixed(s.width) != enterBlock {
			s.fail("expected a block")
		}
		switch s.skipBlock(); s.code {
		case blockIdentification:
			s.each(s.inner, s.identity)
		case blockModule:
			if module.end != 0 {
				s.refuse("the file holds more than one module; take one out with: llvm-modextract -n 0")
			}
			module = s.inner
		case blockStringTable:
			s.each(s.inner, func() { s.strings = view(s.bytes()) })
		}
	}
	if module.end == 0 {
		s.refuse("the bitcode is cut short, or holds no module")
	}
	return module
}

// view returns bytes that never change as a string.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (s *skeleton) identity() {
	switch s.code {
	case identityProducer:
		s.file.producer = text(s.ops)
	case identityEpoch:
		if epoch := s.uint(); epoch != 0 {
			s.failUnknown("epoch", epoch)
		}
	}
}

// moduleEntry passes over what it does not know, which the format keeps for such things as hashes and summaries.
func (s *skeleton) moduleEntry() {
	if s.code >= subBlock {
		s.moduleBlock()
		return
	}
	switch m := s.file.module; s.code {
	case moduleVersion:
		if s.version = s.uint(); s.version != 1 && s.version != 2 {
			s.failUnknown("version", s.version)
		}
	case moduleTriple:
		m.Triple = text(s.ops)
	case moduleLayout:
		s.layout = text(s.ops)
	case moduleSourceFilename:
		m.SourceFilename = text(s.ops)
	case moduleAsm:
		m.Asm = strings.TrimSuffix(text(s.ops), "\n") + "\n"
	case moduleSection:
		s.sections = append(s.sections, text(s.ops))
	case moduleGC:
		s.gcs = append(s.gcs, text(s.ops))
	case moduleComdat:
		s.comdat()
	case moduleVariable:
		s.variableRecord()
	case moduleFunction:
		s.functionRecord()
	case moduleAlias, moduleIFunc:
		s.aliasRecord()
	case moduleOldAlias:
		s.failUnknown("kind of global", uint64(s.code))
	}
}

func (s *skeleton) moduleBlock() {
	switch f := s.file; s.code {
	case blockInfo:
		s.readBlockInfo()
	case blockTypes:
		s.readTypes()
	case blockAttributeGroups:
		s.each(s.inner, s.attributeGroup)
	case blockAttributeLists:
		s.each(s.inner, s.attributeList)
	case blockConstants:
		s.readConstants(s.blockAddress)
	case blockMetadata:
		f.nodes.index(&s.stream, s.moduleMetadata)
	case blockMetadataKinds:
		s.each(s.inner, s.moduleMetadata)
	case blockBundleTags:
		s.each(s.inner, func() { f.bundleTags = append(f.bundleTags, text(s.ops)) })
	case blockSyncScopes:
		f.scopeNames = nil
		s.each(s.inner, func() { f.scopeNames = append(f.scopeNames, text(s.ops)) })
	case blockFunction:
		s.addBody()
	case blockSymbols:
		if s.version == 1 {
			s.each(s.inner, s.globalName)
		}
	}
}

func (s *skeleton) addBody() {
	f := s.file
	if f.definitions == nil {
		f.definitions = make([]definition, 0, len(s.defined))
	}
	f.definitions = append(f.definitions, definition{body: s.inner})
}

// finish resolves what had to wait for the end of the module.
func (s *skeleton) finish() {
	f := s.file
	if s.version == 0 {
		s.failUnknown("version", 0)
	}
	s.check(f.module.SetLayout(s.layout))
	s.measureAll()
	f.values, f.extents = s.own, s.extents
	s.addGlobals()
	if len(f.definitions) != len(s.defined) {
		s.fail("the module defines %d functions, but has %d bodies", len(s.defined), len(f.definitions))
	}
	for i, fn := range s.defined {
		def := &f.definitions[i]
		def.function = fn
		internal.SetLazyBody(fn, i, int(def.body.end-def.body.pos)+1) // a bit here is about a byte of text
		s.scanHead(def)
	}
	for fn := range f.addresses {
		if fn.IsDeclaration() {
			s.fail("a blockaddress names a function that has no body")
		}
	}
	s.attachModuleMetadata()
}

// scanHead reads what comes before a function's instructions, for the blockaddress constants among it.
func (s *skeleton) scanHead(def *definition) {
	for s.scope = def.body; s.next() && (s.code == funcDeclareBlocks || s.code >= subBlock); {
		switch s.code {
		case blockMetadata:
			def.metadata = s.inner
		case blockConstants:
			if !s.mayHoldBlockAddress(&s.inner) {
				continue
			}
			s.each(s.inner, func() {
				if s.code == constBlockAddress {
					s.blockAddress()
				}
			})
		}
	}
	def.head = slices.Clip(s.abbreviations)
}

// mayHoldBlockAddress rules out most blocks of constants for much less than it costs to read them. LLVM never
// abbreviates a blockaddress, so the record starts with known bits, which this seeks at many offsets at once.
func (s *skeleton) mayHoldBlockAddress(block *scope) bool {
	const (
		width   = 4
		length  = width + 6 + 6
		pattern = unabbreviated | uint64(constBlockAddress)<<width | 3<<(width+6)
		offsets = windowBits - length + 1
	)
	if block.width != width || !strings.HasPrefix(s.file.producer, "LLVM") {
		return true
	}
	for pos := block.pos; pos < block.end; pos += offsets {
		w, matches := window(s.file.data, pos), uint64(1<<offsets-1)
		for i := 0; i < length && matches != 0; i++ {
			matches &= w>>i ^ (pattern>>i&1 - 1)
		}
		if matches != 0 {
			return true
		}
	}
	return false
}

// blockAddress returns the constant that the record names, which it makes when it is first met.
func (s *skeleton) blockAddress() *ir.Constant {
	f := s.file
	fn, block := s.blockAddressOperands(s.own)
	if f.addresses == nil {
		f.addresses = map[*ir.Function]map[uint64]*ir.Constant{}
	}
	if f.addresses[fn] == nil {
		f.addresses[fn] = map[uint64]*ir.Constant{}
	}
	if f.addresses[fn][block] == nil {
		f.addresses[fn][block] = fn.NewBlockAddress()
	}
	return f.addresses[fn][block]
}

func (s *stream) blockAddressOperands(globals []*ir.Value) (fn *ir.Function, block uint64) {
	s.typ()
	v := pick(s, globals, s.uint(), "function")
	if v == nil || v.AsFunction() == nil {
		s.fail("a blockaddress names something that is not a function")
	}
	return v.AsFunction(), s.uint()
}
