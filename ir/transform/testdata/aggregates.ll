; Structs leave memory, through copies, whole values and accesses of other types.
; passes: sroa,instcombine,adce
; want: fadd float %x, %y
; want: ret i32 %b
; want: ret i64 %w
; gone: alloca
; gone: llvm.memcpy.p0.p0.i64(ptr %
define float @copied(float %x, float %y) {
  %a = alloca { float, float }
  %b = alloca { float, float }
  store float %x, ptr %a
  %ay = getelementptr i8, ptr %a, i64 4
  store float %y, ptr %ay
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 8, i1 false)
  %pair = load <2 x float>, ptr %b
  %first = extractelement <2 x float> %pair, i32 0
  %second = extractelement <2 x float> %pair, i32 1
  %sum = fadd float %first, %second
  ret float %sum
}

define i32 @whole(i32 %a, i32 %b) {
  %slot = alloca { i32, i32 }
  %half = insertvalue { i32, i32 } poison, i32 %a, 0
  %full = insertvalue { i32, i32 } %half, i32 %b, 1
  store { i32, i32 } %full, ptr %slot
  %bits = load i64, ptr %slot
  %high = lshr i64 %bits, 32
  %second = trunc i64 %high to i32
  ret i32 %second
}

define i64 @punned(i64 %w) {
  %slot = alloca i64
  store i64 %w, ptr %slot
  %upper = getelementptr i8, ptr %slot, i64 4
  %high = load i32, ptr %upper
  store i32 %high, ptr %upper
  %again = load i64, ptr %slot
  ret i64 %again
}
