; The load runs only in the last iteration, whose scope parts it from the store. The first one did store to the cell.
@cells = global [4 x i32] zeroinitializer
@pointer = global ptr @cells

define internal i32 @last(ptr %cell, ptr %row, i64 %n) noinline {
entry:
  store i32 5, ptr %cell
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %seen = phi i32 [ 0, %entry ], [ %latest, %latch ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %target = getelementptr i32, ptr %row, i64 %i
  store i32 9, ptr %target, !noalias !0
  %again = icmp ult i64 %i, %n
  br i1 %again, label %latch, label %read
read:
  %x = load i32, ptr %cell, !alias.scope !0
  br label %latch
latch:
  %latest = phi i32 [ %seen, %loop ], [ %x, %read ]
  %next = add i64 %i, 1
  %more = icmp ule i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %latest
}

define i32 @main() {
  %cell = load volatile ptr, ptr @pointer
  %row = load volatile ptr, ptr @pointer
  %zero = load volatile i32, ptr @cells
  %wide = zext i32 %zero to i64
  %n = add i64 %wide, 2
  %got = call i32 @last(ptr %cell, ptr %row, i64 %n)
  %status = xor i32 %got, 9
  ret i32 %status
}

declare void @llvm.experimental.noalias.scope.decl(metadata)

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
