; ModuleID = 'c/kernels.c'
source_filename = "c/kernels.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@days.table = internal unnamed_addr constant [12 x i8] c"\1F\1C\1F\1E\1F\1E\1F\1F\1E\1F\1E\1F", align 1

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i64 @count(ptr noundef readonly captures(none) %0, i64 noundef %1, i8 noundef zeroext %2) local_unnamed_addr #0 {
  %4 = icmp sgt i64 %1, 0
  br i1 %4, label %5, label %34

5:                                                ; preds = %3
  %6 = icmp ult i64 %1, 4
  br i1 %6, label %31, label %7

7:                                                ; preds = %5
  %8 = and i64 %1, 9223372036854775804
  %9 = insertelement <2 x i8> poison, i8 %2, i64 0
  %10 = shufflevector <2 x i8> %9, <2 x i8> poison, <2 x i32> zeroinitializer
  br label %11

11:                                               ; preds = %11, %7
  %12 = phi i64 [ 0, %7 ], [ %25, %11 ]
  %13 = phi <2 x i64> [ zeroinitializer, %7 ], [ %23, %11 ]
  %14 = phi <2 x i64> [ zeroinitializer, %7 ], [ %24, %11 ]
  %15 = getelementptr inbounds nuw i8, ptr %0, i64 %12
  %16 = getelementptr inbounds nuw i8, ptr %15, i64 2
  %17 = load <2 x i8>, ptr %15, align 1, !tbaa !8
  %18 = load <2 x i8>, ptr %16, align 1, !tbaa !8
  %19 = icmp eq <2 x i8> %17, %10
  %20 = icmp eq <2 x i8> %18, %10
  %21 = zext <2 x i1> %19 to <2 x i64>
  %22 = zext <2 x i1> %20 to <2 x i64>
  %23 = add <2 x i64> %13, %21
  %24 = add <2 x i64> %14, %22
  %25 = add nuw i64 %12, 4
  %26 = icmp eq i64 %25, %8
  br i1 %26, label %27, label %11, !llvm.loop !9

27:                                               ; preds = %11
  %28 = add <2 x i64> %24, %23
  %29 = tail call i64 @llvm.vector.reduce.add.v2i64(<2 x i64> %28)
  %30 = icmp eq i64 %1, %8
  br i1 %30, label %34, label %31

31:                                               ; preds = %5, %27
  %32 = phi i64 [ 0, %5 ], [ %8, %27 ]
  %33 = phi i64 [ 0, %5 ], [ %29, %27 ]
  br label %36

34:                                               ; preds = %36, %27, %3
  %35 = phi i64 [ 0, %3 ], [ %29, %27 ], [ %43, %36 ]
  ret i64 %35

36:                                               ; preds = %31, %36
  %37 = phi i64 [ %44, %36 ], [ %32, %31 ]
  %38 = phi i64 [ %43, %36 ], [ %33, %31 ]
  %39 = getelementptr inbounds nuw i8, ptr %0, i64 %37
  %40 = load i8, ptr %39, align 1, !tbaa !8
  %41 = icmp eq i8 %40, %2
  %42 = zext i1 %41 to i64
  %43 = add nuw nsw i64 %38, %42
  %44 = add nuw nsw i64 %37, 1
  %45 = icmp eq i64 %44, %1
  br i1 %45, label %34, label %36, !llvm.loop !13
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i64 @bounds(ptr noundef readonly captures(none) %0, i64 noundef %1) local_unnamed_addr #0 {
  %3 = load i32, ptr %0, align 4, !tbaa !4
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
  %19 = load <4 x i32>, ptr %17, align 4, !tbaa !4
  %20 = load <4 x i32>, ptr %18, align 4, !tbaa !4
  %21 = tail call <4 x i32> @llvm.smin.v4i32(<4 x i32> %19, <4 x i32> %15)
  %22 = tail call <4 x i32> @llvm.smin.v4i32(<4 x i32> %20, <4 x i32> %16)
  %23 = tail call <4 x i32> @llvm.smax.v4i32(<4 x i32> %19, <4 x i32> %13)
  %24 = tail call <4 x i32> @llvm.smax.v4i32(<4 x i32> %20, <4 x i32> %14)
  %25 = add nuw i64 %12, 8
  %26 = icmp eq i64 %25, %8
  br i1 %26, label %27, label %11, !llvm.loop !14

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
  %49 = load i32, ptr %48, align 4, !tbaa !4
  %50 = tail call i32 @llvm.smin.i32(i32 %49, i32 %47)
  %51 = tail call i32 @llvm.smax.i32(i32 %49, i32 %46)
  %52 = add nuw nsw i64 %45, 1
  %53 = icmp eq i64 %52, %1
  br i1 %53, label %37, label %44, !llvm.loop !15
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable
define dso_local range(i32 0, 256) i32 @days(i64 noundef %0) local_unnamed_addr #1 {
  %2 = add i64 %0, -1
  %3 = icmp ult i64 %2, 12
  br i1 %3, label %4, label %8

4:                                                ; preds = %1
  %5 = getelementptr inbounds nuw i8, ptr @days.table, i64 %2
  %6 = load i8, ptr %5, align 1, !tbaa !8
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
declare i64 @llvm.vector.reduce.add.v2i64(<2 x i64>) #3

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x i32> @llvm.smin.v4i32(<4 x i32>, <4 x i32>) #2

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x i32> @llvm.smax.v4i32(<4 x i32>, <4 x i32>) #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.vector.reduce.smax.v4i32(<4 x i32>) #3

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.vector.reduce.smin.v4i32(<4 x i32>) #3

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2, !3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = !{!6, !6, i64 0}
!9 = distinct !{!9, !10, !11, !12}
!10 = !{!"llvm.loop.mustprogress"}
!11 = !{!"llvm.loop.isvectorized", i32 1}
!12 = !{!"llvm.loop.unroll.runtime.disable"}
!13 = distinct !{!13, !10, !12, !11}
!14 = distinct !{!14, !10, !11, !12}
!15 = distinct !{!15, !10, !12, !11}
