// AMD's cores. docs/cycles.md says where the figures come from.

defvar Multiplier = On<"FP0 FP1">;
defvar Adder = On<"FP2 FP3">;
defvar Shifter = On<"FP1 FP2">;
defvar VectorInteger = On<"FP0 FP3">;
defvar AnyVector = On<"FP0 FP1 FP2 FP3">;
// These two pipes take vectors to memory and to the integer registers.
defvar VectorOut = On<"FP4 FP5">;
defvar VectorIn = On<"to-vector">;
defvar VectorLoads = On<"load0 load1">;
defvar Stores = On<"store0 store1">;
defvar Divider = On<"divider">;
defvar FloatDivider = On<"FP-divider">;
// Vector instructions are renamed six in a cycle, copies and loads included.
defvar VectorRename = On<"FP-rename", 1, 6>;

defvar Zen3ALU = On<"ALU0 ALU1 ALU2 ALU3">;
defvar Zen3AGU = On<"AGU0 AGU1 AGU2">;
defvar Zen3Costs = [
  Cost<[IntCopy, VectorCopy], 0, []>,
  Cost<[IntALU, IntCarry, BitCount], 1, [Zen3ALU]>,
  Cost<[IntShift, IntSetCondition], 1, [On<"ALU1 ALU2">]>,
  Cost<[IntFunnelShift], 2, [On<"ALU1 ALU2", 3>], 4>,
  Cost<[ScaledAddress], 2, [Hold<Zen3ALU, 2>], 2>,
  Cost<[IntSelect], 1, [On<"ALU0 ALU3">]>,
  Cost<[IntMultiply], 3, [On<"ALU1">]>,
  Cost<[IntMultiplyHigh], 3, [On<"ALU1">], 2>,
  Cost<[IntDivide32], 12, [Hold<Divider, 6>], 2>,
  Cost<[IntDivide64], 14, [Hold<Divider, 9>], 2>,
  Cost<[Branch], 1, [On<"ALU0 branch">]>,
  Cost<[Call], 2, [On<"ALU0 branch", 4>], 2>,
  Cost<[Atomic], 8, [On<"store0 store1", 16>]>,
  Cost<[Microcoded], 25, [], 60>,
  Cost<[Load], 4, [Zen3AGU]>,
  Cost<[VectorLoad], 7, [Zen3AGU, VectorLoads]>,
  Cost<[Store], 1, [Zen3AGU, Stores]>,
  Cost<[VectorStore], 1, [Zen3AGU, Stores, On<"FP5">]>,
  Cost<[MaskedStore], 1, [On<"FP5", 8>], 30>,
  Cost<[GatherLane], 20, [Hold<VectorLoads, 2>], 5>,
  Cost<[ScatterLane], 20, [On<"FP5", 3, 2>], 6>,
  Cost<[VectorLogic, VectorAdd, VectorMinMax], 1, [AnyVector]>,
  Cost<[VectorSaturate, VariableBlend], 1, [Multiplier]>,
  Cost<[VectorShift, Shuffle], 1, [Shifter]>,
  Cost<[VectorMultiply], 3, [VectorInteger]>,
  Cost<[VectorDotProduct, Cipher], 4, [Multiplier]>,
  Cost<[VectorSumOfDifferences], 3, [Multiplier]>,
  Cost<[Permute], 6, [On<"FP1">], 2>,
  Cost<[Widen], 1, [Shifter]>,
  Cost256<[Widen], 4, [On<"FP1">]>,
  Cost<[InsertHalf], 1, [On<"FP1">]>,
  Cost<[ExtractHalf], 4, [On<"FP1">]>,
  Cost<[HorizontalAdd], 6, [Hold<Shifter, 4>, Adder], 4>,
  Cost<[CarrylessMultiply], 4, [Hold<Multiplier, 4>], 4>,
  Cost<[ToVector], 3, [VectorIn]>,
  Cost<[FromVector], 3, [On<"FP4">]>,
  Cost<[InsertLane], 1, [VectorIn, Shifter], 2>,
  Cost<[ExtractLane], 4, [On<"FP4">, Shifter], 2>,
  Cost<[FloatAdd, Convert], 3, [Adder]>,
  Cost<[FloatMultiply], 3, [Multiplier]>,
  Cost<[FloatFMA], 4, [Multiplier]>,
  Cost<[FloatMinMax], 1, [Multiplier]>,
  Cost<[FloatTest, FloatToInt], 6, [Adder, On<"FP4">], 2>,
  Cost<[FloatDivide32], 11, [On<"FP1">, Hold<FloatDivider, 3>]>,
  Cost<[FloatDivide64], 13, [On<"FP1">, Hold<FloatDivider, 9, 2>]>,
  Cost<[FloatSqrt32], 14, [On<"FP1">, Hold<FloatDivider, 5>]>,
  Cost<[FloatSqrt64], 20, [On<"FP1">, Hold<FloatDivider, 17, 2>]>,
  Cost<[ConvertWidth], 3, [Adder]>,
  Cost256<[ConvertWidth], 5, [Adder, Shifter], 2>,
  Cost<[IntToFloat], 4, [VectorIn, Adder], 2>,
  Cost<[ExtendedArithmetic], 6, [On<"FP0">]>,
  Cost<[ExtendedDivide], 15, [Hold<FloatDivider, 6>]>
];

