; ModuleID = 'workloads.c'
source_filename = "workloads.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@.str = private unnamed_addr constant [9 x i8] c"overflow\00", align 1
@.str.1 = private unnamed_addr constant [9 x i8] c"division\00", align 1

; Function Attrs: nounwind uwtable
define dso_local void @sort(ptr noundef captures(none) %0, i64 noundef %1, ptr noundef readonly captures(none) %2) local_unnamed_addr #0 {
  %4 = icmp sgt i64 %1, 1
  br i1 %4, label %5, label %43

5:                                                ; preds = %3, %37
  %6 = phi ptr [ %40, %37 ], [ %0, %3 ]
  %7 = phi i64 [ %41, %37 ], [ %1, %3 ]
  %8 = lshr i64 %7, 1
  %9 = getelementptr inbounds nuw i32, ptr %6, i64 %8
  %10 = load i32, ptr %9, align 4
  br label %11

11:                                               ; preds = %5, %32
  %12 = phi i64 [ %7, %5 ], [ %25, %32 ]
  %13 = phi i64 [ 0, %5 ], [ %20, %32 ]
  br label %14

14:                                               ; preds = %14, %11
  %15 = phi i64 [ %20, %14 ], [ %13, %11 ]
  %16 = getelementptr inbounds i32, ptr %6, i64 %15
  %17 = load i32, ptr %16, align 4
  %18 = tail call i32 %2(i32 noundef %17, i32 noundef %10) #6
  %19 = icmp eq i32 %18, 0
  %20 = add nsw i64 %15, 1
  br i1 %19, label %21, label %14, !llvm.loop !4

21:                                               ; preds = %14
  %22 = getelementptr inbounds i32, ptr %6, i64 %15
  br label %23

23:                                               ; preds = %21, %23
  %24 = phi i64 [ %25, %23 ], [ %12, %21 ]
  %25 = add nsw i64 %24, -1
  %26 = getelementptr inbounds i32, ptr %6, i64 %25
  %27 = load i32, ptr %26, align 4
  %28 = tail call i32 %2(i32 noundef %10, i32 noundef %27) #6
  %29 = icmp eq i32 %28, 0
  br i1 %29, label %30, label %23, !llvm.loop !7

30:                                               ; preds = %23
  %31 = icmp slt i64 %15, %24
  br i1 %31, label %32, label %37

32:                                               ; preds = %30
  %33 = getelementptr inbounds i32, ptr %6, i64 %25
  %34 = load i32, ptr %22, align 4
  %35 = load i32, ptr %33, align 4
  store i32 %35, ptr %22, align 4
  store i32 %34, ptr %33, align 4
  %36 = icmp slt i64 %20, %25
  br i1 %36, label %11, label %37, !llvm.loop !8

37:                                               ; preds = %30, %32
  %38 = phi i64 [ %20, %32 ], [ %15, %30 ]
  %39 = phi i64 [ %25, %32 ], [ %24, %30 ]
  tail call void @sort(ptr noundef nonnull %6, i64 noundef %39, ptr noundef %2)
  %40 = getelementptr inbounds i32, ptr %6, i64 %38
  %41 = sub nsw i64 %7, %38
  %42 = icmp sgt i64 %41, 1
  br i1 %42, label %5, label %43, !llvm.loop !9

43:                                               ; preds = %37, %3
  ret void
}

; Function Attrs: nounwind uwtable
define dso_local noundef ptr @find(ptr noundef readonly captures(none) %0, ptr noundef %1) local_unnamed_addr #0 {
  %3 = load ptr, ptr %0, align 8
  %4 = icmp eq ptr %3, null
  br i1 %4, label %39, label %5

5:                                                ; preds = %2
  %6 = load i8, ptr %1, align 1
  %7 = icmp eq i8 %6, 0
  br i1 %7, label %8, label %16

8:                                                ; preds = %16, %5
  %9 = phi i64 [ -3750763034362895579, %5 ], [ %22, %16 ]
  %10 = getelementptr inbounds nuw i8, ptr %0, i64 8
  %11 = load i64, ptr %10, align 8
  %12 = and i64 %11, %9
  %13 = getelementptr inbounds nuw ptr, ptr %3, i64 %12
  %14 = load ptr, ptr %13, align 8
  %15 = icmp eq ptr %14, null
  br i1 %15, label %39, label %26

