// Integer arithmetic, logic, comparison and selection.

//===--- Shifted and extended operands ---===//

class Shift<string name, int opcode, SDNode node> { string Name = name; int Bits = !shl(opcode, 22); SDNode Node = node; }
def ShiftLSL : Shift<"lsl", 0, shl>;
def ShiftLSR : Shift<"lsr", 1, srl>;
def ShiftASR : Shift<"asr", 2, sra>;
def ShiftROR : Shift<"ror", 3, fshr>;
defvar Shifts = [ShiftLSL, ShiftLSR, ShiftASR];
defvar Extends = ["uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx"];

// Which registers a form names. An alias fixes one of them at 31.
class Registers<dag results, dag resultsSP, dag inputs, dag inputsSP, string text, int fixed> {
  dag Outs = results;
  dag OutsSP = resultsSP;
  dag Ins = inputs;
  dag InsSP = inputsSP;
  string Text = text;
  int Bits = fixed;
}
class Both<Width w, bit flags>
    : Registers<(outs w.GPR:$Rd), (outs !if(flags, w.GPR, w.GPRsp):$Rd), (ins w.GPR:$Rn), (ins w.GPRsp:$Rn), "$Rd, $Rn, ", 0>;
class NoResult<Width w> : Registers<(outs), (outs), (ins w.GPR:$Rn), (ins w.GPRsp:$Rn), "$Rn, ", Rd31>;
class FromZero<Width w> : Registers<(outs w.GPR:$Rd), (outs), (ins), (ins), "$Rd, ", Rn31>;

multiclass ShiftedForms<int base, string name, Width w, Registers r, Operation op, list<Shift> shifts> {
  def rr : A64<[base, w.SF, r.Bits], r.Outs, !con(r.Ins, (ins w.GPR:$Rm)), name#"\t"#r.Text#"$Rm">, Computes<op, w.VT>;
  foreach s = shifts in
    def "r"#s.Name : A64<[base, w.SF, r.Bits, s.Bits], r.Outs, !con(r.Ins, (ins w.GPR:$Rm, Imm<w.Imms, "decimal">:$amount)),
                         name#"\t"#r.Text#"$Rm, "#s.Name#" $amount">, Computes<op, w.VT>;
}

let Limit = 4 in {
  def ExtendAmount : Imm<"12-10", "amount">;
  def ExtendShift : Imm<"12-10", "lsl">;
}

// Forms that end in "neg" and "big" are other ways to write the immediate.
multiclass SumForms<int opcode, string name, Width w, Registers r, Operation op> {
  defvar base = !or(!shl(opcode, 29), w.SF, r.Bits);
  defvar text = name#"\t"#r.Text;
  defm "" : ShiftedForms<!or(0x0B000000, !shl(opcode, 29)), name, w, r, op, Shifts>;
  let Op = op, Type = w.VT in {
    def ri : A64<[0x11000000, base], r.OutsSP, !con(r.InsSP, (ins Imm<"21-10", "low12">:$imm)), text#"$imm">;
    def ri12 : A64<[0x11400000, base], r.OutsSP, !con(r.InsSP, (ins Imm<"21-10", "high12">:$imm)), text#"$imm, lsl #12">;
    let isCodeGenOnly = true in {
      def rineg : A64<[0x11000000, !xor(base, 0x40000000)], r.OutsSP,
                      !con(r.InsSP, (ins Imm<"21-10", "number", "reversed">:$imm)), text#"$imm">;
      def ribig : A64<[0x11400000, base], r.OutsSP, !con(r.InsSP, (ins Imm<"21-10", "number", "unsigned", 4096>:$imm)), text#"$imm">;
      def ribigneg : A64<[0x11400000, !xor(base, 0x40000000)], r.OutsSP,
                         !con(r.InsSP, (ins Imm<"21-10", "number", "reversed", 4096>:$imm)), text#"$imm">;
    }
    foreach e = 0...7 in
      def "r"#!cast<string>(Extends[e]) : A64<[0x0B200000, base, !shl(e, 13)], r.OutsSP,
                               !con(r.InsSP, (ins !if(!eq(!and(e, 3), 3), w.GPR, GPR32):$Rm, ExtendAmount:$amount)),
                               text#"$Rm, "#!cast<string>(Extends[e])#"$amount">;
    // Beside the stack pointer, the extension that changes nothing is spelled lsl.
    defvar whole = !or(0x0B200000, base, !shl(!add(2, w.Is64), 13));
    defvar sp = w.StackPointer.AsmName;
    def spr : A64<[whole, Rn31], r.OutsSP, (ins w.GPR:$Rm, ExtendShift:$amount),
                  name#"\t"#!if(r.Bits, "", "$Rd, ")#sp#", $Rm$amount"> { let Uses = [w.StackPointer]; }
    if !not(!and(opcode, 1)) then
      def tosp : A64<[whole, Rd31], (outs), (ins w.GPRsp:$Rn, w.GPR:$Rm, ExtendShift:$amount),
                     name#"\t"#sp#", $Rn, $Rm$amount"> { let Defs = [w.StackPointer]; }
  }
}

