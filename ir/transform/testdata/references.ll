; What is left of std::max, std::clamp, a tree's search and an unchecked unwrap needs no memory and no branch.
; passes: default<O2>
; want: @llvm.smax.i32
; want: ret i1 false
; want: select i1 %less, ptr
; want: %place = add i64 %at, 1
; want: %kept = load
; want: %watched = load
; gone: alloca
; gone: %twin

define void @larger(ptr %p, i32 %x) {
  %local = alloca i32
  store i32 %x, ptr %local
  %old = load i32, ptr %p
  %below = icmp slt i32 %old, %x
  %chosen = select i1 %below, ptr %local, ptr %p
  %new = load i32, ptr %chosen
  store i32 %new, ptr %p
  ret void
}

; The memory may be gone by the second load.
define i32 @freed(ptr %p, ptr dereferenceable(4) %q, i1 %c, ptr %release) {
  %old = load i32, ptr %p
  call void %release(ptr %p, i32 %old)
  %chosen = select i1 %c, ptr %p, ptr %q
  %kept = load i32, ptr %chosen
  ret i32 %kept
}

; A sanitizer would report the load that the program does not make.
define i32 @sanitized(ptr dereferenceable(4) %p, ptr dereferenceable(4) %q, i1 %c) sanitize_thread {
  %chosen = select i1 %c, ptr %p, ptr %q
  %watched = load i32, ptr %chosen
  ret i32 %watched
}

define i1 @empty(ptr %begin, ptr %out) {
  %end = getelementptr inbounds i8, ptr %begin, i64 12
  store ptr %end, ptr %out
  store i32 0, ptr %begin
  %same = icmp eq ptr %begin, %end
  ret i1 %same
}

define ptr @search(ptr %root, i32 %key) {
entry:
  br label %visit
visit:
  %node = phi ptr [ %root, %entry ], [ %child, %next ]
  %own = load i32, ptr %node
  %less = icmp slt i32 %key, %own
  br i1 %less, label %left, label %right
left:
  %to.left = getelementptr inbounds i8, ptr %node, i64 8
  %l = load ptr, ptr %to.left
  br label %next
right:
  %to.right = getelementptr inbounds i8, ptr %node, i64 16
  %r = load ptr, ptr %to.right
  br label %next
next:
  %child = phi ptr [ %l, %left ], [ %r, %right ]
  %leaf = icmp eq ptr %child, null
  br i1 %leaf, label %done, label %visit
done:
  ret ptr %node
}

define i64 @unwrap(ptr %p, i64 %at, i64 %end, ptr %out) {
  %after = add i64 %at, 1
  %none = icmp eq i64 %at, %end
  %place = select i1 %none, i64 %at, i64 %after
  %item = select i1 %none, ptr null, ptr %p
  %byte = load i8, ptr %item
  store i8 %byte, ptr %out
  ret i64 %place
}

define i32 @twins(ptr %p, i32 %first) {
entry:
  br label %loop
loop:
  %hash = phi i32 [ %first, %entry ], [ %hash1, %loop ]
  %twin = phi i32 [ %first, %entry ], [ %twin1, %loop ]
  %x = load volatile i32, ptr %p
  %hash1 = mul i32 %hash, %x
  %twin1 = mul i32 %twin, %x
  %more = icmp ne i32 %hash1, 7
  br i1 %more, label %loop, label %done
done:
  %sum = xor i32 %twin1, %x
  ret i32 %sum
}
