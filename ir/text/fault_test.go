package text_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir"
)

// in puts code in a function that has one argument of each common type.
func in(code string) string {
	return "define void @f(i32 %i, i1 %c, ptr %p, float %x, <2 x i32> %v) personality ptr null {\n" + code + "\nret void }"
}

// faults are invalid modules, which LLVM refuses too, with a part of our message.
var faults = []struct{ source, message string }{
	{"#include <stdio.h>\nint main() {}", "looks like C"},
	{"/* note */ static int x;", "looks like C"},
	{"\x7FELF\x02\x01", "ELF object"},
	{"\xFF\xFEd\x00e\x00", "UTF-16"},
	{"hello", `1:1: error: expected a definition, such as a function or a global, found "hello"`},
	{"@g = global i32 0\n@g = global i32 0", "2:1: error: @g is defined twice"},
	{"@g = global ptr @nowhere", "1:17: error: @nowhere is not defined"},
	{"@g = external global %t", "%t is not defined"},
	{"@g = global i32 0, comdat", "comdat is not defined"},
	{"!n = !{!4}", "!4 is not defined"},
	{"!n = !{!0}\n!0 = !{!1}", "2:8: error: !1 is not defined"},
	{"!0 = !{}\n!0 = !{}", "defined twice"},
	{"!n = !{!0}\n!0 = !DIBasicType(encoding: DW_ATE_odd)", "DWARF"},
	{"!n = !{!0}\n!0 = !DILocation(line: 1)", "scope"},
	{"%t = type { [1 x %u] }\n%u = type { %t }", "cannot contain itself"},
	{"@g = global i8388609 0", "from 1 to 8388608 bits"},
	{"@g = global <0 x i8> undef", "a vector must have"},
	{"@g = global [1 x void] undef", "cannot hold void"},
	{"@g = global [2 x i8] c\"abc\"", "[3 x i8], but [2 x i8]"},
	{"@g = global [2 x i8] [i8 1]", "1 elements do not make"},
	{"@g = global [1 x i8] [i16 1]", "must have type i8"},
	{"@g = global { i8 } <{ i8 1 }>", "brackets"},
	{"@g = global [1 x i8] c\"a", "no closing quote"},
	{"@g = global float 0.1", "the nearest is 0x3FB99999A0000000"},
	{"@g = global double 1", "decimal point"},
	{"@g = global fp128 1.0", "0xL00000000000000003FFF000000000000"},
	{"@g = global i32 0x10", "u0x10"},
	{"@g = global i32 null", "null is a pointer"},
	{"@g = global i32 @g", "has type ptr, but i32"},
	{"@g = global i32 0, align 3", "power of two"},
	{"@g = common global i32 1", "must be zero"},
	{"@a = alias i8, ptr @b\n@b = alias i8, ptr @a", "leads back"},
	{"@g = external global i8\n@a = alias i8, ptr @g", "must name a definition"},
	{"@g = global ptr blockaddress(@f, %no)\n" + in(""), "%no, which is not a block"},
	{"target datalayout = \"i32:3x\"", "malformed specification"},
	{"declare internal void @f()", "cannot have internal linkage"},
	{"declare void @f(i32 byval(i8))", "cannot be on a value of type i32"},
	{"declare void @f(i32 nounwind)", "cannot be on a parameter"},
	{"declare void @f(i8 range(i32 0, 1))", "range must have the type"},
	{"define void @llvm.trap() { ret void }", "cannot be defined"},
	{"define void @f() { ret void", "no closing brace"},
	{"define void @f() { }", "must end in a terminator"},
	{"define i32 @f() { ret i64 0 }", "returns i32, not i64"},
	{in("%a = add i32 %i, %x"), "2:18: error: in @f: %x has type float, but i32 is expected"},
	{in("%a = add float %x, %x"), "needs integer operands"},
	{in("%a = fadd nsw float %x, %x"), "expected a type"},
	{in("%a = add i32 %i, %b"), "%b is not defined"},
	{in("%i = add i32 1, 1"), "%i is defined twice"},
	{in("%5 = add i32 1, 1 %3 = add i32 1, 1"), "expected %6 or higher"},
	{in("%a = store i32 1, ptr %p"), "no result to name"},
	{in("%a = add i32 %b, 1 %b = add i64 1, 1"), "used earlier as i32"},
	{in("%a = add i32 %a, 1"), "does not dominate"},
	{in("%a = trunc i32 %i to i64"), "cannot convert i32 to i64"},
	{in("%a = bitcast ptr %p to i64"), "cannot convert"},
	{in("%a = icmp olt i32 %i, %i"), "a predicate of icmp"},
	{in("%a = select i32 %i, i8 1, i8 2"), "condition of a select"},
	{in("%a = select fast i1 %c, i8 1, i8 2"), "fast-math flags"},
	{in("%a = load i32, i32 %i"), "must be a pointer"},
	{in("%a = load atomic i32, ptr %p release, align 4"), "ordering 'release'"},
	{in("%a = atomicrmw add ptr %p, i24 1 seq_cst, align 4"), "power of two bytes"},
	{in("%a = cmpxchg ptr %p, i8 1, i16 1 seq_cst seq_cst"), "compares i8 but stores i16"},
	{in("%a = getelementptr { i8 }, ptr %p, i32 0, i32 %i"), "i32 constant below 1"},
	{in("%a = getelementptr i8, ptr %p, i32 0, i32 0"), "too many indices"},
	{in("%a = extractvalue { i8 } undef, 1"), "no member"},
	{in("%a = insertvalue { i8 } undef, i32 1, 0"), "has type i8, not i32"},
	{in("%a = shufflevector <2 x i32> %v, <2 x i32> %v, <1 x i32> <i32 4>"), "picks lane 4"},
	{in("%a = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> %v"), "constant vector"},
	{in("%a = insertelement <2 x i32> %v, float %x, i32 0"), "one of its elements"},
	{in("store <2 x i32> <i32 %i, i32 1>, ptr %p"), "only to constants"},
	{in("call void (i32) %p(i64 1)"), "argument 1 has type i64"},
	{in("call void %p(i32 nonnull 1)"), "cannot be on a value"},
	{in("call void @missing()"), "@missing is not defined"},
	{in("%a = call i32 @llvm.ctpop.i32(float %x)"), "cannot have the type"},
	{in("%a = call i32 @llvm.ctlz.i32(i32 %i, i1 %c)"), "must be a constant"},
	{"declare void @llvm.trap()\n" + in("store ptr @llvm.trap, ptr %p"), "has no address"},
	{in(`%a = call i32 asm "", "=r,r"()`), "1 outputs, 1 inputs and 0 labels"},
	{"declare void @f(float nofpclass(0))", "at least one class"},
	{in("musttail call void %p()"), "caller's signature"},
	{in("%a = add i32 1, 1\nnext:"), "must end in a terminator"},
	{in("br i32 %i, label %a, label %a a:"), "must be i1"},
	{in("br label %0 a:"), "entry block"},
	{in("br label %nowhere a:"), "%nowhere is not defined"},
	{in("switch i32 %i, label %a [i32 1, label %a i32 1, label %a] a:"), "two cases for 1"},
	{in("br i1 %c, label %a, label %b a: br label %b b: %r = phi i8 [1, %a]"), "no entry for an edge from %0"},
	{in("br label %a a: %r = phi i8 [1, %0], [1, %a]"), "more entries for %a"},
	{in("br i1 %c, label %a, label %a a: %r = phi i8 [1, %0], [2, %0]"), "different values"},
	{in("br label %a a: fence acquire %r = phi i8 [1, %0]"), "phis must come before"},
	{in("br i1 %c, label %a, label %b a: %r = add i8 1, 1 br label %b b: store i8 %r, ptr %p"), "%r does not dominate"},
	{in("%r = invoke i8 %p() to label %a unwind label %b b: landingpad i8 cleanup br label %a a: store i8 %r, ptr %p"), "%r does not dominate"},
	{in("invoke void %p() to label %a unwind label %a a:"), "does not start with a landingpad"},
	{in("br label %a a: landingpad i8 cleanup"), "only the unwind edge"},
	{in("br i1 %c, label %a, label %a, !prof !{!\"branch_weights\", i32 1, i32 2, i32 3} a:"), "one weight for each"},
	{in("%a = load i8, ptr %p, !range !{i32 0, i32 1}"), "!range must hold"},
	{in("%a = add i32 (mul i32 %i, %i), 1"), "write\n  %tmp = mul i32 %i, %i\n  %a = add i32 %tmp, 1"},
	{in("%a = add i32 1, (mul i32 %i, %i) ; why"), "write\n  %tmp = mul i32 %i, %i\n  %a = add i32 1, %tmp"},
	{in("%a = add i32 mul i32 %i, %i, 1"), "write\n  %tmp = mul i32 %i, %i\n  %a = add i32 %tmp, 1"},
	{in("%a = add i32 add (i32 %i, i32 1), 1"), "instructions do not nest"},
}

