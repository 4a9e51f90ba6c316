; ModuleID = 'workloads.c'
source_filename = "workloads.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @saxpy(ptr noalias noundef captures(none) %0, ptr noundef readonly captures(none) %1, float noundef %2, i64 noundef %3) local_unnamed_addr #0 {
  %5 = icmp sgt i64 %3, 0
  br i1 %5, label %6, label %25

6:                                                ; preds = %4
  %7 = icmp ult i64 %3, 8
  br i1 %7, label %23, label %8

8:                                                ; preds = %6
  %9 = and i64 %3, 9223372036854775800
  %10 = insertelement <8 x float> poison, float %2, i64 0
  %11 = shufflevector <8 x float> %10, <8 x float> poison, <8 x i32> zeroinitializer
  br label %12

12:                                               ; preds = %12, %8
  %13 = phi i64 [ 0, %8 ], [ %19, %12 ]
  %14 = getelementptr inbounds nuw float, ptr %1, i64 %13
  %15 = load <8 x float>, ptr %14, align 4
  %16 = getelementptr inbounds nuw float, ptr %0, i64 %13
  %17 = load <8 x float>, ptr %16, align 4
  %18 = tail call <8 x float> @llvm.fmuladd.v8f32(<8 x float> %11, <8 x float> %15, <8 x float> %17)
  store <8 x float> %18, ptr %16, align 4
  %19 = add nuw i64 %13, 8
  %20 = icmp eq i64 %19, %9
  br i1 %20, label %21, label %12, !llvm.loop !4

21:                                               ; preds = %12
  %22 = icmp eq i64 %3, %9
  br i1 %22, label %25, label %23

23:                                               ; preds = %6, %21
  %24 = phi i64 [ 0, %6 ], [ %9, %21 ]
  br label %26

25:                                               ; preds = %26, %21, %4
  ret void

26:                                               ; preds = %23, %26
  %27 = phi i64 [ %33, %26 ], [ %24, %23 ]
  %28 = getelementptr inbounds nuw float, ptr %1, i64 %27
  %29 = load float, ptr %28, align 4
  %30 = getelementptr inbounds nuw float, ptr %0, i64 %27
  %31 = load float, ptr %30, align 4
  %32 = tail call float @llvm.fmuladd.f32(float %2, float %29, float %31)
  store float %32, ptr %30, align 4
  %33 = add nuw nsw i64 %27, 1
  %34 = icmp eq i64 %33, %3
  br i1 %34, label %25, label %26, !llvm.loop !9
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i32 @distance(ptr noundef readonly captures(none) %0, ptr noundef readonly captures(none) %1, i64 noundef %2) local_unnamed_addr #2 {
  %4 = icmp sgt i64 %2, 0
  br i1 %4, label %5, label %29

5:                                                ; preds = %3
  %6 = icmp ult i64 %2, 8
  br i1 %6, label %26, label %7

7:                                                ; preds = %5
  %8 = and i64 %2, 9223372036854775800
  br label %9

9:                                                ; preds = %9, %7
  %10 = phi i64 [ 0, %7 ], [ %21, %9 ]
  %11 = phi <8 x i32> [ zeroinitializer, %7 ], [ %20, %9 ]
  %12 = getelementptr inbounds nuw i8, ptr %0, i64 %10
  %13 = load <8 x i8>, ptr %12, align 1
  %14 = zext <8 x i8> %13 to <8 x i32>
  %15 = getelementptr inbounds nuw i8, ptr %1, i64 %10
  %16 = load <8 x i8>, ptr %15, align 1
  %17 = zext <8 x i8> %16 to <8 x i32>
  %18 = sub nsw <8 x i32> %14, %17
  %19 = tail call <8 x i32> @llvm.abs.v8i32(<8 x i32> %18, i1 true)
  %20 = add <8 x i32> %19, %11
  %21 = add nuw i64 %10, 8
  %22 = icmp eq i64 %21, %8
  br i1 %22, label %23, label %9, !llvm.loop !10

