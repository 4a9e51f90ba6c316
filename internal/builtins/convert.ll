; Conversions between 128-bit integers and floats, and powers with an integer exponent.

define weak double @__floatuntidf(i128 %x) nounwind {
  %reduced = call {i64, i64} @lathe.reduce(i128 %x)
  %top = extractvalue {i64, i64} %reduced, 0
  %shift = extractvalue {i64, i64} %reduced, 1
  %rounded = uitofp i64 %top to double
  %exponent = add i64 %shift, 1023
  %bits = shl i64 %exponent, 52
  %scale = bitcast i64 %bits to double
  %result = fmul double %rounded, %scale
  ret double %result
}

define weak double @__floattidf(i128 %x) nounwind {
  %magnitude = call i128 @llvm.abs(i128 %x, i1 false)
  %positive = call double @__floatuntidf(i128 %magnitude)
  %negative = fneg double %positive
  %isNegative = icmp slt i128 %x, 0
  %result = select i1 %isNegative, double %negative, double %positive
  ret double %result
}

define weak double @__powidf2(double %x, i32 %n) nounwind {
entry:
  %count = call i32 @llvm.abs(i32 %n, i1 false)
  br label %step
step:
  %rest = phi i32 [%count, %entry], [%rest.next, %square]
  %power = phi double [%x, %entry], [%power.next, %square]
  %product = phi double [1.0, %entry], [%product.next, %square]
  %odd = trunc i32 %rest to i1
  %factor = select i1 %odd, double %power, double 1.0
  %product.next = fmul double %product, %factor
  %rest.next = lshr i32 %rest, 1
  %more = icmp ne i32 %rest.next, 0
  br i1 %more, label %square, label %sign
square:
  %power.next = fmul double %power, %power
  br label %step
sign:
  %isNegative = icmp slt i32 %n, 0
  br i1 %isNegative, label %invert, label %done
invert:
  %inverse = fdiv double 1.0, %product.next
  ret double %inverse
done:
  ret double %product.next
}

define weak float @__floatuntisf(i128 %x) nounwind {
  %reduced = call {i64, i64} @lathe.reduce(i128 %x)
  %top = extractvalue {i64, i64} %reduced, 0
  %shift = extractvalue {i64, i64} %reduced, 1
  %rounded = uitofp i64 %top to float
  %exponent = add i64 %shift, 127
  %bits = shl i64 %exponent, 23
  %word = trunc i64 %bits to i32
  %scale = bitcast i32 %word to float
  %result = fmul float %rounded, %scale
  ret float %result
}

define weak float @__floattisf(i128 %x) nounwind {
  %magnitude = call i128 @llvm.abs(i128 %x, i1 false)
  %positive = call float @__floatuntisf(i128 %magnitude)
  %negative = fneg float %positive
  %isNegative = icmp slt i128 %x, 0
  %result = select i1 %isNegative, float %negative, float %positive
  ret float %result
}

define weak float @__powisf2(float %x, i32 %n) nounwind {
entry:
  %count = call i32 @llvm.abs(i32 %n, i1 false)
  br label %step
step:
  %rest = phi i32 [%count, %entry], [%rest.next, %square]
  %power = phi float [%x, %entry], [%power.next, %square]
  %product = phi float [1.0, %entry], [%product.next, %square]
  %odd = trunc i32 %rest to i1
  %factor = select i1 %odd, float %power, float 1.0
  %product.next = fmul float %product, %factor
  %rest.next = lshr i32 %rest, 1
  %more = icmp ne i32 %rest.next, 0
  br i1 %more, label %square, label %sign
square:
  %power.next = fmul float %power, %power
  br label %step
sign:
  %isNegative = icmp slt i32 %n, 0
  br i1 %isNegative, label %invert, label %done
invert:
  %inverse = fdiv float 1.0, %product.next
  ret float %inverse
done:
  ret float %product.next
}

; Returns the highest 64 bits that matter, and how far they were shifted down. The lowest is set if any that
; were lost are, so that they round as the whole would.
define internal {i64, i64} @lathe.reduce(i128 %x) nounwind {
  %zeros = call i128 @llvm.ctlz(i128 %x, i1 false)
  %shift = call i128 @llvm.usub.sat(i128 64, i128 %zeros)
  %kept = lshr i128 %x, %shift
  %restored = shl i128 %kept, %shift
  %inexact = icmp ne i128 %restored, %x
  %sticky = zext i1 %inexact to i64
  %word = trunc i128 %kept to i64
  %top = or i64 %word, %sticky
  %count = trunc i128 %shift to i64
  %half = insertvalue {i64, i64} poison, i64 %top, 0
  %both = insertvalue {i64, i64} %half, i64 %count, 1
  ret {i64, i64} %both
}

; Each step is exact.
define weak i128 @__fixunsdfti(double %x) nounwind {
  %scaled = fmul double %x, 0x3BF0000000000000 ; 2^-64
  %high = fptoui double %scaled to i64
  %taken = uitofp i64 %high to double
  %whole = fmul double %taken, 0x43F0000000000000 ; 2^64
  %rest = fsub double %x, %whole
  %low = fptoui double %rest to i64
  %high.wide = zext i64 %high to i128
  %low.wide = zext i64 %low to i128
  %upper = shl i128 %high.wide, 64
  %result = or i128 %upper, %low.wide
  ret i128 %result
}

define weak i128 @__fixdfti(double %x) nounwind {
  %magnitude = call double @llvm.fabs(double %x)
  %positive = call i128 @__fixunsdfti(double %magnitude)
  %negative = sub i128 0, %positive
  %isNegative = fcmp olt double %x, 0.0
  %result = select i1 %isNegative, i128 %negative, i128 %positive
  ret i128 %result
}

define weak i128 @__fixunssfti(float %x) nounwind {
  %wide = fpext float %x to double
  %result = tail call i128 @__fixunsdfti(double %wide)
  ret i128 %result
}

define weak i128 @__fixsfti(float %x) nounwind {
  %wide = fpext float %x to double
  %result = tail call i128 @__fixdfti(double %wide)
  ret i128 %result
}
