; The load at the head of the next iteration reads a[i+1] with a new i, which is what the store wrote with the old one.
@n = global i64 7
define i32 @main() {
entry:
  %a = alloca [16 x i32]
  %n = load volatile i64, ptr @n
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 64, i1 false)
  br label %head
head:
  %i = phi i64 [%n, %entry], [%next, %body]
  %sum = phi i32 [0, %entry], [%more, %body]
  %a1 = getelementptr i8, ptr %a, i64 4
  %q1 = getelementptr i32, ptr %a1, i64 %i
  %v = load i32, ptr %q1
  %more = add i32 %sum, %v
  call void @llvm.lifetime.end.p0(ptr %a)
  %done = icmp eq i64 %i, 0
  br i1 %done, label %exit, label %body
body:
  call void @llvm.lifetime.start.p0(ptr %a)
  %p = getelementptr [16 x i32], ptr %a, i64 0, i64 %i
  store i32 5, ptr %p
  %next = add i64 %i, -1
  br label %head
exit:
  %r = sub i32 %more, 35
  ret i32 %r
}
