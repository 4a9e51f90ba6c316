// Instructions that move bits between lanes, choose among them, or combine them bit by bit.

//===--- Shuffles ---===//

multiclass Shuffle<bits<8> opcode, Family family, int sources, bit hasImm, ValueType element,
                   list<string> intrinsics = [], Operation op = OpShuffle>
    : Packed<opcode, family, sources, hasImm, op, element, element,
             [ByMnemonic<NAME, !add(sources, hasImm)>], intrinsics>;

defm PUNPCKLBW  : Shuffle<0x60, SSE2Int, 2, false, i8>, TB, PD;
defm PUNPCKLWD  : Shuffle<0x61, SSE2Int, 2, false, i16>, TB, PD;
defm PUNPCKLDQ  : Shuffle<0x62, SSE2Int, 2, false, i32>, TB, PD;
defm PUNPCKLQDQ : Shuffle<0x6C, SSE2Int, 2, false, i64>, TB, PD;
defm PUNPCKHBW  : Shuffle<0x68, SSE2Int, 2, false, i8>, TB, PD;
defm PUNPCKHWD  : Shuffle<0x69, SSE2Int, 2, false, i16>, TB, PD;
defm PUNPCKHDQ  : Shuffle<0x6A, SSE2Int, 2, false, i32>, TB, PD;
defm PUNPCKHQDQ : Shuffle<0x6D, SSE2Int, 2, false, i64>, TB, PD;
defm UNPCKLPS   : Shuffle<0x14, SSE1Float, 2, false, f32>, TB;
defm UNPCKHPS   : Shuffle<0x15, SSE1Float, 2, false, f32>, TB;
defm UNPCKLPD   : Shuffle<0x14, SSE2Float, 2, false, f64>, TB, PD;
defm UNPCKHPD   : Shuffle<0x15, SSE2Float, 2, false, f64>, TB, PD;

defm PSHUFD   : Shuffle<0x70, SSE2Int, 1, true, i32>, TB, PD;
defm PSHUFLW  : Shuffle<0x70, SSE2Int, 1, true, i16>, TB, XD;
defm PSHUFHW  : Shuffle<0x70, SSE2Int, 1, true, i16>, TB, XS;
defm PSHUFB   : Binary<0x00, SSSE3Int, OpShuffle, i8,
                       [ByMnemonic<"pshufb", 2>, PackedNode<"llvm.lathe.look.up", 2>],
                       ["ssse3.pshuf.b.128", "avx2.pshuf.b"]>, T8, PD;
defm PALIGNR  : Shuffle<0x0F, SSSE3Int, 2, true, i8>, TA, PD;
defm SHUFPS   : Shuffle<0xC6, SSE1Float, 2, true, f32>, TB;
defm SHUFPD   : Shuffle<0xC6, SSE2Float, 2, true, f64>, TB, PD;
defm MOVSLDUP : Shuffle<0x12, SSE3Float, 1, false, f32>, TB, XS;
defm MOVSHDUP : Shuffle<0x16, SSE3Float, 1, false, f32>, TB, XS;
defm MOVDDUP  : Shuffle<0x12, AVXOnly256, 1, false, f64>, TB, XD;

// At 128 bits, movddup reads only the lane that it needs.
foreach form = Family<[UseSSE3], [HasAVX], []>.Forms in
  defm form.Prefix#MOVDDUP : PackedPair<0x12, "movddup", form, 1, false, f64, v2f64, OpShuffle,
                                        [ByMnemonic<"movddup", 1>, X86broadcast], false>, TB, XD;

defm PERMILPS : Shuffle<0x04, AVXBoth, 1, true, f32>, TA, PD, W0;
defm PERMILPD : Shuffle<0x05, AVXBoth, 1, true, f64>, TA, PD, W0;
defm PERMILPS : Binary<0x0C, AVXBoth, OpShuffle, f32, [ByMnemonic<"permilps.var", 2>],
                       ["avx.vpermilvar.ps", "avx.vpermilvar.ps.256"]>, T8, PD, W0;
defm PERMILPD : Binary<0x0D, AVXBoth, OpShuffle, f64, [],
                       ["avx.vpermilvar.pd", "avx.vpermilvar.pd.256"]>, T8, PD, W0;
defm PERMQ  : Shuffle<0x00, AVX2Only256, 1, true, i64>, TA, PD, W1;
defm PERMPD : Shuffle<0x01, AVX2Only256, 1, true, f64>, TA, PD, W1;
defm PERMD  : Shuffle<0x36, AVX2Only256, 2, false, i32>, T8, PD, W0;
defm PERMPS : Shuffle<0x16, AVX2Only256, 2, false, f32>, T8, PD, W0;
def : Pat<(v8i32 (X86Intrinsic<"avx2.permd", 2> v8i32:$x, v8i32:$n)), (VPERMDYrr v8i32:$n, v8i32:$x)>;
def : Pat<(v8f32 (X86Intrinsic<"avx2.permps", 2> v8f32:$x, v8i32:$n)), (VPERMPSYrr v8i32:$n, v8f32:$x)>;

