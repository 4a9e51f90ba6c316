// The vector instructions that only AMD's processors have: SSE4A, FMA4 and XOP. None is selected.

//===--- SSE4A ---===//

let Predicates = [HasSSE4A], OpMap = 1 in {
  // A field of bits in the low 64, by its length and position.
  let Op = OpShift, Type = i64, Constraints = "$src1 = $dst" in {
    def EXTRQI : Ii8<0x78, MRM0r, (outs VR128:$dst), (ins VR128:$src1, u8imm:$length, u8imm:$position),
                     Asm<"extrq", ["$dst", "$length", "$position"]>.Text>, PD;
    def EXTRQ : I<0x79, MRMSrcReg, (outs VR128:$dst), (ins VR128:$src1, VR128:$src2),
                  Asm<"extrq", ["$dst", "$src2"]>.Text>, PD;
    def INSERTQI : Ii8<0x78, MRMSrcReg, (outs VR128:$dst), (ins VR128:$src1, VR128:$src2, u8imm:$length, u8imm:$position),
                       Asm<"insertq", ["$dst", "$src2", "$length", "$position"]>.Text>, XD;
    def INSERTQ : I<0x79, MRMSrcReg, (outs VR128:$dst), (ins VR128:$src1, VR128:$src2),
                    Asm<"insertq", ["$dst", "$src2"]>.Text>, XD;
  }
  foreach p = [ScalarSingle, ScalarDouble] in
    def MOVNT#p.Name : I<0x2B, MRMDestMem, (outs), (ins p.Mem:$dst, VR128:$src),
                         Asm<"movnt"#p.Suffix, ["$dst", "$src"]>.Text>, Moves, WithPrefix<p.Prefix>;
}

//===--- Three sources ---===//

