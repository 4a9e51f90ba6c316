// AVX-512's loads, stores, broadcasts and shuffles: all that only moves bits.

//===--- Whole vectors ---===//

multiclass LoadAndStore<int loadOpcode, int storeOpcode, Predicate feature, ValueType element> {
  foreach size = From128 in {
    defvar name = WidthName<size>.Suffix;
    defvar s = Signature<VectorOf<element, size>.VT>;
    let Predicates = AtWidth<size, feature>.Predicates, VectorLength = !srl(size, 8) in {
      defm name : Inward<loadOpcode, !tolower(NAME), One, OpMove, s, Whole>, WholeCopy;
      defm name : Outward<storeOpcode, !tolower(NAME), One, OpMove, s, [FromMemory]>;
      defm name#_REV : Outward<storeOpcode, !tolower(NAME), One, OpMove, s, [FromRegister]>, WholeCopy, DecodeOnly;
    }
  }
}
let OpMap = 1 in {
  defm VMOVAPS   : LoadAndStore<0x28, 0x29, HasAVX512, f32>, Aligned;
  defm VMOVAPD   : LoadAndStore<0x28, 0x29, HasAVX512, f64>, PD, Aligned;
  defm VMOVUPS   : LoadAndStore<0x10, 0x11, HasAVX512, f32>;
  defm VMOVUPD   : LoadAndStore<0x10, 0x11, HasAVX512, f64>, PD;
  defm VMOVDQA32 : LoadAndStore<0x6F, 0x7F, HasAVX512, i32>, PD, Aligned;
  defm VMOVDQA64 : LoadAndStore<0x6F, 0x7F, HasAVX512, i64>, PD, Aligned;
  defm VMOVDQU8  : LoadAndStore<0x6F, 0x7F, HasBWI, i8>, XD, W0;
  defm VMOVDQU16 : LoadAndStore<0x6F, 0x7F, HasBWI, i16>, XD, W1;
  defm VMOVDQU32 : LoadAndStore<0x6F, 0x7F, HasAVX512, i32>, XS;
  defm VMOVDQU64 : LoadAndStore<0x6F, 0x7F, HasAVX512, i64>, XS;
}

multiclass StreamingStore<int opcode, ValueType element> {
  foreach size = From128 in
    defm NAME#WidthName<size>.Suffix : Outward<opcode, !tolower(NAME), One, OpMove,
        Signature<VectorOf<element, size>.VT>, [FromMemory], [NoMask]>, AtWidth<size, HasAVX512>, TB, Aligned;
}
defm VMOVNTPS  : StreamingStore<0x2B, f32>;
defm VMOVNTPD  : StreamingStore<0x2B, f64>, PD;
defm VMOVNTDQ  : StreamingStore<0xE7, i32>, PD;
defm VMOVNTDQA : Lanewise<0x2A, HasAVX512, One, OpMove, i32, sources = [FromMemory], maskings = [NoMask]>,
                 T8, PD, Aligned;

// The lanes that the mask turns on lie side by side in memory, so a displacement counts in lanes.
multiclass ExpandAndCompress<int expand, int compress, string stem, Predicate feature, ValueType element> {
  let OpMap = 2, OpPrefix = 0x66, Disp8Scale = !div(element.Size, 8) in {
    defm stem#"EXPAND"#NAME : Lanewise<expand, feature, One, OpShuffle, element, sources = Whole>, WiderOfPair<element>;
    foreach size = From128 in
      defm stem#"COMPRESS"#NAME#WidthName<size>.Suffix : Outward<compress, !tolower(stem#"COMPRESS"#NAME), One,
          OpShuffle, Signature<VectorOf<element, size>.VT>>, AtWidth<size, feature>, WiderOfPair<element>;
  }
}
defm PS : ExpandAndCompress<0x88, 0x8A, "V", HasAVX512, f32>;
defm PD : ExpandAndCompress<0x88, 0x8A, "V", HasAVX512, f64>;
defm B  : ExpandAndCompress<0x62, 0x63, "VP", HasVBMI2, i8>;
defm W  : ExpandAndCompress<0x62, 0x63, "VP", HasVBMI2, i16>;
defm D  : ExpandAndCompress<0x89, 0x8B, "VP", HasAVX512, i32>;
defm Q  : ExpandAndCompress<0x89, 0x8B, "VP", HasAVX512, i64>;

