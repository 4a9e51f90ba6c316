// With the medium code model, the small variables stay in reach although 6 GB of others lie beside them.
#pragma comment(lib, "m")

double cbrt(double);

static char first[3ul << 30];
char second[3ul << 30];
extern char another_name[3ul << 30] __attribute__((alias("second")));
int filled[1 << 15] = {1, 2, 3};
const int fixed[1 << 15] = {4, 5, 6};
volatile long small = 1;

int main(void) {
  first[sizeof first - small] = 7;
  second[sizeof second - 1] = 8;
  __asm__ volatile("" : : "r"(first) : "memory");
  return first[sizeof first - 1] + another_name[sizeof second - small] + filled[small] + fixed[small] + cbrt(small) != 23;
}
