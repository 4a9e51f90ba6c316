// A little of everything that makes clang write unusual IR.
#include <stdarg.h>

struct Shape { virtual ~Shape(); virtual double area() const = 0; unsigned kind : 3; };
struct Square : virtual Shape { double side; double area() const override { return side * side; } };
enum class Wide : __int128 { low = -1, high = (__int128)1 << 100 };
template <typename T, int N> T sum(const T *p) { T s{}; for (int i = 0; i < N; i++) s += p[i]; return s; }
thread_local int calls;
int mayThrow(Wide);

double measure(const float *sides, long double scale) {
  Square s;
  s.side = sum<float, 64>(sides) * scale;
  try {
    calls += mayThrow(Wide::high);
  } catch (int e) {
    throw e + 1;
  } catch (...) {
  }
  return s.area();
}

void copyPositive(int *__restrict to, const int *from, int n) {
  for (int i = 0; i < n; i++)
    if (from[i] > 0) to[i] = from[i];
}

int interpret(const unsigned char *code, ...) {
  static void *table[] = {&&next, &&stop};
  va_list list;
  va_start(list, code);
  char scratch[*code];
next:
  __atomic_fetch_add(&calls, va_arg(list, int), __ATOMIC_RELAXED);
  asm volatile("" : : "r"(scratch) : "memory");
  goto *table[*code++];
stop:
  va_end(list);
  return __builtin_expect(calls, 0) ? __builtin_popcount(calls) : 1;
}
