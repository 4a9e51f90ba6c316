#include <stdarg.h>
#include <stdio.h>

#define APART __attribute__((noinline))
typedef struct { float x, y, z; } Floats;
typedef struct { long a, b; } Pair;
typedef struct { long a[5]; } Large;
typedef int Lanes __attribute__((vector_size(16)));

APART void show(const char *kinds, ...) {
	va_list list, copy;
	va_start(list, kinds);
	va_copy(copy, list);
	for (; *kinds; kinds++) switch (*kinds) {
	case 'i': printf("%d ", va_arg(copy, int)); break;
	case 'd': printf("%g ", va_arg(copy, double)); break;
	case 'q': printf("%Lg ", va_arg(copy, long double)); break;
	case 'w': printf("%ld ", (long)(va_arg(copy, __int128) >> 60)); break;
	case 'f': printf("%g ", va_arg(copy, Floats).z); break;
	case 'p': printf("%ld ", va_arg(copy, Pair).b); break;
	case 'l': printf("%ld ", va_arg(copy, Large).a[4]); break;
	case 'v': printf("%d ", va_arg(copy, Lanes)[3]); break;
	}
	va_end(copy);
	va_end(list);
	puts("");
}

APART void say(const char *format, ...) {
	va_list list;
	va_start(list, format);
	vprintf(format, list);
	va_end(list);
}

APART Large crowded(char a, __int128 b, Pair c, short d, Pair e, signed char f, Floats g, Floats h, Floats i, float j) {
	return (Large){{a + d + f, b >> 64, c.b + e.a, g.x + h.y, i.z + j}};
}

APART long down(long n, long a, long b, long c, long d, long e, long f, long g, long h, long i) {
	static long (*volatile next)(long, long, long, long, long, long, long, long, long, long) = down;
	if (n == 0) return h * 10 + i;
	__attribute__((musttail)) return next(n - 1, b, a, c, d, e, f, g, i, h);
}

int main(void) {
	Floats f = {1, 2, 3};
	Pair p = {4, 5};
	__int128 w = (__int128)7 << 64;
	Large l = crowded(200, w, p, -3, p, -4, f, f, f, 9);
	say("%ld %ld %ld %ld %ld %d %d %d %g\n", l.a[0], l.a[1], l.a[2], l.a[3], l.a[4], 6, 7, 8, 0.5);
	show("iwpdqfvlfdwpiqv", 1, w, p, 2.5, 3.5L, f, (Lanes){1, 2, 3, 4}, l, f, 4.5, w, p, 9, 5.5L, (Lanes){5, 6, 7, 8});
	printf("%ld\n", down(1000001, 1, 2, 3, 4, 5, 6, 7, 8, 9));
}
