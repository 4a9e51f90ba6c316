; The @lathe.flush of streams.ll, for glibc.

declare void @_IO_list_lock()
declare void @_IO_list_unlock()
declare ptr @_IO_iter_begin()
declare ptr @_IO_iter_next(ptr)
declare ptr @_IO_iter_file(ptr)
declare i64 @__fpending(ptr)
declare i32 @fflush_unlocked(ptr)
declare i32 @ftrylockfile(ptr)
declare void @funlockfile(ptr)

; fflush(NULL) would wait for a thread that is blocked reading. Whoever has locked a stream flushes it later.
define void @lathe.flush() {
entry:
  call void @_IO_list_lock()
  %first = call ptr @_IO_iter_begin()
  br label %test
test:
  %place = phi ptr [%first, %entry], [%next, %advance]
  %more = icmp ne ptr %place, null
  br i1 %more, label %examine, label %done
examine:
  %stream = call ptr @_IO_iter_file(ptr %place)
  %pending = call i64 @__fpending(ptr %stream)
  %isClean = icmp eq i64 %pending, 0
  br i1 %isClean, label %advance, label %lock
lock:
  %status = call i32 @ftrylockfile(ptr %stream)
  %isBusy = icmp ne i32 %status, 0
  br i1 %isBusy, label %advance, label %flush
flush:
  call i32 @fflush_unlocked(ptr %stream)
  call void @funlockfile(ptr %stream)
  br label %advance
advance:
  %next = call ptr @_IO_iter_next(ptr %place)
  br label %test
done:
  call void @_IO_list_unlock()
  ret void
}
