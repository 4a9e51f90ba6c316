// Prints, for each kernel that list.h names, the address of an instruction in its main loop and the cycles of an
// iteration. It uses no performance counter: iterations are counted by single-stepping, and a cycle is the time of one
// of a chain of additions. Both are differences between two lengths, so that the loop's start and end cancel.
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <x86intrin.h>

typedef void kernel(long, void *, const void *, const void *, const int *);
#define X(name, type) kernel name;
#include "list.h"
#undef X
#define X(name, type) {name, type},
static const struct { kernel *run; char type; } kernels[] = {
#include "list.h"
};

enum { COUNT = sizeof kernels / sizeof *kernels, SHORT = 512, LONG = 1024, CODE = 1 << 14, ROUNDS = 21, GAP = 2 * 4096 + 256 };
// Within a page, each array lies just after the one that is written, so that no load seems to overlap a recent store.
static _Alignas(4096) char data[5 * GAP];
static char *const a = data + 256, *const b = data + 256 + GAP, *const c = data + 256 + 2 * GAP;
static int *const x = (int *)(data + 256 + 3 * GAP);

static void fill(char type) {
	for (int i = 0; i < 3 * GAP / 8; i++) {
		if (type == 'd') ((double *)data)[i] = 1.25 + i % 7 / 9.0;
		else if (type == 'f') ((float *)data)[2 * i] = ((float *)data)[2 * i + 1] = 1.25 + i % 7 / 9.0;
		else ((unsigned long *)data)[i] = (i + 1) * 0x9e3779b97f4a7c15;
	}
	for (int i = 0; i < LONG; i++) x[i] = i * 77 & 255;
}

static int visits[CODE], direction;
static char *stepped;

static void step(int signal, siginfo_t *info, void *context) {
	unsigned long offset = (char *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] - stepped;
	if (offset < CODE) visits[offset] += direction;
}

static __attribute__((noinline)) void trace(kernel *run, long n, int sign) {
	stepped = (char *)run, direction = sign;
	__writeeflags(__readeflags() | 0x100);
	run(n, a, b, c, x);
	__writeeflags(__readeflags() & ~0x100);
}

static void additions(long n, void *a, const void *b, const void *c, const int *x) {
	for (long i = 0, sum = 0; i < n; i++) __asm__ volatile("add %1, %0; add %1, %0; add %1, %0; add %1, %0" : "+r"(sum) : "r"(n));
}

static long least_ticks(kernel *run, long n) {
	long least = 1L << 60;
	for (int trial = 0; trial < 4; trial++) {
		long start = __rdtsc();
		for (int i = 0; i < 32; i++) _mm_lfence(), run(n, a, b, c, x);
		_mm_lfence();
		long ticks = __rdtsc() - start;
		if (ticks < least) least = ticks;
	}
	return least;
}

static double extra_ticks(kernel *run) { return least_ticks(run, LONG) - least_ticks(run, SHORT); }
static int ascending(const void *p, const void *q) { return *(double *)p > *(double *)q ? 1 : -1; }

int main(void) {
	static double cycles[COUNT][ROUNDS];
	_mm_setcsr(_mm_getcsr() | 0x8040); // no denormals
	sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = step, .sa_flags = SA_SIGINFO}, 0);
	for (int round = 0; round < ROUNDS; round++)
		for (int k = 0; k < COUNT; k++) {
			fill(kernels[k].type);
			cycles[k][round] = extra_ticks(kernels[k].run) / extra_ticks(additions) * 4 * (LONG - SHORT);
		}
	for (int k = 0; k < COUNT; k++) {
		int most = 0;
		fill(kernels[k].type);
		memset(visits, 0, sizeof visits);
		trace(kernels[k].run, LONG / 2, 2), trace(kernels[k].run, SHORT / 2, -2);
		for (int i = 0; i < CODE; i++) if (visits[i] > visits[most]) most = i;
		qsort(cycles[k], ROUNDS, sizeof(double), ascending);
		printf("%lu %f\n", (unsigned long)kernels[k].run + most, cycles[k][ROUNDS / 4] / visits[most]);
	}
}
