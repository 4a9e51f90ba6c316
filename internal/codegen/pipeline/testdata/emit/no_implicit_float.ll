; A copy uses no vector register.
define void @f(ptr %to, ptr %from) nounwind noimplicitfloat {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 32, i1 false)
  call void @llvm.memset.p0.i64(ptr %from, i8 0, i64 32, i1 false)
  ret void
}
define void @fields(ptr noalias %to, ptr noalias %from) nounwind noimplicitfloat {
  %second = getelementptr i8, ptr %to, i64 8
  store i64 0, ptr %to
  store i64 0, ptr %second
  ret void
}
