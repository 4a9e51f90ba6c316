; The intrinsics that update memory atomically and give a flag.
target triple = "x86_64-unknown-linux-gnu"
@count = global i64 2
declare i8 @llvm.x86.atomic.sub.cc.i64(ptr, i64, i32 immarg)

declare i8 @llvm.x86.atomic.add.cc.i32(ptr, i32, i32 immarg)
declare i32 @llvm.x86.atomic.bts.i32(ptr, i8 immarg)
declare i8 @llvm.x86.atomic.btr.rm.i32(ptr, i32)
@word = global i32 -1

define i32 @flags() {
  %carry = call i8 @llvm.x86.atomic.add.cc.i32(ptr @word, i32 1, i32 2)
  %clear = call i32 @llvm.x86.atomic.bts.i32(ptr @word, i8 5)
  %set = call i32 @llvm.x86.atomic.bts.i32(ptr @word, i8 5)
  %was = call i8 @llvm.x86.atomic.btr.rm.i32(ptr @word, i32 5)
  %left = load i32, ptr @word
  %both = add i8 %carry, %was
  %wide = zext i8 %both to i32
  %a = add i32 %wide, %set
  %b = add i32 %clear, %left
  %c = xor i32 %a, 34
  %rc = or i32 %b, %c
  ret i32 %rc
}

define i32 @drop(ptr %p) noinline {
  %z = call i8 @llvm.x86.atomic.sub.cc.i64(ptr %p, i64 1, i32 4)
  %b = trunc i8 %z to i1
  %r = zext i1 %b to i32
  ret i32 %r
}

define i32 @main() {
  %first = call i32 @drop(ptr @count)
  %second = call i32 @drop(ptr @count)
  %not = xor i32 %second, 1
  %dropped = or i32 %first, %not
  %flags = call i32 @flags()
  %rc = or i32 %dropped, %flags
  ret i32 %rc
}
