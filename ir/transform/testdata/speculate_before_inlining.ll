; A function with one call makes its selects while its parameter still says that the load cannot fault.
; passes: default<O2>
; want: select i1

define internal i32 @pick(i32 %x, ptr noundef readonly align 4 dereferenceable(4) %y) {
entry:
  %keep = call i1 @positive(i32 %x)
  br i1 %keep, label %arm, label %join
arm:
  %v = load i32, ptr %y
  %w = call i32 @product(i32 %v, i32 %x)
  br label %join
join:
  %r = phi i32 [ %w, %arm ], [ 7, %entry ]
  ret i32 %r
}

define internal i1 @positive(i32 %x) {
  %r = icmp sgt i32 %x, 0
  ret i1 %r
}

define internal i32 @product(i32 %x, i32 %y) {
  %r = mul i32 %x, %y
  ret i32 %r
}

define i32 @caller(i32 %x, ptr %y) {
  %r = call i32 @pick(i32 %x, ptr %y)
  ret i32 %r
}
