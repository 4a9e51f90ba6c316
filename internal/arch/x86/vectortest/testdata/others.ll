; Each function reports whether all is well.

; The counter never goes back, and has passed 32 bits a few seconds after the processor started.
define i1 @counts() {
  %first = call i64 @llvm.x86.rdtsc()
  %pair = call {i64, i32} @llvm.x86.rdtscp()
  %second = extractvalue {i64, i32} %pair, 0
  %elapsed = sub i64 %second, %first
  %soon = icmp ult i64 %elapsed, u0x10000000000
  %whole = icmp ugt i64 %first, u0xFFFFFFFF
  %well = and i1 %soon, %whole
  ret i1 %well
}

; Either may fail for a while. Their bits, taken together, soon cover the word.
define i1 @random() {
entry:
  br label %loop
loop:
  %turn = phi i32 [0, %entry], [%next, %loop]
  %seen = phi <2 x i64> [zeroinitializer, %entry], [%all, %loop]
  %rand = call {i64, i32} @llvm.x86.rdrand.64()
  %seed = call {i32, i32} @llvm.x86.rdseed.32()
  %a = extractvalue {i64, i32} %rand, 0
  %aValid = extractvalue {i64, i32} %rand, 1
  %b = extractvalue {i32, i32} %seed, 0
  %bValid = extractvalue {i32, i32} %seed, 1
  %aTimes = zext i32 %aValid to i64
  %aKept = mul i64 %a, %aTimes
  %bKept = mul i32 %b, %bValid
  %bWide = sext i32 %bKept to i64
  %low = insertelement <2 x i64> poison, i64 %aKept, i64 0
  %both = insertelement <2 x i64> %low, i64 %bWide, i64 1
  %all = or <2 x i64> %seen, %both
  %common = call i64 @llvm.vector.reduce.and(<2 x i64> %all)
  %well = icmp eq i64 %common, -1
  %next = add i32 %turn, 1
  %tired = icmp eq i32 %next, 1000000
  %stop = or i1 %well, %tired
  br i1 %stop, label %done, label %loop
done:
  ret i1 %well
}

; The system saves the x87 and SSE state, and starts a program with every exception masked.
define i1 @controls() {
  %saved = call i64 @llvm.x86.xgetbv(i32 0)
  %low = and i64 %saved, 3
  %slot = alloca i32
  call void @llvm.x86.sse.stmxcsr(ptr %slot)
  call void @llvm.x86.sse.ldmxcsr(ptr %slot)
  call void @llvm.x86.sse2.clflush(ptr %slot)
  %status = load i32, ptr %slot
  %masks = and i32 %status, u0xFFC0
  %a = icmp eq i64 %low, 3
  %b = icmp eq i32 %masks, u0x1F80
  %well = and i1 %a, %b
  ret i1 %well
}

; Less, less or equal, greater, and greater or equal.
define i1 @compares() {
  %x0 = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> <float 1.0, float 3.0, float 2.0, float 0.0>, <4 x float> splat (float 2.0), i8 1)
  %i0 = bitcast <4 x float> %x0 to <4 x i32>
  %m0 = icmp eq <4 x i32> %i0, splat (i32 -1)
  %b0 = bitcast <4 x i1> %m0 to i4
  %ok0 = icmp eq i4 %b0, -7
  %x1 = call <2 x double> @llvm.x86.sse2.cmp.pd(<2 x double> <double 1.0, double 3.0>, <2 x double> splat (double 2.0), i8 2)
  %i1 = bitcast <2 x double> %x1 to <2 x i64>
  %m1 = icmp eq <2 x i64> %i1, splat (i64 -1)
  %b1 = bitcast <2 x i1> %m1 to i2
  %ok1 = icmp eq i2 %b1, 1
  %x2 = call <8 x float> @llvm.x86.avx.cmp.ps.256(<8 x float> <float 1.0, float 3.0, float 2.0, float 0.0, float 5.0, float 2.0, float 7.0, float 1.0>, <8 x float> splat (float 2.0), i8 14)
  %i2 = bitcast <8 x float> %x2 to <8 x i32>
  %m2 = icmp eq <8 x i32> %i2, splat (i32 -1)
  %b2 = bitcast <8 x i1> %m2 to i8
  %ok2 = icmp eq i8 %b2, 82
  %x3 = call <4 x double> @llvm.x86.avx.cmp.pd.256(<4 x double> <double 1.0, double 3.0, double 2.0, double 0.0>, <4 x double> splat (double 2.0), i8 13)
  %i3 = bitcast <4 x double> %x3 to <4 x i64>
  %m3 = icmp eq <4 x i64> %i3, splat (i64 -1)
  %b3 = bitcast <4 x i1> %m3 to i4
  %ok3 = icmp eq i4 %b3, 6
  %low = and i1 %ok0, %ok1
  %high = and i1 %ok2, %ok3
  %well = and i1 %low, %high
  ret i1 %well
}

define i32 @main() {
  %a = call i1 @counts()
  %b = call i1 @random()
  %c = call i1 @controls()
  %ab = and i1 %a, %b
  %d = call i1 @compares()
  %cd = and i1 %c, %d
  %well = and i1 %ab, %cd
  %status = select i1 %well, i32 0, i32 1
  ret i32 %status
}
