#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))
typedef double Lanes __attribute__((vector_size(16)));

APART long fill(char *p, long n) {
	memset(p, n, n);
	return p[0] + p[n - 1];
}

#define FRAME(size, align)                                                                            \
	APART long frame##size(long n, long b, long c, long d, long e, long f, long g, long h, long last) { \
		volatile long before = b;                                                                       \
		_Alignas(align) char bytes[size];                                                               \
		volatile short after = c;                                                                       \
		long sum = fill(bytes, size) + (uintptr_t)bytes % align;                                        \
		if (size % 2) sum += fill(__builtin_alloca(n), n);                                              \
		return sum + before + after + bytes[size - 1] + d + e + f + g + h + last;                       \
	}
#define FRAMES(X) X(8, 8) X(499, 16) X(504, 64) X(4090, 1) X(4101, 256) X(40000, 8) X(70001, 8192) X(2000002, 32)
#define CALL(size, align) printf("%ld\n", frame##size(size * 2, 2, 3, 4, 5, 6, 7, 8, 9));
FRAMES(FRAME)

APART void spoil(void) { __asm__ volatile("movi v8.2d, #0; movi v9.2d, #0; movi v15.2d, #0" ::: "d8", "d9", "d15"); }

// A callee keeps only the low halves of v8 to v15.
APART double across(Lanes a, double b) {
	spoil();
	a *= a + b;
	spoil();
	return a[0] + a[1] + b;
}

APART int dispatch(volatile int n) {
	static void *const labels[] = {&&first, &&second};
	goto *labels[n & 1];
first:
	switch (n) {
	case 0: return puts("a");
	case 2: return printf("%d", n);
	case 4: return putchar('c');
	case 6: return dispatch(1) * 3;
	case 8: return dispatch(4) - 1;
	}
second:
	return n;
}

static jmp_buf place;
APART void leave(void) { longjmp(place, 1); }

int main(void) {
	FRAMES(CALL)
	printf("%g\n", across((Lanes){2, 3}, 4));
	for (int i = 0; i < 11; i++) printf("%d\n", dispatch(i));
	if (!setjmp(place)) leave();
}
