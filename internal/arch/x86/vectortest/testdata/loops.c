// Loops that clang turns into 512-bit vectors, with masks, gathers and scatters, when it may.
#include <stdint.h>
#include <stdio.h>

#define LOOP __attribute__((noinline)) void
enum { N = 1003 };

static uint8_t bytes[4 * N];
static int16_t shorts[N];
static int32_t ints[N], order[N];
static int64_t longs[N];
static float floats[N];
static double doubles[N];

LOOP masked(int n) { for (int i = 0; i < n; i++) if (bytes[i] & 1) shorts[i] = ints[i] / 7, doubles[i] += floats[i]; }
LOOP gathered(int n) { for (int i = 0; i < n; i++) if (shorts[i] > 0) floats[i] = doubles[order[i]]; }
LOOP scattered(int n) { for (int i = 0; i < n; i++) longs[order[i]] = ints[i] * (int64_t)i; }
LOOP interleaved(int n) { for (int i = 0; i < n; i++) bytes[4 * i] = bytes[4 * i + 1] + bytes[4 * i + 3], bytes[4 * i + 2] ^= shorts[i]; }
LOOP converted(int n) { for (int i = 0; i < n; i++) doubles[i] += (uint32_t)ints[i] + (double)(longs[i] >> 3); }
LOOP counted(int n) { for (int i = 0; i < n; i++) ints[i] = __builtin_popcountll(longs[i]) + __builtin_clz(ints[i] | 1) + (ints[i] >> (bytes[i] & 31)); }

int main(int argc, char **argv) {
  int n = N + 1 - argc;
  uint32_t seed = 1;
  for (int i = 0; i < 4 * n; i++) bytes[i] = (seed = seed * 1664525 + 1013904223) >> 24;
  for (int i = 0; i < n; i++) ints[i] = (bytes[i] - 128) * 65537, order[i] = i * 7 % N, floats[i] = bytes[i + N] * 0.25f;
  masked(n), gathered(n), scattered(n), interleaved(n), converted(n), counted(n);
  for (int i = 0; i < n; i++) printf("%d %d %d %ld %a %a\n", bytes[4 * i] + bytes[4 * i + 2], shorts[i], ints[i], longs[i], floats[i], doubles[i]);
}
