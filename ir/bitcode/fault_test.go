package bitcode_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/bitcode"
)

// An entry is a record or block to write. The tests need it for what no installed LLVM will write.
type entry func(w *writer)

type writer struct {
	data []byte
	bits int
}

const abbreviationWidth = 3

func (w *writer) fixed(x uint64, width int) {
	for i := range width {
		if w.bits%8 == 0 {
			w.data = append(w.data, 0)
		}
		w.data[w.bits/8] |= byte(x>>i&1) << (w.bits % 8)
		w.bits++
	}
}

func (w *writer) variable(x uint64, width int) {
	more := uint64(1) << (width - 1)
	for ; x >= more; x >>= width - 1 {
		w.fixed(x&(more-1)|more, width)
	}
	w.fixed(x, width)
}

// claiming is a record that states n operands, whatever it has.
func claiming(code, n uint64, operands ...uint64) entry {
	return func(w *writer) {
		w.fixed(3, abbreviationWidth)
		for _, x := range append([]uint64{code, n}, operands...) {
			w.variable(x, 6)
		}
	}
}

func record(code uint64, operands ...uint64) entry {
	return claiming(code, uint64(len(operands)), operands...)
}

func chars(s string, before ...uint64) []uint64 {
	for _, c := range []byte(s) {
		before = append(before, uint64(c))
	}
	return before
}

func (w *writer) blockContent(id uint64, entries []entry) {
	var inner writer
	for _, e := range entries {
		e(&inner)
	}
	inner.fixed(0, abbreviationWidth)
	inner.fixed(0, -inner.bits&31)
	w.variable(id, 8)
	w.variable(abbreviationWidth, 4)
	w.fixed(0, -w.bits&31)
	w.fixed(uint64(inner.bits/32), 32)
	w.data, w.bits = append(w.data, inner.data...), w.bits+inner.bits
}

func block(id uint64, entries ...entry) entry {
	return func(w *writer) {
		w.fixed(1, abbreviationWidth)
		w.blockContent(id, entries)
	}
}

// module writes a module of version 1.
func module(entries ...entry) []byte {
	w := writer{data: []byte("BC\xC0\xDE"), bits: 32}
	w.fixed(1, 2)
	w.blockContent(8, append([]entry{record(1, 1)}, entries...))
	return w.data
}

// The blocks that the tests write.
const (
	lists, groups, constants, function, symbols, metadata, attachments, types = 9, 10, 11, 12, 14, 15, 16, 17
)

// someTypes are 0: i32, 1: i32 (i32), 2: i32*, 3: void and 4: void (i32*).
var someTypes = block(types, record(7, 32), record(21, 0, 0, 0), record(8, 0, 0), record(2), record(21, 0, 3, 2))

// withBody defines a function from i32 to i32, whose argument is the value 1.
func withBody(entries ...entry) []byte {
	return module(someTypes, record(8, 1, 0, 0, 0, 0, 0, 0, 0), block(function, entries...))
}

// misplacedArray defines an abbreviation with a field after its array.
func misplacedArray(w *writer) {
	const literal, fixed, array = 1, 1 << 1, 3 << 1
	w.fixed(2, abbreviationWidth)
	w.variable(4, 5)
	w.fixed(literal, 1)
	w.variable(2, 8)
	w.fixed(array, 4)
	for range 2 {
		w.fixed(fixed, 4)
		w.variable(8, 5)
	}
}

func TestModuleOfZig(t *testing.T) {
	const pointerTag = 15
	pointer := record(17, 0, pointerTag, 0, 0, 0, 0, 0, 64, 0, 0, 0, 0)
	got := mustParse(t, module(misplacedArray, block(metadata, pointer, record(4, chars("types")...), record(10, 0)))).String()
	if want := "!DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)"; !strings.Contains(got, want) {
		t.Errorf("there is no %s in\n%s", want, got)
	}
	use := func(w *writer) { w.fixed(4, abbreviationWidth); w.fixed(0, 32) }
	if _, err := bitcode.Parse("zig.bc", module(misplacedArray, use)); err == nil || !strings.Contains(err.Error(), "abbreviation is not valid") {
		t.Errorf("using the abbreviation gives %v", err)
	}
}

func TestModuleOfLLVM3(t *testing.T) {
	data := module(
		block(groups, record(3, 1, 1, 0, 3, 0, 11), record(3, chars("no-frame-pointer-elim\x00true\x00", 2, 1<<32-1, 0, 21, 0, 45, 0, 33, 4)...)),
		block(lists, record(2, 1, 2)),
		someTypes,
		record(8, 1, 0, 0, 0, 0, 0, 0, 0), record(8, 1, 0, 1, 0, 0, 0, 0, 0), record(8, 4, 0, 1, 0, 1, 0, 0, 0),
		block(function, record(1, 1), record(34, 0, 1<<15, 1, 3, 1), record(10, 1), block(symbols, record(1, chars("x", 3)...))),
		block(symbols, record(3, chars("f", 0, 0)...), record(1, chars("llvm.nvvm.clz.i", 1)...), record(1, chars("g", 2)...)),
	)
	got := mustParse(t, data).String()
	for _, want := range []string{
		"define i32 @f(i32 %x)", "call i32 @llvm.ctlz.i32(i32 %x, i1 false)", "declare void @g(ptr byval(i32) captures(none))",
		`memory(argmem: read) uwtable "frame-pointer"="all"`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in\n%s", want, got)
		}
	}
}

