// NVIDIA's PTX: its versions, processors and registers, and the forms that its instructions take.
include "Target.td"

//===--- Features ---===//

// Selection may use any version of PTX. A module states the highest that its code needs.
foreach v = [63, 70, 71, 73, 74, 77, 78, 80, 86, 87, 88, 90] in {
  def FeaturePTX#v : SubtargetFeature<"ptx"#v>;
  def PTX#v : Predicate<[!cast<SubtargetFeature>("FeaturePTX"#v)]>;
}
def FeatureSM80 : SubtargetFeature<"sm_80", [FeaturePTX70]>;
def FeatureSM90 : SubtargetFeature<"sm_90", [FeatureSM80, FeaturePTX78]>;
def FeatureFlush : SubtargetFeature<"ftz">; // the function takes subnormal floats as zero
def SM80 : Predicate<[FeatureSM80]>;
def SM90 : Predicate<[FeatureSM90]>;
def Flushes : Predicate<[FeatureFlush]>;

def : Processor<"sm_75", [FeaturePTX63]>;
def : Processor<"sm_80", [FeatureSM80]>;
def : Processor<"sm_86", [FeatureSM80, FeaturePTX71]>;
def : Processor<"sm_87", [FeatureSM80, FeaturePTX74]>;
def : Processor<"sm_88", [FeatureSM80, FeaturePTX90]>;
def : Processor<"sm_89", [FeatureSM80, FeaturePTX78]>;
def : Processor<"sm_90", [FeatureSM90]>;
def : Processor<"sm_90a", [FeatureSM90, FeaturePTX80]>;
foreach suffix = ["", "a", "f"] in {
  defvar family = !eq(suffix, "f");
  def : Processor<"sm_100"#suffix, [FeatureSM90, !if(family, FeaturePTX88, FeaturePTX86)]>;
  def : Processor<"sm_103"#suffix, [FeatureSM90, FeaturePTX88]>;
  def : Processor<"sm_110"#suffix, [FeatureSM90, FeaturePTX90]>;
  def : Processor<"sm_120"#suffix, [FeatureSM90, !if(family, FeaturePTX88, FeaturePTX87)]>;
  def : Processor<"sm_121"#suffix, [FeatureSM90, FeaturePTX88]>;
}

//===--- Registers and operands ---===//

// Each is a family with no limit: an operand adds a number.
def P  : Register<"%p"> { let Size = 1; }
def RS : Register<"%rs"> { let Size = 16; }
def R  : Register<"%r">;
def RD : Register<"%rd">;

// A memory operand's segment is its address space.
foreach space = ["generic", "global", "shared", "const", "local", "param"] in
  def !toupper(space) : Register<space>;

class File<ValueType type, Register family> : RegisterClass<"PTX", [type], 8, (add family)> {
  ValueType VT = type;
  string Bits = !cast<string>(type.Size);
}
def Pred : File<i1, P>;
def I8   : File<i8, RS>; // the upper byte holds anything
def I16  : File<i16, RS>;
def I32  : File<i32, R>;
def I64  : File<i64, RD>;
def F16  : File<f16, RS>;
def BF16 : File<bf16, RS>;
def F32  : File<f32, R>;
def F64  : File<f64, RD>;

def Number : Operand<i64>; // or a symbol
def Access : Operand<untyped> { let Style = 1; } // the ordering, scope and space, as in .acquire.gpu.global
def Place : LabelOperand;

//===--- Forms ---===//

// An instruction that cannot be guarded.
class Bare<string text, dag results, dag inputs> : Instruction {
  let OutOperandList = results;
  let InOperandList = inputs;
  let AsmString = text;
  let isMemoryFoldable = false;
}

class Guarded<string text, dag results, dag inputs>
    : Bare<"${guard}"#text#";", results, !con(inputs, (ins Pred:$guard))> {
  let PredicateOperand = "guard";
  let hasOptionalGuard = true;
}

defvar InputNames = ["a", "b", "c", "e"];
class NameOf<string mnemonic> { string Name = !toupper(!subst(" ", "_", !subst(".", "_", mnemonic))); }

// An operation by its name in the IR, on operands of those types.
class Tree<string name, list<ValueType> results, list<ValueType> inputs> {
  defvar bare = !dag(SDNode<name, SDTypeProfile<!size(results), !size(inputs), []>>,
                     inputs, !foreach(i, !range(inputs), InputNames[i]));
  dag Dag = !foldl(bare, results, tree, type, (type tree));
}
class Rewrite<string name, list<ValueType> results, list<ValueType> inputs, dag result>
    : Pat<Tree<name, results, inputs>.Dag, result>;

// Selects one instruction for an operation, with the operands in the same order.
class Selects<string name, list<ValueType> results, list<ValueType> inputs, string mnemonic>
    : Rewrite<name, results, inputs,
              !dag(!cast<Instruction>(NameOf<mnemonic>.Name), inputs, !foreach(i, !range(inputs), InputNames[i]))>;

// An instruction on registers, which is named after its mnemonic and selected for each of `names`.
// `plain` is an operation that takes the .ftz form only in a function that flushes subnormals.
multiclass Op<string mnemonic, Operation op, list<File> results, list<File> inputs, list<string> names = [],
              string plain = "", string spelled = ""> {
  defvar operands = !listconcat(!foreach(file, results, "$d"), !foreach(i, !range(inputs), !strconcat("$", InputNames[i])));
  defvar text = !if(!empty(spelled), !interleave(operands, ", "), spelled);
  defvar given = !foreach(file, results, file.VT);
  defvar taken = !foreach(i, inputs, i.VT);
  defvar flushes = !ge(!find(mnemonic, ".ftz"), 0);
  def NameOf<mnemonic>.Name
      : Guarded<mnemonic#!if(!empty(text), "", " ")#text, !dag(outs, results, !foreach(file, results, "d")),
                !dag(ins, inputs, !foreach(i, !range(inputs), InputNames[i]))>,
        Computes<op, !if(!or(!eq(op, OpMove), !eq(op, OpSelect)), untyped, !head(!listconcat(taken, given, [untyped])))> {
    let takesImmediates = !and(!ne(op, OpConvert), !ne(op, OpExtend));
    let hasSideEffects = !eq(op, OpOther);
    let isConvergent = !or(!eq(op, OpShuffle), !eq(!find(mnemonic, "bar"), 0));
  }
  foreach selected = names in
    def : Selects<selected, given, taken, mnemonic>;
  if !not(!empty(plain)) then
    def : Selects<plain, given, taken, mnemonic>, Requires<!if(flushes, [Flushes], []<Predicate>)> {
      let AddedComplexity = flushes;
    }
}

include "Integer.td"
include "Float.td"
include "Memory.td"
include "Control.td"
include "Threads.td"
