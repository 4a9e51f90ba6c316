// AVX-512's integer arithmetic.

let OpMap = 1, OpPrefix = 0x66 in {
  defm VPADDB   : Lanewise<0xFC, HasBWI, Two, OpAdd, i8>, Swappable;
  defm VPADDW   : Lanewise<0xFD, HasBWI, Two, OpAdd, i16>, Swappable;
  defm VPADDD   : Lanewise<0xFE, HasAVX512, Two, OpAdd, i32>, Swappable;
  defm VPADDQ   : Lanewise<0xD4, HasAVX512, Two, OpAdd, i64>, Swappable;
  defm VPADDSB  : Lanewise<0xEC, HasBWI, Two, OpAdd, i8>, Swappable;
  defm VPADDSW  : Lanewise<0xED, HasBWI, Two, OpAdd, i16>, Swappable;
  defm VPADDUSB : Lanewise<0xDC, HasBWI, Two, OpAdd, i8>, Swappable;
  defm VPADDUSW : Lanewise<0xDD, HasBWI, Two, OpAdd, i16>, Swappable;
  defm VPSUBB   : Lanewise<0xF8, HasBWI, Two, OpSub, i8>, SelfCancelling;
  defm VPSUBW   : Lanewise<0xF9, HasBWI, Two, OpSub, i16>, SelfCancelling;
  defm VPSUBD   : Lanewise<0xFA, HasAVX512, Two, OpSub, i32>, SelfCancelling;
  defm VPSUBQ   : Lanewise<0xFB, HasAVX512, Two, OpSub, i64>, SelfCancelling;
  defm VPSUBSB  : Lanewise<0xE8, HasBWI, Two, OpSub, i8>;
  defm VPSUBSW  : Lanewise<0xE9, HasBWI, Two, OpSub, i16>;
  defm VPSUBUSB : Lanewise<0xD8, HasBWI, Two, OpSub, i8>;
  defm VPSUBUSW : Lanewise<0xD9, HasBWI, Two, OpSub, i16>;

  defm VPMULLW  : Lanewise<0xD5, HasBWI, Two, OpMul, i16>, Swappable;
  defm VPMULHW  : Lanewise<0xE5, HasBWI, Two, OpMul, i16>, Swappable;
  defm VPMULHUW : Lanewise<0xE4, HasBWI, Two, OpMul, i16>, Swappable;
  defm VPMULUDQ : Lanewise<0xF4, HasAVX512, Two, OpMul, i32, i64, unit = 64>, Swappable;
  defm VPMADDWD : Lanewise<0xF5, HasBWI, Two, OpMul, i16, i32>, Swappable;

  defm VPMINUB : Lanewise<0xDA, HasBWI, Two, OpMinMax, i8>, Swappable;
  defm VPMAXUB : Lanewise<0xDE, HasBWI, Two, OpMinMax, i8>, Swappable;
  defm VPMINSW : Lanewise<0xEA, HasBWI, Two, OpMinMax, i16>, Swappable;
  defm VPMAXSW : Lanewise<0xEE, HasBWI, Two, OpMinMax, i16>, Swappable;
  defm VPAVGB  : Lanewise<0xE0, HasBWI, Two, OpArithmetic, i8>, Swappable;
  defm VPAVGW  : Lanewise<0xE3, HasBWI, Two, OpArithmetic, i16>, Swappable;
  defm VPSADBW : Lanewise<0xF6, HasBWI, Two, OpArithmetic, i8, i64, maskings = [NoMask]>, Swappable;

  defm VPAND  : DoublesAndQuads<0xDB, HasAVX512, Two, OpLogic>, Swappable;
  defm VPANDN : DoublesAndQuads<0xDF, HasAVX512, Two, OpLogic>, SelfCancelling;
  defm VPOR   : DoublesAndQuads<0xEB, HasAVX512, Two, OpLogic>, Swappable;
  defm VPXOR  : DoublesAndQuads<0xEF, HasAVX512, Two, OpLogic>, Swappable, SelfCancelling;
}
defm VPTERNLOG : DoublesAndQuads<0x25, HasAVX512, ThreeImm, OpLogic>, TA;
defm VDBPSADBW : Lanewise<0x42, HasBWI, TwoImm, OpArithmetic, i8, i16>, TA, PD, W0;

