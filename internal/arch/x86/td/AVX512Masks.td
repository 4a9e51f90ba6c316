// Instructions on the mask registers, and moves between masks and vectors.

// `basic` is what most instructions of that width need, and `extra` what kadd and ktest need.
class MaskWidth<string letter, int lanes, Predicate basic, Predicate extra> {
  string Letter = letter;
  int Count = lanes;
  RegisterClass RC = !cast<RegisterClass>("VK"#lanes);
  Predicate Basic = basic;
  Predicate Extra = extra;
}
defvar MaskWidths = [MaskWidth<"B", 8, HasDQI, HasDQI>, MaskWidth<"W", 16, HasAVX512, HasDQI>,
                     MaskWidth<"D", 32, HasBWI, HasBWI>, MaskWidth<"Q", 64, HasBWI, HasBWI>];

class MaskInst<int opcode, Format format, string stem, MaskWidth w, dag results, dag inputs,
               list<string> operands, ImmType immediate = NoImm>
    : X86Inst<opcode, format, immediate, results, inputs, Asm<!tolower(stem#w.Letter), operands>.Text>,
      VEX {
  let Predicates = [w.Basic];
  let OpMap = 1;
  let OpPrefix = !if(!or(!eq(w.Count, 8), !eq(w.Count, 32)), 0x66, 0);
  let hasREX_W = !ge(w.Count, 32);
}
class MaskBinary<int opcode, string stem, MaskWidth w>
    : MaskInst<opcode, MRMSrcReg, stem, w, (outs w.RC:$dst), (ins w.RC:$src1, w.RC:$src2),
               ["$dst", "$src1", "$src2"]>, VVVV, VEX_L {
  let Op = OpLogic;
}
class MaskUnary<int opcode, Format format, string stem, MaskWidth w, RegisterClass to, DAGOperand from>
    : MaskInst<opcode, format, stem, w, (outs to:$dst), (ins from:$src), ["$dst", "$src"]> {
  let Op = OpMove;
}
class MaskTest<int opcode, string stem, MaskWidth w>
    : MaskInst<opcode, MRMSrcReg, stem, w, (outs), (ins w.RC:$src1, w.RC:$src2), ["$src1", "$src2"]>,
      Moves<OpCompare> {
  let Defs = [EFLAGS];
}
class MaskShift<int opcode, string stem, MaskWidth w>
    : MaskInst<!add(opcode, !ge(w.Count, 32)), MRMSrcReg, stem, w, (outs w.RC:$dst), (ins w.RC:$src, u8imm:$imm),
               ["$dst", "$src", "$imm"], Imm8>, Moves<OpShuffle>, TA, PD, WiderOfPair<!cast<ValueType>("i"#w.Count)>;

foreach w = MaskWidths in {
  def KAND#w.Letter#kk  : MaskBinary<0x41, "kand", w>, Commutable;
  def KANDN#w.Letter#kk : MaskBinary<0x42, "kandn", w>, ZeroIdiom;
  def KOR#w.Letter#kk   : MaskBinary<0x45, "kor", w>, Commutable;
  def KXNOR#w.Letter#kk : MaskBinary<0x46, "kxnor", w>, Commutable, ZeroIdiom;
  def KXOR#w.Letter#kk  : MaskBinary<0x47, "kxor", w>, Commutable, ZeroIdiom;
  def KADD#w.Letter#kk  : MaskBinary<0x4A, "kadd", w>, Commutable, Requires<[w.Extra]>,
                          Computes<OpAdd, !cast<ValueType>("i"#w.Count)>;
  def KNOT#w.Letter#kk  : MaskUnary<0x44, MRMSrcReg, "knot", w, w.RC, w.RC>, Moves<OpLogic>;
  def KORTEST#w.Letter#kk : MaskTest<0x98, "kortest", w>;
  def KTEST#w.Letter#kk   : MaskTest<0x99, "ktest", w>, Requires<[w.Extra]>;
  def KSHIFTR#w.Letter#ki : MaskShift<0x30, "kshiftr", w>;
  def KSHIFTL#w.Letter#ki : MaskShift<0x32, "kshiftl", w>;

  defvar Mem = MemoryOf<w.Count>.Mem;
  def KMOV#w.Letter#kk : MaskUnary<0x90, MRMSrcReg, "kmov", w, w.RC, w.RC>;
  def KMOV#w.Letter#km : MaskUnary<0x90, MRMSrcMem, "kmov", w, w.RC, Mem>;
  def KMOV#w.Letter#mk : MaskInst<0x91, MRMDestMem, "kmov", w, (outs), (ins Mem:$dst, w.RC:$src), ["$dst", "$src"]>, Moves;
  defvar General = !if(!eq(w.Count, 64), GR64, GR32);
  let OpPrefix = !cond(!eq(w.Count, 8): 0x66, !eq(w.Count, 16): 0, true: 0xF2), hasREX_W = !eq(w.Count, 64) in {
    def KMOV#w.Letter#kr : MaskUnary<0x92, MRMSrcReg, "kmov", w, w.RC, General>;
    def KMOV#w.Letter#rk : MaskUnary<0x93, MRMSrcReg, "kmov", w, General, w.RC>;
  }
}

// Two masks side by side.
foreach i = 0...2 in {
  defvar half = MaskWidths[i];
  defvar whole = MaskWidths[!add(i, 1)];
  let OpPrefix = !if(!eq(i, 0), 0x66, 0), hasREX_W = !eq(i, 2) in
  def KUNPCK#half.Letter#whole.Letter#kk : MaskInst<0x4B, MRMSrcReg, "kunpck"#half.Letter, whole, (outs whole.RC:$dst),
      (ins half.RC:$src1, half.RC:$src2), ["$dst", "$src1", "$src2"]>, Moves<OpShuffle>, VVVV, VEX_L;
}

multiclass MaskTransfer<int opcode, string mnemonic, Operation op, ValueType from, ValueType to> {
  defm NAME : Inward<opcode, !tolower(mnemonic), One, op, Signature<from, to>, [FromRegister], [NoMask]>, T8, XS;
}
foreach size = From128 in {
  defvar suffix = WidthName<size>.Suffix;
  // A bit fills each lane, or each lane gives its sign.
  foreach lane = IntegerLanes in {
    defvar row = !if(lane.IsSmall, 0x28, 0x38);
    defvar vector = VectorOf<lane.VT, size>.VT;
    defvar mask = Lanes<i1, vector.nElem>.VT;
    defvar feature = !if(lane.IsSmall, HasBWI, HasDQI);
    defm VPMOVM2#lane.Letter#suffix : MaskTransfer<row, "vpmovm2"#lane.Letter, OpShuffle, mask, vector>,
        AtWidth<size, feature>, WiderOfPair<lane.VT>;
    defm VPMOV#lane.Letter#"2M"#suffix : MaskTransfer<!add(row, 1), "vpmov"#lane.Letter#"2m", OpShuffle, vector, mask>,
        AtWidth<size, feature>, WiderOfPair<lane.VT>;
  }
  defm VPBROADCASTMB2Q#suffix : MaskTransfer<0x2A, "vpbroadcastmb2q", OpBroadcast, v8i1, VectorOf<i64, size>.VT>,
      AtWidth<size, HasCDI>, W1;
  defm VPBROADCASTMW2D#suffix : MaskTransfer<0x3A, "vpbroadcastmw2d", OpBroadcast, v16i1, VectorOf<i32, size>.VT>,
      AtWidth<size, HasCDI>, W0;
}
