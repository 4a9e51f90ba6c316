// Scalar floating point.

class Precision<string name, int opcode, ValueType type, list<Predicate> needs = []> {
  string Name = name;
  int Code = opcode;
  int Bits = !shl(opcode, 22);
  ValueType VT = type;
  RegisterClass FPR = !cast<RegisterClass>("FPR"#type.Size);
  list<Predicate> Needs = needs;
}
def HalfPrecision   : Precision<"H", 3, f16, [HasFP16]>;
def SinglePrecision : Precision<"S", 0, f32>;
def DoublePrecision : Precision<"D", 1, f64>;
defvar Precisions = [HalfPrecision, SinglePrecision, DoublePrecision];

def fminimum : Node<"llvm.minimum", 2>;
def fmaxnumAny : PatFrags<(ops node:$x, node:$y), [(fmaxnum node:$x, node:$y), (Neon<"fmaxnm", 2> node:$x, node:$y)]>;
def fminnumAny : PatFrags<(ops node:$x, node:$y), [(fminnum node:$x, node:$y), (Neon<"fminnm", 2> node:$x, node:$y)]>;
def fmaxAny : PatFrags<(ops node:$x, node:$y), [(Node<"llvm.maximum", 2> node:$x, node:$y), (Neon<"fmax", 2> node:$x, node:$y)]>;
def fminAny : PatFrags<(ops node:$x, node:$y), [(fminimum node:$x, node:$y), (Neon<"fmin", 2> node:$x, node:$y)]>;
def fround : Node<"llvm.round", 1>;
def fused : PatFrags<(ops node:$x, node:$y, node:$z), [(fma node:$x, node:$y, node:$z), (fmuladd node:$x, node:$y, node:$z)]>;
def fcompare : Node<"a64.fcmp", 2, 0>;

multiclass FloatUnary<int opcode, string name, Operation op, SDPatternOperator node, list<Precision> precisions = Precisions> {
  foreach p = precisions in
    def NAME#p.Name : A64<[0x1E204000, p.Bits, !shl(opcode, 15)], (outs p.FPR:$Rd), (ins p.FPR:$Rn), name#"\t$Rd, $Rn">,
        Computes<op, p.VT>, Requires<p.Needs>, Matches<(set p.VT:$Rd, (node p.VT:$Rn))>;
}
defm FABS   : FloatUnary<1, "fabs", OpLogic, fabs>;
defm FNEG   : FloatUnary<2, "fneg", OpLogic, fneg>;
defm FSQRT  : FloatUnary<3, "fsqrt", OpSqrt, fsqrt>;
defm FRINTN : FloatUnary<8, "frintn", OpArithmetic, froundeven>;
defm FRINTP : FloatUnary<9, "frintp", OpArithmetic, fceil>;
defm FRINTM : FloatUnary<10, "frintm", OpArithmetic, ffloor>;
defm FRINTZ : FloatUnary<11, "frintz", OpArithmetic, ftrunc>;
defm FRINTA : FloatUnary<12, "frinta", OpArithmetic, fround>;
defm FRINTX : FloatUnary<14, "frintx", OpArithmetic, frint>;
defm FRINTI : FloatUnary<15, "frinti", OpArithmetic, fnearbyint>;
defvar BoundedRoundings = ["frint32z", "frint32x", "frint64z", "frint64x"];
foreach n = 0...3 in {
  defvar name = BoundedRoundings[n];
  defm !toupper(name) : FloatUnary<!add(16, n), name, OpArithmetic, Intrinsic<name, 1>, [SinglePrecision, DoublePrecision]>, Needs<FeatureFPToInt>;
}

multiclass FloatBinary<int opcode, string name, Operation op, SDPatternOperator node> {
  foreach p = Precisions in
    def NAME#p.Name : A64<[0x1E200800, p.Bits, !shl(opcode, 12)], (outs p.FPR:$Rd), (ins p.FPR:$Rn, p.FPR:$Rm), name#"\t$Rd, $Rn, $Rm">,
        Computes<op, p.VT>, Requires<p.Needs>, Matches<(set p.VT:$Rd, (node p.VT:$Rn, p.VT:$Rm))>;
}
defm FMUL   : FloatBinary<0, "fmul", OpMul, fmul>;
defm FDIV   : FloatBinary<1, "fdiv", OpDiv, fdiv>;
defm FADD   : FloatBinary<2, "fadd", OpAdd, fadd>;
defm FSUB   : FloatBinary<3, "fsub", OpSub, fsub>;
defm FMAX   : FloatBinary<4, "fmax", OpMinMax, fmaxAny>;
defm FMIN   : FloatBinary<5, "fmin", OpMinMax, fminAny>;
defm FMAXNM : FloatBinary<6, "fmaxnm", OpMinMax, fmaxnumAny>;
defm FMINNM : FloatBinary<7, "fminnm", OpMinMax, fminnumAny>;
defm FNMUL  : FloatBinary<8, "fnmul", OpMul, PatFrag<(ops node:$x, node:$y), (fneg (fmul node:$x, node:$y))>>;

multiclass FloatFused<int base, string name, dag tree> {
  foreach p = Precisions in
    def NAME#p.Name : A64<[base, p.Bits], (outs p.FPR:$Rd), (ins p.FPR:$Rn, p.FPR:$Rm, p.FPR:$Ra), name#"\t$Rd, $Rn, $Rm, $Ra">,
        Computes<OpFMA, p.VT>, Requires<p.Needs>, Matches<(set p.VT:$Rd, tree)>;
}
defm FMADD  : FloatFused<0x1F000000, "fmadd", (fused node:$Rn, node:$Rm, node:$Ra)>;
defm FMSUB  : FloatFused<0x1F008000, "fmsub", (fused (fneg node:$Rn), node:$Rm, node:$Ra)>;
defm FNMADD : FloatFused<0x1F200000, "fnmadd", (fused (fneg node:$Rn), node:$Rm, (fneg node:$Ra))>;
defm FNMSUB : FloatFused<0x1F208000, "fnmsub", (fused node:$Rn, node:$Rm, (fneg node:$Ra))>;

foreach p = Precisions in let Predicates = p.Needs in {
  defvar both = (ins p.FPR:$Rn, p.FPR:$Rm);
  def FMOV#p.Name#rr : A64<[0x1E204000, p.Bits], (outs p.FPR:$Rd), (ins p.FPR:$Rn), "fmov\t$Rd, $Rn">, Moves { let isMoveReg = true; }
  def FMOV#p.Name#ri : A64<[0x1E201000, p.Bits], (outs p.FPR:$Rd), (ins Imm<"20-13", "float">:$imm), "fmov\t$Rd, $imm">, Computes<OpMove, p.VT>;
  def FCSEL#p.Name : A64<[0x1E200C00, p.Bits], (outs p.FPR:$Rd), !con(both, (ins Cond:$cond)), "fcsel\t$Rd, $Rn, $Rm, $cond">,
                     ReadsFlags, Computes<OpSelect, p.VT>;
  foreach signals = [0, 1] in {
    defvar e = !if(signals, "e", "");
    defvar base = !or(p.Bits, !shl(signals, 4));
    def FCMP#!toupper(e)#p.Name#rr : A64<[0x1E202000, base], (outs), both, "fcmp"#e#"\t$Rn, $Rm">, SetsFlags, Computes<OpCompare, p.VT>;
    def FCMP#!toupper(e)#p.Name#r0 : A64<[0x1E202008, base], (outs), (ins p.FPR:$Rn), "fcmp"#e#"\t$Rn, #0.0">, SetsFlags, Computes<OpCompare, p.VT>;
    def FCCMP#!toupper(e)#p.Name : ConditionalCompare<[0x1E200400, base], "fccmp"#e, both, p.VT>;
  }
  def : Pat<(fcompare p.VT:$x, p.VT:$y), (!cast<Instruction>("FCMP"#p.Name#"rr") $x, $y)>;
  def : Pat<(fcompare p.VT:$x, (p.VT fpimm0)), (!cast<Instruction>("FCMP"#p.Name#"r0") $x)>;
}

//===--- Conversions ---===//

class Transfer<list<int> base, string name, RegisterClass to, RegisterClass from>
    : A64<base, (outs to:$Rd), (ins from:$Rn), name#"\t$Rd, $Rn">;

foreach to = Precisions in foreach from = Precisions in if !ne(to, from) then
  def FCVT#to.Name#from.Name : Transfer<[0x1E224000, from.Bits, !shl(to.Code, 15)], "fcvt", to.FPR, from.FPR>, Converts<from.VT, to.VT>,
      Matches<(set to.VT:$Rd, (!if(!gt(to.VT.Size, from.VT.Size), fpextend, fpround) from.VT:$Rn))>;
def BFCVT : Transfer<[0x1E634000], "bfcvt", FPR16, FPR32>, Converts<f32, bf16>, Needs<FeatureBF16>, Matches<(set bf16:$Rd, (fpround f32:$Rn))>;
def FJCVTZS : Transfer<[0x1E7E0000], "fjcvtzs", GPR32, FPR64>, Converts<f64, i32>, SetsFlags, Needs<FeatureJSConv>,
              Matches<(set i32:$Rd, (Intrinsic<"fjcvtzs", 1> f64:$Rn))>;

// The instructions saturate, so they serve the saturating intrinsics too.
class ToInteger<string sign, SDNode plain> : PatFrags<(ops node:$x), [(plain node:$x), (Node<"llvm.fpto"#sign#"i.sat", 1> node:$x)]>;
defvar Signs = ["s", "u"];
defvar ToIntegers = [ToInteger<"s", fp_to_sint>, ToInteger<"u", fp_to_uint>];
defvar ToFloats = [sint_to_fp, uint_to_fp];

foreach w = Widths in foreach p = Precisions in foreach u = [0, 1] in let Predicates = p.Needs in {
  defvar base = !or(w.SF, p.Bits, !shl(u, 16));
  defvar fraction = Imm<w.Imms, "number", "reversed", 1, w.Size>;
  defvar fixed = !if(w.Is64, 0, 0x8000);
  defvar sign = Signs[u];
  defvar toInteger = ToIntegers[u];
  defvar toFloat = ToFloats[u];
  foreach mode = 0...4 in {
    defvar name = "fcvt"#["n", "p", "m", "z", "a"][mode]#sign;
    defvar record = !toupper(name)#w.Name#p.Name;
    def record#"r" : Transfer<[0x1E200000, base, !if(!eq(mode, 4), 0x40000, !shl(mode, 19))], name, w.GPR, p.FPR>, Converts<p.VT, w.VT>,
        Matches<(set w.VT:$Rd, (Neon<name, 1> p.VT:$Rn))>;
    defvar round = [froundeven, fceil, ffloor, ftrunc, fround][mode];
    defvar rounded = !if(!eq(mode, 3), (p.VT node:$x), (round p.VT:$x));
    def : Pat<(w.VT (toInteger rounded)), (!cast<Instruction>(record#"r") $x)>;
  }
  def "FCVTZ"#!toupper(sign)#w.Name#p.Name#ri : A64<[0x1E180000, base, fixed], (outs w.GPR:$Rd), (ins p.FPR:$Rn, fraction:$fraction),
      "fcvtz"#sign#"\t$Rd, $Rn, $fraction">, Converts<p.VT, w.VT>,
      Matches<(set w.VT:$Rd, (Neon<"vcvtfp2fx"#sign, 2> p.VT:$Rn, Within<1, w.Size>:$fraction))>;
  def !toupper(sign)#"CVTF"#p.Name#w.Name#r : Transfer<[0x1E220000, base], sign#"cvtf", p.FPR, w.GPR>, Converts<w.VT, p.VT>,
      Matches<(set p.VT:$Rd, (toFloat w.VT:$Rn))>;
  def !toupper(sign)#"CVTF"#p.Name#w.Name#ri : A64<[0x1E020000, base, fixed], (outs p.FPR:$Rd), (ins w.GPR:$Rn, fraction:$fraction),
      sign#"cvtf\t$Rd, $Rn, $fraction">, Converts<w.VT, p.VT>,
      Matches<(set p.VT:$Rd, (Neon<"vcvtfx"#sign#"2fp", 2> w.VT:$Rn, Within<1, w.Size>:$fraction))>;
}

foreach p = [SinglePrecision, DoublePrecision] in foreach w = Widths in {
  defvar nearest = !cast<Instruction>("FCVTAS"#w.Name#p.Name#"r");
  defvar truncated = !cast<Instruction>("FCVTZS"#w.Name#p.Name#"r");
  foreach long = ["l", "ll"] in {
    def : Pat<(w.VT (Node<"llvm."#long#"round", 1> p.VT:$x)), (nearest $x)>;
    def : Pat<(w.VT (Node<"llvm."#long#"rint", 1> p.VT:$x)), (truncated (p.VT (!cast<Instruction>("FRINTX"#p.Name) $x)))>;
  }
}

// Moves between the two register files.
foreach w = Widths in foreach p = [HalfPrecision, !if(w.Is64, DoublePrecision, SinglePrecision)] in let Predicates = p.Needs in {
  def FMOV#w.Name#p.Name : Transfer<[0x1E260000, w.SF, p.Bits], "fmov", w.GPR, p.FPR>, Moves;
  def FMOV#p.Name#w.Name : Transfer<[0x1E270000, w.SF, p.Bits], "fmov", p.FPR, w.GPR>, Moves;
}
def FMOVXhigh : A64<[0x9EAE0000], (outs GPR64:$Rd), (ins VPR128:$Rn), "fmov\t$Rd, $Rn.d[1]">, Moves;
def FMOVhighX : A64<[0x9EAF0000], (outs VPR128:$Rd), (ins VPR128:$old, GPR64:$Rn), "fmov\t$Rd.d[1], $Rn">, Moves, Accumulates;