16:                                               ; preds = %5, %16
  %17 = phi i8 [ %24, %16 ], [ %6, %5 ]
  %18 = phi ptr [ %23, %16 ], [ %1, %5 ]
  %19 = phi i64 [ %22, %16 ], [ -3750763034362895579, %5 ]
  %20 = zext i8 %17 to i64
  %21 = xor i64 %19, %20
  %22 = mul i64 %21, 1099511628211
  %23 = getelementptr inbounds nuw i8, ptr %18, i64 1
  %24 = load i8, ptr %23, align 1
  %25 = icmp eq i8 %24, 0
  br i1 %25, label %8, label %16, !llvm.loop !10

26:                                               ; preds = %8, %35
  %27 = phi ptr [ %37, %35 ], [ %14, %8 ]
  %28 = load i64, ptr %27, align 8
  %29 = icmp eq i64 %28, %9
  br i1 %29, label %30, label %35

30:                                               ; preds = %26
  %31 = getelementptr inbounds nuw i8, ptr %27, i64 8
  %32 = load ptr, ptr %31, align 8
  %33 = tail call i32 @same(ptr noundef %32, ptr noundef nonnull %1) #6
  %34 = icmp eq i32 %33, 0
  br i1 %34, label %35, label %39

35:                                               ; preds = %26, %30
  %36 = getelementptr inbounds nuw i8, ptr %27, i64 16
  %37 = load ptr, ptr %36, align 8
  %38 = icmp eq ptr %37, null
  br i1 %38, label %39, label %26, !llvm.loop !11

39:                                               ; preds = %30, %35, %8, %2
  %40 = phi ptr [ null, %2 ], [ null, %8 ], [ %27, %30 ], [ null, %35 ]
  ret ptr %40
}

declare i32 @same(ptr noundef, ptr noundef) local_unnamed_addr #1

; Function Attrs: nounwind uwtable
define dso_local i64 @interpret(ptr noundef readonly captures(none) %0, ptr noundef captures(none) %1, ptr noundef readonly captures(none) %2) local_unnamed_addr #0 {
  br label %4

4:                                                ; preds = %26, %3
  %5 = phi ptr [ %0, %3 ], [ %27, %26 ]
  %6 = getelementptr inbounds nuw i8, ptr %5, i64 4
  %7 = load i32, ptr %5, align 4
  %8 = lshr i32 %7, 8
  %9 = and i32 %8, 255
  %10 = zext nneg i32 %9 to i64
  %11 = getelementptr inbounds nuw i64, ptr %1, i64 %10
  %12 = lshr i32 %7, 16
  %13 = and i32 %12, 255
  %14 = zext nneg i32 %13 to i64
  %15 = getelementptr inbounds nuw i64, ptr %1, i64 %14
  %16 = load i64, ptr %15, align 8
  %17 = lshr i32 %7, 24
  %18 = zext nneg i32 %17 to i64
  %19 = getelementptr inbounds nuw i64, ptr %1, i64 %18
  %20 = load i64, ptr %19, align 8
  %21 = trunc i32 %7 to i8
  switch i8 %21, label %49 [
    i8 0, label %22
    i8 1, label %28
    i8 2, label %30
    i8 3, label %35
    i8 4, label %40
    i8 5, label %47
  ]

22:                                               ; preds = %4
  %23 = zext nneg i32 %12 to i64
  %24 = getelementptr inbounds nuw i64, ptr %2, i64 %23
  %25 = load i64, ptr %24, align 8
  store i64 %25, ptr %11, align 8
  br label %26

26:                                               ; preds = %22, %28, %38, %47, %30, %42, %40
  %27 = phi ptr [ %6, %47 ], [ %6, %22 ], [ %6, %28 ], [ %6, %30 ], [ %6, %38 ], [ %46, %42 ], [ %6, %40 ]
  br label %4

