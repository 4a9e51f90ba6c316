; ModuleID = 'c/kernels.c'
source_filename = "c/kernels.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

@days.table = internal unnamed_addr constant [12 x i8] c"\1F\1C\1F\1E\1F\1E\1F\1F\1E\1F\1E\1F", align 1

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i64 @count(ptr noundef readonly captures(none) %0, i64 noundef %1, i8 noundef %2) local_unnamed_addr #0 {
  %4 = icmp sgt i64 %1, 0
  br i1 %4, label %5, label %59

5:                                                ; preds = %3
  %6 = icmp ult i64 %1, 8
  br i1 %6, label %56, label %7

7:                                                ; preds = %5
  %8 = icmp ult i64 %1, 32
  br i1 %8, label %36, label %9

9:                                                ; preds = %7
  %10 = and i64 %1, 24
  %11 = and i64 %1, 9223372036854775776
  %12 = insertelement <16 x i8> poison, i8 %2, i64 0
  %13 = shufflevector <16 x i8> %12, <16 x i8> poison, <16 x i32> zeroinitializer
  br label %14

14:                                               ; preds = %14, %9
  %15 = phi i64 [ 0, %9 ], [ %28, %14 ]
  %16 = phi <16 x i64> [ zeroinitializer, %9 ], [ %26, %14 ]
  %17 = phi <16 x i64> [ zeroinitializer, %9 ], [ %27, %14 ]
  %18 = getelementptr inbounds nuw i8, ptr %0, i64 %15
  %19 = getelementptr inbounds nuw i8, ptr %18, i64 16
  %20 = load <16 x i8>, ptr %18, align 1, !tbaa !9
  %21 = load <16 x i8>, ptr %19, align 1, !tbaa !9
  %22 = icmp eq <16 x i8> %20, %13
  %23 = icmp eq <16 x i8> %21, %13
  %24 = zext <16 x i1> %22 to <16 x i64>
  %25 = zext <16 x i1> %23 to <16 x i64>
  %26 = add <16 x i64> %16, %24
  %27 = add <16 x i64> %17, %25
  %28 = add nuw i64 %15, 32
  %29 = icmp eq i64 %28, %11
  br i1 %29, label %30, label %14, !llvm.loop !10

30:                                               ; preds = %14
  %31 = add <16 x i64> %27, %26
  %32 = tail call i64 @llvm.vector.reduce.add.v16i64(<16 x i64> %31)
  %33 = icmp eq i64 %1, %11
  br i1 %33, label %59, label %34

34:                                               ; preds = %30
  %35 = icmp eq i64 %10, 0
  br i1 %35, label %56, label %36, !prof !14

36:                                               ; preds = %7, %34
  %37 = phi i64 [ %11, %34 ], [ 0, %7 ]
  %38 = phi i64 [ %32, %34 ], [ 0, %7 ]
  %39 = and i64 %1, 9223372036854775800
  %40 = insertelement <8 x i64> <i64 poison, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0>, i64 %38, i64 0
  %41 = insertelement <8 x i8> poison, i8 %2, i64 0
  %42 = shufflevector <8 x i8> %41, <8 x i8> poison, <8 x i32> zeroinitializer
  br label %43

43:                                               ; preds = %43, %36
  %44 = phi i64 [ %37, %36 ], [ %51, %43 ]
  %45 = phi <8 x i64> [ %40, %36 ], [ %50, %43 ]
  %46 = getelementptr inbounds nuw i8, ptr %0, i64 %44
  %47 = load <8 x i8>, ptr %46, align 1, !tbaa !9
  %48 = icmp eq <8 x i8> %47, %42
  %49 = zext <8 x i1> %48 to <8 x i64>
  %50 = add <8 x i64> %45, %49
  %51 = add nuw i64 %44, 8
  %52 = icmp eq i64 %51, %39
  br i1 %52, label %53, label %43, !llvm.loop !15

