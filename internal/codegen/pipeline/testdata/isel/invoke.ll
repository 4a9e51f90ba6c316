; Each invoke has a landing pad of its own, which passes the exception on.
declare i32 @g()
declare i32 @personality(...)
define i32 @f() personality ptr @personality {
  %r = invoke i32 @g() to label %done unwind label %pad
done:
  ret i32 %r
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
}
