; A sanitiser's trap keeps its kind, and passes it to a trap function.
define void @plain() nounwind {
  call void @llvm.ubsantrap(i8 12)
  unreachable
}
define void @named() nounwind {
  call void @llvm.ubsantrap(i8 12) "trap-func-name"="report"
  unreachable
}
