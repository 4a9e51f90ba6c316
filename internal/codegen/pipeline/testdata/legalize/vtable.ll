; The offset from an address in the global offset table is added where it is stored. A local one stays a constant.
@shared = external constant [4 x ptr]
@own = internal constant [4 x ptr] zeroinitializer

define void @construct(ptr %object, i1 %rare) {
  store ptr getelementptr inbounds (i8, ptr @own, i64 16), ptr %object
  br i1 %rare, label %derived, label %done
derived:
  store ptr getelementptr inbounds (i8, ptr @shared, i64 16), ptr %object
  br label %done
done:
  ret void
}
