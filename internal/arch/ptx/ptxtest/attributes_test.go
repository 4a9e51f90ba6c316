package ptxtest

import (
	"strings"
	"testing"
)

// Each case is what llc does with the same IR.
func TestAttributesAndQualifiersAreHonoured(t *testing.T) {
	const flushing = `"denormal-fp-math-f32"="preserve-sign,preserve-sign"`
	kernel := func(code string) string {
		return "define ptx_kernel void @k(ptr addrspace(1) %p, ptr addrspace(3) %s) {\n" + code + "\nret void }"
	}
	unary := func(call string) string {
		return "define float @f(float %x) " + flushing + " { %y = call " + call + "\nret float %y }"
	}
	for _, test := range []struct{ source, want, unwanted string }{
		{`define ptx_kernel void @k(i8 %c, {i32, i32} alignstack(16) %s) { ret void }`, ".align 16 .b8 %param1[8]", ""},
		{`define ptx_kernel void @k(ptr byval({i32, i32}) alignstack(32) %s) { ret void }`, ".align 32 .b8 %param0[8]", ""},
		{`define alignstack(16) {i32, i32} @f() { ret {i32, i32} zeroinitializer }`, ".align 16 .b8 %result[8]", ""},
		{`define void @f(ptr %g) { call void %g({i32, i32} alignstack(64) zeroinitializer)  ret void }`, ".align 64 .b8 %argument0[8]", ""},
		{`define void @f(ptr %g) { call void %g({i32, i32} zeroinitializer), !callalign !{i32 65568}  ret void }`, ".align 32 .b8 %argument0[8]", ""},
		{`define void @use(ptr) { ret void }
		  define ptx_kernel void @k(ptr byval([128 x i8]) align 64 "nvvm.grid_constant" %m) { call void @use(ptr %m)  ret void }`, "cvta.param", ".local"},
		{`define void @use(ptr) { ret void }
		  define ptx_kernel void @k(i32 %n, ptr byval([128 x i8]) %m) { call void @use(ptr %m)  ret void }
		  !nvvm.annotations = !{!0}  !0 = !{ptr @k, !"grid_constant", !{i32 2}}`, "cvta.param", ".local"},
		{kernel(`load atomic volatile i32, ptr addrspace(1) %p monotonic, align 4`), "ld.volatile.global", ""},
		{kernel(`store atomic volatile i32 1, ptr addrspace(3) %s monotonic, align 4`), "st.volatile.shared", ""},
		{`define ptx_kernel void @k(ptr addrspace(1) %p) "target-features"="+ptx82" {
		  load atomic volatile i32, ptr addrspace(1) %p monotonic, align 4  ret void }`, "ld.mmio.relaxed.sys.global", ""},
		{kernel(`%v = load volatile <4 x float>, ptr addrspace(1) %p  store volatile <4 x float> %v, ptr addrspace(3) %s`), "st.volatile.shared.v2.b64", "global.b"},
		{kernel(`load volatile <2 x ptr>, ptr addrspace(1) %p`), "ld.volatile.global.v2.b64", "global.b"},
		{kernel(`store volatile <4 x i8> splat (i8 1), ptr addrspace(1) %p`), "st.volatile.global.b32", ".b8"},
		{unary("float @llvm.nearbyint.f32(float %x)"), "cvt.rni.ftz", ""},
		{unary("float @llvm.minimum.f32(float %x, float 1.0)"), "min.ftz.NaN", ""},
		{unary("afn float @llvm.sin.f32(float %x)"), "sin.approx.ftz", ""},
		{unary("afn float @llvm.exp2.f32(float %x)"), "ex2.approx.ftz", ""},
		{unary("float @llvm.nvvm.sqrt.f(float %x)"), "sqrt.rn.ftz", ""},
		{`define ptx_kernel void @k() "nvvm.cluster_dim"="2,1,1" { ret void }`, ".explicitcluster\n.reqnctapercluster 2,1,1", ""},
		{`define ptx_kernel void @k() "nvvm.cluster_dim"="0,0,0" { ret void }`, ".explicitcluster", ".reqnctapercluster"},
		{`define ptx_kernel void @k() { ret void }  !nvvm.annotations = !{!0}  !0 = !{ptr @k, !"cluster_max_blocks", i32 4}`, ".maxclusterrank 4", ""},
	} {
		ptx := compile(t, triple+test.source, "sm_90")
		if !strings.Contains(ptx, test.want) || test.unwanted != "" && strings.Contains(ptx, test.unwanted) {
			t.Errorf("%s\nwant %q and not %q in\n%s", test.source, test.want, test.unwanted, ptx)
		}
	}
}

func TestBlocksAreClusters(t *testing.T) {
	ptx, err := tryCompile(t, triple+`define ptx_kernel void @k() "nvvm.cluster_dim"="2" "nvvm.reqntid"="32" "nvvm.blocksareclusters" { ret void }`, "sm_90")
	if err != nil || !strings.Contains(ptx, ".version 9.0") || !strings.Contains(ptx, ".blocksareclusters") || strings.Contains(ptx, ".explicitcluster") {
		t.Errorf("got %v and\n%s", err, ptx)
	}
	if _, err := tryCompile(t, triple+`define ptx_kernel void @k() "nvvm.blocksareclusters" { ret void }`, "sm_90"); err == nil {
		t.Error("blocksareclusters was taken with no sizes")
	}
}

func TestOpenCLIsNotTakenForCUDA(t *testing.T) {
	if _, err := tryCompile(t, `target triple = "nvptx64-nvidia-nvcl"`, "sm_90"); err == nil || !strings.Contains(err.Error(), "nvcl") {
		t.Errorf("got %v", err)
	}
}