23:                                               ; preds = %9
  %24 = tail call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %20)
  %25 = icmp eq i64 %2, %8
  br i1 %25, label %29, label %26

26:                                               ; preds = %5, %23
  %27 = phi i64 [ 0, %5 ], [ %8, %23 ]
  %28 = phi i32 [ 0, %5 ], [ %24, %23 ]
  br label %31

29:                                               ; preds = %31, %23, %3
  %30 = phi i32 [ 0, %3 ], [ %24, %23 ], [ %42, %31 ]
  ret i32 %30

31:                                               ; preds = %26, %31
  %32 = phi i64 [ %43, %31 ], [ %27, %26 ]
  %33 = phi i32 [ %42, %31 ], [ %28, %26 ]
  %34 = getelementptr inbounds nuw i8, ptr %0, i64 %32
  %35 = load i8, ptr %34, align 1
  %36 = zext i8 %35 to i32
  %37 = getelementptr inbounds nuw i8, ptr %1, i64 %32
  %38 = load i8, ptr %37, align 1
  %39 = zext i8 %38 to i32
  %40 = sub nsw i32 %36, %39
  %41 = tail call i32 @llvm.abs.i32(i32 %40, i1 true)
  %42 = add i32 %41, %33
  %43 = add nuw nsw i64 %32, 1
  %44 = icmp eq i64 %43, %2
  br i1 %44, label %29, label %31, !llvm.loop !11
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.abs.i32(i32, i1 immarg) #3

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @clamp(ptr noalias noundef writeonly captures(none) %0, ptr noundef readonly captures(none) %1, i64 noundef %2) local_unnamed_addr #0 {
  %4 = icmp sgt i64 %2, 0
  br i1 %4, label %5, label %23

5:                                                ; preds = %3
  %6 = icmp ult i64 %2, 8
  br i1 %6, label %21, label %7

7:                                                ; preds = %5
  %8 = and i64 %2, 9223372036854775800
  br label %9

9:                                                ; preds = %9, %7
  %10 = phi i64 [ 0, %7 ], [ %17, %9 ]
  %11 = getelementptr inbounds nuw i32, ptr %1, i64 %10
  %12 = load <8 x i32>, ptr %11, align 4
  %13 = tail call <8 x i32> @llvm.smax.v8i32(<8 x i32> %12, <8 x i32> zeroinitializer)
  %14 = tail call <8 x i32> @llvm.umin.v8i32(<8 x i32> %13, <8 x i32> splat (i32 255))
  %15 = trunc nuw <8 x i32> %14 to <8 x i8>
  %16 = getelementptr inbounds nuw i8, ptr %0, i64 %10
  store <8 x i8> %15, ptr %16, align 1
  %17 = add nuw i64 %10, 8
  %18 = icmp eq i64 %17, %8
  br i1 %18, label %19, label %9, !llvm.loop !12

19:                                               ; preds = %9
  %20 = icmp eq i64 %2, %8
  br i1 %20, label %23, label %21

21:                                               ; preds = %5, %19
  %22 = phi i64 [ 0, %5 ], [ %8, %19 ]
  br label %24

23:                                               ; preds = %24, %19, %3
  ret void

24:                                               ; preds = %21, %24
  %25 = phi i64 [ %32, %24 ], [ %22, %21 ]
  %26 = getelementptr inbounds nuw i32, ptr %1, i64 %25
  %27 = load i32, ptr %26, align 4
  %28 = tail call i32 @llvm.smax.i32(i32 %27, i32 0)
  %29 = tail call i32 @llvm.umin.i32(i32 %28, i32 255)
  %30 = trunc nuw i32 %29 to i8
  %31 = getelementptr inbounds nuw i8, ptr %0, i64 %25
  store i8 %30, ptr %31, align 1
  %32 = add nuw nsw i64 %25, 1
  %33 = icmp eq i64 %32, %2
  br i1 %33, label %23, label %24, !llvm.loop !13
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @luma(ptr noalias noundef writeonly captures(none) %0, ptr noundef readonly captures(none) %1, i64 noundef %2) local_unnamed_addr #0 {
  %4 = icmp sgt i64 %2, 0
  br i1 %4, label %5, label %66

