// Calls each function of the intrinsic headers as Lathe and as llc compiled it, and prints the name of
// each that differs. A function reads its arguments from in, and writes its result to out. Pointers
// lead into memory, whose content is compared too.
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct call { const char *name; void (*run)(const char *in, char *out, char *memory); };
extern const struct call tested_calls[], reference_calls[];

enum { SIZE = 4096, ROUNDS = 60 };

static uint64_t state = 0x9e3779b97f4a7c15;
static uint64_t next(void) {
  state ^= state << 13, state ^= state >> 7, state ^= state << 17;
  return state;
}

// Each round has one kind of data. At most the first argument has NaNs, since either of two may come out.
static void fill(char *to, int round, const char *name) {
  static const double edges[] = {0.0, -0.0, 0.5, -1.5, 2.5, 3e9, -3e9, 1e19, 1e-40, __builtin_inf(), __builtin_nan("")};
  int is_double = strstr(name, "pd") || strstr(name, "sd"), is_float = strstr(name, "ps") || strstr(name, "ss");
  int has_indices = strstr(name, "gather") || strstr(name, "scatter");
  for (int at = 0; at < SIZE; at += 8) {
    double numbers[2];
    for (int i = 0; i < 2; i++) numbers[i] = next() % 3 ? ((int)(next() % 4001) - 2000) / 16.0 : edges[next() % (at < 64 ? 11 : 9)];
    float floats[2] = {numbers[0], numbers[1]};
    uint64_t bits = next();
    if (has_indices) bits = next() % 16;
    else if (is_double && (!is_float || round % 2)) memcpy(&bits, numbers, 8);
    else if (is_float) memcpy(&bits, floats, 8);
    else if (round % 4 == 1) bits &= 0x8381838183818381;
    else if (round % 4 == 2) bits %= 40;
    else if (round % 4 == 3 && at >= 64 && next() % 4) memcpy(&bits, to + at - 64, 8);
    memcpy(to + at, &bits, 8);
  }
}

static void clear_signs_of_nans(char *vector, const char *name) {
  int size = strchr(strrchr(name, '_'), 'd') ? 8 : 4;
  for (char *lane = vector; lane < vector + 64; lane += size) {
    union { double wide; float narrow; } x;
    memcpy(&x, lane, size);
    if (size == 8 ? x.wide != x.wide : x.narrow != x.narrow) lane[size - 1] &= 0x7f;
  }
}

static const char *running;

static void report_fault(int number) {
  printf("%s: signal %d\n", running, number);
  exit(0);
}

int main(void) {
  signal(SIGSEGV, report_fault), signal(SIGILL, report_fault);
  for (int i = 0; tested_calls[i].name; i++)
    for (int round = 0; round < ROUNDS; round++) {
      static _Alignas(64) char in[SIZE], out[2][64], memory[2][SIZE];
      running = tested_calls[i].name;
      fill(in, round, tested_calls[i].name), fill(memory[0], round, "");
      memcpy(memory[1], memory[0], SIZE), memset(out, 0, sizeof out);
      tested_calls[i].run(in, out[0], memory[0]), reference_calls[i].run(in, out[1], memory[1]);
      // A negation that is folded into a fused multiply-add leaves the sign of a NaN alone.
      if (strstr(tested_calls[i].name, "_fn") || strstr(tested_calls[i].name, "_fm")) clear_signs_of_nans(out[0], tested_calls[i].name), clear_signs_of_nans(out[1], tested_calls[i].name);
      if (memcmp(out[0], out[1], sizeof out[0]) || memcmp(memory[0], memory[1], SIZE)) {
        puts(tested_calls[i].name);
        break;
      }
    }
}
