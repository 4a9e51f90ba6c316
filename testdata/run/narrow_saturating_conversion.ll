; A saturating conversion to a narrow unsigned integer, at its limits.
define i8 @float(float %x) noinline {
  %r = call i8 @llvm.fptoui.sat.i8.f32(float %x)
  ret i8 %r
}

define i16 @double(double %x) noinline {
  %r = call i16 @llvm.fptoui.sat.i16.f64(double %x)
  ret i16 %r
}

define i32 @main() {
  %r0 = call i8 @float(float 0x7FF8000000000000)
  %bad0 = icmp ne i8 %r0, 0
  %any0 = or i1 false, %bad0
  %r1 = call i8 @float(float -3.0)
  %bad1 = icmp ne i8 %r1, 0
  %any1 = or i1 %any0, %bad1
  %r2 = call i8 @float(float 7.75)
  %bad2 = icmp ne i8 %r2, 7
  %any2 = or i1 %any1, %bad2
  %r3 = call i8 @float(float 254.5)
  %bad3 = icmp ne i8 %r3, -2
  %any3 = or i1 %any2, %bad3
  %r4 = call i8 @float(float 256.0)
  %bad4 = icmp ne i8 %r4, -1
  %any4 = or i1 %any3, %bad4
  %r5 = call i8 @float(float 0x7FF0000000000000)
  %bad5 = icmp ne i8 %r5, -1
  %any5 = or i1 %any4, %bad5
  %r6 = call i16 @double(double 0x7FF8000000000000)
  %bad6 = icmp ne i16 %r6, 0
  %any6 = or i1 %any5, %bad6
  %r7 = call i16 @double(double -3.0)
  %bad7 = icmp ne i16 %r7, 0
  %any7 = or i1 %any6, %bad7
  %r8 = call i16 @double(double 7.75)
  %bad8 = icmp ne i16 %r8, 7
  %any8 = or i1 %any7, %bad8
  %r9 = call i16 @double(double 65534.5)
  %bad9 = icmp ne i16 %r9, -2
  %any9 = or i1 %any8, %bad9
  %r10 = call i16 @double(double 65536.0)
  %bad10 = icmp ne i16 %r10, -1
  %any10 = or i1 %any9, %bad10
  %r11 = call i16 @double(double 0x7FF0000000000000)
  %bad11 = icmp ne i16 %r11, -1
  %any11 = or i1 %any10, %bad11
  %r = zext i1 %any11 to i32
  ret i32 %r
}
