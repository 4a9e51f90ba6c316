#include <stdio.h>

void update(int *restrict a, const int *restrict b, int limit, int n) {
  for (int i = 0; i < n; i++)
    if (a[i] > limit)
      a[i] += b[i];
}

int dot(const int *a, const int *b, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

enum { N = 4096 };
int x[N], y[N];

int main(int argc, char **argv) {
  unsigned seed = argc;
  for (int i = 0; i < N; i++) {
    seed = seed * 1103515245 + 12345;
    x[i] = (int)(seed >> 24) - 128;
    y[i] = (seed >> 16) & 15;
  }
  update(x, y, 10, N);
  printf("%d\n", dot(x, y, N));
}
