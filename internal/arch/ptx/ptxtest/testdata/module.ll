; Annotations, names, variables, address spaces and the version.
; WANT: .version 7.8
; WANT: .visible .entry my$kernel$
; WANT: .maxntid 128,2,1
; WANT: .minnctapersm 2
; WANT: ld.const.b32 %r1, [table+4]
; WANT: ld.global.nc.v4.b32
; WANT: st.shared.v4.b32
; WANT: generic(table)+4
; WANT: alloca.u64
; WANT: add.rn.ftz.f32
target triple = "nvptx64-nvidia-cuda"

@early = addrspace(1) global ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(4) @table to ptr), i64 4)
@table = addrspace(4) externally_initialized constant [2 x i32] [i32 1, i32 2]
@"my$kernel" = addrspace(1) global i8 1
@0 = internal addrspace(3) global [4 x i32] undef, align 16
@"9 lives" = global float 1.0
@A7 = global i8 0
@function_name = global i8 0
@inlined_at = global i8 0

define void @my.kernel(ptr noalias readonly %in, ptr %out) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %n = load i32, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 4)
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 addrspacecast (ptr addrspace(3) @0 to ptr), ptr align 16 %in, i64 16, i1 false)
  %stack = alloca i32, i32 %n
  store ptr %stack, ptr %out
  %x = load float, ptr @"9 lives"
  %y = fadd float %x, 1.0
  store float %y, ptr %stack
  ret void
}

!nvvm.annotations = !{!0, !1}
!0 = !{ptr @my.kernel, !"kernel", i32 1, !"maxntidx", i32 128}
!1 = !{ptr @my.kernel, !"maxntidy", i32 2, !"minctasm", i32 2}
