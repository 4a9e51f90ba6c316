// A reduction, and a loop with a jump table, calls, and a call that never returns.
void abort(void); int ext(int);
float dot(float *a, float *b, int n) { float s = 0;
  for (int i = 0; i < n; i++) s += a[i] * b[i];
  return s; }
__attribute__((noinline)) static int leaf(int x) { return x * x + 3; }
int run(const char *p) { int s = 0;
  for (;; p++) switch (*p) { case 0: return s; case 1: s += ext(s); break; case 2: s ^= leaf(s); break; case 3: abort(); case 4: s *= 77; break; case 5: s = s / 7; break; case 6: s -= ext(9); } }
