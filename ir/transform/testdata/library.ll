; What the C library does is known, unless a call is nobuiltin. A fortified copy keeps its check where that may fail.
; passes: default<O2>
; want: ret i64 5
; want: call i64 @strlen(ptr @other)
; want: @__memcpy_chk(ptr %buffer, ptr %from, i64 %n, i64 16)
; want: ret i32 3
; gone: @malloc
; gone: llvm.objectsize
@text = private constant [6 x i8] c"hello\00"
@other = private constant [3 x i8] c"hi\00"
declare i64 @strlen(ptr)
declare ptr @malloc(i64)
declare void @free(ptr)
declare ptr @__memcpy_chk(ptr, ptr, i64, i64)
declare void @use(ptr)

define i64 @length() {
  %n = call i64 @strlen(ptr @text)
  ret i64 %n
}

define i64 @forbidden() {
  %n = call i64 @strlen(ptr @other) nobuiltin
  ret i64 %n
}

define i32 @boxed() {
  %box = call ptr @malloc(i64 4)
  store i32 3, ptr %box
  %v = load i32, ptr %box
  call void @free(ptr %box)
  ret i32 %v
}

define internal void @fortified(ptr %to, ptr %from, i64 %n) alwaysinline {
  %room = call i64 @llvm.objectsize.i64.p0(ptr %to, i1 false, i1 true, i1 false)
  call ptr @__memcpy_chk(ptr %to, ptr %from, i64 %n, i64 %room)
  ret void
}

define void @copy(ptr %from, i64 %n) {
  %buffer = alloca [16 x i8]
  call void @fortified(ptr %buffer, ptr %from, i64 %n)
  call void @use(ptr %buffer)
  ret void
}
