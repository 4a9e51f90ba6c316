// Package object is the result of compiling or assembling, in no particular file format: sections,
// symbols and relocations.
//
// Workers each fill a Function. Package placing puts those and the module's data in a File, which refers
// to their bytes and copies none. A format's writer then turns the File into an object or assembly text.
package object

type (
	// SectionID indexes File.Sections. Zero is none.
	SectionID int32
	// SymbolID indexes File.Symbols. Zero is none.
	SymbolID int32
	// GroupID indexes File.Groups. Zero is none.
	GroupID int32
)

// File is one relocatable unit. The first entry of each of its tables is unused.
type File struct {
	Arch *Arch
	// Source is the name of the source file, if known.
	Source string
	// Assembly is text that goes before all else, if the file is written as text.
	Assembly string
	Sections []Section
	Symbols  []Symbol
	Groups   []Group
	// LinkerOptions holds flags for the linker, each a list of words, in the formats that can carry them.
	LinkerOptions [][]string
	// CompressDebug asks for compressed debugging sections, and ListSignificant for a table of the symbols whose
	// addresses matter, in the formats that have those.
	CompressDebug   bool
	ListSignificant bool
}

// NewFile returns an empty file with room for that many symbols and sections.
func NewFile(symbols, sections int) *File {
	return &File{Sections: make([]Section, 1, 1+sections), Symbols: make([]Symbol, 1, 1+symbols), Groups: make([]Group, 1)}
}

// AddSection adds a section.
func (f *File) AddSection(s Section) SectionID {
	f.Sections = append(f.Sections, s)
	return SectionID(len(f.Sections) - 1)
}

// AddSymbol adds a symbol.
func (f *File) AddSymbol(s Symbol) SymbolID {
	f.Symbols = append(f.Symbols, s)
	return SymbolID(len(f.Symbols) - 1)
}

// AddGroup adds a group.
func (f *File) AddGroup(g Group) GroupID {
	f.Groups = append(f.Groups, g)
	return GroupID(len(f.Groups) - 1)
}

// Group is a set of sections that the linker keeps or drops together.
type Group struct {
	Signature SymbolID
	// Comdat says that the linker keeps only one group with this signature.
	Comdat bool
	Pick   Pick
}

// Pick says which of the comdats with one signature the linker keeps, and what it checks of the others.
type Pick uint8

// The ways to pick.
const (
	PickAny Pick = iota
	PickLargest
	PickSameSize
	PickIdentical
)

// SectionType says what a section holds, where the linker or loader must know.
type SectionType uint8

// The types of section.
const (
	Content      SectionType = iota
	Zeros                    // takes no room in the file
	Constructors             // addresses of functions to call at load
	Destructors              // and at exit
	EarlyConstructors
	Note
	Unwind
	Libraries  // the names of those that the linker must add
	Offloading // code for a device, which the linker gathers
	LinkTimeIR // the module's bitcode, for link-time optimisation
)

// SectionFlags says how a section is loaded and linked.
type SectionFlags uint16

// The flags of a section.
const (
	Loaded SectionFlags = 1 << iota
	Writable
	Executable
	ThreadLocal
	Mergeable // equal entries may be shared
	Strings   // its entries are strings that end in a zero
	Retained  // the linker keeps it even if nothing refers to it
	Excluded  // the linker leaves it out of its output
	Large     // it may lie more than 2 GB from the code
)

// SectionHeader is what tells one section from another.
type SectionHeader struct {
	Name  string
	Type  SectionType
	Flags SectionFlags
	// EntrySize is the size of a mergeable section's entries, or of its strings' characters.
	EntrySize uint32
	Group     GroupID
	// Linked is a symbol whose section the linker keeps or drops this one with.
	Linked SymbolID
	// Unique, if not zero, keeps the section apart from others of its name.
	Unique int32
}

// Section is a run of bytes that the linker places as one.
type Section struct {
	SectionHeader
	Align uint64
	Size  int64
	// Pieces and Relocs are in order of offset. The gaps between pieces hold zeros, or traps in code.
	Pieces []Piece
	Relocs []Reloc
}

// Piece is a function, a variable or some other run of a section's bytes.
type Piece struct {
	Offset int64
	// Size is at least len(Data). The rest is zeros.
	Size int64
	Data []byte
	// Symbol, if not zero, names the start of the piece.
	Symbol SymbolID
	// AlignLog2 is the alignment that the piece asked for, which assembly text must repeat.
	AlignLog2 uint8
	// Text says that Data is assembly text. Later offsets in the section then only give an order.
	Text bool
}

// Binding says which files can see a symbol.
type Binding uint8

// The bindings.
const (
	// Temporary is a local symbol that is left out of the symbol table wherever possible.
	Temporary Binding = iota
	Local
	Global
	Weak
)

// Visibility says whether other link units can see or replace a global symbol.
type Visibility uint8

// The visibilities.
const (
	Default Visibility = iota
	Hidden
	Protected
)

// SymbolType says what a symbol names.
type SymbolType uint8

// The types of symbol.
const (
	NoType SymbolType = iota
	Func
	Data
	TLS
	IndirectFunc // a function that returns the address to use
	Common       // zeros that the linker allocates; Symbol.Offset is their alignment
)

// Symbol is a name for an address. It is undefined if it has no section and is not Common, and is
// then written only if something refers to it.
type Symbol struct {
	Name    string
	Offset  int64
	Size    int64
	Section SectionID
	// Base is the symbol that this one is defined from, if it is an alias.
	Base       SymbolID
	Binding    Binding
	Visibility Visibility
	Type       SymbolType
	// Absolute says that it is the number Offset, and Kept that it is written even if nothing refers to it.
	Absolute, Kept bool
	// AnyAddress says that the program does not mind if its address is another symbol's too.
	AnyAddress bool
	// Exported says that a DLL offers it, in the format where symbols are otherwise private to their link unit.
	Exported bool
	// Retained says that the linker keeps it even if nothing refers to it, in the format that says so of symbols.
	Retained bool
}

// Defined reports whether the file defines the symbol.
func (s *Symbol) Defined() bool { return s.Section != 0 || s.Type == Common || s.Absolute }
