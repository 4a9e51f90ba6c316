package ir_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/text"
)

// throughOpt returns what opt makes of source.
func throughOpt(t *testing.T, source, passes string) *ir.Module {
	t.Helper()
	path := filepath.Join(t.TempDir(), "in.ll")
	if err := os.WriteFile(path, []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	m, err := text.Parse("out.ll", testenv.Run(t, "opt-22", "-S", "-passes="+passes, path))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func randomSizedType(r *rand.Rand, depth int) *ir.Type {
	scalars := []*ir.Type{
		ir.I1, ir.I8, ir.I64, ir.I128, ir.IntType(1 + r.IntN(200)), ir.Ptr, ir.PointerType(3), ir.Half, ir.Double, ir.X86FP80, ir.FP128,
	}
	scalar := scalars[r.IntN(len(scalars))]
	switch r.IntN(2 + 2*min(depth, 2)) {
	case 0:
		return scalar
	case 1:
		return ir.VectorType(1+r.IntN(9), scalar)
	case 2:
		return ir.ArrayType(r.IntN(4), randomSizedType(r, depth-1))
	}
	fields := make([]*ir.Type, r.IntN(4))
	for i := range fields {
		fields[i] = randomSizedType(r, depth-1)
	}
	if r.IntN(4) == 0 {
		return ir.PackedStructType(fields...)
	}
	return ir.StructType(fields...)
}

func TestSizesAndOffsetsAreLLVMs(t *testing.T) {
	for _, spec := range []string{
		"",
		"e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
		"e-p3:32:32-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
		"E-p:32:32-i8:8:32-f64:32:64-f80:32-v128:64-a:32:64",
	} {
		layout, err := ir.ParseDataLayout(spec)
		if err != nil {
			t.Fatal(err)
		}
		r := rand.New(rand.NewPCG(1, 2))
		var source strings.Builder
		fmt.Fprintf(&source, "target datalayout = %q\n", spec)
		types := make([]*ir.Type, 300)
		for i := range types {
			types[i] = ir.StructType(ir.I8, randomSizedType(r, 3))
			const offsetOf = "define i64 @%s%d() { %%p = getelementptr %s, ptr null, %s %%x = ptrtoint ptr %%p to i64 ret i64 %%x }\n"
			fmt.Fprintf(&source, offsetOf, "size", i, types[i].Member(1), "i32 1")
			fmt.Fprintf(&source, offsetOf, "offset", i, types[i], "i32 0, i32 1")
		}
		folded := throughOpt(t, source.String(), "instsimplify").Functions()
		for i := range types {
			size, _ := folded[2*i].Body().Entry().Last().Operand(0).IntValue()
			offset, _ := folded[2*i+1].Body().Entry().Last().Operand(0).IntValue()
			if gotSize, gotOffset := layout.AllocSize(types[i].Member(1)), layout.FieldOffset(types[i], 1); gotSize != size || gotOffset != offset {
				t.Errorf("%q: %s has size %d and offset %d, want %d and %d", spec, types[i].Member(1), gotSize, gotOffset, size, offset)
			}
		}
	}
}
