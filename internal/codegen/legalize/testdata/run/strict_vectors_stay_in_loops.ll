; The operands are the same on each turn of the loop, and the rounding mode is not.

define float @upwards(<4 x float> %x, <4 x float> %y, i32 %turns) noinline strictfp {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  call void @llvm.x86.sse.ldmxcsr(ptr @up) strictfp
  %sum = call <4 x float> @llvm.experimental.constrained.fadd(<4 x float> %x, <4 x float> %y, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call void @llvm.x86.sse.ldmxcsr(ptr @nearest) strictfp
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %turns
  br i1 %more, label %loop, label %done
done:
  %lane = extractelement <4 x float> %sum, i64 0
  ret float %lane
}

@up = constant i32 u0x5F80
@nearest = constant i32 u0x1F80

define i32 @main() {
  %sum = call float @upwards(<4 x float> splat (float 1.0), <4 x float> splat (float 0x3E00000000000000), i32 2)
  %wrong = fcmp oeq float %sum, 1.0
  %status = zext i1 %wrong to i32
  ret i32 %status
}
