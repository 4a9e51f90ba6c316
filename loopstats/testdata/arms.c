// Each function named one_* has one loop, whose test or latch compilers copy into its arms. Each nest_* has two.
#include <stddef.h>
void use(long);
struct node { struct node *next; long key; double value; };

void one_if_else(double *a, int *b, unsigned short *c, size_t n) { for (size_t i = 0; i < n; i++) if (c[i] > 9) a[i] += a[i]; else b[i] ^= 5; }
void one_if(double *a, int *c, int n) { for (int i = 0; i < n; i++) if (c[i]) a[i] *= 3; }
void one_rare(int *c, long n) { for (long i = 0; i < n; i++) if (__builtin_expect(c[i] < 0, 0)) use(i); }
void one_three_arms(int *a, int *b, int *c, long n) { for (long i = 0; i < n; i++) if (c[i] < 0) a[i]++; else if (c[i] > 99) b[i]--; else c[i] *= 7; }
void one_every_fourth(double *a, long n) { for (long i = 0; i < n; i++) { if (i % 4 == 0) use(i); a[i] += 1; } }
void one_list(struct node *p, double *sum) { for (; p; p = p->next) if (p->key & 1) *sum += p->value; else p->key /= 3; }
void one_string(char *s, int *count) { for (; *s; s++) if (*s == ' ') *s = '_'; else count[*s & 63]++; }
void one_countdown(long *a, int n) { while (n--) { if (*a > 0) use(*a); else *a = -*a; a++; } }
void one_continue(float *a, float *b, int n) { for (int i = 0; i < n; i++) { if (a[i] < 0) continue; if (b[i] < 0) continue; a[i] /= b[i]; } }
void one_fixed(int *a, int *b) { for (int i = 0; i < 1000; i++) if (a[i] & 1) b[i] = a[i] / 7; else use(i); }

void nest_square(double *a, long n) { for (long i = 0; i < n; i++) for (long j = 0; j < n; j++) a[i * n + j] += i; }
long nest_search(int *a, int *b, long n) { for (long i = 0; i < n; i++) for (long j = 0; j < n; j++) if (a[i] == b[j]) return i; return -1; }
void nest_checked(int *a, size_t size, size_t n) {
	for (size_t i = 0; i < n; i++) {
		if (i >= size) __builtin_trap();
		for (size_t j = a[i]; a[j]; j++) { if (j >= size) __builtin_trap(); use(j); }
	}
}
void nest_digits(unsigned *a, long n) { for (long i = 0; i < n; i++) for (unsigned x = a[i]; x; x /= 10) use(x); }
