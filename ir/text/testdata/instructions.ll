; Every instruction, with its flags and optional parts.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%pair = type { i32, [2 x double] }
@info = external constant ptr

declare i32 @personality(...)
declare i32 @printf(ptr, ...)
declare fastcc float @scale(float, ptr)
declare void @llvm.assume(i1)
declare i64 @llvm.read_register.i64(metadata)
declare double @llvm.experimental.constrained.fadd.f64(double, double, metadata, metadata)

define i32 @integers(i32 %a, i32 %b, <2 x i32> %v) {
  %1 = add nuw nsw i32 %a, %b
  %2 = sub nsw i32 %1, -1
  %3 = mul nsw nuw i32 %2, 3
  %4 = udiv exact i32 %3, %a
  %5 = sdiv i32 %4, %a
  %6 = urem i32 %5, %a
  %7 = srem i32 %6, %a
  %20 = shl nuw i32 %7, 1
  lshr exact i32 %20, 1
  %2000000 = ashr i32 %21, 1
  %and = and <2 x i32> %v, splat (i32 7)
  %or = or disjoint i32 %2000000, 1
  %"x.o r" = xor i32 %or, poison
  %-$._ = icmp samesign ule i32 %"x.o r", undef
  %lanes = icmp slt <2 x i32> %and, zeroinitializer
  %pick = select <2 x i1> %lanes, <2 x i32> %v, <2 x i32> <i32 1, i32 2>
  %frozen = freeze i32 %or
  ret i32 %frozen
}

