// Small programs of the kinds that the corpus has, for the test of instruction counts. The modules beside this file are from
//	clang-22 -O2 -S -emit-llvm -fno-ident -fno-strict-aliasing workloads.c -o scalar.ll -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
//	clang-22 -O2 -S -emit-llvm -fno-ident -fno-strict-aliasing workloads.c -o vector.ll -DVECTOR -march=x86-64-v3 -fno-unroll-loops
typedef unsigned char u8;
typedef unsigned u32;
typedef unsigned long u64;

#ifdef VECTOR
void saxpy(float *restrict y, const float *x, float a, long n) { for (long i = 0; i < n; i++) y[i] += a * x[i]; }
u32 distance(const u8 *a, const u8 *b, long n) {
  u32 sum = 0;
  for (long i = 0; i < n; i++) sum += __builtin_abs(a[i] - b[i]);
  return sum;
}
void clamp(u8 *restrict to, const int *from, long n) { for (long i = 0; i < n; i++) to[i] = from[i] < 0 ? 0 : from[i] > 255 ? 255 : from[i]; }
void luma(u8 *restrict y, const u8 *rgba, long n) { for (long i = 0; i < n; i++) y[i] = (77 * rgba[4 * i] + 150 * rgba[4 * i + 1] + 29 * rgba[4 * i + 2]) >> 8; }
#else
void sort(int *a, long n, int (*less)(int, int)) {
  while (n > 1) {
    long i = 0, j = n - 1;
    for (int pivot = a[n / 2]; i <= j; i++, j--) {
      while (less(a[i], pivot)) i++;
      while (less(pivot, a[j])) j--;
      if (i > j) break;
      int t = a[i]; a[i] = a[j], a[j] = t;
    }
    sort(a, j + 1, less);
    a += i, n -= i;
  }
}

struct entry { u64 hash; const char *key; struct entry *next; };
struct map { struct entry **buckets; u64 mask; };
int same(const char *, const char *);
struct entry *find(struct map *m, const char *key) {
  if (!m->buckets) return 0;
  u64 hash = 14695981039346656037ul;
  for (const char *p = key; *p; p++) hash = (hash ^ (u8)*p) * 1099511628211ul;
  for (struct entry *e = m->buckets[hash & m->mask]; e; e = e->next)
    if (e->hash == hash && same(e->key, key)) return e;
  return 0;
}

void fail(const char *) __attribute__((noreturn));
long external(long, long);
long interpret(const u32 *code, long *regs, const long *constants) {
  for (;;) {
    u32 word = *code++;
    long *to = regs + (word >> 8 & 255), b = regs[word >> 16 & 255], c = regs[word >> 24];
    switch (word & 255) {
    case 0: *to = constants[word >> 16]; break;
    case 1: *to = b + c; break;
    case 2: if (__builtin_mul_overflow(b, c, to)) fail("overflow"); break;
    case 3: if (!c) fail("division"); *to = b / c; break;
    case 4: if (b < c) code += (signed char)(word >> 8); break;
    case 5: *to = external(b, c); break;
    default: return b;
    }
  }
}

// Sixteen words do not fit the registers.
#define ROTATE(x, n) ((x) << (n) | (x) >> (32 - (n)))
#define MIX(a, b, c, d) x[a] += x[b], x[d] = ROTATE(x[d] ^ x[a], 16), x[c] += x[d], x[b] = ROTATE(x[b] ^ x[c], 12)
void scramble(u32 *state, int rounds) {
  u32 x[16];
  __builtin_memcpy(x, state, sizeof x);
  while (rounds--) {
    MIX(0, 4, 8, 12), MIX(1, 5, 9, 13), MIX(2, 6, 10, 14), MIX(3, 7, 11, 15);
    MIX(0, 5, 10, 15), MIX(1, 6, 11, 12), MIX(2, 7, 8, 13), MIX(3, 4, 9, 14);
  }
  __builtin_memcpy(state, x, sizeof x);
}

double curve(double);
double integrate(double from, double to, int steps) {
  double width = (to - from) / steps, sum = 0;
  for (int i = 0; i < steps; i++) sum += curve(from + (i + 0.5) * width);
  return sum * width;
}

void multiply(double *restrict c, const double *a, const double *b, long n) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      double sum = 0;
      for (long k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

u64 add_product(u64 *sum, const u64 *digits, long n, u64 factor) {
  u64 carry = 0;
  for (long i = 0; i < n; i++) {
    unsigned __int128 t = (unsigned __int128)digits[i] * factor + sum[i] + carry;
    sum[i] = t, carry = t >> 64;
  }
  return carry;
}
#endif