5:                                                ; preds = %3
  %6 = icmp ult i64 %2, 5
  br i1 %6, label %37, label %7

7:                                                ; preds = %5
  %8 = icmp ult i64 %2, 17
  br i1 %8, label %39, label %9

9:                                                ; preds = %7
  %10 = and i64 %2, 15
  %11 = icmp eq i64 %10, 0
  %12 = select i1 %11, i64 16, i64 %10
  %13 = sub nsw i64 %2, %12
  br label %14

14:                                               ; preds = %14, %9
  %15 = phi i64 [ 0, %9 ], [ %33, %14 ]
  %16 = shl nsw i64 %15, 2
  %17 = getelementptr inbounds nuw i8, ptr %1, i64 %16
  %18 = load <64 x i8>, ptr %17, align 1
  %19 = shufflevector <64 x i8> %18, <64 x i8> poison, <16 x i32> <i32 0, i32 4, i32 8, i32 12, i32 16, i32 20, i32 24, i32 28, i32 32, i32 36, i32 40, i32 44, i32 48, i32 52, i32 56, i32 60>
  %20 = shufflevector <64 x i8> %18, <64 x i8> poison, <16 x i32> <i32 1, i32 5, i32 9, i32 13, i32 17, i32 21, i32 25, i32 29, i32 33, i32 37, i32 41, i32 45, i32 49, i32 53, i32 57, i32 61>
  %21 = shufflevector <64 x i8> %18, <64 x i8> poison, <16 x i32> <i32 2, i32 6, i32 10, i32 14, i32 18, i32 22, i32 26, i32 30, i32 34, i32 38, i32 42, i32 46, i32 50, i32 54, i32 58, i32 62>
  %22 = zext <16 x i8> %19 to <16 x i16>
  %23 = mul nuw nsw <16 x i16> %22, splat (i16 77)
  %24 = zext <16 x i8> %20 to <16 x i16>
  %25 = mul nuw <16 x i16> %24, splat (i16 150)
  %26 = add nuw <16 x i16> %25, %23
  %27 = zext <16 x i8> %21 to <16 x i16>
  %28 = mul nuw nsw <16 x i16> %27, splat (i16 29)
  %29 = add nuw <16 x i16> %26, %28
  %30 = lshr <16 x i16> %29, splat (i16 8)
  %31 = trunc nuw <16 x i16> %30 to <16 x i8>
  %32 = getelementptr inbounds nuw i8, ptr %0, i64 %15
  store <16 x i8> %31, ptr %32, align 1
  %33 = add nuw i64 %15, 16
  %34 = icmp eq i64 %33, %13
  br i1 %34, label %35, label %14, !llvm.loop !14

35:                                               ; preds = %14
  %36 = icmp samesign ult i64 %12, 5
  br i1 %36, label %37, label %39, !prof !15

37:                                               ; preds = %45, %5, %35
  %38 = phi i64 [ 0, %5 ], [ %13, %35 ], [ %44, %45 ]
  br label %67

39:                                               ; preds = %7, %35
  %40 = phi i64 [ %13, %35 ], [ 0, %7 ]
  %41 = and i64 %2, 3
  %42 = icmp eq i64 %41, 0
  %43 = select i1 %42, i64 4, i64 %41
  %44 = sub nsw i64 %2, %43
  br label %45

