; A function with one call leaves its passes to the caller. It still gets them if that call is not inlined.
; passes: default<O2>
; want: call i32 @twice(
; gone: store i32 1
; gone: load
define internal i32 @twice(ptr %p, i32 %x) {
  store i32 1, ptr %p
  store i32 %x, ptr %p
  br label %next
next:
  %y = load i32, ptr %p
  ret i32 %y
}

define i32 @caller(ptr %p, i32 %x) {
  %y = call i32 @twice(ptr %p, i32 %x) noinline
  ret i32 %y
}
