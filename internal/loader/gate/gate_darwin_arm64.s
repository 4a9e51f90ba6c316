#include "go_asm.h"
#include "textflag.h"

// Offsets in siginfo_t, in ucontext_t, and in the mcontext that it points to. The runtime's defs_darwin_arm64.go has the same.
#define INFO_CODE 8
#define INFO_ADDRESS 24
#define CONTEXT_REGISTERS 48
#define CONTEXT_R11 104
#define CONTEXT_LR 256
#define CONTEXT_SP 264
#define CONTEXT_PC 272

// The low bits may number the processor.
#define THREAD_TO(register) MRS TPIDRRO_EL0, register; AND $~7, register

#include "system_arm64.h"

TEXT ·findRoutines(SB), NOSPLIT, $0-8
	MOVD a+0(FP), R0
	FIND_ROUTINES(callGoOnSystemStack<>)
	RET

TEXT abandoned<>(SB), NOSPLIT|NOFRAME, $0
	JMP leaveSystemStack<>(SB)

// void handleSignal(signal, info, context). The code of a signal does not tell whether a process sent it.
TEXT handleSignal<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVWU R0, R0
	MOVD  R30, R15
	MOVD  CONTEXT_REGISTERS(R2), R3
	MOVW  INFO_CODE(R1), R4
	MOVD  INFO_ADDRESS(R1), R5
	MOVD  CONTEXT_PC(R3), R6
	MOVD  CONTEXT_SP(R3), R10
	JMP   handleOnSystemStack<>(SB)
