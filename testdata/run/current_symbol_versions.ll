; glibc has two versions of realpath, and only the current one takes a null buffer.
@root = private constant [2 x i8] c"/\00"
@pointer = global ptr @realpath

declare ptr @realpath(ptr, ptr)

define i32 @main() {
  %direct = call ptr @realpath(ptr @root, ptr null)
  %function = load volatile ptr, ptr @pointer
  %indirect = call ptr %function(ptr @root, ptr null)
  %a = icmp eq ptr %direct, null
  %b = icmp eq ptr %indirect, null
  %failed = or i1 %a, %b
  %status = zext i1 %failed to i32
  ret i32 %status
}
