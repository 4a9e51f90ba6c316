// Shifts, rotations, bit tests and counts, BMI, BMI2 and TBM.

multiclass ShiftBy<Width w, int opcode, int n, string mnemonic, string name, dag count,
                   list<string> countText, ImmType immediate = NoImm> {
  defvar operands = !listconcat(["$dst"], countText);
  def NAME#"r"#name : WidthI<w, !add(opcode, w.Odd), Group<n>.Reg, (outs w.RC:$dst),
                             !con((ins w.RC:$src1), count), mnemonic, operands, immediate>, TwoAddress;
  def NAME#"m"#name : WidthI<w, !add(opcode, w.Odd), Group<n>.Mem, (outs),
                             !con((ins w.Mem:$dst), count), mnemonic, operands, immediate>, Updates;
}

multiclass Shift<int n, string mnemonic, list<Register> reads = []> {
  foreach w = AllWidths in let Defs = [EFLAGS], Op = OpShift, Type = w.VT in {
    let Uses = reads in {
      defm NAME#w.Size : ShiftBy<w, 0xC0, n, mnemonic, "i", (ins u8imm:$count), ["$count"], Imm8>;
      defm NAME#w.Size : ShiftBy<w, 0xD0, n, mnemonic, "1", (ins), []>;
    }
    let Uses = !listconcat([CL], reads) in
    defm NAME#w.Size : ShiftBy<w, 0xD2, n, mnemonic, "CL", (ins), ["%cl"]>;
  }
}
defm ROL : Shift<0, "rol">;
defm ROR : Shift<1, "ror">;
defm RCL : Shift<2, "rcl", [EFLAGS]>;
defm RCR : Shift<3, "rcr", [EFLAGS]>;
defm SHL : Shift<4, "shl">;
defm SHR : Shift<5, "shr">;
defm SAR : Shift<7, "sar">;

multiclass DoubleShiftBy<Width w, int opcode, string mnemonic, string name, dag count, string countText,
                         ImmType immediate = NoImm> {
  defvar operands = ["$dst", "$src2", countText];
  def NAME#"rr"#name : WidthI<w, opcode, MRMDestReg, (outs w.RC:$dst), !con((ins w.RC:$src1, w.RC:$src2), count),
                              mnemonic, operands, immediate>, TwoAddress;
  def NAME#"mr"#name : WidthI<w, opcode, MRMDestMem, (outs), !con((ins w.Mem:$dst, w.RC:$src2), count),
                              mnemonic, operands, immediate>, Updates;
}

multiclass DoubleShift<int opcode, string mnemonic> {
  foreach w = WideWidths in let Defs = [EFLAGS], Op = OpShift, Type = w.VT in {
    defm NAME#w.Size : DoubleShiftBy<w, opcode, mnemonic, "i8", (ins u8imm:$count), "$count", Imm8>;
    let Uses = [CL] in
    defm NAME#w.Size : DoubleShiftBy<w, !add(opcode, 1), mnemonic, "CL", (ins), "%cl">;
  }
}
defm SHLD : DoubleShift<0xA4, "shld">, TB;
defm SHRD : DoubleShift<0xAC, "shrd">, TB;

multiclass BitTestForms<Width w, int opcode, int n, string mnemonic, bit writes> {
  defvar result = !if(writes, (outs w.RC:$dst), (outs));
  // With memory, a bit number in a register reaches beyond the operand.
  def rr  : ALU<w, opcode, MRMDestReg, result, (ins w.RC:$src1, w.RC:$src2), mnemonic>, NotMemoryFoldable;
  def ri8 : ALU<w, 0xBA, Group<n>.Reg, result, (ins w.RC:$src1, u8imm:$src2), mnemonic, Imm8>;
  let mayLoad = true, mayStore = writes in {
    def mr  : ALU<w, opcode, MRMDestMem, (outs), (ins w.Mem:$src1, w.RC:$src2), mnemonic>;
    def mi8 : ALU<w, 0xBA, Group<n>.Mem, (outs), (ins w.Mem:$src1, u8imm:$src2), mnemonic, Imm8>;
  }
}
foreach w = WideWidths in {
  defm BT#w.Size  : BitTestForms<w, 0xA3, 4, "bt", false>, TB, Computes<OpCompare, w.VT>;
  defm BTS#w.Size : BitTestForms<w, 0xAB, 5, "bts", true>, TB, Computes<OpLogic, w.VT>;
  defm BTR#w.Size : BitTestForms<w, 0xB3, 6, "btr", true>, TB, Computes<OpLogic, w.VT>;
  defm BTC#w.Size : BitTestForms<w, 0xBB, 7, "btc", true>, TB, Computes<OpLogic, w.VT>;
}

