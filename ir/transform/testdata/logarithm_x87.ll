; logl of a positive constant is correctly rounded. The results are those of Python's decimal module.
; passes: instcombine
; want: store volatile x86_fp80 0xK3FFEB17217F7D1CF79AC
; want: store volatile x86_fp80 0xK00000000000000000000
; want: store volatile x86_fp80 0xK4003ABE68737F340FDDE
; want: store volatile x86_fp80 0xKBFFEFB17A03CA53DC38D
; want: store volatile x86_fp80 0xK3FC2FFFFFFFFFFFFFFF8
; want: @logl(x86_fp80 0xKC0008000000000000000)
; gone: fsub
target triple = "x86_64-pc-linux-gnu"

declare x86_fp80 @logl(x86_fp80)

define void @logs(ptr %p, x86_fp80 %x) {
  ; Unless its negation folds, two rules undo each other here, and use up the function's rewrites.
  %less = fsub x86_fp80 %x, 0xK7FFF8000000000000000
  store volatile x86_fp80 %less, ptr %p
  %r0 = call x86_fp80 @logl(x86_fp80 0xK40008000000000000000)
  store volatile x86_fp80 %r0, ptr %p
  %r1 = call x86_fp80 @logl(x86_fp80 0xK3FFF8000000000000000)
  store volatile x86_fp80 %r1, ptr %p
  %r2 = call x86_fp80 @logl(x86_fp80 0xK401DFFFFFFFC00000000)
  store volatile x86_fp80 %r2, ptr %p
  %r3 = call x86_fp80 @logl(x86_fp80 0xK3FFDC000000000000000)
  store volatile x86_fp80 %r3, ptr %p
  %r4 = call x86_fp80 @logl(x86_fp80 0xK3FFF8000000000000008)
  store volatile x86_fp80 %r4, ptr %p
  %r5 = call x86_fp80 @logl(x86_fp80 0xKC0008000000000000000)
  store volatile x86_fp80 %r5, ptr %p
  ret void
}
