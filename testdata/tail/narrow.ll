; A tailcc function with no stack arguments, which calls one with three.
@format = private constant [9 x i8] c"%ld %ld\0A\00"

declare i32 @printf(ptr, ...)
declare tailcc i64 @wide(i64, i64, i64, i64, i64, i64, i64, i64, i64)

define tailcc i64 @narrow(i64 %left, i64 %sum) {
  %done = icmp eq i64 %left, 0
  br i1 %done, label %stop, label %again
stop:
  ret i64 %sum
again:
  %fewer = sub i64 %left, 1
  %r = tail call tailcc i64 @wide(i64 0, i64 0, i64 0, i64 0, i64 0, i64 4, i64 %fewer, i64 5, i64 %sum)
  ret i64 %r
}

define i32 @main() {
  %a = call tailcc i64 @narrow(i64 10000000, i64 7)
  %b = call tailcc i64 @wide(i64 0, i64 0, i64 0, i64 0, i64 0, i64 4, i64 9999999, i64 5, i64 7)
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b)
  ret i32 0
}