let OpMap = 2, OpPrefix = 0x66 in {
  defm VPMULLD    : Lanewise<0x40, HasAVX512, Two, OpMul, i32>, Swappable;
  defm VPMULLQ    : Lanewise<0x40, HasDQI, Two, OpMul, i64>, Swappable;
  defm VPMULDQ    : Lanewise<0x28, HasAVX512, Two, OpMul, i32, i64, unit = 64>, Swappable;
  defm VPMULHRSW  : Lanewise<0x0B, HasBWI, Two, OpMul, i16>, Swappable;
  defm VPMADDUBSW : Lanewise<0x04, HasBWI, Two, OpMul, i8, i16>;

  defm VPMADD52LUQ : Lanewise<0xB4, HasIFMA, Three, OpFMA, i64>;
  defm VPMADD52HUQ : Lanewise<0xB5, HasIFMA, Three, OpFMA, i64>;
  defm VPDPBUSD    : Lanewise<0x50, HasVNNI, Three, OpFMA, i8, i32, unit = 32>;
  defm VPDPBUSDS   : Lanewise<0x51, HasVNNI, Three, OpFMA, i8, i32, unit = 32>;
  defm VPDPWSSD    : Lanewise<0x52, HasVNNI, Three, OpFMA, i16, i32, unit = 32>;
  defm VPDPWSSDS   : Lanewise<0x53, HasVNNI, Three, OpFMA, i16, i32, unit = 32>;

  defm VPMINSB : Lanewise<0x38, HasBWI, Two, OpMinMax, i8>, Swappable;
  defm VPMINUW : Lanewise<0x3A, HasBWI, Two, OpMinMax, i16>, Swappable;
  defm VPMAXSB : Lanewise<0x3C, HasBWI, Two, OpMinMax, i8>, Swappable;
  defm VPMAXUW : Lanewise<0x3E, HasBWI, Two, OpMinMax, i16>, Swappable;
  defm VPMINS  : DoublesAndQuads<0x39, HasAVX512, Two, OpMinMax>, Swappable;
  defm VPMINU  : DoublesAndQuads<0x3B, HasAVX512, Two, OpMinMax>, Swappable;
  defm VPMAXS  : DoublesAndQuads<0x3D, HasAVX512, Two, OpMinMax>, Swappable;
  defm VPMAXU  : DoublesAndQuads<0x3F, HasAVX512, Two, OpMinMax>, Swappable;

  defm VPABSB : Lanewise<0x1C, HasBWI, One, OpArithmetic, i8>;
  defm VPABSW : Lanewise<0x1D, HasBWI, One, OpArithmetic, i16>;
  defm VPABSD : Lanewise<0x1E, HasAVX512, One, OpArithmetic, i32>;
  defm VPABSQ : Lanewise<0x1F, HasAVX512, One, OpArithmetic, i64>;

  defm VPLZCNT    : DoublesAndQuads<0x44, HasCDI, One, OpArithmetic>;
  defm VPCONFLICT : DoublesAndQuads<0xC4, HasCDI, One, OpCompare>;
  defm VPOPCNT    : BytesAndWords<0x54, HasBITALG, One, OpArithmetic>;
  defm VPOPCNT    : DoublesAndQuads<0x55, HasVPOPCNTDQ, One, OpArithmetic>;
}

//===--- Comparisons ---===//

let OpPrefix = 0x66 in {
  defm VPCMPEQB : Testing<0x74, HasBWI, Two, i8>, TB, Swappable, SelfCancelling;
  defm VPCMPEQW : Testing<0x75, HasBWI, Two, i16>, TB, Swappable, SelfCancelling;
  defm VPCMPEQD : Testing<0x76, HasAVX512, Two, i32>, TB, Swappable, SelfCancelling;
  defm VPCMPEQQ : Testing<0x29, HasAVX512, Two, i64>, T8, Swappable, SelfCancelling;
  defm VPCMPGTB : Testing<0x64, HasBWI, Two, i8>, TB, SelfCancelling;
  defm VPCMPGTW : Testing<0x65, HasBWI, Two, i16>, TB, SelfCancelling;
  defm VPCMPGTD : Testing<0x66, HasAVX512, Two, i32>, TB, SelfCancelling;
  defm VPCMPGTQ : Testing<0x37, HasAVX512, Two, i64>, T8, SelfCancelling;
  defm VPSHUFBITQMB : Testing<0x8F, HasBITALG, Two, i8>, T8, W0;
}

