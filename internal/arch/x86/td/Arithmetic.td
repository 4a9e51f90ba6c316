// Integer arithmetic and logic.

class ALU<Width w, int opcode, Format form, dag results, dag inputs, string mnemonic,
          ImmType immediate = NoImm>
    : WidthI<w, opcode, form, results, inputs, mnemonic, ["$src1", "$src2"], immediate> {
  let Constraints = !if(!empty(results), "", "$src1 = $dst");
  let Defs = [EFLAGS];
}

// The eight operations whose number `n` is both bits 3 to 5 of their opcodes and
// their extension in the immediate group.
multiclass ALUForms<Width w, int n, string mnemonic, bit writes, bit commutes, bit zeroes,
                    list<Register> reads> {
  defvar base = !add(!shl(n, 3), w.Odd);
  defvar group = Group<n>;
  defvar result = !if(writes, (outs w.RC:$dst), (outs));
  let Uses = reads in {
    let isCommutable = commutes, isZeroIdiom = zeroes in {
      def rr : ALU<w, base, MRMDestReg, result, (ins w.RC:$src1, w.RC:$src2), mnemonic>;
      def rr_REV : ALU<w, !add(base, 2), MRMSrcReg, result, (ins w.RC:$src1, w.RC:$src2), mnemonic>,
                   DecodeOnly;
    }
    def rm : ALU<w, !add(base, 2), MRMSrcMem, result, (ins w.RC:$src1, w.Mem:$src2), mnemonic>;
    let AccumulatorOpcode = !add(base, 4) in
    def NAME#"r"#w.ImmName : ALU<w, !add(0x80, w.Odd), group.Reg, result,
                                 (ins w.RC:$src1, w.Imm:$src2), mnemonic, w.ImmT>;
    if w.Odd then
      def ri8 : ALU<w, 0x83, group.Reg, result, (ins w.RC:$src1, w.Imm8:$src2), mnemonic, Imm8>;

    let mayLoad = true, mayStore = writes in {
      def mr : ALU<w, base, MRMDestMem, (outs), (ins w.Mem:$src1, w.RC:$src2), mnemonic>;
      def NAME#"m"#w.ImmName : ALU<w, !add(0x80, w.Odd), group.Mem, (outs),
                                   (ins w.Mem:$src1, w.Imm:$src2), mnemonic, w.ImmT>;
      if w.Odd then
        def mi8 : ALU<w, 0x83, group.Mem, (outs), (ins w.Mem:$src1, w.Imm8:$src2), mnemonic, Imm8>;
    }
  }
  let Uses = !listconcat([w.Accumulator], reads), Defs = !if(writes, [w.Accumulator, EFLAGS], [EFLAGS]) in
  def NAME#"i"#!mul(w.ImmT.Bytes, 8) : WidthI<w, !add(base, 4), RawFrm, (outs), (ins w.Imm:$src),
                                              mnemonic, [w.AccumulatorName, "$src"], w.ImmT>;
}

multiclass ALUOp<int n, string mnemonic, Operation op, bit writes = true, bit commutes = false,
                 bit zeroes = false, list<Register> reads = []> {
  foreach w = AllWidths in
    defm NAME#w.Size : ALUForms<w, n, mnemonic, writes, commutes, zeroes, reads>, Computes<op, w.VT>;
}

defm ADD : ALUOp<0, "add", OpAdd, commutes = true>;
defm OR  : ALUOp<1, "or", OpLogic, commutes = true>;
defm ADC : ALUOp<2, "adc", OpAdd, commutes = true, reads = [EFLAGS]>;
defm SBB : ALUOp<3, "sbb", OpSub, reads = [EFLAGS]>;
defm AND : ALUOp<4, "and", OpLogic, commutes = true>;
defm SUB : ALUOp<5, "sub", OpSub, zeroes = true>;
defm XOR : ALUOp<6, "xor", OpLogic, commutes = true, zeroes = true>;
defm CMP : ALUOp<7, "cmp", OpCompare, writes = false>;