class Zen<string name, string cpus> : ProcessorModel<name, cpus> {
  let IssueWidth = 6;
  let VectorBits = 512;
  let FetchBytes = 64;
  let StoreForwarding = 7;
  let VectorStoreForwarding = 9;
  let FailedForwarding = 19;
  let ScaledIndexLatency = 1;
  let RenamesMemory = true;
  let StoresByLine = true;
  let FusesArithmetic = true;
}

def Zen3 : Zen<"Zen 3", [{znver3 znver2 znver1 bdver1 bdver2 bdver3 bdver4 btver1 btver2 amdfam10 barcelona k8 k8-sse3 athlon64
    athlon64-sse3 athlon-fx opteron opteron-sse3}]> {
  let Megahertz = 3500;
  let VectorBits = 256;
  let WideCycles = 2;
  let Costs = Zen3Costs;
}

// 512-bit vectors pass through the 256-bit units in two halves.
def Zen4 : Zen<"Zen 4", "znver4"> {
  let Megahertz = 3700;
  let WideCycles = 2;
  let Costs = Zen3Costs # [
    Cost<[Shuffle], 1, [On<"FP1 FP2 FP3">]>,
    Cost<[ByteShuffle], 2, [Shifter]>,
    Cost<[VectorShift, VectorBitCount], 2, [Shifter]>,
    Cost<[Permute, Narrow], 4, [Shifter]>,
    Cost512<[Permute, Narrow], 5, [Hold<Shifter, 2>]>,
    Cost256<[Widen], 3, [Shifter]>,
    Cost<[MaskLogic], 1, [Adder]>,
    Cost<[CompareToMask], 4, [Multiplier]>,
    Cost<[FloatMinMax], 2, [Multiplier]>,
    Cost<[FloatDivide64], 13, [On<"FP1">, Hold<FloatDivider, 5>]>,
    Cost<[FloatSqrt32], 15, [On<"FP1">, Hold<FloatDivider, 5>]>,
    Cost<[FloatSqrt64], 21, [On<"FP1">, Hold<FloatDivider, 9>]>,
    Cost<[GatherLane], 20, [Hold<VectorLoads, 2>], 5>,
    Cost512<[GatherLane], 26, [Hold<VectorLoads, 2>], 5>,
    Cost512<[ScatterLane], 20, [On<"FP5", 3, 2>], 6>
  ];
}

defvar Zen5ALU = On<"ALU0 ALU1 ALU2 ALU3 ALU4 ALU5">;
defvar Zen5Multiplier = On<"ALU0 ALU1 ALU2">;
defvar Zen5Shifter = On<"ALU3 ALU4 ALU5">;
defvar Zen5AGU = On<"AGU0 AGU1 AGU2 AGU3">;

