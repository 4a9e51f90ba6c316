// Prints a checksum of things that each release of clang writes in its own way.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct big { long parts[5]; };
static const char *const names[] = {"zero", "one", "two"};
static _Thread_local unsigned calls;
static int table[64], *middle = &table[32];

__attribute__((noinline)) struct big scale(struct big b, long by) {
  for (int i = 0; i < 5; i++) b.parts[i] *= by;
  __atomic_fetch_add(&calls, 1, __ATOMIC_SEQ_CST);
  return b;
}

__attribute__((noinline)) long double mean(int n, ...) {
  va_list list;
  va_start(list, n);
  long double sum = 0.25L;
  for (int i = 0; i < n; i++) sum += va_arg(list, double);
  va_end(list);
  return sum / n;
}

__attribute__((noinline)) int interpret(const char *code) {
  static void *steps[] = {&&stop, &&add, &&twice};
  int x = 1;
  goto *steps[*code++];
add:
  x += 3;
  goto *steps[*code++];
twice:
  x *= 2;
  goto *steps[*code++];
stop:
  return x;
}

int main(int argc, char **argv) {
  char buffer[32];
  struct big b = scale((struct big){{1, 2, 3, 4, 5}}, argc + 2);
  unsigned __int128 wide = ((unsigned __int128)1 << 100) / (b.parts[4] + 2);
  int sum = 0;
  for (int i = 0; i < 64; i++) table[i] = i * i * argc;
  for (int i = 0; i < 64; i++) sum += table[i];
  strcpy(buffer, names[argc]);
  __asm__ volatile("" : "+m"(sum));
  printf("%s %ld %u %.2Lf %d %d %d %u\n", buffer, b.parts[4], calls, mean(2, 1.5, 2.25), interpret("\1\2\2\1"), sum, *middle,
         (unsigned)(wide >> 90));
  return 0;
}
