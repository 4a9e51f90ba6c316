package emit

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/mc"
)

// The words of the buffer that Setjmp fills, as GCC's builtins have them.
const (
	bufferFrame = iota * wordSize
	bufferResume
	bufferStack
	bufferShadow
)

func bufferWord(offset int64) mc.Operand { return address(isa.RDI, offset).WithType(mc.I64) }

func (e *Emitter) setjmp(shadowStack bool) {
	if shadowStack {
		e.readShadowPointer()
		e.put(isa.MOV64mr, bufferWord(bufferShadow), pointer(isa.RAX))
	}
	resume, done := e.NewLabel(), e.NewLabel()
	ref := e.LabelAddress(resume)
	e.put(isa.LEA64r, pointer(isa.RAX), e.WithSymbol(address(isa.RIP, 0), &ref))
	e.put(isa.MOV64mr, bufferWord(bufferFrame), pointer(isa.RBP))
	e.put(isa.MOV64mr, bufferWord(bufferResume), pointer(isa.RAX))
	e.put(isa.MOV64mr, bufferWord(bufferStack), pointer(isa.RSP))
	e.putUnits(isa.XOR32rr, mc.I32, machine.RAX, machine.RAX, machine.RAX)
	e.branch(always, done)
	e.Label(resume)
	if e.BranchProtection {
		e.put(isa.ENDBR64)
	}
	e.put(isa.MOV32ri, mc.RegOp(isa.EAX, mc.I32), mc.ImmOp(1, mc.I32))
	e.Label(done)
}

func (e *Emitter) longjmp(shadowStack bool) {
	if shadowStack {
		e.popShadowStack()
	}
	e.put(isa.MOV64rm, pointer(isa.RAX), bufferWord(bufferResume))
	e.put(isa.MOV64rm, pointer(isa.RBP), bufferWord(bufferFrame))
	e.put(isa.MOV64rm, pointer(isa.RSP), bufferWord(bufferStack))
	e.put(isa.JMP64r, pointer(isa.RAX))
}

// readShadowPointer leaves it in rax, or zero if the process has no shadow stack.
func (e *Emitter) readShadowPointer() {
	e.putUnits(isa.XOR32rr, mc.I32, machine.RAX, machine.RAX, machine.RAX)
	e.put(isa.RDSSPQ, pointer(isa.RAX), pointer(isa.RAX))
}

// popShadowStack drops the return addresses of the frames that a longjmp leaves.
func (e *Emitter) popShadowStack() {
	const mostAtOnce, entryShift = 255, 3
	step, rest, done := pointer(isa.RAX), pointer(isa.RCX), e.NewLabel()
	e.readShadowPointer()
	e.put(isa.TEST64rr, step, step)
	e.branch(machine.Equal, done)
	e.put(isa.MOV64rm, rest, bufferWord(bufferShadow))
	e.put(isa.SUB64rr, rest, rest, step)
	e.branch(machine.BelowOrEqual, done)
	e.put(isa.SHR64ri, rest, rest, mc.ImmOp(entryShift, mc.I8))
	e.put(isa.MOV32ri, mc.RegOp(isa.EAX, mc.I32), mc.ImmOp(mostAtOnce, mc.I32))
	again := e.LabelHere()
	e.put(isa.CMP64rr, rest, step)
	e.put(isa.CMOV64rr, step, step, rest, mc.ImmOp(int64(machine.Below), mc.I8))
	e.put(isa.INCSSPQ, step)
	e.put(isa.SUB64rr, rest, rest, step)
	e.branch(machine.NotEqual, again)
	e.Label(done)
}
