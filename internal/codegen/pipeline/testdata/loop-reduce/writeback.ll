; Where an access can step its base, each array gets a pointer, and a counter that is left only the exit test runs down.
target triple = "aarch64-unknown-linux-gnu"

define void @copy(ptr %to, ptr %from, i64 %first, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %first, %entry ], [ %next, %loop ]
  %source = getelementptr i32, ptr %from, i64 %i
  %x = load i32, ptr %source
  %target = getelementptr i32, ptr %to, i64 %i
  store i32 %x, ptr %target
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The counter is needed anyway, and the addressing mode can scale it.
define void @number(ptr %to, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %target = getelementptr i64, ptr %to, i64 %i
  store i64 %i, ptr %target
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
