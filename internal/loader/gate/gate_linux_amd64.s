#include "go_asm.h"
#include "textflag.h"

// Offsets in the kernel's siginfo and ucontext.
#define INFO_CODE 8
#define INFO_ADDRESS 16
#define CONTEXT_R11 64
#define CONTEXT_SP 160
#define CONTEXT_PC 168

#define RED_ZONE 128
// The x87, SSE, AVX and AVX-512 state, and the room that XSAVE takes for it.
#define VECTOR_STATE 0xe7
#define VECTOR_STATE_SIZE 2752
#define ROOM_TO_SUSPEND 4096

#define ARG0 DI
#define ARG1 SI
#define ARG2 DX
#define ARG3 CX
#define HOME 0

#define PRESERVED_SIZE 56
#define SAVE_PRESERVED \
	MOVQ BX, 0(SP); MOVQ BP, 8(SP); MOVQ R12, 16(SP); MOVQ R13, 24(SP); MOVQ R14, 32(SP); MOVQ R15, 40(SP)
#define LOAD_PRESERVED \
	MOVQ 0(SP), BX; MOVQ 8(SP), BP; MOVQ 16(SP), R12; MOVQ 24(SP), R13; MOVQ 32(SP), R14; MOVQ 40(SP), R15

// RETURN_TO_GO returns from whichever of enter and resume was called last.
#define SWITCH_TO_GO(c) MOVQ call_hostSP(c), SP; MOVQ call_hostFP(c), BP
#define RETURN_TO_GO(c) SWITCH_TO_GO(c); RET

// THREAD_TO_AX is `mov %fs:0, %rax`, which gives the C library's thread pointer.
#define THREAD_TO_AX BYTE $0x64; BYTE $0x48; BYTE $0x8b; BYTE $0x04; BYTE $0x25; LONG $0

#include "system_amd64.h"

TEXT ·findRoutines(SB), NOSPLIT, $0-8
	MOVQ a+0(FP), DI
	FIND_ROUTINES(callGo<>)
	RET

TEXT ·enter(SB), NOSPLIT|NOFRAME, $0-40
	MOVQ c+0(FP), DI
	MOVQ thunk+8(FP), AX
	MOVQ function+16(FP), SI
	MOVQ args+24(FP), DX
	MOVQ result+32(FP), CX
	MOVQ CX, call_result(DI)
	MOVQ SP, call_hostSP(DI)
	MOVQ BP, call_hostFP(DI)
	MOVQ DI, BX
	MOVQ call_top(DI), SP
	CALL AX
	MOVB $const_returned, call_exit(BX)
	CMPB call_changesFloatMode(BX), $0
	JNE  reset
	RETURN_TO_GO(BX)

reset:
	RESET_FLOAT_MODE
	RETURN_TO_GO(BX)

// suspend is called on the own stack of the call in R11, and returns when Go resumes it.
TEXT suspend<>(SB), NOSPLIT|NOFRAME, $0
	MOVB $0, call_running(R11)
	SUBQ $PRESERVED_SIZE, SP
	SAVE_PRESERVED
	MOVQ SP, call_nativeSP(R11)
	CMPB call_changesFloatMode(R11), $0
	JEQ  leave
	SAVE_FLOAT_MODE(48)
	RESET_FLOAT_MODE

leave:
	// A jump is predicted here, and a return would not be.
	SWITCH_TO_GO(R11)
	MOVQ (SP), AX
	ADDQ $8, SP
	JMP  AX

