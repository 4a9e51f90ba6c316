; A byval argument is copied, a tail call no longer is one, and a million dynamic allocas fit the stack.
; passes: always-inline
; want: @llvm.stackrestore
; want: @llvm.lifetime.end
; gone: tail call
; gone: @scribble(
@size = global i32 4096

define void @set(ptr %p) noinline {
  store i32 9, ptr %p
  ret void
}

define internal void @scribble(ptr byval(i32) %p, ptr %q) alwaysinline {
  %n = load i32, ptr @size
  %buffer = alloca i8, i32 %n
  call void @set(ptr %buffer)
  call void @set(ptr %p)
  tail call void @set(ptr %q)
  ret void
}

define i32 @main() {
entry:
  %kept = alloca i32
  %other = alloca i32
  store i32 0, ptr %kept
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @scribble(ptr byval(i32) %kept, ptr %other)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1000000
  br i1 %more, label %loop, label %exit
exit:
  %r = load i32, ptr %kept
  ret i32 %r
}
