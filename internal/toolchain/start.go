package toolchain

import (
	_ "embed"
	"fmt"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/objfile/link"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
)

var (
	//go:embed start.ll
	commonStart string
	//go:embed hosted.ll
	hostedStart string
	//go:embed static.ll
	staticStart string
)

// EntryName is the symbol of a program's first instruction, in the files that Start returns.
const EntryName = "lathe.entry"

// Start returns the files that take a program from its first instruction to the function of m that is named main.
func (t Toolchain) Start(m *ir.Module, main string, static bool) ([]*object.File, error) {
	start, routines := hostedStart, object.NewFile(0, 0)
	addRoutine(routines, EntryName, t.Machine.Start, routines.AddSymbol(object.Symbol{Name: "lathe.start", Binding: object.Global}))
	if static {
		start = staticStart
		addRoutine(routines, "lathe.exit", t.Machine.Exit, 0)
		addRoutine(routines, "lathe.set_thread_pointer", t.Machine.SetThreadPointer, 0)
	}
	file, err := t.CompileStart(start, m, main)
	return []*object.File{file, routines}, err
}

// CompileStart compiles the IR that starts a program. It may call @lathe.construct of start.ll, and @lathe.main.
func (t Toolchain) CompileStart(start string, m *ir.Module, main string) (*object.File, error) {
	callMain, err := mainCaller(m, main)
	if err != nil {
		return nil, err
	}
	return t.Compile(commonStart + start + callMain)
}

func addRoutine(file *object.File, name string, routine link.Routine, callee object.SymbolID) {
	const align = 16
	size, relocs := int64(len(routine.Code)), slices.Clone(routine.Relocs)
	for i := range relocs {
		relocs[i].Symbol = callee
	}
	text := file.AddSection(object.Section{
		SectionHeader: object.SectionHeader{Name: ".text", Flags: object.Loaded | object.Executable},
		Align:         align, Size: size, Pieces: []object.Piece{{Data: []byte(routine.Code), Size: size}}, Relocs: relocs,
	})
	file.AddSymbol(object.Symbol{Name: name, Section: text, Size: size, Binding: object.Global, Visibility: object.Hidden, Type: object.Func})
}

// mainCaller returns the IR of lathe.main, which has the type that the C library expects whatever main's is.
func mainCaller(m *ir.Module, name string) (string, error) {
	main, symbol := m.Lookup(name), "@"+ir.QuoteName(name)
	if main == nil || !linkage.Defines(main) || main.ValueType.Kind() != ir.TypeFunction {
		return "", m.Errorf(ir.NoPos, "the module does not define the function %s", symbol)
	}
	if main.Linkage.IsLocal() {
		return "", main.Errorf("a program cannot start in a function with %s linkage", main.Linkage)
	}
	result, params := main.ValueType.Result(), main.ValueType.Params()
	fits := len(params) <= 3 && (result.IsVoid() || result.IsInt() && result.Bits() >= 8 && result.Bits() <= 64)
	for i, t := range params {
		fits = fits && (i == 0 && (t == ir.I32 || t == ir.I64) || i > 0 && t == ir.Ptr)
	}
	if !fits {
		err := main.Errorf("a program cannot start in a function of type %s", main.ValueType)
		err.Note = "it may take the first of argc, argv and the environment, or more of them, and return void or an integer of 8 to 64 bits"
		return "", err
	}
	// A status has 8 bits, so any wider result serves as it is.
	status := "%result"
	if result.IsVoid() {
		status = "0"
	}
	return fmt.Sprintf(`
declare i32 %[1]s(i64, ptr, ptr)
define internal i32 @lathe.main(i32 %%argc, ptr %%argv, ptr %%environment) {
  %%count = sext i32 %%argc to i64
  %%result = call i32 %[1]s(i64 %%count, ptr %%argv, ptr %%environment)
  ret i32 %[2]s
}`, symbol, status), nil
}
