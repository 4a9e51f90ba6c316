// AVX-512's floating-point arithmetic, comparisons and conversions, in half, single and double precision.

// `packed` and `scalar` are the prefixes that it has among the SSE opcodes.
class Precision<string letter, ValueType type, int packed, int scalar> {
  string Letter = letter;
  ValueType VT = type;
  bit IsHalf = !eq(type, f16);
  int PackedPrefix = packed;
  int ScalarPrefix = scalar;
  // Halves have their own maps in place of 0F and 0F 38, and no prefix in 0F 3A.
  int Map0F = !if(IsHalf, 5, 1);
  int Map38 = !if(IsHalf, 6, 2);
  int Prefix3A = !if(IsHalf, 0, 0x66);
  Predicate F = !if(IsHalf, HasFP16, HasAVX512);
  Predicate DQ = !if(IsHalf, HasFP16, HasDQI);
}
def Halves  : Precision<"H", f16, 0, 0xF3>;
def Singles : Precision<"S", f32, 0, 0xF3>;
def Doubles : Precision<"D", f64, 0x66, 0xF2>;
defvar Precisions = [Singles, Doubles, Halves];

// NAME#PS and NAME#SS, or their like. The scalar form always has an input for the other lanes.
multiclass PackedAndScalar<Precision p, int opcode, int scalarOpcode, Predicate feature, Inputs inputs,
                           Operation op, list<Source> sources, int prefix, int scalarPrefix = prefix> {
  defm "P"#p.Letter : Lanewise<opcode, feature, inputs, op, p.VT, sources = sources>, WithPrefix<prefix>;
  defm "S"#p.Letter : OneLane<scalarOpcode, feature,
      Inputs<!if(!eq(inputs.Count, 1), 2, inputs.Count), inputs.Immediate>, op, Signature<p.VT>, sources>,
      WithPrefix<scalarPrefix>;
}
multiclass FloatIn0F<Precision p, int opcode, Inputs inputs, Operation op, list<Source> sources> {
  defm NAME : PackedAndScalar<p, opcode, opcode, p.F, inputs, op, sources, p.PackedPrefix, p.ScalarPrefix>,
              InMap<p.Map0F>;
}
multiclass FloatIn38<Precision p, int opcode, Inputs inputs, Operation op, list<Source> sources> {
  defm NAME : PackedAndScalar<p, opcode, !add(opcode, 1), p.F, inputs, op, sources, 0x66>, InMap<p.Map38>;
}
multiclass FloatIn3A<Precision p, int opcode, Predicate feature, Inputs inputs, Operation op, int step = 1> {
  defm NAME : PackedAndScalar<p, opcode, !add(opcode, step), feature, inputs, op, Quiet, p.Prefix3A>, TA;
}

foreach p = Precisions in {
  defm VADD  : FloatIn0F<p, 0x58, Two, OpAdd, Rounds>, Swappable;
  defm VMUL  : FloatIn0F<p, 0x59, Two, OpMul, Rounds>, Swappable;
  defm VSUB  : FloatIn0F<p, 0x5C, Two, OpSub, Rounds>;
  defm VMIN  : FloatIn0F<p, 0x5D, Two, OpMinMax, Quiet>;
  defm VDIV  : FloatIn0F<p, 0x5E, Two, OpDiv, Rounds>;
  defm VMAX  : FloatIn0F<p, 0x5F, Two, OpMinMax, Quiet>;
  defm VSQRT : FloatIn0F<p, 0x51, One, OpSqrt, Rounds>;

  defm VSCALEF : FloatIn38<p, 0x2C, Two, OpArithmetic, Rounds>;
  defm VGETEXP : FloatIn38<p, 0x42, One, OpArithmetic, Quiet>;
  defm VRCP#!if(p.IsHalf, "", "14")   : FloatIn38<p, 0x4C, One, OpArithmetic, Spread>;
  defm VRSQRT#!if(p.IsHalf, "", "14") : FloatIn38<p, 0x4E, One, OpArithmetic, Spread>;

  defm VRNDSCALE : FloatIn3A<p, !if(!eq(p, Doubles), 0x09, 0x08), p.F, OneImm, OpArithmetic, step = 2>;
  defm VGETMANT  : FloatIn3A<p, 0x26, p.F, OneImm, OpArithmetic>;
  defm VREDUCE   : FloatIn3A<p, 0x56, p.DQ, OneImm, OpArithmetic>;

  // The digits say which operands are multiplied, and which is added.
  foreach i = 0...2 in {
    defvar order = ["132", "213", "231"][i];
    defvar row = !add(0x90, !mul(i, 0x10));
    defm VFMADDSUB#order#"P"#p.Letter : Lanewise<!add(row, 0x6), p.F, Three, OpFMA, p.VT, sources = Rounds>, InMap<p.Map38>, PD;
    defm VFMSUBADD#order#"P"#p.Letter : Lanewise<!add(row, 0x7), p.F, Three, OpFMA, p.VT, sources = Rounds>, InMap<p.Map38>, PD;
    defm VFMADD#order  : FloatIn38<p, !add(row, 0x8), Three, OpFMA, Rounds>;
    defm VFMSUB#order  : FloatIn38<p, !add(row, 0xA), Three, OpFMA, Rounds>;
    defm VFNMADD#order : FloatIn38<p, !add(row, 0xC), Three, OpFMA, Rounds>;
    defm VFNMSUB#order : FloatIn38<p, !add(row, 0xE), Three, OpFMA, Rounds>;
  }
}

