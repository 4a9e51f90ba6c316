; An accumulator whose lanes are also stored is not only a sum.
@in = global [64 x i8] c"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ!!"
@out = global [16 x i32] zeroinitializer, align 64
define i32 @f(ptr %p, ptr %o, i64 %n) noinline {
entry:
  br label %l
l:
  %i = phi i64 [0, %entry], [%i2, %l]
  %acc = phi <16 x i32> [zeroinitializer, %entry], [%a2, %l]
  store <16 x i32> %acc, ptr %o
  %g = getelementptr i8, ptr %p, i64 %i
  %v = load <16 x i8>, ptr %g, align 1
  %z = zext <16 x i8> %v to <16 x i32>
  %a2 = add <16 x i32> %acc, %z
  %i2 = add i64 %i, 16
  %c = icmp ult i64 %i2, %n
  br i1 %c, label %l, label %e
e:
  %r = call i32 @llvm.vector.reduce.add(<16 x i32> %a2)
  ret i32 %r
}
define i32 @main() {
  %v = call i32 @f(ptr @in, ptr @out, i64 32)
  %x = load i32, ptr @out
  %c = icmp ne i32 %x, 48
  %d = zext i1 %c to i32
  ret i32 %d
}
