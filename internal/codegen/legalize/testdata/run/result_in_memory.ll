; A result too large for the registers, through a call, a musttail call, and an invoke into a phi.
%big = type {i128, i64, [2 x i64], double}

define %big @make(i64 %x) {
  %v = insertvalue %big {i128 -2, i64 0, [2 x i64] [i64 3, i64 4], double 1.0}, i64 %x, 1
  ret %big %v
}

define %big @forward(i64 %x) {
  %y = add i64 %x, 1
  %v = musttail call %big @make(i64 %y)
  ret %big %v
}

define i128 @wide() {
  ret i128 18446744073709551616
}

declare i32 @__gcc_personality_v0(...)

define i32 @main(i32 %count) personality ptr @__gcc_personality_v0 {
entry:
  %never = icmp eq i32 %count, 100
  br i1 %never, label %join, label %first
first:
  %w = invoke i128 @wide() to label %second unwind label %pad
second:
  %w2 = phi i128 [%w, %first]
  %v = invoke %big @forward(i64 41) to label %join unwind label %pad
pad:
  %exception = landingpad {ptr, i32} cleanup
  resume {ptr, i32} %exception
join:
  %p = phi %big [zeroinitializer, %entry], [%v, %second]
  %q = phi i128 [0, %entry], [%w2, %second]
  %a = extractvalue %big %p, 0
  %b = extractvalue %big %p, 1
  %c = extractvalue %big %p, 2, 1
  %bc = mul i64 %b, %c
  %wide = zext i64 %bc to i128
  %sum = add i128 %a, %wide
  %all = add i128 %sum, %q
  %bad = icmp ne i128 %all, 18446744073709551782
  %status = zext i1 %bad to i32
  ret i32 %status
}
