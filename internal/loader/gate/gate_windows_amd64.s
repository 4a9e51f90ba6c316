#include "go_asm.h"
#include "textflag.h"

// Offsets in EXCEPTION_POINTERS, EXCEPTION_RECORD and CONTEXT.
#define POINTERS_RECORD 0
#define POINTERS_CONTEXT 8
#define RECORD_CODE 0
#define RECORD_PC 16
#define RECORD_ADDRESS 40
#define CONTEXT_FLAGS 0x30
#define CONTEXT_SP 0x98
#define CONTEXT_R11 0xd0
#define CONTEXT_PC 0xf8
#define CONTEXT_SIZE 0x4d0

// CONTEXT_CONTROL and CONTEXT_INTEGER; CONTEXT_EXCEPTION_REQUEST; and its answers for an exception and a system call.
#define GENERAL_REGISTERS 0x100003
#define ASK_IF_IN_KERNEL 0x40000000
#define IN_KERNEL 0x18000000

#define CONTINUE_EXECUTION -1

#define ARG0 CX
#define ARG1 DX
#define ARG2 R8
#define ARG3 R9
#define HOME 32

// A thread starts with the x87 rounding to doubles, which would spoil an x86_fp80. So its control word is switched too.
#define PRESERVED_SIZE 264
#define SAVE_PRESERVED \
	MOVQ BX, 32(SP); MOVQ BP, 40(SP); MOVQ SI, 48(SP); MOVQ DI, 56(SP); \
	MOVQ R12, 64(SP); MOVQ R13, 72(SP); MOVQ R14, 80(SP); MOVQ R15, 88(SP); \
	MOVUPS X6, 96(SP); MOVUPS X7, 112(SP); MOVUPS X8, 128(SP); MOVUPS X9, 144(SP); MOVUPS X10, 160(SP); \
	MOVUPS X11, 176(SP); MOVUPS X12, 192(SP); MOVUPS X13, 208(SP); MOVUPS X14, 224(SP); MOVUPS X15, 240(SP); \
	FSTCW 256(SP); FLDCW defaultFloatMode<>+4(SB)
#define LOAD_PRESERVED \
	MOVQ 32(SP), BX; MOVQ 40(SP), BP; MOVQ 48(SP), SI; MOVQ 56(SP), DI; \
	MOVQ 64(SP), R12; MOVQ 72(SP), R13; MOVQ 80(SP), R14; MOVQ 88(SP), R15; \
	MOVUPS 96(SP), X6; MOVUPS 112(SP), X7; MOVUPS 128(SP), X8; MOVUPS 144(SP), X9; MOVUPS 160(SP), X10; \
	MOVUPS 176(SP), X11; MOVUPS 192(SP), X12; MOVUPS 208(SP), X13; MOVUPS 224(SP), X14; MOVUPS 240(SP), X15; \
	FLDCW 256(SP)

// The thread's environment block holds its own address.
#define THREAD_TO_AX MOVQ 0x30(GS), AX

#define CALL_SYSTEM(function) MOVQ ·system+function(SB), AX; CALL AX

#include "system_amd64.h"

TEXT ·findRoutines(SB), NOSPLIT, $0-8
	MOVQ a+0(FP), DI
	FIND_ROUTINES(callGoOnSystemStack<>)
	LEAQ allowResumption<>(SB), AX
	MOVQ AX, addresses_allowResumption(DI)
	LEAQ stopThread<>(SB), AX
	MOVQ AX, addresses_stopThread(DI)
	RET

// abandon makes the context in DX end the call in R11. It changes AX.
TEXT abandon<>(SB), NOSPLIT|NOFRAME, $0
	MOVB $0, call_running(R11)
	MOVQ R11, CONTEXT_R11(DX)
	MOVQ call_hostSP(R11), AX
	MOVQ AX, CONTEXT_SP(DX)
	LEAQ abandoned<>(SB), AX
	MOVQ AX, CONTEXT_PC(DX)
	RET

// abandoned is where that context goes on. An overflow has used up the stack's guard page, which the next one needs.
TEXT abandoned<>(SB), NOSPLIT|NOFRAME, $0
	CALL cleanState<>(SB)
	CMPB call_exit(R11), $const_faulted
	JNE  leave
	CMPL call_signal(R11), $const_stackOverflow
	JNE  leave
	MOVQ R11, BX
	CALL_SYSTEM(systemFunctions_resetGuardPage)
	MOVQ BX, R11

