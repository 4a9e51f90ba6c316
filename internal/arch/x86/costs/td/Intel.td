// Intel's server cores, with two 512-bit multipliers. docs/cycles.md says where the figures come from.

defvar P0 = On<"p0">;
defvar P1 = On<"p1">;
defvar P5 = On<"p5">;
defvar P01 = On<"p0 p1">;
defvar P05 = On<"p0 p5">;
defvar P06 = On<"p0 p6">;
defvar P15 = On<"p1 p5">;
defvar P23 = On<"p2 p3">;
defvar P015 = On<"p0 p1 p5">;
defvar P0156 = On<"p0 p1 p5 p6">;
defvar SharedDivider = On<"divider">;

defvar SkylakeCosts = [
  Cost<[IntCopy, VectorCopy], 0, []>,
  Cost<[IntALU], 1, [P0156]>,
  Cost<[IntCarry, IntShift, IntSelect, Branch], 1, [P06]>,
  Cost<[ScaledAddress], 1, [P15]>,
  Cost<[IntFunnelShift, ThreePartAddress, IntMultiply, BitCount], 3, [P1]>,
  Cost<[IntMultiplyHigh], 4, [P1, P5], 2>,
  Cost<[IntDivide32], 26, [Hold<SharedDivider, 6>, Hold<P0156, 10>], 10>,
  Cost<[IntDivide64], 42, [Hold<SharedDivider, 24>, Hold<P0156, 36>], 36>,
  Cost<[Call], 2, [On<"p6", 2>], 2>,
  Cost<[Atomic], 18, [On<"p4", 17>], 7>,
  Cost<[Microcoded], 25, [], 40>,
  Cost<[Load], 5, [P23]>,
  Cost<[VectorLoad], 6, [P23]>,
  Cost256<[VectorLoad], 7, [P23]>,
  Cost<[Store, VectorStore], 1, [On<"p2 p3 p7">, On<"p4">]>,
  Cost<[MaskedStore], 1, [P0], 2>,
  Cost<[GatherLane], 22, [Hold<P23, 5, 4>], 1>,
  Cost<[ScatterLane], 11, [On<"p4">], 2>,
  Cost<[VectorLogic], 1, [P015]>,
  Cost<[VectorMinMax, VectorShift], 1, [P01]>,
  Cost<[VectorMultiply, VectorDotProduct], 5, [P01]>,
  Cost512<[VectorMultiply, VectorDotProduct], 5, [P05]>,
  Cost<[VectorMultiply32], 10, [Hold<P01, 2>], 2>,
  Cost512<[VectorMultiply32], 10, [Hold<P05, 2>], 2>,
  Cost<[VectorMultiply64], 15, [Hold<P01, 3>], 3>,
  Cost512<[VectorMultiply64], 15, [Hold<P05, 3>], 3>,
  Cost<[VariableBlend], 2, [Hold<P015, 2>], 2>,
  Cost<[Shuffle, Widen, ToVector], 1, [P5]>,
  Cost<[Permute, VectorSumOfDifferences, VectorBitCount, CompareToMask], 3, [P5]>,
  Cost256<[Widen], 3, [P5]>,
  Cost<[Narrow], 4, [Hold<P5, 2>], 2>,
  Cost<[HorizontalAdd], 6, [Hold<P5, 2>, P01], 3>,
  Cost<[Cipher, FloatEstimate], 4, [P0]>,
  Cost<[CarrylessMultiply], 6, [P5]>,
  Cost<[FromVector], 2, [P0]>,
  Cost<[InsertLane], 1, [Hold<P5, 2>], 2>,
  Cost<[ExtractLane], 3, [P0, P5], 2>,
  Cost<[MaskLogic], 1, [P0]>,
  Cost<[FloatAdd, FloatMultiply, FloatFMA, FloatMinMax, Convert], 4, [P01]>,
  Cost512<[FloatAdd, FloatMultiply, FloatFMA, FloatMinMax, Convert], 4, [P05]>,
  Cost<[FloatRound], 8, [Hold<P01, 2>], 2>,
  Cost512<[FloatRound], 8, [Hold<P05, 2>], 2>,
  Cost<[FloatDivide32], 11, [P0, Hold<SharedDivider, 3>]>,
  Cost256<[FloatDivide32], 11, [P0, Hold<SharedDivider, 5>]>,
  Cost512<[FloatDivide32], 18, [Hold<P0, 2>, Hold<SharedDivider, 10>], 3>,
  Cost<[FloatDivide64], 14, [P0, Hold<SharedDivider, 4>]>,
  Cost256<[FloatDivide64], 14, [P0, Hold<SharedDivider, 8>]>,
  Cost512<[FloatDivide64], 23, [Hold<P0, 2>, Hold<SharedDivider, 16>], 3>,
  Cost<[FloatSqrt32], 12, [P0, Hold<SharedDivider, 3>]>,
  Cost256<[FloatSqrt32], 12, [P0, Hold<SharedDivider, 6>]>,
  Cost512<[FloatSqrt32], 20, [Hold<P0, 2>, Hold<SharedDivider, 12>], 3>,
  Cost<[FloatSqrt64], 18, [P0, Hold<SharedDivider, 6>]>,
  Cost256<[FloatSqrt64], 18, [P0, Hold<SharedDivider, 12>]>,
  Cost512<[FloatSqrt64], 32, [Hold<P0, 2>, Hold<SharedDivider, 24>], 3>,
  Cost<[ConvertWidth, IntToFloat], 5, [P01, P5], 2>,
  Cost256<[ConvertWidth], 7, [P01, P5], 2>,
  Cost<[FloatToInt], 6, [P01, P0], 2>,
  Cost<[ExtendedMove], 1, [P05]>,
  Cost<[ExtendedArithmetic], 4, [P05]>,
  Cost<[ExtendedDivide], 15, [P0, Hold<SharedDivider, 5>]>
];

