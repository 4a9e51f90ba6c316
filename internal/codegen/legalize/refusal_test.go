package legalize_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/text"
)

func TestRefusals(t *testing.T) {
	cases := []struct{ code, want string }{
		{"%v = load i20000, ptr %p", "i20000 is too wide: the limit is 16384 bits"},
		{"%v = load [100 x [100 x i8]], ptr %p", "at most 4096 members"},
		{"%v = load [4000000000 x {}], ptr %p", "at most 4096 members"},
		{"%v = load ppc_fp128, ptr %p", "the type ppc_fp128 is not supported"},
		{"%v = load <vscale x 2 x i64>, ptr %p", "is not supported on this target"},
		{"%v = addrspacecast ptr %p to ptr addrspace(270)", "ptr addrspace(270) is not supported"},
		{"%v = va_arg ptr %p, i32", "va_arg of type i32 is not supported"},
		{"call void @llvm.unheard.of()", "the intrinsic llvm.unheard.of is not supported"},
		{"%v = call i64 @llvm.lathe.part(i64 0, i32 0)", "the intrinsic llvm.lathe.part is not supported"},
		{"%v = frem double 1.0, 2.0", "needs the library function fmod"},
	}
	var l legalize.Legalizer
	target := bareTarget()
	target.Library = false
	for _, c := range cases {
		m, err := text.Parse("bad.ll", []byte(moduleHeader+"define void @f(ptr %p) {\n"+c.code+"\nret void\n}\n"+
			"declare void @llvm.unheard.of()\ndeclare i64 @llvm.lathe.part(i64, i32)"))
		if err != nil {
			t.Fatal(err)
		}
		var body ir.Body
		body.CopyFrom(m.Function("f").Body())
		var refusal *ir.Error
		if err := l.Run(&body, target); !errors.As(err, &refusal) || refusal.Line != 4 || !strings.Contains(refusal.Message, c.want) {
			t.Errorf("%s: got %v, want %q on line 4", c.code, err, c.want)
		}
	}
}
