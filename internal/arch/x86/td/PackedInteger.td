// Packed integer arithmetic, from SSE2 to AVX2.

// The legaliser's operations, which internal/codegen/rewrite documents.
def cmpeq    : PackedNode<"llvm.lathe.cmpeq", 2, true>;
def cmpgt    : PackedNode<"llvm.lathe.cmpgt", 2>;
def smulhigh : PackedNode<"llvm.lathe.smul.high", 2, true>;
def umulhigh : PackedNode<"llvm.lathe.umul.high", 2, true>;
def smullow  : PackedNode<"llvm.lathe.smul.halves", 2, true>;
def umullow  : PackedNode<"llvm.lathe.umul.halves", 2, true>;
def dotpairs : PackedNode<"llvm.lathe.dot.pairs", 2, true>;
def dotbytes : PackedNode<"llvm.lathe.dot.bytes", 2>;
def sumdiffs : PackedNode<"llvm.lathe.sum.differences", 2, true>;
def average  : PackedNode<"llvm.lathe.average", 2, true>;
def spack    : PackedNode<"llvm.lathe.spack", 2>;
def upack    : PackedNode<"llvm.lathe.upack", 2>;
def addhalves : PackedNode<"llvm.lathe.add.halves", 2>;
def shlall   : PackedNode<"llvm.lathe.shl", 2>;
def lshrall  : PackedNode<"llvm.lathe.lshr", 2>;
def ashrall  : PackedNode<"llvm.lathe.ashr", 2>;

defm PADDB   : Symmetric<0xFC, SSE2Int, OpAdd, i8, [add]>, TB, PD;
defm PADDW   : Symmetric<0xFD, SSE2Int, OpAdd, i16, [add]>, TB, PD;
defm PADDD   : Symmetric<0xFE, SSE2Int, OpAdd, i32, [add]>, TB, PD;
defm PADDQ   : Symmetric<0xD4, SSE2Int, OpAdd, i64, [add]>, TB, PD;
defm PADDSB  : Symmetric<0xEC, SSE2Int, OpAdd, i8, [saddsat]>, TB, PD;
defm PADDSW  : Symmetric<0xED, SSE2Int, OpAdd, i16, [saddsat]>, TB, PD;
defm PADDUSB : Symmetric<0xDC, SSE2Int, OpAdd, i8, [uaddsat]>, TB, PD;
defm PADDUSW : Symmetric<0xDD, SSE2Int, OpAdd, i16, [uaddsat]>, TB, PD;
defm PSUBB   : Binary<0xF8, SSE2Int, OpSub, i8, [sub]>, TB, PD, ZeroIdiom;
defm PSUBW   : Binary<0xF9, SSE2Int, OpSub, i16, [sub]>, TB, PD, ZeroIdiom;
defm PSUBD   : Binary<0xFA, SSE2Int, OpSub, i32, [sub]>, TB, PD, ZeroIdiom;
defm PSUBQ   : Binary<0xFB, SSE2Int, OpSub, i64, [sub]>, TB, PD, ZeroIdiom;
defm PSUBSB  : Binary<0xE8, SSE2Int, OpSub, i8, [ssubsat]>, TB, PD;
defm PSUBSW  : Binary<0xE9, SSE2Int, OpSub, i16, [ssubsat]>, TB, PD;
defm PSUBUSB : Binary<0xD8, SSE2Int, OpSub, i8, [usubsat]>, TB, PD;
defm PSUBUSW : Binary<0xD9, SSE2Int, OpSub, i16, [usubsat]>, TB, PD;

defm PHADDW  : Binary<0x01, SSSE3Int, OpAdd, i16, [], ["ssse3.phadd.w.128", "avx2.phadd.w"]>, T8, PD;
defm PHADDD  : Binary<0x02, SSSE3Int, OpAdd, i32, [], ["ssse3.phadd.d.128", "avx2.phadd.d"]>, T8, PD;
defm PHADDSW : Binary<0x03, SSSE3Int, OpAdd, i16, [], ["ssse3.phadd.sw.128", "avx2.phadd.sw"]>, T8, PD;
defm PHSUBW  : Binary<0x05, SSSE3Int, OpSub, i16, [], ["ssse3.phsub.w.128", "avx2.phsub.w"]>, T8, PD;
defm PHSUBD  : Binary<0x06, SSSE3Int, OpSub, i32, [], ["ssse3.phsub.d.128", "avx2.phsub.d"]>, T8, PD;
defm PHSUBSW : Binary<0x07, SSSE3Int, OpSub, i16, [], ["ssse3.phsub.sw.128", "avx2.phsub.sw"]>, T8, PD;

