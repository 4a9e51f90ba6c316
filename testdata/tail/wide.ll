; A tailcc function with three stack arguments, which calls one with none.
declare tailcc i64 @narrow(i64, i64)

define tailcc i64 @wide(i64, i64, i64, i64, i64, i64 %four, i64 %left, i64 %five, i64 %sum) {
  %nine = add i64 %four, %five
  %more = add i64 %sum, %nine
  %r = tail call tailcc i64 @narrow(i64 %left, i64 %more)
  ret i64 %r
}
