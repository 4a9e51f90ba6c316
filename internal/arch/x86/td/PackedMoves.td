// Packed moves: whole registers, parts of them, single lanes, broadcasts, masked and gathered memory.

//===--- Whole registers ---===//

multiclass VectorMove<bits<8> loadOpcode, bits<8> storeOpcode, Family family, int alignment> {
  foreach form = family.Forms in {
    defvar name = form.Prefix#NAME#form.Suffix;
    let Op = OpMove, MemoryAlignment = alignment in {
      let isMoveReg = true in {
        def name#rr : PackedInst<loadOpcode, MRMSrcReg, form, NAME, (outs form.RC:$dst),
                                 (ins form.RC:$src), ["$dst", "$src"]>;
        def name#rr_REV : PackedInst<storeOpcode, MRMDestReg, form, NAME, (outs form.RC:$dst),
                                     (ins form.RC:$src), ["$dst", "$src"]>, DecodeOnly;
      }
      def name#rm : PackedInst<loadOpcode, MRMSrcMem, form, NAME, (outs form.RC:$dst),
                               (ins form.Mem:$src), ["$dst", "$src"]>;
      def name#mr : PackedInst<storeOpcode, MRMDestMem, form, NAME, (outs),
                               (ins form.Mem:$dst, form.RC:$src), ["$dst", "$src"]>;
    }
  }
}

defm MOVAPS : VectorMove<0x28, 0x29, SSE1Float, 1>, TB;
defm MOVAPD : VectorMove<0x28, 0x29, SSE2Float, 1>, TB, PD;
defm MOVDQA : VectorMove<0x6F, 0x7F, SSE2Float, 1>, TB, PD;
defm MOVUPS : VectorMove<0x10, 0x11, SSE1Float, -1>, TB;
defm MOVUPD : VectorMove<0x10, 0x11, SSE2Float, -1>, TB, PD;
defm MOVDQU : VectorMove<0x6F, 0x7F, SSE2Float, -1>, TB, XS;

multiclass WholeAccess<string name, VectorForm form, ValueType type> {
  def : Pat<(type (load addr:$p)), (InForm<name, form, "rm">.I addr:$p)>;
  def : Pat<(store type:$x, addr:$p), (InForm<name, form, "mr">.I addr:$p, type:$x)>;
}
foreach form = [LegacyXMM, VexXMM, VexYMM] in {
  foreach element = PackedInts in defm : WholeAccess<"MOVDQU", form, VectorOf<element, form.Size>.VT>;
  foreach element = PackedFloats in defm : WholeAccess<"MOVUPS", form, VectorOf<element, form.Size>.VT>;
}

multiclass LoadOnly<bits<8> opcode, Family family> {
  foreach form = family.Forms in
    def form.Prefix#NAME#form.Suffix#rm : PackedInst<opcode, MRMSrcMem, form, NAME,
        (outs form.RC:$dst), (ins form.Mem:$src), ["$dst", "$src"]>, Moves<>;
}
multiclass StoreOnly<bits<8> opcode, Family family> {
  foreach form = family.Forms in
    def form.Prefix#NAME#form.Suffix#mr : PackedInst<opcode, MRMDestMem, form, NAME, (outs),
        (ins form.Mem:$dst, form.RC:$src), ["$dst", "$src"]>, Moves<>;
}

defm LDDQU    : LoadOnly<0xF0, SSE3Float>, TB, XD, Unaligned;
defm MOVNTDQA : LoadOnly<0x2A, SSE41Int>, T8, PD, Aligned;
defm MOVNTPS  : StoreOnly<0x2B, SSE1Float>, TB, Aligned;
defm MOVNTPD  : StoreOnly<0x2B, SSE2Float>, TB, PD, Aligned;
defm MOVNTDQ  : StoreOnly<0xE7, SSE2Float>, TB, PD, Aligned;

