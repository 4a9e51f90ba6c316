// MMX, and what later extensions added for its registers.

class MMXI<bits<8> opcode, Format form, dag results, dag inputs, string mnemonic,
           list<string> operands = ["$dst", "$src"], ImmType immediate = NoImm>
    : X86Inst<opcode, form, immediate, results, inputs, Asm<mnemonic, operands>.Text>, TB, Requires<[HasMMX]>;

multiclass MMXUnary<bits<8> opcode, string mnemonic, RegisterClass to = VR64, RegisterClass from = VR64,
                    X86MemOperand memory = i64mem> {
  def rr : MMXI<opcode, MRMSrcReg, (outs to:$dst), (ins from:$src), mnemonic>;
  def rm : MMXI<opcode, MRMSrcMem, (outs to:$dst), (ins memory:$src), mnemonic>;
}

class MMXOp<int opcode, string mnemonic, Operation op, ValueType type = untyped, ValueType result = type> {
  int Opcode = opcode;
  string Mnemonic = mnemonic;
  Operation Op = op;
  ValueType Type = type;
  ValueType Result = result;
}

multiclass MMXBinaries<list<MMXOp> table, X86MemOperand memory = i64mem> {
  foreach b = table in let Constraints = "$src1 = $dst", Op = b.Op, Type = b.Type, ResultType = b.Result in {
    defvar name = !toupper(b.Mnemonic);
    def NAME#name#"rr" : MMXI<b.Opcode, MRMSrcReg, (outs VR64:$dst), (ins VR64:$src1, VR64:$src), b.Mnemonic>;
    def NAME#name#"rm" : MMXI<b.Opcode, MRMSrcMem, (outs VR64:$dst), (ins VR64:$src1, memory:$src), b.Mnemonic>;
  }
}

defm MMX_ : MMXBinaries<[
  MMXOp<0xFC, "paddb", OpAdd, v8i8>,     MMXOp<0xFD, "paddw", OpAdd, v4i16>,
  MMXOp<0xFE, "paddd", OpAdd, v2i32>,    MMXOp<0xD4, "paddq", OpAdd, v1i64>,
  MMXOp<0xEC, "paddsb", OpAdd, v8i8>,    MMXOp<0xED, "paddsw", OpAdd, v4i16>,
  MMXOp<0xDC, "paddusb", OpAdd, v8i8>,   MMXOp<0xDD, "paddusw", OpAdd, v4i16>,
  MMXOp<0xF8, "psubb", OpSub, v8i8>,     MMXOp<0xF9, "psubw", OpSub, v4i16>,
  MMXOp<0xFA, "psubd", OpSub, v2i32>,    MMXOp<0xFB, "psubq", OpSub, v1i64>,
  MMXOp<0xE8, "psubsb", OpSub, v8i8>,    MMXOp<0xE9, "psubsw", OpSub, v4i16>,
  MMXOp<0xD8, "psubusb", OpSub, v8i8>,   MMXOp<0xD9, "psubusw", OpSub, v4i16>,
  MMXOp<0xD5, "pmullw", OpMul, v4i16>,   MMXOp<0xE5, "pmulhw", OpMul, v4i16>,
  MMXOp<0xE4, "pmulhuw", OpMul, v4i16>,  MMXOp<0xF4, "pmuludq", OpMul, v2i32, v1i64>,
  MMXOp<0xF5, "pmaddwd", OpMul, v4i16, v2i32>,
  MMXOp<0xF6, "psadbw", OpArithmetic, v8i8, v4i16>,
  MMXOp<0xE0, "pavgb", OpArithmetic, v8i8>, MMXOp<0xE3, "pavgw", OpArithmetic, v4i16>,
  MMXOp<0xDA, "pminub", OpMinMax, v8i8>, MMXOp<0xEA, "pminsw", OpMinMax, v4i16>,
  MMXOp<0xDE, "pmaxub", OpMinMax, v8i8>, MMXOp<0xEE, "pmaxsw", OpMinMax, v4i16>,

  MMXOp<0x74, "pcmpeqb", OpCompare, v8i8>,  MMXOp<0x64, "pcmpgtb", OpCompare, v8i8>,
  MMXOp<0x75, "pcmpeqw", OpCompare, v4i16>, MMXOp<0x65, "pcmpgtw", OpCompare, v4i16>,
  MMXOp<0x76, "pcmpeqd", OpCompare, v2i32>, MMXOp<0x66, "pcmpgtd", OpCompare, v2i32>,

  MMXOp<0xDB, "pand", OpLogic>, MMXOp<0xDF, "pandn", OpLogic>,
  MMXOp<0xEB, "por", OpLogic>,  MMXOp<0xEF, "pxor", OpLogic>,

  MMXOp<0xD1, "psrlw", OpShift, v4i16>, MMXOp<0xD2, "psrld", OpShift, v2i32>,
  MMXOp<0xD3, "psrlq", OpShift, v1i64>, MMXOp<0xE1, "psraw", OpShift, v4i16>,
  MMXOp<0xE2, "psrad", OpShift, v2i32>, MMXOp<0xF1, "psllw", OpShift, v4i16>,
  MMXOp<0xF2, "pslld", OpShift, v2i32>, MMXOp<0xF3, "psllq", OpShift, v1i64>,

  MMXOp<0x63, "packsswb", OpConvert, v4i16, v8i8>, MMXOp<0x67, "packuswb", OpConvert, v4i16, v8i8>,
  MMXOp<0x6B, "packssdw", OpConvert, v2i32, v4i16>,
  MMXOp<0x68, "punpckhbw", OpShuffle>, MMXOp<0x69, "punpckhwd", OpShuffle>,
  MMXOp<0x6A, "punpckhdq", OpShuffle>]>;

