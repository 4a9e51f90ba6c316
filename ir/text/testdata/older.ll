; Forms from clang 15 to 21, which are brought up to date as they are read.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

declare void @llvm.lifetime.start.p0(i64 immarg, ptr nocapture)
declare <2 x i32> @llvm.masked.load.v2i32.p0(ptr, i32 immarg, <2 x i1>, <2 x i32>)
declare void @llvm.masked.store.v2i32.p0(<2 x i32>, ptr, i32 immarg, <2 x i1>)
declare void @llvm.dbg.declare(metadata, metadata, metadata)
declare i64 @length(ptr nocapture readonly) #0
declare void @pure() readnone
declare void @log(ptr) inaccessiblemem_or_argmemonly writeonly

define void @f(<2 x i1> %mask) !dbg !3 {
  %p = alloca <2 x i32>
  call void @llvm.dbg.declare(metadata ptr %p, metadata !4, metadata !DIExpression()), !dbg !5
  call void @llvm.lifetime.start.p0(i64 8, ptr nonnull %p), !dbg !5
  %v = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr %p, i32 4, <2 x i1> %mask, <2 x i32> poison)
  call void @llvm.masked.store.v2i32.p0(<2 x i32> %v, ptr %p, i32 8, <2 x i1> %mask)
  ret void
}

attributes #0 = { argmemonly nounwind readonly }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "p", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
