package ir_test

import (
	"testing"

	"github.com/lathe-ir/lathe/ir"
)

func TestModuleWithNoLayoutHasItsTargets(t *testing.T) {
	m := ir.NewModule("")
	pair, wide := ir.StructType(ir.I32, ir.I64), ir.IntType(256)
	if size, align := m.Layout.AllocSize(pair), m.Layout.Align(wide); size != 16 || align != 16 {
		t.Errorf("with no triple, %s has size %d and %s alignment %d, want 16 and 16", pair, size, wide, align)
	}
	twin, err := m.Clone()
	if err != nil {
		t.Fatal(err)
	}
	m.Triple = "nvptx64-nvidia-cuda"
	if own, other := m.Layout.Align(wide), twin.Layout.Align(wide); own != 32 || other != 16 {
		t.Errorf("%s has alignment %d for PTX and %d in an earlier clone, want 32 and 16", wide, own, other)
	}
}

func TestLayoutsAreCompletedForTheirTargets(t *testing.T) {
	const x86 = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
	for _, c := range []struct{ triple, text, want string }{
		{"x86_64-pc-linux-gnu", x86, x86},
		{"x86_64-pc-linux-gnu", "e-m:e-i64:64-f80:128-n8:16:32:64-S128", x86},
		{"x86_64-pc-linux-gnu", "e-p:64:64:64-i64:64:64-a0:0:64-s0:64:64", "e-p:64:64:64-i64:64:64-i128:128-a0:0:64-s0:64:64"},
		{"x86_64-pc-linux-gnu", "e", "e-i64:64-i128:128"},
		{
			"aarch64-linux-gnu", "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128",
			"e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
		},
		{"i386-pc-linux-gnu", "e-p:32:32", "e-p:32:32"},
		{"", "e", "e"},
	} {
		m := ir.NewModule("")
		m.Triple = c.triple
		if err := m.SetLayout(c.text); err != nil || m.Layout.String() != c.want {
			t.Errorf("%q for %q gives %q and %v, want %q", c.text, c.triple, m.Layout, err, c.want)
		}
	}
}

func TestAttachmentsByNumberAndByName(t *testing.T) {
	b := ir.NewBuilder(ir.NewModule("").AddFunction("f", ir.FunctionType(ir.Void)).NewBody().AddBlock(""))
	inst, tbaa, mine, yours := b.Ret(nil), ir.NewTuple(), ir.NewTuple(), ir.NewTuple()
	inst.SetMetadata("tbaa", tbaa)
	inst.SetMetadata("mine", mine)
	inst.SetMetadata("yours", yours)
	if inst.Attachment(ir.AttachTBAA) != tbaa || inst.Metadata("mine") != mine || inst.Metadata("yours") != yours || inst.HasMetadata("theirs") {
		t.Errorf("the wrong nodes are found on %s", inst)
	}
	inst.KeepAttachments(func(kind ir.AttachmentKind) bool { return kind == ir.AttachOther })
	if inst.HasAttachment(ir.AttachTBAA) || inst.Metadata("mine") != mine {
		t.Errorf("the wrong nodes are kept on %s", inst)
	}
}
