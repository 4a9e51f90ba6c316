package lathe_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/mc"
)

func ExampleMachineCode_Decode() {
	x86, _ := lathe.Target{}.MachineCode()
	code := []byte{0xf3, 0x0f, 0x58, 0xc1, 0x0f, 0x58, 0xc1, 0x66, 0x0f, 0xfe, 0xc1, 0x0f, 0x28, 0xc1}
	var inst mc.Inst
	for len(code) > 0 {
		length, err := x86.Decode(code, &inst)
		if code = code[length:]; err != nil {
			continue
		}
		fmt.Println(inst.Name(), inst.Operand(0).Type(), inst.Desc().Operation)
	}
	// Output:
	// ADDSSrr f32 add
	// ADDPSrr 4 x f32 add
	// PADDDrr 4 x i32 add
	// MOVAPSrr none move
}

func ExampleMachineCode_Encode() {
	x86, _ := lathe.Target{}.MachineCode()
	set := x86.Set()
	load, _ := set.Lookup("MOV32rm")
	eax, _ := set.LookupReg("eax")
	rdi, _ := set.LookupReg("rdi")
	inst := set.NewInst(load, mc.RegOp(eax, mc.I32), mc.MemOp(mc.Mem{Base: rdi, Disp: 8}, mc.I32))
	code, _ := x86.Encode(nil, &inst)
	text, _ := x86.Text(&inst, 1)
	fmt.Printf("% x %q\n", code, text)
	// Output: 8b 47 08 "mov\teax, dword ptr [rdi + 8]"
}

func TestEncodeRefusesWhatItCannotSay(t *testing.T) {
	x86, err := lathe.Target{}.MachineCode()
	if err != nil {
		t.Fatal(err)
	}
	set := x86.Set()
	inst := func(name string, operands ...mc.Operand) mc.Inst {
		op, _ := set.Lookup(name)
		return set.NewInst(op, operands...)
	}
	number := func(name string) mc.Reg { r, _ := set.LookupReg(name); return r }
	reg := func(name string) mc.Operand { return mc.RegOp(number(name), 0) }
	load := func(m mc.Mem) mc.Inst { return inst("MOV32rm", reg("eax"), mc.MemOp(m, 0)) }
	for want, in := range map[string]mc.Inst{
		"not one of this target's":   {},
		"no opcode":                  set.NewInst(60000),
		"takes 2 operands, not 1":    inst("MOV32rr", reg("eax")),
		"must be a register of GR32": inst("MOV32rr", reg("eax"), reg("xmm0")),
		"must be memory":             inst("MOV32rm", reg("eax"), reg("eax")),
		"same register":              inst("ADD32rr", reg("eax"), reg("ebx"), reg("ecx")),
		"does not exist":             load(mc.Mem{Base: 60000}),
		"REX prefix":                 inst("MOV8rr", reg("ah"), reg("sil")),
		"out of range":               inst("ADD64ri32", reg("rcx"), reg("rcx"), mc.ImmOp(1<<31, 0)),
		"does not fit in 32 bits":    load(mc.Mem{Base: number("rax"), Disp: 1 << 31}),
		"other than the stack":       load(mc.Mem{Index: number("rsp")}),
		"differ in width":            load(mc.Mem{Base: number("rax"), Index: number("ecx")}),
		"its base must":              load(mc.Mem{Base: number("ax")}),
		"vector index":               load(mc.Mem{Index: number("xmm1")}),
		"scale":                      load(mc.Mem{Index: number("rcx"), Scale: 3}),
		"segment":                    load(mc.Mem{Segment: number("rax")}),
		"symbol or label":            inst("JMP_4", mc.LabelOp(1)),
	} {
		if code, err := x86.Encode(nil, &in); err == nil || !strings.Contains(err.Error(), want) || len(code) != 0 {
			t.Errorf("got % x and %v, want an error with %q", code, err, want)
		}
	}
}
