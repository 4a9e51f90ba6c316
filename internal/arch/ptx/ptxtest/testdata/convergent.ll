; Convergent operations keep their branches, and their loops stay rolled.
; SHUN: @%p1 bar
; SHUN: @%p2 call
; ONCE: shfl.sync
target triple = "nvptx64-nvidia-cuda"

define void @together() convergent { ret void }

define ptx_kernel void @convergent(ptr %p, i32 %x, i32 %step) {
  %a = icmp sgt i32 %x, 0
  br i1 %a, label %wait, label %second
wait:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br label %second
second:
  %b = icmp eq i32 %x, 7
  br i1 %b, label %call, label %before
call:
  call void @together()
  br label %before
before:
  br label %loop
loop:
  %i = phi i32 [0, %before], [%next, %loop]
  %q = getelementptr i32, ptr %p, i32 %i
  %v = load i32, ptr %q
  %w = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %v, i32 1, i32 31)
  store i32 %w, ptr %q
  %next = add i32 %i, %step
  %again = icmp slt i32 %next, %x
  br i1 %again, label %loop, label %done
done:
  ret void
}
