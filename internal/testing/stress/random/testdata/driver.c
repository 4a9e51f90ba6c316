// Calls each test on each input of standard input, and writes out the memory and the signal that it leaves.
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unwind.h>

_Alignas(128) unsigned char memory[1 << 20];
static unsigned char inputs[ROUNDS][INPUT_SIZE];
struct test { void (*run)(void *, int64_t, int32_t, int8_t); size_t size; };

static sigjmp_buf recovery;
static void recover(int signal) { siglongjmp(recovery, signal); }

int run_tests(const struct test *tests) {
	static char stack[1 << 16];
	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, 0);
	for (const int *s = (int[]){SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE, SIGABRT, SIGPROF, 0}; *s; s++)
		sigaction(*s, &(struct sigaction){.sa_handler = recover, .sa_flags = SA_ONSTACK}, 0);
	if (fread(inputs, INPUT_SIZE, ROUNDS, stdin) != ROUNDS)
		return 1;
	for (volatile int t = 0; tests[t].run; t++)
		for (volatile int round = 0; round < ROUNDS; round++) {
			memset(memory, 0, tests[t].size);
			memcpy(memory, inputs[round], INPUT_SIZE);
			setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = 300000}, 0);
			int signal = sigsetjmp(recovery, 1);
			if (!signal)
				tests[t].run(memory, ((int64_t *)memory)[40], ((int32_t *)memory)[90], memory[400]);
			setitimer(ITIMER_PROF, &(struct itimerval){0}, 0);
			unsigned short status = 0;
#ifdef __x86_64__
			__asm__ volatile("fnstsw %0; fninit" : "=a"(status));
#endif
			putchar(signal ? signal : status & 0x3840 ? SIGSTKFLT : 0); // the x87 stack must end up empty
			fwrite(memory, 1, tests[t].size, stdout);
		}
	return 0;
}

static _Unwind_Reason_Code go_on(int, _Unwind_Action, _Unwind_Exception_Class, struct _Unwind_Exception *, struct _Unwind_Context *, void *) {
	return _URC_NO_REASON;
}

// unwind_if goes to the nearest landing pad.
void unwind_if(int condition) {
	static struct _Unwind_Exception exception;
	if (condition)
		_Unwind_ForcedUnwind(&exception, go_on, 0);
}

// clobber changes every register that a call may.
#ifdef __aarch64__
__asm__(".text; .globl clobber; clobber:"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18; mov x\\n, 0x5555555555555555; .endr;"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31; movi v\\n\\().16b, 0x5a; .endr;"
        ".irp n, 8, 9, 10, 11, 12, 13, 14, 15; mov v\\n\\().d[1], x0; .endr; ret");
#else
__attribute__((naked)) void clobber(void) {
	__asm__(".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11; movabs $0x5a5a5a5a5a5a5a5a, %\\r; .endr;"
	        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15; pcmpeqd %xmm\\n, %xmm\\n; .endr; ret");
}
#endif

// llc's code calls these to round to bfloat, and libgcc has them only from GCC 13.
// On x86 it takes the result now from xmm0 and now from rax, so these leave it in both.
#ifdef __aarch64__
typedef struct { float in_s0; } bfloat;
#define BFLOAT(v) (bfloat){v.single}
#else
typedef struct { uint64_t in_rax; float in_xmm0; } bfloat;
#define BFLOAT(v) (bfloat){v.bits, v.single}
#endif

static bfloat to_bfloat(_Float128 x) {
	union { float single; uint32_t bits; } v = {x};
	if (x == x && v.single != x) // to odd first, so that rounding again is harmless
		v.bits = (v.bits - (x < 0 ? v.single < x : v.single > x)) | 1;
	if (x == x)
		v.bits += 0x7fff + (v.bits >> 16 & 1);
	v.bits >>= 16;
	return BFLOAT(v);
}

bfloat __truncsfbf2(float x) { return to_bfloat(x); }
bfloat __truncdfbf2(double x) { return to_bfloat(x); }
bfloat __truncxfbf2(long double x) { return to_bfloat(x); }
bfloat __trunctfbf2(_Float128 x) { return to_bfloat(x); }
