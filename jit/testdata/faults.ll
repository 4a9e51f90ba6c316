source_filename = "query.sql"

@constant = constant i64 1

define i64 @load(ptr %p) !dbg !3 {
  %v = load volatile i64, ptr %p, !dbg !4
  ret i64 %v, !dbg !5
}

define i64 @overwrite(ptr %p) {
  store volatile i64 2, ptr @constant
  ret i64 0
}

define i64 @nested(ptr %p) {
  %v = call i64 @inner(ptr %p)
  %w = add i64 %v, 1
  ret i64 %w
}

define internal i64 @inner(ptr %p) noinline {
  %v = load volatile i64, ptr %p
  ret i64 %v
}

define i64 @divide(ptr %p) {
  %d = ptrtoint ptr %p to i64
  %q = sdiv i64 100, %d
  ret i64 %q
}

define i64 @trap(ptr %p) {
  call void @llvm.trap()
  unreachable
}

define i64 @unreached(ptr %p) {
  unreachable
}

define i64 @breakpoint(ptr %p) {
  call void @llvm.debugtrap()
  ret i64 0
}

define i64 @copy(ptr %p) {
  %buffer = alloca [100 x i8]
  %number = ptrtoint ptr %p to i64
  %n = add i64 %number, 100
  call void @llvm.memcpy(ptr %buffer, ptr %p, i64 %n, i1 false)
  %v = load volatile i64, ptr %buffer
  ret i64 %v
}

define i64 @recurse(ptr %p) {
  %slot = alloca i64
  %v = call i64 @recurse(ptr %slot)
  store volatile i64 %v, ptr %slot
  ret i64 %v
}

; These two would step over a guard page if they did not probe.
define i64 @hugeFrame(ptr %p) {
  %buffer = alloca [400000000 x i8]
  store volatile i64 1, ptr %buffer
  %v = call i64 @hugeFrame(ptr %buffer)
  ret i64 %v
}

define i64 @hugeAlloca(ptr %p) {
  %number = ptrtoint ptr %p to i64
  %n = add i64 %number, 40000000000
  %buffer = alloca i8, i64 %n
  store volatile i64 1, ptr %buffer
  ret i64 0
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "query.sql", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "load", file: !1, line: 10, type: !6, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 12, scope: !3)
!5 = !DILocation(line: 13, scope: !3)
!6 = !DISubroutineType(types: !{})
