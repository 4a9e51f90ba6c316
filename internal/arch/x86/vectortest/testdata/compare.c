// Runs each probe as Lathe and as llc compiled it, and prints the number of each that differs.
// Every input and output ends where its page does, so a stray access faults.
#define _GNU_SOURCE
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

// Lanes are integers if fraction is 0, and otherwise floats with that many bits of fraction.
struct data { int bytes, spare_bits, lane_bytes, fraction; };
struct probe { void (*run)(void *, void *, void *, void *); struct data in, out; };
extern const struct probe tested_probes[], reference_probes[];
extern const int tested_count;

enum { PAGE = 4096, ROUNDS = 40, MARGIN = 64 };

static uint64_t state;
static uint64_t next(void) {
  state ^= state << 13, state ^= state >> 7, state ^= state << 17;
  return state;
}

static uint64_t infinity(struct data d) { return (~0ull >> (65 - 8 * d.lane_bytes)) >> d.fraction << d.fraction; }
static int is_nan(uint64_t x, struct data d) { return (x & ~0ull >> (65 - 8 * d.lane_bytes)) > infinity(d); }

static uint64_t integer(struct data d) {
  uint64_t sign = 1ull << (8 * d.lane_bytes - 1), power = 1ull << next() % (8 * d.lane_bytes);
  uint64_t edges[] = {0, 1, -1, sign, sign - 1, sign + 1, power, power - 1, -power, next() % 300, -(next() % 300)};
  return next() % 2 ? next() : edges[next() % (sizeof edges / sizeof *edges)];
}

static uint64_t number(struct data d) {
  uint64_t unit = 1ull << d.fraction, inf = infinity(d), one = inf >> 1 & inf, sign = next() % 2 << (8 * d.lane_bytes - 1);
  uint64_t whole = one + next() % (d.lane_bytes == 2 ? 14 : 66) * unit;
  uint64_t edges[] = {0, 1, unit, inf, inf - 1, inf | unit >> 1, one, one - unit, one - unit - 1, one | unit >> 1, whole, whole - 1};
  if (next() % 2) return sign | edges[next() % (sizeof edges / sizeof *edges)];
  return sign | (whole - 3 * unit) | (next() & (unit - 1) & ~0ull << next() % d.fraction);
}

static void fill(char *to, struct data d, const char *earlier) {
  for (int at = 0; at < d.bytes; at += d.lane_bytes) {
    uint64_t x = d.fraction ? number(d) : integer(d);
    int size = d.bytes - at < d.lane_bytes ? d.bytes - at : d.lane_bytes;
    memcpy(to + at, earlier && next() % 6 == 0 ? (void *)(earlier + at) : &x, size);
  }
  to[d.bytes - 1] &= 0xff >> d.spare_bits;
}

static int same(const char *a, const char *b, struct data d) {
  for (int at = 0; d.fraction && at < d.bytes; at += d.lane_bytes) {
    uint64_t x = 0, y = 0;
    memcpy(&x, a + at, d.lane_bytes), memcpy(&y, b + at, d.lane_bytes);
    if (x != y && !(is_nan(x, d) && is_nan(y, d))) return 0;
  }
  return !memcmp(a - MARGIN, b - MARGIN, MARGIN + (d.fraction ? 0 : d.bytes));
}

static void show(const char *name, const unsigned char *p, struct data d) {
  printf("\t%s", name);
  for (int i = 0; i < d.bytes; i++) {
    int mirrored = i / d.lane_bytes * d.lane_bytes + d.lane_bytes - 1 - i % d.lane_bytes;
    printf("%s%02x", i % d.lane_bytes ? "" : " ", mirrored < d.bytes ? p[mirrored] : 0);
  }
}

// llc moves a bfloat by way of a float, and older versions of libgcc cannot bring it back.
__attribute__((weak)) float __truncsfbf2(float x) {
  uint32_t bits;
  memcpy(&bits, &x, 4), bits >>= 16, memcpy(&x, &bits, 4);
  return x;
}

static sigjmp_buf escape;
static void on_signal(int number) { siglongjmp(escape, number); }

int main(void) {
  char *ends[5];
  for (int i = 0; i < 5; i++) {
    ends[i] = (char *)mmap(0, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + PAGE;
    mprotect(ends[i], PAGE, PROT_NONE);
  }
  signal(SIGSEGV, on_signal), signal(SIGFPE, on_signal), signal(SIGILL, on_signal), signal(SIGBUS, on_signal);
  for (volatile int p = 0; p < tested_count; p++) {
    struct probe probe = tested_probes[p];
    char *a = ends[0] - probe.in.bytes, *b = ends[1] - probe.in.bytes, *c = ends[2] - probe.in.bytes;
    char *got = ends[3] - probe.out.bytes, *want = ends[4] - probe.out.bytes;
    static const char *volatile running;
    int number = sigsetjmp(escape, 1);
    if (number) {
      printf("%d\t%s in the code from %s\n", p, strsignal(number), running);
      continue;
    }
    state = 0x9e3779b97f4a7c15;
    for (int round = 0; round < ROUNDS; round++) {
      fill(a, probe.in, 0), fill(b, probe.in, a), fill(c, probe.in, b);
      memset(got - MARGIN, 0x5a, MARGIN + probe.out.bytes), memset(want - MARGIN, 0x5a, MARGIN + probe.out.bytes);
      running = "llc", reference_probes[p].run(a, b, c, want);
      running = "Lathe", probe.run(a, b, c, got);
      if (same(got, want, probe.out)) continue;
      printf("%d", p);
      show("a   ", (void *)a, probe.in), show("b   ", (void *)b, probe.in), show("c   ", (void *)c, probe.in);
      show("got ", (void *)got, probe.out), show("want", (void *)want, probe.out);
      puts("");
      break;
    }
  }
}
