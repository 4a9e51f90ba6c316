; Constants that need relocations, and differences that need none.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@outside = external global i32
@maybe = extern_weak global i32
@hidden.outside = external hidden global i32
@array = global [4 x { i32, i64 }] zeroinitializer
@mine = internal global i32 1
@text = private unnamed_addr constant [6 x i8] c"hello\00"
@more = private unnamed_addr constant [6 x i8] c"world\00"
@spare = available_externally global i32 5
declare void @function()

@pointers = global [7 x ptr] [ptr @outside, ptr @maybe, ptr null, ptr @mine, ptr @function, ptr @hidden.outside, ptr @spare]
@strings = global [3 x ptr] [ptr @text, ptr @more, ptr getelementptr (i8, ptr @more, i64 2)]
@field = global ptr getelementptr ([4 x { i32, i64 }], ptr @array, i64 0, i64 2, i32 1)
@before = global ptr getelementptr (i32, ptr @outside, i32 -3)
@integer = global i64 add (i64 ptrtoint (ptr @outside to i64), i64 4294967296)
@narrow = global i32 ptrtoint (ptr @outside to i32)
@round.trip = global ptr inttoptr (i64 sub (i64 ptrtoint (ptr @mine to i64), i64 1) to ptr)
@lanes = global <2 x ptr> <ptr @mine, ptr @outside>
@unaligned = global <{ i8, ptr }> <{ i8 1, ptr @mine }>
@no.cfi = global ptr no_cfi @function
@self = constant ptr @self
@within = global i64 sub (i64 ptrtoint (ptr getelementptr (i8, ptr @array, i64 12) to i64), i64 ptrtoint (ptr @array to i64))

@first = internal constant i32 1, section "pair"
@second = internal constant i32 2, section "pair"
@between = constant i16 trunc (i64 sub (i64 ptrtoint (ptr @first to i64), i64 ptrtoint (ptr @second to i64)) to i16)

@relative = internal constant [3 x i32] [
  i32 trunc (i64 sub (i64 ptrtoint (ptr @mine to i64), i64 ptrtoint (ptr @relative to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr @more to i64), i64 ptrtoint (ptr @relative to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @function to i64), i64 ptrtoint (ptr getelementptr (i8, ptr @relative, i64 4) to i64)) to i32)]
@far = constant i64 sub (i64 ptrtoint (ptr @outside to i64), i64 ptrtoint (ptr @far to i64))