multiclass CountBits<Width w, int opcode, string mnemonic> {
  let Defs = [EFLAGS], Op = OpArithmetic, Type = w.VT, hasFalseDependency = true in {
    def rr : WidthI<w, opcode, MRMSrcReg, (outs w.RC:$dst), (ins w.RC:$src), mnemonic, ["$dst", "$src"]>, TB;
    def rm : WidthI<w, opcode, MRMSrcMem, (outs w.RC:$dst), (ins w.Mem:$src), mnemonic, ["$dst", "$src"]>, TB;
  }
}
foreach w = WideWidths in {
  defm BSF#w.Size    : CountBits<w, 0xBC, "bsf">;
  defm BSR#w.Size    : CountBits<w, 0xBD, "bsr">;
  defm POPCNT#w.Size : CountBits<w, 0xB8, "popcnt">, XS, Requires<[HasPOPCNT]>;
  defm TZCNT#w.Size  : CountBits<w, 0xBC, "tzcnt">, XS, Requires<[HasBMI]>;
  defm LZCNT#w.Size  : CountBits<w, 0xBD, "lzcnt">, XS, Requires<[HasLZCNT]>;
  def BSWAP#w.Size#"r" : WidthI<w, 0xC8, AddRegFrm, (outs w.RC:$dst), (ins w.RC:$src1), "bswap", ["$dst"]>,
                         TB, TwoAddress, Computes<OpArithmetic, w.VT>;
}

// dst = f(src1, src2), where src2 may be in memory.
multiclass ThreeOperand<Width w, int opcode, string mnemonic> {
  defvar operands = ["$dst", "$src1", "$src2"];
  def rr : WidthI<w, opcode, MRMSrcReg, (outs w.RC:$dst), (ins w.RC:$src1, w.RC:$src2), mnemonic, operands>,
           T8, VEX_4V, Computes<OpLogic, w.VT>;
  def rm : WidthI<w, opcode, MRMSrcMem, (outs w.RC:$dst), (ins w.RC:$src1, w.Mem:$src2), mnemonic, operands>,
           T8, VEX_4V, Computes<OpLogic, w.VT>;
}

// dst = f(src1, src2), where src1 may be in memory and src2 is a count.
multiclass Counted<Width w, int opcode, string mnemonic> {
  defvar operands = ["$dst", "$src1", "$src2"];
  def rr : WidthI<w, opcode, MRMSrcReg4VOp3, (outs w.RC:$dst), (ins w.RC:$src1, w.RC:$src2), mnemonic, operands>,
           T8, VEX_4V, Computes<OpShift, w.VT>;
  def rm : WidthI<w, opcode, MRMSrcMem4VOp3, (outs w.RC:$dst), (ins w.Mem:$src1, w.RC:$src2), mnemonic, operands>,
           T8, VEX_4V, Computes<OpShift, w.VT>;
}

// dst = f(src), on the lowest set or clear bit.
multiclass LowestBit<Width w, int opcode, int n, string mnemonic> {
  let Defs = [EFLAGS], hasVVVV = true, Op = OpLogic, Type = w.VT in {
    def rr : WidthI<w, opcode, Group<n>.Reg, (outs w.RC:$dst), (ins w.RC:$src), mnemonic, ["$dst", "$src"]>;
    def rm : WidthI<w, opcode, Group<n>.Mem, (outs w.RC:$dst), (ins w.Mem:$src), mnemonic, ["$dst", "$src"]>;
  }
}

