; What every program's start has. The definitions of @lathe.start and @lathe.main are added to this.

@__init_array_start = external global ptr
@__init_array_end = external global ptr

define internal void @lathe.construct(ptr %first, ptr %end, i32 %argc, ptr %argv, ptr %environment) {
entry:
  br label %test
test:
  %slot = phi ptr [%first, %entry], [%next, %construct]
  %more = icmp ult ptr %slot, %end
  br i1 %more, label %construct, label %done
construct:
  %constructor = load ptr, ptr %slot
  call void %constructor(i32 %argc, ptr %argv, ptr %environment)
  %next = getelementptr ptr, ptr %slot, i64 1
  br label %test
done:
  ret void
}