// The four widths of integer. Where two share an opcode, W is set for the wider.
class IntegerLane<string letter, ValueType type> {
  string Letter = letter;
  ValueType VT = type;
  bit IsSmall = !lt(type.Size, 32);
  Predicate F = !if(IsSmall, HasBWI, HasAVX512);
}
defvar IntegerLanes = [IntegerLane<"B", i8>, IntegerLane<"W", i16>, IntegerLane<"D", i32>, IntegerLane<"Q", i64>];
class WiderOfPair<ValueType element> : W0 { bit hasREX_W = !or(!eq(element.Size, 16), !eq(element.Size, 64)); }

def TwoAndRelation : Inputs<2, (ins AVX512ICC:$imm)>;
foreach lane = IntegerLanes in {
  defvar letter = !tolower(lane.Letter);
  defm VPCMP#lane.Letter : Testing<!if(lane.IsSmall, 0x3F, 0x1F), lane.F, TwoAndRelation, lane.VT,
                                   mnemonic = "vpcmp${imm}"#letter>, TA, PD, WiderOfPair<lane.VT>;
  defm VPCMPU#lane.Letter : Testing<!if(lane.IsSmall, 0x3E, 0x1E), lane.F, TwoAndRelation, lane.VT,
                                    mnemonic = "vpcmp${imm}u"#letter>, TA, PD, WiderOfPair<lane.VT>;
  defm VPTESTM#lane.Letter  : Testing<!if(lane.IsSmall, 0x26, 0x27), lane.F, Two, lane.VT>, T8, PD, WiderOfPair<lane.VT>, Swappable;
  defm VPTESTNM#lane.Letter : Testing<!if(lane.IsSmall, 0x26, 0x27), lane.F, Two, lane.VT>, T8, XS, WiderOfPair<lane.VT>, Swappable;
}

//===--- Changes of width ---===//

defm VPACKSSWB : Lanewise<0x63, HasBWI, Two, OpConvert, i16, i8>, TB, PD;
defm VPACKSSDW : Lanewise<0x6B, HasBWI, Two, OpConvert, i32, i16>, TB, PD;
defm VPACKUSWB : Lanewise<0x67, HasBWI, Two, OpConvert, i16, i8>, TB, PD;
defm VPACKUSDW : Lanewise<0x2B, HasBWI, Two, OpConvert, i32, i16>, T8, PD;

multiclass Narrowing<int opcode, Predicate feature, ValueType from, ValueType to> {
  foreach size = From128 in
    defm NAME#WidthName<size>.Suffix : Outward<opcode, !tolower(NAME), One, OpConvert,
        Signature<VectorOf<from, size>.VT, Lanes<to, !div(size, from.Size)>.VT, unit = 32>>,
        AtWidth<size, feature>, T8, XS;
}

// Each pair of widths has a column of the opcode map, in which every kind of change has a row.
foreach column = 0...5 in {
  defvar narrow = IntegerLanes[[0, 0, 0, 1, 1, 2][column]];
  defvar wide = IntegerLanes[[1, 2, 3, 2, 3, 3][column]];
  defm VPMOVSX#narrow.Letter#wide.Letter : Converting<!add(0x20, column), wide.F, narrow.VT, wide.VT, Whole, OpExtend>, T8, PD;
  defm VPMOVZX#narrow.Letter#wide.Letter : Converting<!add(0x30, column), wide.F, narrow.VT, wide.VT, Whole, OpExtend>, T8, PD;
  defm VPMOVUS#wide.Letter#narrow.Letter : Narrowing<!add(0x10, column), wide.F, wide.VT, narrow.VT>;
  defm VPMOVS#wide.Letter#narrow.Letter  : Narrowing<!add(0x20, column), wide.F, wide.VT, narrow.VT>;
  defm VPMOV#wide.Letter#narrow.Letter   : Narrowing<!add(0x30, column), wide.F, wide.VT, narrow.VT>;
}

//===--- Shifts ---===//

class ByImmediate<int extension> : Inputs<1, (ins u8imm:$imm), extension>;

