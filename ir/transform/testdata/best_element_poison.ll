; A load that may give poison cannot stand for a later one that makes no promise.
; passes: loop-load-elim,adce
; want: %old = load i32, ptr %best
@a = global [3 x i32] [i32 3, i32 100, i32 5]

define i32 @last(ptr %a, ptr %end, i1 %take) noinline {
entry:
  br label %loop
loop:
  %best = phi ptr [ %a, %entry ], [ %choice, %loop ]
  %p = phi ptr [ %a, %entry ], [ %next, %loop ]
  %old = load i32, ptr %best
  %next = getelementptr i32, ptr %p, i64 1
  %rival = load i32, ptr %next, !range !{i32 0, i32 10}
  %frozen = freeze i32 %rival
  %better = icmp sgt i32 %frozen, %old
  %either = or i1 %better, %take
  %choice = select i1 %either, ptr %next, ptr %best
  %more = icmp ne ptr %next, %end
  br i1 %more, label %loop, label %done
done:
  ret i32 %old
}

define i32 @main() {
  %r = call i32 @last(ptr @a, ptr getelementptr (i32, ptr @a, i64 2), i1 true)
  %wrong = sub i32 %r, 100
  ret i32 %wrong
}
