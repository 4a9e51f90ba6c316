; Lists of functions to call later, the newest first. Any thread may add to one.

declare ptr @malloc(i64)
declare void @free(ptr)

define internal i32 @lathe.addHandler(ptr %list, ptr %function, ptr %argument) {
entry:
  %node = call ptr @malloc(i64 24)
  %isFull = icmp eq ptr %node, null
  br i1 %isFull, label %fail, label %fill
fill:
  %functionField = getelementptr ptr, ptr %node, i64 1
  %argumentField = getelementptr ptr, ptr %node, i64 2
  store ptr %function, ptr %functionField
  store ptr %argument, ptr %argumentField
  br label %push
push:
  %first = load atomic ptr, ptr %list monotonic, align 8
  store ptr %first, ptr %node
  %outcome = cmpxchg ptr %list, ptr %first, ptr %node release monotonic
  %isPushed = extractvalue {ptr, i1} %outcome, 1
  br i1 %isPushed, label %done, label %push
done:
  ret i32 0
fail:
  ret i32 -1
}

; A handler may add more, which run next.
define internal void @lathe.runHandlers(ptr %list) {
entry:
  br label %test
test:
  %node = load atomic ptr, ptr %list acquire, align 8
  %isEmpty = icmp eq ptr %node, null
  br i1 %isEmpty, label %done, label %pop
pop:
  %fields = load [3 x ptr], ptr %node
  %next = extractvalue [3 x ptr] %fields, 0
  %outcome = cmpxchg ptr %list, ptr %node, ptr %next monotonic monotonic
  %isPopped = extractvalue {ptr, i1} %outcome, 1
  br i1 %isPopped, label %run, label %test
run:
  call void @free(ptr %node)
  %function = extractvalue [3 x ptr] %fields, 1
  %argument = extractvalue [3 x ptr] %fields, 2
  call void %function(ptr %argument)
  br label %test
done:
  ret void
}
