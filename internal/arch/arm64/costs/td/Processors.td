// The AArch64 processors that have models. The first is used when none is named.
// docs/cycles.md says where the figures come from.
include "Costs.td"

def : Classify<IntMultiplyHigh, "smulh umulh">;
def : Classify<IntCarry, "adc* sbc*">;
def : Classify<IntFunnelShift, "extr bfm bfi bfxil">;
def : Classify<BitPermute, "crc32*">;
def : Classify<Atomic, "cas* swp* ldadd* ldclr* ldeor* ldset* ld[su]m[ai][xn]*">;
def : Classify<ByteShuffle, "tbl tbx">;
def : Classify<HorizontalAdd, "addv [su]addlv [su]m[ai][xn]v fm[ai][xn]*v">;
def : Classify<Narrow, "xtn* [su]qxt*">;
def : Classify<VariableBlend, "bsl bit bif">;
def : Classify<VectorBitCount, "cnt">;
def : Classify<Cipher, "aes* sha1* sha256*">;
def : Classify<CarrylessMultiply, "pmul*">;
def : Classify<FloatEstimate, "frecp* frsqrt*">;
def : Classify<ConvertWidth, "fcvtl fcvtl2 fcvtn fcvtn2">;

class Neoverse<string name, string cpus> : ProcessorModel<name, cpus> {
  let VectorBits = 128;
  let StoreForwarding = 4;
  let VectorStoreForwarding = 6;
  let FailedForwarding = 11;
  let AccumulatorLatency = 2;
}

defvar V0 = On<"V0">;
defvar V1 = On<"V1">;
defvar V01 = On<"V0 V1">;
defvar M0 = On<"M0">;
defvar L01 = On<"L0 L1">;
defvar StoreData = On<"D0 D1">;

def NeoverseN1 : Neoverse<"Neoverse N1", "neoverse-n1 neoverse-n2 neoverse-n3 cortex-a72 cortex-a76 cortex-a77 cortex-a78"> {
  let Megahertz = 2800;
  let IssueWidth = 4;
  let Costs = [
    Cost<[IntALU], 1, [On<"S0 S1 M0">]>,
    Cost<[ScaledAddress, IntFunnelShift, IntMultiply], 2, [M0]>,
    Cost<[IntMultiplyHigh], 5, [Hold<M0, 4>]>,
    Cost<[IntDivide32], 12, [Hold<M0, 5>]>,
    Cost<[IntDivide64], 20, [Hold<M0, 5>]>,
    Cost<[Branch], 1, [On<"B0">]>,
    Cost<[Atomic], 12, [Hold<L01, 24>]>,
    Cost<[Microcoded], 20, [], 40>,
    Cost<[Load], 4, [L01]>,
    Cost<[VectorLoad], 5, [L01]>,
    Cost<[Store], 1, [L01, StoreData]>,
    Cost<[VectorStore], 2, [L01, V01]>,
    Cost<[GatherLane, ScatterLane], 7, [L01, V01]>,
    Cost<[VectorLogic, Shuffle, VectorBitCount, FloatAdd], 2, [V01]>,
    Cost<[VectorShift, Widen, FromVector], 2, [V1]>,
    Cost<[VectorMultiply], 4, [V0]>,
    Cost<[VectorMultiply32], 5, [Hold<V0, 2>]>,
    Cost<[VectorDotProduct], 2, [V01]>,
    Cost<[HorizontalAdd], 5, [V1, V01]>,
    Cost<[Cipher, CarrylessMultiply, FloatTest], 2, [V0]>,
    Cost<[ToVector], 3, [M0]>,
    Cost<[InsertLane], 2, [M0, V01]>,
    Cost<[FloatMultiply], 3, [V01]>,
    Cost<[FloatFMA], 4, [V01]>,
    Cost<[FloatDivide32], 10, [Hold<V0, 7>]>,
    Cost<[FloatDivide64], 15, [Hold<V0, 7>]>,
    Cost<[FloatSqrt64], 17, [Hold<V0, 7>]>,
    Cost<[Convert, FloatEstimate], 4, [V0]>,
    Cost<[IntToFloat], 6, [M0, V0]>,
    Cost<[FloatToInt], 4, [V0, V1]>
  ];
}

defvar V02 = On<"V0 V2">;
defvar V13 = On<"V1 V3">;
defvar V0123 = On<"V0 V1 V2 V3">;
defvar M01 = On<"M0 M1">;
defvar L012 = On<"L0 L1 L2">;

def NeoverseV2 : Neoverse<"Neoverse V2", [{neoverse-v2 neoverse-v1 neoverse-v3 grace cortex-x1 cortex-x2 cortex-x3 cortex-x4
    apple-m1 apple-m2 apple-m3 apple-m4}]> {
  let Megahertz = 3000;
  let IssueWidth = 6;
  let Costs = [
    Cost<[IntCopy], 0, []>,
    Cost<[IntALU], 1, [On<"S0 S1 S2 S3 M0 M1">]>,
    Cost<[IntFunnelShift, IntMultiply], 2, [M01]>,
    Cost<[IntMultiplyHigh], 3, [M01]>,
    Cost<[BitPermute], 2, [M0]>,
    Cost<[IntDivide32], 12, [Hold<M0, 12>]>,
    Cost<[IntDivide64], 20, [Hold<M0, 20>]>,
    Cost<[Branch], 1, [On<"B0 B1">]>,
    Cost<[Atomic], 12, [Hold<L01, 24>]>,
    Cost<[Microcoded], 20, [], 60>,
    Cost<[Load], 4, [L012]>,
    Cost<[VectorLoad], 6, [L012]>,
    Cost<[Store], 1, [L01, StoreData]>,
    Cost<[VectorStore], 2, [L01, V01]>,
    Cost<[GatherLane, ScatterLane], 8, [L012, V0123]>,
    Cost<[VectorLogic, Shuffle, VectorBitCount, Cipher, CarrylessMultiply, FloatAdd], 2, [V0123]>,
    Cost<[ByteShuffle, FromVector], 2, [V01]>,
    Cost<[VectorShift, Widen], 2, [V13]>,
    Cost<[VectorMultiply], 4, [V02]>,
    Cost<[VectorDotProduct], 3, [V0123]>,
    Cost<[HorizontalAdd], 4, [V13, V0123]>,
    Cost<[ToVector], 3, [M0]>,
    Cost<[InsertLane], 2, [M0, V0123]>,
    Cost<[FloatMultiply], 3, [V0123]>,
    Cost<[FloatFMA], 4, [V0123]>,
    Cost<[FloatTest], 2, [V0]>,
    Cost<[FloatDivide32], 10, [Hold<V02, 5>]>,
    Cost<[FloatDivide64], 15, [Hold<V02, 7>]>,
    Cost<[FloatSqrt64], 16, [Hold<V02, 8>]>,
    Cost<[Convert, FloatEstimate], 3, [V02]>,
    Cost<[IntToFloat], 3, [M0]>,
    Cost<[FloatToInt], 3, [V0]>
  ];
}
