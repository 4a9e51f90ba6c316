// Packed floating-point arithmetic and conversions, and fused multiply-add in all its forms.

// NAME#PS and NAME#PD. `set` is the feature in the names of the intrinsics, if there are any.
multiclass BothPrecisions<bits<8> opcode, int sources, Operation op, SDPatternOperator root,
                          bit commutes = false, string stem = ""> {
  defm PS : Packed<opcode, SSE1Float, sources, false, op, f32, f32, [root],
                   !if(!empty(stem), []<string>, ["sse."#stem#".ps", "avx."#stem#".ps.256"]), commutes>, TB;
  defm PD : Packed<opcode, SSE2Float, sources, false, op, f64, f64, [root],
                   !if(!empty(stem), []<string>, ["sse2."#stem#".pd", "avx."#stem#".pd.256"]), commutes>, TB, PD;
}

// x < y ? x : y, and x > y ? x : y.
def lesser  : PackedNode<"llvm.lathe.lesser", 2>;
def greater : PackedNode<"llvm.lathe.greater", 2>;

defm ADD  : BothPrecisions<0x58, 2, OpAdd, fadd, true>;
defm MUL  : BothPrecisions<0x59, 2, OpMul, fmul, true>;
defm SUB  : BothPrecisions<0x5C, 2, OpSub, fsub>;
defm DIV  : BothPrecisions<0x5E, 2, OpDiv, fdiv>;
defm MIN  : BothPrecisions<0x5D, 2, OpMinMax, lesser, false, "min">;
defm MAX  : BothPrecisions<0x5F, 2, OpMinMax, greater, false, "max">;
defm SQRT : BothPrecisions<0x51, 1, OpSqrt, fsqrt>;

defm RSQRTPS : Unary<0x52, SSE1Float, OpArithmetic, f32, [], ["sse.rsqrt.ps", "avx.rsqrt.ps.256"]>, TB;
defm RCPPS   : Unary<0x53, SSE1Float, OpArithmetic, f32, [], ["sse.rcp.ps", "avx.rcp.ps.256"]>, TB;

multiclass AcrossLanes<bits<8> opcode, Operation op> {
  defvar stem = !tolower(NAME);
  defm PS : Binary<opcode, SSE3Float, op, f32, [], ["sse3."#stem#".ps", "avx."#stem#".ps.256"]>, TB, XD;
  defm PD : Binary<opcode, SSE3Float, op, f64, [], ["sse3."#stem#".pd", "avx."#stem#".pd.256"]>, TB, PD;
}
defm ADDSUB : AcrossLanes<0xD0, OpAdd>;
defm HADD   : AcrossLanes<0x7C, OpAdd>;
defm HSUB   : AcrossLanes<0x7D, OpSub>;

defm DPPS : BinaryImm<0x40, SSE41Float, OpFMA, f32, ["sse41.dpps", "avx.dp.ps.256"]>, TA, PD;
defm DPPD : BinaryImm<0x41, SSE41Only128, OpFMA, f64, ["sse41.dppd"]>, TA, PD;

multiclass RoundTo<string name, ValueType element, SDPatternOperator root, int mode> {
  foreach form = [LegacyXMM, VexXMM, VexYMM] in {
    defvar type = VectorOf<element, form.Size>.VT;
    def : Pat<(root type:$x), (!cast<Instruction>(form.Prefix#name#form.Suffix#"ri") type:$x, mode)>;
  }
}
multiclass PackedRound<bits<8> opcode, ValueType element, string letters> {
  defm NAME : UnaryImm<opcode, SSE41Float, OpArithmetic, element,
                       ["sse41.round."#letters, "avx.round."#letters#".256"]>, TA, PD;
  defm : RoundTo<NAME, element, frint, 4>;
  defm : RoundTo<NAME, element, froundeven, 8>;
  defm : RoundTo<NAME, element, ffloor, 9>;
  defm : RoundTo<NAME, element, fceil, 10>;
  defm : RoundTo<NAME, element, ftrunc, 11>;
  defm : RoundTo<NAME, element, fnearbyint, 12>;
}
defm ROUNDPS : PackedRound<0x08, f32, "ps">;
defm ROUNDPD : PackedRound<0x09, f64, "pd">;

//===--- Comparisons ---===//

def X86cmpp : PackedNode<"x86.cmpp", 3>;

multiclass PackedCompare<Family family, ValueType element, string letters, string set> {
  foreach form = family.Forms in {
    defvar name = form.Prefix#NAME#form.Suffix;
    defvar type = VectorOf<element, form.Size>.VT;
    defvar CC = !if(form.IsVEX, AVXCC, SSECC);
    defvar operands = !listconcat(SourceNames<form>.Two, ["$cc"]);
    def name#rri : PackedInst<0xC2, MRMSrcReg, form, "cmp${cc}"#letters, (outs form.RC:$dst),
        (ins form.RC:$src1, form.RC:$src2, CC:$cc), operands, Imm8>, TwoSources<form>, Computes<OpCompare, type>;
    def name#rmi : PackedInst<0xC2, MRMSrcMem, form, "cmp${cc}"#letters, (outs form.RC:$dst),
        (ins form.RC:$src1, form.Mem:$src2, CC:$cc), operands, Imm8>, TwoSources<form>, Computes<OpCompare, type>;

    defvar test = ImmLeaf<untyped, 0, !if(form.IsVEX, 31, 7)>;
    defvar intrinsic = !if(!eq(form.Size, 256), "avx.cmp."#letters#".256", set#".cmp."#letters);
    foreach root = [X86cmpp, X86Intrinsic<intrinsic, 3>] in {
      def : Pat<(type (root type:$x, type:$y, test:$cc)),
                (!cast<Instruction>(name#"rri") type:$x, type:$y, test:$cc)>;
      def : Pat<(type (root type:$x, (type (load addr:$y)), test:$cc)),
                (!cast<Instruction>(name#"rmi") type:$x, addr:$y, test:$cc)>;
    }
  }
}
defm CMPPS : PackedCompare<SSE1Float, f32, "ps", "sse">, TB;
defm CMPPD : PackedCompare<SSE2Float, f64, "pd", "sse2">, TB, PD;

//===--- Conversions ---===//

def F16CBoth : Family<[], [HasF16C], [HasF16C]>;
def lrint : PackedNode<"llvm.lrint", 1>;

defm CVTDQ2PS  : LaneConversion<0x5B, SSE2Float, OpConvert, i32, f32, [sint_to_fp]>, TB;
defm CVTDQ2PD  : LaneConversion<0xE6, SSE2Float, OpConvert, i32, f64, [sint_to_fp]>, TB, XS;
defm CVTPS2DQ  : LaneConversion<0x5B, SSE2Float, OpConvert, f32, i32, [lrint]>, TB, PD;
defm CVTPD2DQ  : LaneConversion<0xE6, SSE2Float, OpConvert, f64, i32, [lrint]>, TB, XD;
defm CVTTPS2DQ : LaneConversion<0x5B, SSE2Float, OpConvert, f32, i32, [fp_to_sint]>, TB, XS;
defm CVTTPD2DQ : LaneConversion<0xE6, SSE2Float, OpConvert, f64, i32, [fp_to_sint]>, TB, PD;
defm CVTPS2PD  : LaneConversion<0x5A, SSE2Float, OpConvert, f32, f64, [fpextend]>, TB;
defm CVTPD2PS  : LaneConversion<0x5A, SSE2Float, OpConvert, f64, f32, [fpround]>, TB, PD;
defm CVTPH2PS  : LaneConversion<0x13, F16CBoth, OpConvert, f16, f32, [fpextend]>, T8, PD, W0;

// Each intrinsic gives at least four lanes, with zeros in any that are spare.
multiclass ConversionIntrinsics<string name, ValueType from, ValueType to, string narrow, string wide> {
  foreach form = [LegacyXMM, VexXMM, VexYMM] in {
    defvar source = VectorOf<from, form.Size>.VT;
    defvar result = Lanes<to, !if(!eq(source.nElem, 8), 8, 4)>.VT;
    def : Pat<(result (X86Intrinsic<!if(!eq(form.Size, 256), wide, narrow), 1> source:$x)),
              (InForm<name, form, "rr">.I source:$x)>;
  }
}
defm : ConversionIntrinsics<"CVTPS2DQ", f32, i32, "sse2.cvtps2dq", "avx.cvt.ps2dq.256">;
defm : ConversionIntrinsics<"CVTPD2DQ", f64, i32, "sse2.cvtpd2dq", "avx.cvt.pd2dq.256">;
defm : ConversionIntrinsics<"CVTTPS2DQ", f32, i32, "sse2.cvttps2dq", "avx.cvtt.ps2dq.256">;
defm : ConversionIntrinsics<"CVTTPD2DQ", f64, i32, "sse2.cvttpd2dq", "avx.cvtt.pd2dq.256">;
defm : ConversionIntrinsics<"CVTPD2PS", f64, f32, "sse2.cvtpd2ps", "avx.cvt.pd2.ps.256">;

foreach form = F16CBoth.Forms in {
  defvar from = VectorOf<f32, form.Size>.VT;
  defvar to = Lanes<f16, from.nElem>.VT;
  // The register form also clears the rest of its result.
  def VCVTPS2PH#form.Suffix#rr : PackedInst<0x1D, MRMDestReg, form, "cvtps2ph", (outs VR128:$dst),
      (ins form.RC:$src, u8imm:$imm), ["$dst", "$src", "$imm"], Imm8>,
      Converts<from, to>, NotMemoryFoldable, TA, PD, W0;
  def VCVTPS2PH#form.Suffix#mr : PackedInst<0x1D, MRMDestMem, form, "cvtps2ph", (outs),
      (ins Holding<to>.Mem:$dst, form.RC:$src, u8imm:$imm), ["$dst", "$src", "$imm"], Imm8>,
      Converts<from, to>, TA, PD, W0;

  defvar Convert = InForm<"CVTPS2PH", form, "rr">.I;
  def : Pat<(to (fpround from:$x)), (Convert from:$x, 4)>;
  def : Pat<(v8i16 (X86Intrinsic<"vcvtps2ph."#form.Size, 2> from:$x, byteimm:$mode)),
            (Convert from:$x, byteimm:$mode)>;
}

//===--- Fused multiply-add ---===//

// The digits say which operands are multiplied, and which is added. The first is also the result.
multiclass FusedOrder<bits<8> opcode, FormOn form, string name, ValueType type, bit commutes> {
  defvar RC = !if(!eq(type.nElem, 1), !cast<RegisterClass>("FR"#type.Size), form.RC);
  let Constraints = "$src1 = $dst", Op = OpFMA, Type = type, hasVVVV = true, OpMap = 2, OpPrefix = 0x66,
      ignoresW = false, hasREX_W = !eq(type.ElementBits, 64), ignoresVEX_L = !eq(type.nElem, 1) in {
    let isCommutable = commutes in
    def r : PackedInst<opcode, MRMSrcReg, form, name, (outs RC:$dst),
                       (ins RC:$src1, RC:$src2, RC:$src3), ["$dst", "$src2", "$src3"]>;
    def m : PackedInst<opcode, MRMSrcMem, form, name, (outs RC:$dst),
                       (ins RC:$src1, RC:$src2, Holding<type>.Mem:$src3), ["$dst", "$src2", "$src3"]>;
  }
}

multiclass FusedPatterns<string stem, string suffix, ValueType type, SDPatternOperator onFactor,
                         SDPatternOperator onAddend> {
  defvar loaded = (type (load addr:$p));
  def : Pat<(type (onFactor type:$x, type:$y, type:$z)),
            (!cast<Instruction>(stem#"213"#suffix#"r") type:$x, type:$y, type:$z)>;
  def : Pat<(type (onFactor type:$x, type:$y, loaded)),
            (!cast<Instruction>(stem#"213"#suffix#"m") type:$x, type:$y, addr:$p)>;
  def : Pat<(type (onFactor type:$x, loaded, type:$z)),
            (!cast<Instruction>(stem#"132"#suffix#"m") type:$x, type:$z, addr:$p)>;
  def : Pat<(type (onAddend type:$x, type:$y, type:$z)),
            (!cast<Instruction>(stem#"231"#suffix#"r") type:$z, type:$x, type:$y)>;
  def : Pat<(type (onAddend type:$x, loaded, type:$z)),
            (!cast<Instruction>(stem#"231"#suffix#"m") type:$z, type:$x, addr:$p)>;
}

// Lowering asks for x86.fmadd, which overwrites a factor, or for x86.fmadd.into, which overwrites
// the addend, and likewise for the other operations.
multiclass FusedType<bits<8> opcode, string name, string letters, VectorForm width, ValueType type> {
  defvar form = FormOn<width, [HasFMA]>;
  defvar suffix = letters#width.Suffix;
  defm NAME#132#suffix : FusedOrder<opcode, form, name#"132"#letters, type, false>;
  defm NAME#213#suffix : FusedOrder<!add(opcode, 0x10), form, name#"213"#letters, type, true>;
  defm NAME#231#suffix : FusedOrder<!add(opcode, 0x20), form, name#"231"#letters, type, false>;

  defvar onFactor = PackedNode<"x86."#!tolower(name), 3, true>;
  defvar onAddend = PackedNode<"x86."#!tolower(name)#".into", 3, true>;
  defm : FusedPatterns<NAME, suffix, type, onFactor, onAddend>;
}

multiclass FusedPacked<bits<8> opcode> {
  foreach form = [VexXMM, VexYMM] in {
    defm "V"#NAME : FusedType<opcode, NAME, "PS", form, VectorOf<f32, form.Size>.VT>;
    defm "V"#NAME : FusedType<opcode, NAME, "PD", form, VectorOf<f64, form.Size>.VT>;
  }
}
multiclass Fused<bits<8> opcode> : FusedPacked<opcode> {
  defm "V"#NAME : FusedType<!add(opcode, 1), NAME, "SS", VexXMM, f32>;
  defm "V"#NAME : FusedType<!add(opcode, 1), NAME, "SD", VexXMM, f64>;
}
defm FMADDSUB : FusedPacked<0x96>;
defm FMSUBADD : FusedPacked<0x97>;
defm FMADD  : Fused<0x98>;
defm FMSUB  : Fused<0x9A>;
defm FNMADD : Fused<0x9C>;
defm FNMSUB : Fused<0x9E>;
