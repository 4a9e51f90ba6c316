; The half of the linking test that is always in the executable. It prints the number of each check that fails.
$shared_inline = comdat any

@program_data = global i32 41
@tentative = global i32 42
@"replaced;" = global i32 2
@program_thread = thread_local global i32 43
@own_thread = dso_local thread_local global i32 46
@library_data = external global i32
@data_alias = external global i32
@general = external thread_local global i32
@order = external global i32
@set.first = internal constant i32 5, section "registry"
@set.second = internal constant i32 6, section "registry"
@__start_registry = external hidden constant i32
@__stop_registry = external hidden constant i32
@llvm.used = appending global [2 x ptr] [ptr @set.first, ptr @set.second], section "llvm.metadata"
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @finish, ptr null }]
@failed = private unnamed_addr constant [17 x i8] c"check %d failed\0A\00"
@BB0_1 = private unnamed_addr constant [5 x i8] c"done\00"

declare i1 @check_data()
declare i1 @check_threads()
declare i1 @check_calls()
declare i1 @check_relative(i64)
declare i1 @check_labels(i64)
declare i32 @function_alias()
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare i32 @backtrace(ptr, i32)

define i32 @"program, function"() {
  ret i32 44
}

define i32 @inlined_elsewhere() {
  ret i32 45
}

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

define internal void @finish() {
  call i32 @puts(ptr @BB0_1)
  ret void
}

define internal void @expect(i32 %number, i1 %passed) {
  br i1 %passed, label %end, label %report
report:
  call i32 (ptr, ...) @printf(ptr @failed, i32 %number)
  br label %end
end:
  ret void
}

define internal void @expect_equal(i32 %number, i32 %got, i32 %want) {
  %same = icmp eq i32 %got, %want
  call void @expect(i32 %number, i1 %same)
  ret void
}

; Counts the frames that the unwinder finds, from that many calls further down.
define internal i32 @frames(i32 %depth) uwtable {
  %buffer = alloca [32 x ptr]
  %bottom = icmp eq i32 %depth, 0
  br i1 %bottom, label %count, label %descend
descend:
  %less = sub i32 %depth, 1
  %deeper = notail call i32 @frames(i32 %less)
  ret i32 %deeper
count:
  %found = notail call i32 @backtrace(ptr %buffer, i32 32)
  ret i32 %found
}

define i32 @main() {
  %data = call i1 @check_data()
  call void @expect(i32 1, i1 %data)
  %threads = call i1 @check_threads()
  call void @expect(i32 2, i1 %threads)
  %calls = call i1 @check_calls()
  call void @expect(i32 3, i1 %calls)
  %relative = call i1 @check_relative(i64 1)
  call void @expect(i32 4, i1 %relative)
  %labels = call i1 @check_labels(i64 1)
  call void @expect(i32 5, i1 %labels)

  %order = load i32, ptr @order
  call void @expect_equal(i32 6, i32 %order, i32 123)
  store volatile i32 99, ptr @library_data
  %aliased = load volatile i32, ptr @data_alias
  call void @expect_equal(i32 7, i32 %aliased, i32 99)
  %called = call i32 @function_alias()
  call void @expect_equal(i32 8, i32 %called, i32 31)
  %general = load i32, ptr @general
  call void @expect_equal(i32 9, i32 %general, i32 21)
  %own = load i32, ptr @own_thread
  call void @expect_equal(i32 10, i32 %own, i32 46)

  %start = ptrtoint ptr @__start_registry to i32
  %stop = ptrtoint ptr @__stop_registry to i32
  %size = sub i32 %stop, %start
  call void @expect_equal(i32 11, i32 %size, i32 8)

  %shallow = call i32 @frames(i32 0)
  %deep = call i32 @frames(i32 5)
  %more = sub i32 %deep, %shallow
  call void @expect_equal(i32 12, i32 %more, i32 5)

  %inline = call double @shared_inline(i32 %more)
  %whole = fptosi double %inline to i32
  call void @expect_equal(i32 13, i32 %whole, i32 6)
  ret i32 0
}