// numbered repeats a format, whose arguments are a count from 0 and one from 1.
func numbered(format string, n int) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i, i+1)
	}
	return out.String()
}

// refusals are modules that LLVM takes, or may crash on.
var refusals = []struct{ source, message string }{
	{"", "the file is empty"},
	{"\uFEFF \r\n", "the file is empty"},
	{"@g = external global void*", "void* is not a type; write ptr"},
	{"@g =\u00A0global i8 0", "found a no-break space (U+00A0); write a plain space"},
	{"@g = global i8 \u22121", "a typographic dash"},
	{"@g = global i8 0, section \u201Ca\u201D", "a typographic quote"},
	{"@\u00E9 = global i8 0", "U+00E9 '\u00E9', which can stand only in quotes or a comment"},
	{"@g = external global <65537 x i8>", "from 1 to 65536 elements"},
	{"@g = external global " + strings.Repeat("[1 x ", 1e5), "limit of 1000 levels"},
	{"@g = global i64 " + strings.Repeat("add (i64 ", 1e5), "limit of 1000 levels"},
	{"!n = !{" + strings.Repeat("!{", 1e5), "limit of 1000 levels"},
	{in("fence acquire" + numbered(", !k%[1]d !{}", 1001)), "limit of 1000 attachments"},
	{numbered(`attributes #0 = { "k%[1]d" }`, 1001), "limit of 1000 attributes"},
	{"declare void @f()" + numbered(` "k%[1]d" section "s"`, 1001), "limit of 1000 attributes"},
	{"%t0 = type i8 " + numbered(`%%t%[2]d = type target("t", %%t%[1]d, %%t%[1]d) `, 40), "limit of 1000 parts"},
	{"!2000000000 = !{}", "over the limit"},
	{"@g = global [4000000000 x i64] [i64 1]", "1 elements do not make"},
	{"@g = global [4000000000 x [4000000000 x i64]] zeroinitializer", "too large"},
	{"@g = global i8 " + strings.Repeat("9", 1e6), "far too large"},
}