// All lanes shift by one count: an immediate, or the low 64 bits of a vector.
multiclass ShiftAll<int opcode, int immOpcode, int extension, Predicate feature, ValueType element> {
  defm NAME : Lanewise<immOpcode, feature, ByImmediate<extension>, OpShift, element>;
  foreach size = From128 in
    defm NAME#WidthName<size>.Suffix : Inward<opcode, !tolower(NAME), Two, OpShift,
        Signature<VectorOf<element, size>.VT, last = v2i64>, Whole>, AtWidth<size, feature>;
}
let OpMap = 1, OpPrefix = 0x66 in {
  defm VPSLLW : ShiftAll<0xF1, 0x71, 6, HasBWI, i16>;
  defm VPSLLD : ShiftAll<0xF2, 0x72, 6, HasAVX512, i32>;
  defm VPSLLQ : ShiftAll<0xF3, 0x73, 6, HasAVX512, i64>;
  defm VPSRLW : ShiftAll<0xD1, 0x71, 2, HasBWI, i16>;
  defm VPSRLD : ShiftAll<0xD2, 0x72, 2, HasAVX512, i32>;
  defm VPSRLQ : ShiftAll<0xD3, 0x73, 2, HasAVX512, i64>;
  defm VPSRAW : ShiftAll<0xE1, 0x71, 4, HasBWI, i16>;
  defm VPSRAD : ShiftAll<0xE2, 0x72, 4, HasAVX512, i32>;
  defm VPSRAQ : ShiftAll<0xE2, 0x72, 4, HasAVX512, i64>;
  defm VPROR  : DoublesAndQuads<0x72, HasAVX512, ByImmediate<0>, OpShift>;
  defm VPROL  : DoublesAndQuads<0x72, HasAVX512, ByImmediate<1>, OpShift>;
  defm VPSRLDQ : Lanewise<0x73, HasBWI, ByImmediate<3>, OpShuffle, i8, maskings = [NoMask]>;
  defm VPSLLDQ : Lanewise<0x73, HasBWI, ByImmediate<7>, OpShuffle, i8, maskings = [NoMask]>;
}

multiclass ShiftEach<int wordOpcode, Predicate wordFeature, int opcode, Predicate feature, Inputs inputs> {
  defm W : Lanewise<wordOpcode, wordFeature, inputs, OpShift, i16>, PD, W1;
  defm NAME : DoublesAndQuads<opcode, feature, inputs, OpShift>;
}
defm VPSRLV  : ShiftEach<0x10, HasBWI, 0x45, HasAVX512, Two>, T8;
defm VPSRAV  : ShiftEach<0x11, HasBWI, 0x46, HasAVX512, Two>, T8;
defm VPSLLV  : ShiftEach<0x12, HasBWI, 0x47, HasAVX512, Two>, T8;
defm VPSHLD  : ShiftEach<0x70, HasVBMI2, 0x71, HasVBMI2, TwoImm>, TA;
defm VPSHRD  : ShiftEach<0x72, HasVBMI2, 0x73, HasVBMI2, TwoImm>, TA;
defm VPSHLDV : ShiftEach<0x70, HasVBMI2, 0x71, HasVBMI2, Three>, T8;
defm VPSHRDV : ShiftEach<0x72, HasVBMI2, 0x73, HasVBMI2, Three>, T8;
defm VPRORV  : DoublesAndQuads<0x14, HasAVX512, Two, OpShift>, T8;
defm VPROLV  : DoublesAndQuads<0x15, HasAVX512, Two, OpShift>, T8;
defm VPMULTISHIFTQB : Lanewise<0x83, HasVBMI, Two, OpShift, i8, unit = 64>, T8, PD;

//===--- Cryptography ---===//

class WithAVX512<SubtargetFeature feature> : Predicate<[feature, FeatureAVX512]>;

multiclass OnBlocks<int opcode, SubtargetFeature feature, Inputs inputs, Operation op> {
  defm NAME : Lanewise<opcode, WithAVX512<feature>, inputs, op, i64, unit = 8, maskings = [NoMask]>, PD;
}
defm VAESENC     : OnBlocks<0xDC, FeatureVAES, Two, OpArithmetic>, T8;
defm VAESENCLAST : OnBlocks<0xDD, FeatureVAES, Two, OpArithmetic>, T8;
defm VAESDEC     : OnBlocks<0xDE, FeatureVAES, Two, OpArithmetic>, T8;
defm VAESDECLAST : OnBlocks<0xDF, FeatureVAES, Two, OpArithmetic>, T8;
defm VPCLMULQDQ  : OnBlocks<0x44, FeatureVPCLMULQDQ, TwoImm, OpMul>, TA;

defm VGF2P8MULB        : Lanewise<0xCF, WithAVX512<FeatureGFNI>, Two, OpMul, i8>, T8, PD, W0, Swappable;
defm VGF2P8AFFINEQB    : Lanewise<0xCE, WithAVX512<FeatureGFNI>, TwoImm, OpArithmetic, i8, unit = 64>, TA, PD;
defm VGF2P8AFFINEINVQB : Lanewise<0xCF, WithAVX512<FeatureGFNI>, TwoImm, OpArithmetic, i8, unit = 64>, TA, PD;
