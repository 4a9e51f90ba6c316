; What other front ends write, and clang does not.
module asm ".globl declared_and_never_used"

@table = internal global [2 x i64] [i64 5, i64 6]

define internal i64 @aligned() noinline {
  %sp = call i64 asm sideeffect alignstack "movq %rsp, $0", "=r"()
  %low = and i64 %sp, 15
  ret i64 %low
}

define internal i1 @stack() noinline {
  %sp = call i64 @llvm.read_register.i64(metadata !0)
  %same = call i64 asm sideeffect "pushq $$0; popq %rax", "={rsp},0,~{rax}"(i64 %sp)
  %ok = icmp eq i64 %sp, %same
  ret i1 %ok
}

define i32 @main() {
  %intel = call i64 asm inteldialect "mov $0, qword ptr $1\0Aadd $0, $2\0Aadd ${0:k}, dword ptr [rip + ${3:c}]", "=&r,*m,i,i"(ptr elementtype(i64) getelementptr (i8, ptr @table, i64 8), i64 100, ptr @table)
  %a = icmp eq i64 %intel, 111
  %high = call i8 asm "addb $$2, $0; addb $1, $0", "=&{ah},{dl},0"(i8 3, i8 4)
  %b = icmp eq i8 %high, 9
  %memory = call i32 asm "movl $1, %eax; movl %eax, $0", "=m,m,~{eax}"(i32 77)
  %c = icmp eq i32 %memory, 77
  %low = call i64 @aligned()
  %d = icmp eq i64 %low, 0
  %e = call i1 @stack()
  %both = call { i16, i128, float } asm "movw $$1, $0; movl $$2, %eax; movl $$3, %edx; movl $$0x40000000, $2", "=r,=A,=r"()
  %short = extractvalue { i16, i128, float } %both, 0
  %wide = extractvalue { i16, i128, float } %both, 1
  %float = extractvalue { i16, i128, float } %both, 2
  %f = icmp eq i16 %short, 1
  %g = icmp eq i128 %wide, 55340232221128654850
  %h = fcmp oeq float %float, 2.0
  %ab = and i1 %a, %b
  %cd = and i1 %c, %d
  %ef = and i1 %e, %f
  %gh = and i1 %g, %h
  %abcd = and i1 %ab, %cd
  %efgh = and i1 %ef, %gh
  %all = and i1 %abcd, %efgh
  %status = select i1 %all, i32 0, i32 1
  ret i32 %status
}

!0 = !{!"rsp"}