28:                                               ; preds = %4
  %29 = add nsw i64 %20, %16
  store i64 %29, ptr %11, align 8
  br label %26

30:                                               ; preds = %4
  %31 = tail call { i64, i1 } @llvm.smul.with.overflow.i64(i64 %16, i64 %20)
  %32 = extractvalue { i64, i1 } %31, 1
  %33 = extractvalue { i64, i1 } %31, 0
  store i64 %33, ptr %11, align 8
  br i1 %32, label %34, label %26

34:                                               ; preds = %30
  tail call void @fail(ptr noundef nonnull @.str) #7
  unreachable

35:                                               ; preds = %4
  %36 = icmp eq i64 %20, 0
  br i1 %36, label %37, label %38

37:                                               ; preds = %35
  tail call void @fail(ptr noundef nonnull @.str.1) #7
  unreachable

38:                                               ; preds = %35
  %39 = sdiv i64 %16, %20
  store i64 %39, ptr %11, align 8
  br label %26

40:                                               ; preds = %4
  %41 = icmp slt i64 %16, %20
  br i1 %41, label %42, label %26

42:                                               ; preds = %40
  %43 = shl i32 %8, 24
  %44 = ashr exact i32 %43, 24
  %45 = sext i32 %44 to i64
  %46 = getelementptr inbounds i32, ptr %6, i64 %45
  br label %26

47:                                               ; preds = %4
  %48 = tail call i64 @external(i64 noundef %16, i64 noundef %20) #6
  store i64 %48, ptr %11, align 8
  br label %26

49:                                               ; preds = %4
  ret i64 %16
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare { i64, i1 } @llvm.smul.with.overflow.i64(i64, i64) #2

; Function Attrs: noreturn
declare void @fail(ptr noundef) local_unnamed_addr #3

declare i64 @external(i64 noundef, i64 noundef) local_unnamed_addr #1

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @scramble(ptr noundef captures(none) %0, i32 noundef %1) local_unnamed_addr #4 {
  %3 = load i32, ptr %0, align 4
  %4 = getelementptr inbounds nuw i8, ptr %0, i64 4
  %5 = load i32, ptr %4, align 4
  %6 = getelementptr inbounds nuw i8, ptr %0, i64 8
  %7 = load i32, ptr %6, align 4
  %8 = getelementptr inbounds nuw i8, ptr %0, i64 12
  %9 = load i32, ptr %8, align 4
  %10 = getelementptr inbounds nuw i8, ptr %0, i64 16
  %11 = load i32, ptr %10, align 4
  %12 = getelementptr inbounds nuw i8, ptr %0, i64 20
  %13 = load i32, ptr %12, align 4
  %14 = getelementptr inbounds nuw i8, ptr %0, i64 24
  %15 = load i32, ptr %14, align 4
  %16 = getelementptr inbounds nuw i8, ptr %0, i64 28
  %17 = load i32, ptr %16, align 4
  %18 = getelementptr inbounds nuw i8, ptr %0, i64 32
  %19 = load i32, ptr %18, align 4
  %20 = getelementptr inbounds nuw i8, ptr %0, i64 36
  %21 = load i32, ptr %20, align 4
  %22 = getelementptr inbounds nuw i8, ptr %0, i64 40
  %23 = load i32, ptr %22, align 4
  %24 = getelementptr inbounds nuw i8, ptr %0, i64 44
  %25 = load i32, ptr %24, align 4
  %26 = getelementptr inbounds nuw i8, ptr %0, i64 48
  %27 = load i32, ptr %26, align 4
  %28 = getelementptr inbounds nuw i8, ptr %0, i64 52
  %29 = load i32, ptr %28, align 4
  %30 = getelementptr inbounds nuw i8, ptr %0, i64 56
  %31 = load i32, ptr %30, align 4
  %32 = getelementptr inbounds nuw i8, ptr %0, i64 60
  %33 = load i32, ptr %32, align 4
  %34 = icmp eq i32 %1, 0
  br i1 %34, label %103, label %35

