// Package goasm writes compiled code and its data as Go assembly.
//
// Go's assembler knows too few instructions, so code is written as bytes. Go's linker takes relocations only from
// instructions that the assembler has made, so those that refer to another symbol are written in its syntax, and take
// the same room. For that the objects must be resolved, have a section for each function, and reach every global
// by a call, a jump or the GOT. A function's constant pools and jump tables follow its code in the same symbol.
//
// Only what the chosen functions can reach is written.
package goasm

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/mc"
)

// Machine is what differs between architectures.
type Machine interface {
	// Decode returns the length and the text of the instruction at the start of code.
	Decode(code []byte) (length int, text string)
	// Bytes spells data. Its length is a multiple of the shortest instruction's.
	Bytes(data []byte) string
	// Transfer says what a relocation does with the control.
	Transfer(code []byte, r *object.Reloc) Transfer
	// Refer rewrites the instruction with a relocation to another Go symbol, which is spelled with the offset that symbol is given.
	Refer(t *Text, r *object.Reloc, symbol func(offset int64) string) error
	// Fill resolves a relocation to a place in the same symbol, and reports whether it fits.
	Fill(t *Text, r *object.Reloc, target int64) bool
	// WriteStackPointer is an instruction that does so.
	WriteStackPointer() string
}

// Transfer is a way for control to pass to a symbol.
type Transfer uint8

// The ways.
const (
	NoTransfer Transfer = iota
	Call
	Jump
)

// Item is a function, a variable, a constant or a jump table.
type Item struct {
	Name    string
	File    *object.File
	section *object.Section
	piece   *object.Piece
	// Calls and Jumps list the functions that a function passes control to.
	Calls, Jumps []*Item
	// AddressTaken says that code or data holds the address of a function.
	AddressTaken bool

	// An item that has been placed lies at offset in a Go symbol. A pool or a jump table has no one place.
	symbol string
	offset int64
	area   *area
}

// IsFunction reports whether the item is code.
func (it *Item) IsFunction() bool { return it.section.Flags&object.Executable != 0 }

// Symbol returns the name of a function's Go symbol, as assembly spells it.
func (it *Item) Symbol() string { return it.at(0) }

func (it *Item) at(offset int64) string {
	if offset += it.offset; offset != 0 {
		return fmt.Sprintf("%s<>%+d(SB)", it.symbol, offset)
	}
	return it.symbol + "<>(SB)"
}

func (it *Item) align() int64 { return 1 << it.piece.AlignLog2 }

// relocs returns the item's relocations, with offsets from its start.
func (it *Item) relocs() []object.Reloc {
	all := it.section.Relocs
	from := func(offset int64) int {
		return sort.Search(len(all), func(i int) bool { return all[i].Offset >= offset })
	}
	own := slices.Clone(all[from(it.piece.Offset):from(it.piece.Offset+it.piece.Size)])
	for i := range own {
		own[i].Offset -= it.piece.Offset
	}
	return own
}

// Program is the part of some objects that is to be written.
type Program struct {
	Machine Machine
	// Suffix ends the name of each Go symbol.
	Suffix string
	// Supply may return an object that defines a symbol which no other does.
	Supply func(name string) (*object.File, error)

	globals map[string]definition
	items   map[*object.Piece]*Item
	names   map[string]bool
	// reached lists the items that have been placed, in that order.
	reached                       []*Item
	constants, pointers, writable area
	texts                         []*Text
}

type definition struct {
	file   *object.File
	symbol *object.Symbol
}

// Error is something that Go assembly cannot hold.
type Error struct {
	// Item has it, or refers to it.
	Item    *Item
	Message string
	// Undefined is set to the name of a symbol that nothing defines.
	Undefined string
}

func (e *Error) Error() string { return e.Item.Name + ": " + e.Message }

func refuse(it *Item, format string, args ...any) error {
	return &Error{Item: it, Message: fmt.Sprintf(format, args...)}
}