define double @floats(double %x, float %y) strictfp {
  %a = fadd fast double %x, 1.0
  %b = fsub nnan ninf double %a, 0x3FB999999999999A
  %c = fmul nsz arcp contract double %b, %b
  %d = fdiv afn reassoc double %c, -2.5e-3
  %e = frem double %d, %x
  %f = fneg nsz double %e
  %t = fcmp nnan true double %f, %x
  %u = fcmp uno double %f, %x
  %s = select fast i1 %u, double %f, double %x
  %strict = call double @llvm.experimental.constrained.fadd.f64(double %s, double %s, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret double %strict
}

define void @casts(i64 %i, double %x, ptr %p) {
  %a = trunc nuw nsw i64 %i to i3
  %b = zext nneg i3 %a to i129
  %c = sext i3 %a to i8
  %d = fptrunc contract double %x to half
  %e = fpext half %d to fp128
  %f = fptoui double %x to i1
  %g = fptosi double %x to i64
  %h = uitofp nneg i64 %i to x86_fp80
  %j = sitofp i64 %i to bfloat
  %k = ptrtoint ptr %p to i16
  %l = ptrtoaddr ptr %p to i64
  %m = inttoptr i64 %i to ptr addrspace(1)
  %n = bitcast i64 %i to <8 x i8>
  %o = addrspacecast ptr %p to ptr addrspace(5)
  ret void
}

define void @memory(ptr %p, i64 %n, <2 x i64> %offsets) {
  %a = alloca i8
  %b = alloca %pair, i64 %n, align 32
  %c = alloca i32, i32 2, !note !0
  %d = alloca inalloca i64, align 8, addrspace(5)
  %e = load %pair, ptr %p
  %f = load volatile i32, ptr %p, align 1, !range !1, !note !0
  %g = load atomic volatile ptr, ptr %p syncscope("singlethread") acquire, align 8
  store i128 1, ptr %p, !nontemporal !{i32 1}
  store atomic float 1.0, ptr %p unordered, align 4
  store volatile %pair { i32 1, [2 x double] zeroinitializer }, ptr %p, align 8
  %h = getelementptr i8, ptr %p
  %i = getelementptr inbounds nuw %pair, ptr %p, i64 %n, i32 1, i8 1, !note !0
  %j = getelementptr nusw %pair, ptr %p, <2 x i64> %offsets, <2 x i32> splat (i32 1)
  fence syncscope("agent") acq_rel
  %k = cmpxchg weak volatile ptr %p, i64 0, i64 %n seq_cst monotonic
  %l = cmpxchg ptr %p, ptr null, ptr %p syncscope("x") release acquire, align 16
  %m = atomicrmw volatile xchg ptr %p, ptr %p monotonic
  %o = atomicrmw usub_sat ptr %p, i8 1 seq_cst, align 2
  %q = atomicrmw fmaximum ptr %p, <2 x half> zeroinitializer acquire
  %r = va_arg ptr %p, double
  ret void
}

define %pair @members(%pair %s, <4 x float> %v, <vscale x 2 x i8> %w) {
  %a = extractvalue %pair %s, 1, 0, !note !0
  %b = insertvalue %pair %s, double %a, 1, 1
  %c = extractelement <4 x float> %v, i8 2
  %d = insertelement <4 x float> poison, float %c, i64 0
  %e = shufflevector <4 x float> %d, <4 x float> %v, <3 x i32> <i32 7, i32 undef, i32 0>
  %f = shufflevector <4 x float> %d, <4 x float> poison, <8 x i32> zeroinitializer
  %g = shufflevector <vscale x 2 x i8> %w, <vscale x 2 x i8> poison, <vscale x 4 x i32> poison
  ret %pair %b
}

define i32 @control(i128 %x, i1 %c) {
entry:
  switch i128 %x, label %br [
    i128 1, label %join
    i128 18446744073709551617, label %join
  ], !prof !2
br:
  br i1 %c, label %join, label %blockaddress
blockaddress:
  switch i1 %c, label %-1 []
-1:
  unreachable
dead:
  %self = add i32 %self, %next
  %next = add i32 1, 1
  br label %join
join:
  %v = phi i32 [ 1, %entry ], [ 1, %entry ], [ 2, %br ], [ %self, %dead ], [ %again, %join ], !note !0
  %again = add i32 %v, 1
  br i1 %c, label %join, label %exit, !llvm.loop !3
exit:
  ret i32 %v
  uselistorder i32 %v, { 1, 0 }
}

define i32 @calls(ptr %p, ptr addrspace(1) %far, ...) {
  %a = tail call nnan fastcc noundef float @scale(float noundef 1.0, ptr byval(%pair) align 8 %p) nounwind #0
  notail call i32 (ptr, ...) @printf(ptr %p, i32 signext 1, double 2.0) "some"="thing"
  call addrspace(1) void %far()
  call void @printf()
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8), "cold"() ]
  %sp = call i64 @llvm.read_register.i64(metadata !4)
  %n = call i32 @llvm.ctpop.i32(i32 5)
  %b = call { i32, i32 } asm sideeffect alignstack inteldialect "cpuid # }\0A", "={ax},={bx},0,~{memory}"(i32 0), !srcloc !{i64 1}
  %c = callbr i32 asm "jmp ${1:l}", "=r,!i"() to label %next [label %other]
next:
  %d = musttail call i32 (ptr, ptr addrspace(1), ...) @calls(ptr %p, ptr addrspace(1) %far, ...)
  ret i32 %d
other:
  ret i32 %c
}

define i32 @exceptions(ptr %f) personality ptr @personality {
  %a = invoke coldcc zeroext i8 %f(i32 1) cold [ "deopt"(i32 2) ] to label %ok unwind label %pad, !note !0
ok:
  %b = phi i8 [ %a, %0 ]
  %c = zext i8 %a to i32
  ret i32 %c
pad:
  %e = landingpad { ptr, i32 } cleanup catch ptr @info catch ptr null filter [1 x ptr] [ptr @info] filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %e
}

define void @funclets(ptr %f) personality ptr @personality {
  invoke void %f() to label %done unwind label %dispatch
dispatch:
  %s = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %h = catchpad within %s [ptr null, i32 64]
  call void %f() [ "funclet"(token %h) ]
  catchret from %h to label %done
cleanup:
  %c = cleanuppad within none []
  cleanupret from %c unwind label %last
last:
  %t = catchswitch within none [label %rest] unwind to caller
rest:
  %r = catchpad within %t []
  unreachable
done:
  ret void
}

attributes #0 = { cold }

!0 = !{}
!1 = !{i32 0, i32 10}
!2 = !{!"branch_weights", !"expected", i32 1, i32 -1, i32 3}
!3 = distinct !{!3}
!4 = !{!"rsp"}