// The last input is a table of integers that says what each special value becomes.
multiclass FixUp<Precision p> {
  defvar table = IntegerOf<p.VT>.VT;
  foreach size = From128 in
    defm "P"#p.Letter#WidthName<size>.Suffix : Inward<0x54, !tolower(NAME#"P"#p.Letter), ThreeImm, OpArithmetic,
        Signature<VectorOf<p.VT, size>.VT, last = VectorOf<table, size>.VT>, SourcesAt<size, Quiet>.List>,
        AtWidth<size, HasAVX512>;
  defm "S"#p.Letter : OneLane<0x55, HasAVX512, ThreeImm, OpArithmetic,
                              Signature<p.VT, last = Lanes<table, 1>.VT>, Quiet>;
}
foreach p = [Singles, Doubles] in {
  defm VRANGE    : FloatIn3A<p, 0x50, HasDQI, TwoImm, OpMinMax>;
  defm VFIXUPIMM : FixUp<p>, TA, PD;
}

defm VAND  : SinglesAndDoubles<0x54, HasDQI, Two, OpLogic, 0>, TB, Swappable;
defm VANDN : SinglesAndDoubles<0x55, HasDQI, Two, OpLogic, 0>, TB, SelfCancelling;
defm VOR   : SinglesAndDoubles<0x56, HasDQI, Two, OpLogic, 0>, TB, Swappable;
defm VXOR  : SinglesAndDoubles<0x57, HasDQI, Two, OpLogic, 0>, TB, Swappable, SelfCancelling;

// A complex number is a pair of halves, and has one bit of the mask.
multiclass Complex<int opcode, Inputs inputs, Operation op> {
  foreach size = From128 in
    defm PH#WidthName<size>.Suffix : Inward<opcode, !tolower(NAME)#"ph", inputs, op,
        Signature<VectorOf<f16, size>.VT, unit = 32, lanes = !div(size, 32)>, SourcesAt<size, Rounds>.List>,
        AtWidth<size, HasFP16>, T_MAP6, DistinctResult;
  defm SH : OneLane<!add(opcode, 1), HasFP16, inputs, op, Signature<v2f16, lanes = 1>, Rounds>,
            T_MAP6, DistinctResult;
}
defm VFMULC   : Complex<0xD6, Two, OpMul>, XS;
defm VFCMULC  : Complex<0xD6, Two, OpMul>, XD;
defm VFMADDC  : Complex<0x56, Three, OpFMA>, XS;
defm VFCMADDC : Complex<0x56, Three, OpFMA>, XD;

defm VDPBF16PS : Lanewise<0x52, HasBF16, Three, OpFMA, bf16, f32, unit = 32>, T8, XS;

//===--- Comparisons ---===//

multiclass OrderToFlags<int opcode, Precision p> {
  foreach source = [FromRegister, FromMemory, WithoutFaults] in
    let Defs = [EFLAGS], hasEVEX_B = source.B in
    def Z#source.Suffix : I<opcode, !if(source.InMemory, MRMSrcMem, MRMSrcReg), (outs),
        (ins Home<p.VT>.RC:$src1, !if(source.InMemory, MemoryOf<p.VT.Size>.Mem, Home<p.VT>.RC):$src2),
        Asm<!tolower(NAME), !listconcat(["$src1", "$src2"], source.Control)>.Text>,
        Performs<OpCompare, Signature<p.VT>>, AnyWidth<p.F>, EVEX, InMap<p.Map0F>, WithPrefix<p.PackedPrefix>;
}

