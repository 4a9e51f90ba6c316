; This reads freed stack on purpose, and returns zero only if each kind was overwritten.
define ptr @dangling() {
  %local = alloca [40 x i64]
  store volatile i64 7, ptr %local
  ret ptr %local
}

define i64 @restored(i64 %n) {
  %saved = call ptr @llvm.stacksave()
  %room = alloca i64, i64 %n
  store volatile i64 7, ptr %room
  call void @llvm.stackrestore(ptr %saved)
  %v = load volatile i64, ptr %room
  ret i64 %v
}

define i32 @main() {
  %p = call ptr @dangling()
  %a = load volatile i64, ptr %p
  %b = call i64 @restored(i64 4)
  %keptA = icmp eq i64 %a, 7
  %keptB = icmp eq i64 %b, 7
  %kept = or i1 %keptA, %keptB
  %r = zext i1 %kept to i32
  ret i32 %r
}
