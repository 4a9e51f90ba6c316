; A section that a pragma names for zeros takes no room. LLVM's tools read some sections from the file.
@big = global [1000 x i8] zeroinitializer "bss-section"=".mybss"
@plain = global [8 x i8] zeroinitializer, section ".mine"
@device = private constant [4 x i8] c"abcd", section ".llvm.offloading", align 8, !exclude !{}
@coverage = private constant i32 1, section "__llvm_covmap"
@bitcode = private constant [2 x i8] c"BC", section ".llvmbc"
@kept = global i8 1
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