multiclass Test<Width w> {
  defvar group = !add(0xF6, w.Odd);
  def rr : ALU<w, !add(0x84, w.Odd), MRMDestReg, (outs), (ins w.RC:$src1, w.RC:$src2), "test">, Commutable;
  def mr : ALU<w, !add(0x84, w.Odd), MRMDestMem, (outs), (ins w.Mem:$src1, w.RC:$src2), "test">, Loads;
  let AccumulatorOpcode = !add(0xA8, w.Odd) in
  def NAME#"r"#w.ImmName : ALU<w, group, MRM0r, (outs), (ins w.RC:$src1, w.Imm:$src2), "test", w.ImmT>;
  def NAME#"m"#w.ImmName : ALU<w, group, MRM0m, (outs), (ins w.Mem:$src1, w.Imm:$src2), "test", w.ImmT>;
  let Uses = [w.Accumulator], Defs = [EFLAGS] in
  def NAME#"i"#!mul(w.ImmT.Bytes, 8) : WidthI<w, !add(0xA8, w.Odd), RawFrm, (outs), (ins w.Imm:$src),
                                              "test", [w.AccumulatorName, "$src"], w.ImmT>;
}
foreach w = AllWidths in defm TEST#w.Size : Test<w>, Computes<OpCompare, w.VT>;

multiclass UnaryOp<int opcode, int n, string mnemonic, Operation op, list<Register> changes = [EFLAGS]> {
  foreach w = AllWidths in let Defs = changes in {
    def NAME#w.Size#"r" : WidthI<w, !add(opcode, w.Odd), Group<n>.Reg, (outs w.RC:$dst), (ins w.RC:$src1),
                                 mnemonic, ["$dst"]>, TwoAddress, Computes<op, w.VT>;
    def NAME#w.Size#"m" : WidthI<w, !add(opcode, w.Odd), Group<n>.Mem, (outs), (ins w.Mem:$dst),
                                 mnemonic, ["$dst"]>, Updates, Computes<op, w.VT>;
  }
}
defm INC : UnaryOp<0xFE, 0, "inc", OpAdd>;
defm DEC : UnaryOp<0xFE, 1, "dec", OpSub>;
defm NOT : UnaryOp<0xF6, 2, "not", OpLogic, []>;
defm NEG : UnaryOp<0xF6, 3, "neg", OpSub>;

// Products and dividends of twice the width, in the accumulator and the register above it.
multiclass DoubleWidthOp<int n, string mnemonic, Operation op> {
  foreach w = AllWidths in {
    defvar pair = !if(w.Odd, [w.Accumulator, w.High], [AX]);
    let Uses = !if(!eq(op, OpDiv), pair, [w.Accumulator]), Defs = !listconcat(pair, [EFLAGS]) in {
      def NAME#w.Size#"r" : WidthI<w, !add(0xF6, w.Odd), Group<n>.Reg, (outs), (ins w.RC:$src),
                                   mnemonic, ["$src"]>, Computes<op, w.VT>;
      def NAME#w.Size#"m" : WidthI<w, !add(0xF6, w.Odd), Group<n>.Mem, (outs), (ins w.Mem:$src),
                                   mnemonic, ["$src"]>, Computes<op, w.VT>;
    }
  }
}
defm MUL  : DoubleWidthOp<4, "mul", OpMul>;
defm IMUL : DoubleWidthOp<5, "imul", OpMul>;
defm DIV  : DoubleWidthOp<6, "div", OpDiv>;
defm IDIV : DoubleWidthOp<7, "idiv", OpDiv>;

// dst = f(dst, src), from a register or from memory.
multiclass WithRM<Width w, int opcode, string mnemonic> {
  def rr : ALU<w, opcode, MRMSrcReg, (outs w.RC:$dst), (ins w.RC:$src1, w.RC:$src2), mnemonic>, Commutable;
  def rm : ALU<w, opcode, MRMSrcMem, (outs w.RC:$dst), (ins w.RC:$src1, w.Mem:$src2), mnemonic>;
}

