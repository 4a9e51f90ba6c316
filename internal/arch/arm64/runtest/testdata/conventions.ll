@format = private constant [16 x i8] c"%ld %ld %d %ld\0A\00"
declare i32 @printf(ptr, ...)

; Each call changes how many arguments are on the stack, which must not grow.
define tailcc i64 @few(i64 %n, i64 %sum) {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %end, label %more
more:
  %r = musttail call tailcc i64 @many(i64 %n, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 %sum, i64 1)
  ret i64 %r
end:
  ret i64 %sum
}

define tailcc i64 @many(i64 %n, i64, i64, i64, i64, i64, i64, i64, i64, i64 %sum, i64 %step) {
  %m = sub i64 %n, %step
  %s = add i64 %sum, %step
  %r = musttail call tailcc i64 @few(i64 %m, i64 %s)
  ret i64 %r
}

define i64 @total(i64 %n, ...) {
entry:
  %list = alloca [4 x i64]
  call void @llvm.va_start(ptr %list)
  br label %loop
loop:
  %i = phi i64 [ %n, %entry ], [ %j, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = va_arg ptr %list, i64
  %next = add i64 %sum, %x
  %j = sub i64 %i, 1
  %done = icmp eq i64 %j, 0
  br i1 %done, label %end, label %loop
end:
  ret i64 %next
}

define i32 @second(i32, ...) {
  %list = alloca [4 x i64]
  call void @llvm.va_start(ptr %list)
  %a = va_arg ptr %list, double
  %b = va_arg ptr %list, double
  %r = fptosi double %b to i32
  ret i32 %r
}

define preserve_nonecc i64 @difference(i64 %a, i64 %b) {
  %r = sub i64 %a, %b
  ret i64 %r
}

define i32 @main() {
  %a = call tailcc i64 @few(i64 1000000, i64 45)
  %b = call i64 (i64, ...) @total(i64 12, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10, i64 11, i64 12)
  %c = call i32 (i32, ...) @second(i32 0, double 3.0, double 4.0)
  %d = call preserve_nonecc i64 @difference(i64 12, i64 7)
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b, i32 %c, i64 %d)
  ret i32 0
}
