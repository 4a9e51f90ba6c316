// Loops whose cycles are measured. The model may be tuned on those named tuned_*, and never on those named held_*.
#include <math.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

// a is written, b and c hold ordinary numbers, and x holds indices below 256. s is a result and k a factor.
#define KERNEL(name, A, B, ...) \
	void name(long n, A *restrict a, const B *restrict b, const B *restrict c, const int *restrict x) { \
		A s = c[1], k = c[2]; \
		for (long i = 0; i < n; i++) { __VA_ARGS__; } \
		a[-16] = s + k; \
	}

KERNEL(tuned_sum, double, double, s += b[i])
KERNEL(held_dot, double, double, s += b[i] * c[i])
KERNEL(tuned_axpy, float, float, a[i] += k * b[i])
KERNEL(held_triad, double, double, a[i] = b[i] + k * c[i])
KERNEL(tuned_scale, double, double, a[i] = k * b[i])
KERNEL(held_add, float, float, a[i] = b[i] + c[i])
KERNEL(tuned_divide, double, double, a[i] = b[i] / c[i])
KERNEL(held_ratio, float, float, a[i] = (b[i] - c[i]) / (b[i] + c[i]))
KERNEL(tuned_root, float, float, a[i] = sqrtf(b[i]))
KERNEL(held_length, double, double, a[i] = sqrt(b[i] * b[i] + c[i] * c[i]))
KERNEL(tuned_horner, double, double, s = s * 0.5 + b[i])
KERNEL(held_smooth, float, float, s += 0.25f * (b[i] - s); a[i] = s)
KERNEL(tuned_polynomial, float, float, float t = b[i]; a[i] = (((t * 0.1f + 0.2f) * t + 0.3f) * t + 0.4f) * t + 0.5f)
KERNEL(held_distance, float, float, float t = b[i] - c[i]; s += t * t)
KERNEL(tuned_stencil3, double, double, a[i] = k * (b[i - 1] + b[i] + b[i + 1]))
KERNEL(held_stencil5, float, float, a[i] = b[i - 2] + 4 * b[i - 1] + 6 * b[i] + 4 * b[i + 1] + b[i + 2])
KERNEL(tuned_prefix, double, double, s += b[i]; a[i] = s)
KERNEL(held_product, float, float, s *= b[i] * 0.6f)
KERNEL(tuned_maximum, float, float, s = b[i] > s ? b[i] : s)
KERNEL(held_absolute, double, double, s += fabs(b[i] - c[i]))
KERNEL(tuned_complex, float, float, a[2 * i] = b[2 * i] * c[2 * i] - b[2 * i + 1] * c[2 * i + 1]; a[2 * i + 1] = b[2 * i] * c[2 * i + 1] + b[2 * i + 1] * c[2 * i])
KERNEL(held_butterfly, float, float, a[2 * i] = b[i] + c[i]; a[2 * i + 1] = b[i] - c[i])
KERNEL(tuned_widen, double, float, a[i] = b[i] + k)
KERNEL(held_narrow, float, double, a[i] = b[i] * c[i])
KERNEL(tuned_to_float, float, int, a[i] = b[i] * k)
KERNEL(held_to_int, int, float, a[i] = b[i] * 100)
KERNEL(tuned_gather, float, float, a[i] = b[x[i]] * k)
KERNEL(held_sparse, double, double, s += c[i] * b[x[i]])
KERNEL(tuned_lagged, double, double, a[i + 3] = a[i] * 0.5 + b[i])
KERNEL(held_relax, float, float, a[i] = (a[i - 2] + b[i]) * 0.5f)
KERNEL(tuned_int_sum, int, int, s += b[i])
KERNEL(held_int_dot, int, int, s += b[i] * c[i])
KERNEL(tuned_int_axpy, int, int, a[i] += k * b[i])
KERNEL(held_int_mix, u64, u64, a[i] = (b[i] ^ c[i]) + (b[i] >> 3))
KERNEL(tuned_fnv, u32, u8, s = (s ^ b[i]) * 16777619)
KERNEL(held_djb, u64, u8, s = s * 33 + b[i])
KERNEL(tuned_xorshift, u64, u64, s ^= s << 13; s ^= s >> 7; s ^= s << 17; a[i] = s)
KERNEL(held_murmur, u32, u32, u32 t = b[i] * 0xcc9e2d51; t = t << 15 | t >> 17; s ^= t * 0x1b873593; s = (s << 13 | s >> 19) * 5 + 0xe6546b64)
KERNEL(tuned_crc, u32, u32, s = c[(s ^ x[i]) & 255] ^ s >> 8)
KERNEL(held_chase, int, int, s = x[s & 255] + b[i])
KERNEL(tuned_quotient, u32, u32, a[i] = b[i] / (c[i] | 1))
KERNEL(held_modulo, u32, u32, s = (s + b[i]) % (k | 1))
KERNEL(tuned_by_seven, u32, u32, a[i] = b[i] / 7)
KERNEL(held_by_ten, u64, u64, a[i] = b[i] % 10)
KERNEL(tuned_sad, int, u8, s += b[i] > c[i] ? b[i] - c[i] : c[i] - b[i])
KERNEL(held_average, u8, u8, a[i] = (b[i] + c[i] + 1) >> 1)
KERNEL(tuned_blend, u8, u8, a[i] = (b[i] * k + c[i] * (255 - k)) >> 8)
KERNEL(held_gray, u8, u8, a[i] = (77 * b[3 * i] + 150 * b[3 * i + 1] + 29 * b[3 * i + 2]) >> 8)
KERNEL(tuned_clamp, short, int, int t = b[i] >> 4; a[i] = t < -100 ? -100 : t > 100 ? 100 : t)
KERNEL(held_minimum, int, int, s = b[i] < s ? b[i] : s)
KERNEL(tuned_count, int, int, s += b[i] > k)
KERNEL(held_short_dot, int, short, s += b[i] * c[i])
KERNEL(tuned_lookup, u8, u8, a[i] = c[b[i]])
KERNEL(held_permute, int, int, a[x[i]] = b[i])
KERNEL(tuned_swap_bytes, u32, u32, a[i] = __builtin_bswap32(b[i]))
KERNEL(held_reverse, int, int, a[i] = b[1023 - i] + 1)
KERNEL(tuned_adler, u32, u8, k += b[i]; s += k)
KERNEL(held_delta, u16, u16, a[i] = b[i + 1] - b[i])
KERNEL(tuned_carry, u64, u64, unsigned __int128 t = (unsigned __int128)b[i] * k + s; a[i] = t; s = t >> 64)
KERNEL(held_lcg, u64, u64, s = s * 6364136223846793005u + 1442695040888963407u; a[i] = s >> 33)
KERNEL(tuned_volatile, int, int, *(volatile int *)a += b[i])
KERNEL(held_in_memory, double, double, *(volatile double *)a += b[i])