defm VPERM2F128 : PackedPair<0x06, "perm2f128", FormOn<VexYMM, [HasAVX]>, 2, true, v4f64, v4f64,
                             OpShuffle, [ByMnemonic<"perm2x128", 3>], false>, TA, PD, W0;
defm VPERM2I128 : PackedPair<0x46, "perm2i128", FormOn<VexYMM, [HasAVX2]>, 2, true, v4i64, v4i64,
                             OpShuffle, [ByMnemonic<"perm2x128", 3>], false>, TA, PD, W0;

multiclass HalfShuffle<bits<8> opcode> {
  foreach form = SSE1Only128.Forms in
    def form.Prefix#NAME#rr : PackedInst<opcode, MRMSrcReg, form, NAME, (outs VR128:$dst),
        (ins VR128:$src1, VR128:$src2), SourceNames<form>.Two>,
        TwoSources<form>, Moves<OpShuffle>, NotMemoryFoldable, TB;
}
defm MOVHLPS : HalfShuffle<0x12>;
defm MOVLHPS : HalfShuffle<0x16>;

foreach form = [LegacyXMM, VexXMM] in
  def : Pat<(v2i64 (ByMnemonic<"movq", 1> untyped:$x)),
            (InForm<"MOVZPQILo2PQI", form, "rr">.I untyped:$x)>;

//===--- Blends ---===//

defm BLENDPS : Shuffle<0x0C, SSE41Float, 2, true, f32, [], OpSelect>, TA, PD;
defm BLENDPD : Shuffle<0x0D, SSE41Float, 2, true, f64, [], OpSelect>, TA, PD;
defm PBLENDW : Shuffle<0x0E, SSE41Int, 2, true, i16, [], OpSelect>, TA, PD;
defm PBLENDD : Shuffle<0x02, AVX2Both, 2, true, i32, [], OpSelect>, TA, PD, W0;

// (blend mask, x, y) is x where a lane of the mask is all ones, and y where it is zero.
def blend : PackedNode<"llvm.lathe.blend", 3>;

class ReadsXMM0<bits<8> opcode, Format format, FormOn form, string name, DAGOperand source>
    : PackedInst<opcode, format, form, name, (outs VR128:$dst), (ins VR128:$src1, source:$src2),
                 ["$dst", "$src2", "%xmm0"]>, TwoSources<form>, T8 {
  let Uses = [XMM0];
}
class BlendInOperand<bits<8> opcode, Format format, FormOn form, string name, DAGOperand source>
    : PackedInst<opcode, format, form, name, (outs form.RC:$dst),
                 (ins form.RC:$src1, source:$src2, form.RC:$mask),
                 ["$dst", "$src1", "$src2", "$mask"], Imm8Reg>, Moves<OpSelect>, TA, PD, VVVV, W0;

