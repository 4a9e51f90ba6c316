package loader

import (
	"context"
	_ "embed"
	"fmt"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
)

//go:embed start.ll
var start string

const entryName = "lathe.entry"

// entryCode returns a program's first instructions, which IR cannot express:
//
//	xor %ebp, %ebp; mov %rsp, %rdi; mov %rdx, %rsi; and $-16, %rsp; call lathe.start; hlt
func entryCode() *object.File {
	code := []byte("\x31\xed\x48\x89\xe7\x48\x89\xd6\x48\x83\xe4\xf0\xe8\x00\x00\x00\x00\xf4")
	size := int64(len(code))
	file := object.NewFile(2, 1)
	callee := file.AddSymbol(object.Symbol{Name: "lathe.start", Binding: object.Global})
	text := file.AddSection(object.Section{
		SectionHeader: object.SectionHeader{Name: ".text", Flags: object.Loaded | object.Executable},
		Size:          size, Pieces: []object.Piece{{Data: code, Size: size}},
		Relocs: []object.Reloc{{Offset: size - 5, Kind: object.Rel32, Symbol: callee, Addend: -4}},
	})
	file.AddSymbol(object.Symbol{
		Name: entryName, Section: text, Size: size, Binding: object.Global, Visibility: object.Hidden, Type: object.Func,
	})
	return file
}

// Executable returns the image of a program that starts in the function main of the unit, which was
// compiled as a Program. The libraries come before the system's, and others are linked beside the unit.
func Executable(ctx context.Context, unit Unit, main string, libraries []string, others ...*object.File) ([]byte, error) {
	callMain, err := mainCaller(unit.Module, main)
	if err != nil {
		return nil, err
	}
	startFile, err := CompileText(ctx, Program, start+callMain)
	if err != nil {
		return nil, err
	}
	linker, err := Link(ctx, Program, append([]*object.File{unit.File, startFile}, others...)...)
	if err != nil {
		return nil, err
	}
	return linker.Image(slices.Concat(libraries, SystemLibraries(linker.Imports())))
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