class Bitmask<Width w, string rule = "bitmask", string style = "bitmask">
    : Imm<!if(w.Is64, "22-10", "21-10"), style, rule, 1, w.Size>;

multiclass LogicForms<int opcode, string name, Width w, Registers r, bit inverts> {
  defm "" : ShiftedForms<!or(0x0A000000, !shl(opcode, 29), !shl(inverts, 21)), name, w, r, OpLogic, !listconcat(Shifts, [ShiftROR])>;
  let isCodeGenOnly = inverts in
  def ri : A64<[0x12000000, !shl(opcode, 29), w.SF, r.Bits], r.OutsSP,
               !con(r.Ins, (ins Bitmask<w, !if(inverts, "inverse-bitmask", "bitmask")>:$imm)),
               name#"\t"#r.Text#"$imm">, Computes<OpLogic, w.VT>;
}

foreach w = Widths in {
  let Defs = [NZCV] in {
    defm CMP#w.Name  : SumForms<3, "cmp", w, NoResult<w>, OpCompare>;
    defm CMN#w.Name  : SumForms<1, "cmn", w, NoResult<w>, OpCompare>;
    defm ADDS#w.Name : SumForms<1, "adds", w, Both<w, true>, OpAdd>;
    defm SUBS#w.Name : SumForms<3, "subs", w, Both<w, true>, OpSub>;
    defm NEGS#w.Name : ShiftedForms<0x6B000000, "negs", w, FromZero<w>, OpSub, Shifts>;
    defm TST#w.Name  : LogicForms<3, "tst", w, NoResult<w>, false>;
    defm ANDS#w.Name : LogicForms<3, "ands", w, Both<w, true>, false>;
    defm BICS#w.Name : LogicForms<3, "bics", w, Both<w, true>, true>;
  }
  defm ADD#w.Name : SumForms<0, "add", w, Both<w, false>, OpAdd>;
  defm SUB#w.Name : SumForms<2, "sub", w, Both<w, false>, OpSub>;
  defm NEG#w.Name : ShiftedForms<0x4B000000, "neg", w, FromZero<w>, OpSub, Shifts>;
  defm AND#w.Name : LogicForms<0, "and", w, Both<w, false>, false>;
  defm BIC#w.Name : LogicForms<0, "bic", w, Both<w, false>, true>;
  defm ORR#w.Name : LogicForms<1, "orr", w, Both<w, false>, false>;
  defm ORN#w.Name : LogicForms<1, "orn", w, Both<w, false>, true>;
  defm EOR#w.Name : LogicForms<2, "eor", w, Both<w, false>, false>;
  defm EON#w.Name : LogicForms<2, "eon", w, Both<w, false>, true>;
  defm MVN#w.Name : ShiftedForms<0x2A200000, "mvn", w, FromZero<w>, OpLogic, !listconcat(Shifts, [ShiftROR])>;
}

//===--- Moves ---===//

class HalfwordShift<Width w> : Imm<!if(w.Is64, "22-21", "21"), "lsl", "unsigned", 16>;
class MoveWide<int base, string name, Width w, dag old = (ins)>
    : A64<[base, w.SF], (outs w.GPR:$Rd), !con(old, (ins Imm<"20-5", "halfword">:$imm, HalfwordShift<w>:$shift)), name#"\t$Rd, $imm$shift">;

