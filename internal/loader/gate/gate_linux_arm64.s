#include "go_asm.h"
#include "textflag.h"

// Offsets in the kernel's siginfo and ucontext. The vector registers end the part of the context that is kept.
#define INFO_CODE 8
#define INFO_ADDRESS 16
#define INFO_SIZE 128
#define CONTEXT_STACK 16
#define CONTEXT_MASK 40
#define CONTEXT_R11 272
#define CONTEXT_LR 424
#define CONTEXT_SP 432
#define CONTEXT_PC 440
#define CONTEXT_KEPT 992

// The kernel may check that a whole signal frame can be read.
#define SIGNAL_FRAME 4800
#define ROOM_TO_SUSPEND 8192

#define SYS_sigaltstack 132
#define SYS_rt_sigprocmask 135
#define SYS_rt_sigreturn 139

#define SAVE_HOST(c) \
	MOVD RSP, R10; MOVD R10, call_hostSP(c); MOVD R29, call_hostFP(c); MOVD R30, call_hostLink(c); MOVD g, call_hostG(c)

// After SWITCH_TO_GO, a return is from whichever of enter and resume was called last.
#define SWITCH_TO_GO(c) \
	MOVD call_hostG(c), g; MOVD call_hostSP(c), R10; MOVD R10, RSP; MOVD call_hostFP(c), R29; MOVD call_hostLink(c), R30

#define THREAD_TO(register) MRS TPIDR_EL0, register

#include "system_arm64.h"

TEXT ·findRoutines(SB), NOSPLIT, $0-8
	MOVD a+0(FP), R0
	FIND_ROUTINES(callGo<>)
	RET

TEXT ·enter(SB), NOSPLIT|NOFRAME, $0-40
	MOVD  c+0(FP), R0
	MOVD  thunk+8(FP), R9
	MOVD  function+16(FP), R1
	MOVD  args+24(FP), R2
	MOVD  result+32(FP), R3
	MOVD  R3, call_result(R0)
	SAVE_HOST(R0)
	MOVD  R0, R19
	MOVD  call_top(R0), R10
	MOVD  R10, RSP
	CALL  (R9)
	MOVB  ZR, call_exit(R19) // returned
	MOVBU call_changesFloatMode(R19), R9
	CBZ   R9, leave
	RESET_FLOAT_MODE

leave:
	SWITCH_TO_GO(R19)
	RET

// suspend is called on the own stack of the call in R11, and returns when Go resumes it.
TEXT suspend<>(SB), NOSPLIT|NOFRAME, $0
	MOVB  ZR, call_running(R11)
	SAVE_PRESERVED
	MOVD  RSP, R10
	MOVD  R10, call_nativeSP(R11)
	MOVBU call_changesFloatMode(R11), R9
	CBZ   R9, leave
	MRS   FPCR, R9
	MOVD  R9, SAVED_FLOAT_MODE(RSP)
	RESET_FLOAT_MODE

leave:
	// A jump is predicted here, and a return would not be.
	SWITCH_TO_GO(R11)
	JMP (R30)

TEXT ·resume(SB), NOSPLIT|NOFRAME, $0-16
	MOVD c+0(FP), R11
	MOVD result+8(FP), R3
	MOVD R3, call_result(R11)
	SAVE_HOST(R11)
	JMP  continue<>(SB)

TEXT continue<>(SB), NOSPLIT|NOFRAME, $0
	MOVD  call_nativeSP(R11), R10
	MOVD  R10, RSP
	MOVBU call_changesFloatMode(R11), R9
	CBZ   R9, load
	MOVD  SAVED_FLOAT_MODE(RSP), R9
	MSR   R9, FPCR

load:
	LOAD_PRESERVED
	MOVD $1, R9
	MOVB R9, call_running(R11)
	JMP  (R30)

// findOwnCall sets R11 to the call on whose own stack the address in R10 lies, or to zero. It changes R9 and R12.
TEXT findOwnCall<>(SB), NOSPLIT|NOFRAME, $0
	MOVD $·regions(SB), R11

examine:
	ADD  $region_size, R11, R12
	LDAR (R12), R12
	CBZ  R12, none
	MOVD region_start(R11), R9
	SUB  R9, R10, R9
	CMP  R12, R9
	BLO  found
	ADD  $region__size, R11
	JMP  examine

found:
	LSR  $const_stackShift, R9
	MOVD region_calls(R11), R11
	MOVD (R11)(R9<<3), R11
	RET

none:
	MOVD ZR, R11
	RET

// void callGo(callback, words)
TEXT callGo<>(SB), NOSPLIT|NOFRAME, $0
	MOVD R30, R15
	MOVD RSP, R10
	CALL findOwnCall<>(SB)
	MOVD R15, R30
	CBZ  R11, system

	// The code must not be suspended by a signal once these are set.
	MOVB ZR, call_running(R11)
	MOVD R0, call_callback(R11)
	MOVD R1, call_words(R11)
	MOVD $const_calledBack, R9
	MOVB R9, call_exit(R11)
	JMP  suspend<>(SB)

system:
	JMP callGoOnSystemStack<>(SB)