// chain is records that each refer to the one before.
func chain(first entry, step func(previous uint64) entry, n uint64) []entry {
	entries := []entry{first}
	for i := range n {
		entries = append(entries, step(i))
	}
	return entries
}

var faults = []struct {
	data []byte
	want string
}{
	{[]byte("BC"), "not LLVM bitcode"},
	{[]byte("BC\xC0\xDE"), "cut short"},
	{[]byte("BC\xC0\xDE\x00\x00\x00\x00"), "holds no module"},
	{[]byte("\xDE\xC0\x17\x0B\x00"), "wrapper header is cut short"},
	{[]byte("\xDE\xC0\x17\x0B\x00\x00\x00\x00\x14\x00\x00\x00\xFF\xFF\xFF\xFF\x00\x00\x00\x00"), "claims more bitcode"},
	{module(someTypes)[:24], "cut short"},
	{slices.Concat(module(), module()[4:]), "more than one module"},
	{module(record(1, 9)), "unknown version, number 9"},
	{module(claiming(2, 1<<40)), "a size of 1099511627776"},
	{module(block(types, record(7, 1<<30))), "integer width of 1073741824 is over the limit"},
	{module(block(types, record(7, 8), record(12, 1<<20, 0))), "vector length"},
	{module(block(types, record(99))), "unknown kind of type"},
	{module(block(types, record(11, 2, 0))), "no type number 0"},
	{module(block(types, chain(record(7, 8), func(i uint64) entry { return record(18, 0, i, i) }, 64)...)), "parts"},
	{module(block(types, chain(record(7, 8), func(i uint64) entry { return record(11, 1, i) }, 2000)...)), "1000 levels"},
	{module(someTypes, block(constants, chain(record(4, 2), func(i uint64) entry { return record(10, 0, i, i) }, 64)...)), "parts"},
	{module(someTypes, block(constants, record(10, 0, 0, 0))), "holds itself"},
	{module(block(groups, record(3, 1, 1<<31, 0, 9)), block(lists, record(2, 1))), "more parameters"},
	{module(block(groups, record(3, 1, 1, 0, 200))), "unknown attribute, number 200"},
	{module(block(metadata, record(35, 1<<40, 0))), "lacks its bytes"},
	{module(block(metadata, record(13, 0, 4, 0), record(4, 'n'), record(10, 0))), "DISubrange is damaged, or from before LLVM 11"},
	{module(someTypes, record(8, 1, 0, 0, 0, 0, 0, 0, 0)), "has 0 bodies"},
	{withBody(record(1, 1<<40)), "a size of"},
	{withBody(record(1, 2), record(10, 1)), "ends before its last block"},
	{withBody(record(1, 1), record(11, 7)), "no block number 7"},
	{withBody(record(1, 1), record(10, 1<<31, 0)), "no value number"},
	{withBody(record(1, 1), record(10, 0, 0)), "never defined"},
	{withBody(record(1, 1), record(10)), "the function returns i32, not void"},
	{withBody(record(1, 1), record(2, 1)), "too few operands"},
	{module(block(groups, record(3, 1, 1, 1, 87, 0))), "not a set of floating-point classes"},
	{withBody(record(1, 1), record(10, 1), block(attachments, record(11, 0), record(11, 0))), "not in the order"},
	{withBody(record(1, 1), record(10, 1), block(attachments, record(11, make([]uint64, 2003)...))), "limit of 1000 attachments"},
	{withBody(record(1, 1), record(200)), "unknown instruction"},
	{withBody(record(1, 1), record(10, 1), record(35, 1, 1, 9, 0)), "no metadata number 8"},
}

func TestFaultsAreExplained(t *testing.T) {
	for _, fault := range faults {
		_, err := parseAndVerify(fault.data)
		if _, ok := errors.AsType[*ir.Error](err); !ok || !strings.Contains(err.Error(), fault.want) {
			t.Errorf("got %v, want %q", err, fault.want)
		}
	}
}

// survive does with any input all that a user might. It must be refused, or else print.
func survive(t *testing.T, data []byte) (refused bool) {
	m, err := bitcode.ParseLazy("test.bc", data)
	if err == nil {
		err = m.Verify()
	}
	if err == nil {
		err = m.Materialize()
	}
	if err == nil {
		_ = m.String()
	} else if _, ok := errors.AsType[*ir.Error](err); !ok {
		t.Fatalf("the error %v has type %T", err, err)
	}
	return err != nil
}

func TestDamageNeverPanics(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, path := range samples {
		whole, refused := assembleFile(t, path), 0
		for range 600 {
			data := bytes.Clone(whole)
			data[random.IntN(len(data))] ^= 1 << random.IntN(8)
			if survive(t, data) {
				refused++
			}
		}
		if refused == 0 {
			t.Errorf("%s: no damage was noticed", path)
		}
		for size := 0; size < len(whole)/2; size += 13 {
			if !survive(t, whole[:size]) {
				t.Errorf("%s was read from its first %d bytes", path, size)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, fault := range faults {
		f.Add(fault.data)
	}
	for _, path := range samples {
		f.Add(assembleFile(f, path))
	}
	f.Add(runClang(f, "clang-15 -Xclang -no-opaque-pointers -O1 -g -c", "testdata/program.c"))
	f.Fuzz(func(t *testing.T, data []byte) { survive(t, data) })
}