def TwoAndOrder : Inputs<2, (ins AVXCC:$imm)>;
foreach p = Precisions in {
  defvar letter = !tolower(p.Letter);
  let OpMap = !if(p.IsHalf, 3, 1) in {
    defm VCMPP#p.Letter : Testing<0xC2, p.F, TwoAndOrder, p.VT, Quiet, "vcmp${imm}p"#letter>, WithPrefix<p.PackedPrefix>;
    defm VCMPS#p.Letter : OneLane<0xC2, p.F, TwoAndOrder, OpCompare, Signature<p.VT, v1i1>, Quiet,
                                  [NoMask, Filtering], "vcmp${imm}s"#letter>, WithPrefix<p.ScalarPrefix>;
  }
  defm VFPCLASSP#p.Letter : Testing<0x66, p.DQ, OneImm, p.VT, Spread>, TA, WithPrefix<p.Prefix3A>;
  defm VFPCLASSS#p.Letter : OneLane<0x67, p.DQ, OneImm, OpCompare, Signature<p.VT, v1i1>, Whole,
                                    [NoMask, Filtering]>, TA, WithPrefix<p.Prefix3A>;
  defm VUCOMIS#p.Letter : OrderToFlags<0x2E, p>;
  defm VCOMIS#p.Letter  : OrderToFlags<0x2F, p>;
}

//===--- Conversions ---===//

// VCVT rounds to an integer as it is told, and VCVTT truncates.
multiclass ToIntegers<int opcode, int truncating, Predicate feature, ValueType from, ValueType to,
                      int prefix, int truncatingPrefix = prefix> {
  defm VCVT#NAME  : Converting<opcode, feature, from, to, Rounds>, WithPrefix<prefix>;
  defm VCVTT#NAME : Converting<truncating, feature, from, to, Quiet>, WithPrefix<truncatingPrefix>;
}
defm PS2DQ : ToIntegers<0x5B, 0x5B, HasAVX512, f32, i32, 0x66, 0xF3>, TB;
defm PD2DQ : ToIntegers<0xE6, 0xE6, HasAVX512, f64, i32, 0xF2, 0x66>, TB;
defm PH2DQ : ToIntegers<0x5B, 0x5B, HasFP16, f16, i32, 0x66, 0xF3>, T_MAP5;
defm PH2W  : ToIntegers<0x7D, 0x7C, HasFP16, f16, i16, 0x66>, T_MAP5;
defm PH2UW : ToIntegers<0x7D, 0x7C, HasFP16, f16, i16, 0>, T_MAP5;
foreach p = Precisions in {
  defm "P"#p.Letter#"2UDQ" : ToIntegers<0x79, 0x78, p.F, p.VT, i32, 0>, InMap<p.Map0F>;
  defm "P"#p.Letter#"2QQ"  : ToIntegers<0x7B, 0x7A, p.DQ, p.VT, i64, 0x66>, InMap<p.Map0F>;
  defm "P"#p.Letter#"2UQQ" : ToIntegers<0x79, 0x78, p.DQ, p.VT, i64, 0x66>, InMap<p.Map0F>;
}

foreach p = [Singles, Halves] in {
  defm VCVTDQ2P#p.Letter  : Converting<0x5B, p.F, i32, p.VT, Rounds>, InMap<p.Map0F>;
  defm VCVTQQ2P#p.Letter  : Converting<0x5B, p.DQ, i64, p.VT, Rounds>, InMap<p.Map0F>;
  defm VCVTUDQ2P#p.Letter : Converting<0x7A, p.F, i32, p.VT, Rounds>, InMap<p.Map0F>, XD;
  defm VCVTUQQ2P#p.Letter : Converting<0x7A, p.DQ, i64, p.VT, Rounds>, InMap<p.Map0F>, XD;
  defm VCVTP#p.Letter#"2PD" : Converting<0x5A, p.F, p.VT, f64, Quiet>, InMap<p.Map0F>;
  defm VCVTPD2P#p.Letter  : Converting<0x5A, p.F, f64, p.VT, Rounds>, InMap<p.Map0F>, PD;
}
defm VCVTDQ2PD  : Converting<0xE6, HasAVX512, i32, f64, Spread>, TB, XS;
defm VCVTQQ2PD  : Converting<0xE6, HasDQI, i64, f64, Rounds>, TB, XS;
defm VCVTUDQ2PD : Converting<0x7A, HasAVX512, i32, f64, Spread>, TB, XS;
defm VCVTUQQ2PD : Converting<0x7A, HasDQI, i64, f64, Rounds>, TB, XS;
defm VCVTW2PH   : Converting<0x7D, HasFP16, i16, f16, Rounds>, T_MAP5, XS, W0;
defm VCVTUW2PH  : Converting<0x7D, HasFP16, i16, f16, Rounds>, T_MAP5, XD, W0;
defm VCVTPS2PHX : Converting<0x1D, HasFP16, f32, f16, Rounds>, T_MAP5, PD;
defm VCVTPH2PSX : Converting<0x13, HasFP16, f16, f32, Quiet>, T_MAP6, PD;

