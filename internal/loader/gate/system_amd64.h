// The routines for calls on a system stack. The file that includes this defines, for its system:
//
//	ARG0 to ARG3    the registers of C's first arguments
//	HOME            the bytes at the stack pointer that a callee may write
//	SAVE_PRESERVED  with LOAD_PRESERVED, which keep C's callee-saved registers in a frame of PRESERVED_SIZE
//	THREAD_TO_AX    which gives an address that no other thread has

#define SYSTEM(field) (call_systemState+field)

// Go expects the default MXCSR and x87 control word.
DATA defaultFloatMode<>+0(SB)/4, $0x1f80
DATA defaultFloatMode<>+4(SB)/4, $0x37f
GLOBL defaultFloatMode<>(SB), RODATA|NOPTR, $8

#define SAVE_FLOAT_MODE(at) STMXCSR (at)(SP); FSTCW (at+4)(SP)
#define LOAD_FLOAT_MODE(at) LDMXCSR (at)(SP); FLDCW (at+4)(SP)
#define RESET_FLOAT_MODE LDMXCSR defaultFloatMode<>+0(SB); FLDCW defaultFloatMode<>+4(SB)

// FIND_ROUTINES fills in the addresses at DI.
#define FIND_ROUTINES(callGo) \
	LEAQ callGo(SB), AX; MOVQ AX, addresses_callGo(DI); \
	LEAQ enterOnSystemStack<>(SB), AX; MOVQ AX, addresses_enterOnSystemStack(DI); \
	LEAQ handleSignal<>(SB), AX; MOVQ AX, addresses_handleSignal(DI); \
	LEAQ doNothing<>(SB), AX; MOVQ AX, addresses_doNothing(DI)

TEXT doNothing<>(SB), NOSPLIT|NOFRAME, $0
	RET

// findSystemCall sets R11 to the innermost call of this thread, if its code is running and the address in R10
// is on its stack, and otherwise to zero. It changes AX, CX, R8 and R9.
TEXT findSystemCall<>(SB), NOSPLIT|NOFRAME, $0
	XORL R11, R11
	CMPQ ·systemCalls(SB), $0
	JEQ  done
	THREAD_TO_AX
	JMP  findCallOfThread<>(SB)

done:
	RET

// findCallOfThread is the same for the thread in AX, once there has been a call.
TEXT findCallOfThread<>(SB), NOSPLIT|NOFRAME, $0
	XORL R11, R11
	MOVQ ·systemCalls(SB), CX
	MOVQ $(1<<30), R8 // the least depth so far

examine:
	CMPQ AX, SYSTEM(systemState_thread)(CX)
	JNE  next
	MOVQ call_hostSP(CX), R9
	SUBQ R10, R9
	CMPQ R9, R8
	JCC  next
	MOVQ R9, R8
	MOVQ CX, R11

next:
	MOVQ  SYSTEM(systemState_next)(CX), CX
	TESTQ CX, CX
	JNE   examine
	TESTQ R11, R11
	JEQ   done
	CMPB  call_running(R11), $0
	JNE   done
	XORL  R11, R11

done:
	RET

// findRange sets R9 to the Range of the call in R11 that holds the address in R8. It sets the carry flag if there
// is none, and changes AX and CX.
TEXT findRange<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ SYSTEM(systemState_ranges)(R11), R9
	MOVQ SYSTEM(systemState_ranges+8)(R11), CX
	SUBQ $Range__size, R9

next:
	SUBQ $1, CX
	JCS  done
	ADDQ $Range__size, R9
	MOVQ R8, AX
	SUBQ Range_Start(R9), AX
	CMPQ AX, Range_Size(R9)
	JCC  next
	XORL AX, AX

done:
	RET

// void callGoOnSystemStack(callback, words)
TEXT callGoOnSystemStack<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ  SP, R10
	SUBQ  $(HOME+40), SP
	MOVQ  ARG0, (HOME+0)(SP)
	MOVQ  ARG1, (HOME+8)(SP)
	CALL  findSystemCall<>(SB)
	MOVQ  R11, (HOME+16)(SP)
	SAVE_FLOAT_MODE(HOME+24)
	RESET_FLOAT_MODE
	TESTQ R11, R11
	JEQ   dispatch
	MOVB  $0, call_running(R11)
	MOVQ  SYSTEM(systemState_flush)(R11), AX
	TESTQ AX, AX
	JEQ   dispatch
	CALL  AX

dispatch:
	MOVQ  (HOME+0)(SP), ARG0
	MOVQ  (HOME+8)(SP), ARG1
	MOVQ  (HOME+16)(SP), ARG2
	MOVQ  ·systemDispatcher(SB), AX
	CALL  AX
	MOVQ  (HOME+16)(SP), R11
	TESTL AX, AX
	JNE   end
	LOAD_FLOAT_MODE(HOME+24)
	ADDQ  $(HOME+40), SP
	TESTQ R11, R11
	JEQ   done
	MOVB  $1, call_running(R11)

done:
	RET

end:
	MOVB $const_calledBack, call_exit(R11)
	JMP  leaveSystemStack<>(SB)

// void enterOnSystemStack(call, function, args, thunk)
TEXT enterOnSystemStack<>(SB), NOSPLIT|NOFRAME, $0
	SUBQ $PRESERVED_SIZE, SP
	SAVE_PRESERVED
	MOVQ SP, call_hostSP(ARG0)
	THREAD_TO_AX
	MOVQ AX, SYSTEM(systemState_thread)(ARG0)
	MOVQ ARG0, BX
	CALL ARG3
	MOVB $const_returned, call_exit(BX)
	MOVQ BX, R11
	JMP  leaveSystemStack<>(SB)

// leaveSystemStack returns from the enterOnSystemStack of the call in R11.
TEXT leaveSystemStack<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ  call_hostSP(R11), SP
	RESET_FLOAT_MODE
	MOVQ  $0, SYSTEM(systemState_thread)(R11)
	MOVQ  SYSTEM(systemState_flush)(R11), AX
	TESTQ AX, AX
	JEQ   leave
	CALL  AX

leave:
	LOAD_PRESERVED
	ADDQ $PRESERVED_SIZE, SP
	RET

// cleanState leaves the flags and the floating-point unit as Go and C expect them.
TEXT cleanState<>(SB), NOSPLIT|NOFRAME, $0
	CLD
	BYTE $0xdb; BYTE $0xe3 // fninit
	RESET_FLOAT_MODE
	CMPB ·hasAVX(SB), $0
	JEQ  done
	VZEROUPPER

done:
	RET
