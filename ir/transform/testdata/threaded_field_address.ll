; Threading makes no phi of a field's address, which would keep its variable in memory.
; passes: jump-threading,sroa
; gone: alloca

declare void @use(i64)

define i64 @f(i1 %a, i1 %b, i64 %x) {
entry:
  %v = alloca [2 x i64]
  br i1 %a, label %known, label %unknown
known:
  call void @use(i64 0)
  br label %join
unknown:
  call void @use(i64 1)
  br label %join
join:
  %c = phi i1 [ true, %known ], [ %b, %unknown ]
  %field = getelementptr i8, ptr %v, i64 8
  store i64 %x, ptr %field
  br i1 %c, label %read, label %done
read:
  call void @use(i64 2)
  %y = load i64, ptr %field
  ret i64 %y
done:
  ret i64 0
}
