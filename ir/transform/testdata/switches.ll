; Comparisons become a switch and then a table, a branch becomes a select, and recursion a loop.
; passes: default<O2>
; want: @switch.table
; want: @llvm.smax.i32
; want: branch_weights
; gone: call i64 @factorial
; gone: llvm.expect
declare void @rare()

define i64 @chain(i32 %x) {
  %a = icmp eq i32 %x, 1
  br i1 %a, label %done, label %second
second:
  %b = icmp eq i32 %x, 2
  br i1 %b, label %done, label %third
third:
  %c = icmp eq i32 %x, 3
  br i1 %c, label %done, label %fourth
fourth:
  %d = icmp eq i32 %x, 5
  br i1 %d, label %done, label %other
other:
  br label %done
done:
  %r = phi i64 [ 17, %0 ], [ 4, %second ], [ 99, %third ], [ -8, %fourth ], [ 0, %other ]
  ret i64 %r
}

define i32 @larger(i32 %x, i32 %y) {
  %more = icmp sgt i32 %x, %y
  br i1 %more, label %first, label %done
first:
  br label %done
done:
  %r = phi i32 [ %x, %first ], [ %y, %0 ]
  %expected = call i32 @llvm.expect.i32(i32 %r, i32 0)
  %odd = icmp ne i32 %expected, 0
  br i1 %odd, label %seldom, label %end
seldom:
  call void @rare()
  br label %end
end:
  ret i32 %r
}

define i64 @factorial(i64 %n) {
  %last = icmp ult i64 %n, 2
  br i1 %last, label %one, label %more
one:
  ret i64 1
more:
  %less = sub i64 %n, 1
  %rest = call i64 @factorial(i64 %less)
  %product = mul i64 %n, %rest
  ret i64 %product
}
