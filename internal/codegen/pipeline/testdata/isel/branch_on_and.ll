; An and of two compares becomes two branches, and a phi becomes a block parameter.
define i32 @f(i32 %a, i32 %b) {
entry:
  %small = icmp ult i32 %a, 10
  %zero = icmp eq i32 %b, 0
  %both = and i1 %small, %zero
  br i1 %both, label %then, label %join
then:
  %twice = shl i32 %a, 1
  br label %join
join:
  %r = phi i32 [ %twice, %then ], [ %b, %entry ]
  ret i32 %r
}