// abandoned is where the handler sends the call in R11 to end it.
TEXT abandoned<>(SB), NOSPLIT|NOFRAME, $0
	MOVD call_top(R11), R9
	CBZ  R9, system
	RESET_FLOAT_MODE
	SWITCH_TO_GO(R11)
	RET

system:
	JMP leaveSystemStack<>(SB)

// interrupted is where the handler sends the code of the call in R11 to suspend it. A copy of the signal's frame is
// on the stack. Only the kernel can restore every register and jump, so the code goes on by a return from that frame.
TEXT interrupted<>(SB), NOSPLIT|NOFRAME, $0
	RESET_FLOAT_MODE
	CALL suspend<>(SB)

	// The frame must hold this thread's mask and signal stack. With signals blocked, the thread stays the same.
	MOVD $-1, R9
	MOVD R9, (RSP)
	MOVD $2, R0 // SIG_SETMASK
	MOVD RSP, R1
	ADD  $(INFO_SIZE+CONTEXT_MASK), RSP, R2
	MOVD $8, R3
	MOVD $SYS_rt_sigprocmask, R8
	SVC
	MOVD ZR, R0
	ADD  $(INFO_SIZE+CONTEXT_STACK), RSP, R1
	MOVD $SYS_sigaltstack, R8
	SVC
	MOVD $SYS_rt_sigreturn, R8
	SVC
	UNDEF

// void handleSignal(signal, info, context)
TEXT handleSignal<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVWU R0, R0
	MOVD  R30, R15
	MOVD  R2, R3
	MOVW  INFO_CODE(R1), R4
	MOVD  INFO_ADDRESS(R1), R5
	MOVD  CONTEXT_PC(R2), R6
	MOVD  CONTEXT_SP(R2), R10
	CALL  findOwnCall<>(SB)
	CBZ   R11, notOnOwnStack
	MOVD  $const_preempted, R7
	CMP   $const_sigurg, R0
	BEQ   interrupt
	CMP   $const_sigprof, R0
	BEQ   sample
	CMP   $0, R4 // a process sent it
	BLE   passOn
	JMP   faultWithoutCallers

sample:
	// The runtime has two timers, and counts only the thread's own.
	CMN  $(-const_fromTimer), R4
	BNE  passOn
	MOVD $const_sampled, R7

interrupt:
	MOVBU call_running(R11), R9
	CBZ   R9, passOn
	SUB   $ROOM_TO_SUSPEND, R10, R9
	MOVD  call_floor(R11), R12
	CMP   R12, R9
	BLO   faultWithoutCallers
	MOVB  ZR, call_running(R11)
	MOVB  R7, call_exit(R11)
	MOVD  R6, call_pc(R11)
	MOVD  $SIGNAL_FRAME, R9
	SUB   R9, R10
	AND   $-16, R10
	ADD   $INFO_SIZE, R10, R12
	MOVD  R2, R13
	ADD   $CONTEXT_KEPT, R2, R14

copy:
	LDP.P 16(R13), (R7, R9)
	STP.P (R7, R9), 16(R12)
	CMP   R14, R13
	BLO   copy
	STP   (ZR, ZR), (R12) // ends the context's records
	MOVD  $interrupted<>(SB), R9
	JMP   redirect<>(SB)

notOnOwnStack:
	CMP $const_sigprof, R0
	BEQ passOn
	CMP $const_sigurg, R0
	BEQ system
	CMP $0, R4
	BLE passOn

system:
	JMP handleOnSystemStack<>(SB)

faultWithoutCallers:
	JMP faultWithoutCallers<>(SB)

passOn:
	JMP passOn<>(SB)

// The copy starts with the return address and a word of padding.
TEXT ·copyFrames(SB), NOSPLIT|NOFRAME, $0-8
	MOVD  frames+0(FP), R0
	STP.P (R30, ZR), 16(R0)
	MOVD  RSP, R1
	MOVD  R29, R2

	// R3 becomes the offset of the last return address that fits, which is left as zero to end the walk.
	MOVD ZR, R3
	MOVD $(const_maxFrameWords*8-16), R5

next:
	ADD  $8, R2, R4
	SUB  R1, R4
	CMP  R5, R4
	BHS  copy
	MOVD R4, R3
	MOVD (R2), R2
	JMP  next

copy:
	CBZ    R3, done
	MOVD.P 8(R1), R4
	MOVD.P R4, 8(R0)
	SUB    $8, R3
	JMP    copy

done:
	RET

TEXT ·raiseOnFrames(SB), NOSPLIT|NOFRAME, $0-8
	MOVD frames+0(FP), R0
	MOVD RSP, R19
	MOVD R30, R20
	MOVD (R0), R30
	ADD  $16, R0
	MOVD R0, RSP
	JMP  ·nativeCode(SB)

// nativeCode is the innermost frame of a sample. The runtime would stop at one that writes the stack pointer.
TEXT ·nativeCode(SB), NOSPLIT|NOFRAME, $0-0
	MOVD $178, R8 // gettid
	SVC
	MOVD R0, R1
	MOVD $172, R8 // getpid
	SVC
	MOVD $const_sigprof, R2
	MOVD $131, R8 // tgkill
	SVC
	JMP  leaveFrames<>(SB)

TEXT leaveFrames<>(SB), NOSPLIT|NOFRAME, $0
	MOVD R19, RSP
	MOVD R20, R30
	RET
