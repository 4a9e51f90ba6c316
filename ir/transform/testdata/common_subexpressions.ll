; passes: early-cse
; want: %a = add i32 %x, %y
; want: @use(i32 %a, i32 %first, i32 %x, i32 %clobbered, i32 %volatile)
; gone: !range
declare void @use(i32, i32, i32, i32, i32)

define void @f(i32 %x, i32 %y, ptr %p, ptr %q) {
  %a = add nsw i32 %x, %y
  %b = add i32 %y, %x
  %first = load i32, ptr %p, !range !{i32 0, i32 9}
  %second = load i32, ptr %p
  store i32 %x, ptr %q
  %forwarded = load i32, ptr %q
  %clobbered = load i32, ptr %p
  %volatile = load volatile i32, ptr %p
  call void @use(i32 %b, i32 %second, i32 %forwarded, i32 %clobbered, i32 %volatile)
  call void @use(i32 %a, i32 %first, i32 0, i32 0, i32 0)
  ret void
}
