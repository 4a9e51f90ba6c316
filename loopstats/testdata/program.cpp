#include <cstdlib>
#define KEEP __attribute__((noinline))

KEEP __attribute__((cold)) void complain(int n) { asm volatile("" : : "r"(n) : "memory"); }

namespace shapes {
KEEP double interpret(const unsigned char *code, int n, double x) {
  for (int i = 0; i < n; i++) { // line 8
    switch (code[i]) {
    case 0: x += 3; break;
    case 1: x *= 5; break;
    case 2: x = (x * 7 + 1) / 11; break;
    case 3: x -= 13; break;
    case 4: x /= 17; break;
    case 5: complain(i); break;
    case 6: abort();
    }
  }
  return x;
}
} // namespace shapes

int main(int argc, char **argv) { return shapes::interpret((unsigned char *)argv[0], argc, 1); }
