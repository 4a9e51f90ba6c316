; Two-word comparisons, as values, branches and selects, and sums whose words come from memory. Each result is checked
; against one that is worked out a word at a time, on every pair of some awkward numbers.
@words = constant [6 x i64] [i64 0, i64 1, i64 5, i64 -1, i64 9223372036854775807, i64 -9223372036854775808]

; Bit 0 says that x is less than y, and bit 1 that it is greater. The high words have bias added first.
define i32 @order(ptr %p, ptr %q, i64 %bias) noinline {
  %pHigh = getelementptr i64, ptr %p, i64 1
  %qHigh = getelementptr i64, ptr %q, i64 1
  %x0 = load volatile i64, ptr %p
  %y0 = load volatile i64, ptr %q
  %x1 = load volatile i64, ptr %pHigh
  %y1 = load volatile i64, ptr %qHigh
  %same = icmp eq i64 %x1, %y1
  %xBiased = add i64 %x1, %bias
  %yBiased = add i64 %y1, %bias
  %x = select i1 %same, i64 %x0, i64 %xBiased
  %y = select i1 %same, i64 %y0, i64 %yBiased
  %less = icmp ult i64 %x, %y
  %greater = icmp ugt i64 %x, %y
  %two = select i1 %greater, i32 2, i32 0
  %r = select i1 %less, i32 1, i32 %two
  ret i32 %r
}

define i32 @uorder(i128 %x, i128 %y) noinline {
  %le = icmp ule i128 %x, %y
  %two = select i1 %le, i32 0, i32 2
  %lt = icmp ult i128 %x, %y
  %one = zext i1 %lt to i32
  %r = or i32 %one, %two
  ret i32 %r
}

define i32 @ubranches(i128 %x, i128 %y) noinline {
  %gt = icmp ugt i128 %x, %y
  br i1 %gt, label %greater, label %next
next:
  %ge = icmp uge i128 %x, %y
  br i1 %ge, label %equal, label %less
greater:
  ret i32 2
equal:
  ret i32 0
less:
  ret i32 1
}

define i32 @sorder(i128 %x, i128 %y) noinline {
  %le = icmp sle i128 %x, %y
  %two = select i1 %le, i32 0, i32 2
  %lt = icmp slt i128 %x, %y
  %one = zext i1 %lt to i32
  %r = or i32 %one, %two
  ret i32 %r
}

define i32 @sbranches(i128 %x, i128 %y) noinline {
  %gt = icmp sgt i128 %x, %y
  br i1 %gt, label %greater, label %next
next:
  %ge = icmp sge i128 %x, %y
  br i1 %ge, label %equal, label %less
greater:
  ret i32 2
equal:
  ret i32 0
less:
  ret i32 1
}

; The add leaves the zero flag of the low word, but not the borrow that a compare with zero would.
define i1 @belowLimit(i64 %a, i64 %b, i64 %high) noinline {
  %low = add i64 %a, %b
  %l = zext i64 %low to i128
  %h = zext i64 %high to i128
  %top = shl i128 %h, 64
  %x = or i128 %top, %l
  %r = icmp ult i128 %x, 92233720368547758080 ; 5 << 64
  ret i1 %r
}

; The load of y may not move past the store.
define i128 @sumAndClear(i128 %x, ptr %q) noinline {
  %y = load i128, ptr %q
  store i128 0, ptr %q
  %r = add i128 %x, %y
  ret i128 %r
}

define i128 @difference(i128 %x, ptr %q, i64 %i) noinline {
  %at = getelementptr [3 x i128], ptr %q, i64 %i
  %y = load i128, ptr %at
  %r = sub i128 %x, %y
  ret i128 %r
}

define i128 @number(i64 %n) {
  %i = urem i64 %n, 6
  %j = udiv i64 %n, 6
  %p = getelementptr i64, ptr @words, i64 %i
  %q = getelementptr i64, ptr @words, i64 %j
  %low = load i64, ptr %p
  %high = load i64, ptr %q
  %l = zext i64 %low to i128
  %h = zext i64 %high to i128
  %top = shl i128 %h, 64
  %r = or i128 %top, %l
  ret i128 %r
}

define i32 @main() {
entry:
  %p = alloca i128
  %q = alloca i128
  br label %loop
loop:
  %n = phi i64 [ 0, %entry ], [ %next, %good ]
  %i = urem i64 %n, 36
  %j = udiv i64 %n, 36
  %x = call i128 @number(i64 %i)
  %y = call i128 @number(i64 %j)
  store i128 %x, ptr %p
  store i128 %y, ptr %q
  %u = call i32 @order(ptr %p, ptr %q, i64 0)
  %s = call i32 @order(ptr %p, ptr %q, i64 -9223372036854775808)
  %got1 = call i32 @uorder(i128 %x, i128 %y)
  %ok1 = icmp eq i32 %got1, %u
  %got2 = call i32 @ubranches(i128 %x, i128 %y)
  %ok2 = icmp eq i32 %got2, %u
  %got3 = call i32 @sorder(i128 %x, i128 %y)
  %ok3 = icmp eq i32 %got3, %s
  %got4 = call i32 @sbranches(i128 %x, i128 %y)
  %ok4 = icmp eq i32 %got4, %s
  %xLow = trunc i128 %x to i64
  %yLow = trunc i128 %y to i64
  %top = lshr i128 %x, 64
  %xHigh = trunc i128 %top to i64
  %got5 = call i1 @belowLimit(i64 %xLow, i64 %yLow, i64 %xHigh)
  %below = icmp ult i64 %xHigh, 5
  %ok5 = icmp eq i1 %got5, %below
  %less = call i128 @difference(i128 %x, ptr %q, i64 0)
  %got6 = call i128 @sumAndClear(i128 %less, ptr %q)
  %ok6 = icmp eq i128 %got6, %x
  %all2 = and i1 %ok1, %ok2
  %all3 = and i1 %all2, %ok3
  %all4 = and i1 %all3, %ok4
  %all5 = and i1 %all4, %ok5
  %all6 = and i1 %all5, %ok6
  br i1 %all6, label %good, label %bad
good:
  %next = add i64 %n, 1
  %more = icmp ult i64 %next, 1296
  br i1 %more, label %loop, label %done
bad:
  ret i32 1
done:
  ret i32 0
}
