// A little of all that compilers write: tables, TLS, exceptions, templates, vectors, x87, atomics.
extern "C" int printf(const char *, ...);
thread_local int depth = 1;
static int zeros[1000];
volatile int seed = 3;
struct Guard { Guard() { depth++; } ~Guard() { depth--; } };
struct Shape { virtual ~Shape() {} virtual long double area() const = 0; };
struct Square : Shape { long double side; long double area() const override { return side * side / 2 - 1; } };
template <class T> __attribute__((noinline)) T dot(const T *a, const T *b, int n) {
  static int calls;
  T sum = __atomic_fetch_add(&calls, 1, __ATOMIC_SEQ_CST);
  for (int i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}
__attribute__((noinline)) int choose(int x) {
  Guard guard;
  switch (x) {
  case 0: return printf("a\t\"b\"\n");
  case 1: return zeros[x] / seed;
  case 2: return x << seed;
  case 3: throw depth;
  case 4: return __builtin_ctz(seed);
  case 5: return seed * 0.3;
  }
  return 0;
}
int main() {
  int whole[64], caught = 0;
  float parts[64];
  for (int i = 0; i < 64; i++) parts[i] = whole[i] = i % seed;
  try { choose(seed); } catch (int thrown) { caught = thrown; }
  Square square;
  square.side = seed + 1;
  Shape *volatile shape = &square;
  return !(caught == 2 && depth == 1 && shape->area() == 7 && dot(whole, whole, 64) == 105 && dot(parts, parts, 64) == 105);
}
