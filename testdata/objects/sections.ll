; The section that each kind of variable goes to.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

$group = comdat any
$nameless = comdat any
$every = comdat nodeduplicate

@data = global i32 1
@bss = global i32 0
@local.bss = internal global [100 x i8] zeroinitializer
@huge = global [6000000000 x i8] zeroinitializer
@common = common global [3 x i64] zeroinitializer, align 32
@rodata = constant i32 1
@zero.rodata = constant [100 x i8] zeroinitializer
@relro = constant ptr @data
@tdata = thread_local global i32 1
@tbss = thread_local(initialexec) global i64 0
@thread.constant = thread_local constant i32 2
@string = internal unnamed_addr constant [3 x i8] c"ab\00"
@empty.string = internal unnamed_addr constant [1 x i8] zeroinitializer
@aligned.string = internal unnamed_addr constant [3 x i8] c"cd\00", align 16
@wide.string = internal unnamed_addr constant [3 x i32] [i32 256, i32 1, i32 0]
@inner.zero = internal unnamed_addr constant [5 x i8] c"a\00bc\00"
@significant = internal constant [3 x i8] c"ab\00"
@cst8 = internal unnamed_addr constant double 1.0
@cst32 = internal unnamed_addr constant <4 x i64> splat (i64 1)
@named = global i32 0, section "mine"
@named.too = global i64 1, section "mine", align 1
@named.constant = constant i32 1, section "my constants"
@named.bss = global i32 0, section ".bss.mine"
@note = constant i32 1, section ".note.mine"
@pragma = global i32 0 "bss-section"=".bss.chosen"
@group = linkonce_odr global i32 1, comdat
@member = linkonce_odr global i32 0, comdat($group)
@in.nameless = weak_odr constant i32 1, comdat($nameless)
@every = global i32 1, comdat
@kept = internal global i32 3
@compiler.kept = internal global i32 4
@follower = global i32 1, section "followers", !associated !0
@annotation = private constant i8 1, section "llvm.metadata"
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
@llvm.compiler.used = appending global [1 x ptr] [ptr @compiler.kept], section "llvm.metadata"

!0 = !{ptr @data}