// Both clear the mask as they go.
multiclass GatherAndScatter<int opcode, string stem, ValueType index, ValueType element> {
  foreach size = From128 in {
    defvar lanes = !div(size, !if(!gt(index.Size, element.Size), index.Size, element.Size));
    defvar data = Lanes<element, lanes>.VT;
    defvar RC = Home<data>.RC;
    defvar Mask = WriteMask<lanes>.RC;
    defvar Mem = VSIBMem<Home<Lanes<index, lanes>.VT>.RC, data>;
    let hasREX_W = !eq(element.Size, 64) in {
      let Constraints = "@earlyclobber $dst, $old = $dst, $mask = $cleared" in
      def stem#"GATHER"#NAME#WidthName<size>.Suffix#rm : I<opcode, MRMSrcMem, (outs RC:$dst, Mask:$cleared),
          (ins RC:$old, Mask:$mask, Mem:$src), Asm<!tolower(stem#"GATHER"#NAME), ["$dst {${mask}}", "$src"]>.Text>,
          Moves<OpGather>, AtWidth<size, HasAVX512>, EVEX, EVEX_K, T8, PD;
      let Constraints = "$mask = $cleared" in
      def stem#"SCATTER"#NAME#WidthName<size>.Suffix#mr : I<!add(opcode, 0x10), MRMDestMem, (outs Mask:$cleared),
          (ins Mem:$dst, Mask:$mask, RC:$src), Asm<!tolower(stem#"SCATTER"#NAME), ["$dst {${mask}}", "$src"]>.Text>,
          Moves<OpScatter>, AtWidth<size, HasAVX512>, EVEX, EVEX_K, T8, PD;
    }
  }
}
defm DD  : GatherAndScatter<0x90, "VP", i32, i32>;
defm DQ  : GatherAndScatter<0x90, "VP", i32, i64>;
defm QD  : GatherAndScatter<0x91, "VP", i64, i32>;
defm QQ  : GatherAndScatter<0x91, "VP", i64, i64>;
defm DPS : GatherAndScatter<0x92, "V", i32, f32>;
defm DPD : GatherAndScatter<0x92, "V", i32, f64>;
defm QPS : GatherAndScatter<0x93, "V", i64, f32>;
defm QPD : GatherAndScatter<0x93, "V", i64, f64>;

//===--- Single lanes ---===//

foreach p = Precisions in {
  defvar name = "VMOVS"#p.Letter;
  defvar merged = Signature<VectorOf<p.VT, 128>.VT, lanes = 1>;
  let OpMap = p.Map0F, OpPrefix = p.ScalarPrefix, isMemoryFoldable = false in {
    defm name : OneLane<0x10, p.F, One, OpMove, Signature<p.VT>, [FromMemory]>;
    defm name : OneLane<0x10, p.F, Two, OpShuffle, merged, [FromRegister]>;
    defm name#Z : Outward<0x11, !tolower(name), One, OpMove, Signature<p.VT>, [FromMemory]>, AnyWidth<p.F>;
    defm name#Z_REVrr : Masked<0x11, MRMDestReg, !tolower(name), VR128X, 1, AnyMasking,
        (ins VR128X:$src1, VR128X:$src2), ["$src1", "$src2"]>, Performs<OpShuffle, merged>, AnyWidth<p.F>, VVVV, DecodeOnly;
  }
}

// Between the low lane and a general register or memory.
multiclass LowLane<Predicate feature, ValueType element> {
  defm Z : Inward<0x6E, !tolower(NAME), One, OpMove, Signature<element, VectorOf<element, 128>.VT>,
                  [FromRegister], [NoMask]>, Only128<feature>;
  defm Z_OUT : Outward<0x7E, !tolower(NAME), One, OpMove, Signature<VectorOf<element, 128>.VT, element>,
                       [FromRegister], [NoMask]>, Only128<feature>;
  // vmovq has other opcodes for memory.
  let isDecodeOnly = !eq(element, i64) in {
    defm Z : Inward<0x6E, !tolower(NAME), One, OpMove, Signature<element, VectorOf<element, 128>.VT>,
                    [FromMemory], [NoMask]>, Only128<feature>;
    defm Z : Outward<0x7E, !tolower(NAME), One, OpMove, Signature<VectorOf<element, 128>.VT, element>,
                     [FromMemory], [NoMask]>, Only128<feature>;
  }
}
defm VMOVW : LowLane<HasFP16, i16>, T_MAP5, PD;
defm VMOVD : LowLane<HasAVX512, i32>, TB, PD;
defm VMOVQ : LowLane<HasAVX512, i64>, TB, PD;

let Predicates = [HasAVX512], OpMap = 1 in {
  defm VMOVQ_LOWZ : Inward<0x7E, "vmovq", One, OpMove, Signature<v1i64>, Whole, [NoMask]>, XS;
  defm VMOVQ_LOWZ : Outward<0xD6, "vmovq", One, OpMove, Signature<v1i64>, [FromMemory], [NoMask]>, PD, NotMemoryFoldable;
  defm VMOVQ_LOWZ_REV : Outward<0xD6, "vmovq", One, OpMove, Signature<v1i64>, [FromRegister], [NoMask]>, PD, DecodeOnly;
  defm VMOVHLPSZ : Inward<0x12, "vmovhlps", Two, OpShuffle, Signature<v4f32>, [FromRegister], [NoMask]>;
  defm VMOVLHPSZ : Inward<0x16, "vmovlhps", Two, OpShuffle, Signature<v4f32>, [FromRegister], [NoMask]>;
}

multiclass HalfOfRegister<int opcode, ValueType type> {
  defm Z : Inward<opcode, !tolower(NAME), Two, OpShuffle, Signature<type, last = v1i64>, [FromMemory], [NoMask]>,
           Only128<HasAVX512>, TB;
  defm Z : Outward<!add(opcode, 1), !tolower(NAME), One, OpMove, Signature<type, v1i64>, [FromMemory], [NoMask]>,
           Only128<HasAVX512>, TB;
}
defm VMOVLPS : HalfOfRegister<0x12, v4f32>;
defm VMOVLPD : HalfOfRegister<0x12, v2f64>, PD;
defm VMOVHPS : HalfOfRegister<0x16, v4f32>;
defm VMOVHPD : HalfOfRegister<0x16, v2f64>, PD;

multiclass IntoLane<int opcode, Predicate feature, ValueType element, ValueType last = element> {
  defm Z : Inward<opcode, !tolower(NAME), TwoImm, OpShuffle, Signature<VectorOf<element, 128>.VT, last = last>,
                  Whole, [NoMask]>, Only128<feature>, PD;
}
multiclass OutOfLane<int opcode, Predicate feature, ValueType element> {
  defm Z : Outward<opcode, !tolower(NAME), OneImm, OpShuffle, Signature<VectorOf<element, 128>.VT, element>,
                   Whole, [NoMask]>, Only128<feature>, TA, PD;
}
defm VPINSRB : IntoLane<0x20, HasBWI, i8>, TA;
defm VPINSRW : IntoLane<0xC4, HasBWI, i16>, TB;
defm VPINSRD : IntoLane<0x22, HasDQI, i32>, TA;
defm VPINSRQ : IntoLane<0x22, HasDQI, i64>, TA;
defm VINSERTPS : IntoLane<0x21, HasAVX512, f32, v1f32>, TA, NotMemoryFoldable;
defm VPEXTRB : OutOfLane<0x14, HasBWI, i8>;
defm VPEXTRD : OutOfLane<0x16, HasDQI, i32>;
defm VPEXTRQ : OutOfLane<0x16, HasDQI, i64>;
defm VEXTRACTPS : OutOfLane<0x17, HasAVX512, i32>, WIG;
let Predicates = [HasBWI], OpPrefix = 0x66 in {
  defvar s = Signature<v8i16, i16>;
  defm VPEXTRWZ : Inward<0xC5, "vpextrw", OneImm, OpShuffle, s, [FromRegister], [NoMask]>, TB;
  defm VPEXTRWZ : Outward<0x15, "vpextrw", OneImm, OpShuffle, s, [FromMemory], [NoMask]>, TA;
  defm VPEXTRWZ_REV : Outward<0x15, "vpextrw", OneImm, OpShuffle, s, [FromRegister], [NoMask]>, TA, DecodeOnly;
}

//===--- Broadcasts and groups of lanes ---===//

// `part` fills each of the sizes that exceed it. One of 128 bits or more can come only from memory.
multiclass Repeat<int opcode, Predicate feature, VectorType part, list<int> sizes = From128> {
  foreach size = !filter(size, sizes, !gt(size, part.Size)) in
    defm NAME#WidthName<size>.Suffix : Inward<opcode, !tolower(NAME), One, OpBroadcast,
        Signature<part, VectorOf<part.ElementType, size>.VT>, !if(!lt(part.Size, 128), Whole, [FromMemory])>,
        AtWidth<size, feature>, T8, PD, W0;
}
defm VBROADCASTSS    : Repeat<0x18, HasAVX512, v1f32>;
defm VBROADCASTSD    : Repeat<0x19, HasAVX512, v1f64, From256>;
defm VBROADCASTF32X2 : Repeat<0x19, HasDQI, v2f32, From256>;
defm VBROADCASTI32X2 : Repeat<0x59, HasDQI, v2i32>;

foreach i = 0...3 in {
  defvar lane = IntegerLanes[i];
  defvar fromVector = [0x78, 0x79, 0x58, 0x59][i];
  defvar fromGeneral = [0x7A, 0x7B, 0x7C, 0x7C][i];
  defvar name = "VPBROADCAST"#lane.Letter;
  defm name : Repeat<fromVector, lane.F, !cast<VectorType>(Lanes<lane.VT, 1>.VT)>;
  foreach size = From128 in
    defm name#"r"#WidthName<size>.Suffix : Inward<fromGeneral, !tolower(name), One, OpBroadcast,
        Signature<lane.VT, VectorOf<lane.VT, size>.VT>, [FromRegister]>,
        AtWidth<size, lane.F>, T8, PD, W0, NotMemoryFoldable;
}

// NAME is F32X4 or its like: a group of lanes that is broadcast, inserted or extracted as one.
multiclass LaneGroup<int broadcast, int insert, Predicate feature, VectorType part> {
  defm VBROADCAST#NAME : Repeat<broadcast, feature, part>;
  foreach size = !filter(size, From256, !gt(size, part.Size)) in {
    defvar whole = VectorOf<part.ElementType, size>.VT;
    defm VINSERT#NAME#WidthName<size>.Suffix : Inward<insert, "vinsert"#!tolower(NAME), TwoImm, OpShuffle,
        Signature<whole, last = part>, Whole>, AtWidth<size, feature>, TA, PD;
    defm VEXTRACT#NAME#WidthName<size>.Suffix : Outward<!add(insert, 1), "vextract"#!tolower(NAME), OneImm, OpShuffle,
        Signature<whole, part>>, AtWidth<size, feature>, TA, PD;
  }
}
defm F32X4 : LaneGroup<0x1A, 0x18, HasAVX512, v4f32>;
defm F64X2 : LaneGroup<0x1A, 0x18, HasDQI, v2f64>;
defm F32X8 : LaneGroup<0x1B, 0x1A, HasDQI, v8f32>;
defm F64X4 : LaneGroup<0x1B, 0x1A, HasAVX512, v4f64>;
defm I32X4 : LaneGroup<0x5A, 0x38, HasAVX512, v4i32>;
defm I64X2 : LaneGroup<0x5A, 0x38, HasDQI, v2i64>;
defm I32X8 : LaneGroup<0x5B, 0x3A, HasDQI, v8i32>;
defm I64X4 : LaneGroup<0x5B, 0x3A, HasAVX512, v4i64>;

//===--- Shuffles ---===//

let OpMap = 1 in {
  defm VPUNPCKLBW  : Lanewise<0x60, HasBWI, Two, OpShuffle, i8>, PD;
  defm VPUNPCKLWD  : Lanewise<0x61, HasBWI, Two, OpShuffle, i16>, PD;
  defm VPUNPCKLDQ  : Lanewise<0x62, HasAVX512, Two, OpShuffle, i32>, PD;
  defm VPUNPCKLQDQ : Lanewise<0x6C, HasAVX512, Two, OpShuffle, i64>, PD;
  defm VPUNPCKHBW  : Lanewise<0x68, HasBWI, Two, OpShuffle, i8>, PD;
  defm VPUNPCKHWD  : Lanewise<0x69, HasBWI, Two, OpShuffle, i16>, PD;
  defm VPUNPCKHDQ  : Lanewise<0x6A, HasAVX512, Two, OpShuffle, i32>, PD;
  defm VPUNPCKHQDQ : Lanewise<0x6D, HasAVX512, Two, OpShuffle, i64>, PD;
  defm VUNPCKL : SinglesAndDoubles<0x14, HasAVX512, Two, OpShuffle, 0>;
  defm VUNPCKH : SinglesAndDoubles<0x15, HasAVX512, Two, OpShuffle, 0>;
  defm VSHUF   : SinglesAndDoubles<0xC6, HasAVX512, TwoImm, OpShuffle, 0>;

  defm VPSHUFD   : Lanewise<0x70, HasAVX512, OneImm, OpShuffle, i32>, PD;
  defm VPSHUFLW  : Lanewise<0x70, HasBWI, OneImm, OpShuffle, i16>, XD;
  defm VPSHUFHW  : Lanewise<0x70, HasBWI, OneImm, OpShuffle, i16>, XS;
  defm VMOVSLDUP : Lanewise<0x12, HasAVX512, One, OpShuffle, f32, sources = Whole>, XS;
  defm VMOVSHDUP : Lanewise<0x16, HasAVX512, One, OpShuffle, f32, sources = Whole>, XS;
  defm VMOVDDUP  : Lanewise<0x12, HasAVX512, One, OpShuffle, f64, sources = Whole, sizes = From256>, XD;
  // At 128 bits, it reads only the lane that it needs.
  defm VMOVDDUPZ128 : Inward<0x12, "vmovddup", One, OpShuffle, Signature<v1f64, v2f64>, Whole>,
                      AtWidth<128, HasAVX512>, XD;
}

let OpMap = 2, OpPrefix = 0x66 in {
  defm VPSHUFB   : Lanewise<0x00, HasBWI, Two, OpShuffle, i8>;
  defm VPERMILPS : Lanewise<0x0C, HasAVX512, Two, OpShuffle, f32>;
  defm VPERMILPD : Lanewise<0x0D, HasAVX512, Two, OpShuffle, f64>;
  defm VPERM     : DoublesAndQuads<0x36, HasAVX512, Two, OpShuffle, From256>;
  defm VPERM     : SinglesAndDoubles<0x16, HasAVX512, Two, OpShuffle, sizes = From256>;
  defm VPERMB    : Lanewise<0x8D, HasVBMI, Two, OpShuffle, i8>, W0;
  defm VPERMW    : Lanewise<0x8D, HasBWI, Two, OpShuffle, i16>, W1;
}

// Two tables and a vector of indices. I2 overwrites the indices, and T2 the first table.
multiclass TwoTables<int opcode> {
  defm B : Lanewise<opcode, HasVBMI, Three, OpShuffle, i8>, PD, W0;
  defm W : Lanewise<opcode, HasBWI, Three, OpShuffle, i16>, PD, W1;
  defm NAME : DoublesAndQuads<!add(opcode, 1), HasAVX512, Three, OpShuffle>;
  defm NAME : SinglesAndDoubles<!add(opcode, 2), HasAVX512, Three, OpShuffle>;
}
defm VPERMI2 : TwoTables<0x75>, T8;
defm VPERMT2 : TwoTables<0x7D>, T8;

let OpMap = 3, OpPrefix = 0x66 in {
  defm VPERMQ     : Lanewise<0x00, HasAVX512, OneImm, OpShuffle, i64, sizes = From256>;
  defm VPERMPD    : Lanewise<0x01, HasAVX512, OneImm, OpShuffle, f64, sizes = From256>;
  defm VPERMILPS  : Lanewise<0x04, HasAVX512, OneImm, OpShuffle, f32>;
  defm VPERMILPD  : Lanewise<0x05, HasAVX512, OneImm, OpShuffle, f64>;
  defm VALIGN     : DoublesAndQuads<0x03, HasAVX512, TwoImm, OpShuffle>;
  defm VPALIGNR   : Lanewise<0x0F, HasBWI, TwoImm, OpShuffle, i8>;
  defm VSHUFF32X4 : Lanewise<0x23, HasAVX512, TwoImm, OpShuffle, f32, sizes = From256>;
  defm VSHUFF64X2 : Lanewise<0x23, HasAVX512, TwoImm, OpShuffle, f64, sizes = From256>;
  defm VSHUFI32X4 : Lanewise<0x43, HasAVX512, TwoImm, OpShuffle, i32, sizes = From256>;
  defm VSHUFI64X2 : Lanewise<0x43, HasAVX512, TwoImm, OpShuffle, i64, sizes = From256>;
}

// The mask chooses between the two sources, so the old result is not read.
defvar Blending = [NoMask, Choosing, Zeroing];
defm VPBLENDM : DoublesAndQuads<0x64, HasAVX512, Two, OpSelect, maskings = Blending>, T8;
defm VBLENDM  : SinglesAndDoubles<0x65, HasAVX512, Two, OpSelect, maskings = Blending>, T8;
defm VPBLENDM : BytesAndWords<0x66, HasBWI, Two, OpSelect, maskings = Blending>, T8;