// Add makes an object's global symbols known.
func (p *Program) Add(file *object.File) error {
	if p.globals == nil {
		p.globals, p.items, p.names = map[string]definition{}, map[*object.Piece]*Item{}, map[string]bool{}
	}
	for i := range file.Symbols {
		s := &file.Symbols[i]
		if !s.Defined() || s.Binding <= object.Local {
			continue
		}
		switch old, defined := p.globals[s.Name]; {
		case !defined || old.symbol.Binding == object.Weak && s.Binding == object.Global:
			p.globals[s.Name] = definition{file, s}
		case s.Binding == object.Global:
			return fmt.Errorf("the symbol %q is defined twice", s.Name)
		}
	}
	return nil
}

// Function places the function of that name, and all that it can reach.
func (p *Program) Function(name string) (*Item, error) {
	d := p.globals[name]
	root, _ := p.itemOf(d.file, d.symbol)
	next := len(p.reached)
	for err := p.place(root); next < len(p.reached); next++ {
		if it := p.reached[next]; err == nil && it.IsFunction() {
			err = p.addText(it)
		} else if err == nil {
			err = p.followData(it)
		}
		if err != nil {
			return nil, err
		}
	}
	return root, nil
}

// Functions returns those that have been placed.
func (p *Program) Functions() []*Item {
	return slices.DeleteFunc(slices.Clone(p.reached), func(it *Item) bool { return !it.IsFunction() })
}

// target returns the item that a relocation refers to, and the offset there of its symbol.
func (p *Program) target(from *Item, r *object.Reloc) (*Item, int64, error) {
	d := definition{from.File, &from.File.Symbols[r.Symbol]}
	if name := d.symbol.Name; d.symbol.Type == object.TLS {
		return nil, 0, refuse(from, "it uses @%s, which is thread-local, and Go has no such storage", name)
	} else if !d.symbol.Defined() || d.symbol.Binding > object.Local {
		if err := p.supply(name); err != nil {
			return nil, 0, err
		}
		if d = p.globals[name]; d.file == nil {
			return nil, 0, &Error{from, fmt.Sprintf("it uses @%s, which none of the files defines, and Go links no C library", name), name}
		}
	}
	if d.symbol.Section == 0 || d.symbol.Type == object.IndirectFunc {
		return nil, 0, refuse(from, "it uses @%s, which is a common symbol, an absolute one or an ifunc, and Go cannot link those", d.symbol.Name)
	}
	it, offset := p.itemOf(d.file, d.symbol)
	return it, offset, nil
}

func (p *Program) supply(name string) error {
	if _, defined := p.globals[name]; defined {
		return nil
	}
	file, err := p.Supply(name)
	if file == nil || err != nil {
		return err
	}
	return p.Add(file)
}

func (p *Program) itemOf(file *object.File, s *object.Symbol) (*Item, int64) {
	section := &file.Sections[s.Section]
	if len(section.Pieces) == 0 {
		section.Pieces = []object.Piece{{Size: section.Size}}
	}
	after := sort.Search(len(section.Pieces), func(i int) bool { return section.Pieces[i].Offset > s.Offset })
	piece := &section.Pieces[max(after, 1)-1]
	if p.items[piece] == nil {
		name := s.Name
		if piece.Symbol != 0 {
			name = file.Symbols[piece.Symbol].Name
		}
		if len(section.Pieces) == 1 {
			for 1<<piece.AlignLog2 < section.Align {
				piece.AlignLog2++
			}
		}
		p.items[piece] = &Item{Name: name, File: file, section: section, piece: piece}
	}
	return p.items[piece], s.Offset - piece.Offset
}

// place gives an item its Go symbol, unless it has one.
func (p *Program) place(it *Item) error {
	switch {
	case it.symbol != "":
		return nil
	case it.IsFunction():
		it.symbol = p.newName(it.Name)
	default:
		if err := p.placeData(it); err != nil {
			return err
		}
	}
	p.reached = append(p.reached, it)
	return nil
}

