; Counts until *%state is 2, after it has set that to 1. It holds values in flags, general and vector registers
; meanwhile, and returns *%data if they have all kept in step.
define i64 @spin(ptr %state, ptr %data) {
entry:
  store atomic i32 1, ptr %state seq_cst, align 4
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %wide = phi i128 [0, %entry], [%wide.next, %loop]
  %lanes = phi <8 x i64> [zeroinitializer, %entry], [%lanes.next, %loop]
  %real = phi double [0.0, %entry], [%real.next, %loop]
  %i.next = add i64 %i, 1
  %wide.next = add i128 %wide, u0xffffffffffffffff
  %lanes.next = add <8 x i64> %lanes, <i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8>
  %real.next = fadd double %real, 1.0
  %now = load atomic i32, ptr %state seq_cst, align 4
  %done = icmp eq i32 %now, 2
  br i1 %done, label %end, label %loop
end:
  %i.wide = zext i64 %i.next to i128
  %wide.sum = add i128 %wide.next, %i.wide
  %wide.high = lshr i128 %wide.sum, 64
  %fromWide = trunc i128 %wide.high to i64
  %lanes.sum = call i64 @llvm.vector.reduce.add(<8 x i64> %lanes.next)
  %fromLanes = udiv i64 %lanes.sum, 36
  %fromReal = fptoui double %real.next to i64
  %a = xor i64 %fromWide, %i.next
  %b = xor i64 %fromLanes, %i.next
  %c = xor i64 %fromReal, %i.next
  %ab = or i64 %a, %b
  %wrong = or i64 %ab, %c
  %value = load i64, ptr %data
  %result = xor i64 %value, %wrong
  ret i64 %result
}

define void @forever() {
entry:
  br label %loop
loop:
  br label %loop
}
