// Runs each probe, as Lathe and as llc compiled it, on the same operands, and prints those that differ.
#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPERANDS = 3, BYTES = 128, ROUNDS = 200 };

// A shape is an integer of some width or, if it has an exponent, a floating-point format.
struct shape { int bits, exponent; };
struct probe {
  const char *name;
  void (*run)(void *a, void *b, void *c, void *out);
  struct shape operands[OPERANDS], result;
  int strict; // the rounding mode varies, and the exception flags count
};
extern const struct probe got_probes[], want_probes[];
extern const int want_count;

typedef struct { _Alignas(64) unsigned char bytes[BYTES]; } buffer;

static uint64_t seed = 88172645463325252u;
static unsigned below(unsigned n) {
  seed ^= seed << 13, seed ^= seed >> 7, seed ^= seed << 17;
  return (seed >> 20) % n;
}

static int get(const buffer *b, int i) { return b->bytes[i / 8] >> i % 8 & 1; }
static void set(buffer *b, int i, int bit) { b->bytes[i / 8] ^= (get(b, i) ^ bit) << i % 8; }

// Fills the low bits with a run of zeros or ones, above random bits, a run of the other kind, or one odd bit.
static void edge_integer(buffer *b, int bits) {
  int fill = below(2), style = below(4);
  int ends[] = {0, 1, 3, 7, bits - 1, bits, below(bits + 1), below(bits + 1), 64 * below(bits / 64 + 1)};
  int end = ends[below(sizeof ends / sizeof *ends)];
  for (int i = 0; i < bits; i++)
    if (i >= end) set(b, i, fill);
    else if (style == 0) set(b, i, !fill);
    else if (style == 1) set(b, i, fill ^ (i == end - 1));
  if (below(4) == 0) set(b, below(bits), below(2));
}

static int fraction_bits(struct shape s) { return s.bits - 1 - s.exponent - (s.bits == 80); }

static void edge_float(buffer *b, struct shape s) {
  int top = (1 << s.exponent) - 1, bias = top / 2, fraction = fraction_bits(s);
  int powers[] = {7, 8, 15, 16, 31, 32, 63, 64, 127, 128};
  int choices[] = {0, 1, top, top - 1, below(top), bias - 2 + below(6), bias - 2 + below(6), bias - 30 + below(100),
                   bias + below(260), bias + powers[below(10)] - below(2)};
  int exponent = choices[below(sizeof choices / sizeof *choices)] & top;
  edge_integer(b, fraction);
  if (below(2))
    for (int i = 0; i < fraction / 2; i++) {
      int low = get(b, i);
      set(b, i, get(b, fraction - 1 - i));
      set(b, fraction - 1 - i, low);
    }
  for (int i = 0; exponent == top && i < fraction; i++)
    if (get(b, i)) set(b, fraction - 1, 1); // LLVM lets an operation quieten a NaN or not
  if (s.bits == 80) set(b, fraction, exponent != 0);
  for (int i = 0; i < s.exponent; i++) set(b, s.bits - 1 - s.exponent + i, exponent >> i & 1);
}

static int is_nan(const buffer *b, struct shape s) {
  int any = 0;
  for (int i = 0; i < s.exponent; i++)
    if (!get(b, s.bits - 2 - i)) return 0;
  for (int i = 0; s.exponent && i < fraction_bits(s); i++) any |= get(b, i);
  return any;
}

static void show(const char *label, const buffer *b, int bits) {
  printf(" %s=", label);
  for (int i = (bits + 7) / 8 - 1; i >= 0; i--) printf("%02x", b->bytes[i]);
}

static int run(const struct probe *p, buffer *memory, int mode) {
  fesetround(mode);
  feclearexcept(FE_ALL_EXCEPT);
  p->run(&memory[0], &memory[1], &memory[2], &memory[3]);
  int flags = fetestexcept(FE_ALL_EXCEPT);
  fesetround(FE_TONEAREST);
  if (is_nan(&memory[3], p->result)) memset(&memory[3], 0xFF, BYTES);
  return p->strict ? flags : 0;
}

static int agrees(const struct probe *got, const struct probe *want) {
  static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  buffer start[OPERANDS + 1], ours[OPERANDS + 1], theirs[OPERANDS + 1];
  memset(start, 0xA5, sizeof start);
  for (int i = 0; i < OPERANDS && want->operands[i].bits; i++) {
    struct shape s = want->operands[i];
    for (int j = 0; j < s.bits / 8 + 8; j++) start[i].bytes[j] = below(256);
    if (i > 0 && s.bits == want->operands[0].bits && s.exponent == want->operands[0].exponent && below(8) == 0) {
      start[i] = start[0];
      if (below(2)) set(&start[i], s.exponent ? s.bits - 1 : below(s.bits), below(2));
    } else if (s.exponent) {
      edge_float(&start[i], s);
    } else {
      edge_integer(&start[i], s.bits);
    }
  }
  memcpy(ours, start, sizeof start);
  memcpy(theirs, start, sizeof start);
  int mode = modes[want->strict ? below(4) : 0];
  int our_flags = run(got, ours, mode), their_flags = run(want, theirs, mode);
  if (our_flags == their_flags && memcmp(ours, theirs, sizeof ours) == 0) return 1;
  printf("%s:", want->name);
  for (int i = 0; i < OPERANDS && want->operands[i].bits; i++) show("operand", &start[i], want->operands[i].bits);
  show("got", &ours[3], want->result.bits);
  show("want", &theirs[3], want->result.bits);
  printf(" flags=%x/%x\n", our_flags, their_flags);
  return 0;
}

int main(void) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  for (int i = 0; i < want_count; i++)
    for (int round = 0; round < ROUNDS && agrees(&got_probes[i], &want_probes[i]); round++) {}
  printf("ran %d\n", want_count);
}

// llc's code calls these, which older releases of libgcc lack. A bfloat is returned in the low half of a float.
float __truncxfbf2(long double x) {
  union { float f; uint32_t bits; } u = {x};
  if (isfinite(x) && x != 0) {
    int exponent = ilogbl(x);
    long double unit = ldexpl(1, (exponent < -126 ? -126 : exponent) - 7);
    u.f = rintl(x / unit) * unit;
  }
  u.bits >>= 16;
  return u.f;
}
float __truncdfbf2(double x) { return __truncxfbf2(x); }
float __truncsfbf2(float x) { return __truncxfbf2(x); }
