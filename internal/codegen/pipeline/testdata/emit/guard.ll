; Arrays lie nearest the guard, which is checked before a throw.
declare void @use(ptr, ptr, ptr)
declare void @throw() noreturn
define void @f() sspstrong {
  %large = alloca [16 x i8]
  %record = alloca { ptr, i64, i64 }
  %small = alloca [4 x i8]
  call void @use(ptr %large, ptr %small, ptr %record)
  call void @throw()
  unreachable
}
