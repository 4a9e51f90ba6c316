package macho

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/placing"
	"github.com/lathe-ir/lathe/ir"
)

// Policy is the placing.Format of Mach-O. A section's Name is written as assembly has it: segment, section, and then
// any type and attributes, with commas between them.
type Policy struct{}

const (
	writable = object.Loaded | object.Writable
	// The names by which the writer knows the two unwind sections.
	compactUnwind = "__LD,__compact_unwind,regular,debug"
	callFrames    = "__TEXT,__eh_frame,coalesced,no_toc+strip_static_syms+live_support"
)

var usualSections = [placing.Kinds]object.SectionHeader{
	placing.Code:              {Name: "__TEXT,__text,regular,pure_instructions", Flags: object.Loaded | object.Executable},
	placing.ReadOnly:          {Name: "__TEXT,__const", Flags: object.Loaded},
	placing.Constant:          {Name: "__TEXT,__const", Flags: object.Loaded},
	placing.String:            {Name: "__TEXT,__const", Flags: object.Loaded},
	placing.Relocated:         {Name: "__DATA,__const", Flags: writable},
	placing.Initialised:       {Name: "__DATA,__data", Flags: writable},
	placing.Zeros:             {Name: "__DATA,__bss,zerofill", Type: object.Zeros, Flags: writable},
	placing.ThreadData:        {Name: "__DATA,__thread_data,thread_local_regular", Flags: writable},
	placing.ThreadZeros:       {Name: "__DATA,__thread_bss,thread_local_zerofill", Type: object.Zeros, Flags: writable},
	placing.ThreadDescriptors: {Name: "__DATA,__thread_vars,thread_local_variables", Flags: writable},
	placing.Constructors:      {Name: "__DATA,__mod_init_func,mod_init_funcs", Flags: writable},
	placing.Destructors:       {Name: "__DATA,__mod_term_func,mod_term_funcs", Flags: writable},
	placing.ExceptionTable:    {Name: "__TEXT,__gcc_except_tab", Flags: object.Loaded},
	placing.CallFrames:        {Name: callFrames, Flags: object.Loaded},
	placing.FunctionTable:     {Name: compactUnwind},
}

// Traits implements placing.Format.
func (Policy) Traits() placing.Traits {
	return placing.Traits{SymbolPrefix: "_", SplitsAtSymbols: true, SortsStructors: true, ThreadDescriptors: true, PersonalityInGOT: true}
}

// Check implements placing.Format.
func (Policy) Check(g *ir.Global) error {
	switch fn := g.AsFunction(); {
	case g.Kind() == ir.KindIFunc:
		return errors.New("ifuncs are not supported in Mach-O")
	case g.Comdat != nil:
		return errors.New("Mach-O has no comdats")
	case g.Align > maxAlign:
		return fmt.Errorf("Mach-O allows an alignment of at most %d bytes", maxAlign)
	case fn != nil && (fn.Prefix() != nil || fn.Attachment(ir.AttachFuncSanitize) != nil):
		return errors.New("prefix data is not supported in Mach-O")
	case g.Section != "" && g.Section != "llvm.metadata":
		_, err := parseSection(g.Section)
		return err
	}
	return nil
}

// Section implements placing.Format. The linker splits sections at their symbols, so nothing needs one of its own.
func (Policy) Section(r placing.Request) object.SectionHeader {
	h := usualSections[r.Kind]
	switch {
	case r.Name != "":
		h.Name, h.Type = r.Name, object.Content
		if s, _ := parseSection(r.Name); s.isZeros() {
			h.Type = object.Zeros
		}
	case r.Visible && r.Kind == placing.Zeros && r.Weak:
		h = usualSections[placing.Initialised]
	case r.Visible:
	// The linker shares equal literals, so no other file may have a name for one.
	case r.Kind == placing.String && r.EntrySize == 1 && r.Align == 1:
		h.Name = "__TEXT,__cstring,cstring_literals"
	case r.Kind == placing.Constant && r.EntrySize <= 16:
		h.Name = fmt.Sprintf("__TEXT,__literal%d,%[1]dbyte_literals", r.EntrySize)
	}
	return h
}

// specifier is a section's name, taken apart.
type specifier struct {
	segment, name string
	// flags holds its type in the low byte, and its attributes.
	flags uint32
}

// The section types and attributes that the writer must know.
const (
	typeMask, zeroFill, threadZeroFill = 0xff, 0x01, 0x12
	debugAttribute, someInstructions   = 0x02000000, 0x400
)

// sectionTypes spells the types by number. Those left empty need tables that only a linker makes.
var sectionTypes = [...]string{
	"regular", "zerofill", "cstring_literals", "4byte_literals", "8byte_literals", "literal_pointers", 9: "mod_init_funcs",
	"mod_term_funcs", "coalesced", 13: "interposing", "16byte_literals", 17: "thread_local_regular", "thread_local_zerofill",
	"thread_local_variables",
}

// sectionAttributes spells the attributes, from the highest bit down.
var sectionAttributes = [...]string{
	"pure_instructions", "no_toc", "strip_static_syms", "no_dead_strip", "live_support", "self_modifying_code", "debug",
}

func (s specifier) isZeros() bool {
	return s.flags&typeMask == zeroFill || s.flags&typeMask == threadZeroFill
}
func (s specifier) isDWARF() bool { return s.segment == "__DWARF" }

func parseSection(text string) (specifier, error) {
	if name, ok := strings.CutPrefix(text, ".debug_"); ok {
		return specifier{"__DWARF", "__debug_" + name, debugAttribute}, nil
	}
	parts := strings.Split(text, ",")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	if len(parts) < 2 || len(parts) > 4 || slices.Contains(parts, "") || len(parts[0]) > nameSize || len(parts[1]) > nameSize {
		return specifier{}, fmt.Errorf("in Mach-O a section is named as \"__DATA,__mine\" is, with at most %d characters in each part, and not %q", nameSize, text)
	}
	s := specifier{segment: parts[0], name: parts[1]}
	if len(parts) > 2 {
		typ := slices.Index(sectionTypes[:], parts[2])
		if s.flags = uint32(typ); typ < 0 {
			return s, fmt.Errorf("the section type %q is not supported", parts[2])
		}
	}
	if len(parts) > 3 && parts[3] != "none" {
		for attribute := range strings.SplitSeq(parts[3], "+") {
			bit := slices.Index(sectionAttributes[:], strings.TrimSpace(attribute))
			if bit < 0 {
				return s, fmt.Errorf("the section attribute %q is not supported", attribute)
			}
			s.flags |= 1 << (31 - bit)
		}
	}
	return s, nil
}
