package vectortest

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// TestOrderOfAccesses holds functions to the instructions of theirs that touch memory.
func TestOrderOfAccesses(t *testing.T) {
	const between = "define <4 x i32> @f(ptr %%p, <4 x ptr> %%all, <4 x i1> %%m) nounwind {\nstore i32 7, ptr %%p\n%s\n" +
		"%%q = getelementptr i8, ptr %%p, i64 4\nstore i32 9, ptr %%q\nret <4 x i32> %%v }"
	for _, c := range []struct{ name, source, want string }{
		{"no store sinks past a gather", fmt.Sprintf(between, "%v = call <4 x i32> @llvm.masked.gather(<4 x ptr> %all, <4 x i1> %m, <4 x i32> poison)"),
			"movl vpgatherqd movl"},
		{"no store sinks past a masked load", fmt.Sprintf(between, "%v = call <4 x i32> @llvm.masked.load(ptr %p, <4 x i1> %m, <4 x i32> poison)"),
			"movl vpmaskmovd movl"},
		{"a wide atomic load only reads", "define i128 @f(ptr %p) { %v = load atomic i128, ptr %p acquire, align 16\nret i128 %v }", "vmovdqa"},
		{"a wide atomic store is one write", "define void @f(ptr %p, i128 %v) { store atomic i128 %v, ptr %p release, align 16\nret void }", "vmovdqa"},
	} {
		text, err := assemblyOf(t, c.source, "+avx2,+cx16")
		var got []string
		for _, match := range regexp.MustCompile(`(?m)^\t(\w+)\t.*\((%rdi|,%ymm)`).FindAllStringSubmatch(text, -1) {
			got = append(got, match[1])
		}
		if err != nil || strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v and %q, want %q:\n%s", c.name, err, got, c.want, text)
		}
	}
}

func TestVolatileTransfersWriteEachByteOnce(t *testing.T) {
	widths := map[string]int{"movb": 1, "movw": 2, "movl": 4, "movq": 8, "movdqu": 16, "movups": 16}
	for _, call := range []string{"memcpy(ptr %p, ptr %q", "memmove(ptr %p, ptr %q", "memset(ptr %p, i8 1"} {
		for _, size := range []int{3, 7, 15, 31, 45} {
			text, err := assemblyOf(t, fmt.Sprintf("define void @f(ptr %%p, ptr %%q) {\ncall void @llvm.%s, i64 %d, i1 true)\nret void }", call, size), "+sse2")
			next := 0
			for _, store := range regexp.MustCompile(`(?m)^\t(\w+)\t.*, (\d*)\(%rdi\)$`).FindAllStringSubmatch(text, -1) {
				if offset, _ := strconv.Atoi(store[2]); offset == next {
					next += widths[store[1]]
				} else {
					next = -1
				}
			}
			if err != nil || next != size {
				t.Errorf("%s of %d bytes gave %v and\n%s", call, size, err, text)
			}
		}
	}
}