foreach w = Widths in let Op = OpMove in {
  defvar sp = w.StackPointer;
  defvar place = !if(w.Is64, "22-5", "21-5");
  def MOV#w.Name#rr : A64<[0x2A000000, w.SF, Rn31], (outs w.GPR:$Rd), (ins w.GPR:$Rm), "mov\t$Rd, $Rm"> { let isMoveReg = true; }
  def MOV#w.Name#rsp : A64<[0x11000000, w.SF, Rn31], (outs w.GPRsp:$Rd), (ins), "mov\t$Rd, "#sp.AsmName> { let Uses = [sp]; }
  def MOV#w.Name#spr : A64<[0x11000000, w.SF, Rd31], (outs), (ins w.GPRsp:$Rn), "mov\t"#sp.AsmName#", $Rn"> { let Defs = [sp]; }
  def MOV#w.Name#wide : A64<[0x52800000, w.SF], (outs w.GPR:$Rd), (ins Imm<place, "number", "wide", 1, w.Size>:$imm), "mov\t$Rd, $imm">;
  def MOV#w.Name#inverse : A64<[0x12800000, w.SF], (outs w.GPR:$Rd), (ins Imm<place, "number", "inverse-wide", 1, w.Size>:$imm), "mov\t$Rd, $imm">;
  def MOV#w.Name#bitmask : A64<[0x32000000, w.SF, Rn31], (outs w.GPRsp:$Rd), (ins Bitmask<w, "moved-bitmask", "number">:$imm), "mov\t$Rd, $imm">;
  def MOVZ#w.Name : MoveWide<0x52800000, "movz", w>;
  def MOVN#w.Name : MoveWide<0x12800000, "movn", w>;
  def MOVK#w.Name : MoveWide<0x72800000, "movk", w, (ins w.GPR:$old)>, Accumulates;
}

def ADR  : A64<[0x10000000], (outs GPR64:$Rd), (ins Target<"23-5,30-29", 1>:$target), "adr\t$Rd, $target">, Moves<OpAddress>;
def ADRP : A64<[0x90000000], (outs GPR64:$Rd), (ins Target<"23-5,30-29", 4096, "page">:$target), "adrp\t$Rd, $target">, Moves<OpAddress>;

//===--- Carries, products and quotients ---===//

class TwoRegisters<list<int> base, string name, Width w, Operation op, RegisterClass source = w.GPR>
    : A64<!listconcat(base, [w.SF]), (outs w.GPR:$Rd), (ins source:$Rn, source:$Rm), name#"\t$Rd, $Rn, $Rm">, Computes<op, w.VT>;

multiclass Products<int base, string adds, string only, Width w, RegisterClass source> {
  def !toupper(adds)#w.Name : A64<[base, w.SF], (outs w.GPR:$Rd), (ins source:$Rn, source:$Rm, w.GPR:$Ra), adds#"\t$Rd, $Rn, $Rm, $Ra">, Computes<OpFMA, w.VT>;
  def !toupper(only)#w.Name : TwoRegisters<[base, Ra31], only, w, OpMul, source>;
}

foreach w = Widths in {
  let Uses = [NZCV] in {
    def ADC#w.Name  : TwoRegisters<[0x1A000000], "adc", w, OpAdd>;
    def ADCS#w.Name : TwoRegisters<[0x3A000000], "adcs", w, OpAdd>, SetsFlags;
    def SBC#w.Name  : TwoRegisters<[0x5A000000], "sbc", w, OpSub>;
    def SBCS#w.Name : TwoRegisters<[0x7A000000], "sbcs", w, OpSub>, SetsFlags;
    def NGC#w.Name  : A64<[0x5A000000, w.SF, Rn31], (outs w.GPR:$Rd), (ins w.GPR:$Rm), "ngc\t$Rd, $Rm">, Computes<OpSub, w.VT>;
    def NGCS#w.Name : A64<[0x7A000000, w.SF, Rn31], (outs w.GPR:$Rd), (ins w.GPR:$Rm), "ngcs\t$Rd, $Rm">, Computes<OpSub, w.VT>, SetsFlags;
  }
  def UDIV#w.Name : TwoRegisters<[0x1AC00800], "udiv", w, OpDiv>;
  def SDIV#w.Name : TwoRegisters<[0x1AC00C00], "sdiv", w, OpDiv>;
  defm "" : Products<0x1B000000, "madd", "mul", w, w.GPR>;
  defm "" : Products<0x1B008000, "msub", "mneg", w, w.GPR>;
}
defm "" : Products<0x1B200000, "smaddl", "smull", Doubleword, GPR32>;
defm "" : Products<0x1B208000, "smsubl", "smnegl", Doubleword, GPR32>;
defm "" : Products<0x1BA00000, "umaddl", "umull", Doubleword, GPR32>;
defm "" : Products<0x1BA08000, "umsubl", "umnegl", Doubleword, GPR32>;
def SMULH : TwoRegisters<[0x1B407C00], "smulh", Doubleword, OpMul>;
def UMULH : TwoRegisters<[0x1BC07C00], "umulh", Doubleword, OpMul>;

