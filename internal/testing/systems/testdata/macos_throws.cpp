extern "C" int printf(const char *, ...);
volatile long one = 1;
volatile double half = 0.5;
struct Noisy { ~Noisy() { printf("cleanup, "); } };

// This changes every register that its callers may count on.
template <class T> [[gnu::noinline]] void raise(T value) {
  asm volatile("mov x19, 0\nmov x20, 0\nmov x21, 0\nmov x22, 0\nmov x23, 0\nmov x24, 0\nmov x25, 0\nmov x26, 0\nmov x27, 0\nmov x28, 0\n"
               "movi d8, 0\nmovi d9, 0\nmovi d10, 0\nmovi d11, 0\nmovi d12, 0\nmovi d13, 0\nmovi d14, 0\nmovi d15, 0" :::
               "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "d8", "d9", "d10", "d11", "d12", "d13", "d14", "d15");
  if (one) throw value;
}

// This saves registers that no compact word can name.
extern "C" [[gnu::noinline, clang::preserve_most]] int unusual() {
  try { raise('a'); } catch (char c) { printf("caught %c, ", c); }
  Noisy noisy;
  raise(7);
  return 0;
}

[[gnu::noinline]] int varying(long size) {
  volatile char bytes[size];
  alignas(64) volatile char aligned = bytes[0] = 1;
  return unusual() + aligned;
}

int main() {
  long a = one, b = one, c = one, d = one, e = one, f = one, g = one, h = one, i = one;
  double p = half, q = half, r = half, s = half, t = half, u = half, v = half, w = half;
  try { return varying(100 * one); } catch (char) {} catch (int n) {
    long k = one;
    double x = half;
    printf("caught %d, kept %ld %g\n", n, (a ^ k << 1) + (b ^ k << 2) + (c ^ k << 3) + (d ^ k << 4) + (e ^ k << 5) + (f ^ k << 6) + (g ^ k << 7) + (h ^ k << 8) + (i ^ k << 9),
           p * x + q * x + r * x + s * x + t * x + u * x + v * x + w * x);
  }
}
