; Small parts of the C library that its DLL lacks.

; The system's randomisation of addresses gives the stack protector its value.
@__stack_chk_guard = weak hidden global ptr @__stack_chk_guard
@__security_cookie = weak hidden global ptr @__security_cookie

declare void @abort()
declare double @ldexp(double, i32)
declare double @frexp(double, ptr)
declare double @sin(double)
declare double @cos(double)

define weak hidden void @__stack_chk_fail() {
  call void @abort()
  unreachable
}

define weak hidden float @fabsf(float %x) {
  %r = call float @llvm.fabs(float %x)
  ret float %r
}

define weak hidden float @ldexpf(float %x, i32 %exponent) {
  %wide = fpext float %x to double
  %scaled = call double @ldexp(double %wide, i32 %exponent)
  %r = fptrunc double %scaled to float
  ret float %r
}

define weak hidden float @frexpf(float %x, ptr %exponent) {
  %wide = fpext float %x to double
  %fraction = call double @frexp(double %wide, ptr %exponent)
  %r = fptrunc double %fraction to float
  ret float %r
}

define weak hidden void @sincos(double %x, ptr %sine, ptr %cosine) {
  %s = call double @sin(double %x)
  %c = call double @cos(double %x)
  store double %s, ptr %sine
  store double %c, ptr %cosine
  ret void
}

define weak hidden void @sincosf(float %x, ptr %sine, ptr %cosine) {
  %wide = fpext float %x to double
  %s = call double @sin(double %wide)
  %c = call double @cos(double %wide)
  %s.narrow = fptrunc double %s to float
  %c.narrow = fptrunc double %c to float
  store float %s.narrow, ptr %sine
  store float %c.narrow, ptr %cosine
  ret void
}
