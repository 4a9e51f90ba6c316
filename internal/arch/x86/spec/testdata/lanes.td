// Eight 1024-bit registers and a few instructions, for the tests to build on.
include "X86.td"

foreach i = 0...7 in def L#i : X86Reg<"l"#i, i>;
def Lanes : RegisterClass<"X86", [v32i32, v16f64], 1024, (sequence "L%u", 0, 7)>;
def lanesmem : X86MemOperand<1024>;

def LLOAD : I<0xD0, MRMSrcMem, (outs Lanes:$dst), (ins lanesmem:$src), "lmov\t{$src, $dst|$dst, $src}",
              [(set Lanes:$dst, (v32i32 (load addr:$src)))]>, TA, VEX;
def LSTORE : I<0xD1, MRMDestMem, (outs), (ins lanesmem:$dst, Lanes:$src), "lmov\t{$src, $dst|$dst, $src}",
               [(store (v32i32 Lanes:$src), addr:$dst)]>, TA, VEX;

class LanesOp<bits<8> opcode, Format form, DAGOperand source, list<dag> pattern = []>
    : I<opcode, form, (outs Lanes:$dst), (ins Lanes:$a, source:$b), "lop\t{$b, $a, $dst|$dst, $a, $b}", pattern>, TA;

def LADDrr : LanesOp<0xD2, MRMSrcReg, Lanes, [(set Lanes:$dst, (add (v32i32 Lanes:$a), Lanes:$b))]>, EVEX_4V;
def LADDrm : LanesOp<0xD2, MRMSrcMem, lanesmem, [(set Lanes:$dst, (add (v32i32 Lanes:$a), (load addr:$b)))]>,
             EVEX_4V, Aligned;
