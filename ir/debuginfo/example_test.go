package debuginfo_test

import (
	"fmt"
	"strings"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/debuginfo"
)

func Example() {
	m := ir.NewModule("example")
	unit := debuginfo.NewUnit(m, "prog.lang", debuginfo.Options{Producer: "lang"})
	f := m.AddFunction("count", ir.FunctionType(ir.Void))
	scope := unit.Function(f, debuginfo.Function{Line: 1})

	b := ir.NewBuilder(f.NewBody().AddBlock("entry"))
	b.SetDebugLoc(scope.At(2, 5))
	address := b.Local(ir.I64)
	scope.Variable("n", 2, unit.Basic("int", 64, debuginfo.Signed)).Declare(b, address)
	b.Store(ir.ConstInt(ir.I64, 7), address)
	b.Ret(nil)

	for line := range strings.Lines(m.String()) {
		if _, node, _ := strings.Cut(line, " = "); strings.Contains(node, "line: 2") {
			fmt.Print(node)
		}
	}
	// Output:
	// !DILocalVariable(name: "n", scope: !0, file: !7, line: 2, type: !9)
	// !DILocation(line: 2, column: 0, scope: !0)
	// !DILocation(line: 2, column: 5, scope: !0)
}
