; A function of the maths library that cannot fail leaves errno alone.
; passes: default<O2>
; want: @llvm.log.f64(double 2.0
; want: @log(double -2.0
target triple = "x86_64-pc-linux-gnu"

declare double @log(double)

define double @logs() {
  %good = call double @log(double 2.0)
  %bad = call double @log(double -2.0)
  %sum = fadd double %good, %bad
  ret double %sum
}
