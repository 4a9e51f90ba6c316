; Narrowing the call would make floorf call itself. Any other function may have it narrowed.
; passes: default<O2>
; want: %whole = call double @llvm.floor.f64(
; want: call float @llvm.floor.f32(float %y)
define float @floorf(float %x) {
  %wide = fpext float %x to double
  %whole = call double @llvm.floor.f64(double %wide)
  %narrow = fptrunc double %whole to float
  ret float %narrow
}

define float @other(float %y) {
  %wide = fpext float %y to double
  %down = call double @llvm.floor.f64(double %wide)
  %narrow = fptrunc double %down to float
  ret float %narrow
}

declare double @llvm.floor.f64(double)
