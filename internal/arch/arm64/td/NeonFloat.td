// NEON's floating point.

defvar Second = 0x800000; // the bit that tells fmin from fmax, and fsub from fadd

// Half precision has encodings of its own.
class FloatBits<Shape s, int half, int other> { int Bits = !or(s.Bits, !cast<int>([0, half, other, !or(other, 0x400000)][s.Log])); }

multiclass FloatSame<int opcode, int more, string name, Operation op, list<Shape> shapes, SDPatternOperator node = Neon<name, 2>> {
  foreach s = shapes in
    def NAME#"_"#s.Name : Binary<[FloatBits<s, 0x0E400400, 0x0E20C400>.Bits, more, !shl(opcode, 11)], name, s, s, Whole<s>>,
        Computes<op, s.VT>, Requires<s.Needs>, Matches<(set s.VT:$Rd, (node s.VT:$Rn, s.VT:$Rm))>;
}
defm FMAXNM  : FloatSame<0, 0, "fmaxnm", OpMinMax, Floats, fmaxnumAny>;
defm FMINNM  : FloatSame<0, Second, "fminnm", OpMinMax, Floats, fminnumAny>;
defm FADD    : FloatSame<2, 0, "fadd", OpAdd, Floats, fadd>;
defm FSUB    : FloatSame<2, Second, "fsub", OpSub, Floats, fsub>;
defm FMULX   : FloatSame<3, 0, "fmulx", OpMul, AllFloats>;
defm FMAX    : FloatSame<6, 0, "fmax", OpMinMax, Floats, fmaxAny>;
defm FMIN    : FloatSame<6, Second, "fmin", OpMinMax, Floats, fminAny>;
defm FRECPS  : FloatSame<7, 0, "frecps", OpFMA, AllFloats>;
defm FRSQRTS : FloatSame<7, Second, "frsqrts", OpFMA, AllFloats>;
defm FMAXNMP : FloatSame<0, U, "fmaxnmp", OpMinMax, Floats>;
defm FMINNMP : FloatSame<0, !or(U, Second), "fminnmp", OpMinMax, Floats>;
defm FADDP   : FloatSame<2, U, "faddp", OpAdd, Floats>;
defm FABD    : FloatSame<2, !or(U, Second), "fabd", OpSub, AllFloats, PatFrags<(ops node:$x, node:$y),
    [(Neon<"fabd", 2> node:$x, node:$y), (Intrinsic<"sisd.fabd", 2> node:$x, node:$y), (fabs (fsub node:$x, node:$y))]>>;
defm FMUL    : FloatSame<3, U, "fmul", OpMul, Floats, fmul>;
defm FMAXP   : FloatSame<6, U, "fmaxp", OpMinMax, Floats>;
defm FMINP   : FloatSame<6, !or(U, Second), "fminp", OpMinMax, Floats>;
defm FDIV    : FloatSame<7, U, "fdiv", OpDiv, Floats, fdiv>;
defm FCMEQ   : FloatSame<4, 0, "fcmeq", OpCompare, AllFloats, null_frag>;
defm FCMGE   : FloatSame<4, U, "fcmge", OpCompare, AllFloats, null_frag>;
defm FCMGT   : FloatSame<4, !or(U, Second), "fcmgt", OpCompare, AllFloats, null_frag>;
defm FACGE   : FloatSame<5, U, "facge", OpCompare, AllFloats, null_frag>;
defm FACGT   : FloatSame<5, !or(U, Second), "facgt", OpCompare, AllFloats, null_frag>;

// The intrinsics give a half-precision scalar's integer as an i32.
class IntegerFor<Shape s> { ValueType VT = !if(!eq(s, F16x1), f32, AsIntegers<s>.S.Held); }
foreach name = ["facge", "facgt"] in foreach s = AllFloats in
  def : Pat<(IntegerFor<s>.VT (Neon<name, 2> s.VT:$x, s.VT:$y)), (Form<!toupper(name), s>.I $x, $y)>;

