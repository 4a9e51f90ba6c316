__attribute__((noinline)) void leaf(int *values) {
  __asm__ volatile("" : : "r"(values) : "memory");
}

static inline int inner(int n) {
  int values[3] = {n, n + 1, n + 2};
  leaf(values); // call of leaf
  return values[2];
}

static inline int outer(int n) {
  int tripled = n * 3;
  return inner(tripled) + 1; // call of inner
}

int main(int count, char **words) {
  // The first store is removed, so memory does not hold what the source says.
  int late = 5;
  int result = outer(count); // call of outer
  late = result;
  leaf(&late);
  return late != 6;
}
