package link

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/object"
)

// symbolTable is a table of symbols whose addresses are not known yet, and its names.
type symbolTable struct {
	entries []tableEntry
	names   []byte
}

type tableEntry struct {
	*symbol
	name uint32
}

func (t *symbolTable) addName(name string) uint32 {
	if len(t.names) == 0 {
		t.names = append(t.names, 0)
	}
	start := len(t.names)
	t.names = append(append(t.names, name...), 0)
	return uint32(start)
}

// add returns the index of the new entry. The table starts with a null one.
func (t *symbolTable) add(s *symbol) int32 {
	name := s.Name
	if s.imported != nil && s.imported.Version != "" {
		name, _, _ = strings.Cut(name, "@")
	}
	t.entries = append(t.entries, tableEntry{s, t.addName(name)})
	return int32(len(t.entries))
}

func (t *symbolTable) count() int64 { return int64(1 + len(t.entries)) }

// listSymbols fills the loader's table, and the one from which debuggers and profilers take names.
func (w *writer) listSymbols() {
	var globals []*symbol
	for _, in := range w.inputs {
		for id, s := range in.symbols {
			switch {
			case s != &in.own[id]: // it stands for another file's
			case s.imported != nil && !s.imported.Bound:
				s.dynamic = w.exported.add(s)
			case !s.Defined() || s.section == nil:
			case s.Binding == object.Local:
				w.all.add(s)
			case s.Binding > object.Local && w.globals[s.Name] == s:
				globals = append(globals, s)
			}
		}
	}
	w.symbols.info = uint32(w.all.count())
	for _, s := range globals {
		w.all.add(s)
		if !w.static && (s.Visibility != object.Hidden || !w.executable() && !w.Interposable) {
			if index := w.exported.add(s); s.interposable {
				s.dynamic = index
			}
			if s.Type == object.IndirectFunc && !s.interposable {
				w.needStub(s)
			}
		}
	}
}

func (w *writer) writeSymbols(t *symbolTable, out *section) {
	copy(w.bytes(out.link), t.names)
	le, table := binary.LittleEndian, w.bytes(out)[:elf.Sym64Size]
	for _, s := range t.entries {
		binding, typ, value, section := elf.STB_GLOBAL, elf.STT_NOTYPE, s.location(), s.section
		switch s.Type {
		case object.Func:
			typ = elf.STT_FUNC
		case object.IndirectFunc:
			typ = elf.STT_GNU_IFUNC
			if s.stub.IsSome() && !s.interposable {
				typ, value, section = elf.STT_FUNC, w.address(s.symbol), w.stubs
			}
		case object.Data, object.Common:
			typ = elf.STT_OBJECT
		case object.TLS:
			typ, value = elf.STT_TLS, w.threadOffset(s.symbol)
		}
		if s.imported != nil {
			if value, section = 0, w.headers; s.imported.Weak {
				binding = elf.STB_WEAK
			}
		} else if s.Binding == object.Local {
			binding = elf.STB_LOCAL
		} else if s.Binding == object.Weak {
			binding = elf.STB_WEAK
		}
		table = le.AppendUint16(append(le.AppendUint32(table, s.name), elf.ST_INFO(binding, typ), 0), uint16(section.index))
		table = appendWords(table, value, s.Size)
	}
}

// hashSize returns the size of a hash table with a bucket for each symbol.
func hashSize(t *symbolTable) int64 { return 4 * (2 + 2*t.count()) }

// writeHash writes the System V table by which the loader finds exported symbols.
func (w *writer) writeHash() {
	le, table, count := binary.LittleEndian, w.bytes(w.hash), uint32(w.exported.count())
	le.PutUint32(table, count)
	le.PutUint32(table[4:], count)
	buckets, chains := table[8:], table[8+4*count:]
	for i, s := range w.exported.entries {
		name, _, _ := bytes.Cut(w.exported.names[s.name:], []byte{0})
		bucket := buckets[4*(elfHash(string(name))%count):]
		le.PutUint32(chains[4*(i+1):], le.Uint32(bucket))
		le.PutUint32(bucket, uint32(i+1))
	}
}

func elfHash(name string) (hash uint32) {
	for _, c := range []byte(name) {
		hash = hash<<4 + uint32(c)
		hash = (hash ^ hash>>24&0xf0) & 0x0fffffff
	}
	return hash
}
