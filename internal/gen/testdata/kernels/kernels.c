#include <stddef.h>
#define NOINLINE __attribute__((noinline))
void *memcpy(void *, const void *, size_t), *memset(void *, int, size_t);
int memcmp(const void *, const void *, size_t);

long add(long a, long b) { return a + b; }
void nothing(void) {}

// Constants in a pool.
void scale(float *x, long n, float by) {
  for (long i = 0; i < n; i++) x[i] = x[i] * by + 0.25f;
}

// A constant table that needs a wide alignment.
static const int squares[16] __attribute__((aligned(128))) = {0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225};
int square(unsigned char i) { return squares[i % 16]; }
long misalignment(void) {
  const int *volatile p = squares;
  return (long)p % 128;
}
_Bool isInTable(const int *p) { return p >= squares && p < squares + 16; }
const int *table(void) { return squares; }

// A jump table, and calls between kernels.
NOINLINE static long twice(long x) { return 2 * x; }
NOINLINE static long negate(long x) { return -x; }
long operate(int op, long x) {
  switch (op) {
  case 0: return x + 7;
  case 1: return twice(x) + 1;
  case 2: return negate(x);
  case 3: return x * x;
  case 4: return add(x, twice(x)) >> 1;
  case 5: return x / 3;
  case 6: return x ^ 0x55;
  }
  return 0;
}

// Tables of addresses.
static long (*const operations[])(long) = {twice, negate};
long throughTable(long i, long x) { return operations[i](x) + 1; }
struct text { const char *data; long length; };
struct text name(int i) {
  static const char *const names[] = {"zero", "one", "two", "three"};
  return (struct text){names[i], __builtin_strlen(names[i])};
}
long interpret(const unsigned char *code) {
  static const void *const labels[] = {&&stop, &&increment, &&triple};
  long x = 0;
  goto *labels[*code++];
increment: x++; goto *labels[*code++];
triple: x *= 3; goto *labels[*code++];
stop: return x;
}

// Writable state.
static long total = 100, history[64];
static long *latest = history;
long accumulate(long x) { *latest++ = x; return total += x + history[0]; }

// Large and overaligned frames, and the routines that compilers call.
NOINLINE static long inner(const char *from, long n) {
  char buffer[40000] __attribute__((aligned(256)));
  char *volatile p = buffer;
  memset(p, 1, sizeof buffer);
  memcpy(p, from, n);
  return (memcmp(p, from, n) == 0) + (long)p % 256 + p[sizeof buffer - 1];
}
long outer(const char *from, long n) {
  volatile char buffer[30000];
  buffer[0] = buffer[sizeof buffer - 1] = 5;
  long r = inner(from, n);
  return r + buffer[0] + buffer[sizeof buffer - 1];
}
unsigned long mulMod(unsigned long a, unsigned long b, unsigned long m) { return (unsigned __int128)a * b % m; }

// Structs, several results, and more arguments than there are registers.
struct point { float x, y; };
struct box { struct point low, high; long id; _Bool full; };
struct box grow(struct box b, struct point by) { b.high.x += by.x; b.high.y += by.y; b.full = !b.full; return b; }
struct division { int quotient, remainder; };
struct division divide(int a, int b) { return (struct division){a / b, a % b}; }
double many(signed char g, short b, int c, long d, long e, long f, long h, long i, long j, _Bool k, float l, double m) {
  return g + b + c + d + e + f + h + i + j + k + l + m;
}

// Nothing that Go declares can reach this.
int puts(const char *);
int main(void) { return puts("unused"); }
