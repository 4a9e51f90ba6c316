int printf(const char *, ...);
extern _Thread_local int counter;
static _Thread_local long zeros[4];
int shared;
int fill(int), renamed(void) __asm__("_otherName");
__attribute__((weak)) int replaced(void) { return 1; }
__attribute__((weak_import)) int absent(void);
__attribute__((section("__DATA,__mine"), used)) int named = 3;
volatile int order;
__attribute__((constructor)) static void second(void) { order = order * 10 + 2; }
__attribute__((constructor)) static void third(void) { order = order * 10 + 3; }
__attribute__((constructor(200))) static void first(void) { order = order * 10 + 1; }
__attribute__((noinline)) static int table(int n) {
  switch (n) { case 0: return fill(1); case 1: return fill(3) + 4; case 2: order++; case 3: return order; case 4: return fill(n) * 7; case 5: return 5; }
  return 0;
}
__attribute__((noinline)) static int label(int n) {
  static void *const places[] = {&&no, &&yes};
  goto *places[n];
no: return fill(0);
yes: return fill(9);
}
__attribute__((noinline)) static int stack(int n) {
  volatile char dynamic[n];
  dynamic[n - 1] = 7;
  return fill(n) + dynamic[n - 1] + n;
}
static const char *const volatile words[] = {"some", &"other text"[6]};
int main(int argc, char **argv) {
  counter++;
  printf("order %d, weak %d %d, ", order, replaced(), absent != 0);
  fill(4);
  printf("thread %d %ld, common %d, ", counter, zeros[argc], shared);
  printf("table %d, label %d, stack %d, named %d, %g %s\n", table(argc) * 10, label(argc), stack(argc + 3), named + renamed(), argc * 1.5, words[argc]);
}
