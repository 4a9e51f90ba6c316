// Each comment is the start of a remark that the loop on its line must get, for x86-64-v3.
typedef unsigned char u8;
typedef unsigned long size;
typedef struct { float x, y, z, w; } point;
void opaque(int);

void add(int n, int *a, int *b) {
  for (int i = 0; i < n; i++) a[i] += b[i]; // loop vectorised: width 8
}
void narrow(int n, u8 *restrict out, u8 *x, u8 *y) {
  for (int i = 0; i < n; i++) out[i] = (x[i] * 3 + y[i]) >> 2; // loop vectorised: width 32
}
int least(int n, int *a) {
  int m = 99;
  for (int i = 0; i < n; i++) if (a[i] < m) m = a[i]; // loop vectorised: width 8
  return m;
}
int lastZero(int n, int *a) {
  int at = -1;
  for (int i = 0; i < n; i++) if (!a[i]) at = i; // loop vectorised
  return at;
}
float strictSum(int n, float *a) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += a[i]; // loop not vectorised: reordering its floating-point reduction
  return sum;
}
float freeSum(int n, float *a) {
#pragma clang fp reassociate(on)
  float sum = 0;
  for (int i = 0; i < n; i++) sum += a[i]; // loop vectorised: width 8, interleaved 4
  return sum;
}
void conditional(int n, int *restrict a, int *b) {
  for (int i = 0; i < n; i++) if (b[i] > 0) a[i] = b[i]; // loop vectorised: width 8
}
void recurrence(int n, int *restrict a, int *b) {
  for (int i = 0, before = 0; i < n; before = b[i++]) a[i] = b[i] - before; // loop vectorised: width 8
}
void reverse(int n, double *restrict a, double *b) {
  for (int i = 0; i < n; i++) a[i] = b[n - 1 - i]; // loop vectorised: width 4
}
void fields(int n, point *restrict p, point *v) {
  for (int i = 0; i < n; i++) p[i].x += v[i].x, p[i].y += v[i].y, p[i].z += v[i].z, p[i].w += v[i].w; // loop vectorised
}
void strided(int n, float *a, int stride) {
  for (int i = 0; i < n; i++) a[i * stride] *= 2; // loop vectorised: width 8
}
void checked(size n, int *a, size length) {
  for (size i = 0; i < n; i++) { if (i >= length) __builtin_trap(); a[i] *= 3; } // loop vectorised: width 8
}
void distance(int n, int *a) {
  for (int i = 0; i < n; i++) a[i + 4] = a[i] * 3 + 1; // loop vectorised: width 4, interleaved 1
}
void dependent(int n, int *a) {
  for (int i = 0; i < n; i++) a[i + 1] = a[i] * a[i + 1]; // loop not vectorised: a value is carried
}
void histogram(int n, int *counts, u8 *x) {
  for (int i = 0; i < n; i++) counts[x[i]]++; // loop not vectorised: a store may overlap
}
int search(int n, int *a) {
  for (int i = 0; i < n; i++) if (a[i]) return i; // loop not vectorised: one of its exits depends on the data
  return -1;
}
void calls(int n) {
  for (int i = 0; i < n; i++) opaque(i); // loop not vectorised: it calls a function
}
void forbidden(int n, int *a) {
#pragma clang loop vectorize(disable)
  for (int i = 0; i < n; i++) a[i]++; // loop not vectorised: a pragma forbids it
}
void chosen(int n, int *a) {
#pragma clang loop vectorize_width(2) interleave_count(8)
  for (int i = 0; i < n; i++) a[i]++; // loop vectorised: width 2, interleaved 8
}
void safe(int n, int *a, int *index) {
#pragma clang loop vectorize(assume_safety)
  for (int i = 0; i < n; i++) a[index[i]] += i; // loop vectorised
}
void rolled(void) {
#pragma nounroll
  for (int i = 0; i < 3; i++) opaque(i); // loop not vectorised: it calls a function
}
void unrolled(void) {
#pragma unroll
  for (int i = 0; i < 300; i++) opaque(i); // loop unrolled fully
}
void fill(int n, long *a) {
  for (int i = 0; i < n; i++) a[i] = 0; // stores in the loop became one call of llvm.memset
}
void shift(int n, long *a) {
  for (int i = 0; i < n; i++) a[i] = a[i + 1]; // stores in the loop became one call of llvm.memmove
}
long series(long n) {
  long sum = 0;
  for (long i = 0; i < n; i++) sum += 3 * i; // loop removed
  return sum;
}
int calling(int *a) {
  int seen[8];
  for (int i = 0; i < 8; i++) opaque(a[0] * 3 + 1), opaque(a[1] * 5 + 2), opaque(a[2] * 7 + 3), seen[i] = a[3]; // loop not vectorised: it calls
  return seen[2] + seen[5];
}
int greatest(int *p, int *end) {
  int *best = p;
  while (++p != end) best = *best < *p ? p : best; // loop vectorised
  return *best;
}
