; Counts that are the same but for a first lane of poison are not all that of the first lane.
define i32 @shifted(<4 x i32> %x, i32 %n) noinline {
  %first = insertelement <4 x i32> poison, i32 %n, i64 0
  %all = shufflevector <4 x i32> %first, <4 x i32> poison, <4 x i32> zeroinitializer
  %counts = add <4 x i32> %all, <i32 poison, i32 3, i32 3, i32 3>
  %shifted = shl <4 x i32> %x, %counts
  %lane = extractelement <4 x i32> %shifted, i64 1
  ret i32 %lane
}

define i32 @main() {
  %lane = call i32 @shifted(<4 x i32> splat (i32 1), i32 2)
  %wrong = icmp ne i32 %lane, 32
  %status = zext i1 %wrong to i32
  ret i32 %status
}
