; The test for a single bit leaves its answer in another condition than "equal".
@numbers = global [2 x i64] [i64 8, i64 5]

define i1 @both(i64 %x, i64 %a, i64 %b) noinline {
  %count = call i64 @llvm.ctpop.i64(i64 %x)
  %first = xor i64 %count, 1
  %second = xor i64 %a, %b
  %either = or i64 %first, %second
  %same = icmp eq i64 %either, 0
  ret i1 %same
}

define i1 @differs(i64 %x) noinline {
  %count = call i64 @llvm.ctpop.i64(i64 %x)
  %difference = xor i64 %count, 1
  %differs = icmp ne i64 %difference, 0
  ret i1 %differs
}

define i32 @main() {
  %eight = load volatile i64, ptr @numbers
  %five = load volatile i64, ptr getelementptr (i64, ptr @numbers, i64 1)
  %a = call i1 @both(i64 %eight, i64 %five, i64 %five)
  %b = call i1 @both(i64 %five, i64 %five, i64 %five)
  %c = call i1 @differs(i64 %eight)
  %bc = or i1 %b, %c
  %wrong = select i1 %a, i1 %bc, i1 true
  %status = zext i1 %wrong to i32
  ret i32 %status
}
