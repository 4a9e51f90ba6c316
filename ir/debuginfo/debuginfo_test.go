package debuginfo_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/debuginfo"
)

// describedProgram has a variable of each kind of type, with all set by line 5.
func describedProgram(t *testing.T) *ir.Module {
	m := ir.NewModule("prog")
	u := debuginfo.NewUnit(m, "prog.lang", debuginfo.Options{Producer: "test"})
	integer, long := u.Basic("int", 32, debuginfo.Signed), u.Basic("long", 64, debuginfo.Signed)
	layout := ir.StructType(ir.I32, ir.I8, ir.I64, ir.Ptr)
	cell, either := u.Struct("cell", layout), u.Union("either", ir.I32)
	colour := u.Enum("colour", integer, debuginfo.Enumerator{Name: "none", Value: -1}, debuginfo.Enumerator{Name: "red", Value: 7})
	if err := u.SetMembers(cell, debuginfo.Member{Name: "c", Type: colour}, debuginfo.Member{},
		debuginfo.Member{Name: "n", Type: u.Typedef("count", u.Const(long))}, debuginfo.Member{Name: "next", Type: u.Pointer(cell)}); err != nil {
		t.Fatal(err)
	}
	if err := u.SetMembers(either, debuginfo.Member{Name: "i", Type: integer}, debuginfo.Member{Name: "f", Type: u.Basic("float", 32, debuginfo.Float)}); err != nil {
		t.Fatal(err)
	}
	if u.SetMembers(cell) == nil || u.SetMembers(integer) == nil {
		t.Error("members that do not fit are accepted")
	}
	u.Global(m.AddVariable("one", ir.ConstFloat(ir.Float, 1)), debuginfo.Global{Line: 1, Type: either})
	u.Global(m.AddVariable("pair", ir.ConstData(ir.ArrayType(2, ir.I32), []byte{3, 0, 0, 0, 4, 0, 0, 0})), debuginfo.Global{Line: 1, Type: u.Array(2, integer)})

	f := m.AddFunction("main", ir.FunctionType(ir.I32, ir.I32))
	scope := u.Function(f, debuginfo.Function{Line: 2, Type: u.Signature(integer, integer)})
	b := ir.NewBuilder(f.NewBody().AddBlock(""))
	argc := b.Local(ir.I32)
	scope.Parameter(0, "argc", 2, integer).Declare(b, argc)
	b.Store(b.Body().Arg(0), argc)
	inner := scope.Block(3, 1)
	b.SetDebugLoc(inner.At(4, 1))
	local := b.Local(layout)
	inner.Variable("here", 4, cell).Declare(b, local)
	b.Store(b.Add(b.Int(ir.I32, 3), b.Int(ir.I32, 4)), local) // the record must outlive the folded add
	b.Store(b.Int(ir.I64, 42), b.StructGEP(layout, local, 2))
	b.Store(local, b.StructGEP(layout, local, 3))
	b.SetDebugLoc(inner.In(u.File("other.lang")).At(5, 1))
	inner.Variable("zero", 5, integer).Set(b, ir.Zero(ir.I32))
	b.Ret(ir.Zero(ir.I32))
	if err := m.Verify(); err != nil {
		t.Fatal(err)
	}
	return m
}

func writeFile(t *testing.T, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLLVMKeepsWhatIsBuilt(t *testing.T) {
	// opt drops all of the debug information if any is invalid.
	got := string(testenv.Run(t, "opt-22", "-S", "-passes=verify", writeFile(t, "in.ll", []byte(describedProgram(t).String()))))
	if strings.Count(got, "#dbg_declare") != 2 || !strings.Contains(got, "#dbg_value(i32 0") {
		t.Errorf("records are missing from\n%s", got)
	}
}

func TestDebuggerPrintsVariables(t *testing.T) {
	var object bytes.Buffer
	if err := lathe.Compile(t.Context(), &object, describedProgram(t), lathe.Options{KeepVariables: true}); err != nil {
		t.Fatal(err)
	}
	path := writeFile(t, "prog.o", object.Bytes())
	testenv.Run(t, "gcc", path, "-o", path+".exe")
	got := string(testenv.Run(t, "gdb", "-batch", "-nx", "-ex", "break other.lang:5", "-ex", "run",
		"-ex", "print here.next->next->n", "-ex", "print here.c", "-ex", "print one", "-ex", "print pair", path+".exe"))
	for _, want := range []string{"main (argc=1) at other.lang:5", "$1 = 42", "$2 = red", "$3 = {i = 1065353216, f = 1}", "$4 = {3, 4}"} {
		if !strings.Contains(got, want) {
			t.Errorf("gdb does not say %q, but\n%s", want, got)
		}
	}
}

func TestStrip(t *testing.T) {
	m := describedProgram(t)
	if err := debuginfo.Strip(m); err != nil || strings.Contains(m.String(), "dbg") || strings.Contains(m.String(), "!DI") {
		t.Errorf("got %v and\n%s", err, m)
	}
}