// Only phaddw is quicker than the shuffles that it replaces.
foreach form = SSSE3Int.Forms in {
  defvar from = VectorOf<i32, form.Size>.VT;
  defvar to = VectorOf<i16, form.Size>.VT;
  def : Pat<(to (addhalves from:$a, from:$b)), (InForm<"PHADDW", form, "rr">.I from:$a, from:$b)>;
  def : Pat<(to (addhalves from:$a, (from (load addr:$b)))), (InForm<"PHADDW", form, "rm">.I from:$a, addr:$b)>;
}

defm PMULLW  : Symmetric<0xD5, SSE2Int, OpMul, i16, [mul]>, TB, PD;
defm PMULLD  : Symmetric<0x40, SSE41Int, OpMul, i32, [mul]>, T8, PD;
defm PMULHW  : Symmetric<0xE5, SSE2Int, OpMul, i16, [smulhigh], ["sse2.pmulh.w", "avx2.pmulh.w"]>, TB, PD;
defm PMULHUW : Symmetric<0xE4, SSE2Int, OpMul, i16, [umulhigh], ["sse2.pmulhu.w", "avx2.pmulhu.w"]>, TB, PD;
defm PMULUDQ : Symmetric<0xF4, SSE2Int, OpMul, i32, [umullow], [], i64>, TB, PD;
defm PMULDQ  : Symmetric<0x28, SSE41Int, OpMul, i32, [smullow], [], i64>, T8, PD;
defm PMULHRSW : Symmetric<0x0B, SSSE3Int, OpMul, i16, [],
                          ["ssse3.pmul.hr.sw.128", "avx2.pmul.hr.sw"]>, T8, PD;
defm PMADDWD : Symmetric<0xF5, SSE2Int, OpMul, i16, [dotpairs],
                         ["sse2.pmadd.wd", "avx2.pmadd.wd"], i32>, TB, PD;
defm PMADDUBSW : Binary<0x04, SSSE3Int, OpMul, i8, [dotbytes],
                        ["ssse3.pmadd.ub.sw.128", "avx2.pmadd.ub.sw"], i16>, T8, PD;

defm PMINUB : Symmetric<0xDA, SSE2Int, OpMinMax, i8, [umin]>, TB, PD;
defm PMAXUB : Symmetric<0xDE, SSE2Int, OpMinMax, i8, [umax]>, TB, PD;
defm PMINSW : Symmetric<0xEA, SSE2Int, OpMinMax, i16, [smin]>, TB, PD;
defm PMAXSW : Symmetric<0xEE, SSE2Int, OpMinMax, i16, [smax]>, TB, PD;
defm PMINSB : Symmetric<0x38, SSE41Int, OpMinMax, i8, [smin]>, T8, PD;
defm PMINSD : Symmetric<0x39, SSE41Int, OpMinMax, i32, [smin]>, T8, PD;
defm PMINUW : Symmetric<0x3A, SSE41Int, OpMinMax, i16, [umin]>, T8, PD;
defm PMINUD : Symmetric<0x3B, SSE41Int, OpMinMax, i32, [umin]>, T8, PD;
defm PMAXSB : Symmetric<0x3C, SSE41Int, OpMinMax, i8, [smax]>, T8, PD;
defm PMAXSD : Symmetric<0x3D, SSE41Int, OpMinMax, i32, [smax]>, T8, PD;
defm PMAXUW : Symmetric<0x3E, SSE41Int, OpMinMax, i16, [umax]>, T8, PD;
defm PMAXUD : Symmetric<0x3F, SSE41Int, OpMinMax, i32, [umax]>, T8, PD;
defm PHMINPOSUW : Unary<0x41, SSE41Only128, OpMinMax, i16, [], ["sse41.phminposuw"]>, T8, PD;

