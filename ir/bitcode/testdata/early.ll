; What is used before it is defined, and what a function holds of its own.
target datalayout = "e-i64:64"

@wide = global i256 -340282366920938463463374607431768211457
@floats = global { half, bfloat, x86_fp80, fp128 } { half 1.5, bfloat 2.0, x86_fp80 0xKC000C90FDAA22168C235, fp128 0xL00000000000000014000000000000000 }

define ptr @taker() {
  ret ptr blockaddress(@backwards, %second)
}

define range(i128 -5, 18446744073709551617) i128 @backwards(ptr initializes((-8, 0), (4, 8)) %p) !own !0 {
entry:
  br label %second
first:
  %old = atomicrmw add ptr %late, i32 %number syncscope("block") monotonic
  %pair = cmpxchg weak ptr %late, i32 %number, i32 %old acq_rel acquire
  store i32 %number, ptr %late, !own !1
  %result = call i128 %late(ptr %late) [ "deopt"(i32 %number), "fp.round"(metadata !"up") ]
  %floats = fadd nnan contract <2 x float> splat (float 1.5), <float 1.0, float 2.0>
  ret i128 %result
second:
  %late = getelementptr nusw nuw i8, ptr %p, i64 4
  %number = load i32, ptr %late
  br label %first
}

!0 = distinct !{!0, !"only here", i32 7, ptr @wide}
!1 = !{!0, null}
