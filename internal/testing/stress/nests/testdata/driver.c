// Runs each nest on several trip counts and placings of its arrays, and prints its seed and a checksum.
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>

struct nest {
  uint64_t (*run)(void *, void *, void *, int, unsigned, uint64_t);
  int seed, overlaps;
  struct { int size, isFloat, perTrip, extra; } arrays[3];
};
extern const struct nest nests[];

enum { REGION = 1 << 16 };
static sigjmp_buf back;
static uint64_t sum, state;

static void mix(uint64_t x) { sum = (sum ^ x) * 0x9E3779B97F4A7C15u, sum ^= sum >> 29; }
static uint64_t draw(void) { return (state = state * 6364136223846793005u + 1442695040888963407u) >> 24; }
_Noreturn void trap(uint64_t index) { mix(1), siglongjmp(back, 1); }
static void crashed(int signal) { mix(signal), siglongjmp(back, 1); }

static void fill(char *at, long count, int size, int isFloat) {
  for (long i = 0; i < count; i++) {
    uint64_t x = draw();
    x = x & 0x300 ? x * 0x9E3779B97F4A7C15u >> (x & 0x400 ? 0 : 32) : x % 5 - 2;
    if (!isFloat) memcpy(at + i * size, &x, size);
    else if (size == 4) ((float *)at)[i] = (int)(x % 401) - 200;
    else ((double *)at)[i] = (int)(x % 401) - 200;
  }
}

int main(void) {
  static const int trips[] = {0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 23, 31, 32, 33, 47, 63, 64, 65, 100, 127, 128, 129, 200, 257};
  char *regions = mmap(0, 7 * REGION, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int i = 0; i < 3; i++) mprotect(regions + (2 * i + 1) * REGION, REGION, PROT_READ | PROT_WRITE);
  struct sigaction action = {.sa_handler = crashed, .sa_flags = SA_NODEFER};
  sigaction(SIGSEGV, &action, 0), sigaction(SIGFPE, &action, 0), sigaction(SIGILL, &action, 0), sigaction(SIGVTALRM, &action, 0);
  static const struct nest *nest;
  static int trial;
  static char *at[3];
  static long bytes[3];
  for (nest = nests; nest->run; nest++) {
    sum = 0, state = nest->seed;
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 20000}, {1, 0}}, 0); // ends a loop that would not
    for (trial = 0; trial < 2 * sizeof trips / sizeof *trips; trial++) {
      int n = trips[trial / 2], overlap = trial % 2 && nest->overlaps;
      for (int i = 0; i < 3; i++) {
        long size = nest->arrays[i].size, count = (long)nest->arrays[i].perTrip * n + nest->arrays[i].extra;
        char *region = regions + (2 * i + 1) * REGION;
        bytes[i] = size * (count > 0 ? count : 0);
        at[i] = trial % 2 ? region : region + REGION - bytes[i];
        if (overlap) at[i] = regions + REGION + size * (draw() % 3 ? draw() % 6 : draw() % 150);
        fill(at[i], bytes[i] / size, size, nest->arrays[i].isFloat);
      }
      unsigned x = draw() % 3 ? draw() % 5 : draw();
      uint64_t limit = draw() % 3 ? 5000 : draw() % (2 * n + 2);
      if (!sigsetjmp(back, 0)) mix(nest->run(at[0], at[1], at[2], n, x, limit));
      for (int i = 0; i < 3; i++)
        for (long j = 0; j < bytes[i]; j++) sum = sum * 33 + at[i][j];
    }
    printf("%d %016lx\n", nest->seed, sum), fflush(stdout);
  }
}