defm PABSB  : Unary<0x1C, SSSE3Int, OpArithmetic, i8, [abs]>, T8, PD;
defm PABSW  : Unary<0x1D, SSSE3Int, OpArithmetic, i16, [abs]>, T8, PD;
defm PABSD  : Unary<0x1E, SSSE3Int, OpArithmetic, i32, [abs]>, T8, PD;
defm PSIGNB : Binary<0x08, SSSE3Int, OpArithmetic, i8, [], ["ssse3.psign.b.128", "avx2.psign.b"]>, T8, PD;
defm PSIGNW : Binary<0x09, SSSE3Int, OpArithmetic, i16, [], ["ssse3.psign.w.128", "avx2.psign.w"]>, T8, PD;
defm PSIGND : Binary<0x0A, SSSE3Int, OpArithmetic, i32, [], ["ssse3.psign.d.128", "avx2.psign.d"]>, T8, PD;
defm PAVGB  : Symmetric<0xE0, SSE2Int, OpArithmetic, i8, [average], ["sse2.pavg.b", "avx2.pavg.b"]>, TB, PD;
defm PAVGW  : Symmetric<0xE3, SSE2Int, OpArithmetic, i16, [average], ["sse2.pavg.w", "avx2.pavg.w"]>, TB, PD;
defm PSADBW : Symmetric<0xF6, SSE2Int, OpArithmetic, i8, [sumdiffs],
                        ["sse2.psad.bw", "avx2.psad.bw"], i64>, TB, PD;
defm MPSADBW : BinaryImm<0x42, SSE41Int, OpArithmetic, i8, ["sse41.mpsadbw", "avx2.mpsadbw"], i16>, TA, PD;

defm PCMPEQB : Symmetric<0x74, SSE2Int, OpCompare, i8, [cmpeq]>, TB, PD, ZeroIdiom;
defm PCMPEQW : Symmetric<0x75, SSE2Int, OpCompare, i16, [cmpeq]>, TB, PD, ZeroIdiom;
defm PCMPEQD : Symmetric<0x76, SSE2Int, OpCompare, i32, [cmpeq]>, TB, PD, ZeroIdiom;
defm PCMPEQQ : Symmetric<0x29, SSE41Int, OpCompare, i64, [cmpeq]>, T8, PD, ZeroIdiom;
defm PCMPGTB : Binary<0x64, SSE2Int, OpCompare, i8, [cmpgt]>, TB, PD, ZeroIdiom;
defm PCMPGTW : Binary<0x65, SSE2Int, OpCompare, i16, [cmpgt]>, TB, PD, ZeroIdiom;
defm PCMPGTD : Binary<0x66, SSE2Int, OpCompare, i32, [cmpgt]>, TB, PD, ZeroIdiom;
defm PCMPGTQ : Binary<0x37, SSE42Int, OpCompare, i64, [cmpgt]>, T8, PD, ZeroIdiom;

//===--- Changes of width ---===//

defm PACKSSWB : Binary<0x63, SSE2Int, OpConvert, i16, [spack], ["sse2.packsswb.128", "avx2.packsswb"], i8>, TB, PD;
defm PACKSSDW : Binary<0x6B, SSE2Int, OpConvert, i32, [spack], ["sse2.packssdw.128", "avx2.packssdw"], i16>, TB, PD;
defm PACKUSWB : Binary<0x67, SSE2Int, OpConvert, i16, [upack], ["sse2.packuswb.128", "avx2.packuswb"], i8>, TB, PD;
defm PACKUSDW : Binary<0x2B, SSE41Int, OpConvert, i32, [upack], ["sse41.packusdw", "avx2.packusdw"], i16>, T8, PD;

multiclass Extensions<bits<8> opcode, SDPatternOperator root> {
  defm BW : LaneConversion<!add(opcode, 0), SSE41Int, OpExtend, i8, i16, [root]>, T8, PD;
  defm BD : LaneConversion<!add(opcode, 1), SSE41Int, OpExtend, i8, i32, [root]>, T8, PD;
  defm BQ : LaneConversion<!add(opcode, 2), SSE41Int, OpExtend, i8, i64, [root]>, T8, PD;
  defm WD : LaneConversion<!add(opcode, 3), SSE41Int, OpExtend, i16, i32, [root]>, T8, PD;
  defm WQ : LaneConversion<!add(opcode, 4), SSE41Int, OpExtend, i16, i64, [root]>, T8, PD;
  defm DQ : LaneConversion<!add(opcode, 5), SSE41Int, OpExtend, i32, i64, [root]>, T8, PD;
}
defm PMOVSX : Extensions<0x20, sext>;
defm PMOVZX : Extensions<0x30, zext>;

//===--- Shifts ---===//

