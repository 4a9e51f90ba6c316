#include <pthread.h>
#include <stdio.h>

#define SHOW(x) printf("%llx ", (unsigned long long)((__int128)(x) ^ (__int128)(x) >> 64))
#define ORDERED(T, order, failure) {                                                    \
	static T x;                                                                           \
	volatile T v = (T)((__int128)0x85a5c3f1e2d4b697 << 37 | 0x8000808b), w = 77;          \
	T seen = 1;                                                                           \
	SHOW(__atomic_exchange_n(&x, v, order)); SHOW(__atomic_fetch_add(&x, v, order));      \
	SHOW(__atomic_sub_fetch(&x, w, order)); SHOW(__atomic_fetch_and(&x, v, order));       \
	SHOW(__atomic_fetch_or(&x, w, order)); SHOW(__atomic_fetch_xor(&x, v, order));        \
	SHOW(__atomic_fetch_nand(&x, v, order)); SHOW(__atomic_fetch_max(&x, w, order));      \
	SHOW(__atomic_fetch_min(&x, v, order));                                               \
	SHOW(__atomic_compare_exchange_n(&x, &seen, w, 0, order, failure)); SHOW(seen);       \
	SHOW(__atomic_compare_exchange_n(&x, &seen, w, 0, order, failure));                   \
	SHOW(__atomic_load_n(&x, failure));                                                   \
	__atomic_store_n(&x, v, __ATOMIC_RELEASE); __atomic_thread_fence(order); SHOW(x);     \
	puts("");                                                                             \
}
#define ALL(T) ORDERED(T, __ATOMIC_RELAXED, __ATOMIC_RELAXED) ORDERED(T, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE) \
	ORDERED(T, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

static int count;
static __int128 wide;
static double real;

static void *work(void *unused) {
	for (int i = 0; i < 20000; i++) {
		__atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
		__atomic_fetch_add(&wide, (__int128)3 << 62, __ATOMIC_SEQ_CST);
		__atomic_fetch_add(&real, 0.5, __ATOMIC_SEQ_CST);
	}
	return unused;
}

int main(void) {
	ALL(signed char) ALL(unsigned char) ALL(short) ALL(unsigned short) ALL(int) ALL(unsigned) ALL(long) ALL(unsigned long) ALL(__int128)
	pthread_t other;
	pthread_create(&other, 0, work, 0);
	work(0);
	pthread_join(other, 0);
	printf("%d %ld %g\n", count, (long)(wide >> 64), real);
}
