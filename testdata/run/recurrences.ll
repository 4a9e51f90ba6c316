; Sums with every arrangement of signs, products, carries and selects, all on a loop's recurrences. The expected
; result is that of lli.
@data = constant [8 x i64] [i64 3, i64 -1, i64 0, i64 77, i64 -9223372036854775808, i64 1, i64 -2, i64 4611686018427387904]

define i64 @mix(i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %h = phi i64 [ 1, %entry ], [ %mixed, %loop ]
  %best = phi i64 [ 2, %entry ], [ %newBest, %loop ]
  %borrow = phi i1 [ false, %entry ], [ %borrowOut, %loop ]
  %scale = phi double [ 1.0, %entry ], [ %newScale, %loop ]
  %index = and i64 %i, 7
  %at = getelementptr i64, ptr @data, i64 %index
  %x = load i64, ptr %at

  %a1 = mul i64 %h, 31
  %a2 = add i64 %a1, %x
  %a3 = sub i64 %a2, %i
  %a4 = sub i64 %x, %a3
  %a5 = sub i64 %i, %a4
  %a6 = sub i64 %a5, 5
  %a7 = sub i64 %a6, 9
  %a8 = mul i64 %a7, 33
  %a9 = xor i64 %a8, %x
  %a10 = xor i64 %i, %a9
  %a11 = mul i64 %a10, 10
  %a12 = add i64 %a11, %x

  ; The second select reads the first, and both become phis of one block.
  %atBest = getelementptr i64, ptr @data, i64 %best
  %y = load i64, ptr %atBest
  %greater = icmp sgt i64 %x, %y
  %newBest = select i1 %greater, i64 %index, i64 %best
  %term = select i1 %greater, i64 %a12, i64 %newBest
  %a13 = add i64 %a12, %term

  %d1 = call { i64, i1 } @llvm.usub.with.overflow(i64 %x, i64 %y)
  %difference = extractvalue { i64, i1 } %d1, 0
  %borrow1 = extractvalue { i64, i1 } %d1, 1
  %one = zext i1 %borrow to i64
  %d2 = call { i64, i1 } @llvm.usub.with.overflow(i64 %difference, i64 %one)
  %word = extractvalue { i64, i1 } %d2, 0
  %borrow2 = extractvalue { i64, i1 } %d2, 1
  %borrowOut = or i1 %borrow1, %borrow2
  %a14 = select i1 %borrowOut, i64 %a13, i64 %a12
  %a15 = xor i64 %a14, %word

  %count = call i64 @llvm.ctpop(i64 %x)
  %single = icmp eq i64 %count, 1
  %shrunk = fdiv double %scale, 2.0
  %grown = fadd double %scale, 3.0
  %newScale = select i1 %single, double %shrunk, double %grown
  %bits = bitcast double %newScale to i64
  %mixed = add i64 %a15, %bits

  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %mixed
}

define i32 @main() {
  %h = call i64 @mix(i64 50)
  %wrong = icmp ne i64 %h, -1178411920349801889
  %r = zext i1 %wrong to i32
  ret i32 %r
}
