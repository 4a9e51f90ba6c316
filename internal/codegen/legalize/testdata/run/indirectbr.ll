; Two indirectbrs with the same targets share a dispatch; one with fewer cannot, as %late must stay dominated.
@table = constant [3 x ptr] [ptr blockaddress(@run, %double), ptr blockaddress(@run, %increment), ptr blockaddress(@run, %stop)]
@program = constant [5 x i8] c"\00\01\00\00\02"

define i128 @run(ptr %last) {
entry:
  indirectbr ptr blockaddress(@run, %increment), [label %double, label %increment, label %stop]
double:
  %d = phi i128 [1, %entry], [%d2, %double], [%d2, %double], [%i2, %increment]
  %dpc = phi ptr [@program, %entry], [%dnext, %double], [%dnext, %double], [%inext, %increment]
  %d2 = shl i128 %d, 30
  %dnext = getelementptr i8, ptr %dpc, i64 1
  %dop = load i8, ptr %dpc
  %dslot = getelementptr ptr, ptr @table, i8 %dop
  %dto = load ptr, ptr %dslot
  indirectbr ptr %dto, [label %double, label %double, label %increment, label %stop]
increment:
  %i = phi i128 [4, %entry], [%d2, %double], [%i2, %increment]
  %ipc = phi ptr [@program, %entry], [%dnext, %double], [%inext, %increment]
  %i2 = add i128 %i, 1
  %inext = getelementptr i8, ptr %ipc, i64 1
  %iop = load i8, ptr %ipc
  %islot = getelementptr ptr, ptr @table, i8 %iop
  %ito = load ptr, ptr %islot
  indirectbr ptr %ito, [label %stop, label %increment, label %double]
stop:
  %s = phi i128 [0, %entry], [%d2, %double], [%i2, %increment]
  %late = add i128 %s, 7
  %to = load volatile ptr, ptr %last
  indirectbr ptr %to, [label %wrong, label %end, label %end]
wrong:
  ret i128 0
end:
  %e = phi i128 [%late, %stop], [%late, %stop]
  ret i128 %e
}

@last = global ptr blockaddress(@run, %end)
@other = global ptr blockaddress(@run, %wrong)

define i32 @main() {
  %v = call i128 @run(ptr @last)
  %bad = icmp ne i128 %v, 6189700197579822879102468103 ; ((5 << 30) + 1 << 60) + 7
  %status = zext i1 %bad to i32
  ret i32 %status
}
