; Comparisons with short strings and searches of them need no call, and agree with the library on every pair of bytes.
; A local copy of a string is the string.
; passes: default<O2>
; gone: %whole = call
; gone: %in = call
; gone: %at = call
; want: ret i32 77
; want: alloca [3 x i8], align 32
@ab = private constant [3 x i8] c"a\E9\00"
declare i32 @strcmp(ptr, ptr)
declare i32 @strncmp(ptr, ptr, i64)
declare ptr @strchr(ptr, i32)
declare ptr @memchr(ptr, i32, i64)

define i32 @copied() {
  %local = alloca [3 x i8], align 16
  call void @llvm.memcpy.p0.p0.i64(ptr %local, ptr @ab, i64 3, i1 false)
  %order = call i32 @strcmp(ptr %local, ptr @ab)
  %r = add i32 %order, 77
  ret i32 %r
}

define void @needsAlignment(ptr %reader) {
  %local = alloca [3 x i8], align 32
  call void @llvm.memcpy.p0.p0.i64(ptr %local, ptr @ab, i64 3, i1 false)
  call void %reader(ptr readonly captures(none) %local)
  ret void
}

define internal i1 @unlike(i32 %x, i32 %y) {
  %first = call i32 @llvm.scmp.i32.i32(i32 %x, i32 0)
  %second = call i32 @llvm.scmp.i32.i32(i32 %y, i32 0)
  %r = icmp ne i32 %first, %second
  ret i1 %r
}

define i1 @fails(ptr %s, i32 %c) noinline {
  %whole = call i32 @strcmp(ptr %s, ptr @ab)
  %whole.want = call i32 @strcmp(ptr %s, ptr @ab) nobuiltin
  %a = call i1 @unlike(i32 %whole, i32 %whole.want)
  %part = call i32 @strncmp(ptr %s, ptr @ab, i64 2)
  %part.want = call i32 @strncmp(ptr %s, ptr @ab, i64 2) nobuiltin
  %b = call i1 @unlike(i32 %part, i32 %part.want)
  %at = call ptr @strchr(ptr @ab, i32 %c)
  %at.want = call ptr @strchr(ptr @ab, i32 %c) nobuiltin
  %absent = icmp eq ptr %at, null
  %absent.want = icmp eq ptr %at.want, null
  %d = xor i1 %absent, %absent.want
  %in = call ptr @memchr(ptr @ab, i32 %c, i64 2)
  %in.want = call ptr @memchr(ptr @ab, i32 %c, i64 2) nobuiltin
  %found = icmp ne ptr %in, null
  %found.want = icmp ne ptr %in.want, null
  %e = xor i1 %found, %found.want
  %ab = or i1 %a, %b
  %de = or i1 %d, %e
  %r = or i1 %ab, %de
  ret i1 %r
}

define i32 @main() {
entry:
  %s = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %again ]
  store i32 %i, ptr %s
  %failed = call i1 @fails(ptr %s, i32 %i)
  br i1 %failed, label %exit, label %again
again:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 131072
  br i1 %more, label %loop, label %exit
exit:
  %status = zext i1 %failed to i32
  ret i32 %status
}
