; One function for each shape of frame. step.c runs each with the arguments 0 to 3.
target triple = "x86_64-unknown-linux-gnu"

@cases = constant [14 x ptr] [ptr @leaf, ptr @saves, ptr @early_exit, ptr @shared_exit, ptr @frame_pointer,
  ptr @realigned, ptr @dynamic, ptr @probed, ptr @probed_in_a_loop, ptr @probed_realigned, ptr @probed_dynamic,
  ptr @tail_call, ptr @calls_preserving, ptr @no_red_zone]
@case_count = constant i64 14

declare i64 @touch(ptr, i64)

define i64 @leaf(i64 %n) uwtable {
  %array = alloca [30 x i64]
  %item = getelementptr i64, ptr %array, i64 %n
  store volatile i64 %n, ptr %item
  %r = load volatile i64, ptr %item
  ret i64 %r
}

define i64 @saves(i64 %n) uwtable {
  %a = call i64 @touch(ptr null, i64 %n)
  %b = call i64 @touch(ptr null, i64 %a)
  %c = call i64 @touch(ptr null, i64 %b)
  %d = call i64 @touch(ptr null, i64 %c)
  %e = call i64 @touch(ptr null, i64 %d)
  %f = call i64 @touch(ptr null, i64 %e)
  %g = call i64 @touch(ptr null, i64 %f)
  %odd = trunc i64 %n to i1
  br i1 %odd, label %few, label %all
few:
  %x = mul i64 %g, %a
  ret i64 %x
all:
  %h = call i64 @touch(ptr null, i64 %g)
  %s1 = add i64 %a, %b
  %s2 = mul i64 %s1, %c
  %s3 = add i64 %s2, %d
  %s4 = mul i64 %s3, %e
  %s5 = add i64 %s4, %f
  %s6 = mul i64 %s5, %h
  ret i64 %s6
}

define i64 @early_exit(i64 %n) uwtable {
  %zero = icmp eq i64 %n, 0
  br i1 %zero, label %out, label %work
work:
  %a = call i64 @touch(ptr null, i64 %n)
  %b = call i64 @touch(ptr null, i64 %a)
  %c = mul i64 %b, %n
  ret i64 %c
out:
  ret i64 7
}

define i64 @shared_exit(i64 %n) uwtable {
entry:
  %zero = icmp eq i64 %n, 0
  br i1 %zero, label %out, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = call i64 @touch(ptr null, i64 %i)
  %done = icmp eq i64 %next, %n
  br i1 %done, label %out, label %loop
out:
  %r = phi i64 [ 9, %entry ], [ %next, %loop ]
  %square = mul i64 %r, %r
  ret i64 %square
}

define i64 @frame_pointer(i64 %n) uwtable "frame-pointer"="all" {
  %local = alloca [3 x i64]
  %zero = icmp eq i64 %n, 0
  br i1 %zero, label %out, label %work
work:
  %a = call i64 @touch(ptr %local, i64 %n)
  %b = mul i64 %a, %n
  ret i64 %b
out:
  ret i64 5
}

define i64 @realigned(i64 %n) uwtable {
  %local = alloca i64, align 256
  %a = call i64 @touch(ptr %local, i64 %n)
  %address = ptrtoint ptr %local to i64
  %low = urem i64 %address, 256
  %b = add i64 %a, %low
  %c = mul i64 %b, %n
  ret i64 %c
}

define i64 @dynamic(i64 %n) uwtable {
  %array = alloca [3 x i64], i64 %n, align 64
  %a = call i64 (ptr, i64, ...) @touch(ptr null, i64 %n, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8)
  %address = ptrtoint ptr %array to i64
  %low = urem i64 %address, 64
  %b = add i64 %a, %low
  ret i64 %b
}

define i64 @probed(i64 %n) uwtable "probe-stack"="inline-asm" {
  %local = alloca [9000 x i8]
  %a = call i64 @touch(ptr %local, i64 %n)
  ret i64 %a
}

define i64 @probed_in_a_loop(i64 %n) uwtable "probe-stack"="inline-asm" {
  %local = alloca [40000 x i8]
  %a = call i64 @touch(ptr %local, i64 %n)
  %b = mul i64 %a, %n
  ret i64 %b
}

define i64 @probed_realigned(i64 %n) uwtable "probe-stack"="inline-asm" {
  %local = alloca [100 x i8], align 8192
  %a = call i64 @touch(ptr %local, i64 %n)
  ret i64 %a
}

define i64 @probed_dynamic(i64 %n) uwtable "probe-stack"="inline-asm" {
  %count = add i64 %n, 1
  %local = alloca [5000 x i8], i64 %count
  %a = call i64 @touch(ptr %local, i64 %n)
  ret i64 %a
}

define i64 @tail_call(i64 %n) uwtable {
  %a = call i64 @touch(ptr null, i64 %n)
  %b = mul i64 %a, %n
  %c = tail call i64 @touch(ptr null, i64 %b)
  ret i64 %c
}

define internal coldcc i64 @preserving(i64 %n) noinline uwtable {
  %a = call i64 @touch(ptr null, i64 %n)
  ret i64 %a
}

define i64 @calls_preserving(i64 %n) uwtable {
  %x = sitofp i64 %n to double
  %a = call coldcc i64 @preserving(i64 %n)
  %y = fptosi double %x to i64
  %b = mul i64 %a, %y
  ret i64 %b
}

define i64 @no_red_zone(i64 %n) uwtable noredzone {
  %a = call i64 @leaf(i64 %n)
  %b = mul i64 %a, %n
  ret i64 %b
}