multiclass MultiplyByImmediate<Width w, int opcode, string name, Operand immediate, ImmType size> {
  defvar operands = ["$dst", "$src1", "$src2"];
  let Defs = [EFLAGS] in {
    def NAME#"rr"#name : WidthI<w, opcode, MRMSrcReg, (outs w.RC:$dst), (ins w.RC:$src1, immediate:$src2),
                                "imul", operands, size>;
    def NAME#"rm"#name : WidthI<w, opcode, MRMSrcMem, (outs w.RC:$dst), (ins w.Mem:$src1, immediate:$src2),
                                "imul", operands, size>;
  }
}

foreach w = WideWidths in {
  defm IMUL#w.Size : WithRM<w, 0xAF, "imul">, TB, Computes<OpMul, w.VT>;
  defm IMUL#w.Size : MultiplyByImmediate<w, 0x69, w.ImmName, w.Imm, w.ImmT>, Computes<OpMul, w.VT>;
  defm IMUL#w.Size : MultiplyByImmediate<w, 0x6B, "i8", w.Imm8, Imm8>, Computes<OpMul, w.VT>;
}

foreach w = LongWidths in let Uses = [EFLAGS] in {
  defm ADCX#w.Size : WithRM<w, 0xF6, "adcx">, T8, PD, Computes<OpAdd, w.VT>, Requires<[HasADX]>;
  defm ADOX#w.Size : WithRM<w, 0xF6, "adox">, T8, XS, Computes<OpAdd, w.VT>, Requires<[HasADX]>;
}

class Lea<Width w> : WidthI<w, 0x8D, MRMSrcMem, (outs w.RC:$dst), (ins anymem:$src), "lea", ["$dst", "$src"]>,
                     Computes<OpAddress, w.VT>;
def LEA64_16r : Lea<Word>;
def LEA64_32r : Lea<DWord>;
def LEA64r    : Lea<QWord>;

// Sign extension of the accumulator, into itself or into the register above it.
class SignExtend<int opcode, Width w, string mnemonic, Register from, Register to>
    : I<opcode, RawFrm, (outs), (ins), mnemonic>, OfWidth<w>,
      Computes<OpExtend, !cast<ValueType>("i"#from.Size)> {
  let Uses = [from];
  let Defs = [to];
}
def CBW  : SignExtend<0x98, Word, "{cbtw|cbw}", AL, AX>;
def CWDE : SignExtend<0x98, DWord, "{cwtl|cwde}", AX, EAX>;
def CDQE : SignExtend<0x98, QWord, "{cltq|cdqe}", EAX, RAX>;
def CWD  : SignExtend<0x99, Word, "{cwtd|cwd}", AX, DX>;
def CDQ  : SignExtend<0x99, DWord, "{cltd|cdq}", EAX, EDX>;
def CQO  : SignExtend<0x99, QWord, "{cqto|cqo}", RAX, RDX>;

multiclass Crc32<Width result, Width w> {
  defvar text = Asm<"crc32"#w.Suffix, ["$dst", "$src2"]>.Text;
  let Constraints = "$src1 = $dst", OpSize = w.Size, hasREX_W = !eq(result.Size, 64) in {
    def NAME#"r"#w.Size : I<!add(0xF0, w.Odd), MRMSrcReg, (outs result.RC:$dst),
                            (ins result.RC:$src1, w.RC:$src2), text>;
    def NAME#"m"#w.Size : I<!add(0xF0, w.Odd), MRMSrcMem, (outs result.RC:$dst),
                            (ins result.RC:$src1, w.Mem:$src2), text>;
  }
}
let Predicates = [HasCRC32] in {
  foreach w = [Byte, Word, DWord] in defm CRC32r32 : Crc32<DWord, w>, T8, XD, Computes<OpArithmetic, w.VT>;
  foreach w = [Byte, QWord] in defm CRC32r64 : Crc32<QWord, w>, T8, XD, Computes<OpArithmetic, w.VT>;
}
