; Loops that count bits become formulas, a bounded remainder is known not to be negative, and a product that overflows is left to wrap.
; passes: default<O2>
; want: @llvm.ctpop.i64
; want: @llvm.ctlz.i32
; want: ret i1 %negative
; gone: srem
; gone: %inner =
; gone: %outer =
define i32 @ones(i64 %x) noinline {
entry:
  br label %loop
loop:
  %rest = phi i64 [ %x, %entry ], [ %next, %loop ]
  %n = phi i32 [ 0, %entry ], [ %n1, %loop ]
  %less = add i64 %rest, -1
  %next = and i64 %less, %rest
  %n1 = add i32 %n, 1
  %more = icmp ne i64 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret i32 %n1
}

define i32 @length(i32 %x) noinline {
entry:
  br label %loop
loop:
  %rest = phi i32 [ %x, %entry ], [ %next, %loop ]
  %n = phi i32 [ 0, %entry ], [ %n1, %loop ]
  %next = lshr i32 %rest, 1
  %n1 = add i32 %n, 3
  %end = icmp eq i32 %next, 0
  br i1 %end, label %done, label %loop
done:
  ret i32 %n1
}

define i32 @square(i32 %n) noinline {
entry:
  br label %rows
rows:
  %outer = phi i32 [ 0, %entry ], [ %outer1, %end ]
  %total = phi i32 [ 0, %entry ], [ %sum1, %end ]
  br label %columns
columns:
  %inner = phi i32 [ 0, %rows ], [ %inner1, %columns ]
  %sum = phi i32 [ %total, %rows ], [ %sum1, %columns ]
  %sum1 = add i32 %sum, 1
  %inner1 = add nuw i32 %inner, 1
  %across = icmp ult i32 %inner1, %n
  br i1 %across, label %columns, label %end
end:
  %outer1 = add nuw i32 %outer, 1
  %down = icmp ult i32 %outer1, %n
  br i1 %down, label %rows, label %done
done:
  ret i32 %sum1
}

define i32 @bounded(i32 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %seed = phi i32 [ 1325, %entry ], [ %seed1, %loop ]
  %product = mul nsw i32 %seed, 3125
  %seed1 = srem i32 %product, 65536
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %seed1
}

; C leaves this undefined, but real programs do it, and get the wrapped value from LLVM.
define i1 @overflowing(i32 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %state = phi i32 [ 1, %entry ], [ %state1, %loop ]
  %product = mul nsw i32 %state, 1664525
  %state1 = add nsw i32 %product, 1013904223
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %done
done:
  %negative = icmp slt i32 %state1, 0
  ret i1 %negative
}

define i32 @main() {
  %a = call i32 @ones(i64 -4096)
  %b = call i32 @ones(i64 0)
  %c = call i32 @length(i32 -1)
  %d = call i32 @length(i32 0)
  %e = call i32 @length(i32 5)
  %f = call i32 @square(i32 7)
  %g = call i32 @bounded(i32 2)
  %wrong.a = xor i32 %a, 52
  %wrong.b = xor i32 %b, 1
  %wrong.c = xor i32 %c, 96
  %wrong.d = xor i32 %d, 3
  %wrong.e = xor i32 %e, 9
  %wrong.f = xor i32 %f, 49
  %wrong.g = xor i32 %g, 25285
  %ab = or i32 %wrong.a, %wrong.b
  %cd = or i32 %wrong.c, %wrong.d
  %ef = or i32 %wrong.e, %wrong.f
  %abcd = or i32 %ab, %cd
  %efg = or i32 %ef, %wrong.g
  %all = or i32 %abcd, %efg
  %failed = icmp ne i32 %all, 0
  %status = zext i1 %failed to i32
  ret i32 %status
}
