#include "go_asm.h"
#include "textflag.h"

// The assembler uses R27 to reach a global, and C expects that register to be preserved. So the routines that C
// calls take addresses explicitly.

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

#define SYSTEM(field) (call_systemState+field)

#define PRESERVED_SIZE 176
#define SAVED_FLOAT_MODE 160
#define SAVE_PRESERVED \
	SUB $PRESERVED_SIZE, RSP; \
	STP (R19, R20), 0(RSP); STP (R21, R22), 16(RSP); STP (R23, R24), 32(RSP); STP (R25, R26), 48(RSP); \
	STP (R27, g), 64(RSP); STP (R29, R30), 80(RSP); \
	FSTPD (F8, F9), 96(RSP); FSTPD (F10, F11), 112(RSP); FSTPD (F12, F13), 128(RSP); FSTPD (F14, F15), 144(RSP)
#define LOAD_PRESERVED \
	LDP 0(RSP), (R19, R20); LDP 16(RSP), (R21, R22); LDP 32(RSP), (R23, R24); LDP 48(RSP), (R25, R26); \
	LDP 64(RSP), (R27, g); LDP 80(RSP), (R29, R30); \
	FLDPD 96(RSP), (F8, F9); FLDPD 112(RSP), (F10, F11); FLDPD 128(RSP), (F12, F13); FLDPD 144(RSP), (F14, F15); \
	ADD $PRESERVED_SIZE, RSP

#define RESET_FLOAT_MODE MSR ZR, FPCR

#define SAVE_HOST(c) \
	MOVD RSP, R10; MOVD R10, call_hostSP(c); MOVD R29, call_hostFP(c); MOVD R30, call_hostLink(c); MOVD g, call_hostG(c)

// After SWITCH_TO_GO, a return is from whichever of enter and resume was called last.
#define SWITCH_TO_GO(c) \
	MOVD call_hostG(c), g; MOVD call_hostSP(c), R10; MOVD R10, RSP; MOVD call_hostFP(c), R29; MOVD call_hostLink(c), R30

TEXT ·findRoutines(SB), NOSPLIT, $0-8
	MOVD a+0(FP), R0
	MOVD $callGo<>(SB), R1
	MOVD R1, addresses_callGo(R0)
	MOVD $enterOnSystemStack<>(SB), R1
	MOVD R1, addresses_enterOnSystemStack(R0)
	MOVD $handleSignal<>(SB), R1
	MOVD R1, addresses_handleSignal(R0)
	MOVD $doNothing<>(SB), R1
	MOVD R1, addresses_doNothing(R0)
	RET

TEXT doNothing<>(SB), NOSPLIT|NOFRAME, $0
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

// findSystemCall sets R11 to the innermost call of this thread, if its code is running and the address in R10
// is on its stack, and otherwise to zero. It changes R9 and R12 to R14.
TEXT findSystemCall<>(SB), NOSPLIT|NOFRAME, $0
	MOVD ZR, R11
	MOVD $·systemCalls(SB), R12
	MOVD (R12), R12
	CBZ  R12, done
	MRS  TPIDR_EL0, R13
	MOVD $(1<<30), R14 // the least depth so far

examine:
	MOVD SYSTEM(systemState_thread)(R12), R9
	CMP  R9, R13
	BNE  next
	MOVD call_hostSP(R12), R9
	SUB  R10, R9
	CMP  R14, R9
	BHS  next
	MOVD R9, R14
	MOVD R12, R11

next:
	MOVD  SYSTEM(systemState_next)(R12), R12
	CBNZ  R12, examine
	CBZ   R11, done
	MOVBU call_running(R11), R9
	CBNZ  R9, done
	MOVD  ZR, R11

done:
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
	CALL findSystemCall<>(SB)
	MRS  FPCR, R9
	SUB  $48, RSP
	STP  (R0, R1), 0(RSP)
	STP  (R11, R9), 16(RSP)
	MOVD R15, 32(RSP)
	RESET_FLOAT_MODE
	CBZ  R11, dispatch
	MOVB ZR, call_running(R11)
	MOVD SYSTEM(systemState_flush)(R11), R9
	CBZ  R9, dispatch
	CALL (R9)

dispatch:
	LDP   0(RSP), (R0, R1)
	MOVD  16(RSP), R2
	MOVD  $·systemDispatcher(SB), R9
	MOVD  (R9), R9
	CALL  (R9)
	LDP   16(RSP), (R11, R9)
	CBNZW R0, end
	MSR   R9, FPCR
	MOVD  32(RSP), R30
	ADD   $48, RSP
	CBZ   R11, done
	MOVD  $1, R9
	MOVB  R9, call_running(R11)

