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
extern const struct { void (*run)(void *, int64_t, int32_t, int8_t); size_t size; } tests[];

static sigjmp_buf recovery;
static void recover(int signal) { siglongjmp(recovery, signal); }

int main(void) {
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
			putchar(signal);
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
__attribute__((naked)) void clobber(void) {
	__asm__(".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11; movabs $0x5a5a5a5a5a5a5a5a, %\\r; .endr;"
	        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15; pcmpeqd %xmm\\n, %xmm\\n; .endr; ret");
}

// llc's code calls these to round to bfloat, and libgcc has them only from GCC 13.
static _Float16 to_bfloat(_Float128 x) {
	union { float single; uint32_t bits; uint16_t words[2]; _Float16 halves[2]; } v = {x};
	if (x != x) {
		v.words[1] = 0x7fc0;
		return v.halves[1];
	}
	if (v.single != x) // to odd first, so that rounding again is harmless
		v.bits = (v.bits - (x < 0 ? v.single < x : v.single > x)) | 1;
	v.bits += 0x7fff + (v.words[1] & 1);
	return v.halves[1];
}

_Float16 __truncsfbf2(float x) { return to_bfloat(x); }
_Float16 __truncdfbf2(double x) { return to_bfloat(x); }
_Float16 __truncxfbf2(long double x) { return to_bfloat(x); }
_Float16 __trunctfbf2(_Float128 x) { return to_bfloat(x); }
