package ptxtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/ir"
)

// probes builds a module with one kernel for each computation.
type probes struct {
	text    strings.Builder
	kernels []kernel
}

// add makes a kernel that loads %a, %b and so on, runs the lines between the semicolons, and stores %r.
func (p *probes) add(params []string, result, code string) {
	name := fmt.Sprintf("k%d_%s", len(p.kernels), strings.Map(func(c rune) rune {
		if c >= 'a' && c <= 'z' || c >= '0' && c <= '9' {
			return c
		}
		return -1
	}, code[strings.LastIndex(code, "=")+1:]))
	p.kernels = append(p.kernels, kernel{name, params[0], result})
	fmt.Fprintf(&p.text, "define ptx_kernel void @%s(ptr %%in, ptr %%out) {\n%%t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n", name)
	fmt.Fprintf(&p.text, "%%cell = getelementptr i128, ptr %%out, i32 %%t\n")
	for i, typ := range params {
		fmt.Fprintf(&p.text, "%%p%d = getelementptr [4 x i128], ptr %%in, i32 %%t, i32 %[1]d\n%%%c = load %s, ptr %%p%[1]d, align 16\n", i, 'a'+i, typ)
	}
	fmt.Fprintf(&p.text, "%s\nstore %s %%r, ptr %%cell, align 16\nret void\n}\n", strings.ReplaceAll(code, ";", "\n"), result)
}

// each adds a probe for each type T, which is also U unless that is given, and each operation OP.
func (p *probes) each(types, result, operations, code string) {
	for typ := range strings.SplitSeq(types, ",") {
		for op := range strings.SplitSeq(operations, ",") {
			to := strings.ReplaceAll(result, "T", typ)
			p.add([]string{typ, typ, typ}, to, strings.NewReplacer("OP", op, "T", typ, "U", to).Replace(code))
		}
	}
}

