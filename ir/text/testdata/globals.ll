; Every form of type, constant, global and attribute.
source_filename = "a \22quoted\22 name.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
module asm ".text"
module asm "\09nop ; }"

%outer = type { %inner, [2 x %inner], ptr }
%inner = type <{ i8, i32 }>
%"odd name" = type {}
%hidden = type opaque
%0 = type { i1, %1 }
%1 = type { half }
%alias = type <4 x i32>

$any = comdat any
$"the largest" = comdat largest
$exact = comdat exactmatch
$nodup = comdat nodeduplicate
$size = comdat samesize

@0 = private unnamed_addr constant [4 x i8] c"a\5C\00\FF", align 1
@1 = internal local_unnamed_addr global ptr @2
@2 = global %0 zeroinitializer
@"2" = global ptr @0
@any = linkonce_odr hidden global i32 1, comdat, align 16
@b = weak_odr protected global i32 -2147483648, section ".data.b", comdat($"the largest")
@c = linkonce global i1 true, comdat($exact)
@d = weak dso_local global i7 -64, comdat($nodup), no_sanitize_address
@e = global i128 -170141183460469231731687303715884105728, comdat($size), code_model "large"
@f = common global [3 x i64] zeroinitializer, partition "p"
@g = external global %hidden
@h = extern_weak global i8
@i = available_externally constant i64 u0xFFFFFFFFFFFFFFFF
@j = external dllimport global i8 #1
@tls = thread_local global i32 s0xFF
@tls.ld = thread_local(localdynamic) global i32 4294967295
@tls.ie = external thread_local(initialexec) global i32
@tls.le = internal thread_local(localexec) global i200 18446744073709551616
@shared = addrspace(3) externally_initialized global [2 x float] undef
@struct = global %outer { %inner <{ i8 1, i32 2 }>, [2 x %inner] [%inner zeroinitializer, %inner poison], ptr @later }
@empty = global { %"odd name", <{}>, [0 x i8], [0 x ptr] } { %"odd name" {}, <{}> <{}>, [0 x i8] c"", [0 x ptr] [] }
@vector = global %alias <i32 1, i32 undef, i32 3, i32 poison>
@splat = global <4 x double> splat (double 2.5)
@bits = global <3 x i1> <i1 true, i1 false, i1 true>
@shorts = global [3 x i16] [i16 1, i16 -1, i16 65535]
@halves = global [4 x half] [half 0xH7C00, half 1.5, half 0xH0001, half 0x3E70000000000000]
@bfloats = global <2 x bfloat> <bfloat 0xR3F80, bfloat -2.0>
@floats = global [5 x float] [float 0x3FB99999A0000000, float -0.0, float 0x7FF4000000000000, float 1.0e+10, float 0x36A0000000000000]
@doubles = global [4 x double] [double 0.1, double 1.e3, double 0x7FF0000000000001, double 4.9406564584124654e-324]
@wide = global { x86_fp80, fp128, ppc_fp128 } { x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000003C90000000000000 }
@gep = global ptr getelementptr inbounds nuw inrange(-8, 16) (%outer, ptr @struct, i64 0, i32 1, i64 1)
@gep.nusw = global ptr getelementptr nusw (i8, ptr @later, i64 -3)
@geps = global <2 x ptr> getelementptr (i32, ptr @later, <2 x i64> <i64 1, i64 2>)
@relative = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr dso_local_equivalent @defined to i64), i64 ptrtoint (ptr @relative to i64)) to i32)
@sum = global i64 xor (i64 add nuw (i64 ptrtoaddr (ptr @later to i64), i64 1), i64 7)
@cast = global ptr addrspacecast (ptr addrspace(3) @shared to ptr)
@fixed = global ptr inttoptr (i64 4096 to ptr)
@lane = global i32 extractelement (<2 x i32> bitcast (i64 ptrtoint (ptr @later to i64) to <2 x i32>), i32 1)
@unchecked = global ptr no_cfi @defined
@signed = global ptr ptrauth (ptr @later, i32 2, i64 1234, ptr @signed)
@labels = constant [2 x ptr] [ptr blockaddress(@defined, %"a b"), ptr blockaddress(@defined, %1)]
@later = global i32 0, !tag !0, !tag !1, !with\20space !{ptr getelementptr (i8, ptr @last, i64 1)}
@last = global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @defined, ptr null }]

@other = weak hidden unnamed_addr alias i32, ptr @later
@inside = internal alias i8, getelementptr (i8, ptr @later, i64 1)
@chosen = ifunc void (), ptr @resolve

define ptr @resolve() section ".text.r" comdat($any) align 64 gc "shadow-stack" prefix i32 1 prologue i8 -112 personality ptr @variadic !tag !0 {
  ret ptr @defined
}

define internal void @defined() unnamed_addr #0 {
  indirectbr ptr blockaddress(@defined, %1), [label %"a b", label %1]
"a b":
  ret void
1:
  ret void
}

define void @3(i32, i32 %named, i32) noinline #0 optnone "inline"="too" {
  ret void
}

declare !tag !1 extern_weak i32 @variadic(ptr, ...) addrspace(0)
declare void @only.dots(...)
declare void @types(<vscale x 4 x i32>, target("spirv.Image", void, 1, 2), ptr addrspace(270), { i8, [2 x <2 x ptr>] })
declare fastcc void @fast()
declare preserve_nonecc void @none()
declare x86_64_sysvcc void @sysv()
declare ptx_kernel void @kernel()
declare cc 11 void @numbered()
declare cc77 void @joined()
declare noundef nonnull align 8 dereferenceable_or_null(16) ptr @allocate(i64 allocalign, i64 range(i64 -1, 9)) allockind("alloc,zeroed,aligned") allocsize(1) "alloc-family"="mine"
declare noalias ptr @array(i32 signext, i32 zeroext inreg) allocsize(0, 1) vscale_range(1, 4) alignstack(32) uwtable(sync)
declare void @pointers(ptr sret(%outer) writable dead_on_unwind, ptr byval({ i8 }) align(4), ptr byref(i8), ptr nest, ptr swiftself, ptr initializes((0, 4), (8, 12)) dereferenceable(12))
declare void @captures(ptr captures(none), ptr captures(address, read_provenance), ptr captures(ret: address, provenance), ptr captures(address_is_null, ret: address), ptr captures(provenance, ret: none))
declare nofpclass(nan ninf zero) float @classes(float nofpclass(all), <2 x double> nofpclass(516), i1 range(i1 0, -1), i128 range(i128 0, 18446744073709551617))
declare void @memory.none() memory(none)
declare void @memory.some() memory(read, argmem: readwrite, inaccessiblemem: none)
declare void @memory.errno() memory(errnomem: write, target_mem0: read)

attributes #0 = { nounwind uwtable alignstack=16 "key" "quote\22"="a,b" }
attributes #1 = { "bss-section"="x" }

!named = !{!0, !1}
!empty = !{}
!0 = !{i32 1, !"text \22;}", null, !{!{}}, ptr @later, float 1.0}
!1 = distinct !{!1, !900}
!900 = !{!"= @ {"}
