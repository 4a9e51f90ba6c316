// Scalar SSE arithmetic and its VEX forms. Each works on lane 0. The other lanes
// of the result come from the first input.

class ScalarPrecision<string letter, ValueType type, int prefix, Predicate sse> {
  string Suffix = "s"#letter;
  string Name = !toupper(Suffix);
  ValueType VT = type;
  RegisterClass RC = !cast<RegisterClass>("FR"#type.Size);
  X86MemOperand Mem = !cast<X86MemOperand>("f"#type.Size#"mem");
  int Prefix = prefix;
  Predicate SSE = sse;
  int IsDouble = !if(!eq(type.Size, 64), 1, 0);
}
def ScalarSingle : ScalarPrecision<"s", f32, 0xF3, UseSSE1>;
def ScalarDouble : ScalarPrecision<"d", f64, 0xF2, UseSSE2>;

// What an SSE form and its VEX form differ in.
class ScalarEncoding<bit vex> {
  bit IsVEX = vex;
  string Name = !if(vex, "V", "");
  string Letter = !tolower(Name);
}
def ScalarSSE : ScalarEncoding<false>;
def ScalarVEX : ScalarEncoding<true>;

class ScalarI<ScalarEncoding e, ScalarPrecision p, int opcode, Format form, dag results, dag inputs,
              string mnemonic, list<string> operands, ImmType immediate = NoImm>
    : X86Inst<opcode, form, immediate, results, inputs, Asm<e.Letter#mnemonic, operands>.Text>, TB,
      WithPrefix<p.Prefix>, Requires<[!if(e.IsVEX, HasAVX, p.SSE)]> {
  let OpEnc = !if(e.IsVEX, "VEX", "legacy");
  let ignoresVEX_L = e.IsVEX;
  let ignoresW = e.IsVEX;
}

// dst = f(src1, src2). SSE ties src1 to dst, and VEX gives it a field.
class ScalarMerging<ScalarEncoding e, ScalarPrecision p, int opcode, Format form, RegisterClass rc,
                    DAGOperand source, string mnemonic, dag immediate = (ins)>
    : ScalarI<e, p, opcode, form, (outs rc:$dst), !con((ins rc:$src1, source:$src2), immediate), mnemonic,
              !listconcat(!if(e.IsVEX, ["$dst", "$src1", "$src2"], ["$dst", "$src2"]),
                          !if(!empty(immediate), []<string>, ["$imm"])),
              !if(!empty(immediate), NoImm, Imm8)> {
  let Constraints = !if(e.IsVEX, "", "$src1 = $dst");
  let hasVVVV = e.IsVEX;
}

multiclass ScalarBinary<ScalarEncoding e, ScalarPrecision p, int opcode, string mnemonic, Operation op,
                        bit commutes = false> {
  let Op = op, Type = p.VT in {
    let isCommutable = commutes in
    def rr : ScalarMerging<e, p, opcode, MRMSrcReg, p.RC, p.RC, mnemonic#p.Suffix>;
    def rm : ScalarMerging<e, p, opcode, MRMSrcMem, p.RC, p.Mem, mnemonic#p.Suffix>;
  }
}

// dst = f(src). The SSE form leaves out the input that only supplies the other
// lanes, and its _Int twin has it. The VEX form always has it.
multiclass ScalarUnaryForm<ScalarEncoding e, ScalarPrecision p, int opcode, Format form, RegisterClass rc,
                           DAGOperand source, string mnemonic, dag immediate = (ins)> {
  if e.IsVEX then
    def "" : ScalarMerging<e, p, opcode, form, rc, source, mnemonic, immediate>;
  else {
    def "" : ScalarI<e, p, opcode, form, (outs rc:$dst), !con((ins source:$src), immediate), mnemonic,
                     !if(!empty(immediate), ["$dst", "$src"], ["$dst", "$src", "$imm"]),
                     !if(!empty(immediate), NoImm, Imm8)>, FalseDependency;
    def _Int : ScalarMerging<e, p, opcode, form, rc, source, mnemonic, immediate>, CodeGenOnly;
  }
}

multiclass ScalarUnary<ScalarEncoding e, ScalarPrecision p, int opcode, string mnemonic, Operation op> {
  defm r : ScalarUnaryForm<e, p, opcode, MRMSrcReg, p.RC, p.RC, mnemonic#p.Suffix>, Computes<op, p.VT>;
  defm m : ScalarUnaryForm<e, p, opcode, MRMSrcMem, p.RC, p.Mem, mnemonic#p.Suffix>, Computes<op, p.VT>;
}

multiclass ScalarMove<ScalarEncoding e, ScalarPrecision p> {
  defvar mnemonic = "mov"#p.Suffix;
  def rm : ScalarI<e, p, 0x10, MRMSrcMem, (outs p.RC:$dst), (ins p.Mem:$src), mnemonic, ["$dst", "$src"]>, Moves;
  def mr : ScalarI<e, p, 0x11, MRMDestMem, (outs), (ins p.Mem:$dst, p.RC:$src), mnemonic, ["$dst", "$src"]>, Moves;
  let Op = OpShuffle, isMemoryFoldable = false in {
    def rr : ScalarMerging<e, p, 0x10, MRMSrcReg, VR128, VR128, mnemonic>;
    def rr_REV : ScalarMerging<e, p, 0x11, MRMDestReg, VR128, VR128, mnemonic>, DecodeOnly;
  }
}

multiclass ScalarCompareToFlags<ScalarEncoding e, ScalarPrecision p, int opcode, string mnemonic> {
  let Defs = [EFLAGS], OpPrefix = !if(p.IsDouble, 0x66, 0), Op = OpCompare, Type = p.VT in {
    def rr : ScalarI<e, p, opcode, MRMSrcReg, (outs), (ins p.RC:$src1, p.RC:$src2), mnemonic#p.Suffix,
                     ["$src1", "$src2"]>;
    def rm : ScalarI<e, p, opcode, MRMSrcMem, (outs), (ins p.RC:$src1, p.Mem:$src2), mnemonic#p.Suffix,
                     ["$src1", "$src2"]>;
  }
}

multiclass ScalarCompareToMask<ScalarEncoding e, ScalarPrecision p> {
  defvar predicate = (ins !if(e.IsVEX, AVXCC, SSECC):$imm);
  let Op = OpCompare, Type = p.VT in {
    def rri : ScalarMerging<e, p, 0xC2, MRMSrcReg, p.RC, p.RC, "cmp${imm}"#p.Suffix, predicate>;
    def rmi : ScalarMerging<e, p, 0xC2, MRMSrcMem, p.RC, p.Mem, "cmp${imm}"#p.Suffix, predicate>;
  }
}

multiclass ScalarRound<ScalarEncoding e, ScalarPrecision p> {
  defvar opcode = !add(0x0A, p.IsDouble);
  let OpMap = 3, OpPrefix = 0x66, Predicates = [!if(e.IsVEX, HasAVX, UseSSE41)], Op = OpArithmetic, Type = p.VT in {
    defm ri : ScalarUnaryForm<e, p, opcode, MRMSrcReg, p.RC, p.RC, "round"#p.Suffix, (ins u8imm:$imm)>;
    defm mi : ScalarUnaryForm<e, p, opcode, MRMSrcMem, p.RC, p.Mem, "round"#p.Suffix, (ins u8imm:$imm)>;
  }
}

multiclass ScalarResize<ScalarEncoding e, ScalarPrecision from, ScalarPrecision to> {
  defvar mnemonic = "cvt"#from.Suffix#"2"#to.Suffix;
  let Predicates = [!if(e.IsVEX, HasAVX, UseSSE2)] in {
    defm rr : ScalarUnaryForm<e, from, 0x5A, MRMSrcReg, to.RC, from.RC, mnemonic>, Converts<from.VT, to.VT>;
    defm rm : ScalarUnaryForm<e, from, 0x5A, MRMSrcMem, to.RC, from.Mem, mnemonic>, Converts<from.VT, to.VT>;
  }
}

multiclass ScalarFromInteger<ScalarEncoding e, ScalarPrecision p, Width w> {
  defvar mnemonic = "cvtsi2"#p.Suffix;
  let ignoresW = false, hasREX_W = !eq(w.Size, 64) in {
    defm rr : ScalarUnaryForm<e, p, 0x2A, MRMSrcReg, p.RC, w.RC, mnemonic>, Converts<w.VT, p.VT>;
    defm rm : ScalarUnaryForm<e, p, 0x2A, MRMSrcMem, p.RC, w.Mem, mnemonic#w.Suffix>, Converts<w.VT, p.VT>;
  }
}

multiclass ScalarToInteger<ScalarEncoding e, ScalarPrecision p, Width w, int opcode, string verb> {
  defvar mnemonic = verb#p.Suffix#"2si";
  let ignoresW = false, hasREX_W = !eq(w.Size, 64) in {
    def rr : ScalarI<e, p, opcode, MRMSrcReg, (outs w.RC:$dst), (ins p.RC:$src), mnemonic, ["$dst", "$src"]>,
             Converts<p.VT, w.VT>;
    def rm : ScalarI<e, p, opcode, MRMSrcMem, (outs w.RC:$dst), (ins p.Mem:$src), mnemonic, ["$dst", "$src"]>,
             Converts<p.VT, w.VT>;
  }
}

foreach e = [ScalarSSE, ScalarVEX] in {
  foreach p = [ScalarSingle, ScalarDouble] in {
    defm e.Name#"MOV"#p.Name : ScalarMove<e, p>;
    defm e.Name#"ADD"#p.Name : ScalarBinary<e, p, 0x58, "add", OpAdd, commutes = true>;
    defm e.Name#"MUL"#p.Name : ScalarBinary<e, p, 0x59, "mul", OpMul, commutes = true>;
    defm e.Name#"SUB"#p.Name : ScalarBinary<e, p, 0x5C, "sub", OpSub>;
    defm e.Name#"MIN"#p.Name : ScalarBinary<e, p, 0x5D, "min", OpMinMax>;
    defm e.Name#"DIV"#p.Name : ScalarBinary<e, p, 0x5E, "div", OpDiv>;
    defm e.Name#"MAX"#p.Name : ScalarBinary<e, p, 0x5F, "max", OpMinMax>;
    defm e.Name#"SQRT"#p.Name  : ScalarUnary<e, p, 0x51, "sqrt", OpSqrt>;
    defm e.Name#"ROUND"#p.Name : ScalarRound<e, p>;
    defm e.Name#"UCOMI"#p.Name : ScalarCompareToFlags<e, p, 0x2E, "ucomi">;
    defm e.Name#"COMI"#p.Name  : ScalarCompareToFlags<e, p, 0x2F, "comi">;
    defm e.Name#"CMP"#p.Name   : ScalarCompareToMask<e, p>;
    foreach w = LongWidths in {
      defvar integer = !if(!eq(w.Size, 64), "SI64", "SI");
      defm e.Name#"CVT"#integer#"2"#p.Name  : ScalarFromInteger<e, p, w>;
      defm e.Name#"CVTT"#p.Name#"2"#integer : ScalarToInteger<e, p, w, 0x2C, "cvtt">;
      defm e.Name#"CVT"#p.Name#"2"#integer  : ScalarToInteger<e, p, w, 0x2D, "cvt">;
    }
  }
  defm e.Name#"RSQRTSS"  : ScalarUnary<e, ScalarSingle, 0x52, "rsqrt", OpArithmetic>;
  defm e.Name#"RCPSS"    : ScalarUnary<e, ScalarSingle, 0x53, "rcp", OpArithmetic>;
  defm e.Name#"CVTSS2SD" : ScalarResize<e, ScalarSingle, ScalarDouble>;
  defm e.Name#"CVTSD2SS" : ScalarResize<e, ScalarDouble, ScalarSingle>;
}