class ShiftByImm<bits<8> opcode, Format format, FormOn form, string name>
    : PackedInst<opcode, format, form, name, (outs form.RC:$dst), (ins form.RC:$src1, u8imm:$src2),
                 SourceNames<form>.Two, Imm8>, TwoSources<form>;

def shiftcount : ImmLeaf<untyped, 0, 255>;

// All lanes shift by one count: an immediate, or the low 64 bits of a vector.
multiclass UniformShift<bits<8> opcode, bits<8> immOpcode, Format immFormat, ValueType element,
                        SDPatternOperator root, string stem, string letter> {
  foreach form = SSE2Int.Forms in {
    defvar name = form.Prefix#NAME#form.Suffix;
    defvar type = VectorOf<element, form.Size>.VT;
    def name#ri : ShiftByImm<immOpcode, immFormat, form, NAME>, Computes<OpShift, type>;
    let OperandTypes = (types v2i64:$src2) in {
      def name#rr : PackedInst<opcode, MRMSrcReg, form, NAME, (outs form.RC:$dst),
          (ins form.RC:$src1, VR128:$src2), SourceNames<form>.Two>, TwoSources<form>, Computes<OpShift, type>;
      def name#rm : PackedInst<opcode, MRMSrcMem, form, NAME, (outs form.RC:$dst),
          (ins form.RC:$src1, i128mem:$src2), SourceNames<form>.Two>, TwoSources<form>, Computes<OpShift, type>;
    }

    defvar set = !if(!eq(form.Size, 256), "avx2.", "sse2.");
    defvar ByVector = !cast<Instruction>(name#"rr");
    foreach by = [root, X86Intrinsic<set#stem#"i."#letter, 2>] in {
      def : Pat<(type (by type:$x, shiftcount:$n)), (!cast<Instruction>(name#"ri") type:$x, shiftcount:$n)>;
      def : Pat<(type (by type:$x, i32:$n)),
                (ByVector type:$x, (v4i32 (!cast<Instruction>(form.Prefix#"MOVDI2PDIrr") i32:$n)))>;
    }
    def : Pat<(type (X86Intrinsic<set#stem#"."#letter, 2> type:$x, VectorOf<element, 128>.VT:$n)),
              (ByVector type:$x, untyped:$n)>;
  }
}
defm PSLLW : UniformShift<0xF1, 0x71, MRM6r, i16, shlall, "psll", "w">, TB, PD;
defm PSLLD : UniformShift<0xF2, 0x72, MRM6r, i32, shlall, "psll", "d">, TB, PD;
defm PSLLQ : UniformShift<0xF3, 0x73, MRM6r, i64, shlall, "psll", "q">, TB, PD;
defm PSRLW : UniformShift<0xD1, 0x71, MRM2r, i16, lshrall, "psrl", "w">, TB, PD;
defm PSRLD : UniformShift<0xD2, 0x72, MRM2r, i32, lshrall, "psrl", "d">, TB, PD;
defm PSRLQ : UniformShift<0xD3, 0x73, MRM2r, i64, lshrall, "psrl", "q">, TB, PD;
defm PSRAW : UniformShift<0xE1, 0x71, MRM4r, i16, ashrall, "psra", "w">, TB, PD;
defm PSRAD : UniformShift<0xE2, 0x72, MRM4r, i32, ashrall, "psra", "d">, TB, PD;

multiclass ByteShift<Format format> {
  foreach form = SSE2Int.Forms in {
    def form.Prefix#NAME#form.Suffix#ri : ShiftByImm<0x73, format, form, NAME>, Moves<OpShuffle>, TB, PD;
    def : Pat<(VectorOf<i8, form.Size>.VT (ByMnemonic<NAME, 2> untyped:$x, shiftcount:$n)),
              (!cast<Instruction>(form.Prefix#NAME#form.Suffix#"ri") untyped:$x, shiftcount:$n)>;
  }
}
defm PSLLDQ : ByteShift<MRM7r>;
defm PSRLDQ : ByteShift<MRM3r>;

defm PSLLVD : Binary<0x47, AVX2Both, OpShift, i32, [shl], ["avx2.psllv.d", "avx2.psllv.d.256"]>, T8, PD, W0;
defm PSLLVQ : Binary<0x47, AVX2Both, OpShift, i64, [shl], ["avx2.psllv.q", "avx2.psllv.q.256"]>, T8, PD, W1;
defm PSRLVD : Binary<0x45, AVX2Both, OpShift, i32, [srl], ["avx2.psrlv.d", "avx2.psrlv.d.256"]>, T8, PD, W0;
defm PSRLVQ : Binary<0x45, AVX2Both, OpShift, i64, [srl], ["avx2.psrlv.q", "avx2.psrlv.q.256"]>, T8, PD, W1;
defm PSRAVD : Binary<0x46, AVX2Both, OpShift, i32, [sra], ["avx2.psrav.d", "avx2.psrav.d.256"]>, T8, PD, W0;

//===--- Strings ---===//

multiclass StringCompare<bits<8> opcode, list<Register> lengths, Register result> {
  foreach form = SSE42Only128.Forms in
    let Uses = lengths, Defs = [result, EFLAGS], Op = OpCompare, Type = v16i8 in {
      def form.Prefix#NAME#rri : PackedInst<opcode, MRMSrcReg, form, NAME, (outs),
          (ins VR128:$src1, VR128:$src2, u8imm:$imm), ["$src1", "$src2", "$imm"], Imm8>, TA, PD;
      def form.Prefix#NAME#rmi : PackedInst<opcode, MRMSrcMem, form, NAME, (outs),
          (ins VR128:$src1, i128mem:$src2, u8imm:$imm), ["$src1", "$src2", "$imm"], Imm8>, TA, PD, Unaligned;
    }
}
defm PCMPESTRM : StringCompare<0x60, [EAX, EDX], XMM0>;
defm PCMPESTRI : StringCompare<0x61, [EAX, EDX], ECX>;
defm PCMPISTRM : StringCompare<0x62, [], XMM0>;
defm PCMPISTRI : StringCompare<0x63, [], ECX>;

//===--- Cryptography ---===//

def AESRounds : Family<[HasAES, NoAVX], [HasAES, HasAVX], [HasVAES]>;
def AESKeys   : Family<[HasAES, NoAVX], [HasAES, HasAVX], []>;
def Carryless : Family<[HasPCLMUL, NoAVX], [HasPCLMUL, HasAVX], [HasVPCLMULQDQ]>;
def SHAHashes : Family<[HasSHA], [], []>;

multiclass AESRound<bits<8> opcode>
    : Binary<opcode, AESRounds, OpArithmetic, i64, [],
             ["aesni."#!tolower(NAME), "aesni."#!tolower(NAME)#".256"]>;
defm AESENC     : AESRound<0xDC>, T8, PD;
defm AESENCLAST : AESRound<0xDD>, T8, PD;
defm AESDEC     : AESRound<0xDE>, T8, PD;
defm AESDECLAST : AESRound<0xDF>, T8, PD;
defm AESIMC : Unary<0xDB, AESKeys, OpArithmetic, i64, [], ["aesni.aesimc"]>, T8, PD;
defm AESKEYGENASSIST : UnaryImm<0xDF, AESKeys, OpArithmetic, i64, ["aesni.aeskeygenassist"]>, TA, PD;
defm PCLMULQDQ : BinaryImm<0x44, Carryless, OpMul, i64, ["pclmulqdq", "pclmulqdq.256"]>, TA, PD;

multiclass SHAStep<bits<8> opcode> : Binary<opcode, SHAHashes, OpArithmetic, i32, [], [!tolower(NAME)]>;
defm SHA1NEXTE  : SHAStep<0xC8>, T8;
defm SHA1MSG1   : SHAStep<0xC9>, T8;
defm SHA1MSG2   : SHAStep<0xCA>, T8;
defm SHA256MSG1 : SHAStep<0xCC>, T8;
defm SHA256MSG2 : SHAStep<0xCD>, T8;
defm SHA1RNDS4  : BinaryImm<0xCC, SHAHashes, OpArithmetic, i32, ["sha1rnds4"]>, TA;

class SHA256Rounds<Format format, DAGOperand source>
    : ReadsXMM0<0xCB, format, !head(SHAHashes.Forms), "sha256rnds2", source>, Computes<OpArithmetic, v4i32>;
def SHA256RNDS2rr : SHA256Rounds<MRMSrcReg, VR128>;
def SHA256RNDS2rm : SHA256Rounds<MRMSrcMem, i128mem>;
def : Pat<(v4i32 (X86Intrinsic<"sha256rnds2", 3> v4i32:$x, v4i32:$y, v4i32:$k)),
          (SHA256RNDS2rr v4i32:$x, v4i32:$y, v4i32:$k)>;
