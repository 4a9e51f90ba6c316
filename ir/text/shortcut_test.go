package text_test

import (
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/text"
)

var internal = ir.Internal(access.Key{})

func TestNamesEndAtTheFirstOtherByte(t *testing.T) {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-$._"
	for c := range 256 {
		for _, length := range []int{1, 7, 8, 13} {
			name := strings.Repeat("n", length) + string([]byte{byte(c)}) + "tail"
			m, err := text.ParseLazy("t.ll", []byte("@"+name+" = external global i8\n"))
			if got, want := err == nil && m.Lookup(name) != nil, strings.IndexByte(allowed, byte(c)) >= 0; got != want {
				t.Errorf("%q is read as a name: %t, want %t", name, got, want)
			}
		}
	}
}

// readLazily reads a function's body as the compiler does.
func readLazily(t *testing.T, source string) *ir.Body {
	t.Helper()
	m, err := text.ParseLazy("t.ll", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	body := &ir.Body{}
	if err := m.NewBodyReader().Read(m.Function("f"), body); err != nil {
		t.Fatal(err)
	}
	return body
}

func TestAttributesThatStartAlikeStayApart(t *testing.T) {
	arguments := []string{
		"noundef %p", "noundef null", "noundef nonnull %p", "noundef align 8 %p", "noundef align 8 null",
		"noundef align 16 %p", `"a%b" %p`, `"a%c" %p`, `"a,b" @f`, "noundef byval(%T) %p", "noundef byval(%U) %p",
	}
	var calls string
	for _, argument := range append(arguments, arguments...) {
		calls += "  call void %p(ptr " + argument + ")\n"
	}
	body := readLazily(t, "%T = type { i8 }\n%U = type { i16 }\ndefine void @f(ptr %p) {\n"+calls+"  ret void\n}\n")
	if got := body.String(); !strings.Contains(got, calls) {
		t.Errorf("got\n%s\nwant\n%s", got, calls)
	}
}

func TestDominanceIsCheckedStraightAfterReading(t *testing.T) {
	for _, code := range []string{
		"%a = add i8 %a, 1 ret void",
		"%a = add i8 %b, 1 %b = add i8 1, 1 ret void",
		"br i1 %c, label %x, label %y x: %a = add i8 1, 1 br label %y y: store i8 %a, ptr %p ret void",
		"%a = invoke i8 %p() to label %x unwind label %y y: landingpad i8 cleanup store i8 %a, ptr %p ret void x: ret void",
	} {
		body := readLazily(t, "define void @f(i1 %c, ptr %p) personality ptr @f { "+code+" }")
		if err := new(ir.Verifier).CheckStructure(body); err == nil || !strings.Contains(err.Error(), "does not dominate") {
			t.Errorf("%s: got the error %v", code, err)
		}
	}
}

func TestEditsOutdateSimpleOperands(t *testing.T) {
	body := readLazily(t, "define void @f(ptr %p) { %a = load i8, ptr %p store i8 %a, ptr %p ret void }")
	load := body.Entry().First()
	store := load.Next()
	if !internal.HasSimpleOperands(load) || !internal.HasSimpleOperands(store) {
		t.Fatal("i8 and ptr are not taken as simple")
	}
	if load.SetType(ir.I128); internal.HasSimpleOperands(store) {
		t.Error("an operand that has become an i128 is taken as simple")
	}
	if load.SetOperand(0, ir.Zero(ir.PointerType(1))); internal.HasSimpleOperands(load) {
		t.Error("a pointer to another address space is taken as simple")
	}
}

func TestCalleeIsNotTakenForAQuotedName(t *testing.T) {
	for _, name := range []string{"g ", "0"} {
		body := readLazily(t, `declare void @0() declare void @g() declare void @"`+name+`"()
			define void @f() { call void @`+name+`() ret void }`)
		if callee := body.Entry().First().Callee(); callee.Name() == name {
			t.Errorf("@%s() calls %s", name, callee)
		}
	}
}

func TestVectorTypesThatStartAlikeStayApart(t *testing.T) {
	var code, want string
	for range 2 {
		for _, spelled := range [][2]string{
			{"<2 x i8>", "<2 x i8>"}, {"<2x i8>", "<2 x i8>"}, {"<2 x i80>", "<2 x i80>"}, {"<2 x /*>*/i8>", "<2 x i8>"},
			{"<2 x /*>*/i16>", "<2 x i16>"}, {"<{ <2 x i8> }>", "<{ <2 x i8> }>"}, {"<2 x ptr addrspace(1)>", "<2 x ptr addrspace(1)>"},
			{"<2 x ptr addrspace(2)>", "<2 x ptr addrspace(2)>"},
		} {
			code += "  store " + spelled[0] + " poison, ptr null, align 1\n"
			want += "  store " + spelled[1] + " poison, ptr null, align 1\n"
		}
	}
	if got := readLazily(t, "define void @f() {\n"+code+"ret void }").String(); !strings.Contains(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
