; A function that makes a convergent call is convergent too, whatever it calls afterwards.
; passes: default<O2>
; want: { convergent noinline }
declare void @barrier() convergent nofree
declare void @plain()

define void @both() noinline {
  call void @barrier()
  call void @plain()
  ret void
}
