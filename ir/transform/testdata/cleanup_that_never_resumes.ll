; @guarded still unwinds, as the unwinder sees it: the cleanup runs only if a handler is found beyond it, in @main.
; passes: default<O2>
; want: invoke void @guarded(
@_ZTIi = external constant ptr
declare ptr @__cxa_allocate_exception(i64) nounwind
declare void @__cxa_throw(ptr, ptr, ptr)
declare void @_Exit(i32) nounwind
declare i32 @__gxx_personality_v0(...)

define internal void @guarded() noinline personality ptr @__gxx_personality_v0 {
  %e = call ptr @__cxa_allocate_exception(i64 4)
  invoke void @__cxa_throw(ptr %e, ptr @_ZTIi, ptr null) to label %done unwind label %cleanup
done:
  ret void
cleanup:
  %caught = landingpad { ptr, i32 } cleanup
  call void @_Exit(i32 0)
  unreachable
}

define i32 @main() personality ptr @__gxx_personality_v0 {
  invoke void @guarded() to label %done unwind label %catch
catch:
  %caught = landingpad { ptr, i32 } catch ptr null
  ret i32 2
done:
  ret i32 1
}