35:                                               ; preds = %2, %35
  %36 = phi i32 [ %78, %35 ], [ %3, %2 ]
  %37 = phi i32 [ %84, %35 ], [ %5, %2 ]
  %38 = phi i32 [ %90, %35 ], [ %7, %2 ]
  %39 = phi i32 [ %96, %35 ], [ %9, %2 ]
  %40 = phi i32 [ %101, %35 ], [ %11, %2 ]
  %41 = phi i32 [ %83, %35 ], [ %13, %2 ]
  %42 = phi i32 [ %89, %35 ], [ %15, %2 ]
  %43 = phi i32 [ %95, %35 ], [ %17, %2 ]
  %44 = phi i32 [ %93, %35 ], [ %19, %2 ]
  %45 = phi i32 [ %99, %35 ], [ %21, %2 ]
  %46 = phi i32 [ %81, %35 ], [ %23, %2 ]
  %47 = phi i32 [ %87, %35 ], [ %25, %2 ]
  %48 = phi i32 [ %86, %35 ], [ %27, %2 ]
  %49 = phi i32 [ %92, %35 ], [ %29, %2 ]
  %50 = phi i32 [ %98, %35 ], [ %31, %2 ]
  %51 = phi i32 [ %80, %35 ], [ %33, %2 ]
  %52 = phi i32 [ %53, %35 ], [ %1, %2 ]
  %53 = add nsw i32 %52, -1
  %54 = add i32 %36, %40
  %55 = xor i32 %54, %48
  %56 = tail call i32 @llvm.fshl.i32(i32 %55, i32 %55, i32 16)
  %57 = add i32 %56, %44
  %58 = xor i32 %57, %40
  %59 = tail call i32 @llvm.fshl.i32(i32 %58, i32 %58, i32 12)
  %60 = add i32 %37, %41
  %61 = xor i32 %60, %49
  %62 = tail call i32 @llvm.fshl.i32(i32 %61, i32 %61, i32 16)
  %63 = add i32 %62, %45
  %64 = xor i32 %63, %41
  %65 = tail call i32 @llvm.fshl.i32(i32 %64, i32 %64, i32 12)
  %66 = add i32 %38, %42
  %67 = xor i32 %66, %50
  %68 = tail call i32 @llvm.fshl.i32(i32 %67, i32 %67, i32 16)
  %69 = add i32 %68, %46
  %70 = xor i32 %69, %42
  %71 = tail call i32 @llvm.fshl.i32(i32 %70, i32 %70, i32 12)
  %72 = add i32 %39, %43
  %73 = xor i32 %72, %51
  %74 = tail call i32 @llvm.fshl.i32(i32 %73, i32 %73, i32 16)
  %75 = add i32 %74, %47
  %76 = xor i32 %75, %43
  %77 = tail call i32 @llvm.fshl.i32(i32 %76, i32 %76, i32 12)
  %78 = add i32 %65, %54
  %79 = xor i32 %78, %74
  %80 = tail call i32 @llvm.fshl.i32(i32 %79, i32 %79, i32 16)
  %81 = add i32 %80, %69
  %82 = xor i32 %81, %65
  %83 = tail call i32 @llvm.fshl.i32(i32 %82, i32 %82, i32 12)
  %84 = add i32 %71, %60
  %85 = xor i32 %84, %56
  %86 = tail call i32 @llvm.fshl.i32(i32 %85, i32 %85, i32 16)
  %87 = add i32 %86, %75
  %88 = xor i32 %87, %71
  %89 = tail call i32 @llvm.fshl.i32(i32 %88, i32 %88, i32 12)
  %90 = add i32 %77, %66
  %91 = xor i32 %90, %62
  %92 = tail call i32 @llvm.fshl.i32(i32 %91, i32 %91, i32 16)
  %93 = add i32 %92, %57
  %94 = xor i32 %93, %77
  %95 = tail call i32 @llvm.fshl.i32(i32 %94, i32 %94, i32 12)
  %96 = add i32 %59, %72
  %97 = xor i32 %96, %68
  %98 = tail call i32 @llvm.fshl.i32(i32 %97, i32 %97, i32 16)
  %99 = add i32 %98, %63
  %100 = xor i32 %99, %59
  %101 = tail call i32 @llvm.fshl.i32(i32 %100, i32 %100, i32 12)
  %102 = icmp eq i32 %53, 0
  br i1 %102, label %103, label %35, !llvm.loop !12

