; Thread-local variables, as package inmemory lays them out. It needs handlers.ll, and the system's part for the key.
;
; Each thread's block is made when it is first needed. It holds the list of the thread's destructors, and then a copy
; of the template at the same distance from a multiple of the greatest alignment.

@__start_TEMPLATE = extern_weak global i8
@__stop_TEMPLATE = extern_weak global i8
@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 0, ptr @lathe.makeKey, ptr null}]
@llvm.global_dtors = appending global [2 x {i32, ptr, ptr}] [
  {i32, ptr, ptr} {i32 0, ptr @lathe.freeKey, ptr null}, {i32, ptr, ptr} {i32 65535, ptr @lathe.destroyOwn, ptr null}]

declare ptr @memcpy(ptr, ptr, i64)

; Takes a descriptor, whose third word points into the template.
define weak hidden ptr @_tlv_bootstrap(ptr %descriptor) {
  %block = call ptr @lathe.ownBlock()
  %field = getelementptr ptr, ptr %descriptor, i64 2
  %original = load ptr, ptr %field
  %variable = call ptr @lathe.copyOf(ptr %original, ptr %block)
  ret ptr %variable
}

define internal ptr @lathe.copyOf(ptr %original, ptr %block) {
  %room = getelementptr ptr, ptr %block, i64 1
  %from = ptrtoint ptr %room to i64
  %start = ptrtoint ptr @__start_TEMPLATE to i64
  %distance = sub i64 %start, %from
  %padding = urem i64 %distance, MAX_ALIGN
  %address = ptrtoint ptr %original to i64
  %offset = sub i64 %address, %start
  %copy = getelementptr i8, ptr %room, i64 %padding
  %variable = getelementptr i8, ptr %copy, i64 %offset
  ret ptr %variable
}

define internal ptr @lathe.ownBlock() {
entry:
  %known = call ptr @lathe.getBlock()
  %isNew = icmp eq ptr %known, null
  br i1 %isNew, label %allocate, label %found
found:
  ret ptr %known
allocate:
  %start = ptrtoint ptr @__start_TEMPLATE to i64
  %stop = ptrtoint ptr @__stop_TEMPLATE to i64
  %size = sub i64 %stop, %start
  %padded = add i64 %size, MAX_ALIGN
  %total = add i64 %padded, 8
  %block = call ptr @malloc(i64 %total)
  store volatile ptr null, ptr %block ; which faults if there is no memory
  %copy = call ptr @lathe.copyOf(ptr @__start_TEMPLATE, ptr %block)
  call ptr @memcpy(ptr %copy, ptr @__start_TEMPLATE, i64 %size)
  call void @lathe.setBlock(ptr %block)
  ret ptr %block
}

@_tlv_atexit = weak hidden alias i32 (ptr, ptr), ptr @__cxa_thread_atexit

define weak hidden i32 @__cxa_thread_atexit(ptr %destructor, ptr %object) {
  %block = call ptr @lathe.ownBlock()
  %status = call i32 @lathe.addHandler(ptr %block, ptr %destructor, ptr %object)
  ret i32 %status
}

; The system calls this as a thread ends. A destructor may still use the block's variables.
define internal void @lathe.endThread(ptr %block) {
  call void @lathe.setBlock(ptr %block)
  call void @lathe.runHandlers(ptr %block)
  call void @lathe.setBlock(ptr null)
  call void @free(ptr %block)
  ret void
}

; The thread that exits, or closes the module, destroys its own variables along with the static ones.
define internal void @lathe.destroyOwn() {
entry:
  %block = call ptr @lathe.getBlock()
  %isAbsent = icmp eq ptr %block, null
  br i1 %isAbsent, label %done, label %destroy
destroy:
  call void @lathe.runHandlers(ptr %block)
  br label %done
done:
  ret void
}
