; A search for the greatest element need not load its best again, unless that changed after its first load.
; passes: loop-load-elim,adce
; gone: %greatest = load
; want: %stale = load
@a = global [4 x i32] [i32 3, i32 1, i32 8, i32 5]
@b = global [4 x i32] [i32 3, i32 1, i32 8, i32 5]

define i32 @greatest(ptr %a, ptr %end) noinline {
entry:
  %first = load i32, ptr %a
  %second = getelementptr i32, ptr %a, i64 1
  br label %loop
loop:
  %old = phi i32 [ %first, %entry ], [ %greatest, %loop ]
  %best = phi ptr [ %a, %entry ], [ %choice, %loop ]
  %p = phi ptr [ %second, %entry ], [ %next, %loop ]
  %rival = load i32, ptr %p
  %better = icmp sgt i32 %rival, %old
  %choice = select i1 %better, ptr %p, ptr %best
  %greatest = load i32, ptr %choice
  %next = getelementptr i32, ptr %p, i64 1
  %more = icmp ne ptr %next, %end
  br i1 %more, label %loop, label %done
done:
  ret i32 %greatest
}

define i32 @stale(ptr %a, ptr %end) noinline {
entry:
  %first = load i32, ptr %a
  store i32 20, ptr %a
  %second = getelementptr i32, ptr %a, i64 1
  br label %loop
loop:
  %old = phi i32 [ %first, %entry ], [ %stale, %loop ]
  %best = phi ptr [ %a, %entry ], [ %choice, %loop ]
  %p = phi ptr [ %second, %entry ], [ %next, %loop ]
  %rival = load i32, ptr %p
  %better = icmp sgt i32 %rival, %old
  %choice = select i1 %better, ptr %p, ptr %best
  %stale = load i32, ptr %choice
  %next = getelementptr i32, ptr %p, i64 1
  %more = icmp ne ptr %next, %end
  br i1 %more, label %loop, label %done
done:
  ret i32 %stale
}

define i32 @main() {
  %r0 = call i32 @greatest(ptr @a, ptr getelementptr (i32, ptr @a, i64 4))
  %bad0 = icmp ne i32 %r0, 8
  %any0 = or i1 false, %bad0
  %r1 = call i32 @stale(ptr @b, ptr getelementptr (i32, ptr @b, i64 4))
  %bad1 = icmp ne i32 %r1, 20
  %any1 = or i1 %any0, %bad1
  %r = zext i1 %any1 to i32
  ret i32 %r
}