defm MMX_ : MMXBinaries<[
  MMXOp<0x60, "punpcklbw", OpShuffle>, MMXOp<0x61, "punpcklwd", OpShuffle>,
  MMXOp<0x62, "punpckldq", OpShuffle>], i32mem>;

let Predicates = [HasMMX, HasSSSE3], OpMap = 2 in {
  defm MMX_ : MMXBinaries<[
    MMXOp<0x00, "pshufb", OpShuffle>,           MMXOp<0x01, "phaddw", OpAdd, v4i16>,
    MMXOp<0x02, "phaddd", OpAdd, v2i32>,        MMXOp<0x03, "phaddsw", OpAdd, v4i16>,
    MMXOp<0x04, "pmaddubsw", OpMul, v8i8, v4i16>,
    MMXOp<0x05, "phsubw", OpSub, v4i16>,        MMXOp<0x06, "phsubd", OpSub, v2i32>,
    MMXOp<0x07, "phsubsw", OpSub, v4i16>,       MMXOp<0x08, "psignb", OpArithmetic, v8i8>,
    MMXOp<0x09, "psignw", OpArithmetic, v4i16>, MMXOp<0x0A, "psignd", OpArithmetic, v2i32>,
    MMXOp<0x0B, "pmulhrsw", OpMul, v4i16>]>;
  defm MMX_PABSB : MMXUnary<0x1C, "pabsb">, Computes<OpArithmetic, v8i8>;
  defm MMX_PABSW : MMXUnary<0x1D, "pabsw">, Computes<OpArithmetic, v4i16>;
  defm MMX_PABSD : MMXUnary<0x1E, "pabsd">, Computes<OpArithmetic, v2i32>;
}

class MMXShift<bits<8> opcode, Format form, string mnemonic, ValueType type>
    : MMXI<opcode, form, (outs VR64:$dst), (ins VR64:$src1, u8imm:$src), mnemonic, immediate = Imm8>,
      TwoAddress, Computes<OpShift, type>;
def MMX_PSRLWri : MMXShift<0x71, MRM2r, "psrlw", v4i16>;
def MMX_PSRAWri : MMXShift<0x71, MRM4r, "psraw", v4i16>;
def MMX_PSLLWri : MMXShift<0x71, MRM6r, "psllw", v4i16>;
def MMX_PSRLDri : MMXShift<0x72, MRM2r, "psrld", v2i32>;
def MMX_PSRADri : MMXShift<0x72, MRM4r, "psrad", v2i32>;
def MMX_PSLLDri : MMXShift<0x72, MRM6r, "pslld", v2i32>;
def MMX_PSRLQri : MMXShift<0x73, MRM2r, "psrlq", v1i64>;
def MMX_PSLLQri : MMXShift<0x73, MRM6r, "psllq", v1i64>;

class MMXShuffle<bits<8> opcode, Format form, dag inputs, string mnemonic, RegisterClass to = VR64>
    : MMXI<opcode, form, (outs to:$dst), !con(inputs, (ins u8imm:$imm)), mnemonic, ["$dst", "$src", "$imm"], Imm8>,
      Moves<OpShuffle>;