foreach subtracts = [0, 1] in foreach s = Floats in {
  defvar name = !if(subtracts, "fmls", "fmla");
  def !toupper(name)#"_"#s.Name : Binary<[FloatBits<s, 0x0E400C00, 0x0E20CC00>.Bits, !mul(subtracts, Second)], name, s, s, Whole<s>, true>,
      Computes<OpFMA, s.VT>, Requires<s.Needs>,
      Matches<(set s.VT:$Rd, !if(subtracts, (fused (fneg s.VT:$Rn), s.VT:$Rm, s.VT:$old), (fused s.VT:$Rn, s.VT:$Rm, s.VT:$old)))>;
}

multiclass FloatByLane<int opcode, int u, string name, Operation op, bit accumulates> {
  foreach s = AllFloats in
    def NAME#"lane_"#s.Name : Binary<[FloatBits<s, 0x0F000000, 0x0F800000>.Bits, u, !shl(opcode, 12)], name, s, s, OneLane<s.Log>, accumulates>,
        Computes<op, s.VT>, Requires<s.Needs>;
}
defm FMLA  : FloatByLane<1, 0, "fmla", OpFMA, true>;
defm FMLS  : FloatByLane<5, 0, "fmls", OpFMA, true>;
defm FMUL  : FloatByLane<9, 0, "fmul", OpMul, false>;
defm FMULX : FloatByLane<9, U, "fmulx", OpMul, false>;

class FloatOne<int opcode, int more, string name, Shape s, string last = "">
    : Unary<[FloatBits<s, 0x0E780800, 0x0E200800>.Bits, more, !shl(opcode, 12)], name, s, s, last>, Requires<s.Needs>;