53:                                               ; preds = %43
  %54 = tail call i64 @llvm.vector.reduce.add.v8i64(<8 x i64> %50)
  %55 = icmp eq i64 %1, %39
  br i1 %55, label %59, label %56

56:                                               ; preds = %5, %34, %53
  %57 = phi i64 [ 0, %5 ], [ %11, %34 ], [ %39, %53 ]
  %58 = phi i64 [ 0, %5 ], [ %32, %34 ], [ %54, %53 ]
  br label %61

59:                                               ; preds = %61, %30, %53, %3
  %60 = phi i64 [ 0, %3 ], [ %54, %53 ], [ %32, %30 ], [ %68, %61 ]
  ret i64 %60

61:                                               ; preds = %56, %61
  %62 = phi i64 [ %69, %61 ], [ %57, %56 ]
  %63 = phi i64 [ %68, %61 ], [ %58, %56 ]
  %64 = getelementptr inbounds nuw i8, ptr %0, i64 %62
  %65 = load i8, ptr %64, align 1, !tbaa !9
  %66 = icmp eq i8 %65, %2
  %67 = zext i1 %66 to i64
  %68 = add nuw nsw i64 %63, %67
  %69 = add nuw nsw i64 %62, 1
  %70 = icmp eq i64 %69, %1
  br i1 %70, label %59, label %61, !llvm.loop !16
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i64 @bounds(ptr noundef readonly captures(none) %0, i64 noundef %1) local_unnamed_addr #0 {
  %3 = load i32, ptr %0, align 4, !tbaa !5
  %4 = icmp sgt i64 %1, 0
  br i1 %4, label %5, label %37

5:                                                ; preds = %2
  %6 = icmp ult i64 %1, 8
  br i1 %6, label %33, label %7

7:                                                ; preds = %5
  %8 = and i64 %1, 9223372036854775800
  %9 = insertelement <4 x i32> poison, i32 %3, i64 0
  %10 = shufflevector <4 x i32> %9, <4 x i32> poison, <4 x i32> zeroinitializer
  br label %11

11:                                               ; preds = %11, %7
  %12 = phi i64 [ 0, %7 ], [ %25, %11 ]
  %13 = phi <4 x i32> [ %10, %7 ], [ %23, %11 ]
  %14 = phi <4 x i32> [ %10, %7 ], [ %24, %11 ]
  %15 = phi <4 x i32> [ %10, %7 ], [ %21, %11 ]
  %16 = phi <4 x i32> [ %10, %7 ], [ %22, %11 ]
  %17 = getelementptr inbounds nuw i32, ptr %0, i64 %12
  %18 = getelementptr inbounds nuw i8, ptr %17, i64 16
  %19 = load <4 x i32>, ptr %17, align 4, !tbaa !5
  %20 = load <4 x i32>, ptr %18, align 4, !tbaa !5
  %21 = tail call <4 x i32> @llvm.smin.v4i32(<4 x i32> %19, <4 x i32> %15)
  %22 = tail call <4 x i32> @llvm.smin.v4i32(<4 x i32> %20, <4 x i32> %16)
  %23 = tail call <4 x i32> @llvm.smax.v4i32(<4 x i32> %19, <4 x i32> %13)
  %24 = tail call <4 x i32> @llvm.smax.v4i32(<4 x i32> %20, <4 x i32> %14)
  %25 = add nuw i64 %12, 8
  %26 = icmp eq i64 %25, %8
  br i1 %26, label %27, label %11, !llvm.loop !17

27:                                               ; preds = %11
  %28 = tail call <4 x i32> @llvm.smax.v4i32(<4 x i32> %23, <4 x i32> %24)
  %29 = tail call i32 @llvm.vector.reduce.smax.v4i32(<4 x i32> %28)
  %30 = tail call <4 x i32> @llvm.smin.v4i32(<4 x i32> %21, <4 x i32> %22)
  %31 = tail call i32 @llvm.vector.reduce.smin.v4i32(<4 x i32> %30)
  %32 = icmp eq i64 %1, %8
  br i1 %32, label %37, label %33

