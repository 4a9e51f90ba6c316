; A copy of a copy reads the original, and a result is built where it is wanted.
; passes: memcpyopt,adce
; want: (ptr %to, ptr %from, i64 200
; want: call void @make(ptr %kept)
; gone: %middle
; gone: %temporary
declare void @make(ptr captures(none)) memory(argmem: write)
declare void @use(ptr)

define void @twice(ptr noalias %to, ptr %from) {
  %middle = alloca [200 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %middle, ptr %from, i64 200, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %middle, i64 200, i1 false)
  ret void
}

define void @result() {
  %temporary = alloca [200 x i8]
  %kept = alloca [200 x i8]
  call void @make(ptr %temporary)
  call void @llvm.memcpy.p0.p0.i64(ptr %kept, ptr %temporary, i64 200, i1 false)
  call void @use(ptr %kept)
  ret void
}
