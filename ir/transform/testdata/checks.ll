; Checks that cannot fail go, and the one that can stays.
; passes: default<O2>
; want: call void @fail(i32 4)
; gone: @fail(i32 1)
; gone: @fail(i32 2)
; gone: @fail(i32 3)
; gone: with.overflow
declare void @fail(i32) noreturn

define i64 @f(i64 %i, i64 %n, i64 %length, i8 %byte) {
  %inside = icmp ult i64 %i, %n
  %fits = icmp ule i64 %n, %length
  %both = and i1 %inside, %fits
  br i1 %both, label %transitive, label %real
transitive:
  %again = icmp ult i64 %i, %length
  br i1 %again, label %step, label %first
step:
  %sum = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %i, i64 1)
  %overflows = extractvalue { i64, i1 } %sum, 1
  br i1 %overflows, label %second, label %range
range:
  %wide = zext i8 %byte to i64
  %small = icmp slt i64 %wide, 256
  br i1 %small, label %done, label %third
done:
  %next = extractvalue { i64, i1 } %sum, 0
  ret i64 %next
first:
  call void @fail(i32 1)
  unreachable
second:
  call void @fail(i32 2)
  unreachable
third:
  call void @fail(i32 3)
  unreachable
real:
  call void @fail(i32 4)
  unreachable
}
