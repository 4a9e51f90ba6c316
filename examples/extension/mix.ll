; Mixes a quarter of one track into another, and prints how far that moved the samples in all.
;
;   lathe run --ext audio.td --count mix.ll

@voice = internal global [1024 x i16] zeroinitializer
@music = internal global [1024 x i16] zeroinitializer
@mixed = internal global [1024 x i16] zeroinitializer
@format = private constant [10 x i8] c"moved %d\0A\00"

declare i32 @printf(ptr, ...)

define void @mix(ptr %out, ptr %front, ptr %back, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %backAt = getelementptr i16, ptr %back, i64 %i
  %frontAt = getelementptr i16, ptr %front, i64 %i
  %outAt = getelementptr i16, ptr %out, i64 %i
  %loud = load <64 x i16>, ptr %backAt, align 2
  %quiet = ashr <64 x i16> %loud, splat (i16 2)
  %samples = load <64 x i16>, ptr %frontAt, align 2
  %sum = call <64 x i16> @llvm.sadd.sat.v64i16(<64 x i16> %quiet, <64 x i16> %samples)
  store <64 x i16> %sum, ptr %outAt, align 2
  %next = add i64 %i, 64
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @distance(i32 %a, i32 %b) {
  %difference = sub i32 %a, %b
  %distance = call i32 @llvm.abs.i32(i32 %difference, i1 false)
  ret i32 %distance
}

define i32 @main() {
entry:
  br label %record
record:
  %i = phi i16 [0, %entry], [%nextI, %record]
  %voiceSample = mul i16 %i, 997
  %musicSample = mul i16 %i, 1499
  %voiceAt = getelementptr i16, ptr @voice, i16 %i
  %musicAt = getelementptr i16, ptr @music, i16 %i
  store i16 %voiceSample, ptr %voiceAt
  store i16 %musicSample, ptr %musicAt
  %nextI = add i16 %i, 1
  %recording = icmp ult i16 %nextI, 1024
  br i1 %recording, label %record, label %play
play:
  call void @mix(ptr @mixed, ptr @voice, ptr @music, i64 1024)
  br label %measure
measure:
  %j = phi i64 [0, %play], [%nextJ, %measure]
  %total = phi i32 [0, %play], [%nextTotal, %measure]
  %beforeAt = getelementptr i16, ptr @voice, i64 %j
  %afterAt = getelementptr i16, ptr @mixed, i64 %j
  %before = load i16, ptr %beforeAt
  %after = load i16, ptr %afterAt
  %a = sext i16 %before to i32
  %b = sext i16 %after to i32
  %moved = call i32 @distance(i32 %a, i32 %b)
  %nextTotal = add i32 %total, %moved
  %nextJ = add i64 %j, 1
  %measuring = icmp ult i64 %nextJ, 1024
  br i1 %measuring, label %measure, label %done
done:
  call i32 (ptr, ...) @printf(ptr @format, i32 %nextTotal)
  ret i32 0
}

declare <64 x i16> @llvm.sadd.sat.v64i16(<64 x i16>, <64 x i16>)
declare i32 @llvm.abs.i32(i32, i1)
