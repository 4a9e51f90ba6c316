; A select of floats by a mask keeps every bit of the one that it chooses.
@table = global [2 x i32] [i32 1, i32 2]

define double @byElement(ptr %table, i64 %i, double %x, double %y) noinline {
  %at = getelementptr i32, ptr %table, i64 %i
  %hash = load i32, ptr %at
  %bit = and i32 %hash, 2
  %clear = icmp eq i32 %bit, 0
  %r = select i1 %clear, double %x, double %y
  ret double %r
}

define float @marked(i1 %c, float %x, float %y) noinline {
  %r = select i1 %c, float %x, float %y, !unpredictable !{}
  ret float %r
}

define i32 @main() {
  %r0 = call double @byElement(ptr @table, i64 0, double -0.1, double 3.0)
  %bad0 = fcmp une double %r0, -0.1
  %any0 = or i1 false, %bad0
  %r1 = call double @byElement(ptr @table, i64 1, double -0.1, double 3.3)
  %bad1 = fcmp une double %r1, 3.3
  %any1 = or i1 %any0, %bad1
  %r2 = call float @marked(i1 true, float -1.5, float 2.0)
  %bad2 = fcmp une float %r2, -1.5
  %any2 = or i1 %any1, %bad2
  %r3 = call float @marked(i1 false, float -1.5, float 2.0)
  %bad3 = fcmp une float %r3, 2.0
  %any3 = or i1 %any2, %bad3
  %r = zext i1 %any3 to i32
  ret i32 %r
}
