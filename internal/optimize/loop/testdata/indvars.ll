; passes: loop-rotate,indvars,simplifycfg,adce
declare void @trap() noreturn nounwind

; The counter has no nsw, but its test keeps it from wrapping. The first check cannot fail, and the second can.
define void @checks(ptr %a, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %first, label %done
first:
  %within = icmp ult i32 %i, %n
  br i1 %within, label %second, label %fail
second:
  %next = add i32 %i, 1
  %also = icmp ult i32 %next, %n
  br i1 %also, label %body, label %fail
body:
  %wide = sext i32 %i to i64
  %at = getelementptr i32, ptr %a, i64 %wide
  store i32 1, ptr %at
  br label %test
fail:
  call void @trap()
  unreachable
done:
  ret void
}

; This counter may wrap, so it stays narrow.
define void @wraps(ptr %a, i32 %first, i32 %end) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %loop ]
  %wide = zext i32 %i to i64
  %at = getelementptr i32, ptr %a, i64 %wide
  store i32 1, ptr %at
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}
