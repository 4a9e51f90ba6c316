; Orderings and scopes are honoured, but for updates of shared memory that no thread can observe.
; WANT: ld.acquire.gpu.global.b32
; WANT: st.release.cta.global.b32
; WANT: atom.acq_rel.cluster.global.cas.b32
; WANT: atom.relaxed.sys.global.max.u32
; WANT: atom.acquire.sys.shared.add.u32
; WANT: atom.relaxed.sys.shared.or.b32
; WANT: fence.acq_rel.gpu
; WANT: ld.volatile.global.b32
; ONCE: fence.sc.sys
target triple = "nvptx64-nvidia-cuda"

@count = internal addrspace(3) global i32 undef

define ptx_kernel void @orderings(ptr %p) {
  %a = load atomic i32, ptr %p syncscope("device") acquire, align 4
  store atomic i32 %a, ptr %p syncscope("block") release, align 4
  %b = cmpxchg ptr %p, i32 0, i32 1 syncscope("cluster") release acquire
  %c = atomicrmw umax ptr %p, i32 3 monotonic
  %d = atomicrmw add ptr addrspace(3) @count, i32 1 seq_cst
  fence syncscope("device") release
  %e = load volatile i32, ptr %p
  ret void
}

define ptx_kernel void @unobserved() {
  %a = atomicrmw or ptr addrspace(3) @count, i32 1 seq_cst
  ret void
}