103:                                              ; preds = %35, %2
  %104 = phi i32 [ %33, %2 ], [ %80, %35 ]
  %105 = phi i32 [ %31, %2 ], [ %98, %35 ]
  %106 = phi i32 [ %29, %2 ], [ %92, %35 ]
  %107 = phi i32 [ %27, %2 ], [ %86, %35 ]
  %108 = phi i32 [ %25, %2 ], [ %87, %35 ]
  %109 = phi i32 [ %23, %2 ], [ %81, %35 ]
  %110 = phi i32 [ %21, %2 ], [ %99, %35 ]
  %111 = phi i32 [ %19, %2 ], [ %93, %35 ]
  %112 = phi i32 [ %17, %2 ], [ %95, %35 ]
  %113 = phi i32 [ %15, %2 ], [ %89, %35 ]
  %114 = phi i32 [ %13, %2 ], [ %83, %35 ]
  %115 = phi i32 [ %11, %2 ], [ %101, %35 ]
  %116 = phi i32 [ %9, %2 ], [ %96, %35 ]
  %117 = phi i32 [ %7, %2 ], [ %90, %35 ]
  %118 = phi i32 [ %5, %2 ], [ %84, %35 ]
  %119 = phi i32 [ %3, %2 ], [ %78, %35 ]
  store i32 %119, ptr %0, align 4
  store i32 %118, ptr %4, align 4
  store i32 %117, ptr %6, align 4
  store i32 %116, ptr %8, align 4
  store i32 %115, ptr %10, align 4
  store i32 %114, ptr %12, align 4
  store i32 %113, ptr %14, align 4
  store i32 %112, ptr %16, align 4
  store i32 %111, ptr %18, align 4
  store i32 %110, ptr %20, align 4
  store i32 %109, ptr %22, align 4
  store i32 %108, ptr %24, align 4
  store i32 %107, ptr %26, align 4
  store i32 %106, ptr %28, align 4
  store i32 %105, ptr %30, align 4
  store i32 %104, ptr %32, align 4
  ret void
}

; Function Attrs: nounwind uwtable
define dso_local double @integrate(double noundef %0, double noundef %1, i32 noundef %2) local_unnamed_addr #0 {
  %4 = fsub double %1, %0
  %5 = sitofp i32 %2 to double
  %6 = fdiv double %4, %5
  %7 = icmp sgt i32 %2, 0
  br i1 %7, label %11, label %8

8:                                                ; preds = %11, %3
  %9 = phi double [ 0.000000e+00, %3 ], [ %18, %11 ]
  %10 = fmul double %6, %9
  ret double %10

11:                                               ; preds = %3, %11
  %12 = phi i32 [ %19, %11 ], [ 0, %3 ]
  %13 = phi double [ %18, %11 ], [ 0.000000e+00, %3 ]
  %14 = uitofp nneg i32 %12 to double
  %15 = fadd double %14, 5.000000e-01
  %16 = tail call double @llvm.fmuladd.f64(double %15, double %6, double %0)
  %17 = tail call double @curve(double noundef %16) #6
  %18 = fadd double %13, %17
  %19 = add nuw nsw i32 %12, 1
  %20 = icmp eq i32 %19, %2
  br i1 %20, label %8, label %11, !llvm.loop !13
}

declare double @curve(double noundef) local_unnamed_addr #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fmuladd.f64(double, double, double) #2

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @multiply(ptr noalias noundef writeonly captures(none) %0, ptr noundef readonly captures(none) %1, ptr noundef readonly captures(none) %2, i64 noundef %3) local_unnamed_addr #4 {
  %5 = icmp sgt i64 %3, 0
  br i1 %5, label %6, label %11

6:                                                ; preds = %4, %15
  %7 = phi i64 [ %16, %15 ], [ 0, %4 ]
  %8 = mul nuw nsw i64 %7, %3
  %9 = getelementptr double, ptr %1, i64 %8
  %10 = getelementptr double, ptr %0, i64 %8
  br label %12