multiclass VariableBlend<bits<8> legacy, bits<8> vex, Family family, list<ValueType> elements,
                         list<string> intrinsics> {
  foreach form = family.Forms in {
    if form.IsVEX then {
      def "V"#NAME#form.Suffix#rrr : BlendInOperand<vex, MRMSrcReg, form, NAME, form.RC>;
      def "V"#NAME#form.Suffix#rmr : BlendInOperand<vex, MRMSrcMem, form, NAME, form.Mem>;
    } else {
      def NAME#rr0 : ReadsXMM0<legacy, MRMSrcReg, form, NAME, VR128>, Moves<OpSelect>, PD;
      def NAME#rm0 : ReadsXMM0<legacy, MRMSrcMem, form, NAME, i128mem>, Moves<OpSelect>, PD;
    }
    defvar Reg = !cast<Instruction>(form.Prefix#NAME#form.Suffix#!if(form.IsVEX, "rrr", "rr0"));
    defvar Mem = !cast<Instruction>(form.Prefix#NAME#form.Suffix#!if(form.IsVEX, "rmr", "rm0"));
    foreach element = elements in {
      defvar type = VectorOf<element, form.Size>.VT;
      def : Pat<(type (blend untyped:$m, untyped:$x, untyped:$y)), (Reg untyped:$y, untyped:$x, untyped:$m)>;
      def : Pat<(type (blend untyped:$m, (type (load addr:$x)), untyped:$y)), (Mem untyped:$y, addr:$x, untyped:$m)>;
    }
    defvar own = VectorOf<!head(elements), form.Size>.VT;
    def : Pat<(own (X86Intrinsic<intrinsics[!srl(form.Size, 8)], 3> own:$y, own:$x, own:$m)),
              (Reg own:$y, own:$x, own:$m)>;
  }
}
defm BLENDVPS : VariableBlend<0x14, 0x4A, SSE41Float, [f32, i32], ["sse41.blendvps", "avx.blendv.ps.256"]>;
defm BLENDVPD : VariableBlend<0x15, 0x4B, SSE41Float, [f64, i64], ["sse41.blendvpd", "avx.blendv.pd.256"]>;
defm PBLENDVB : VariableBlend<0x10, 0x4C, SSE41Int, [i8, i16], ["sse41.pblendvb", "avx2.pblendvb"]>;

//===--- Logic ---===//

def andnot : PatFrag<(ops node:$x, node:$y), (and (vnot node:$x), node:$y)>;
// Logic on the bits of floats.
def fand    : PackedNode<"llvm.lathe.and", 2, true>;
def fandnot : PackedNode<"llvm.lathe.andnot", 2>;
def for     : PackedNode<"llvm.lathe.or", 2, true>;
def fxor    : PackedNode<"llvm.lathe.xor", 2, true>;

multiclass BitwisePatterns<string name, VectorForm form, SDPatternOperator root, ValueType element> {
  defvar type = VectorOf<element, form.Size>.VT;
  defvar full = form.Prefix#name#form.Suffix;
  def : Pat<(type (root type:$x, type:$y)), (!cast<Instruction>(full#"rr") type:$x, type:$y)>;
  def : Pat<(type (root type:$x, (type (load addr:$y)))), (!cast<Instruction>(full#"rm") type:$x, addr:$y)>;
}

// PAND, ANDPS and ANDPD do the same, in the units that hold integers and floats.
multiclass Bitwise<bits<8> intOpcode, bits<8> floatOpcode, SDPatternOperator onInts,
                   SDPatternOperator onFloats, bit commutes> {
  defm "P"#NAME  : Packed<intOpcode, SSE2Int, 2, false, OpLogic, i64, i64, [], [], commutes>, TB, PD;
  defm NAME#"PS" : Packed<floatOpcode, SSE1Float, 2, false, OpLogic, f32, f32, [], [], commutes>, TB;
  defm NAME#"PD" : Packed<floatOpcode, SSE2Float, 2, false, OpLogic, f64, f64, [], [], commutes>, TB, PD;
  foreach form = [LegacyXMM, VexXMM, VexYMM] in {
    foreach element = PackedInts in defm : BitwisePatterns<"P"#NAME, form, onInts, element>;
    defm : BitwisePatterns<NAME#"PS", form, onFloats, f32>;
    defm : BitwisePatterns<NAME#"PD", form, onFloats, f64>;
  }
  let Predicates = [HasAVX1Only] in
  foreach element = PackedInts in defm : BitwisePatterns<NAME#"PS", VexYMM, onInts, element>;
}
defm AND  : Bitwise<0xDB, 0x54, and, fand, true>;
defm ANDN : Bitwise<0xDF, 0x55, andnot, fandnot, false>;
defm OR   : Bitwise<0xEB, 0x56, or, for, true>;
defm XOR  : Bitwise<0xEF, 0x57, xor, fxor, true>, ZeroIdiom;

// These set ZF if the operands share no bit, and CF if the second has none that the first lacks.
multiclass BitTest<bits<8> opcode, Family family, ValueType element> {
  foreach form = family.Forms in
    let Defs = [EFLAGS], Op = OpCompare in {
      def form.Prefix#NAME#form.Suffix#rr : PackedInst<opcode, MRMSrcReg, form, NAME, (outs),
          (ins form.RC:$src1, form.RC:$src2), ["$src1", "$src2"]>;
      def form.Prefix#NAME#form.Suffix#rm : PackedInst<opcode, MRMSrcMem, form, NAME, (outs),
          (ins form.RC:$src1, form.Mem:$src2), ["$src1", "$src2"]>;
    }
  foreach form = family.Forms in {
    defvar type = VectorOf<element, form.Size>.VT;
    def : Pat<(PackedNode<"x86.vtest", 2, false, 0> type:$x, type:$y),
              (!cast<Instruction>(form.Prefix#NAME#form.Suffix#"rr") type:$x, type:$y)>;
  }
}
defm PTEST  : BitTest<0x17, SSE41Float, i64>, T8, PD;
defm TESTPS : BitTest<0x0E, AVXBoth, f32>, T8, PD, W0;
defm TESTPD : BitTest<0x0F, AVXBoth, f64>, T8, PD, W0;
