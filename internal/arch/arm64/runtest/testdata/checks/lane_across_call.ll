; The product may take its factor from lane 3 only if all of the vector outlives the call, and v8 to v15 keep only half.
@four = global <4 x float> <float 1.0, float 2.0, float 3.0, float 4.0>
@two = global <2 x float> <float 5.0, float 6.0>

define void @clobber() noinline {
  call void asm sideeffect "movi v8.2d, #0", "~{v8}"()
  ret void
}

define i32 @main() {
  %whole = load <4 x float>, ptr @four
  %last = shufflevector <4 x float> %whole, <4 x float> poison, <2 x i32> <i32 3, i32 3>
  call void @clobber()
  %other = load <2 x float>, ptr @two
  %product = fmul <2 x float> %other, %last
  %got = extractelement <2 x float> %product, i32 1
  %wrong = fcmp une float %got, 24.0
  %status = zext i1 %wrong to i32
  ret i32 %status
}