func TestOperations(t *testing.T) {
	t.Parallel()
	const integers, floats = "i8,i16,i32,i64,i128", "half,bfloat,float,double"
	var p probes
	p.each(integers+",<4 x i8>,<2 x i64>", "T", "add,sub,mul,xor", "%r = OP T %a, %b")
	p.each(integers, "T", "shl,lshr,ashr", "%n = and T %b, 7; %r = OP T %a, %n")
	p.each(integers, "T", "shl,lshr,ashr", "%r = OP T %a, 5")
	p.each(integers, "T", "sdiv,urem", "%x = and T %b, -4; %y = or T %x, 2; %r = OP T %a, %y")
	p.each("i8,i16,i32,i64", "T", "udiv,srem", "%r = OP T %a, 7")
	p.each(integers, "i8", "eq,slt,ule", "%x = icmp OP T %a, %b; %r = sext i1 %x to i8")
	p.each("i8,i16", "i8", "sgt,ugt", "%x = icmp OP T %a, -3; %r = zext i1 %x to i8")
	p.each("i8,i16,i32", "i64", "zext,sext", "%x = add T %a, %b; %r = OP T %x to U")
	p.each("i16,i32,i64", "i32", "and,xor", "%x = trunc T %a to i1; %y = trunc T %b to i1; %z = OP i1 %x, %y; %w = select i1 %z, i1 %x, i1 true; %r = select i1 %w, i32 5, i32 9")
	p.each("i8,i16,i32,i64", "T", "smin,umax,sadd.sat", "%r = call T @llvm.OP(T %a, T %b)")
	p.each("i16,i32,i64", "T", "ctpop,bswap,bitreverse", "%r = call T @llvm.OP(T %a)")
	p.each("i8,i32,i64", "T", "ctlz,cttz,abs", "%r = call T @llvm.OP(T %a, i1 false)")
	p.each("i32,i64", "T", "fshl,fshr", "%r = call T @llvm.OP(T %a, T %b, T %c)")
	p.each(floats, "T", "fadd,fsub,fmul", "%r = OP T %a, %b")
	p.each("float,double", "T", "%a,1.0", "%r = fdiv T OP, %b")
	p.each(floats, "i8", "oeq,one,ult,oge,uno", "%x = fcmp OP T %a, %b; %r = zext i1 %x to i8")
	p.each(floats, "T", "select", "%x = fcmp olt T %a, 1.0; %r = OP i1 %x, T 2.0, T %b")
	p.each("half,float,double", "T", "fma", "%r = call T @llvm.OP(T %a, T %b, T %c)")
	p.each("float,double", "T", "sqrt,floor,ceil,trunc,rint,round,fabs", "%r = call T @llvm.OP(T %a)")
	p.each("float,double", "T", "minnum,maximum,copysign", "%r = call T @llvm.OP(T %a, T %b)")
	p.each("float", "T", "sqrt,sin,cos,tanh", "%r = call afn T @llvm.OP(T %a)")
	for _, to := range []string{"i8", "i32", "i64"} {
		p.each("half,float,double", to, "fptosi.sat,fptoui.sat", "%r = call U @llvm.OP(T %a)")
		p.each(to, "half", "sitofp,uitofp", "%r = OP T %a to U")
		p.each(to, "double", "sitofp,uitofp", "%r = OP T %a to U")
	}
	p.each("float,double", "half", "fptrunc", "%r = OP T %a to U")
	p.each("float,double", "bfloat", "fptrunc", "%r = OP T %a to U")
	p.each("half,bfloat,float", "double", "fpext", "%r = OP T %a to U")
	p.each("i16,i64,double,<4 x i32>", "T", "1,2", "%q = getelementptr i8, ptr %p0, i32 OP; %r = load T, ptr %q, align OP")
	p.each("<4 x i32>", "i32", "extractelement", "%n = and i32 %t, 3; %r = OP T %a, i32 %n")
	p.each("i8,i16,i32,i64", "T", "xchg,add,sub,nand,max,umin,uinc_wrap",
		"%x = atomicrmw OP ptr %p0, T %b acq_rel; %y = load atomic T, ptr %p0 acquire, align 16; %z = mul T %x, 3; %r = add T %z, %y")
	p.each("half,float,double", "T", "fadd,fmax", `%x = atomicrmw OP ptr %p0, T %b syncscope("device") monotonic; %r = load volatile T, ptr %p0`)
	p.each("i8,i16,i32,i64", "i8", "%a,%b", "%x = cmpxchg ptr %p0, T OP, T %c seq_cst monotonic; %y = extractvalue {T, i1} %x, 1; %r = zext i1 %y to i8")
	p.each("i32", "T", "up,down,bfly,idx", "%x = call {T, i1} @llvm.nvvm.shfl.sync.OP.i32p(T -1, T %a, T 3, T 31);"+
		"%y = extractvalue {T, i1} %x, 0; %z = extractvalue {T, i1} %x, 1; %r = select i1 %z, T %y, T 0")
	p.each("i32", "T", "i32", "%x = and T %a, 3; %r = call T @llvm.nvvm.match.any.sync.OP(T -1, T %x)")
	p.each("i32", "T", "ballot", "%x = icmp slt T %a, 0; %r = call T @llvm.nvvm.vote.OP.sync(T -1, i1 %x)")
	p.each("i32", "T", "all,any,uni", "%x = icmp ne T %a, 0; %y = call i1 @llvm.nvvm.vote.OP.sync(T -1, i1 %x); %r = zext i1 %y to T")
	p.each("i32", "T", "fshl.clamp,fshr.clamp,prmt,sad.i,idp4a.s.u", "%n = and T %c, 63; %r = call T @llvm.nvvm.OP(T %a, T %b, T %n)")
	p.each("i32,i64", "T", "add.gen.i.cta,max.gen.i.sys,exch.gen.i.cta",
		"%x = call T @llvm.nvvm.atomic.OP(ptr %p0, T %b); %y = load volatile T, ptr %p0; %z = mul T %x, 3; %r = add T %z, %y")
	p.each("float", "<2 x half>", "ff2f16x2.rn", "%x = call T @llvm.minnum(T %a, T 9.0); %r = call U @llvm.nvvm.OP(T %x, T 1.5)")
	p.each("i32", "T", "add,max", "%s = alloca T; store T %a, ptr %s; %x = atomicrmw OP ptr %s, T %b monotonic; %y = load T, ptr %s; %r = xor T %x, %y")
	portable := p.text.String()
	p.each("i32", "T", "add,umin,xor", "%r = call T @llvm.nvvm.redux.sync.OP(T %a, T -1)")
	source := triple + p.text.String()
	compareOnGPU(t, p.kernels, func() string { return compileWithLLC(t, source) }, compile(t, source, "sm_90"))
	// Older processors have fewer instructions for bfloat, so the legaliser does more.
	older := slices.DeleteFunc(slices.Clone(p.kernels), func(k kernel) bool { return !strings.Contains(portable, "@"+k.name+"(") })
	compareOnGPU(t, older, func() string { return compileWithLLC(t, source) }, compile(t, triple+portable, "sm_75"))
}

func TestLibdeviceCompilesWhole(t *testing.T) {
	t.Parallel()
	if ptx := compile(t, string(libdeviceFile(t)), "sm_75"); strings.Contains(ptx, "__nvvm_reflect") || strings.Count(ptx, "\n{\n") < 300 {
		t.Error("functions are missing, or a question was left unanswered")
	}
}