leave:
	JMP leaveSystemStack<>(SB)

// LONG handleSignal(EXCEPTION_POINTERS *), a vectored exception handler
TEXT handleSignal<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ POINTERS_CONTEXT(CX), DX
	MOVQ POINTERS_RECORD(CX), CX
	MOVQ CX, 8(SP) // the caller has left room
	MOVL RECORD_CODE(CX), AX
	CMPL AX, $const_breakpoint
	JEQ  find
	SHRL $30, AX // the severity
	CMPL AX, $3
	JNE  passOn

find:
	MOVQ  CONTEXT_SP(DX), R10
	CALL  findSystemCall<>(SB)
	TESTQ R11, R11
	JEQ   passOn
	MOVQ  8(SP), CX
	MOVQ  RECORD_PC(CX), R8
	CMPL  RECORD_CODE(CX), $const_accessViolation
	JNE   search
	CMPQ  R8, RECORD_ADDRESS(CX) // a call of a wild address
	JEQ   faultWithCallers

search:
	CALL  findRange<>(SB)
	JCS   passOn
	XORPS X0, X0
	XORPS X1, X1
	CMPB  Range_SmallFrames(R9), $0
	JEQ   fault

faultWithCallers:
	// This handler is on the same stack, so it can be read.
	MOVUPS (R10), X0
	MOVUPS 16(R10), X1

fault:
	MOVUPS X0, call_callers(R11)
	MOVUPS X1, (call_callers+16)(R11)
	MOVB   $const_faulted, call_exit(R11)
	MOVQ   8(SP), CX
	MOVL   RECORD_CODE(CX), AX
	MOVL   AX, call_signal(R11)
	MOVQ   RECORD_ADDRESS(CX), AX
	MOVQ   AX, call_address(R11)
	MOVQ   R10, call_sp(R11)
	MOVQ   R8, call_pc(R11)
	CALL   abandon<>(SB)
	MOVL   $CONTINUE_EXECUTION, AX
	RET

passOn:
	XORL AX, AX
	RET

// LONG allowResumption(EXCEPTION_POINTERS *), a vectored continue handler. The runtime's last one ends the process.
TEXT allowResumption<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ POINTERS_CONTEXT(CX), DX
	LEAQ abandoned<>(SB), CX
	XORL AX, AX
	CMPQ CX, CONTEXT_PC(DX)
	JNE  done
	MOVL $CONTINUE_EXECUTION, AX

done:
	RET

// void stopThread(thread, call) ends the call, if its thread is in code where it can be ended.
TEXT stopThread<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ CX, 8(SP)
	MOVQ DX, 16(SP)

#define FRAME (HOME+CONTEXT_SIZE+8)
#define THREAD (FRAME+8)(SP)
#define CALL_TO_STOP (FRAME+16)(SP)

	SUBQ $FRAME, SP
	CALL_SYSTEM(systemFunctions_suspend)
	CMPL AX, $-1
	JEQ  done

	// This returns only once the thread has stopped. One that is in the kernel may be about to get an exception.
	MOVQ  THREAD, CX
	LEAQ  HOME(SP), DX
	MOVL  $(GENERAL_REGISTERS|ASK_IF_IN_KERNEL), CONTEXT_FLAGS(DX)
	CALL_SYSTEM(systemFunctions_getContext)
	LEAQ  HOME(SP), DX
	TESTL AX, AX
	JEQ   resume
	TESTL $IN_KERNEL, CONTEXT_FLAGS(DX)
	JNE   resume

	MOVQ  CALL_TO_STOP, AX
	MOVQ  SYSTEM(systemState_thread)(AX), AX
	MOVQ  CONTEXT_SP(DX), R10
	CALL  findCallOfThread<>(SB)
	CMPQ  R11, CALL_TO_STOP
	JNE   resume
	MOVQ  CONTEXT_PC(DX), R8
	CALL  findRange<>(SB)
	JCS   resume
	MOVB  $const_stopped, call_exit(R11)
	CALL  abandon<>(SB)
	MOVL  $GENERAL_REGISTERS, CONTEXT_FLAGS(DX)
	MOVQ  THREAD, CX
	CALL_SYSTEM(systemFunctions_setContext)

resume:
	MOVQ THREAD, CX
	CALL_SYSTEM(systemFunctions_resume)

done:
	ADDQ $FRAME, SP
	RET