def Zen5 : Zen<"Zen 5", "znver5"> {
  let Megahertz = 4000;
  let IssueWidth = 8;
  let IssuesWholeCycles = true;
  let Imbalance = 50;
  let FetchBlocks = 2;
  let FailedForwarding = 15;
  let BypassLatency = 1;
  let Costs = [
    Cost<[IntCopy], 0, []>,
    Cost<[IntALU, IntCarry, IntSelect, IntSetCondition, BitCount], 1, [Zen5ALU]>,
    Cost<[IntShift, Branch], 1, [Zen5Shifter]>,
    Cost<[IntFunnelShift], 2, [Hold<Zen5Shifter, 3>], 4>,
    Cost<[ThreePartAddress], 2, [Hold<Zen5ALU, 2>], 2>,
    Cost<[IntMultiply], 3, [Zen5Multiplier]>,
    Cost<[IntMultiplyHigh], 3, [Hold<Zen5Multiplier, 2>], 2>,
    Cost<[IntDivide32], 12, [Hold<Divider, 6>], 2>,
    Cost<[IntDivide64], 14, [Hold<Divider, 9>], 2>,
    Cost<[Call], 2, [Hold<Zen5Shifter, 6>], 2>,
    Cost<[Atomic], 19, [Hold<Stores, 38>]>,
    Cost<[Microcoded], 25, [], 80>,
    Cost<[Load], 4, [Zen5AGU, On<"load0 load1 load2 load3">]>,
    Cost<[VectorLoad], 7, [Zen5AGU, VectorLoads]>,
    Cost<[Store], 1, [Zen5AGU, Stores]>,
    Cost<[VectorStore], 1, [Zen5AGU, Stores, VectorOut]>,
    Cost512<[VectorStore], 1, [Zen5AGU, Hold<Stores, 2>, VectorOut]>,
    Cost<[GatherLane], 20, [Hold<VectorLoads, 7, 4>], 5>,
    Cost<[ScatterLane], 20, [Hold<Stores, 9, 4>], 6>,
    Cost<[VectorCopy], 0, [VectorRename]>,
    Cost<[VectorLogic, VectorAdd, VectorMinMax, Shuffle], 2, [AnyVector, VectorRename]>,
    Cost<[VectorSaturate, VariableBlend, VectorBitCount], 2, [VectorInteger, VectorRename]>,
    Cost<[VectorShift, ByteShuffle, Widen, InsertHalf], 2, [Shifter, VectorRename]>,
    Cost<[VectorMultiply, VectorSumOfDifferences], 3, [VectorInteger, VectorRename]>,
    Cost<[VectorDotProduct, Cipher, FloatFMA, FloatEstimate], 4, [Multiplier, VectorRename]>,
    Cost<[Permute, ExtractHalf], 3, [Shifter, VectorRename]>,
    Cost<[Narrow], 4, [Shifter, VectorRename]>,
    Cost256<[Permute], 4, [Shifter, VectorRename]>,
    Cost512<[Permute], 5, [Shifter, VectorRename]>,
    Cost<[HorizontalAdd], 5, [Hold<Shifter, 4>, Adder], 4>,
    Cost<[CarrylessMultiply], 5, [Hold<Multiplier, 4>], 4>,
    Cost<[ToVector], 3, [VectorIn]>,
    Cost<[FromVector], 4, [VectorOut]>,
    Cost<[InsertLane], 2, [VectorIn, Shifter], 2>,
    Cost<[ExtractLane], 6, [VectorOut, Shifter], 2>,
    Cost<[MaskLogic], 1, [VectorInteger]>,
    Cost<[CompareToMask], 4, [Multiplier]>,
    Cost<[FloatAdd], 2, [Adder, VectorRename]>,
    Cost<[FloatMultiply], 3, [Multiplier, VectorRename]>,
    Cost<[FloatMinMax], 2, [Adder, VectorRename]>,
    Cost<[FloatTest, FloatToInt], 7, [Adder, VectorOut], 2>,
    Cost<[FloatDivide32], 10, [Multiplier, Hold<FloatDivider, 5, 2>]>,
    Cost<[FloatDivide64], 13, [Multiplier, Hold<FloatDivider, 4>]>,
    Cost<[FloatSqrt32], 14, [Multiplier, Hold<FloatDivider, 9, 2>]>,
    Cost<[FloatSqrt64], 20, [Multiplier, Hold<FloatDivider, 15, 2>]>,
    Cost<[Convert, ConvertWidth], 3, [Adder, VectorRename]>,
    Cost256<[ConvertWidth], 5, [Adder, AnyVector], 2>,
    Cost<[IntToFloat], 6, [VectorIn, Adder], 2>,
    Cost<[ExtendedMove], 1, [Multiplier]>,
    Cost<[ExtendedArithmetic], 6, [On<"FP0">]>,
    Cost<[ExtendedDivide], 15, [Hold<FloatDivider, 6>]>
  ];
}
