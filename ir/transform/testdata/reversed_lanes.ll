; Reversals move past lane-wise arithmetic, and cancel. A constant whose lanes differ stops them.
; passes: instcombine
; want: mul nsw <4 x i32> %a, %splat
; gone: shufflevector <4 x i32> %b
; gone: %back
; want: add <4 x i32> %reversed, <i32 1, i32 2, i32 3, i32 4>
define <4 x i32> @cancels(<4 x i32> %a, <4 x i32> %b, <4 x i32> %k) {
  %splat = shufflevector <4 x i32> %k, <4 x i32> poison, <4 x i32> zeroinitializer
  %x = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %y = shufflevector <4 x i32> %b, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %product = mul nsw <4 x i32> %x, %splat
  %sum = sub <4 x i32> %product, %y
  %back = shufflevector <4 x i32> %sum, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  ret <4 x i32> %back
}

define <4 x i32> @stays(<4 x i32> %a) {
  %reversed = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %r = add <4 x i32> %reversed, <i32 1, i32 2, i32 3, i32 4>
  ret <4 x i32> %r
}