class SourceClass<ValueType type> {
  RegisterClass RC = !if(!eq(type.nElem, 1), !cast<RegisterClass>("FR"#type.Size), Holding<type>.RC);
}

class FourOperands<int opcode, Format format, string name, ValueType type, DAGOperand second, DAGOperand third,
                   dag immediate = (ins)>
    : Ii8Reg<opcode, format, (outs SourceClass<type>.RC:$dst),
             !con((ins SourceClass<type>.RC:$src1, second:$src2, third:$src3), immediate),
             Asm<!tolower(name), !listconcat(["$dst", "$src1", "$src2", "$src3"],
                                             !if(!empty(immediate), []<string>, ["$imm"]))>.Text>,
      VVVV, VectorBits<type.Size> {
  let ignoresVEX_L = !eq(type.nElem, 1);
}

// W says which of the last two sources is in ModRM, so there are two forms with registers alone.
// Assemblers give the one whose W is `usualW`.
multiclass EitherInMemory<int opcode, string name, ValueType type, bit usualW, dag immediate = (ins)> {
  defvar RC = SourceClass<type>.RC;
  defvar Mem = Holding<type>.Mem;
  def rmr : FourOperands<opcode, MRMSrcMem, name, type, Mem, RC, immediate>;
  def rrm : FourOperands<opcode, MRMSrcMemOp4, name, type, RC, Mem, immediate>, REX_W;
  foreach w = [false, true] in
    let hasREX_W = w, isDecodeOnly = !ne(w, usualW) in
    def !if(!eq(w, usualW), "rrr", "rrr_REV")
        : FourOperands<opcode, !if(w, MRMSrcRegOp4, MRMSrcReg), name, type, RC, RC, immediate>;
}

//===--- FMA4 ---===//

multiclass Fused4Type<int opcode, string name, ValueType type> {
  defm NAME : EitherInMemory<opcode, name, type, true>, Computes<OpFMA, type>, Requires<[HasFMA4]>, VEX, TA, PD;
}
multiclass Fused4Packed<int opcode> {
  foreach form = [VexXMM, VexYMM] in {
    defm PS4#form.Suffix : Fused4Type<opcode, NAME#"PS", VectorOf<f32, form.Size>.VT>;
    defm PD4#form.Suffix : Fused4Type<!add(opcode, 1), NAME#"PD", VectorOf<f64, form.Size>.VT>;
  }
}
multiclass Fused4<int opcode> : Fused4Packed<opcode> {
  defm SS4 : Fused4Type<!add(opcode, 2), NAME#"SS", f32>;
  defm SD4 : Fused4Type<!add(opcode, 3), NAME#"SD", f64>;
}
defm VFMADDSUB : Fused4Packed<0x5C>;
defm VFMSUBADD : Fused4Packed<0x5E>;
defm VFMADD  : Fused4<0x68>;
defm VFMSUB  : Fused4<0x6C>;
defm VFNMADD : Fused4<0x78>;
defm VFNMSUB : Fused4<0x7C>;

//===--- XOP ---===//

multiclass XOPUnary<int opcode, Operation op, ValueType from, ValueType to = from, string name = ""> {
  defvar RC = SourceClass<from>.RC;
  defvar text = Asm<!tolower(!if(!empty(name), NAME, name)), ["$dst", "$src"]>.Text;
  let Op = op, Type = from, ResultType = to, VectorLength = !srl(from.Size, 8) in {
    def rr : I<opcode, MRMSrcReg, (outs RC:$dst), (ins RC:$src), text>, XOP, XOP9;
    def rm : I<opcode, MRMSrcMem, (outs RC:$dst), (ins Holding<from>.Mem:$src), text>, XOP, XOP9;
  }
}

// The product of the first two sources is added to the third.
multiclass MultiplyAccumulate<int opcode, ValueType from, ValueType to> {
  let Op = OpFMA, Type = from, ResultType = to, OperandTypes = (types to:$src3) in {
    def rr : FourOperands<opcode, MRMSrcReg, NAME, from, VR128, VR128>, XOP, XOP8;
    def rm : FourOperands<opcode, MRMSrcMem, NAME, from, i128mem, VR128>, XOP, XOP8;
  }
}

class XOPShiftForm<int opcode, Format format, string name, ValueType type, DAGOperand value, DAGOperand count>
    : I<opcode, format, (outs VR128:$dst), (ins value:$src, count:$count),
        Asm<!tolower(name), ["$dst", "$src", "$count"]>.Text>, Computes<OpShift, type>, XOP, XOP9, VVVV;

// Each lane has its own count, whose sign gives the direction.
multiclass XOPShift<int opcode, ValueType type> {
  def rr : XOPShiftForm<opcode, MRMSrcReg4VOp3, NAME, type, VR128, VR128>;
  def mr : XOPShiftForm<opcode, MRMSrcMem4VOp3, NAME, type, i128mem, VR128>;
  def rm : XOPShiftForm<opcode, MRMSrcMem, NAME, type, VR128, i128mem>, REX_W;
  def rr_REV : XOPShiftForm<opcode, MRMSrcReg, NAME, type, VR128, VR128>, REX_W, DecodeOnly;
}

multiclass XOPWithImmediate<int opcode, string mnemonic, Operation op, ValueType type, dag first, Operand last> {
  defvar text = Asm<!tolower(mnemonic), !if(!empty(first), ["$dst", "$src2", "$imm"], ["$dst", "$src1", "$src2", "$imm"])>.Text;
  let Op = op, Type = type, hasVVVV = !not(!empty(first)) in {
    def ri : Ii8<opcode, MRMSrcReg, (outs VR128:$dst), !con(first, (ins VR128:$src2, last:$imm)), text>, XOP, XOP8;
    def mi : Ii8<opcode, MRMSrcMem, (outs VR128:$dst), !con(first, (ins i128mem:$src2, last:$imm)), text>, XOP, XOP8;
  }
}

let Predicates = [HasXOP] in {
  foreach i = 0...3 in {
    defvar letter = !substr("BWDQ", i, 1);
    defvar type = VectorOf<PackedInts[i], 128>.VT;
    defm VPROT#letter : XOPShift<!add(0x90, i), type>;
    defm VPSHL#letter : XOPShift<!add(0x94, i), type>;
    defm VPSHA#letter : XOPShift<!add(0x98, i), type>;
    defm VPROT#letter  : XOPWithImmediate<!add(0xC0, i), "vprot"#letter, OpShift, type, (ins), u8imm>;
    defm VPCOM#letter  : XOPWithImmediate<!add(0xCC, i), "vpcom${imm}"#letter, OpCompare, type, (ins VR128:$src1), XOPCC>;
    defm VPCOMU#letter : XOPWithImmediate<!add(0xEC, i), "vpcom${imm}u"#letter, OpCompare, type, (ins VR128:$src1), XOPCC>;
  }

  // Signed and unsigned sums of neighbouring lanes.
  foreach u = ["", "U"] in {
    defvar row = !if(!empty(u), 0xC0, 0xD0);
    defm VPHADD#u#BW : XOPUnary<!add(row, 0x1), OpAdd, v16i8, v8i16>;
    defm VPHADD#u#BD : XOPUnary<!add(row, 0x2), OpAdd, v16i8, v4i32>;
    defm VPHADD#u#BQ : XOPUnary<!add(row, 0x3), OpAdd, v16i8, v2i64>;
    defm VPHADD#u#WD : XOPUnary<!add(row, 0x6), OpAdd, v8i16, v4i32>;
    defm VPHADD#u#WQ : XOPUnary<!add(row, 0x7), OpAdd, v8i16, v2i64>;
    defm VPHADD#u#DQ : XOPUnary<!add(row, 0xB), OpAdd, v4i32, v2i64>;
  }
  defm VPHSUBBW : XOPUnary<0xE1, OpSub, v16i8, v8i16>;
  defm VPHSUBWD : XOPUnary<0xE2, OpSub, v8i16, v4i32>;
  defm VPHSUBDQ : XOPUnary<0xE3, OpSub, v4i32, v2i64>;

  // With a second S, the sum saturates.
  foreach s = ["S", "SS"] in {
    defvar row = !if(!eq(s, "S"), 0x90, 0x80);
    defm VPMAC#s#WW  : MultiplyAccumulate<!add(row, 0x05), v8i16, v8i16>;
    defm VPMAC#s#WD  : MultiplyAccumulate<!add(row, 0x06), v8i16, v4i32>;
    defm VPMAC#s#DQL : MultiplyAccumulate<!add(row, 0x07), v4i32, v2i64>;
    defm VPMAC#s#DD  : MultiplyAccumulate<!add(row, 0x0E), v4i32, v4i32>;
    defm VPMAC#s#DQH : MultiplyAccumulate<!add(row, 0x0F), v4i32, v2i64>;
    defm VPMADC#s#WD : MultiplyAccumulate<!add(row, 0x26), v8i16, v4i32>;
  }

  foreach form = [VexXMM, VexYMM] in {
    defvar singles = VectorOf<f32, form.Size>.VT;
    defm VFRCZPS#form.Suffix : XOPUnary<0x80, OpArithmetic, singles, name = "vfrczps">;
    defm VFRCZPD#form.Suffix : XOPUnary<0x81, OpArithmetic, VectorOf<f64, form.Size>.VT, name = "vfrczpd">;
    defm VPCMOV#form.Suffix : EitherInMemory<0xA2, "vpcmov", singles, false>, Moves<OpSelect>, XOP, XOP8;
    defm VPERMIL2PS#form.Suffix : EitherInMemory<0x48, "vpermil2ps", singles, false, (ins u4imm:$imm)>, Moves<OpShuffle>, VEX, TA, PD;
    defm VPERMIL2PD#form.Suffix : EitherInMemory<0x49, "vpermil2pd", singles, false, (ins u4imm:$imm)>, Moves<OpShuffle>, VEX, TA, PD;
  }
  defm VFRCZSS : XOPUnary<0x82, OpArithmetic, f32>;
  defm VFRCZSD : XOPUnary<0x83, OpArithmetic, f64>;
  defm VPPERM : EitherInMemory<0xA3, "vpperm", v16i8, false>, Moves<OpShuffle>, XOP, XOP8;
}