multiclass FloatOneInput<int opcode, int more, string name, Operation op, list<Shape> shapes, SDPatternOperator node = Neon<name, 1>, string last = ""> {
  foreach s = shapes in
    def NAME#"_"#s.Name : FloatOne<opcode, more, name, s, last>, Computes<op, s.VT>, Matches<(set s.VT:$Rd, (node s.VT:$Rn))>;
}
defm FCMGTz  : FloatOneInput<12, Second, "fcmgt", OpCompare, AllFloats, null_frag, ", #0.0">;
defm FCMGEz  : FloatOneInput<12, !or(U, Second), "fcmge", OpCompare, AllFloats, null_frag, ", #0.0">;
defm FCMEQz  : FloatOneInput<13, Second, "fcmeq", OpCompare, AllFloats, null_frag, ", #0.0">;
defm FCMLEz  : FloatOneInput<13, !or(U, Second), "fcmle", OpCompare, AllFloats, null_frag, ", #0.0">;
defm FCMLTz  : FloatOneInput<14, Second, "fcmlt", OpCompare, AllFloats, null_frag, ", #0.0">;
defm FABS    : FloatOneInput<15, Second, "fabs", OpLogic, Floats, fabs>;
defm FNEG    : FloatOneInput<15, !or(U, Second), "fneg", OpLogic, Floats, fneg>;
defm FRINTN  : FloatOneInput<24, 0, "frintn", OpArithmetic, Floats, froundeven>;
defm FRINTA  : FloatOneInput<24, U, "frinta", OpArithmetic, Floats, fround>;
defm FRINTP  : FloatOneInput<24, Second, "frintp", OpArithmetic, Floats, fceil>;
defm FRINTM  : FloatOneInput<25, 0, "frintm", OpArithmetic, Floats, ffloor>;
defm FRINTX  : FloatOneInput<25, U, "frintx", OpArithmetic, Floats, frint>;
defm FRINTZ  : FloatOneInput<25, Second, "frintz", OpArithmetic, Floats, ftrunc>;
defm FRINTI  : FloatOneInput<25, !or(U, Second), "frinti", OpArithmetic, Floats, fnearbyint>;
defm FRECPE  : FloatOneInput<29, Second, "frecpe", OpArithmetic, AllFloats>;
defm FRSQRTE : FloatOneInput<29, !or(U, Second), "frsqrte", OpArithmetic, AllFloats>;
defm FRECPX  : FloatOneInput<31, Second, "frecpx", OpArithmetic, FloatScalars>;
defm FSQRT   : FloatOneInput<31, !or(U, Second), "fsqrt", OpSqrt, Floats, fsqrt>;
foreach n = 0...3 in {
  defvar name = BoundedRoundings[n];
  defm !toupper(name) : FloatOneInput<!add(30, !srl(n, 1)), !mul(!and(n, 1), U), name, OpArithmetic, [F32x2, F32x4, F64x2]>, Needs<FeatureFPToInt>;
  def : Pat<(f64 (Neon<name, 1> f64:$x)), (!cast<Instruction>(!toupper(name)#"D") $x)>;
}

//===--- Conversions ---===//

foreach u = [0, 1] in foreach s = AllFloats in {
  defvar sign = Signs[u];
  defvar integers = AsIntegers<s>.S;
  foreach mode = 0...4 in {
    defvar name = "fcvt"#["n", "m", "a", "p", "z"][mode]#sign;
    def !toupper(name)#"_"#s.Name : FloatOne<!add(26, !if(!gt(mode, 2), !sub(mode, 3), mode)), !or(!mul(u, U), !if(!gt(mode, 2), Second, 0)), name, s>,
        Converts<s.VT, integers.VT>, Matches<(set integers.Held:$Rd, (Neon<name, 1> s.VT:$Rn))>;
  }
  def !toupper(sign)#"CVTF_"#s.Name : FloatOne<29, !mul(u, U), sign#"cvtf", s>, Converts<integers.VT, s.VT>,
      Matches<(set s.VT:$Rd, (For<s, ToFloats[u]>.Node integers.Held:$Rn))>;
  def : Pat<(integers.Held (For<s, ToIntegers[u]>.Node s.VT:$x)), (Form<"FCVTZ"#!toupper(sign), s>.I $x)>;
  defvar fraction = Within<1, s.ElementBits>;
  let Predicates = s.Needs in {
    def "FCVTZ"#!toupper(sign)#"i_"#s.Name : Binary<[ShiftBits<s, 31>.Bits, !mul(u, U)], "fcvtz"#sign, s, s, RightCount<s>>,
        Converts<s.VT, integers.VT>, Matches<(set integers.Held:$Rd, (Neon<"vcvtfp2fx"#sign, 2> s.VT:$Rn, fraction:$imm))>;
    def !toupper(sign)#"CVTFi_"#s.Name : Binary<[ShiftBits<s, 28>.Bits, !mul(u, U)], sign#"cvtf", s, s, RightCount<s>>,
        Converts<integers.VT, s.VT>, Matches<(set s.VT:$Rd, (Neon<"vcvtfx"#sign#"2fp", 2> integers.Held:$Rn, fraction:$imm))>;
  }
}

foreach s = [F16x4, F16x8, F32x2, F32x4] in {
  defvar wide = !if(!eq(s.Log, 1), F32x4, F64x2);
  def FCVTL_#s.Name : Unary<[0x0E217800, s.Q, !shl(!sub(s.Log, 1), 22)], Halved<"fcvtl", s>.Name, wide, s>, Converts<s.VT, wide.VT>,
      Matches<(set wide.VT:$Rd, (IfLower<s, fpextend>.Node s.VT:$Rn))>;
}
multiclass FloatNarrowing<int base, string name, Shape low, Shape high, Shape wide, SDPatternOperator node, ValueType result = low.VT> {
  def NAME#"_"#low.Name : Unary<[base], name, low, wide>, Converts<wide.VT, result>, Matches<(set result:$Rd, (node wide.VT:$Rn))>;
  def NAME#"_"#high.Name : UnaryInto<[base, high.Q], name#"2", high, wide>, Converts<wide.VT, result>;
}
defm FCVTN  : FloatNarrowing<0x0E216800, "fcvtn", F16x4, F16x8, F32x4, fpround>;
defm FCVTN  : FloatNarrowing<0x0E616800, "fcvtn", F32x2, F32x4, F64x2, fpround>;
defm FCVTXN : FloatNarrowing<0x2E616800, "fcvtxn", F32x2, F32x4, F64x2, Neon<"fcvtxn", 1>>;
defm BFCVTN : FloatNarrowing<0x0EA16800, "bfcvtn", F16x4, F16x8, F32x4, fpround, v4bf16>, Needs<FeatureBF16>;
def FCVTXN_s : Unary<[0x7E616800], "fcvtxn", F32x1, F64x1>, Converts<f64, f32>, Matches<(set f32:$Rd, (Intrinsic<"sisd.fcvtxn", 1> f64:$Rn))>;
def : Pat<(v4i16 (Neon<"vcvtfp2hf", 1> v4f32:$x)), (FCVTN_4h $x)>;
def : Pat<(v4f32 (Neon<"vcvthf2fp", 1> v4i16:$x)), (FCVTL_4h $x)>;
def : Pat<(v4f32 (fpextend v4bf16:$x)), (SHLL_4h $x)>;
foreach u = [0, 1] in {
  defvar S = !toupper(Signs[u]);
  defvar toFloat = ToFloats[u];
  defvar toInteger = !if(u, fp_to_uint, fp_to_sint);
  def : Pat<(v2f64 (toFloat v2i32:$x)), (Form<S#"CVTF", F64x2>.I (Form<S#"XTL", Words2>.I $x))>;
  def : Pat<(v2i32 (toInteger v2f64:$x)), (XTN_2s (v2i64 (Form<"FCVTZ"#S, F64x2>.I $x)))>;
  def : Pat<(v2i64 (toInteger v2f32:$x)), (Form<"FCVTZ"#S, F64x2>.I (FCVTL_2s $x))>;
}

//===--- Across the lanes ---===//

class LastPair<int base, string name, Operation op, Shape s>
    : A64<[FloatBits<s, 0x5E300800, 0x7E300800>.Bits, base], (outs s.RC:$Rd), (ins VPR128:$Rn), name#"\t$Rd, $Rn.2"#s.Letter>,
      Computes<op, s.VT>, Requires<s.Needs>;
foreach s = FloatScalars in def FADDP_#s.Name : LastPair<0xD000, "faddp", OpAdd, s>;
def : Pat<(f32 (Neon<"faddv", 1> v2f32:$x)), (FADDP_s $x)>;
def : Pat<(f64 (Neon<"faddv", 1> v2f64:$x)), (FADDP_d $x)>;
def : Pat<(f32 (Neon<"faddv", 1> v4f32:$x)), (FADDP_s (v4f32 (FADDP_4s $x, $x)))>;

foreach n = 0...3 in {
  defvar name = ["fmaxnm", "fminnm", "fmax", "fmin"][n];
  defvar reduce = ["fmax", "fmin", "fmaximum", "fminimum"][n];
  defvar base = [0xC000, 0x80C000, 0xF000, 0x80F000][n];
  defvar record = !toupper(name);
  defvar reduces = PatFrags<(ops node:$x), [(Neon<name#"v", 1> node:$x), (Node<"llvm.vector.reduce."#reduce, 1> node:$x)]>;
  foreach s = FloatScalars in def record#"P_"#s.Name : LastPair<base, name#"p", OpMinMax, s>;
  foreach s = [F16x4, F16x8, F32x4] in
    def record#"V_"#s.Name : Unary<[FloatBits<s, 0x0E300800, 0x2E300800>.Bits, base], name#"v", FloatScalars[!sub(s.Log, 1)], s>,
        Computes<OpMinMax, s.VT>, Gives<s.Element>, Requires<s.Needs>, Matches<(set s.Element:$Rd, (reduces s.VT:$Rn))>;
  def : Pat<(f32 (reduces v2f32:$x)), (Form<record#"P", F32x1>.I $x)>;
  def : Pat<(f64 (reduces v2f64:$x)), (Form<record#"P", F64x1>.I $x)>;
}

//===--- Complex numbers, and products of narrow floats ---===//

class Rotated<Last last, Imm angle> : Last<!con(last.Operands, (ins angle:$angle)), last.Text#", $angle">;
foreach s = Floats in let Predicates = !listconcat(s.Needs, [Predicate<[FeatureComplex]>]) in {
  defvar t = s.VT;
  def FCADD_#s.Name : Binary<[0x2E00E400, s.Sized], "fcadd", s, s, Rotated<Whole<s>, Imm<"12", "decimal", "unsigned", 180, 90>>>, Computes<OpAdd, t>;
  def FCMLA_#s.Name : Binary<[0x2E00C400, s.Sized], "fcmla", s, s, Rotated<Whole<s>, Imm<"12-11", "decimal", "unsigned", 90>>, true>, Computes<OpFMA, t>;
  if !gt(s.Lanes, 2) then
    def FCMLAlane_#s.Name : Binary<[0x2F001000, s.Sized], "fcmla", s, s, Rotated<
        Last<(ins VPR128:$Rm, Lane<!cond(!eq(s, F16x4): "21", !eq(s, F16x8): "11,21", true: "11")>:$lane), "$Rm."#s.Letter#"[$lane]">,
        Imm<"14-13", "decimal", "unsigned", 90>>, true>, Computes<OpFMA, t>;
  foreach angle = [90, 270] in
    def : Pat<(t (Neon<"vcadd.rot"#angle, 2> t:$x, t:$y)), (Form<"FCADD", s>.I $x, $y, angle)>;
  foreach angle = [0, 90, 180, 270] in
    def : Pat<(t (Neon<"vcmla.rot"#angle, 3> t:$old, t:$x, t:$y)), (Form<"FCMLA", s>.I $old, $x, $y, angle)>;
}

def F16x2 : Shape<f16, 64> { let Suffix = ".2h"; }
foreach upper = [0, 1] in foreach subtracts = [0, 1] in foreach q = [0, 1] in let Predicates = [Predicate<[FeatureFP16FML]>] in {
  defvar name = !if(subtracts, "fmlsl", "fmlal")#!if(upper, "2", "");
  defvar to = [F32x2, F32x4][q];
  defvar from = [F16x2, F16x4][q];
  def !toupper(name)#"_"#to.Name : Products3<[!if(upper, 0x2E20CC00, 0x0E20EC00), !mul(subtracts, Second)], name, to, from, !if(q, v8f16, v4f16)>;
  def !toupper(name)#"lane_"#to.Name : Binary<[!if(upper, 0x2F808000, 0x0F800000), to.Q, !shl(subtracts, 14)], name, to, from, OneLane<1>, true>,
      Computes<OpFMA, from.VT>, Gives<to.VT>;
}

let Predicates = [Predicate<[FeatureBF16]>] in {
  def BFDOT_2s : Products3<[0x2E40FC00], "bfdot", F32x2, F16x4, v4bf16>;
  def BFDOT_4s : Products3<[0x2E40FC00], "bfdot", F32x4, F16x8, v8bf16>;
  def BFDOTlane_2s : GroupProducts<0x0F40F000, "bfdot", F32x2, F16x4, "2h", v4bf16>;
  def BFDOTlane_4s : GroupProducts<0x0F40F000, "bfdot", F32x4, F16x8, "2h", v8bf16>;
  def BFMMLA : Products3<[0x2E40EC00], "bfmmla", F32x4, F16x8, v8bf16>;
  foreach top = [0, 1] in {
    defvar name = !if(top, "bfmlalt", "bfmlalb");
    def !toupper(name) : Binary<[0x2EC0FC00, !shl(top, 30)], name, F32x4, F16x8, Whole<F16x8>, true>, Computes<OpFMA, v8bf16>, Gives<v4f32>,
        Matches<(set v4f32:$Rd, (Neon<name, 3> v4f32:$old, v8bf16:$Rn, v8bf16:$Rm))>;
    def !toupper(name)#"lane" : Binary<[0x0FC0F000, !shl(top, 30)], name, F32x4, F16x8, OneLane<1>, true>, Computes<OpFMA, v8bf16>, Gives<v4f32>;
  }
}