11:                                               ; preds = %15, %4
  ret void

12:                                               ; preds = %6, %18
  %13 = phi i64 [ 0, %6 ], [ %20, %18 ]
  %14 = getelementptr double, ptr %2, i64 %13
  br label %22

15:                                               ; preds = %18
  %16 = add nuw nsw i64 %7, 1
  %17 = icmp eq i64 %16, %3
  br i1 %17, label %11, label %6, !llvm.loop !14

18:                                               ; preds = %22
  %19 = getelementptr double, ptr %10, i64 %13
  store double %30, ptr %19, align 8
  %20 = add nuw nsw i64 %13, 1
  %21 = icmp eq i64 %20, %3
  br i1 %21, label %15, label %12, !llvm.loop !15

22:                                               ; preds = %12, %22
  %23 = phi i64 [ 0, %12 ], [ %31, %22 ]
  %24 = phi double [ 0.000000e+00, %12 ], [ %30, %22 ]
  %25 = getelementptr double, ptr %9, i64 %23
  %26 = load double, ptr %25, align 8
  %27 = mul nuw nsw i64 %23, %3
  %28 = getelementptr double, ptr %14, i64 %27
  %29 = load double, ptr %28, align 8
  %30 = tail call double @llvm.fmuladd.f64(double %26, double %29, double %24)
  %31 = add nuw nsw i64 %23, 1
  %32 = icmp eq i64 %31, %3
  br i1 %32, label %18, label %22, !llvm.loop !16
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local i64 @add_product(ptr noundef captures(none) %0, ptr noundef readonly captures(none) %1, i64 noundef %2, i64 noundef %3) local_unnamed_addr #4 {
  %5 = icmp sgt i64 %2, 0
  br i1 %5, label %6, label %8

6:                                                ; preds = %4
  %7 = zext i64 %3 to i128
  br label %10

8:                                                ; preds = %10, %4
  %9 = phi i64 [ 0, %4 ], [ %25, %10 ]
  ret i64 %9

10:                                               ; preds = %6, %10
  %11 = phi i64 [ 0, %6 ], [ %25, %10 ]
  %12 = phi i64 [ 0, %6 ], [ %26, %10 ]
  %13 = getelementptr inbounds nuw i64, ptr %1, i64 %12
  %14 = load i64, ptr %13, align 8
  %15 = zext i64 %14 to i128
  %16 = mul nuw i128 %15, %7
  %17 = getelementptr inbounds nuw i64, ptr %0, i64 %12
  %18 = load i64, ptr %17, align 8
  %19 = zext i64 %18 to i128
  %20 = zext i64 %11 to i128
  %21 = add nuw nsw i128 %19, %20
  %22 = add nuw i128 %21, %16
  %23 = trunc i128 %22 to i64
  store i64 %23, ptr %17, align 8
  %24 = lshr i128 %22, 64
  %25 = trunc nuw i128 %24 to i64
  %26 = add nuw nsw i64 %12, 1
  %27 = icmp eq i64 %26, %2
  br i1 %27, label %8, label %10, !llvm.loop !17
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.fshl.i32(i32, i32, i32) #5

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { noreturn "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #6 = { nounwind }
attributes #7 = { noreturn nounwind }

!llvm.module.flags = !{!0, !1, !2, !3}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = distinct !{!4, !5, !6}
!5 = !{!"llvm.loop.mustprogress"}
!6 = !{!"llvm.loop.unroll.disable"}
!7 = distinct !{!7, !5, !6}
!8 = distinct !{!8, !5, !6}
!9 = distinct !{!9, !5, !6}
!10 = distinct !{!10, !5, !6}
!11 = distinct !{!11, !5, !6}
!12 = distinct !{!12, !5, !6}
!13 = distinct !{!13, !5, !6}
!14 = distinct !{!14, !5, !6}
!15 = distinct !{!15, !5, !6}
!16 = distinct !{!16, !5, !6}
!17 = distinct !{!17, !5, !6}