45:                                               ; preds = %45, %39
  %46 = phi i64 [ %40, %39 ], [ %64, %45 ]
  %47 = shl nsw i64 %46, 2
  %48 = getelementptr inbounds nuw i8, ptr %1, i64 %47
  %49 = load <16 x i8>, ptr %48, align 1
  %50 = shufflevector <16 x i8> %49, <16 x i8> poison, <4 x i32> <i32 0, i32 4, i32 8, i32 12>
  %51 = shufflevector <16 x i8> %49, <16 x i8> poison, <4 x i32> <i32 1, i32 5, i32 9, i32 13>
  %52 = shufflevector <16 x i8> %49, <16 x i8> poison, <4 x i32> <i32 2, i32 6, i32 10, i32 14>
  %53 = zext <4 x i8> %50 to <4 x i16>
  %54 = mul nuw nsw <4 x i16> %53, splat (i16 77)
  %55 = zext <4 x i8> %51 to <4 x i16>
  %56 = mul nuw <4 x i16> %55, splat (i16 150)
  %57 = add nuw <4 x i16> %56, %54
  %58 = zext <4 x i8> %52 to <4 x i16>
  %59 = mul nuw nsw <4 x i16> %58, splat (i16 29)
  %60 = add nuw <4 x i16> %57, %59
  %61 = lshr <4 x i16> %60, splat (i16 8)
  %62 = trunc nuw <4 x i16> %61 to <4 x i8>
  %63 = getelementptr inbounds nuw i8, ptr %0, i64 %46
  store <4 x i8> %62, ptr %63, align 1
  %64 = add nuw i64 %46, 4
  %65 = icmp eq i64 %64, %44
  br i1 %65, label %37, label %45, !llvm.loop !16

66:                                               ; preds = %67, %3
  ret void

67:                                               ; preds = %37, %67
  %68 = phi i64 [ %87, %67 ], [ %38, %37 ]
  %69 = shl nsw i64 %68, 2
  %70 = getelementptr inbounds nuw i8, ptr %1, i64 %69
  %71 = load i8, ptr %70, align 1
  %72 = zext i8 %71 to i16
  %73 = mul nuw nsw i16 %72, 77
  %74 = getelementptr inbounds nuw i8, ptr %70, i64 1
  %75 = load i8, ptr %74, align 1
  %76 = zext i8 %75 to i16
  %77 = mul nuw i16 %76, 150
  %78 = add nuw i16 %77, %73
  %79 = getelementptr inbounds nuw i8, ptr %70, i64 2
  %80 = load i8, ptr %79, align 1
  %81 = zext i8 %80 to i16
  %82 = mul nuw nsw i16 %81, 29
  %83 = add nuw i16 %78, %82
  %84 = lshr i16 %83, 8
  %85 = trunc nuw i16 %84 to i8
  %86 = getelementptr inbounds nuw i8, ptr %0, i64 %68
  store i8 %85, ptr %86, align 1
  %87 = add nuw nsw i64 %68, 1
  %88 = icmp eq i64 %87, %2
  br i1 %88, label %66, label %67, !llvm.loop !17
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smax.i32(i32, i32) #4

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.umin.i32(i32, i32) #4

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <8 x float> @llvm.fmuladd.v8f32(<8 x float>, <8 x float>, <8 x float>) #4

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare <8 x i32> @llvm.abs.v8i32(<8 x i32>, i1 immarg) #5

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.vector.reduce.add.v8i32(<8 x i32>) #5

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <8 x i32> @llvm.smax.v8i32(<8 x i32>, <8 x i32>) #4

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <8 x i32> @llvm.umin.v8i32(<8 x i32>, <8 x i32>) #4

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #1 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nofree norecurse nosync nounwind memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #3 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #5 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2, !3}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = distinct !{!4, !5, !6, !7, !8}
!5 = !{!"llvm.loop.mustprogress"}
!6 = !{!"llvm.loop.unroll.disable"}
!7 = !{!"llvm.loop.isvectorized", i32 1}
!8 = !{!"llvm.loop.unroll.runtime.disable"}
!9 = distinct !{!9, !5, !6, !7}
!10 = distinct !{!10, !5, !6, !7, !8}
!11 = distinct !{!11, !5, !6, !7}
!12 = distinct !{!12, !5, !6, !7, !8}
!13 = distinct !{!13, !5, !6, !7}
!14 = distinct !{!14, !5, !6, !7, !8}
!15 = !{!"branch_weights", i32 4, i32 12}
!16 = distinct !{!16, !5, !6, !7, !8}
!17 = distinct !{!17, !5, !6, !7}
