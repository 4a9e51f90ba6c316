// Inline assembly whose statements each stand alone. A failure prints its line.
#include <stdio.h>
#define CHECK(x) do { if (!(x)) { printf("line %d\n", __LINE__); return 1; } } while (0)
#define APART __attribute__((noinline))
typedef float v4f __attribute__((vector_size(16)));
typedef long long mmx __attribute__((vector_size(8)));
typedef unsigned __int128 u128;

volatile long one = 1;
long table[4] = {10, 20, 30, 40};
static __thread int local = 7;
APART long twice(long x) { return 2 * x; }

APART int registers(void) {
  long a = one, b = one + 1, c, d;
  asm("add %1, %0" : "+r"(a) : "r"(b));
  CHECK(a == 3);
  asm("mov %1, %0; add %2, %0" : "=&r"(c) : "r"(a), "r"(b));
  CHECK(c == 5);
  asm("xchg %0, %1" : "=S"(c), "=D"(d) : "0"(a), "1"(b));
  CHECK(c == 2 && d == 3);
  asm("lea (%1,%2), %0" : "=b"(c) : "c"(a), "d"(a));
  CHECK(c == 6);
  asm("add %1, %0" : "+&a"(c) : "r"(c));
  CHECK(c == 12);
  register long r10 asm("r10") = a;
  asm("inc %%r10" : "+r"(r10));
  CHECK(r10 == 4);
  unsigned short w = 0x1200 + one;
  asm("xchg %b0, %h0" : "+Q"(w));
  CHECK(w == 0x0112);
  asm("movzbl %b1, %k0; add %w1, %w0; add %q1, %q0" : "=&R"(c) : "q"((long)(0x101 * one)));
  CHECK(c == 0x203);
  float f = one; int bits;
  asm("mov %1, %0" : "=r"(bits) : "r"(f));
  CHECK(bits == 0x3f800000);
  asm("paddd %0, %0" : "+x"(bits));
  CHECK(bits == 0x7f000000);
  v4f v = {1, 2, 3, one};
  asm("addps %1, %x0" : "+x"(v) : "xm"(v));
  CHECK(v[2] == 6 && v[3] == 2);
  mmx m = {one};
  asm("paddq %1, %0" : "+y"(m) : "y"((mmx){4}));
  asm volatile("emms");
  CHECK(m[0] == 5);
  u128 wide = ((u128)5 << 64) + one;
  asm("xchg %%rax, %%rdx" : "+A"(wide));
  CHECK(wide == ((u128)1 << 64) + 5);
  return 0;
}

APART int constants_and_memory(void) {
  long a = one, pair[2] = {one, 8};
  asm("shl %1, %0; add %2, %0; add $%c3, %0; add $%n3+1, %0" : "+r"(a) : "J"(4), "e"(-6), "i"(100));
  CHECK(a == 11);
  asm("add %1, %0" : "+r,m"(a) : "i,r"(one));
  CHECK(a == 12);
  asm("addq %1, %0" : "+g"(a) : "ri"(3L));
  CHECK(a == 15);
  asm("addq %1, %0" : "+m"(table[2]) : "er"(a));
  CHECK(table[2] == 45);
  asm("mov %H1, %0" : "=r"(a) : "o"(*(long (*)[2])pair));
  CHECK(a == 8);
  asm("mov %1, %0" : "=r"(a) : "m"(table[one]));
  CHECK(a == 20);
  asm("mov %a1, %0" : "=r"(a) : "p"(&table[3]) : "memory");
  CHECK(a == 40);
  asm("mov %c1(%%rip), %0" : "=r"(a) : "i"(&table[1]) : "memory");
  CHECK(a == 20);
  asm("lock; incl %0" : "+m"(local));
  CHECK(local == 8);
  char from[5] = "abcd", to[5], *s = from, *d = to; long n = 5;
  asm volatile("rep movsb" : "+S"(s), "+D"(d), "+c"(n) : : "memory");
  CHECK(to[3] == 'd' && n == 0);
  return 0;
}

