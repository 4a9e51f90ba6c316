; The half of the linking test that may become a shared library. Each check_ function returns 1.
$shared_inline = comdat any

@library_data = global i32 11
@"promised,data" = dso_local global i32 12
@"replaced;" = weak global i32 1
@tentative = common global i32 0
@program_data = external global i32
@absent = extern_weak global i32
@"odd name" = internal global i32 13
@"$money" = hidden global i32 14
@"%a,b;\22c" = global i32 15
@rip = internal global i32 16
@data_alias = alias i32, ptr @library_data

@general = thread_local global i32 21
@"local,dynamic" = internal thread_local global [2 x i32] [i32 0, i32 22]
@private_thread = private thread_local global i32 0
@initial = thread_local(initialexec) global i32 23
@program_thread = external thread_local global i32

@order = global i32 0
@llvm.global_ctors = appending global [3 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @third, ptr null },
  { i32, ptr, ptr } { i32 1000, ptr @second, ptr null },
  { i32, ptr, ptr } { i32 200, ptr @first, ptr null }]

@one = private unnamed_addr constant [4 x i8] c"one\00"
@CPI0_0 = private unnamed_addr constant [4 x i8] c"two\00"
@relative = private unnamed_addr constant [2 x i32] [
  i32 trunc (i64 sub (i64 ptrtoint (ptr @one to i64), i64 ptrtoint (ptr @relative to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr @CPI0_0 to i64), i64 ptrtoint (ptr @relative to i64)) to i32)]
@relative_call = private constant i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @"program, function" to i64), i64 ptrtoint (ptr @relative_call to i64)) to i32)
@distances = private constant [2 x i32] [i32 0,
  i32 trunc (i64 sub (i64 ptrtoint (ptr blockaddress(@check_labels, %right) to i64), i64 ptrtoint (ptr blockaddress(@check_labels, %wrong) to i64)) to i32)]
@labels = private constant [2 x ptr] [ptr blockaddress(@check_labels, %wrong), ptr blockaddress(@check_labels, %middle)]

@chosen = dso_local ifunc i32 (), ptr @resolve
@function_alias = alias i32 (), ptr @promised_function

declare i32 @"program, function"()
declare i64 @strlen(ptr) nonlazybind
declare ptr @llvm.threadlocal.address.p0(ptr)

define internal void @note(i32 %digit) {
  %old = load i32, ptr @order
  %shifted = mul i32 %old, 10
  %new = add i32 %shifted, %digit
  store i32 %new, ptr @order
  ret void
}

define internal void @first() {
  call void @note(i32 1)
  ret void
}

define private void @second() {
  call void @note(i32 2)
  ret void
}

define internal void @third() cold {
  call void @note(i32 3)
  ret void
}

define dso_local i32 @promised_function() align 64 {
  ret i32 31
}

define internal ptr @resolve() {
  ret ptr @"odd function"
}

define internal i32 @"odd function"() {
  ret i32 32
}

define available_externally i32 @inlined_elsewhere() {
  ret i32 -1
}

; Both halves define it, each with a jump table and a constant that must go with the dropped copy.
define linkonce_odr double @shared_inline(i32 %x) comdat {
  switch i32 %x, label %other [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %e  i32 5, label %f]
a:
  ret double 1.5
b:
  ret double 2.5
c:
  ret double 3.5
d:
  ret double 4.5
e:
  ret double 5.5
f:
  ret double 6.5
other:
  ret double 1.5
}

define internal i1 @holds(ptr %p, i32 %want) {
  %got = load i32, ptr %p
  %same = icmp eq i32 %got, %want
  ret i1 %same
}

define i1 @check_data() {
  %a = call i1 @holds(ptr @"promised,data", i32 12)
  %b = call i1 @holds(ptr @"replaced;", i32 2)
  %c = call i1 @holds(ptr @program_data, i32 41)
  %d = call i1 @holds(ptr @tentative, i32 42)
  %e = call i1 @holds(ptr @"odd name", i32 13)
  %f = call i1 @holds(ptr @"$money", i32 14)
  %g = call i1 @holds(ptr @"%a,b;\22c", i32 15)
  %h = call i1 @holds(ptr @rip, i32 16)
  %i = icmp eq ptr @absent, null
  %ab = and i1 %a, %b
  %cd = and i1 %c, %d
  %ef = and i1 %e, %f
  %gh = and i1 %g, %h
  %abcd = and i1 %ab, %cd
  %efgh = and i1 %ef, %gh
  %most = and i1 %abcd, %efgh
  %all = and i1 %most, %i
  ret i1 %all
}

define i1 @check_threads() {
  %general = call ptr @llvm.threadlocal.address.p0(ptr @general)
  %a = call i1 @holds(ptr %general, i32 21)
  %b = call i1 @holds(ptr getelementptr (i32, ptr @"local,dynamic", i64 1), i32 22)
  %c = call i1 @holds(ptr @initial, i32 23)
  %d = call i1 @holds(ptr @program_thread, i32 43)
  store i32 24, ptr @private_thread
  %e = call i1 @holds(ptr @private_thread, i32 24)
  %ab = and i1 %a, %b
  %cd = and i1 %c, %d
  %abcd = and i1 %ab, %cd
  %all = and i1 %abcd, %e
  ret i1 %all
}

define i1 @check_calls() {
  %a = call i32 @promised_function()
  %b = call i32 @chosen()
  %c = call i32 @inlined_elsewhere()
  %distance = load i32, ptr @relative_call
  %callee = getelementptr i8, ptr @relative_call, i32 %distance
  %d = call i32 %callee()
  %length = call i64 @strlen(ptr @CPI0_0)
  %e = trunc i64 %length to i32
  %inline = call double @shared_inline(i32 %e)
  %f = fptosi double %inline to i32
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %ef = add i32 %e, %f
  %abcd = add i32 %ab, %cd
  %sum = add i32 %abcd, %ef
  %right = icmp eq i32 %sum, 159 ; 31 + 32 + 45 + 44 + 3 + 4
  ret i1 %right
}

define i1 @check_relative(i64 %one) {
  %entry = getelementptr i32, ptr @relative, i64 %one
  %distance = load i32, ptr %entry
  %string = getelementptr i8, ptr @relative, i32 %distance
  %right = call i1 @holds(ptr %string, i32 u0x6F7774)
  ret i1 %right
}

define i1 @check_labels(i64 %one) {
  %entry = getelementptr ptr, ptr @labels, i64 %one
  %label = load ptr, ptr %entry
  indirectbr ptr %label, [label %wrong, label %middle]
middle:
  %place = getelementptr i32, ptr @distances, i64 %one
  %distance = load i32, ptr %place
  %target = getelementptr i8, ptr blockaddress(@check_labels, %wrong), i32 %distance
  indirectbr ptr %target, [label %wrong, label %right]
wrong:
  ret i1 false
right:
  ret i1 true
}
