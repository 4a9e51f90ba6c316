; A store is dead if narrower ones overwrite all its bytes before any is read.
; passes: dse
; gone: store i64 1,
; want: store i64 2,
; want: store i64 3,
; want: store i64 4,

define void @covered(ptr %p) {
  store i64 1, ptr %p
  %high = getelementptr i8, ptr %p, i64 4
  store i32 0, ptr %high
  store i32 0, ptr %p
  ret void
}

define void @gap(ptr %p) {
  store i64 2, ptr %p
  %high = getelementptr i8, ptr %p, i64 3
  store i32 0, ptr %high
  store i32 0, ptr %p
  ret void
}

define i32 @read(ptr %p, ptr %q) {
  store i64 3, ptr %p
  %high = getelementptr i8, ptr %p, i64 4
  store i32 0, ptr %high
  %x = load i32, ptr %q
  store i32 0, ptr %p
  ret i32 %x
}

define void @halfOnEachPath(ptr %p, i1 %c) {
  store i64 4, ptr %p
  br i1 %c, label %low, label %high
low:
  store i32 0, ptr %p
  ret void
high:
  %q = getelementptr i8, ptr %p, i64 4
  store i32 0, ptr %q
  ret void
}