//===--- Conditional instructions ---===//

class ConditionalSelect<int base, string name, Width w>
    : A64<[base, w.SF], (outs w.GPR:$Rd), (ins w.GPR:$Rn, w.GPR:$Rm, Cond:$cond), name#"\t$Rd, $Rn, $Rm, $cond">, ReadsFlags, Moves<OpSelect>;
class ConditionalChange<int base, string name, Width w>
    : A64<[base, w.SF], (outs w.GPR:$Rd), (ins w.GPR:$Rnm, OppositeCond:$cond), name#"\t$Rd, $Rnm, $cond">, ReadsFlags, Computes<OpSelect, w.VT>;
class ConditionalSet<int base, string name, Width w>
    : A64<[base, w.SF, Rn31, Rm31], (outs w.GPR:$Rd), (ins OppositeCond:$cond), name#"\t$Rd, $cond">, ReadsFlags, Computes<OpSelect, w.VT>;

class ConditionalCompare<list<int> base, string name, dag operands, ValueType type>
    : A64<base, (outs), !con(operands, (ins Imm<"3-0">:$flags, Cond:$cond)), name#"\t$Rn, $Rm, $flags, $cond">,
      ReadsFlags, SetsFlags, Computes<OpCompare, type>;

foreach w = Widths in {
  def CSET#w.Name  : ConditionalSet<0x1A800400, "cset", w>;
  def CSETM#w.Name : ConditionalSet<0x5A800000, "csetm", w>;
  def CINC#w.Name  : ConditionalChange<0x1A800400, "cinc", w>;
  def CINV#w.Name  : ConditionalChange<0x5A800000, "cinv", w>;
  def CNEG#w.Name  : ConditionalChange<0x5A800400, "cneg", w>;
  def CSEL#w.Name  : ConditionalSelect<0x1A800000, "csel", w>;
  def CSINC#w.Name : ConditionalSelect<0x1A800400, "csinc", w>;
  def CSINV#w.Name : ConditionalSelect<0x5A800000, "csinv", w>;
  def CSNEG#w.Name : ConditionalSelect<0x5A800400, "csneg", w>;
  def CCMP#w.Name#rr : ConditionalCompare<[0x7A400000, w.SF], "ccmp", (ins w.GPR:$Rn, w.GPR:$Rm), w.VT>;
  def CCMN#w.Name#rr : ConditionalCompare<[0x3A400000, w.SF], "ccmn", (ins w.GPR:$Rn, w.GPR:$Rm), w.VT>;
  def CCMP#w.Name#ri : ConditionalCompare<[0x7A400800, w.SF], "ccmp", (ins w.GPR:$Rn, Imm<"20-16">:$Rm), w.VT>;
  def CCMN#w.Name#ri : ConditionalCompare<[0x3A400800, w.SF], "ccmn", (ins w.GPR:$Rn, Imm<"20-16">:$Rm), w.VT>;
}

//===--- Patterns ---===//

// Lowering asks for these, which set the flags.
def compare   : Node<"a64.cmp", 2, 0>;
def testBits  : Node<"a64.tst", 2, 0, [SDNPCommutative]>;
def addFlags  : Node<"a64.adds", 2, 1, [SDNPCommutative]>;
def subFlags  : Node<"a64.subs", 2>;

// `tree` is the operation on $x and $y, with `right` standing for $y.
class Applied<SDPatternOperator node, ValueType t, dag right> {
  dag Plain = !con((node t:$x), !setdagop(right, node));
  dag Tree = !if(!or(!eq(node, compare), !eq(node, testBits)), Plain, (t Plain));
}