defvar WholeOrQuiet = !listremove(Quiet, [FromElement]);
defm VCVTPH2PS : Converting<0x13, HasAVX512, f16, f32, WholeOrQuiet>, T8, PD;
foreach size = From128 in
  defm VCVTPS2PH#WidthName<size>.Suffix : Outward<0x1D, "vcvtps2ph", OneImm, OpConvert,
      Signature<VectorOf<f32, size>.VT, Lanes<f16, !div(size, 32)>.VT>, SourcesAt<size, WholeOrQuiet>.List>,
      AtWidth<size, HasAVX512>, TA, PD;

defm VCVTNEPS2BF16  : Converting<0x72, HasBF16, f32, bf16, Spread>, T8, XS;
defm VCVTNE2PS2BF16 : Lanewise<0x72, HasBF16, Two, OpConvert, f32, bf16>, T8, XD;

multiclass ChangePrecision<int opcode, Predicate feature, ValueType from, ValueType to>
    : OneLane<opcode, feature, Two, OpConvert, Signature<from, to, first = to>,
              !if(!gt(from.Size, to.Size), Rounds, Quiet)>;
defm VCVTSS2SD : ChangePrecision<0x5A, HasAVX512, f32, f64>, TB, XS;
defm VCVTSD2SS : ChangePrecision<0x5A, HasAVX512, f64, f32>, TB, XD;
defm VCVTSH2SD : ChangePrecision<0x5A, HasFP16, f16, f64>, T_MAP5, XS;
defm VCVTSD2SH : ChangePrecision<0x5A, HasFP16, f64, f16>, T_MAP5, XD;
defm VCVTSH2SS : ChangePrecision<0x13, HasFP16, f16, f32>, T_MAP6;
defm VCVTSS2SH : ChangePrecision<0x1D, HasFP16, f32, f16>, T_MAP5;

// Between lane 0 and a general register. NAME is SI or USI. A double holds any 32-bit integer exactly.
multiclass WithGeneralRegister<int fromOpcode, int toOpcode, Precision p, Width w> {
  defvar wide = !if(!eq(w.Size, 64), "64", "");
  defvar float = "S"#p.Letter;
  defvar result = Signature<p.VT, w.VT, w.Size>;
  defm VCVT#NAME#wide#"2"#float : OneLane<fromOpcode, p.F, Two, OpConvert,
      Signature<w.VT, p.VT, first = p.VT>, !if(!gt(p.VT.Size, w.Size), Whole, Rounds), [NoMask],
      !tolower("VCVT"#NAME#"2"#float), w.Suffix>;
  defm VCVT#float#"2"#NAME#wide : OneLane<toOpcode, p.F, One, OpConvert, result, Rounds,
      [NoMask], !tolower("VCVT"#float#"2"#NAME)>;
  defm VCVTT#float#"2"#NAME#wide : OneLane<!sub(toOpcode, 1), p.F, One, OpConvert, result, Quiet,
      [NoMask], !tolower("VCVTT"#float#"2"#NAME)>;
}
foreach p = Precisions in
  foreach w = LongWidths in {
    defm SI  : WithGeneralRegister<0x2A, 0x2D, p, w>, InMap<p.Map0F>, WithPrefix<p.ScalarPrefix>;
    defm USI : WithGeneralRegister<0x7B, 0x79, p, w>, InMap<p.Map0F>, WithPrefix<p.ScalarPrefix>;
  }