defvar IceLakeCosts = SkylakeCosts # [
  Cost<[ScaledAddress, ThreePartAddress], 1, [P15]>,
  Cost<[IntDivide32], 12, [Hold<P1, 6>], 4>,
  Cost<[IntDivide64], 15, [Hold<P1, 10>], 4>,
  Cost<[Store, VectorStore], 1, [On<"p7 p8">, On<"p4 p9">]>,
  Cost512<[VectorStore], 1, [On<"p7 p8">, On<"p4 p9", 2>]>,
  Cost<[ScatterLane], 11, [On<"p4 p9", 3, 2>], 2>,
  Cost<[Shuffle, Widen], 1, [P15]>,
  Cost256<[Widen], 3, [P5]>,
  Cost<[HorizontalAdd], 6, [Hold<P15, 2>, P01], 3>,
  Cost<[Cipher], 3, [P01]>
];

// Port 1 has no vector unit while 512-bit vectors are in use.
class Core<string name, string cpus> : ProcessorModel<name, cpus> {
  let VectorBits = 512;
  let NarrowPorts = "p1";
  let StoreForwarding = 5;
  let VectorStoreForwarding = 6;
  let FailedForwarding = 16;
  let FusesArithmetic = true;
  let SplitsIndexed = true;
}

def Skylake : Core<"Skylake", [{skylake-avx512 skx cascadelake cooperlake cannonlake knl knm}]> {
  let Megahertz = 3000;
  let IssueWidth = 4;
  let CountsWaitForResult = true;
  let Costs = SkylakeCosts;
}

def SkylakeClient : Core<"Skylake client", [{skylake broadwell haswell core-avx2 ivybridge core-avx-i sandybridge corei7-avx westmere
    nehalem corei7 penryn core2 nocona bonnell atom silvermont slm goldmont goldmont-plus tremont}]> {
  let Megahertz = 3800;
  let IssueWidth = 4;
  let VectorBits = 256;
  let CountsWaitForResult = true;
  let Costs = SkylakeCosts;
}

def IceLake : Core<"Ice Lake", "icelake-server icelake-client tigerlake rocketlake"> {
  let Megahertz = 3200;
  let IssueWidth = 5;
  let StoresByLine = true;
  let Costs = IceLakeCosts;
}

defvar P23B = On<"p2 p3 p11">;
defvar GoldenCoveCosts = IceLakeCosts # [
  Cost<[IntALU], 1, [On<"p0 p1 p5 p6 p10">]>,
  Cost<[ScaledAddress, ThreePartAddress], 2, [On<"p0 p1 p6 p10">]>,
  Cost<[Load], 5, [P23B]>,
  Cost<[VectorLoad], 7, [P23B]>,
  Cost512<[VectorLoad], 8, [Hold<P23B, 3, 2>]>,
  Cost<[GatherLane], 24, [Hold<P23B, 3, 2>], 1>,
  Cost<[VariableBlend], 3, [Hold<P015, 3>], 3>,
  Cost<[ToVector], 3, [P5]>,
  Cost<[FromVector], 3, [P0]>,
  Cost<[FloatAdd], 2, [P15]>,
  Cost512<[FloatAdd], 3, [P05]>
];

class GoldenCoveCore<string name, string cpus> : Core<name, cpus> {
  let IssueWidth = 6;
  let BypassLatency = 1;
  let RenamesMemory = true;
  let StoresByLine = true;
  let Costs = GoldenCoveCosts;
}

def GoldenCove : GoldenCoveCore<"Golden Cove", "sapphirerapids emeraldrapids graniterapids graniterapids-d diamondrapids novalake"> {
  let Megahertz = 3200;
}

def GoldenCoveClient : GoldenCoveCore<"Golden Cove client", [{alderlake raptorlake meteorlake arrowlake arrowlake-s lunarlake
    pantherlake wildcatlake gracemont sierraforest grandridge clearwaterforest}]> {
  let Megahertz = 4500;
  let VectorBits = 256;
}