33:                                               ; preds = %5, %27
  %34 = phi i64 [ 0, %5 ], [ %8, %27 ]
  %35 = phi i32 [ %3, %5 ], [ %29, %27 ]
  %36 = phi i32 [ %3, %5 ], [ %31, %27 ]
  br label %44

37:                                               ; preds = %44, %27, %2
  %38 = phi i32 [ %3, %2 ], [ %31, %27 ], [ %50, %44 ]
  %39 = phi i32 [ %3, %2 ], [ %29, %27 ], [ %51, %44 ]
  %40 = zext i32 %39 to i64
  %41 = shl nuw i64 %40, 32
  %42 = zext i32 %38 to i64
  %43 = or disjoint i64 %41, %42
  ret i64 %43

44:                                               ; preds = %33, %44
  %45 = phi i64 [ %52, %44 ], [ %34, %33 ]
  %46 = phi i32 [ %51, %44 ], [ %35, %33 ]
  %47 = phi i32 [ %50, %44 ], [ %36, %33 ]
  %48 = getelementptr inbounds nuw i32, ptr %0, i64 %45
  %49 = load i32, ptr %48, align 4, !tbaa !5
  %50 = tail call i32 @llvm.smin.i32(i32 %49, i32 %47)
  %51 = tail call i32 @llvm.smax.i32(i32 %49, i32 %46)
  %52 = add nuw nsw i64 %45, 1
  %53 = icmp eq i64 %52, %1
  br i1 %53, label %37, label %44, !llvm.loop !18
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable
define dso_local range(i32 0, 256) i32 @days(i64 noundef %0) local_unnamed_addr #1 {
  %2 = add i64 %0, -1
  %3 = icmp ult i64 %2, 12
  br i1 %3, label %4, label %8

4:                                                ; preds = %1
  %5 = getelementptr inbounds nuw i8, ptr @days.table, i64 %2
  %6 = load i8, ptr %5, align 1, !tbaa !9
  %7 = zext i8 %6 to i32
  br label %8

8:                                                ; preds = %1, %4
  %9 = phi i32 [ %7, %4 ], [ 0, %1 ]
  ret i32 %9
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smin.i32(i32, i32) #2

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smax.i32(i32, i32) #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.vector.reduce.add.v16i64(<16 x i64>) #3

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.vector.reduce.add.v8i64(<8 x i64>) #3

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x i32> @llvm.smin.v4i32(<4 x i32>, <4 x i32>) #2

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x i32> @llvm.smax.v4i32(<4 x i32>, <4 x i32>) #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.vector.reduce.smax.v4i32(<4 x i32>) #3

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.vector.reduce.smin.v4i32(<4 x i32>) #3

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: read) uwtable "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+outline-atomics,+v8a,-fmv" }
attributes #1 = { mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+outline-atomics,+v8a,-fmv" }
attributes #2 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2, !3, !4}
!llvm.errno.tbaa = !{!5}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{i32 7, !"frame-pointer", i32 4}
!5 = !{!6, !6, i64 0}
!6 = !{!"int", !7, i64 0}
!7 = !{!"omnipotent char", !8, i64 0}
!8 = !{!"Simple C/C++ TBAA"}
!9 = !{!7, !7, i64 0}
!10 = distinct !{!10, !11, !12, !13}
!11 = !{!"llvm.loop.mustprogress"}
!12 = !{!"llvm.loop.isvectorized", i32 1}
!13 = !{!"llvm.loop.unroll.runtime.disable"}
!14 = !{!"branch_weights", i32 8, i32 24}
!15 = distinct !{!15, !11, !12, !13}
!16 = distinct !{!16, !11, !13, !12}
!17 = distinct !{!17, !11, !12, !13}
!18 = distinct !{!18, !11, !13, !12}