multiclass CountedByImmediate<Width w, int opcode, string mnemonic, Operand immediate, ImmType size> {
  defvar operands = ["$dst", "$src1", "$src2"];
  def ri : WidthI<w, opcode, MRMSrcReg, (outs w.RC:$dst), (ins w.RC:$src1, immediate:$src2), mnemonic,
                  operands, size>, Computes<OpShift, w.VT>;
  def mi : WidthI<w, opcode, MRMSrcMem, (outs w.RC:$dst), (ins w.Mem:$src1, immediate:$src2), mnemonic,
                  operands, size>, Computes<OpShift, w.VT>;
}

multiclass MultiplyWithoutFlags<Width w> {
  defvar operands = ["$high", "$low", "$src"];
  let Uses = [w.High] in {
    def rr : WidthI<w, 0xF6, MRMSrcReg, (outs w.RC:$high, w.RC:$low), (ins w.RC:$src), "mulx", operands>;
    def rm : WidthI<w, 0xF6, MRMSrcMem, (outs w.RC:$high, w.RC:$low), (ins w.Mem:$src), "mulx", operands>;
  }
}

foreach w = LongWidths in {
  let Predicates = [HasBMI] in {
    let Defs = [EFLAGS] in {
      defm ANDN#w.Size  : ThreeOperand<w, 0xF2, "andn">;
      defm BEXTR#w.Size : Counted<w, 0xF7, "bextr">;
    }
    defm BLSR#w.Size   : LowestBit<w, 0xF3, 1, "blsr">, T8, VEX;
    defm BLSMSK#w.Size : LowestBit<w, 0xF3, 2, "blsmsk">, T8, VEX;
    defm BLSI#w.Size   : LowestBit<w, 0xF3, 3, "blsi">, T8, VEX;
  }
  let Predicates = [HasBMI2] in {
    let Defs = [EFLAGS] in
    defm BZHI#w.Size : Counted<w, 0xF5, "bzhi">;
    defm SHLX#w.Size : Counted<w, 0xF7, "shlx">, PD;
    defm SARX#w.Size : Counted<w, 0xF7, "sarx">, XS;
    defm SHRX#w.Size : Counted<w, 0xF7, "shrx">, XD;
    defm RORX#w.Size : CountedByImmediate<w, 0xF0, "rorx", u8imm, Imm8>, TA, XD, VEX;
    defm PDEP#w.Size : ThreeOperand<w, 0xF5, "pdep">, XD;
    defm PEXT#w.Size : ThreeOperand<w, 0xF5, "pext">, XS;
    defm MULX#w.Size : MultiplyWithoutFlags<w>, T8, XD, VEX_4V, Computes<OpMul, w.VT>;
  }
  let Predicates = [HasTBM] in {
    let Defs = [EFLAGS] in
    defm BEXTRI#w.Size  : CountedByImmediate<w, 0x10, "bextr", w.Imm, Imm32>, XOPA, XOP;
    defm BLCFILL#w.Size : LowestBit<w, 0x01, 1, "blcfill">, XOP9, XOP;
    defm BLSFILL#w.Size : LowestBit<w, 0x01, 2, "blsfill">, XOP9, XOP;
    defm BLCS#w.Size    : LowestBit<w, 0x01, 3, "blcs">, XOP9, XOP;
    defm TZMSK#w.Size   : LowestBit<w, 0x01, 4, "tzmsk">, XOP9, XOP;
    defm BLCIC#w.Size   : LowestBit<w, 0x01, 5, "blcic">, XOP9, XOP;
    defm BLSIC#w.Size   : LowestBit<w, 0x01, 6, "blsic">, XOP9, XOP;
    defm T1MSKC#w.Size  : LowestBit<w, 0x01, 7, "t1mskc">, XOP9, XOP;
    defm BLCMSK#w.Size  : LowestBit<w, 0x02, 1, "blcmsk">, XOP9, XOP;
    defm BLCI#w.Size    : LowestBit<w, 0x02, 6, "blci">, XOP9, XOP;
  }
}
