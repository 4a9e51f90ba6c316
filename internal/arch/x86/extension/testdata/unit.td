// A unit with every kind of operation. It has few masks, so that they are spilled.
include "X86.td"

foreach i = 0...7 in def U#i : X86Reg<"u"#i, i>;
foreach i = 0...2 in def M#i : X86Reg<"m"#i, i>;
foreach i = 0...2 in def TILE#i : X86Reg<"tile"#i, i>;
foreach i = 0...1 in def LONG#i : X86Reg<"long"#i, i>;
def U : RegisterClass<"X86", [v32i32, v32f32, v128i8], 1024, (sequence "U%u", 0, 7)>;
def M : RegisterClass<"X86", [v32i1], 32, (sequence "M%u", 0, 2)>;
def Tile : RegisterClass<"X86", [v256f32], 1024, (sequence "TILE%u", 0, 2)>;
def Long : RegisterClass<"X86", [v256i1], 256, (sequence "LONG%u", 0, 1)>;
def umem : X86MemOperand<1024>;
def tilemem : X86MemOperand<8192>;

multiclass Transfers<int opcode, string mnemonic, RegisterClass regs, ValueType type, X86MemOperand memory> {
  def LOAD : I<opcode, MRMSrcMem, (outs regs:$d), (ins memory:$p), mnemonic#"\t$p, $d", [(set regs:$d, (type (load addr:$p)))]>, TA, VEX;
  def STORE : I<!add(opcode, 1), MRMDestMem, (outs), (ins memory:$p, regs:$a), mnemonic#"\t$a, $p", [(store (type regs:$a), addr:$p)]>, TA, VEX;
}
defm U : Transfers<0x80, "umov", U, v32i32, umem>;
defm M : Transfers<0x82, "pmov", M, v32i1, i32mem>;
defm T : Transfers<0x84, "tmov", Tile, v256f32, tilemem>;
defm L : Transfers<0x86, "lmov", Long, v256i1, i256mem>;

def clamp : UserIntrinsic<"unit_clamp", [v32i32], [v32i32, i32], [{
  %first = insertelement <32 x i32> poison, i32 %b, i64 0
  %limit = shufflevector <32 x i32> %first, <32 x i32> poison, <32 x i32> zeroinitializer
  %r = call <32 x i32> @llvm.smin(<32 x i32> %a, <32 x i32> %limit)
  ret <32 x i32> %r
}]>;
def tick : UserIntrinsic<"unit_tick", [], [iPTR], [{
  %old = load i32, ptr %a
  %new = add i32 %old, 1
  store i32 %new, ptr %a
  ret void
}]>;

def UADD : I<0x90, MRMSrcReg, (outs U:$d), (ins U:$a, U:$b), "uadd\t$b, $a, $d",
    [(set U:$d, (v32i32 (add U:$a, U:$b)))]>, TA, VEX_4V;
def UGT : I<0x91, MRMSrcReg, (outs M:$d), (ins U:$a, U:$b), "ugt\t$b, $a, $d",
    [(set M:$d, (setgt (v32i32 U:$a), U:$b))]>, TA, VEX_4V;
def PANDM : I<0x92, MRMSrcReg, (outs M:$d), (ins M:$a, M:$b), "pand\t$b, $a, $d",
    [(set M:$d, (and M:$a, M:$b))]>, TA, VEX_4V;
def PNOTM : I<0x93, MRMSrcReg, (outs M:$d), (ins M:$a), "pnot\t$a, $d",
    [(set M:$d, (vnot M:$a))]>, TA, VEX;
let Constraints = "$a = $d" in
def UADDK : I<0x94, MRMSrcReg, (outs U:$d), (ins U:$a, M:$mask, U:$b), "uaddk\t{$b, $d {${mask}}|$b, $d {${mask}}}",
    [(set U:$d, (v32i32 (vselect M:$mask, (add U:$a, U:$b), U:$a)))]>, TA, EVEX, EVEX_K;
def UBLEND : I<0x95, MRMSrcReg, (outs U:$d), (ins M:$mask, U:$a, U:$b), "ublend\t{$b, $a, $d {${mask}}|$b, $a, $d {${mask}}}",
    [(set U:$d, (v32i32 (vselect M:$mask, U:$a, U:$b)))]>, TA, EVEX_4V, EVEX_K;
def ULOADK : I<0x96, MRMSrcMem, (outs U:$d), (ins M:$mask, umem:$p), "uloadk\t{$p, $d {${mask}}|$p, $d {${mask}}}",
    [(set U:$d, (v32i32 (masked_ld addr:$p, undef, M:$mask, undef)))]>, TA, EVEX, EVEX_K;
