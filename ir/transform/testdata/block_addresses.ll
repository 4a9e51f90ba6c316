; A block whose address is taken stays, even when nothing can reach it.
; passes: simplifycfg
; want: blockaddress(@main, %never)
; want: call void @quiet()
; gone: indirectbr
; gone: landingpad
; gone: ret i32 1
@labels = global [2 x ptr] [ptr blockaddress(@main, %never), ptr blockaddress(@main, %taken)]
declare i32 @__gxx_personality_v0(...)

define void @quiet() nounwind noinline {
  ret void
}

define i32 @main() personality ptr @__gxx_personality_v0 {
  indirectbr ptr blockaddress(@main, %taken), [label %never, label %taken]
never:
  ret i32 1
taken:
  invoke void @quiet() to label %done unwind label %pad
pad:
  landingpad { ptr, i32 } cleanup
  br label %never
done:
  ret i32 0
}
