// Few registers and awkward instructions, so that programs need spills, copies and swaps.
include "X86.td"

foreach i = 0...3 in def Q#i : X86Reg<"q"#i, !add(i, 6)>;
def Quad : RegisterClass<"X86", [v16i32, v16f32], 512, (sequence "Q%u", 0, 3)>;
def HighQuad : RegisterClass<"X86", [v16i32], 512, (add Q2, Q3)>;

class Unary<bits<8> o, string name, dag out, dag input, dag pattern, Format form = MRMSrcReg>
    : I<o, form, out, input, name#"\t{$a, $d|$d, $a}", [pattern]>, TA, VEX;
class Binary<bits<8> o, string name, dag out, dag inputs, dag pattern, Format form = MRMSrcReg>
    : I<o, form, out, inputs, name#"\t{$b, $a, $d|$d, $a, $b}", [pattern]>, TA, VEX_4V;
class Tied<bits<8> o, string name, RegisterClass rc, dag pattern>
    : I<o, MRMSrcReg, (outs rc:$d), (ins rc:$a, rc:$b), name#"\t{$b, $d|$d, $b}", [pattern]>, TA {
  let Constraints = "$a = $d";
}

def QLOAD : Unary<0x80, "qmov", (outs Quad:$d), (ins i512mem:$a), (set Quad:$d, (v16i32 (load addr:$a))), MRMSrcMem>;
def QSTORE : Unary<0x81, "qmov", (outs), (ins Quad:$a, i512mem:$d), (store (v16i32 Quad:$a), addr:$d), MRMDestMem>;
def QADDrr : Binary<0x82, "qadd", (outs Quad:$d), (ins Quad:$a, Quad:$b), (set Quad:$d, (add (v16i32 Quad:$a), Quad:$b))>;
def QADDrm : Binary<0x82, "qadd", (outs Quad:$d), (ins Quad:$a, i512mem:$b),
                    (set Quad:$d, (add (v16i32 Quad:$a), (load addr:$b))), MRMSrcMem>;
def QSUB : Tied<0x83, "qsub", Quad, (set Quad:$d, (sub (v16i32 Quad:$a), Quad:$b))>;
def QMUL : Binary<0x84, "qmul", (outs HighQuad:$d), (ins HighQuad:$a, Quad:$b), (set HighQuad:$d, (mul HighQuad:$a, Quad:$b))>;
// There is no plain and, or or xor.
def QNAND : Tied<0x85, "qnand", HighQuad, (set HighQuad:$d, (vnot (and HighQuad:$a, HighQuad:$b)))>;
// No register holds the product.
def QMULHI : Binary<0x86, "qmulhi", (outs Quad:$d), (ins Quad:$a, Quad:$b),
    (set Quad:$d, (v16i32 (trunc (srl (mul (v16i64 (zext (v16i32 Quad:$a))), (zext (v16i32 Quad:$b))), 32))))>;
def QFLOAT : Unary<0x87, "qfloat", (outs Quad:$d), (ins Quad:$a), (set Quad:$d, (v16f32 (sint_to_fp (v16i32 Quad:$a))))>;
def QFLOOR : Unary<0x88, "qfloor", (outs Quad:$d), (ins Quad:$a), (set Quad:$d, (ffloor (v16f32 Quad:$a)))>;
def QXORmr : Unary<0x89, "qxor", (outs), (ins i512mem:$d, Quad:$a),
                   (store (xor (load addr:$d), (v16i32 Quad:$a)), addr:$d), MRMDestMem>;
def QBIAS : Ii8<0x8A, MRMSrcReg, (outs Quad:$d), (ins Quad:$a, i8imm:$n), "qbias\t{$n, $a, $d|$d, $a, $n}",
                [(set Quad:$d, (or (v16i32 Quad:$a), imm:$n))]>, TA, EVEX;
def QLANE : Ii8<0x8B, MRMDestReg, (outs GR32:$d), (ins Quad:$a, u8imm:$n), "qlane\t{$n, $a, $d|$d, $a, $n}",
                [(set GR32:$d, (extractelt (v16i32 Quad:$a), imm:$n))]>, TA, VEX;

// Only its Pats say what this does.
def QCOUNT : Ii8<0x8C, MRMSrcReg, (outs Quad:$d), (ins Quad:$a, u8imm:$how), "qcount\t{$how, $a, $d|$d, $a, $how}">, TA, VEX;
def : Pat<(v16i32 (ctpop Quad:$a)), (QCOUNT $a, 0)>;
def : Pat<(v16i32 (ctlz Quad:$a)), (QCOUNT $a, 1)>;
def : Pat<(v16i32 (shl Quad:$a, 1)), (QADDrr $a, $a)>;

// These hold a type that the general registers hold too.
foreach i = 0...1 in def ACC#i : X86Reg<"acc"#i, i>;
def Acc : RegisterClass<"X86", [i64], 64, (add ACC0, ACC1)>;
def ALOAD : Unary<0x90, "amov", (outs Acc:$d), (ins i64mem:$a), (set Acc:$d, (load addr:$a)), MRMSrcMem>;
def ASTORE : Unary<0x91, "amov", (outs), (ins i64mem:$d, Acc:$a), (store Acc:$a, addr:$d), MRMDestMem>;
def AMUL : Tied<0x92, "amul", Acc, (set Acc:$d, (mul Acc:$a, Acc:$b))>;
def AREV : Unary<0x93, "arev", (outs Acc:$d), (ins Acc:$a), (set Acc:$d, (bitreverse Acc:$a))>;

// These use the built-in registers.
def SQUARES : Tied<0xA0, "squares", GR32, (set GR32:$d, (add GR32:$a, (mul GR32:$b, GR32:$b)))>;
def MIN8 : Tied<0xA1, "min8", GR8, (set GR8:$d, (umin GR8:$a, GR8:$b))>;
def XREM : Tied<0xA2, "xrem", VR128, (set VR128:$d, (urem (v4i32 VR128:$a), (or VR128:$b, 1)))>;
let Uses = [ECX], Defs = [EDX, EFLAGS] in
def SWAPECX : I<0xA3, RawFrm, (outs), (ins), "swapecx">, TA;
def : Pat<(i32 (bswap GR32:$a)), (SWAPECX $a)>;
def : Pat<(sub (not GR32:$a), GR32:$b), (NOT32r (ADD32rr $a, $b))>;