TEXT ·resume(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ c+0(FP), R11
	MOVQ result+8(FP), CX
	MOVQ CX, call_result(R11)
	MOVQ SP, call_hostSP(R11)
	MOVQ BP, call_hostFP(R11)
	JMP  continue<>(SB)

TEXT continue<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ call_nativeSP(R11), SP
	CMPB call_changesFloatMode(R11), $0
	JEQ  load
	LOAD_FLOAT_MODE(48)

load:
	LOAD_PRESERVED
	MOVQ 56(SP), AX
	ADDQ $64, SP
	MOVB $1, call_running(R11)
	JMP  AX

// findOwnCall sets R11 to the call on whose own stack the address in R10 lies, or to zero. It changes AX.
TEXT findOwnCall<>(SB), NOSPLIT|NOFRAME, $0
	LEAQ ·regions-region__size(SB), R11

next:
	ADDQ $region__size, R11
	CMPQ region_size(R11), $0
	JEQ  none
	MOVQ R10, AX
	SUBQ region_start(R11), AX
	CMPQ AX, region_size(R11)
	JCC  next
	SHRQ $const_stackShift, AX
	MOVQ region_calls(R11), R11
	MOVQ (R11)(AX*8), R11
	RET

none:
	XORL R11, R11
	RET

// void callGo(callback, words)
TEXT callGo<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ  SP, R10
	CALL  findOwnCall<>(SB)
	TESTQ R11, R11
	JEQ   system

	// The code must not be suspended by a signal once these are set.
	MOVB $0, call_running(R11)
	MOVQ DI, call_callback(R11)
	MOVQ SI, call_words(R11)
	MOVB $const_calledBack, call_exit(R11)
	JMP  suspend<>(SB)

system:
	JMP callGoOnSystemStack<>(SB)

// abandoned is where the handler sends the call in R11 to end it.
TEXT abandoned<>(SB), NOSPLIT|NOFRAME, $0
	CALL cleanState<>(SB)
	CMPQ call_top(R11), $0
	JEQ  system
	RETURN_TO_GO(R11)

system:
	JMP leaveSystemStack<>(SB)

// interrupted is where the handler sends code to suspend it. The address to go on from is on the stack, below
// the red zone. Every register is live.
TEXT interrupted<>(SB), NOSPLIT|NOFRAME, $0
	BYTE $0x9c // pushfq
	SUBQ $80, SP
	MOVQ AX, 0(SP); MOVQ BX, 8(SP); MOVQ CX, 16(SP); MOVQ DX, 24(SP); MOVQ SI, 32(SP)
	MOVQ DI, 40(SP); MOVQ R8, 48(SP); MOVQ R9, 56(SP); MOVQ R10, 64(SP); MOVQ R11, 72(SP)
	MOVQ SP, BX
	SUBQ $VECTOR_STATE_SIZE, SP
	ANDQ $-64, SP
	CMPB ·hasXSAVE(SB), $0
	JEQ  saveSSE

	// XRSTOR faults unless the rest of the header is zero.
	XORL DX, DX
	MOVQ DX, 512(SP); MOVQ DX, 520(SP); MOVQ DX, 528(SP); MOVQ DX, 536(SP)
	MOVQ DX, 544(SP); MOVQ DX, 552(SP); MOVQ DX, 560(SP); MOVQ DX, 568(SP)
	MOVL $VECTOR_STATE, AX
	XSAVE64 (SP)
	JMP  saved

saveSSE:
	FXSAVE64 (SP)

saved:
	CALL cleanState<>(SB)
	MOVQ SP, R10
	CALL findOwnCall<>(SB)
	CALL suspend<>(SB)
	CMPB ·hasXSAVE(SB), $0
	JEQ  loadSSE
	XORL DX, DX
	MOVL $VECTOR_STATE, AX
	XRSTOR64 (SP)
	JMP  loaded

loadSSE:
	FXRSTOR64 (SP)

loaded:
	MOVQ BX, SP
	MOVQ 0(SP), AX; MOVQ 8(SP), BX; MOVQ 16(SP), CX; MOVQ 24(SP), DX; MOVQ 32(SP), SI
	MOVQ 40(SP), DI; MOVQ 48(SP), R8; MOVQ 56(SP), R9; MOVQ 64(SP), R10; MOVQ 72(SP), R11
	ADDQ $80, SP
	BYTE $0x9d                       // popfq
	BYTE $0xc2; WORD $RED_ZONE       // ret $RED_ZONE

// void handleSignal(signal, info, context)
TEXT handleSignal<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVL  DI, DI
	MOVQ  CONTEXT_SP(DX), R10
	CALL  findOwnCall<>(SB)
	TESTQ R11, R11
	JEQ   notOnOwnStack
	CMPL  DI, $const_sigurg
	JEQ   preempt
	CMPL  DI, $const_sigprof
	JEQ   sample
	CMPL  INFO_CODE(SI), $0 // a process sent it
	JLE   passOn
	JMP   faultWithoutCallers

sample:
	// The runtime has two timers, and counts only the thread's own.
	CMPL INFO_CODE(SI), $const_fromTimer
	JNE  passOn
	MOVL $const_sampled, CX
	JMP  interrupt

preempt:
	MOVL $const_preempted, CX

interrupt:
	CMPB call_running(R11), $0
	JEQ  passOn
	LEAQ -ROOM_TO_SUSPEND(R10), AX
	CMPQ AX, call_floor(R11)
	JCS  faultWithoutCallers
	MOVB $0, call_running(R11)
	MOVB CX, call_exit(R11)
	MOVQ CONTEXT_PC(DX), AX
	MOVQ AX, call_pc(R11)
	SUBQ $(RED_ZONE+8), R10
	MOVQ AX, (R10)
	MOVQ R10, CONTEXT_SP(DX)
	LEAQ interrupted<>(SB), AX
	MOVQ AX, CONTEXT_PC(DX)
	JMP  handled

notOnOwnStack:
	CMPL  DI, $const_sigprof
	JEQ   passOn
	CALL  findSystemCall<>(SB)
	TESTQ R11, R11
	JEQ   passOn
	MOVQ  CONTEXT_PC(DX), R8
	CMPL  DI, $const_sigurg
	JNE   systemFault
	CMPL  call_stop(R11), $0
	JEQ   passOn
	JMP   search

systemFault:
	CMPL INFO_CODE(SI), $0
	JLE  passOn
	CMPL DI, $const_sigsegv
	JNE  search
	CMPQ R8, INFO_ADDRESS(SI) // a call of a wild address
	JEQ  faultWithCallers

search:
	CALL findRange<>(SB)
	JCS  passOn
	CMPL DI, $const_sigurg
	JNE  faultInRange
	MOVB $const_stopped, call_exit(R11)
	JMP  abandon

faultInRange:
	CMPB Range_SmallFrames(R9), $0
	JEQ  faultWithoutCallers

faultWithCallers:
	// Go reads an own stack later, but a system stack will have been overwritten. One that has overflowed cannot be read.
	MOVQ   INFO_ADDRESS(SI), AX
	SUBQ   R10, AX
	ADDQ   $ROOM_TO_SUSPEND, AX
	CMPQ   AX, $(2*ROOM_TO_SUSPEND)
	JCS    faultWithoutCallers
	MOVUPS (R10), X0
	MOVUPS 16(R10), X1
	JMP    fault

faultWithoutCallers:
	XORPS X0, X0
	XORPS X1, X1

fault:
	MOVUPS X0, call_callers(R11)
	MOVUPS X1, (call_callers+16)(R11)
	MOVB $const_faulted, call_exit(R11)
	MOVL DI, call_signal(R11)
	MOVL INFO_CODE(SI), AX
	MOVL AX, call_code(R11)
	MOVQ INFO_ADDRESS(SI), AX
	MOVQ AX, call_address(R11)
	MOVQ R10, call_sp(R11)
	MOVQ CONTEXT_PC(DX), CX
	MOVQ CX, call_pc(R11)

abandon:
	MOVB    $0, call_running(R11)
	MOVQ    R11, CONTEXT_R11(DX)
	MOVQ    call_top(R11), AX
	TESTQ   AX, AX
	CMOVQEQ call_hostSP(R11), AX
	MOVQ    AX, CONTEXT_SP(DX)
	LEAQ    abandoned<>(SB), AX
	MOVQ    AX, CONTEXT_PC(DX)

handled:
	// The runtime sends no more requests to preempt until it has seen the last.
	CMPL DI, $const_sigurg
	JEQ  passOn
	RET

passOn:
	LEAQ ·previousHandlers(SB), AX
	MOVQ (AX)(DI*8), AX
	JMP  AX

TEXT ·copyFrames(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ frames+0(FP), DI
	MOVQ SP, SI
	MOVQ BP, AX

	// CX becomes the offset of the last return address that fits, which is left as zero to end the walk.
	XORL CX, CX

next:
	LEAQ 8(AX), DX
	SUBQ SI, DX
	CMPQ DX, $(const_maxFrameWords*8)
	JCC  copy
	MOVQ DX, CX
	MOVQ (AX), AX
	JMP  next

copy:
	REP; MOVSB
	RET

TEXT ·raiseOnFrames(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ frames+0(FP), AX
	MOVQ SP, BX
	MOVQ AX, SP
	JMP  ·nativeCode(SB)

// nativeCode is the innermost frame of a sample. The runtime would stop at one that writes the stack pointer.
TEXT ·nativeCode(SB), NOSPLIT|NOFRAME, $0-0
	MOVL $39, AX // getpid
	SYSCALL
	MOVL AX, DI
	MOVL $186, AX // gettid
	SYSCALL
	MOVL AX, SI
	MOVL $const_sigprof, DX
	MOVL $234, AX // tgkill
	SYSCALL
	JMP  leaveFrames<>(SB)

TEXT leaveFrames<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ BX, SP
	RET
