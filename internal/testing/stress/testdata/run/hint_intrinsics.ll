; The intrinsics that give back an argument or a constant, or do nothing, and a few that old IR has.
@text = constant [2 x i8] c"a\00"
@table = constant [2 x i32] [i32 100, i32 4]

define i32 @main() {
  %slot = alloca i32
  store i32 6, ptr %slot
  %token = call ptr @llvm.invariant.start(i64 4, ptr %slot)
  call void @llvm.invariant.end(ptr %token, i64 4, ptr %slot)
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  call void @llvm.clear_cache(ptr %slot, ptr %slot)
  call void (...) @llvm.fake.use(ptr %slot)
  call void @llvm.pseudoprobe(i64 1, i64 1, i32 0, i64 -1)
  call void @llvm.var.annotation(ptr %slot, ptr @text, ptr @text, i32 1, ptr null)
  %typed = call i1 @llvm.type.test(ptr %slot, metadata !"t")
  call void @llvm.assume(i1 %typed)
  %public = call i1 @llvm.public.type.test(ptr %slot, metadata !"t")
  call void @llvm.assume(i1 %public)

  %annotated = call ptr @llvm.ptr.annotation(ptr %slot, ptr @text, ptr @text, i32 1, ptr null)
  %six = load i32, ptr %annotated
  %same = call i32 @llvm.annotation(i32 %six, ptr @text, ptr @text, i32 1)
  %copy = call i32 @llvm.ssa.copy(i32 %same)
  %ubsan = call i1 @llvm.allow.ubsan.check(i8 1)
  %runtime = call i1 @llvm.allow.runtime.check(metadata !"t")
  %allowed = and i1 %ubsan, %runtime
  %chosen = select i1 %allowed, i32 %copy, i32 0

  %entry = call ptr @llvm.load.relative(ptr @table, i32 4)
  %four = load i32, ptr %entry
  %ten = add i32 %chosen, %four
  %float = sitofp i32 %ten to float
  %bits = call i16 @llvm.convert.to.fp16(float %float)
  %next = add i16 %bits, 128
  %eleven = call double @llvm.convert.from.fp16(i16 %next)
  %wrong = fcmp une double %eleven, 11.0
  %status = zext i1 %wrong to i32
  ret i32 %status
}

declare void @llvm.fake.use(...)

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
