$shared = comdat any
@shared = linkonce_odr global i32 0, comdat
@llvm.global_ctors = appending global [4 x {i32, ptr, ptr}] [
  {i32, ptr, ptr} {i32 65535, ptr @first, ptr null}, {i32, ptr, ptr} {i32 65535, ptr @rare, ptr null},
  {i32, ptr, ptr} {i32 101, ptr @aligned, ptr null}, {i32, ptr, ptr} {i32 65535, ptr @initialise, ptr @shared}]
define void @first() { ret void }
define void @aligned() align 32 { ret void }
define void @rare() cold { ret void }
define internal void @initialise() comdat($shared) { ret void }