func TestLibdeviceFunctions(t *testing.T) {
	t.Parallel()
	var p probes
	for _, fn := range libdevice(t).Functions() {
		signature := fn.FunctionType()
		if !strings.HasPrefix(fn.Name(), "__nv_") || len(signature.Params()) == 0 || signature.Params()[0] == ir.Ptr ||
			slices.Contains([]string{"__nv_jn", "__nv_jnf", "__nv_yn", "__nv_ynf", "__nv_norm", "__nv_normf", "__nv_rnorm", "__nv_rnormf"}, fn.Name()) {
			// These take a count, or read through a pointer.
			continue
		}
		var params, args []string
		for i, typ := range signature.Params() {
			if typ == ir.Ptr {
				args = append(args, []string{"ptr %cell", "ptr %upper"}[(len(signature.Params())-i)%2])
			} else {
				params, args = append(params, typ.String()), append(args, fmt.Sprintf("%s %%%c", typ, 'a'+i))
			}
		}
		result, code := signature.Result().String(), "%upper = getelementptr i8, ptr %cell, i32 8;"
		call := fmt.Sprintf("call %s @%s(%s)", result, fn.Name(), strings.Join(args, ", "))
		if result == "void" {
			result, code = params[0], code+call+"; %r = load "+params[0]+", ptr %cell"
		} else {
			code += "%r = " + call
		}
		p.add(params, result, code)
		fmt.Fprintf(&p.text, "declare %s @%s(%s)\n", signature.Result(), fn.Name(), strings.Join(typeNames(signature.Params()), ", "))
	}
	source := triple + p.text.String()
	ptx := must(tryCompile(t, source, "sm_90", libdevice(t)))
	if strings.Contains(ptx, ".extern") {
		t.Error("a function was not linked")
	}
	compareOnGPU(t, p.kernels, func() string {
		library := temporary(t, "libdevice.bc", string(libdeviceFile(t)))
		return compileWithLLC(t, linkWithLLVM(t, source, library))
	}, ptx)
}

func typeNames(types []*ir.Type) (names []string) {
	for _, t := range types {
		names = append(names, t.String())
	}
	return names
}

func TestMathsIntrinsicsCallLibdevice(t *testing.T) {
	t.Parallel()
	var ours, theirs probes
	for _, form := range [][2]string{
		{"%r = call float @llvm.exp(float %a)", "%r = call float @__nv_expf(float %a)"},
		{"%r = frem float %a, %b", "%r = call float @__nv_fmodf(float %a, float %b)"},
		{"%x = insertelement <2 x float> zeroinitializer, float %a, i32 1; %y = call <2 x float> @llvm.log(<2 x float> %x);" +
			"%r = extractelement <2 x float> %y, i32 1", "%r = call float @__nv_logf(float %a)"},
		{"%x = fptrunc float %a to half; %y = call half @llvm.sin(half %x); %r = fpext half %y to float",
			"%x = fptrunc float %a to half; %w = fpext half %x to float; %y = call float @__nv_sinf(float %w);" +
				"%z = fptrunc float %y to half; %r = fpext half %z to float"},
		{"%x = call {float, float} @llvm.sincos(float %a); %r = extractvalue {float, float} %x, 1",
			"call void @__nv_sincosf(float %a, ptr %p0, ptr %p1); %r = load float, ptr %p1"},
		{"%x = call {float, i32} @llvm.frexp(float %a); %y = extractvalue {float, i32} %x, 1; %r = sitofp i32 %y to float",
			"%x = call float @__nv_frexpf(float %a, ptr %p0); %y = load i32, ptr %p0; %r = sitofp i32 %y to float"},
	} {
		const last = "; %same = fneg float %r" // a kernel is named after its last line
		ours.add([]string{"float", "float"}, "float", form[0]+last)
		theirs.add([]string{"float", "float"}, "float", form[1]+last)
	}
	const declarations = `declare float @__nv_expf(float) declare float @__nv_logf(float) declare float @__nv_sinf(float)
		declare float @__nv_fmodf(float, float) declare void @__nv_sincosf(float, ptr, ptr) declare float @__nv_frexpf(float, ptr)`
	compareOnGPU(t, ours.kernels, func() string {
		library := temporary(t, "libdevice.bc", string(libdeviceFile(t)))
		return compileWithLLC(t, linkWithLLVM(t, triple+theirs.text.String()+declarations, library))
	}, compile(t, triple+ours.text.String(), "sm_90", libdevice(t)))
}

func BenchmarkLibdevice(b *testing.B) {
	source := string(libdeviceFile(b))
	for b.Loop() {
		must(tryCompile(b, source, "sm_90"))
	}
}
