; What only the compiler knows. The figures are model-labelled.

; The integer mask that does fabs is no integer work.
; expect absolute 0 loaded.int=0 stored.fp=32 processed.int=0 flops=0
define void @absolute(ptr %a, i64 %n) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr double, ptr %a, i64 %i
  %x = load <4 x double>, ptr %p
  %y = call <4 x double> @llvm.fabs.v4f64(<4 x double> %x)
  store <4 x double> %y, ptr %p
  %next = add i64 %i, 4
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The float is only carried across the call, so nothing but the IR gives its spill a type.
; expect spilled 0 loaded.by_type.f32=8 stored.by_type.f32=8 loaded.untyped=0 callees.0=work file=/src/spilled.c line=7
define void @spilled(ptr %a, ptr %b, i64 %n) !dbg !3 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load float, ptr %a
  call void @work()
  store float %x, ptr %b
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n, !dbg !4
  br i1 %more, label %loop, label %exit, !dbg !4
exit:
  ret void
}

; expect cases 0 depth=1 flops=2 min.flops=0 calls=0 incomplete=
define double @cases(ptr %codes, double %x) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %codes, %entry ], [ %q, %loop ], [ %q, %add ], [ %q, %square ], [ %q, %divide ]
  %v = phi double [ %x, %entry ], [ %v, %loop ], [ %sum, %add ], [ %fourth, %square ], [ %part, %divide ]
  %code = load i8, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  switch i8 %code, label %fail [ i8 0, label %loop  i8 1, label %add  i8 2, label %square  i8 3, label %divide  i8 4, label %exit ]
add:
  %sum = fadd double %v, %x
  br label %loop
square:
  %second = fmul double %v, %v
  %fourth = fmul double %second, %second
  br label %loop
fail:
  call void @work()
  unreachable
divide:
  %part = fdiv double %v, %x
  br label %loop
exit:
  ret double %v
}

; expect jumping_assembly 0 incomplete.0=undecoded_instruction
define void @jumping_assembly(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void asm sideeffect "1: rdrand %eax; jnc 1b", "~{eax},~{flags}"()
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @work()
declare <4 x double> @llvm.fabs.v4f64(<4 x double>)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "spilled.c", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "spilled", scope: !1, file: !1, line: 5, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 7, column: 3, scope: !3)
!5 = !DISubroutineType(types: !{})

; Intrinsics for logic on floats arrive as integer logic between bitcasts. That on integers does count.
; expect masked 0 processed.fp=16 processed.int=16 loaded.int=16 stored.fp=16 stored.int=16
define void @masked(ptr %a, ptr %b, <2 x i64> %bits, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load <2 x double>, ptr %a
  %square = fmul <2 x double> %x, %x
  %raw = bitcast <2 x double> %square to <2 x i64>
  %flipped = xor <2 x i64> %raw, <i64 0, i64 -9223372036854775808>
  %y = bitcast <2 x i64> %flipped to <2 x double>
  store <2 x double> %y, ptr %a
  %k = load <2 x i64>, ptr %b
  %kept = and <2 x i64> %k, %bits
  store <2 x i64> %kept, ptr %b
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
