// Runs each function of frames.ll one instruction at a time. At every step the unwinder must get back
// to the caller, with its stack pointer and the registers that it left in the function's care.
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unwind.h>

typedef long function(long);
extern function *const cases[];
extern const long case_count;
extern char step_return[], step_end[];

long stepped(long argument, function *f);
long stack_at_call;

__asm__(
    ".text\n"
    "stepped:\n"
    ".cfi_startproc\n"
    ".cfi_undefined rip\n"
    ".irp reg, rbx, rbp, r12, r13, r14, r15, rax\n push %\\reg\n .endr\n"
    "mov $1003, %rbx; mov $1006, %rbp; mov $1012, %r12; mov $1013, %r13; mov $1014, %r14; mov $1015, %r15\n"
    "mov %rsp, stack_at_call(%rip)\n"
    "pushf; orw $0x100, (%rsp); popf\n"
    "call *%rsi\n"
    "step_return:\n"
    "pushf; andw $~0x100, (%rsp); popf\n"
    ".irp reg, rcx, r15, r14, r13, r12, rbp, rbx\n pop %\\reg\n .endr\n"
    "ret\n"
    "step_end:\n"
    ".cfi_endproc\n");

// The functions call this, which checks the stack's alignment.
long touch(void *memory, long value) {
  if ((long)__builtin_frame_address(0) % 16) abort();
  if (memory) *(volatile char *)memory = 0;
  return value + 1;
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *found) {
  if (_Unwind_GetIP(context) != (long)step_return) return _URC_NO_REASON;
  static const int saved[] = {3, 6, 12, 13, 14, 15};
  *(int *)found = _Unwind_GetCFA(context) == stack_at_call;
  for (int i = 0; i < 6; i++) *(int *)found &= _Unwind_GetGR(context, saved[i]) == 1000 + saved[i];
  return _URC_END_OF_STACK;
}

static long current, steps, reference;

static void on_step(int signal, siginfo_t *info, void *context) {
  char *pc = (char *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
  if (pc > step_return && pc < step_end) return;
  int found = reference;
  if (!reference) _Unwind_Backtrace(visit, &found);
  if (!found) {
    printf("case %ld cannot be unwound at offset %ld\n", current, pc - (char *)cases[current]);
    exit(1);
  }
  steps++;
}

int main(int argc, char **argv) {
  reference = argc > 1; // llc's code gives only the results: its tables are not right at every step
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, 0);
  for (current = 0; current < case_count; current++) {
    for (long argument = 0; argument < 4; argument++) {
      steps = 0;
      printf("%ld(%ld) = %ld\n", current, argument, stepped(argument, cases[current]));
      if (steps < 2) return 1;
    }
  }
}
