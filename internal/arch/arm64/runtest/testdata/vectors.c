#include <stdint.h>
#include <stdio.h>

// Loops that clang vectorises with interleaved accesses, widening products, narrowing shifts and blends.
enum { N = 203 };
#define FIELDS(T, k)                                                               \
	__attribute__((noinline)) void fields_##T##k(T *restrict out, T *in, int n) {    \
		for (int i = 0; i < n; i++)                                                    \
			for (int j = 0; j < k; j++) out[k * i + j] = j & 1 ? in[k * i + j - 1] * 3 : in[k * i + k - 1] - in[k * i + j] + j; \
	}
#define PRODUCTS(T, W)                                                             \
	__attribute__((noinline)) void products_##T##W(W *restrict out, T *in, T by, int n) { \
		for (int i = 0; i < n; i++)                                                    \
			out[i] = (W)in[i] * in[i + 1] ^ (W)in[i] * 77 ^ (W)in[i + 2] * -3 ^ (W)in[i] * 200 ^ (W)in[i + 1] * by ^ (W)in[i + 2] * (by + 1); \
	}
#define SHIFTS(T, W, n)                                                            \
	__attribute__((noinline)) void shifts_##T##n(T *restrict out, W *in, int count) { \
		for (int i = 0; i < count; i++) out[i] = in[i] >> n;                           \
	}
#define EACH_SHIFT(X) X(uint8_t, uint16_t, 8) X(uint8_t, uint16_t, 3) X(int8_t, int16_t, 9) X(uint16_t, uint32_t, 16) \
	X(int16_t, int32_t, 15) X(uint16_t, uint32_t, 17) X(int32_t, int64_t, 32) X(uint32_t, uint64_t, 1)
EACH_SHIFT(SHIFTS)
__attribute__((noinline)) void blends(float *restrict out, float *in, int n) {
	for (int i = 0; i < n; i++) {
		float x = in[i], y = in[i + 1], z = in[i + 2];
		out[i] = !(x > y) ? x : z;
		out[n + i] = !(y >= z) ? x / 2 : y;
		out[2 * n + i] = x != z ? y : z;
	}
}
#define DOT(T, U)                                                              \
	__attribute__((noinline)) void dot_##T##U(uint32_t *out, T *in, int n) {     \
		for (int i = 0; i < n; i++) {                                              \
			uint32_t sum = 0;                                                        \
			for (int j = 0; j < i; j++) sum += in[j] * (U)in[i + j];                 \
			out[i] = sum;                                                            \
		}                                                                          \
	}
#define EACH_DOT(X) X(int8_t, int8_t) X(uint8_t, uint8_t) X(uint8_t, int8_t)
EACH_DOT(DOT)
#define EACH_COUNT(X, T) X(T, 2) X(T, 3) X(T, 4)
#define EACH_FIELDS(X) EACH_COUNT(X, uint8_t) EACH_COUNT(X, uint16_t) EACH_COUNT(X, float) EACH_COUNT(X, uint64_t)
#define EACH_PRODUCT(X) X(uint8_t, uint16_t) X(int8_t, uint16_t) X(uint8_t, uint32_t) X(int8_t, uint32_t) X(int16_t, uint32_t) \
	X(uint16_t, uint64_t) X(int32_t, uint64_t) X(uint32_t, uint64_t)
EACH_FIELDS(FIELDS)
EACH_PRODUCT(PRODUCTS)

#define RUN(T, W, call) {                                          \
	static T in[4 * N];                                              \
	static W out[4 * N];                                             \
	uint64_t sum = 0;                                                \
	for (int i = 0; i < 4 * N; i++) in[i] = (int)(i * 2654435761u);  \
	call;                                                            \
	for (int i = 0; i < 4 * N; i++) sum = sum * 31 + (int64_t)out[i]; \
	printf("%lx\n", sum);                                            \
}
#define RUN_FIELDS(T, k) RUN(T, T, fields_##T##k(out, in, N))
#define RUN_PRODUCTS(T, W) RUN(T, W, products_##T##W(out, in, -1, N))
#define RUN_SHIFTS(T, W, n) RUN(W, T, shifts_##T##n(out, in, N))
#define RUN_DOT(T, U) RUN(T, uint32_t, dot_##T##U(out, in, N))

int main(void) {
	EACH_FIELDS(RUN_FIELDS) EACH_PRODUCT(RUN_PRODUCTS) EACH_SHIFT(RUN_SHIFTS) EACH_DOT(RUN_DOT)
	RUN(float, float, blends(out, in, N))
}