def MMX_PSHUFWri  : MMXShuffle<0x70, MRMSrcReg, (ins VR64:$src), "pshufw">;
def MMX_PSHUFWmi  : MMXShuffle<0x70, MRMSrcMem, (ins i64mem:$src), "pshufw">;
def MMX_PEXTRWrri : MMXShuffle<0xC5, MRMSrcReg, (ins VR64:$src), "pextrw", GR32>;
def MMX_PINSRWrri : MMXShuffle<0xC4, MRMSrcReg, (ins VR64:$src1, GR32:$src), "pinsrw">, TwoAddress;
def MMX_PINSRWrmi : MMXShuffle<0xC4, MRMSrcMem, (ins VR64:$src1, i16mem:$src), "pinsrw">, TwoAddress;
let Predicates = [HasMMX, HasSSSE3] in {
  def MMX_PALIGNRrri : MMXShuffle<0x0F, MRMSrcReg, (ins VR64:$src1, VR64:$src), "palignr">, TA, TwoAddress;
  def MMX_PALIGNRrmi : MMXShuffle<0x0F, MRMSrcMem, (ins VR64:$src1, i64mem:$src), "palignr">, TA, TwoAddress;
}
def MMX_PMOVMSKBrr : MMXI<0xD7, MRMSrcReg, (outs GR32:$dst), (ins VR64:$src), "pmovmskb">, Moves<OpShuffle>;

let Op = OpMove in {
  defm MMX_MOVD64   : MMXUnary<0x6E, "movd", VR64, GR32, i32mem>;
  defm MMX_MOVQ64   : MMXUnary<0x6F, "movq">;
  def MMX_MOVD64grr : MMXI<0x7E, MRMDestReg, (outs GR32:$dst), (ins VR64:$src), "movd">;
  def MMX_MOVD64mr  : MMXI<0x7E, MRMDestMem, (outs), (ins i32mem:$dst, VR64:$src), "movd">;
  def MMX_MOVD64to64rr   : MMXI<0x6E, MRMSrcReg, (outs VR64:$dst), (ins GR64:$src), "movq">, REX_W;
  def MMX_MOVD64to64rm   : MMXI<0x6E, MRMSrcMem, (outs VR64:$dst), (ins i64mem:$src), "movq">, REX_W, DecodeOnly;
  def MMX_MOVD64from64rr : MMXI<0x7E, MRMDestReg, (outs GR64:$dst), (ins VR64:$src), "movq">, REX_W;
  def MMX_MOVD64from64mr : MMXI<0x7E, MRMDestMem, (outs), (ins i64mem:$dst, VR64:$src), "movq">, REX_W, DecodeOnly;
  def MMX_MOVQ64rr_REV   : MMXI<0x7F, MRMDestReg, (outs VR64:$dst), (ins VR64:$src), "movq">, DecodeOnly;
  def MMX_MOVQ64mr  : MMXI<0x7F, MRMDestMem, (outs), (ins i64mem:$dst, VR64:$src), "movq">;
  def MMX_MOVNTQmr  : MMXI<0xE7, MRMDestMem, (outs), (ins i64mem:$dst, VR64:$src), "movntq">;
  def MMX_MOVQ2DQrr : MMXI<0xD6, MRMSrcReg, (outs VR128:$dst), (ins VR64:$src), "movq2dq">, XS;
  def MMX_MOVDQ2Qrr : MMXI<0xD6, MRMSrcReg, (outs VR64:$dst), (ins VR128:$src), "movdq2q">, XD;
  let Uses = [RDI], ImplicitStore = 8 in
  def MMX_MASKMOVQ64 : MMXI<0xF7, MRMSrcReg, (outs), (ins VR64:$src, VR64:$select), "maskmovq", ["$src", "$select"]>;
}

defm MMX_CVTPI2PS  : MMXUnary<0x2A, "cvtpi2ps", VR128>, Converts<v2i32, v2f32>, FalseDependency;
defm MMX_CVTPI2PD  : MMXUnary<0x2A, "cvtpi2pd", VR128>, PD, Converts<v2i32, v2f64>;
defm MMX_CVTTPS2PI : MMXUnary<0x2C, "cvttps2pi", VR64, VR128, f64mem>, Converts<v2f32, v2i32>;
defm MMX_CVTTPD2PI : MMXUnary<0x2C, "cvttpd2pi", VR64, VR128, f128mem>, PD, Converts<v2f64, v2i32>;
defm MMX_CVTPS2PI  : MMXUnary<0x2D, "cvtps2pi", VR64, VR128, f64mem>, Converts<v2f32, v2i32>;
defm MMX_CVTPD2PI  : MMXUnary<0x2D, "cvtpd2pi", VR64, VR128, f128mem>, PD, Converts<v2f64, v2i32>;

def MMX_EMMS : Bare<0x77, RawFrm, "emms">, TB, Requires<[HasMMX]>;
def FEMMS    : Bare<0x0E, RawFrm, "femms">, TB;
