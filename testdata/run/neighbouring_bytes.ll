; Bytes are read or written as one only if their addresses truly are neighbours.
@bytes = global [520 x i8] zeroinitializer
@seven = global i64 7
@last = global i8 127

define i16 @before(ptr %p, i64 %i) {
  %j = add i64 %i, -1
  %low = getelementptr i8, ptr %p, i64 %j
  %high = getelementptr i8, ptr %p, i64 %i
  %a = load i8, ptr %low
  %b = load i8, ptr %high
  %x = zext i8 %a to i16
  %y = zext i8 %b to i16
  %z = shl i16 %y, 8
  %r = or i16 %z, %x
  ret i16 %r
}

define i16 @strided(ptr %p, i64 %i) {
  %j = add i64 %i, 1
  %low = getelementptr i16, ptr %p, i64 %i
  %high = getelementptr i16, ptr %p, i64 %j
  %a = load i8, ptr %low
  %b = load i8, ptr %high
  %x = zext i8 %a to i16
  %y = zext i8 %b to i16
  %z = shl i16 %y, 8
  %r = or i16 %z, %x
  ret i16 %r
}

define i16 @wrapping(ptr %p, i8 %i) {
  %j = add i8 %i, 1
  %low = getelementptr i8, ptr %p, i8 %i
  %high = getelementptr i8, ptr %p, i8 %j
  %a = load i8, ptr %low
  %b = load i8, ptr %high
  %x = zext i8 %a to i16
  %y = zext i8 %b to i16
  %z = shl i16 %y, 8
  %r = or i16 %z, %x
  ret i16 %r
}

define i16 @overlapping_or(ptr %p, i64 %i) {
  %j = or i64 %i, 1
  %low = getelementptr i8, ptr %p, i64 %i
  %high = getelementptr i8, ptr %p, i64 %j
  %a = load i8, ptr %low
  %b = load i8, ptr %high
  %x = zext i8 %a to i16
  %y = zext i8 %b to i16
  %z = shl i16 %y, 8
  %r = or i16 %z, %x
  ret i16 %r
}

define void @mark(ptr %p, i64 %i) {
  %j = add i64 %i, 1
  %low = getelementptr i8, ptr %p, i64 %i
  %high = getelementptr i8, ptr %p, i64 %j
  store i8 2, ptr %high
  store i8 1, ptr %low
  ret void
}

define i32 @main() {
entry:
  br label %fill
fill:
  %n = phi i64 [0, %entry], [%next, %fill]
  %place = getelementptr i8, ptr @bytes, i64 %n
  %byte = trunc i64 %n to i8
  %next = add i64 %n, 1
  store i8 %byte, ptr %place
  %more = icmp ult i64 %next, 520
  br i1 %more, label %fill, label %check
check:
  %p = getelementptr i8, ptr @bytes, i64 256
  %i = load volatile i64, ptr @seven
  %last = load volatile i8, ptr @last
  store i8 9, ptr getelementptr (i8, ptr @bytes, i64 128)
  %a = call i16 @before(ptr %p, i64 %i)
  %b = call i16 @strided(ptr %p, i64 %i)
  %c = call i16 @wrapping(ptr %p, i8 %last)
  %d = call i16 @overlapping_or(ptr %p, i64 %i)
  call void @mark(ptr %p, i64 %i)
  %e = load volatile i16, ptr getelementptr (i8, ptr @bytes, i64 263), align 1
  %a.wrong = xor i16 %a, u0x0706
  %b.wrong = xor i16 %b, u0x100E
  %c.wrong = xor i16 %c, u0x097F
  %d.wrong = xor i16 %d, u0x0707
  %e.wrong = xor i16 %e, u0x0201
  %ab = or i16 %a.wrong, %b.wrong
  %cd = or i16 %c.wrong, %d.wrong
  %abcd = or i16 %ab, %cd
  %all = or i16 %abcd, %e.wrong
  %wrong = icmp ne i16 %all, 0
  %status = zext i1 %wrong to i32
  ret i32 %status
}