func TestFaultsAreExplained(t *testing.T) {
	for _, fault := range append(faults, refusals...) {
		_, err := parseAndVerify(fault.source)
		if _, ok := errors.AsType[*ir.Error](err); !ok || !strings.Contains(err.Error(), fault.message) || len(err.Error()) > 1000 {
			t.Errorf("%.200s\n got %.1200v\nwant %s", fault.source, err, fault.message)
		}
	}
}

func TestLLVMRefusesTheFaultsToo(t *testing.T) {
	assembler, path := testenv.Tool(t, "llvm-as-22"), filepath.Join(t.TempDir(), "fault.ll")
	for _, fault := range faults {
		if err := os.WriteFile(path, []byte(fault.source), 0o666); err != nil {
			t.Fatal(err)
		}
		if exec.CommandContext(t.Context(), assembler, path, "-disable-output").Run() == nil {
			t.Errorf("LLVM takes\n%s", fault.source)
		}
	}
}

func TestErrorShowsItsLine(t *testing.T) {
	_, err := parseAndVerify("\uFEFF@g = global i32 0\r\n\t@\"é\" = global i32 ?\r\n")
	const want = "test.ll:2:21: error: expected a value of type i32, found \"?\"\n\t@\"é\" = global i32 ?\n\t                  ^"
	if err == nil || err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}

func TestErrorCountsLinesThatEndInAnyWay(t *testing.T) {
	_, err := parseAndVerify("@a = global i8 0\r@b = global i8 0\r\n\n@c = global i8 ?\r@d = global i8 0")
	if e, ok := errors.AsType[*ir.Error](err); !ok || e.Line != 4 || e.Column != 16 || e.Source != "@c = global i8 ?" {
		t.Errorf("got %v", err)
	}
}