// newName returns an identifier that is like the name, and that no other symbol has.
func (p *Program) newName(name string) string {
	const maxLength = 100
	plain := strings.Map(func(c rune) rune {
		if c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' {
			return c
		}
		return '_'
	}, name[:min(len(name), maxLength)])
	if plain == "" || plain[0] <= '9' {
		plain = "_" + plain
	}
	unique := plain + p.Suffix
	for n := 2; p.names[unique]; n++ {
		unique = fmt.Sprint(plain, "_", n, p.Suffix)
	}
	p.names[unique] = true
	return unique
}

// Text is a function's Go symbol in the making.
type Text struct {
	item *Item
	// Bytes holds the code, then its pools and jump tables, and then any veneers.
	Bytes []byte
	align int64
	// attached gives the place of each pool and jump table, and lines what stands for some of the bytes.
	attached map[*Item]int64
	lines    map[int64]line
}

type line struct {
	size int64
	text string
}

// Replace has Go's assembler make so many bytes, from an instruction in its syntax.
func (t *Text) Replace(offset, size int64, format string, args ...any) {
	t.lines[offset] = line{size, fmt.Sprintf(format, args...)}
}

// Reserve returns the offset of new bytes at the end.
func (t *Text) Reserve(size, align int64) int64 {
	offset := round.Up(int64(len(t.Bytes)), uint64(align))
	t.Bytes, t.align = append(t.Bytes, make([]byte, offset+size-int64(len(t.Bytes)))...), max(t.align, align)
	return offset
}

func (p *Program) addText(fn *Item) error {
	t := &Text{item: fn, attached: map[*Item]int64{}, lines: map[int64]line{}}
	p.texts = append(p.texts, t)
	_, err := p.attach(t, fn)
	if err == nil && t.align > maxCodeAlign {
		err = refuse(fn, "it needs an alignment of %d, and Go gives code at most %d", t.align, maxCodeAlign)
	}
	return err
}

// attach copies an item into a function's symbol, and returns its offset there.
func (p *Program) attach(t *Text, it *Item) (int64, error) {
	if offset, done := t.attached[it]; done {
		return offset, nil
	}
	start := t.Reserve(it.piece.Size, it.align())
	t.attached[it] = start
	copy(t.Bytes[start:], it.piece.Data)
	for _, r := range it.relocs() {
		if r.Offset += start; r.Kind == object.Marker {
			continue
		}
		target, offset, err := p.target(it, &r)
		if err != nil {
			return 0, err
		}
		transfer := NoTransfer
		if it == t.item {
			transfer = p.Machine.Transfer(t.Bytes, &r)
		}
		switch throughGOT := r.Variant == mc.GOT || r.Variant == mc.GOTPCREL; {
		case it == t.item && (throughGOT || transfer != NoTransfer && target.IsFunction() && (target != it || offset == 0)):
			err = p.refer(t, &r, target, offset, transfer)
		case r.Kind.IsPlain() && !r.Kind.Relative() || target != t.item && (target.IsFunction() || target.section.Flags&object.Writable != 0):
			err = refuse(t.item, "it refers to @%s in a way that Go cannot link", target.Name)
		default:
			var at int64
			if at, err = p.attach(t, target); err == nil && !p.Machine.Fill(t, &r, at+offset+r.Addend) {
				err = refuse(t.item, "it is too large to reach its constants")
			}
		}
		if err != nil {
			return 0, err
		}
	}
	return start, nil
}

func (p *Program) refer(t *Text, r *object.Reloc, target *Item, offset int64, transfer Transfer) error {
	switch fn := t.item; transfer {
	case Call:
		fn.Calls = append(fn.Calls, target)
	case Jump:
		fn.Jumps = append(fn.Jumps, target)
	default:
		target.AddressTaken = true
	}
	if err := p.place(target); err != nil {
		return err
	}
	if err := p.Machine.Refer(t, r, func(more int64) string { return target.at(offset + more) }); err != nil {
		return refuse(t.item, "it refers to @%s by %v", target.Name, err)
	}
	return nil
}
