; The offset of llvm.eh.dwarf.cfa need not be a constant.
define i64 @distance(i32 %offset) noinline {
  %base = call ptr @llvm.eh.dwarf.cfa(i32 0)
  %moved = call ptr @llvm.eh.dwarf.cfa(i32 %offset)
  %from = ptrtoint ptr %base to i64
  %to = ptrtoint ptr %moved to i64
  %distance = sub i64 %to, %from
  ret i64 %distance
}

define i32 @main() {
  %distance = call i64 @distance(i32 -24)
  %wrong = icmp ne i64 %distance, -24
  %status = zext i1 %wrong to i32
  ret i32 %status
}
