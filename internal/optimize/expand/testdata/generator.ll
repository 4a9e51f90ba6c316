; Coroutines as a front end other than clang writes them: values in registers, a promise, and no lifetime markers.
@frames = internal global [2 x [16 x i64]] zeroinitializer, align 16
@freed = internal global i32 0

; Yields n, n+step, and so on, three times in all.
define internal ptr @count(ptr %memory, i32 %n, ptr byval(i32) %step) presplitcoroutine {
entry:
  %promise = alloca i32
  %pair = alloca [2 x i32]
  %second = getelementptr i32, ptr %pair, i64 1
  store i32 3, ptr %second
  %id = call token @llvm.coro.id(i32 0, ptr %promise, ptr null, ptr null)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %resumed ]
  store i32 %i, ptr %promise
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  %left = icmp slt i8 %how, 0
  br i1 %left, label %end, label %entered
entered:
  %destroyed = icmp eq i8 %how, 1
  br i1 %destroyed, label %cleanup, label %resumed
resumed:
  %by = load i32, ptr %step
  %next = add i32 %i, %by
  %times = load i32, ptr %second
  %fewer = sub i32 %times, 1
  store i32 %fewer, ptr %second
  %more = icmp ne i32 %fewer, 0
  br i1 %more, label %loop, label %final
final:
  %last = call i8 @llvm.coro.suspend(token none, i1 true)
  switch i8 %last, label %end [ i8 1, label %cleanup ]
cleanup:
  %mark = phi i32 [ %i, %entered ], [ %next, %final ]
  %before = load i32, ptr @freed
  %after = add i32 %before, %mark
  store i32 %after, ptr @freed
  br label %end
end:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
}

define i32 @main() {
entry:
  %step = alloca i32
  store i32 10, ptr %step
  %a = call ptr @count(ptr @frames, i32 1, ptr byval(i32) %step)
  store i32 100, ptr %step
  %b = call ptr @count(ptr getelementptr (i8, ptr @frames, i64 128), i32 2, ptr byval(i32) %step)
  %promise = call ptr @llvm.coro.promise(ptr %a, i32 4, i1 false)
  br label %loop
loop:
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %value = load i32, ptr %promise
  %total = add i32 %sum, %value
  call void @llvm.coro.resume(ptr %a)
  %done = call i1 @llvm.coro.done(ptr %a)
  br i1 %done, label %exit, label %loop
exit:
  call void @llvm.coro.resume(ptr %b)
  call void @llvm.coro.destroy(ptr %a)
  call void @llvm.coro.destroy(ptr %b)
  %marks = load i32, ptr @freed
  ; 1 + 11 + 21, and then 31 + 102
  %wrongSum = xor i32 %total, 33
  %wrongMarks = xor i32 %marks, 133
  %rc = or i32 %wrongSum, %wrongMarks
  ret i32 %rc
}
