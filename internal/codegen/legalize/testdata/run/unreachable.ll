; Unreachable blocks may refer to themselves, and code behind llvm.is.constant may not even link.
declare void @undefined_symbol()
@input = global i96 -5

define i96 @pick(i96 %x) {
entry:
  %known = call i1 @llvm.is.constant.i96(i96 %x)
  br i1 %known, label %constant, label %join
constant:
  call void @undefined_symbol()
  br label %join
dead:
  %self = add i96 %self, 1
  %pair = insertvalue {i96, i1} %pair, i96 %self, 0
  br i1 true, label %dead, label %join
join:
  %v = phi i96 [%self, %dead], [0, %constant], [%x, %entry]
  ret i96 %v
}

define i32 @main() {
  %x = load volatile i96, ptr @input
  %v = call i96 @pick(i96 %x)
  %sum = add i96 %v, 5
  %bad = icmp ne i96 %sum, 0
  %status = zext i1 %bad to i32
  ret i32 %status
}
