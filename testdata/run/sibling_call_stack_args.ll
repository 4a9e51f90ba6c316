; Beside a byval argument, a call becomes a jump only if its stack arguments are the caller's own, in the same places.
%record = type { i64, i64, i64 }

define i64 @digits(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i, i64 %j, ptr byval(%record) %p) noinline {
  %k = load i64, ptr %p
  store volatile i64 9, ptr %p
  %thousands = mul i64 %a, 1000
  %hundreds = mul i64 %i, 100
  %tens = mul i64 %j, 10
  %x = add i64 %thousands, %hundreds
  %y = add i64 %tens, %k
  %r = add i64 %x, %y
  ret i64 %r
}

define i64 @same(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i, i64 %j, ptr byval(%record) %p) noinline {
  store i64 5, ptr %p
  %r = tail call i64 @digits(i64 %j, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i, i64 %j, ptr byval(%record) %p)
  ret i64 %r
}

define i64 @swapped(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i, i64 %j, ptr byval(%record) %p) noinline {
  %r = tail call i64 @digits(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %j, i64 %i, ptr byval(%record) %p)
  ret i64 %r
}

define i64 @otherRecord(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i, i64 %j, ptr byval(%record) %p, ptr byval(%record) %q) noinline {
  %r = tail call i64 @digits(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i, i64 %j, ptr byval(%record) %q)
  ret i64 %r
}

@four = constant %record { i64 4, i64 0, i64 0 }
@six = constant %record { i64 6, i64 0, i64 0 }

define i32 @main() {
  %same = call i64 @same(i64 1, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 2, i64 3, ptr byval(%record) @four)
  %sameError = xor i64 %same, 3235
  %swapped = call i64 @swapped(i64 1, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 2, i64 3, ptr byval(%record) @four)
  %swappedError = xor i64 %swapped, 1324
  %otherRecord = call i64 @otherRecord(i64 1, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 2, i64 3, ptr byval(%record) @four, ptr byval(%record) @six)
  %otherRecordError = xor i64 %otherRecord, 1236
  %some = or i64 %sameError, %swappedError
  %any = or i64 %some, %otherRecordError
  %wrong = icmp ne i64 %any, 0
  %r = zext i1 %wrong to i32
  ret i32 %r
}
