// Each comment is an instruction that the function on its line must have, for x86-64-v3.
typedef struct { float x, y, z, w; } point;
typedef struct { double re, im; } complex;

void scale(point *restrict out, point *p, float k) { out->x = p->x * k, out->y = k * p->y, out->z = p->z * k, out->w = p->w * k; } // vmulps
void swap(complex *restrict out, complex *a, complex *b) { out->re = a->im + b->re, out->im = a->re + b->im; } // vaddpd
int dot(int *a, int *b) { int sum = 0; for (int i = 0; i < 8; i++) sum += a[i] * b[i]; return sum; } // vpmulld
void total(point *restrict out, point *p, int n) { point s = {0}; for (int i = 0; i < n; i++) s.x += p[i].x, s.y += p[i].y, s.z += p[i].z, s.w += p[i].w; *out = s; } // vaddps
void overlapping(float *a, float *b) { a[0] = b[0] + 1, a[1] = b[1] + 1, a[2] = b[2] + 1, a[3] = b[3] + 1; } // vaddss
void fields(point *out, point *p) { out->x = p->x, out->y = p->y, out->z = p->z, out->w = p->w; } // vmovups
#define CELL(i, j) out[2 * i + j] = a[4 * i] * b[j] + a[4 * i + 1] * b[2 + j] + a[4 * i + 2] * b[4 + j] + a[4 * i + 3] * b[6 + j]
void rows(double *restrict out, double *a, double *b) { CELL(0, 0), CELL(0, 1), CELL(1, 0), CELL(1, 1), CELL(2, 0), CELL(2, 1); } // vmulpd
void pair(float *restrict out, float *restrict p, float *restrict q) { float x = p[0] + q[0], y = p[1] + q[1]; out[0] = x, out[1] = y, out[5] = x, out[9] = y; } // vaddps