APART int flags(void) {
  int below; char zero; long overflow, a = one;
  asm("cmp $2, %3" : "=@ccc"(below), "=@ccz"(zero), "=@ccno"(overflow) : "r"(a));
  CHECK(below == 1 && zero == 0 && overflow == 1);
  _Bool done;
  asm("dec %1" : "=@cce"(done), "+r"(a));
  CHECK(done && a == 0);
  return 0;
}

APART int x87(void) {
  long double x = 16 * one, y = 2 * one, sine, cosine; double d = 9 * one; long n;
  for (int i = 0; i < 10; i++) { // a stack left unbalanced would overflow
    long double r; double root;
    asm("fsqrt" : "=t"(r) : "0"(x));
    CHECK(r == 4);
    asm("fsqrt" : "=t"(root) : "0"(d));
    CHECK(root == 3);
    asm("fyl2x" : "=t"(r) : "0"(x), "u"(y) : "st(1)");
    CHECK(r == 8);
    asm("fscale" : "=t"(r) : "0"(x), "u"(y));
    CHECK(r == 64);
    asm("fadd %2, %0" : "=&t"(r) : "0"(x), "f"(y));
    CHECK(r == 18);
    asm("fsincos" : "=t"(cosine), "=u"(sine) : "0"(x - 16));
    CHECK(cosine == 1 && sine == 0);
    asm("fistpq %0" : "=m"(n) : "t"(x) : "st");
    CHECK(n == 16);
  }
  return 0;
}

APART int clobbers(int size) {
  volatile char varying[size];
  long a = one, b = one + 1, c = one + 2, kept = 5; double f = one;
  varying[0] = 3;
  asm volatile("xor %%ebp, %%ebp; xor %%ebx, %%ebx; xor %%r12d, %%r12d; xorps %%xmm0, %%xmm0; incq %0"
               : "+m"(kept) : : "rbp", "rbx", "r12", "xmm0", "rax", "rcx", "cc");
  CHECK(a + b + c + f + varying[0] + kept == 16);
  asm volatile("call %P2" : "=a"(a), "+D"(c) : "X"(twice) : "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11", "memory");
  CHECK(a == 6);
  return 0;
}

APART int jumps(long x) {
  asm goto("cmp $1, %0; je %l1; jg %l2" : : "r"(x) : "cc" : equal, greater);
  return x + 10;
equal:
  return x + 20;
greater:
  return x + 30;
}

APART long jumps_with_results(long x) {
  long y, z = x;
  asm goto("lea 5(%2), %0; add %1, %1; cmp $1, %2; je %l[equal]; jg %l[greater]" : "=&r"(y), "+&r"(z) : "r"(x) : "cc" : equal, greater);
  return y + z;
equal:
  return 100 + y + z;
greater:
  return 200 + y;
}

static inline __attribute__((always_inline)) long sum_to(long n) {
  long sum = 0;
  asm("jmp .Ltest%=; .p2align 5\n1: add %1, %0; dec %1 # a comment; with a semicolon\n.Ltest%=: test %1, %1; jnz 1b" : "+r"(sum), "+r"(n));
  return sum;
}

APART int text(void) {
  long a = one;
  CHECK(sum_to(4 * one) + sum_to(3 * one) == 16);
  asm(".rept 3; inc %0; .endr; .if %c1 > 2; add $10, %0; .else; ud2; .endif; .byte 0x90" : "+r"(a) : "i"(3));
  CHECK(a == 14);
  asm("{addq $1, %0|add %0, 1}" : "+r"(a));
  asm(".intel_syntax noprefix; add %V0, 2; .att_syntax" : "+r"(a));
  CHECK(a == 17);
  return 0;
}

__attribute__((naked)) APART long subtract(long a, long b) { asm("mov %rdi, %rax; sub %rsi, %rax; ret"); }

int main(void) {
  if (registers() || constants_and_memory() || flags() || x87() || clobbers(one) || text()) return 1;
  CHECK(jumps(one - 1) == 10 && jumps(one) == 21 && jumps(one + 1) == 32);
  CHECK(jumps_with_results(one - 1) == 5 && jumps_with_results(one) == 108 && jumps_with_results(one + 1) == 207);
  CHECK(subtract(7, one) == 6);
  return 0;
}
