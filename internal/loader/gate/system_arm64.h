// The routines for calls on a system stack. The file that includes this defines, for its system, the offsets
// CONTEXT_R11, CONTEXT_LR, CONTEXT_SP and CONTEXT_PC; THREAD_TO, which gives an address that no other thread has;
// and the routines handleSignal and abandoned.
//
// The assembler uses R27 to reach a global, and C expects that register to be preserved. So the routines that C
// calls take addresses explicitly.

#define SYSTEM(field) (call_systemState+field)

// A fault this close to the stack pointer may be an overflow.
#define NEAR_STACK 8192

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

// FIND_ROUTINES fills in the addresses at R0.
#define FIND_ROUTINES(callGo) \
	MOVD $callGo(SB), R1; MOVD R1, addresses_callGo(R0); \
	MOVD $enterOnSystemStack<>(SB), R1; MOVD R1, addresses_enterOnSystemStack(R0); \
	MOVD $handleSignal<>(SB), R1; MOVD R1, addresses_handleSignal(R0); \
	MOVD $doNothing<>(SB), R1; MOVD R1, addresses_doNothing(R0)

TEXT doNothing<>(SB), NOSPLIT|NOFRAME, $0
	RET

// findSystemCall sets R11 to the innermost call of this thread, if its code is running and the address in R10
// is on its stack, and otherwise to zero. It changes R9 and R12 to R14.
TEXT findSystemCall<>(SB), NOSPLIT|NOFRAME, $0
	MOVD ZR, R11
	MOVD $·systemCalls(SB), R12
	MOVD (R12), R12
	CBZ  R12, done
	THREAD_TO(R13)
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

// void callGoOnSystemStack(callback, words)
TEXT callGoOnSystemStack<>(SB), NOSPLIT|NOFRAME, $0
	MOVD R30, R15
	MOVD RSP, R10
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
	THREAD_TO(R9)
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

// The rest are parts of handleSignal. Its arguments are still in R0 to R2, and its return address is in R15. R3 points
// to the interrupted registers, R4 and R5 hold the signal's code and address, and R6 and R10 the old PC and stack pointer.

// handleOnSystemStack takes a fault or SIGURG.
TEXT handleOnSystemStack<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	CALL  findSystemCall<>(SB)
	CBZ   R11, passOn
	CMP   $const_sigurg, R0
	BNE   systemFault
	MOVWU call_stop(R11), R9
	CBZ   R9, passOn
	JMP   search

systemFault:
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
	ADD   $NEAR_STACK, R9
	CMP   $(2*NEAR_STACK), R9
	BLO   faultWithoutCallers
	LDP   (R10), (R12, R13)
	MOVD  16(R10), R14
	JMP   fault<>(SB)

faultWithoutCallers:
	JMP faultWithoutCallers<>(SB)

abandon:
	JMP abandon<>(SB)

passOn:
	JMP passOn<>(SB)

TEXT faultWithoutCallers<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVD ZR, R12
	MOVD ZR, R13
	MOVD ZR, R14
	JMP  fault<>(SB)

// fault ends the call in R11. R12 to R14 hold the top of its stack.
TEXT fault<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVD CONTEXT_LR(R3), R9
	STP  (R9, R12), call_callers(R11)
	STP  (R13, R14), (call_callers+16)(R11)
	MOVW R0, call_signal(R11)
	MOVW R4, call_code(R11)
	MOVD R5, call_address(R11)
	MOVD R6, call_pc(R11)
	MOVD R10, call_sp(R11)
	MOVD $const_faulted, R7
	JMP  abandon<>(SB)

// abandon ends the call in R11, with the exit in R7.
TEXT abandon<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVB ZR, call_running(R11)
	MOVB R7, call_exit(R11)
	MOVD $abandoned<>(SB), R9
	MOVD call_top(R11), R10
	CBNZ R10, found
	MOVD call_hostSP(R11), R10

found:
	JMP redirect<>(SB)

// redirect has the thread go on at R9, with the stack in R10 and the call in R11.
TEXT redirect<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVD R9, CONTEXT_PC(R3)
	MOVD R10, CONTEXT_SP(R3)
	MOVD R11, CONTEXT_R11(R3)

	// The runtime sends no more requests to preempt until it has seen the last.
	CMP  $const_sigurg, R0
	BEQ  passOn
	MOVD R15, R30
	RET

passOn:
	JMP passOn<>(SB)

TEXT passOn<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVD R15, R30
	MOVD $·previousHandlers(SB), R16
	MOVD (R16)(R0<<3), R16
	JMP  (R16)
