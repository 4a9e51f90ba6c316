; A value that may be poison cannot take the place of undef, though a defined one can.
; passes: instcombine
; want: %risky = phi
; gone: %safe = phi
define i32 @f(i32 %x, i32 noundef %y, i1 %c) {
entry:
  %sum = add nsw i32 %x, 1
  br i1 %c, label %set, label %join
set:
  br label %join
join:
  %risky = phi i32 [ undef, %entry ], [ %sum, %set ]
  %safe = phi i32 [ undef, %entry ], [ %y, %set ]
  %both = and i32 %risky, %safe
  ret i32 %both
}
