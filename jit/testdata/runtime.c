// Returns the line of the first check that fails.
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) if (!(condition)) return __LINE__

static jmp_buf back;
static volatile float half = 0.5f;

__attribute__((noinline)) static void leap(int depth) {
  volatile char frame[9000];
  if ((frame[0] = depth) == 0) longjmp(back, 7);
  leap(depth - 1);
  frame[1] = 0;
}

int check(void) {
  char text[32];
  int number;
  double real;
  CHECK(snprintf(text, 6, "%d %s", 123, "four") == 8 && !strcmp(text, "123 f"));
  CHECK(sprintf(text, "%lld %.2f", 1ll << 33, half) == 15 && !strcmp(text, "8589934592 0.50"));
  CHECK(sscanf("12 1.5", "%d %lf", &number, &real) == 2 && number == 12 && real == 1.5);
  char *volatile copy = strdup(text);
  CHECK(strtod(copy + 11, NULL) == 0.5);
  free(copy);
  CHECK(ldexpf(half, number) == 2048 && hypotf(6 * half, 4) == 5);
  volatile long double third = 1;
  third /= 3;
  CHECK(sizeof third == sizeof real || third != (double)third);
  if (!setjmp(back)) {
    leap(3);
    return __LINE__;
  }
  return 0;
}
