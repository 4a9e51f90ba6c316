; Short arms run under a guard.
; WANT: @%p1 st.global.b32
; WANT: @!%p2 call helper
; WANT: @%p3 st.global.b8
; WANT: @!%p3 st.global.b16
; SHUN: bra
; SHUN: call.uni
target triple = "nvptx64-nvidia-cuda"

define void @helper(i32 %x) { ret void }

define ptx_kernel void @guards(ptr %p, i32 %x) {
  %a = icmp sgt i32 %x, 0
  br i1 %a, label %store, label %second
store:
  store i32 %x, ptr %p
  br label %second
second:
  %b = icmp eq i32 %x, 7
  br i1 %b, label %third, label %call
call:
  call void @helper(i32 %x)
  br label %third
third:
  %c = icmp ult i32 %x, 9
  br i1 %c, label %yes, label %no
yes:
  store i8 1, ptr %p
  br label %done
no:
  store i16 2, ptr %p
  br label %done
done:
  ret void
}
