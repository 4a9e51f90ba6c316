package placing

import (
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
	"github.com/lathe-ir/lathe/ir"
)

// Target is what placing needs to know of an instruction set and an object format.
type Target struct {
	Arch   *object.Arch
	Frames *unwind.Convention
	Format Format
	// UnwindCodes is set if frames are described by a function table, and not by DWARF. It appends the description
	// of one, if that needs any. With handles, the function has landing pads.
	UnwindCodes func(dst []byte, events []unwind.Event, handles bool) ([]byte, error)
	// CompactFrame is set if each frame has a word that describes it. It reports whether that needs no DWARF.
	CompactFrame func(events []unwind.Event) (encoding uint32, complete bool)
}

// Format is an object format's section policy.
type Format interface {
	Traits() Traits
	// Check refuses a definition that the format cannot express.
	Check(g *ir.Global) error
	// Section returns the header of the section for some contents. One with no name says that the format leaves
	// such contents out.
	Section(r Request) object.SectionHeader
}

// Traits are the ways in which formats differ, beyond their sections.
type Traits struct {
	// SymbolPrefix goes before each name of the IR that is not verbatim.
	SymbolPrefix string
	// SplitsAtSymbols says that the linker moves what each symbol names by itself, so nothing may be empty.
	SplitsAtSymbols bool
	// ThreadDescriptors says that a thread-local variable's symbol names a descriptor, and not its first value.
	ThreadDescriptors bool
	// PersonalityInGOT says that the linker makes the word through which call-frame information finds a personality.
	PersonalityInGOT bool
	// SortsStructors says that the linker knows no priorities, so they can only order one module's own.
	SortsStructors bool
	// FreeSignatures says that a group may be named after a symbol that it does not define.
	FreeSignatures bool
	// ImportsByPointer says that the linker makes no GOT or PLT.
	ImportsByPointer bool
	// ReversesStructors says that constructors run from the end of their section, and destructors from its start.
	ReversesStructors bool
	// TablesInCode puts a comdat function's jump tables in its own section, which is sure to be dropped with it.
	TablesInCode bool
}

// Kind is the sort of thing that goes in a section.
type Kind uint8

// The kinds of contents.
const (
	Code Kind = iota
	ReadOnly
	Relocated // read-only once the loader has filled in its addresses
	Initialised
	Zeros
	ThreadData
	ThreadZeros
	ThreadDescriptors
	Constant // read-only, and its address does not matter
	String   // the same, and its only zero is its last character
	Constructors
	Destructors
	ExceptionTable
	CallFrames
	FunctionTable   // where each function is, and its CallFrames
	Libraries       // names for the linker to add
	LinkerNote      // Request.Name says which
	PlainStack      // nothing, but it tells the linker that the stack need not be executable
	ExecutableStack // or that it must
	Kinds
)

// DefaultPriority is that of constructors and destructors that ask for no order.
const DefaultPriority = 65535

// Contents describes what a section is wanted for.
type Contents struct {
	Kind Kind
	// Large says that it may lie more than 2 GB from the code.
	Large bool
	// EntrySize is the size of a Constant, or of a String's characters, and Align is a String's alignment.
	EntrySize uint32
	Align     uint64
	// Priority orders Constructors and Destructors.
	Priority uint16
}

// Request asks a Format for a section.
type Request struct {
	Contents
	// Name is the section that the program chose, if any.
	Name string
	// Owner is the symbol that the contents belong to, and Separate asks for a section that only they are in.
	Owner    string
	Separate bool
	// Visible says that the symbol table names the owner, and Weak that another file may replace it.
	Visible, Weak bool
	// Signature is the name of Group.
	Signature string
	// Temperature is the word by which linkers gather what is used alike, such as "hot".
	Temperature string
	// The rest is as in object.SectionHeader and its flags.
	Retained, Excluded bool
	Group              object.GroupID
	Linked             object.SymbolID
}

// constantContents is for read-only bytes whose address does not matter.
func constantContents(size int64, align uint64) Contents {
	if (size == 4 || size == 8 || size == 16 || size == 32) && align <= uint64(size) {
		return Contents{Kind: Constant, EntrySize: uint32(size)}
	}
	return Contents{Kind: ReadOnly}
}