done:
	RET

end:
	MOVD $const_calledBack, R9
	MOVB R9, call_exit(R11)
	JMP  leaveSystemStack<>(SB)

// void enterOnSystemStack(call, function, args, thunk)
TEXT enterOnSystemStack<>(SB), NOSPLIT|NOFRAME, $0
	SAVE_PRESERVED
	MOVD RSP, R10
	MOVD R10, call_hostSP(R0)
	MRS  TPIDR_EL0, R9
	MOVD R9, SYSTEM(systemState_thread)(R0)
	MOVD R0, R19
	CALL (R3)
	MOVB ZR, call_exit(R19) // returned
	MOVD R19, R11
	JMP  leaveSystemStack<>(SB)

// leaveSystemStack returns from the enterOnSystemStack of the call in R11.
TEXT leaveSystemStack<>(SB), NOSPLIT|NOFRAME, $0
	MOVD call_hostSP(R11), R10
	MOVD R10, RSP
	RESET_FLOAT_MODE
	MOVD ZR, SYSTEM(systemState_thread)(R11)
	MOVD SYSTEM(systemState_flush)(R11), R9
	CBZ  R9, leave
	CALL (R9)

leave:
	LOAD_PRESERVED
	RET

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
	JMP   redirect

notOnOwnStack:
	CMP   $const_sigprof, R0
	BEQ   passOn
	CALL  findSystemCall<>(SB)
	CBZ   R11, passOn
	CMP   $const_sigurg, R0
	BNE   systemFault
	MOVWU call_stop(R11), R9
	CBZ   R9, passOn
	JMP   search

systemFault:
	CMP $0, R4
	BLE passOn
	CMP $const_sigsegv, R0
	BEQ maybeWild
	CMP $const_sigbus, R0
	BNE search

maybeWild:
	CMP R5, R6 // a call of a wild address
	BEQ faultWithoutCallers

search:
	MOVD SYSTEM(systemState_ranges)(R11), R12
	MOVD SYSTEM(systemState_ranges+8)(R11), R13
	SUB  $Range__size, R12

nextRange:
	CBZ  R13, passOn
	SUB  $1, R13
	ADD  $Range__size, R12
	MOVD Range_Start(R12), R9
	MOVD Range_Size(R12), R14
	SUB  R9, R6, R9
	CMP  R14, R9
	BHS  nextRange
	MOVD $const_stopped, R7
	CMP  $const_sigurg, R0
	BEQ  abandon

	// Go reads an own stack later, but a system stack will have been overwritten. One that has overflowed cannot be read.
	MOVBU Range_SmallFrames(R12), R9
	CBZ   R9, faultWithoutCallers
	SUB   R10, R5, R9
	ADD   $ROOM_TO_SUSPEND, R9
	CMP   $(2*ROOM_TO_SUSPEND), R9
	BLO   faultWithoutCallers
	LDP   (R10), (R12, R13)
	MOVD  16(R10), R14
	JMP   fault

faultWithoutCallers:
	MOVD ZR, R12
	MOVD ZR, R13
	MOVD ZR, R14

fault:
	MOVD CONTEXT_LR(R2), R9
	STP  (R9, R12), call_callers(R11)
	STP  (R13, R14), (call_callers+16)(R11)
	MOVW R0, call_signal(R11)
	MOVW R4, call_code(R11)
	MOVD R5, call_address(R11)
	MOVD R6, call_pc(R11)
	MOVD R10, call_sp(R11)
	MOVD $const_faulted, R7

abandon:
	MOVB ZR, call_running(R11)
	MOVB R7, call_exit(R11)
	MOVD $abandoned<>(SB), R9
	MOVD call_top(R11), R10
	CBNZ R10, redirect
	MOVD call_hostSP(R11), R10

redirect:
	MOVD R9, CONTEXT_PC(R2)
	MOVD R10, CONTEXT_SP(R2)
	MOVD R11, CONTEXT_R11(R2)

	// The runtime sends no more requests to preempt until it has seen the last.
	CMP  $const_sigurg, R0
	BEQ  passOn
	MOVD R15, R30
	RET

passOn:
	MOVD R15, R30
	MOVD $·previousHandlers(SB), R16
	MOVD (R16)(R0<<3), R16
	JMP  (R16)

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