multiclass ShiftedPatterns<SDPatternOperator node, string name, Width w, list<ValueType> held = w.Held> {
  foreach t = held in {
    def : Pat<Applied<node, t, (ops t:$y)>.Tree, (Named<name, w, "rr">.I $x, $y)>;
    // A right shift of a narrow value would bring down its unspecified bits.
    foreach s = !if(!eq(t, w.VT), Shifts, [ShiftLSL]) in
      def : Pat<Applied<node, t, (ops (s.Node t:$y, Within<0, w.Last>:$n))>.Tree, (Named<name, w, "r"#s.Name>.I $x, $y, $n)>;
  }
}

multiclass ExtendedPatterns<SDPatternOperator node, string name, Width w, string extend, dag source> {
  defvar form = Named<name, w, "r"#extend>.I;
  def : Pat<Applied<node, w.VT, (ops (w.VT source))>.Tree, (form $x, $y, 0)>;
  def : Pat<Applied<node, w.VT, (ops (shl (w.VT source), Within<0, 4>:$n))>.Tree, (form $x, $y, $n)>;
}

multiclass SumPatterns<SDPatternOperator node, string name, Width w, list<ValueType> held = w.Held> {
  defm : ShiftedPatterns<node, name, w, held>;
  foreach t = held in {
    def : Pat<Applied<node, t, (ops (t Within<0, 4095>:$n))>.Tree, (Named<name, w, "ri">.I $x, $n)>;
    def : Pat<Applied<node, t, (ops (t Within<-4095, -1>:$n))>.Tree, (Named<name, w, "rineg">.I $x, $n)>;
  }
  foreach size = !if(w.Is64, [0, 1, 2], [0, 1]) in {
    defvar narrow = [i8, i16, i32][size];
    defm : ExtendedPatterns<node, name, w, Extends[size], (zext narrow:$y)>;
    defm : ExtendedPatterns<node, name, w, Extends[!add(size, 4)], (sext narrow:$y)>;
    defm : ExtendedPatterns<node, name, w, Extends[size], (and w.VT:$y, !sub(!shl(1, narrow.Size), 1))>;
  }
}

def andNot : PatFrag<(ops node:$x, node:$y), (and node:$x, (not node:$y))>;
def orNot  : PatFrag<(ops node:$x, node:$y), (or node:$x, (not node:$y))>;
def xorNot : PatFrags<(ops node:$x, node:$y), [(xor node:$x, (not node:$y)), (not (xor node:$x, node:$y))]>;

foreach w = Widths in {
  defm : SumPatterns<add, "ADD", w>;
  defm : SumPatterns<sub, "SUB", w>;
  defm : SumPatterns<compare, "CMP", w, [w.VT]>;
  defm : SumPatterns<addFlags, "ADDS", w, [w.VT]>;
  defm : SumPatterns<subFlags, "SUBS", w, [w.VT]>;
  defm : ShiftedPatterns<and, "AND", w>;
  defm : ShiftedPatterns<or, "ORR", w>;
  defm : ShiftedPatterns<xor, "EOR", w>;
  defm : ShiftedPatterns<andNot, "BIC", w>;
  defm : ShiftedPatterns<orNot, "ORN", w>;
  defm : ShiftedPatterns<xorNot, "EON", w>;
  defm : ShiftedPatterns<testBits, "TST", w, [w.VT]>;
  foreach t = w.Held in {
    def : Pat<(t (ineg t:$x)), (Named<"NEG", w, "rr">.I $x)>;
    def : Pat<(t (not t:$x)), (Named<"MVN", w, "rr">.I $x)>;
    def : Pat<(t (mul t:$x, t:$y)), (Named<"MUL", w>.I $x, $y)>;
    def : Pat<(t (ineg (mul t:$x, t:$y))), (Named<"MNEG", w>.I $x, $y)>;
    def : Pat<(t (add (mul t:$x, t:$y), t:$z)), (Named<"MADD", w>.I $x, $y, $z)>;
    def : Pat<(t (sub t:$z, (mul t:$x, t:$y))), (Named<"MSUB", w>.I $x, $y, $z)>;
  }
  foreach s = Shifts in {
    def : Pat<(ineg (s.Node w.VT:$x, Within<0, w.Last>:$n)), (Named<"NEG", w, "r"#s.Name>.I $x, $n)>;
    def : Pat<(not (s.Node w.VT:$x, Within<0, w.Last>:$n)), (Named<"MVN", w, "r"#s.Name>.I $x, $n)>;
  }
  foreach sign = ["S", "U"] in
    def : Pat<(w.VT (Intrinsic<!tolower(sign)#"div", 2> w.VT:$x, w.VT:$y)), (Named<sign#"DIV", w>.I $x, $y)>;
}

multiclass LongProductPatterns<string sign, SDNode extend> {
  defvar product = (mul (i64 (extend i32:$x)), (i64 (extend i32:$y)));
  def : Pat<product, (!cast<Instruction>(sign#"MULLX") $x, $y)>;
  def : Pat<(add product, i64:$z), (!cast<Instruction>(sign#"MADDLX") $x, $y, $z)>;
  def : Pat<(sub i64:$z, product), (!cast<Instruction>(sign#"MSUBLX") $x, $y, $z)>;
}
defm : LongProductPatterns<"S", sext>;
defm : LongProductPatterns<"U", zext>;
