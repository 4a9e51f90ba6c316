// Assembly that reaches beyond its statement: sections, macros and symbols. A failure prints its line.
#include <stdio.h>
#define CHECK(x) do { if (!(x)) { printf("line %d\n", __LINE__); return 1; } } while (0)

asm(".macro bump reg, by=1\n add $\\by, \\reg\n.endm\n"
    ".set STEP, 5\n"
    ".globl triple\n.type triple, @function\ntriple: .cfi_startproc; lea (%rdi,%rdi,2), %rax; ret; .cfi_endproc\n.size triple, .-triple\n"
    ".weak other_name\n.set other_name, helper\n"
    ".pushsection .rodata\nmessage: .asciz \"a;b#c\"\n.popsection\n"
    ".intel_syntax noprefix");

long triple(long), other_name(long);
extern const char message[];
extern const int __start_sites[], __stop_sites[];
volatile long one = 1;
__attribute__((used)) static long counter = 3;
long helper(long x) { return x + 100; }

static inline __attribute__((always_inline)) int patchable(void) {
  asm goto("1: nop; .pushsection sites, \"a\"; .balign 4; .long 1b - ., %l0 - .; .popsection" :::: taken);
  return 0;
taken:
  return 1;
}

int main(void) {
  long a = one;
  asm("bump %0; bump %0, STEP; add counter(%%rip), %0" : "+r"(a));
  CHECK(a == 10 && triple(a) == 30 && other_name(a) == 110 && message[3] == '#');
  CHECK(patchable() + patchable() == 0 && __stop_sites - __start_sites == 4);
  CHECK(((const unsigned char *)__start_sites)[__start_sites[0]] == 0x90);
  switch (a) { case 1: return 5; case 2: return 9; case 3: return printf("x"); case 4: return helper(a); case 10: return 0; }
  return 1;
}
