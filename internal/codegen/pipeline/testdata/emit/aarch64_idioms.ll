; Trees of instructions that AArch64 does in fewer. The programs in arch/arm64/runtest check their results.
target triple = "aarch64-unknown-linux-gnu"

define i32 @big_endian(ptr %p) nounwind {
  %q = getelementptr i8, ptr %p, i64 1
  %first = load i8, ptr %p
  %second = load i8, ptr %q
  %high = zext i8 %first to i32
  %low = zext i8 %second to i32
  %shifted = shl i32 %high, 8
  %both = or i32 %shifted, %low
  ret i32 %both
}

define i32 @rotated_operand(i32 %x, i32 %y) nounwind {
  %rotated = call i32 @llvm.fshl.i32(i32 %y, i32 %y, i32 25)
  %mixed = xor i32 %rotated, %x
  ret i32 %mixed
}

define i64 @shared_signed_load(ptr %p, ptr %copy) nounwind {
  %half = load i16, ptr %p
  store i16 %half, ptr %copy
  %wide = sext i16 %half to i64
  ret i64 %wide
}

define i32 @flags_of_difference(i32 %x, i32 %y) nounwind {
  %difference = sub i32 %x, %y
  %negative = icmp slt i32 %difference, 0
  %chosen = select i1 %negative, i32 %x, i32 %difference
  ret i32 %chosen
}

define i1 @equal_words(i128 %x, i128 %y) nounwind {
  %equal = icmp eq i128 %x, %y
  ret i1 %equal
}

define i1 @less_words(i128 %x, i128 %y) nounwind {
  %less = icmp slt i128 %x, %y
  ret i1 %less
}

define void @paired_copy(ptr %to, ptr %from) nounwind {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 64, i1 false)
  ret void
}

define void @slots_above_saves() nounwind {
  %local = alloca [5 x i64]
  call void @fill(ptr %local)
  ret void
}

declare void @fill(ptr)