def : Pat<(v16i8 (X86Intrinsic<"sse3.ldu.dq", 1> addr:$p)), (LDDQUrm addr:$p)>;
def : Pat<(v16i8 (X86Intrinsic<"sse3.ldu.dq", 1> addr:$p)), (VLDDQUrm addr:$p)>;
def : Pat<(v32i8 (X86Intrinsic<"avx.ldu.dq.256", 1> addr:$p)), (VLDDQUYrm addr:$p)>;

let Predicates = [HasAVX], Op = OpOther, hasSideEffects = true in {
  def VZEROUPPER : I<0x77, RawFrm, (outs), (ins), "vzeroupper">, TB, VEX, WIG;
  let Defs = !foreach(n, !range(16), !cast<Register>("YMM"#n)) in
  def VZEROALL : I<0x77, RawFrm, (outs), (ins), "vzeroall">, TB, VEX, VEX_L, WIG;
}

//===--- The low part of a register ---===//

multiclass LowMove<bits<8> opcode, Format format, string mnemonic, DAGOperand to, DAGOperand from> {
  defvar stores = !eq(format, MRMDestMem);
  foreach form = SSE2Only128.Forms in
    def form.Prefix#NAME : PackedInst<opcode, format, form, mnemonic,
        !if(stores, (outs), (outs to:$dst)), !if(stores, (ins to:$dst, from:$src), (ins from:$src)),
        ["$dst", "$src"]>, Moves<>, TB;
}

defm MOVDI2PDIrr  : LowMove<0x6E, MRMSrcReg, "movd", VR128, GR32>, PD, W0;
defm MOVDI2PDIrm  : LowMove<0x6E, MRMSrcMem, "movd", VR128, i32mem>, PD, W0;
defm MOVPDI2DIrr  : LowMove<0x7E, MRMDestReg, "movd", GR32, VR128>, PD, W0;
defm MOVPDI2DImr  : LowMove<0x7E, MRMDestMem, "movd", i32mem, VR128>, PD, W0;
defm MOV64toPQIrr : LowMove<0x6E, MRMSrcReg, "movq", VR128, GR64>, PD, W1;
defm MOV64toPQIrm : LowMove<0x6E, MRMSrcMem, "movq", VR128, i64mem>, PD, W1, DecodeOnly;
defm MOVPQIto64rr : LowMove<0x7E, MRMDestReg, "movq", GR64, VR128>, PD, W1;
defm MOVPQIto64mr : LowMove<0x7E, MRMDestMem, "movq", i64mem, VR128>, PD, W1, DecodeOnly;
defm MOVZPQILo2PQIrr : LowMove<0x7E, MRMSrcReg, "movq", VR128, VR128>, XS;
defm MOVQI2PQIrm  : LowMove<0x7E, MRMSrcMem, "movq", VR128, i64mem>, XS;
defm MOVPQI2QIrr  : LowMove<0xD6, MRMDestReg, "movq", VR128, VR128>, PD, DecodeOnly, NotMemoryFoldable;
defm MOVPQI2QImr  : LowMove<0xD6, MRMDestMem, "movq", i64mem, VR128>, PD;

// One half of a register, from or to memory.
multiclass HalfMove<bits<8> opcode, Family family> {
  foreach form = family.Forms in {
    def form.Prefix#NAME#rm : PackedInst<opcode, MRMSrcMem, form, NAME, (outs VR128:$dst),
        (ins VR128:$src1, f64mem:$src2), SourceNames<form>.Two>, TwoSources<form>, Moves<OpShuffle>;
    def form.Prefix#NAME#mr : PackedInst<!add(opcode, 1), MRMDestMem, form, NAME, (outs),
        (ins f64mem:$dst, VR128:$src), ["$dst", "$src"]>, Moves<>;
  }
}
defm MOVLPS : HalfMove<0x12, SSE1Only128>, TB;
defm MOVHPS : HalfMove<0x16, SSE1Only128>, TB;
defm MOVLPD : HalfMove<0x12, SSE2Only128>, TB, PD;
defm MOVHPD : HalfMove<0x16, SSE2Only128>, TB, PD;

//===--- One lane ---===//

multiclass InsertLane<bits<8> opcode, Family family, RegisterClass scalar, X86MemOperand memory> {
  foreach form = family.Forms in {
    defvar operands = !listconcat(SourceNames<form>.Two, ["$imm"]);
    def form.Prefix#NAME#rri : PackedInst<opcode, MRMSrcReg, form, NAME, (outs VR128:$dst),
        (ins VR128:$src1, scalar:$src2, u8imm:$imm), operands, Imm8>, TwoSources<form>, Moves<OpShuffle>;
    def form.Prefix#NAME#rmi : PackedInst<opcode, MRMSrcMem, form, NAME, (outs VR128:$dst),
        (ins VR128:$src1, memory:$src2, u8imm:$imm), operands, Imm8>, TwoSources<form>, Moves<OpShuffle>;
  }
}
defm PINSRW : InsertLane<0xC4, SSE2Only128, GR32, i16mem>, TB, PD;
defm PINSRB : InsertLane<0x20, SSE41Only128, GR32, i8mem>, TA, PD;
defm PINSRD : InsertLane<0x22, SSE41Only128, GR32, i32mem>, TA, PD, W0;
defm PINSRQ : InsertLane<0x22, SSE41Only128, GR64, i64mem>, TA, PD, W1;
// The immediate picks a lane of a register, but not of memory.
defm INSERTPS : InsertLane<0x21, SSE41Only128, VR128, f32mem>, TA, PD, NotMemoryFoldable;

// A register result is zero-extended, so the memory form cannot stand in for it.
multiclass ExtractLane<bits<8> opcode, RegisterClass scalar, X86MemOperand memory, bit isSecond = false> {
  foreach form = SSE41Only128.Forms in {
    let isDecodeOnly = isSecond in
    def form.Prefix#NAME#!if(isSecond, "rri_REV", "rri") : PackedInst<opcode, MRMDestReg, form, NAME,
        (outs scalar:$dst), (ins VR128:$src, u8imm:$imm), ["$dst", "$src", "$imm"], Imm8>,
        Moves<OpShuffle>, NotMemoryFoldable;
    def form.Prefix#NAME#mri : PackedInst<opcode, MRMDestMem, form, NAME, (outs),
        (ins memory:$dst, VR128:$src, u8imm:$imm), ["$dst", "$src", "$imm"], Imm8>, Moves<OpShuffle>;
  }
}
defm PEXTRB : ExtractLane<0x14, GR32, i8mem>, TA, PD;
defm PEXTRW : ExtractLane<0x15, GR32, i16mem, true>, TA, PD;
defm PEXTRD : ExtractLane<0x16, GR32, i32mem>, TA, PD, W0;
defm PEXTRQ : ExtractLane<0x16, GR64, i64mem>, TA, PD, W1;
defm EXTRACTPS : ExtractLane<0x17, GR32, f32mem>, TA, PD;
foreach form = SSE2Only128.Forms in
  def form.Prefix#PEXTRWrri : PackedInst<0xC5, MRMSrcReg, form, "pextrw", (outs GR32:$dst),
      (ins VR128:$src, u8imm:$imm), ["$dst", "$src", "$imm"], Imm8>, Moves<OpShuffle>, TB, PD;

class LaneIndex<int lanes> : ImmLeaf<untyped, 0, !sub(lanes, 1)>;

multiclass IntegerLanes<VectorForm form, string letter, ValueType element> {
  defvar type = VectorOf<element, 128>.VT;
  defvar lane = LaneIndex<type.nElem>;
  def : Pat<(insertelt type:$v, element:$x, lane:$n),
            (InForm<"PINSR"#letter, form, "rri">.I type:$v, element:$x, lane:$n)>;
  def : Pat<(insertelt type:$v, (element (load addr:$p)), lane:$n),
            (InForm<"PINSR"#letter, form, "rmi">.I type:$v, addr:$p, lane:$n)>;
  def : Pat<(element (extractelt type:$v, lane:$n)),
            (InForm<"PEXTR"#letter, form, "rri">.I type:$v, lane:$n)>;
  def : Pat<(store (element (extractelt type:$v, lane:$n)), addr:$p),
            (InForm<"PEXTR"#letter, form, "mri">.I addr:$p, type:$v, lane:$n)>;
}

// A scalar in the first lane, with zeros above the 32 or 64 bits that move.
def X86movd : PackedNode<"x86.movd", 1>;

foreach form = [LegacyXMM, VexXMM] in {
  defm : IntegerLanes<form, "B", i8>;
  defm : IntegerLanes<form, "W", i16>;
  defm : IntegerLanes<form, "D", i32>;
  defm : IntegerLanes<form, "Q", i64>;

  defvar In32 = InForm<"MOVDI2PDI", form, "rr">.I;
  defvar In64 = InForm<"MOV64toPQI", form, "rr">.I;
  defvar Out32 = InForm<"MOVPDI2DI", form, "rr">.I;
  defvar Out64 = InForm<"MOVPQIto64", form, "rr">.I;
  defvar Load32 = InForm<"MOVDI2PDI", form, "rm">.I;
  defvar Load64 = InForm<"MOVQI2PQI", form, "rm">.I;
  defvar Store32 = InForm<"MOVPDI2DI", form, "mr">.I;
  defvar Store64 = InForm<"MOVPQI2QI", form, "mr">.I;

  def : Pat<(v4i32 (X86movd untyped:$x)), (In32 untyped:$x)>;
  def : Pat<(v2i64 (X86movd untyped:$x)), (In64 untyped:$x)>;
  def : Pat<(v4i32 (X86movd (i32 (load addr:$p)))), (Load32 addr:$p)>;
  def : Pat<(v2i64 (X86movd (i64 (load addr:$p)))), (Load64 addr:$p)>;
  foreach element = [i8, i16, i32] in
    def : Pat<(element (extractelt VectorOf<element, 128>.VT:$v, 0)), (Out32 untyped:$v)>;
  def : Pat<(i64 (extractelt v2i64:$v, 0)), (Out64 v2i64:$v)>;
  def : Pat<(store (i32 (extractelt v4i32:$v, 0)), addr:$p), (Store32 addr:$p, v4i32:$v)>;
  def : Pat<(store (i64 (extractelt v2i64:$v, 0)), addr:$p), (Store64 addr:$p, v2i64:$v)>;

  foreach element = [i64, f64] in {
    defvar type = VectorOf<element, 128>.VT;
    def : Pat<(insertelt type:$v, (element (load addr:$p)), 0),
              (InForm<"MOVLPS", form, "rm">.I type:$v, addr:$p)>;
    def : Pat<(insertelt type:$v, (element (load addr:$p)), 1),
              (InForm<"MOVHPS", form, "rm">.I type:$v, addr:$p)>;
    def : Pat<(store (element (extractelt type:$v, 1)), addr:$p),
              (InForm<"MOVHPS", form, "mr">.I addr:$p, type:$v)>;
  }

  defvar InsertPS = InForm<"INSERTPS", form, "rri">.I;
  foreach root = [ByMnemonic<"insertps", 3>, X86Intrinsic<"sse41.insertps", 3>] in
    def : Pat<(v4f32 (root untyped:$v, untyped:$x, byteimm:$n)),
              (InsertPS untyped:$v, untyped:$x, byteimm:$n)>;
  def : Pat<(v4f32 (ByMnemonic<"insertps", 3> untyped:$v, (f32 (load addr:$p)), byteimm:$n)),
            (InForm<"INSERTPS", form, "rmi">.I untyped:$v, addr:$p, byteimm:$n)>;

  // Vectors of 4 and 8 bytes live in the low part of a register.
  foreach type = [v4i8, v2i16, v2f16, v2bf16] in {
    def : Pat<(type (load addr:$p)), (Load32 addr:$p)>;
    def : Pat<(store type:$x, addr:$p), (Store32 addr:$p, type:$x)>;
  }
  foreach type = [v8i8, v4i16, v2i32, v4f16, v4bf16, v2f32] in {
    def : Pat<(type (load addr:$p)), (Load64 addr:$p)>;
    def : Pat<(store type:$x, addr:$p), (Store64 addr:$p, type:$x)>;
  }
}

// The top bit of each lane, in a general register.
def signbits : PackedNode<"llvm.lathe.signbits", 1>;

multiclass SignBits<bits<8> opcode, Family family, ValueType element, list<string> intrinsics> {
  foreach form = family.Forms in {
    def form.Prefix#NAME#form.Suffix#rr : PackedInst<opcode, MRMSrcReg, form, NAME, (outs GR32:$dst),
        (ins form.RC:$src), ["$dst", "$src"]>, Moves<OpShuffle>;
    defvar type = VectorOf<element, form.Size>.VT;
    defvar mask = VectorOf<IntegerOf<element>.VT, form.Size>.VT;
    def : Pat<(i32 (signbits mask:$v)), (!cast<Instruction>(form.Prefix#NAME#form.Suffix#"rr") mask:$v)>;
    def : Pat<(i32 (X86Intrinsic<intrinsics[!srl(form.Size, 8)], 1> type:$v)),
              (!cast<Instruction>(form.Prefix#NAME#form.Suffix#"rr") type:$v)>;
  }
}
defm MOVMSKPS : SignBits<0x50, SSE1Float, f32, ["sse.movmsk.ps", "avx.movmsk.ps.256"]>, TB;
defm MOVMSKPD : SignBits<0x50, SSE2Float, f64, ["sse2.movmsk.pd", "avx.movmsk.pd.256"]>, TB, PD;
defm PMOVMSKB : SignBits<0xD7, SSE2Int, i8, ["sse2.pmovmskb.128", "avx2.pmovmskb"]>, TB, PD;

//===--- Halves of a 256-bit register ---===//

def X86extract128 : PackedNode<"x86.extract128", 1>; // the upper half
def X86insert128 : PackedNode<"x86.insert128", 3>;

multiclass Halves<string letter, bits<8> opcode, Predicate feature, ValueType element> {
  defvar form = FormOn<VexYMM, [feature]>;
  defvar insert = "INSERT"#letter#"128";
  defvar extract = "EXTRACT"#letter#"128";
  let Op = OpShuffle, OpMap = 3, OpPrefix = 0x66, ignoresW = false in {
    def NAME#insert#rri : PackedInst<opcode, MRMSrcReg, form, insert, (outs VR256:$dst),
        (ins VR256:$src1, VR128:$src2, u8imm:$imm), ["$dst", "$src1", "$src2", "$imm"], Imm8>, VVVV;
    def NAME#insert#rmi : PackedInst<opcode, MRMSrcMem, form, insert, (outs VR256:$dst),
        (ins VR256:$src1, i128mem:$src2, u8imm:$imm), ["$dst", "$src1", "$src2", "$imm"], Imm8>, VVVV;
    def NAME#extract#rri : PackedInst<!add(opcode, 1), MRMDestReg, form, extract, (outs VR128:$dst),
        (ins VR256:$src, u8imm:$imm), ["$dst", "$src", "$imm"], Imm8>;
    def NAME#extract#mri : PackedInst<!add(opcode, 1), MRMDestMem, form, extract, (outs),
        (ins i128mem:$dst, VR256:$src, u8imm:$imm), ["$dst", "$src", "$imm"], Imm8>;
  }
  defvar wide = VectorOf<element, 256>.VT;
  def : Pat<(VectorOf<element, 128>.VT (X86extract128 untyped:$v)),
            (!cast<Instruction>(NAME#extract#"rri") untyped:$v, 1)>;
  def : Pat<(wide (X86insert128 untyped:$v, untyped:$x, byteimm:$n)),
            (!cast<Instruction>(NAME#insert#"rri") untyped:$v, untyped:$x, byteimm:$n)>;
  foreach part = PackedElements in
    def : Pat<(wide (X86insert128 untyped:$v, (VectorOf<part, 128>.VT (load addr:$p)), byteimm:$n)),
              (!cast<Instruction>(NAME#insert#"rmi") untyped:$v, addr:$p, byteimm:$n)>;
}
defm V : Halves<"F", 0x18, HasAVX, f64>;
defm V : Halves<"I", 0x38, HasAVX2, i64>;

//===--- Broadcasts ---===//

// The first lane of a vector register, or a scalar in memory, in every lane.
def X86broadcast : PackedNode<"x86.broadcast", 1>;

multiclass Broadcast<bits<8> opcode, Family fromMemory, ValueType element> {
  foreach form = fromMemory.Forms in {
    defvar name = "V"#NAME#form.Suffix;
    defvar type = VectorOf<element, form.Size>.VT;
    def name#rm : PackedInst<opcode, MRMSrcMem, form, NAME, (outs form.RC:$dst),
        (ins Holding<element>.Mem:$src), ["$dst", "$src"]>, Moves<OpBroadcast>, T8, PD, W0;
    def name#rr : PackedInst<opcode, MRMSrcReg, FormOn<form, [HasAVX2]>, NAME, (outs form.RC:$dst),
        (ins VR128:$src), ["$dst", "$src"]>, Moves<OpBroadcast>, T8, PD, W0;
    def : Pat<(type (X86broadcast untyped:$x)), (!cast<Instruction>(name#"rr") untyped:$x)>;
    def : Pat<(type (X86broadcast (untyped (load addr:$p)))), (!cast<Instruction>(name#"rm") addr:$p)>;
  }
}
defm BROADCASTSS : Broadcast<0x18, AVXBoth, f32>;
defm BROADCASTSD : Broadcast<0x19, AVXOnly256, f64>;
defm PBROADCASTB : Broadcast<0x78, AVX2Both, i8>;
defm PBROADCASTW : Broadcast<0x79, AVX2Both, i16>;
defm PBROADCASTD : Broadcast<0x58, AVX2Both, i32>;
defm PBROADCASTQ : Broadcast<0x59, AVX2Both, i64>;

class Broadcast128<bits<8> opcode, string name, Predicate feature>
    : PackedInst<opcode, MRMSrcMem, FormOn<VexYMM, [feature]>, name, (outs VR256:$dst),
                 (ins i128mem:$src), ["$dst", "$src"]>, Moves<OpBroadcast>, T8, PD, W0;
def VBROADCASTF128rm : Broadcast128<0x1A, "broadcastf128", HasAVX>;
def VBROADCASTI128rm : Broadcast128<0x5A, "broadcasti128", HasAVX2>;

//===--- Masked memory ---===//

// Lanes whose mask has a clear top bit are not touched, and load as zero.
def maskedload : PackedNode<"llvm.lathe.masked.load", 2>;
def maskedstore : PackedNode<"llvm.lathe.masked.store", 3, false, 0>;

multiclass MaskedMove<bits<8> opcode, Family family, ValueType element, string set, string kind> {
  foreach form = family.Forms in {
    defvar name = "V"#NAME#form.Suffix;
    def name#rm : PackedInst<opcode, MRMSrcMem, form, NAME, (outs form.RC:$dst),
        (ins form.RC:$mask, form.Mem:$src), ["$dst", "$mask", "$src"]>, Moves<>, VVVV;
    def name#mr : PackedInst<!add(opcode, 2), MRMDestMem, form, NAME, (outs),
        (ins form.Mem:$dst, form.RC:$mask, form.RC:$src), ["$dst", "$mask", "$src"]>, Moves<>, VVVV;

    defvar type = VectorOf<element, form.Size>.VT;
    defvar mask = VectorOf<IntegerOf<element>.VT, form.Size>.VT;
    defvar suffix = kind#!if(!eq(form.Size, 256), ".256", "");
    defvar Load = !cast<Instruction>(name#"rm");
    defvar Store = !cast<Instruction>(name#"mr");
    foreach root = [maskedload, X86Intrinsic<set#".maskload."#suffix, 2>] in
      def : Pat<(type (root addr:$p, mask:$m)), (Load mask:$m, addr:$p)>;
    def : Pat<(maskedstore type:$x, addr:$p, mask:$m), (Store addr:$p, mask:$m, type:$x)>;
    def : Pat<(X86Intrinsic<set#".maskstore."#suffix, 3, 0> (i64 addr:$p), mask:$m, type:$x),
              (Store addr:$p, mask:$m, type:$x)>;
  }
}
defm MASKMOVPS : MaskedMove<0x2C, AVXBoth, f32, "avx", "ps">, T8, PD, W0;
defm MASKMOVPD : MaskedMove<0x2D, AVXBoth, f64, "avx", "pd">, T8, PD, W0;
defm PMASKMOVD : MaskedMove<0x8C, AVX2Both, i32, "avx2", "d">, T8, PD, W0;
defm PMASKMOVQ : MaskedMove<0x8C, AVX2Both, i64, "avx2", "q">, T8, PD, W1;

foreach form = SSE2Only128.Forms in {
  let Uses = [RDI], ImplicitStore = 16, mayStore = true in
  def form.Prefix#MASKMOVDQU : PackedInst<0xF7, MRMSrcReg, form, "maskmovdqu", (outs),
      (ins VR128:$src, VR128:$mask), ["$src", "$mask"]>, Moves<>, TB, PD;
  def : Pat<(X86Intrinsic<"sse2.maskmov.dqu", 3, 0> v16i8:$x, v16i8:$m, i64:$p),
            (InForm<"MASKMOVDQU", form, "">.I v16i8:$x, v16i8:$m, i64:$p)>;
}

//===--- Gathers ---===//

multiclass Gather<bits<8> opcode, ValueType index, ValueType element> {
  foreach form = AVX2Both.Forms in {
    defvar lanes = !div(form.Size, !if(!gt(index.Size, element.Size), index.Size, element.Size));
    defvar data = Lanes<element, lanes>.VT;
    defvar RC = Holding<data>.RC;
    let Constraints = "@earlyclobber $dst, @earlyclobber $cleared, $src1 = $dst, $mask = $cleared" in
    def "V"#NAME#form.Suffix#rm : PackedInst<opcode, MRMSrcMem4VOp3, form, NAME,
        (outs RC:$dst, RC:$cleared),
        (ins RC:$src1, VSIBMem<Holding<Lanes<index, lanes>.VT>.RC, data>:$src2, RC:$mask),
        ["$dst", "$src2", "$mask"]>, Moves<OpGather>, T8, PD, VVVV;
  }
}
defm PGATHERDD : Gather<0x90, i32, i32>, W0;
defm PGATHERDQ : Gather<0x90, i32, i64>, W1;
defm PGATHERQD : Gather<0x91, i64, i32>, W0;
defm PGATHERQQ : Gather<0x91, i64, i64>, W1;
defm GATHERDPS : Gather<0x92, i32, f32>, W0;
defm GATHERDPD : Gather<0x92, i32, f64>, W1;
defm GATHERQPS : Gather<0x93, i64, f32>, W0;
defm GATHERQPD : Gather<0x93, i64, f64>, W1;