def USTOREK : I<0x97, MRMDestMem, (outs), (ins umem:$p, M:$mask, U:$a), "ustorek\t{$a, $p {${mask}}|$a, $p {${mask}}}",
    [(masked_store (v32i32 U:$a), addr:$p, M:$mask)]>, TA, EVEX, EVEX_K;
let Constraints = "$a = $d" in
def UGATHER : I<0x98, MRMSrcReg, (outs U:$d), (ins U:$a, M:$mask, GR64:$p, U:$i), "ugather\t{$i, $p, $d {${mask}}|$i, $p, $d {${mask}}}",
    [(set U:$d, (v32i32 (masked_gather U:$a, M:$mask, GR64:$p, (v32i32 U:$i))))]>, TA, EVEX_4V, EVEX_K;
def USCATTER : I<0x99, MRMSrcReg, (outs), (ins U:$a, M:$mask, GR64:$p, U:$i), "uscatter\t{$i, $p, $a {${mask}}|$i, $p, $a {${mask}}}",
    [(masked_scatter (v32i32 U:$a), M:$mask, GR64:$p, (v32i32 U:$i))]>, TA, EVEX_4V, EVEX_K;
def USPLAT : I<0x9A, MRMSrcReg, (outs U:$d), (ins GR32:$a), "usplat\t$a, $d",
    [(set U:$d, (v32i32 (splat_vector GR32:$a)))]>, TA, VEX;
def USUM : I<0x9B, MRMSrcReg, (outs GR32:$d), (ins U:$a), "usum\t$a, $d",
    [(set GR32:$d, (vecreduce_add (v32i32 U:$a)))]>, TA, VEX, Timing<9, 3>;
def UFSUM : I<0x9C, MRMSrcReg, (outs FR32:$d), (ins U:$a), "ufsum\t$a, $d",
    [(set FR32:$d, (vecreduce_fadd (v32f32 U:$a)))]>, TA, VEX;
let Constraints = "$a = $d" in
def UFMA : I<0x9D, MRMSrcReg, (outs U:$d), (ins U:$a, U:$b, U:$c), "ufma\t$c, $b, $d",
    [(set U:$d, (v32f32 (fma U:$b, U:$c, U:$a)))]>, TA, VEX_4V;
def UREVERSE : I<0x9E, MRMSrcReg, (outs U:$d), (ins U:$a), "ureverse\t$a, $d",
    [(set U:$d, (v32i32 (vector_reverse U:$a)))]>, TA, VEX;
def UEVENS : I<0x9F, MRMSrcReg, (outs U:$d), (ins U:$a, U:$b), "uevens\t$b, $a, $d",
    [(set U:$d, (v32i32 (vector_shuffle<!range(0, 64, 2)> (v32i32 U:$a), U:$b)))]>, TA, VEX_4V;
let Constraints = "$a = $d" in
def UDOT : I<0xA0, MRMSrcReg, (outs U:$d), (ins U:$a, U:$b, U:$c), "udot\t$c, $b, $d",
    [(set U:$d, (v32i32 (partial_reduce_smla U:$a, (v128i8 U:$b), (v128i8 U:$c))))]>, TA, VEX_4V;
def TADD : I<0xA1, MRMSrcReg, (outs Tile:$d), (ins Tile:$a, Tile:$b), "tadd\t$b, $a, $d",
    [(set Tile:$d, (fadd Tile:$a, Tile:$b))]>, TA, VEX_4V;
def TLESS : I<0xA2, MRMSrcReg, (outs Long:$d), (ins Tile:$a, Tile:$b), "tless\t$b, $a, $d",
    [(set Long:$d, (setolt Tile:$a, Tile:$b))]>, TA, VEX_4V;
let Constraints = "$a = $d" in
def TBLEND : I<0xA3, MRMSrcReg, (outs Tile:$d), (ins Tile:$a, Long:$m, Tile:$b), "tblend\t$b, $m, $d",
    [(set Tile:$d, (vselect Long:$m, Tile:$b, Tile:$a))]>, TA, VEX_4V;
def UCLAMP : Ii8<0xA4, MRMSrcReg, (outs U:$d), (ins U:$a, i32i8imm:$n), "uclamp\t$n, $a, $d",
    [(set U:$d, (clamp U:$a, imm:$n))]>, TA, VEX;
def UTICK : I<0xA5, MRM0m, (outs), (ins i32mem:$p), "utick\t$p",
    [(tick addr:$p)]>, TA, VEX;
