; Nothing can be added to the result of a musttail call, so the recursion here cannot become a loop.
@depth = global i32 3

define i32 @base(i32 %n) noinline {
  %x = load volatile i32, ptr @depth
  ret i32 %x
}

define i32 @sum(i32 %n) noinline {
  %end = icmp eq i32 %n, 0
  br i1 %end, label %last, label %more
last:
  %x = musttail call i32 @base(i32 %n)
  ret i32 %x
more:
  %less = add i32 %n, -1
  %rest = call i32 @sum(i32 %less)
  %total = add i32 %rest, %n
  ret i32 %total
}

define i32 @main() {
  %got = call i32 @sum(i32 4)
  %status = sub i32 %got, 13
  ret i32 %status
}
