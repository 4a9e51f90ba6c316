#include <stdio.h>

typedef int Lanes __attribute__((vector_size(16)));

__asm__(".pushsection .text\n.p2align 2\ntriple: add x0, x0, x0, lsl #1\nret\n.popsection");
long triple(long);

int main(int one, char **unused) {
	long a = one, cell = 7;
	int b, less;
	double d = one + 0.5;
	Lanes v = {1, 2, 3, one};
	__asm__("add %0, %0, %1" : "+r"(a) : "I"(4095));
	__asm__("and %w0, %w1, %2\n\tadd %w0, %w0, %w3" : "=&r"(b) : "r"(one + 6), "K"(6), "rZ"(0));
	__asm__("fadd %d0, %d1, %d1" : "=w"(d) : "w"(d));
	__asm__("mul %0.4s, %0.4s, %1.s[1]" : "+w"(v) : "x"(v));
	__asm__("ldr x9, %0; add x9, x9, #1; stlr x9, %0" : "+Q"(cell) : : "x9", "x19", "x30");
	__asm__("cmp %w1, #2" : "=@cclt"(less) : "r"(one));
	__asm__ volatile("" : "=X"(unused) : "X"(v), "X"(d), "X"(a));
	register long number __asm__("x8") = 172, pid __asm__("x0");
	__asm__ volatile("svc #0" : "=r"(pid) : "r"(number) : "memory");
	int hasPid = pid > 0;
	printf("%ld %d %g %d %ld %d %d %ld\n", a, b, d, v[3], cell, less, hasPid, triple(one));
	__asm__ goto("cbnz %w0, %l1" : : "r"(one) : : taken);
	puts("not taken");
taken:
	return 0;
}
