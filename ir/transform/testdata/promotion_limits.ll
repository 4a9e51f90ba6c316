; passes: mem2reg
; want: %volatile = alloca
; want: %escapes = alloca
; want: %punned = alloca
; want: %acrossJump = alloca
; want: %unoptimised = alloca
; want: "ignore"(ptr poison)
; gone: %bytes = alloca
; gone: %pointer = alloca
; gone: call void @llvm.lifetime
declare void @use(ptr)
declare i32 @setjmp(ptr) returns_twice

define i64 @f(i64 %x) {
  %volatile = alloca i32
  %escapes = alloca i32
  %punned = alloca i64
  %bytes = alloca [8 x i8]
  %pointer = alloca ptr
  store volatile i32 1, ptr %volatile
  call void @use(ptr %escapes)
  store i64 %x, ptr %punned
  %low = load i32, ptr %punned
  call void @llvm.lifetime.start.p0(ptr %bytes)
  call void @llvm.assume(i1 true) ["nonnull"(ptr %pointer)]
  store ptr %bytes, ptr %pointer
  %p = load ptr, ptr %pointer
  store i64 %x, ptr %p
  %r = load i64, ptr %bytes
  ret i64 %r
}

define void @jumps(ptr %buffer) {
  %acrossJump = alloca i32
  call i32 @setjmp(ptr %buffer)
  ret void
}

define void @asWritten() noinline optnone {
  %unoptimised = alloca i32
  ret void
}
