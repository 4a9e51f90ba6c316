// Calls each of the kernels once. Every number is positive, so that masked stores use all their lanes.
enum { N = 511, M = 75 };
void saxpy(int, float, void *, void *), matmul(int, void *, void *, void *), stencil(int, void *, void *);
void blend(int, void *, void *, void *, unsigned char), gray(int, void *, void *), quantize(int, void *, void *);
void keep_positive(int, void *, void *), complex_mul(int, void *, void *, void *), lengths(int, void *, void *);
double dot(int, void *, void *);
int dot8(int, void *, void *), sad(int, void *, void *);
long mix(int, void *);
float sparse_dot(int, void *, void *, void *);

static int ones[M * M] = {[0 ... M * M - 1] = 1}, x[M * M], y[M * M], z[M * M];

int main(void) {
  saxpy(N, 2, x, y), dot(N, x, y), matmul(23, x, y, z), stencil(M, x, y), dot8(N, x, y), sad(N, x, y);
  blend(N, x, y, z, 9), gray(N, x, y), quantize(N, x, y), keep_positive(N, ones, z), complex_mul(N, x, y, z);
  lengths(N, x, y), mix(N, x), sparse_dot(N, x, ones, y);
}
