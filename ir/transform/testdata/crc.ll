; A CRC's eight steps become terms that do not wait for each other, in either direction. A step that is not linear stays.
; passes: loop-deletion
; want: %product = mul
; gone: %shifted
; gone: %doubled
define i32 @reflected(i32 %first) noinline {
entry:
  br label %loop
loop:
  %crc = phi i32 [ %first, %entry ], [ %next, %loop ]
  %k = phi i32 [ 0, %entry ], [ %k1, %loop ]
  %low = and i32 %crc, 1
  %clear = icmp eq i32 %low, 0
  %term = select i1 %clear, i32 0, i32 u0xEDB88320
  %shifted = lshr i32 %crc, 1
  %next = xor i32 %shifted, %term
  %k1 = add i32 %k, 1
  %more = icmp ult i32 %k1, 8
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

define i16 @forward(i16 %first) noinline {
entry:
  br label %loop
loop:
  %crc = phi i16 [ %first, %entry ], [ %next, %loop ]
  %k = phi i32 [ 8, %entry ], [ %k1, %loop ]
  %top = icmp slt i16 %crc, 0
  %wide = zext i16 %crc to i32
  %doubled = shl i32 %wide, 1
  %term = select i1 %top, i32 4129, i32 0
  %sum = xor i32 %doubled, %term
  %next = trunc i32 %sum to i16
  %k1 = add i32 %k, -1
  %more = icmp ne i32 %k1, 0
  br i1 %more, label %loop, label %done
done:
  ret i16 %next
}

define i32 @hash(i32 %first) noinline {
entry:
  br label %loop
loop:
  %h = phi i32 [ %first, %entry ], [ %next, %loop ]
  %k = phi i32 [ 0, %entry ], [ %k1, %loop ]
  %product = mul i32 %h, 3
  %next = xor i32 %product, %h
  %k1 = add i32 %k, 1
  %more = icmp ult i32 %k1, 8
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

define i32 @main() {
  %a = call i32 @reflected(i32 u0x9ABCDEF1)
  %b = call i16 @forward(i16 u0xC3A5)
  %a.wrong = icmp ne i32 %a, u0xCA207E54
  %b.wrong = icmp ne i16 %b, u0x4C2F
  %wrong = or i1 %a.wrong, %b.wrong
  %status = zext i1 %wrong to i32
  ret i32 %status
}
