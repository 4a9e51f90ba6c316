; passes: instsimplify,globaldce
; want: ret i16 7
; want: call void @mayLoop()
; want: @partner =
; want: load i16, ptr @replaceable
; gone: @table
; gone: @ping
; gone: @pure
; gone: phi
; gone: alloca
$group = comdat any
@table = private constant { i8, [2 x i16] } { i8 1, [2 x i16] [i16 6, i16 7] }
@replaceable = weak constant i16 1
@group = linkonce_odr global i16 0, comdat
@partner = linkonce_odr global i16 0, comdat($group)
@ping = internal global ptr @pong
@pong = internal global ptr @ping
declare void @pure() memory(none) nounwind willreturn
declare void @mayLoop() memory(none) nounwind

define i16 @f(i1 %c) {
entry:
  %slot = alloca i8
  call void @llvm.lifetime.start.p0(ptr %slot)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  call void @pure()
  call void @mayLoop()
  br i1 %c, label %loop, label %exit
exit:
  %unknown = load i16, ptr @replaceable
  store i16 %unknown, ptr @group
  %p = getelementptr { i8, [2 x i16] }, ptr @table, i64 0, i32 1, i32 1
  %r = load i16, ptr %p
  ret i16 %r
}
