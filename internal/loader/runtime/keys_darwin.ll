; The key of threads.ll, on macOS. All ones stands for none.

@lathe.key = internal global i64 -1

declare i32 @pthread_key_create(ptr, ptr)
declare i32 @pthread_key_delete(i64)
declare ptr @pthread_getspecific(i64)
declare i32 @pthread_setspecific(i64, ptr)

define internal void @lathe.makeKey() {
entry:
  %status = call i32 @pthread_key_create(ptr @lathe.key, ptr @lathe.endThread)
  %isMade = icmp eq i32 %status, 0
  br i1 %isMade, label %done, label %fail
fail:
  call void @llvm.trap()
  unreachable
done:
  ret void
}

define internal void @lathe.freeKey() {
  %key = load i64, ptr @lathe.key
  call i32 @pthread_key_delete(i64 %key)
  ret void
}

define internal ptr @lathe.getBlock() {
entry:
  %key = load i64, ptr @lathe.key
  %isMade = icmp ne i64 %key, -1
  br i1 %isMade, label %get, label %none
get:
  %block = call ptr @pthread_getspecific(i64 %key)
  ret ptr %block
none:
  ret ptr null
}

define internal void @lathe.setBlock(ptr %block) {
  %key = load i64, ptr @lathe.key
  call i32 @pthread_setspecific(i64 %key, ptr %block)
  ret void
}
