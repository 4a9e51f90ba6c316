; The intrinsics that tell of the frame, the thread and the processor. Each check sets a bit of the status.
@local = thread_local global i64 5

define i1 @frame() noinline "frame-pointer"="all" {
  %frame = call ptr @llvm.frameaddress(i32 0)
  %return = call ptr @llvm.returnaddress(i32 0)
  %slot = call ptr @llvm.addressofreturnaddress()
  %above = getelementptr i8, ptr %frame, i64 8
  %stored = load ptr, ptr %slot
  %a = icmp ne ptr %above, %slot
  %b = icmp ne ptr %stored, %return
  %wrong = or i1 %a, %b
  ret i1 %wrong
}

define i1 @stack() noinline {
  %saved = call ptr @llvm.stacksave()
  %address = call ptr @llvm.stackaddress()
  %read = call i64 @llvm.read_register(metadata !0)
  %again = call i64 @llvm.read_volatile_register(metadata !0)
  %offset = call i64 @llvm.get.dynamic.area.offset()
  %number = ptrtoint ptr %saved to i64
  %sum = add i64 %again, %offset
  %a = icmp ne ptr %saved, %address
  %b = icmp ne i64 %number, %read
  %c = icmp ne i64 %number, %sum
  %ab = or i1 %a, %b
  %wrong = or i1 %ab, %c
  ret i1 %wrong
}

; The thread's block starts with its own address.
define i1 @thread() noinline {
  %thread = call ptr @llvm.thread.pointer()
  %self = load ptr, ptr %thread
  %address = call ptr @llvm.threadlocal.address(ptr @local)
  %five = load i64, ptr %address
  %a = icmp ne ptr %thread, %self
  %b = icmp ne i64 %five, 5
  %wrong = or i1 %a, %b
  ret i1 %wrong
}

define i1 @processor() noinline {
  %cycles = call i64 @llvm.readcyclecounter()
  %steady = call i64 @llvm.readsteadycounter()
  %rounding = call i32 @llvm.flt.rounds()
  %a = icmp eq i64 %cycles, 0
  %b = icmp ne i64 %steady, 0
  %c = icmp ne i32 %rounding, 1
  %ab = or i1 %a, %b
  %wrong = or i1 %ab, %c
  ret i1 %wrong
}

define void @jump(ptr %buffer) noinline {
  call void @llvm.eh.sjlj.longjmp(ptr %buffer)
  unreachable
}

define i1 @jumps(i64 %kept) noinline {
entry:
  %buffer = alloca [5 x ptr]
  %frame = call ptr @llvm.frameaddress(i32 0)
  store ptr %frame, ptr %buffer
  %stack = call ptr @llvm.stacksave()
  %third = getelementptr ptr, ptr %buffer, i64 2
  store ptr %stack, ptr %third
  %second = call i32 @llvm.eh.sjlj.setjmp(ptr %buffer)
  %isFirst = icmp eq i32 %second, 0
  br i1 %isFirst, label %first, label %back
first:
  call void @jump(ptr %buffer)
  ret i1 true
back:
  %wrong = icmp ne i64 %kept, 77
  ret i1 %wrong
}

define i32 @main() {
  %a = call i1 @frame()
  %b = call i1 @stack()
  %c = call i1 @thread()
  %d = call i1 @processor()
  %e = call i1 @jumps(i64 77)
  %v0 = insertelement <5 x i1> poison, i1 %a, i64 0
  %v1 = insertelement <5 x i1> %v0, i1 %b, i64 1
  %v2 = insertelement <5 x i1> %v1, i1 %c, i64 2
  %v3 = insertelement <5 x i1> %v2, i1 %d, i64 3
  %v4 = insertelement <5 x i1> %v3, i1 %e, i64 4
  %bits = bitcast <5 x i1> %v4 to i5
  %status = zext i5 %bits to i32
  ret i32 %status
}

!0 = !{!"rsp"}
