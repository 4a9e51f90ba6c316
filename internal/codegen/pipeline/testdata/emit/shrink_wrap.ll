; An early exit has no frame. But once a slot's address is taken, the frame outlives every load through a pointer.
declare void @fill(ptr)
define i8 @early_exit(ptr %given) nounwind {
entry:
  %buffer = alloca [256 x i8]
  %none = icmp eq ptr %given, null
  br i1 %none, label %own, label %join
own:
  call void @fill(ptr %buffer)
  br label %join
join:
  %p = phi ptr [ %buffer, %own ], [ %given, %entry ]
  %odd = ptrtoint ptr %p to i8
  ret i8 %odd
}
define i8 @reads_local(ptr %given) nounwind {
entry:
  %buffer = alloca [256 x i8]
  %none = icmp eq ptr %given, null
  br i1 %none, label %own, label %join
own:
  call void @fill(ptr %buffer)
  br label %join
join:
  %p = phi ptr [ %buffer, %own ], [ %given, %entry ]
  %v = load i8, ptr %p
  ret i8 %v
}
