; What llc cannot compile, or gets wrong. Each check gives a bit of the status.

define i32 @lastActive(<4 x i32> %x, <4 x i32> %y) noinline {
  %on = icmp sgt <4 x i32> %x, %y
  %last = call i32 @llvm.experimental.vector.extract.last.active(<4 x i32> %x, <4 x i1> %on, i32 -1)
  ret i32 %last
}

define double @spread(double %x, double %y) noinline strictfp {
  %most = call double @llvm.experimental.constrained.maximum(double %x, double %y, metadata !"fpexcept.strict")
  %least = call double @llvm.experimental.constrained.minimum(double %x, double %y, metadata !"fpexcept.strict")
  %spread = call double @llvm.experimental.constrained.fsub(double %most, double %least, metadata !"round.dynamic", metadata !"fpexcept.strict")
  ret double %spread
}

; Just above a tie between two bfloats, by less than a float can hold.
define i16 @fromWord(i32 %x) noinline {
  %rounded = sitofp i32 %x to bfloat
  %bits = bitcast bfloat %rounded to i16
  ret i16 %bits
}

define i16 @fromLong(i64 %x) noinline {
  %rounded = sitofp i64 %x to bfloat
  %bits = bitcast bfloat %rounded to i16
  ret i16 %bits
}

define i32 @main() {
  %third = call i32 @lastActive(<4 x i32> <i32 5, i32 6, i32 7, i32 8>, <4 x i32> <i32 0, i32 9, i32 0, i32 9>)
  %none = call i32 @lastActive(<4 x i32> zeroinitializer, <4 x i32> zeroinitializer)
  %spread = call double @spread(double -1.0, double 2.0)
  %word = call i16 @fromWord(i32 u0x40400001)
  %long = call i16 @fromLong(i64 u0xBFBFFFFFFFFFFFFF)
  %small = call i16 @fromLong(i64 3)
  %a = icmp ne i32 %third, 7
  %b = icmp ne i32 %none, -1
  %c = fcmp une double %spread, 3.0
  %d = icmp ne i16 %word, u0x4E81
  %e = icmp ne i16 %long, u0xDE81
  %f = icmp ne i16 %small, u0x4040
  %v0 = insertelement <6 x i1> poison, i1 %a, i64 0
  %v1 = insertelement <6 x i1> %v0, i1 %b, i64 1
  %v2 = insertelement <6 x i1> %v1, i1 %c, i64 2
  %v3 = insertelement <6 x i1> %v2, i1 %d, i64 3
  %v4 = insertelement <6 x i1> %v3, i1 %e, i64 4
  %v5 = insertelement <6 x i1> %v4, i1 %f, i64 5
  %bits = bitcast <6 x i1> %v5 to i6
  %status = zext i6 %bits to i32
  ret i32 %status
}
