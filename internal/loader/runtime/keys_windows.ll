; The key of threads.ll, on Windows. All ones stands for none.

@lathe.key = internal global i32 -1
@lathe.isClosing = internal global i1 false

declare i32 @FlsAlloc(ptr)
declare i32 @FlsFree(i32)
declare ptr @FlsGetValue(i32)
declare i32 @FlsSetValue(i32, ptr)
declare i32 @GetLastError()
declare void @SetLastError(i32)

define internal void @lathe.makeKey() {
entry:
  %key = call i32 @FlsAlloc(ptr @lathe.release)
  store i32 %key, ptr @lathe.key
  %isMade = icmp ne i32 %key, -1
  br i1 %isMade, label %done, label %fail
fail:
  call void @llvm.trap()
  unreachable
done:
  ret void
}

define internal void @lathe.freeKey() {
  store i1 true, ptr @lathe.isClosing
  %key = load i32, ptr @lathe.key
  call i32 @FlsFree(i32 %key)
  ret void
}

; FlsFree calls this too, for the blocks of all threads, whose destructors cannot run on this one.
define internal void @lathe.release(ptr %block) {
entry:
  %isClosing = load i1, ptr @lathe.isClosing
  br i1 %isClosing, label %drop, label %end
drop:
  call void @free(ptr %block)
  ret void
end:
  call void @lathe.endThread(ptr %block)
  ret void
}

; Using a variable must not change the thread's last error.
define internal ptr @lathe.getBlock() {
  %error = call i32 @GetLastError()
  %key = load i32, ptr @lathe.key
  %block = call ptr @FlsGetValue(i32 %key)
  call void @SetLastError(i32 %error)
  ret ptr %block
}

define internal void @lathe.setBlock(ptr %block) {
  %key = load i32, ptr @lathe.key
  call i32 @FlsSetValue(i32 %key, ptr %block)
  ret void
}
