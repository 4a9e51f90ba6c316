// The vocabulary in which processors' costs are described.

// A set of instructions that cost the same. Package cost explains each. A model that has no
// figures for a class uses those of the class named `like`.
class CostClass<string like = ""> { string Like = like; }
def Free : CostClass;
def IntALU : CostClass;
def IntCopy : CostClass<"IntALU">;
def IntCarry : CostClass<"IntALU">;
def IntShift : CostClass<"IntALU">;
def IntFunnelShift : CostClass<"IntShift">;
def ScaledAddress : CostClass<"IntALU">;
def ThreePartAddress : CostClass<"ScaledAddress">;
def IntSelect : CostClass<"IntALU">;
def IntSetCondition : CostClass<"IntSelect">;
def IntMultiply : CostClass;
def IntMultiplyHigh : CostClass<"IntMultiply">;
def IntDivide32 : CostClass;
def IntDivide64 : CostClass;
def BitCount : CostClass<"IntALU">;
def BitPermute : CostClass<"IntMultiply">;
def Branch : CostClass;
def Call : CostClass<"Branch">;
def Atomic : CostClass;
def Microcoded : CostClass;
def Load : CostClass;
def VectorLoad : CostClass;
def Store : CostClass;
def VectorStore : CostClass;
def MaskedStore : CostClass<"Free">;
def GatherLane : CostClass;
def ScatterLane : CostClass;
def VectorLogic : CostClass;
def VectorCopy : CostClass<"VectorLogic">;
def VectorAdd : CostClass<"VectorLogic">;
def VectorMinMax : CostClass<"VectorAdd">;
def VectorSaturate : CostClass<"VectorMinMax">;
def VectorShift : CostClass;
def VectorMultiply : CostClass;
def VectorMultiply32 : CostClass<"VectorMultiply">;
def VectorMultiply64 : CostClass<"VectorMultiply32">;
def VectorDotProduct : CostClass<"VectorMultiply">;
def VectorSumOfDifferences : CostClass<"VectorMultiply">;
def VectorBitCount : CostClass<"VectorShift">;
def Blend : CostClass<"VectorLogic">;
def VariableBlend : CostClass<"Blend">;
def Shuffle : CostClass;
def ByteShuffle : CostClass<"Shuffle">;
def Permute : CostClass<"Shuffle">;
def Widen : CostClass<"Permute">;
def Narrow : CostClass<"Permute">;
def InsertHalf : CostClass<"Permute">;
def ExtractHalf : CostClass<"Permute">;
def HorizontalAdd : CostClass;
def Cipher : CostClass<"VectorMultiply">;
def CarrylessMultiply : CostClass<"VectorMultiply">;
def ToVector : CostClass;
def FromVector : CostClass;
def InsertLane : CostClass<"ToVector">;
def ExtractLane : CostClass<"FromVector">;
def MaskLogic : CostClass<"VectorLogic">;
def CompareToMask : CostClass<"VectorMinMax">;
def FloatAdd : CostClass;
def FloatMultiply : CostClass;
def FloatFMA : CostClass;
def FloatMinMax : CostClass<"FloatAdd">;
def FloatTest : CostClass<"FromVector">;
def FloatDivide32 : CostClass;
def FloatDivide64 : CostClass;
def FloatSqrt32 : CostClass<"FloatDivide32">;
def FloatSqrt64 : CostClass<"FloatDivide64">;
def FloatEstimate : CostClass<"FloatMultiply">;
def FloatRound : CostClass<"Convert">;
def Convert : CostClass;
def ConvertWidth : CostClass<"Convert">;
def IntToFloat : CostClass;
def FloatToInt : CostClass;
def ExtendedMove : CostClass<"VectorLogic">;
def ExtendedArithmetic : CostClass<"FloatMultiply">;
def ExtendedDivide : CostClass<"FloatSqrt64">;

// Holds any one of some ports, which are separated by spaces, for `cycles`/`per` cycles. A port is
// an execution unit, or anything else of which a core has a fixed number.
class On<string ports, int cycles = 1, int per = 1> {
  string Ports = ports;
  int Cycles = cycles;
  int Per = per;
}
// Holds one of the same ports as `use` for longer.
class Hold<On use, int cycles, int per = 1> : On<use.Ports, cycles, per>;

// A class's latency, the ports that it holds, and its slots in the front end.
class Cost<list<CostClass> classes, int latency, list<On> uses, int slots = 1> {
  list<CostClass> Classes = classes;
  int Latency = latency;
  list<On> Uses = uses;
  int Slots = slots;
  int FromBits = 0; // it is for vectors at least this wide
}
class Cost256<list<CostClass> classes, int latency, list<On> uses, int slots = 1>
    : Cost<classes, latency, uses, slots> { let FromBits = 256; }
class Cost512<list<CostClass> classes, int latency, list<On> uses, int slots = 1>
    : Cost<classes, latency, uses, slots> { let FromBits = 512; }

// A processor core. The fields are those of cost.Model. A later entry of Costs replaces an earlier one.
class ProcessorModel<string name, string cpus> {
  string Name = name;
  string CPUs = cpus;
  int Megahertz = ?;
  int IssueWidth = ?;
  int VectorBits = ?;
  int FetchBytes = 0;
  int FetchBlocks = 1;
  int StoreForwarding = ?;
  int VectorStoreForwarding = ?;
  int FailedForwarding = ?;
  int ScaledIndexLatency = 0;
  int AccumulatorLatency = 0;
  int BypassLatency = 0;
  int Imbalance = 0;
  bit IssuesWholeCycles = false;
  bit RenamesMemory = false;
  bit StoresByLine = false;
  bit FusesArithmetic = false;
  bit SplitsIndexed = false;
  bit CountsWaitForResult = false;
  list<Cost> Costs = [];

  // Unless a Cost512 says otherwise, 512-bit vectors hold each port WideCycles times as long,
  // and cannot use the ports in NarrowPorts.
  int WideCycles = 1;
  string NarrowPorts = "";
}

// Gives a class to the instructions whose operation and types do not tell it. `mnemonics` is
// patterns with * and ?, separated by spaces. The first rule that matches counts.
class Classify<CostClass inRegisters, string mnemonics, CostClass withMemory = inRegisters> {
  CostClass InRegisters = inRegisters;
  CostClass WithMemory = withMemory;
  string Mnemonics = mnemonics;
}
