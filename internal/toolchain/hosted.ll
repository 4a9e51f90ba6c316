; The start of a program that uses the C library.

declare i32 @__libc_start_main(ptr, i32, ptr, ptr, ptr, ptr, ptr)

define hidden void @lathe.start(ptr %stack, ptr %loaderExit) {
  %argc = load i32, ptr %stack
  %argv = getelementptr ptr, ptr %stack, i64 1
  call i32 @__libc_start_main(ptr @lathe.main, i32 %argc, ptr %argv, ptr @lathe.initialize, ptr null, ptr %loaderExit, ptr %stack)
  unreachable
}

; Given this function, the C library leaves the constructors to it.
define internal void @lathe.initialize(i32 %argc, ptr %argv, ptr %environment) {
  call void @lathe.prepare()
  call void @lathe.construct(ptr @__init_array_start, ptr @__init_array_end, i32 %argc, ptr %argv, ptr %environment)
  ret void
}

; Another file may replace this.
define weak hidden void @lathe.prepare() {
  ret void
}
