; A carry stays in the flags from one word to the next, and on to the select that reads it.
define i64 @add(ptr %p, i64 %low, i64 %high, i64 %x, i64 %y) nounwind {
  %first = call { i64, i1 } @llvm.uadd.with.overflow(i64 %low, i64 %x)
  %word0 = extractvalue { i64, i1 } %first, 0
  %carry = extractvalue { i64, i1 } %first, 1
  store i64 %word0, ptr %p
  %second = call { i64, i1 } @llvm.uadd.with.overflow(i64 %high, i64 %y)
  %partial = extractvalue { i64, i1 } %second, 0
  %carry1 = extractvalue { i64, i1 } %second, 1
  %one = zext i1 %carry to i64
  %third = call { i64, i1 } @llvm.uadd.with.overflow(i64 %partial, i64 %one)
  %word1 = extractvalue { i64, i1 } %third, 0
  %carry2 = extractvalue { i64, i1 } %third, 1
  %overflow = or i1 %carry1, %carry2
  %r = select i1 %overflow, i64 -1, i64 %word1
  ret i64 %r
}
