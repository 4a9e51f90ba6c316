; passes: loop-rotate,licm,simplifycfg,adce
declare void @trap() noreturn nounwind

; The second slice's header is read once, though a bounds check comes before it.
define i64 @behind_a_check(ptr %a, i64 %length, ptr %slice, i64 %n) {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %sum = phi i64 [ 0, %entry ], [ %added, %body ]
  %more = icmp slt i64 %i, %n
  br i1 %more, label %check, label %done
check:
  %within = icmp ult i64 %i, %length
  br i1 %within, label %body, label %fail
body:
  %data = load ptr, ptr %slice
  %at = getelementptr i64, ptr %data, i64 %i
  %x = load i64, ptr %at
  %added = add i64 %sum, %x
  %next = add i64 %i, 1
  br label %test
fail:
  call void @trap()
  unreachable
done:
  ret i64 %sum
}

; A store that may not run stays where it is, and only the load goes.
define void @promoted(ptr noalias %always, ptr noalias dereferenceable(8) align 8 %sometimes, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %a = load i64, ptr %always
  %a1 = add i64 %a, %i
  store i64 %a1, ptr %always
  %odd = trunc i64 %a1 to i1
  br i1 %odd, label %count, label %latch
count:
  %s = load i64, ptr %sometimes
  %s1 = add i64 %s, 1
  store i64 %s1, ptr %sometimes
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The division must not trap before the call has had its chance to end the program.
declare void @may_exit() nounwind memory(inaccessiblemem: readwrite)
define void @after_a_call(ptr %out, i64 %x, i64 %y) {
entry:
  br label %loop
loop:
  call void @may_exit()
  %q = udiv i64 %x, %y
  store volatile i64 %q, ptr %out
  br label %loop
}
