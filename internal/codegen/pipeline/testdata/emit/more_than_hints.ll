; Intrinsics that leave no code on some targets, or none of their own, and still must not be dropped.
target triple = "aarch64-unknown-linux-gnu"

define void @new_code(ptr %start, ptr %end) nounwind {
  call void @llvm.clear_cache(ptr %start, ptr %end)
  ret void
}

define i64 @time() nounwind {
  %now = call i64 @llvm.readsteadycounter()
  ret i64 %now
}

define double @rounded_twice(double %a, double %b, double %c) nounwind {
  %product = fmul fast double %a, %b
  %kept = call fast double @llvm.arithmetic.fence(double %product)
  %sum = fadd fast double %kept, %c
  ret double %sum
}
