; Each call of @nest has two roots. The one with a description must come first.
@tag = constant i32 1000
declare void @visit()

define ptr @nest(i64 %depth) gc "shadow-stack" {
entry:
  %plain = alloca ptr
  %tagged = alloca ptr
  call void @llvm.gcroot(ptr %plain, ptr null)
  call void @llvm.gcroot(ptr %tagged, ptr @tag)
  %object = inttoptr i64 %depth to ptr
  call void @llvm.gcwrite(ptr %object, ptr null, ptr %tagged)
  %deepest = icmp eq i64 %depth, 1
  br i1 %deepest, label %collect, label %deeper
deeper:
  %less = sub i64 %depth, 1
  %inner = tail call ptr @nest(i64 %less)
  br label %exit
collect:
  tail call void @visit()
  br label %exit
exit:
  %moved = call ptr @llvm.gcread(ptr null, ptr %tagged)
  ret ptr %moved
}
