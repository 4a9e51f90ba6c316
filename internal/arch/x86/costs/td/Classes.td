// The instructions whose class does not follow from their operation, types and registers.
// Mnemonics are Intel's, without any condition code.

// Matches each of `mnemonics` with and without a v before it.
class ClassifyVector<CostClass inRegisters, string mnemonics, CostClass withMemory = inRegisters>
    : Classify<inRegisters, mnemonics#" v"#!subst(" ", " v", mnemonics), withMemory>;

def : Classify<Free, "vzeroupper fxch wait fnop">;
def : Classify<Microcoded, "pause loop* enter movsb movsw movsq stos? lods? scas? cmpsb cmpsw cmpsq rcl rcr">;
def : Classify<IntALU, "xchg", Atomic>;
def : Classify<IntALU, "bswap clc stc cmc lahf sahf">;
def : Classify<IntCarry, "adc adcx adox sbb">;
def : Classify<IntShift, "bt btc btr bts">;
def : Classify<IntFunnelShift, "shld shrd">;
def : Classify<IntSetCondition, "set">;
def : Classify<IntMultiplyHigh, "mul mulx">;
def : Classify<BitPermute, "pdep pext crc32">;
def : Classify<ExtendedMove, "fldcw fnstcw fnstsw ffree*">;

def : ClassifyVector<Microcoded, "pcmp?str? pconflict? maskmovdqu">;
def : Classify<Blend, "vmaskmovp? vpmaskmov?">;
def : ClassifyVector<Blend, "movss movsd", Free>;
def : ClassifyVector<Blend, "movlp?">;
def : ClassifyVector<Shuffle, "movddup movs?dup", Free>;
def : ClassifyVector<Shuffle, "movhp? insertps">;
def : ClassifyVector<InsertLane, "pinsr?", Shuffle>;
def : ClassifyVector<FromVector, "movmskp? pmovmskb">;
def : ClassifyVector<VariableBlend, "blendvp? pblendvb">;
def : ClassifyVector<ByteShuffle, "pshufb palignr ps?ldq pack*">;
def : Classify<Widen, "vpbroadcast[bw]">;
def : Classify<Shuffle, "vpermilp?">;
def : Classify<InsertHalf, "vinsert[fi]*", Blend>;
def : Classify<ExtractHalf, "vextract[fi]*", Free>;
def : Classify<ExtractHalf, "vperm2?128">;
def : Classify<Permute, "vperm* valign? vshuf[fi]*">;
def : Classify<VectorLogic, "vpmovm2?">;
def : Classify<Narrow, "vpmov[dqw][bwd] vpmovs[dqw][bwd] vpmovus?? v*compress* v*expand*">;
def : ClassifyVector<HorizontalAdd, "haddp? hsubp? phadd* phsub* dpp? mpsadbw">;
def : ClassifyVector<VectorSaturate, "padds? paddus? psubs? psubus?">;
def : ClassifyVector<VectorMinMax, "pavg?">;
def : ClassifyVector<VectorSumOfDifferences, "psadbw dbpsadbw phminposuw">;
def : ClassifyVector<VectorMultiply, "pmuldq pmuludq gf2p8*">;
def : Classify<VectorBitCount, "vpopcnt? vplzcnt?">;
def : ClassifyVector<Cipher, "aes* sha1* sha256*">;
def : ClassifyVector<CarrylessMultiply, "pclmulqdq">;
def : ClassifyVector<FloatEstimate, "rcp* rsqrt* scalef* getexp* getmant* fixupimm*">;
def : ClassifyVector<IntToFloat, "cvt*si2s?", Convert>;
def : ClassifyVector<ConvertWidth, "cvtps2p[dh]* cvtp[dh]2p* cvt*dq2pd cvt*pd2*dq cvt*qq2ps cvt*ps2*qq cvtne*">;
