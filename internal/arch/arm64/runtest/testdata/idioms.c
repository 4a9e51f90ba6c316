#include <stdint.h>
#include <stdio.h>
#include <string.h>

// Expressions that the selector does not take one instruction at a time, and near misses of them. Each is tried on
// every pair of some awkward numbers, which are also in memory at p.
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int64_t i64;
typedef unsigned __int128 u128;

#define WIDE(high, low) ((u128)(high) << 64 | (low))
#define AT(T, i) (*({ typedef T __attribute__((may_alias)) Any; (Any *)p + (i); }))
#define OPAQUE(x) ({ __auto_type hidden = (x); __asm__("" : "+r"(hidden)); hidden; })
#define IDIOMS(X)                                                                                         \
	X(big16, p[1] << 8 | p[2])                                                                              \
	X(big32, (u32)p[3] << 24 | p[4] << 16 | p[5] << 8 | p[6])                                               \
	X(big32_wide, (u64)p[3] << 24 | (u64)p[4] << 16 | (u64)p[5] << 8 | p[6])                                \
	X(big64, ({ u64 v = 0; for (int i = 0; i < 8; i++) v = v << 8 | p[i + 5]; v; }))                        \
	X(big24, p[0] << 16 | p[1] << 8 | p[2])                                                                 \
	X(bytes_with_gap, p[0] << 8 | p[2])                                                                     \
	X(bytes_mixed, (u32)p[1] << 24 | p[0] << 16 | p[2] << 8 | p[3])                                         \
	X(bytes_of_two_bases, p[a & 7] << 8 | p[(b & 7) + 1])                                                   \
	X(bytes_around_store, ({ int high = p[0]; p[a & 1] = b; high << 8 | p[1]; }))                           \
	X(bytes_shifted, (u64)p[2] << 40 | (u64)p[3] << 32)                                                     \
	X(stored_big, (p[1] = a >> 16, p[2] = a >> 8, p[b & 7] = 1, p[8] = b >> 8, p[9] = b))                   \
	X(stored_little, (p[3] = a >> 32, p[4] = a >> 40, AT(u32, 5) = b >> 32, AT(u32, 4) = b))                \
	X(stored_numbers, (p[1] = 0, p[0] = 200, AT(u16, 1) = 7, AT(int, 4) = -1, AT(float, 5) = 0.1f, 0))      \
	X(xor_rotated, (u32)a ^ __builtin_rotateright32(b, 7))                                                  \
	X(and_rotated, a & __builtin_rotateleft64(b, 13))                                                       \
	X(or_rotated, __builtin_rotateleft64(a, 63) | b)                                                        \
	X(xor_funnel, a ^ (a << 9 | b >> 55))                                                                   \
	X(signed_bytes, ({ i64 v = AT(int8_t, 0); v < 0 ? v * b : (int)v * 3 + (u32)OPAQUE((int)v); }))         \
	X(signed_halves, ({ int v = AT(int16_t, 3); AT(int16_t, 0) = v; v > (int16_t)b ? (u32)v : a; }))        \
	X(signed_words, ({ int v = AT(int, 1); OPAQUE((i64)v) + (u32)(v + 1) + OPAQUE(v); }))                   \
	X(both_extensions, ({ int8_t v = p[7]; OPAQUE((i64)v) * OPAQUE((u64)(u8)v); }))                         \
	X(negative_difference, ({ int d = (u32)a - (u32)b; d < 0 ? a : (u32)d; }))                              \
	X(positive_difference, ({ i64 d = a - b; d > 0 ? a : d; }))                                             \
	X(negative_sum, ({ i64 s = a + b; s >= 0 ? s : b; }))                                                   \
	X(low_half_of_sum, ({ u64 s = a + b; (int)s < 0 ? s : a; }))                                            \
	X(sum_tested_twice, ({ i64 s = a + b; (s == 0 ? a : 5) ^ (s > 0 ? b : 7); }))                           \
	X(masked, ({ u32 m = a & 0xf0; m ? m : b; }))                                                           \
	X(cleared, ({ u64 m = a & ~b; m ? m : b; }))                                                            \
	X(opposite, (a == -b) + 2 * ((u32)a != -(u32)b) + 4 * (a < -b))                                         \
	X(either_sign, a > b ? 7 : -7)                                                                          \
	X(signed_order, ((i64)a > (i64)b) - ((i64)a < (i64)b))                                                  \
	X(unsigned_order, (i64)((u32)a > (u32)b) - ((u32)a < (u32)b))                                           \
	X(same_bytes, !memcmp(p, p + 8, 7) + 2 * !memcmp(p, p + 16, 16) + 4 * !memcmp(p, "\1\0\0\0\0", 6))      \
	X(same_wide, (WIDE(a, b) == WIDE(b, a)) + 2 * (WIDE(a, b) != 3))                                        \
	X(below_wide, (WIDE(a, b) < WIDE(b, a)) + 2 * (WIDE(a, b) <= WIDE(a, 1)) + 4 * (WIDE(b, a) > WIDE(1, 0))) \
	X(less_wide, (__int128)WIDE(a, b) >= (__int128)WIDE(b, a + 1) ? a : b)                                  \
	X(branch_wide, ({ if (WIDE(a, b) > WIDE(b, 2)) AT(volatile u64, 0) = 9; WIDE(b, a) < WIDE(0, -3); }))     \
	X(negated_wide, -WIDE(a, b) >> 60)                                                                      \
	X(few_bits, !(a & (a - 1)) + 2 * (__builtin_popcount(b) > 1))                                           \
	X(one_bit, (__builtin_popcountll(a) == 1) + 2 * (__builtin_popcount(b) != 1))                           \
	X(copied, ({ memcpy(p + 64, OPAQUE(p), 55); memmove(p + 3, p, 61); AT(u64, 7) ^ AT(u64, 14); }))        \
	X(zeroed, ({ memset(p + 1, 0, 23); memset(p + 32, 0, 16); 0; }))                                        \
	X(small_frame, ({ u64 local[40]; OPAQUE(&local[0])[39] = a; printf("%s", OPAQUE(&""[0])); local[39]; }))

#define DEFINE(name, expression) __attribute__((noinline)) u64 name(u64 a, u64 b, u8 *p) { return expression; }
IDIOMS(DEFINE)

static void try(const char *name, u64 (*idiom)(u64, u64, u8 *)) {
	static const u64 numbers[] = {
		0, 1, 2, 3, 0x80, 0xf0, 0x7fff, 0x7fffffff, 0x80000000, 0xffffffff, 1ull << 32, INT64_MAX, INT64_MIN,
		-1, -2, -0x80000000ll, 0x0123456789abcdef, 0xfedcba9876543210,
	};
	enum { count = sizeof numbers / sizeof *numbers };
	u64 hash = 0, memory[16];
	for (int i = 0; i < count * count; i++) {
		u64 a = numbers[i / count], b = numbers[i % count];
		for (int j = 0; j < 16; j++) memory[j] = j % 3 ? b : a;
		hash = (hash ^ hash >> 29) * 1000003 + idiom(a, b, (u8 *)memory);
		for (int j = 0; j < 16; j++) hash = hash * 33 + memory[j];
	}
	printf("%s %016lx\n", name, hash);
}

int main(void) {
#define TRY(name, expression) try(#name, name);
	IDIOMS(TRY)
}
