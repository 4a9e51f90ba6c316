// At each STOP, a debugger must show every variable as unoptimised code has it, or not at all.
#define STOP __asm__ volatile("int3; nop")
#define APART __attribute__((noinline))
struct pair { long first; int second; };
volatile long sink;

APART long opaque(long x) { STOP; sink = x; return sink; }

// The old and the new value of a loop's variables are alive together, and trade places.
APART long fibonacci(int count) {
  long a = 0, b = 1, previous = -1;
  int i = 0;
  for (; i < count; i++) {
    long sum = a + b;
    STOP;
    previous = a, a = b, b = sum;
    STOP;
  }
  STOP;
  return a + previous + i;
}

// More values than registers live across calls.
APART long crowded(long a, int b, double scale) {
  long c = opaque(a + 1), d = opaque(c * 3), e = opaque(d - b), f = opaque(e ^ 5), g = opaque(f + c), h = opaque(g - 9), k = opaque(h * 2);
  int i = 0;
  for (; i < b; i++) {
    c += opaque(d), d ^= k;
    scale *= 1.5;
    STOP;
  }
  return a + b + c + d + e + f + g + h + k + (long)scale;
}

static inline int clamp(int value, int most) {
  int result = value;
  if (value > most) result = opaque(most);
  STOP;
  return result;
}

// A structure is in pieces, one variable is a constant, and another is worked out from a register.
APART long pieces(struct pair p, char narrow) {
  int seven = 7;
  long later = p.first + 3;
  STOP;
  p.second = clamp(p.second, seven);
  STOP;
  return p.first * p.second + narrow;
}

// The frame stands only around the call.
APART long early(long x, long y) {
  long kept = x * y;
  if (__builtin_expect(x > 4, 0)) kept += opaque(y) * x;
  STOP;
  return kept + sink;
}

int main(void) {
  sink = fibonacci(opaque(5));
  sink = crowded(opaque(10), opaque(3), opaque(2));
  sink = pieces((struct pair){opaque(40), opaque(9)}, opaque(65));
  sink = pieces((struct pair){opaque(-4), opaque(2)}, opaque(66));
  sink = early(opaque(2), opaque(3));
  sink = early(opaque(6), opaque(7));
  return 0;
}
