; The first invoke throws past a cleanup, and the second from a plain call. Both must reach the catch.
; passes: inline
; gone: @cleansUp(
; gone: @passesOn(
; gone: resume
@_ZTIi = external constant ptr
@cleanups = global i32 0
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare i32 @__gxx_personality_v0(...)

define void @raise() noinline {
  %e = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %e, ptr @_ZTIi, ptr null)
  unreachable
}

define internal i32 @cleansUp() personality ptr @__gxx_personality_v0 {
  invoke void @raise() to label %done unwind label %cleanup
done:
  ret i32 5
cleanup:
  %e = landingpad { ptr, i32 } cleanup
  store i32 1, ptr @cleanups
  resume { ptr, i32 } %e
}

define internal i32 @passesOn() {
  call void @raise()
  ret i32 6
}

define i32 @main() personality ptr @__gxx_personality_v0 {
entry:
  %a = invoke i32 @cleansUp() to label %exit unwind label %catch
catch:
  %caught = phi i32 [ 1, %entry ], [ %next, %again ]
  %e = landingpad { ptr, i32 } catch ptr @_ZTIi
  %object = extractvalue { ptr, i32 } %e, 0
  call ptr @__cxa_begin_catch(ptr %object)
  call void @__cxa_end_catch()
  %next = add i32 %caught, 1
  %more = icmp ult i32 %caught, 3
  %count = load i32, ptr @cleanups
  %status = sub i32 %count, 1
  br i1 %more, label %again, label %exit
again:
  %b = invoke i32 @passesOn() to label %exit unwind label %catch
exit:
  %r = phi i32 [ %a, %entry ], [ %b, %again ], [ %status, %catch ]
  ret i32 %r
}
