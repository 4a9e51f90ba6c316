// What every target's description is made of: types, features, registers,
// operands and instructions. Patterns are in TargetPatterns.td.

//===--- Types ---===//

class ElementKind<string name> { string Name = name; }
def NoElements     : ElementKind<"none">;
def IntElements    : ElementKind<"int">;
def FloatElements  : ElementKind<"float">;
def BFloatElements : ElementKind<"bfloat">;

class ValueType<ElementKind kind, int elementBits, int lanes = 1> {
  ElementKind Kind = kind;
  int ElementBits = elementBits;
  int nElem = lanes;
  int Size = !mul(elementBits, lanes);
}

def untyped : ValueType<NoElements, 0>; // in a pattern, any type
foreach n = [1, 8, 16, 32, 64, 128] in def i#n : ValueType<IntElements, n>;
foreach n = [16, 32, 64, 80, 128] in def f#n : ValueType<FloatElements, n>;
def bf16 : ValueType<BFloatElements, 16>;

class VectorType<ValueType element, int lanes>
    : ValueType<element.Kind, element.ElementBits, lanes> {
  ValueType ElementType = element;
}

// Vectors of up to 4096 bits: v4i32, v8f64, v64i32.
foreach element = [i1, i8, i16, i32, i64, i128, f16, bf16, f32, f64] in
  foreach lanes = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512] in
    if !le(!mul(lanes, element.Size), 4096) then
      def "v"#lanes#!cast<string>(element) : VectorType<element, lanes>;

// The vector of `element` that fills `size` bits: VectorOf<f32, 256>.VT is v8f32.
class VectorOf<ValueType element, int size> {
  ValueType VT = !cast<ValueType>("v"#!div(size, element.Size)#!cast<string>(element));
}

//===--- Features ---===//

// `name` is what -mattr calls it.
class SubtargetFeature<string name, list<SubtargetFeature> implies = []> {
  string Name = name;
  list<SubtargetFeature> Implies = implies;
}

class Processor<string name, list<SubtargetFeature> features> {
  string Name = name;
  list<SubtargetFeature> Features = features;
}

// An instruction runs where all of `needs` are present. It is selected only if
// none of `shuns` is. A pattern takes on the predicates of its instructions.
class Predicate<list<SubtargetFeature> needs, list<SubtargetFeature> shuns = []> {
  list<SubtargetFeature> Needs = needs;
  list<SubtargetFeature> Shuns = shuns;
}

class Requires<list<Predicate> predicates> { list<Predicate> Predicates = predicates; }

//===--- Registers and operands ---===//

class Register<string name> {
  string AsmName = name;
  int HWEncoding = 0;
  int Size = 0;   // in bits; 0 takes the size of its first class
  int Unit = -1;  // registers that overlap share a unit; -1 takes a free one
  int DwarfNumber = -1;
  bit isAllocatable = true;
  bit takesTurns = false; // its unit is above 63, and it is allocated as that unit modulo 64
  bit isConditionFlags = false;
}

class DAGOperand;

// Members are listed in allocation order, with (add ...), (sub ...) and
// (sequence "R%u", first, last). `alignment` is in bits.
class RegisterClass<string namespace, list<ValueType> types, int alignment, dag members>
    : DAGOperand {
  string Namespace = namespace;
  list<ValueType> RegTypes = types;
  int Alignment = alignment;
  dag MemberList = members;
  int Size = 0; // in bits; 0 takes the size of the widest type
}
def sequence;

// An immediate.
class Operand<ValueType type> : DAGOperand {
  ValueType Type = type;
  int EncodedBytes = 0;
  int Style = 0; // how the target spells it
}

// A place in the code.
class LabelOperand : Operand<untyped>;

// A memory reference of `size` bits. With size 0, only its address matters.
class MemoryOperand<int size> : Operand<untyped> {
  int Size = size;
  RegisterClass IndexClass = ?; // set when the index is a vector
}

//===--- Instructions ---===//

// The kind of work that an instruction does, as loop statistics count it.
class Operation<string name> { string Name = name; }
def OpOther      : Operation<"other">;
def OpNop        : Operation<"nop">;
def OpPrefetch   : Operation<"prefetch">;
def OpControl    : Operation<"control">;
def OpMove       : Operation<"move">;
def OpExtend     : Operation<"extend">;
def OpSelect     : Operation<"select">;
def OpShuffle    : Operation<"shuffle">;
def OpBroadcast  : Operation<"broadcast">;
def OpGather     : Operation<"gather">;
def OpScatter    : Operation<"scatter">;
def OpAddress    : Operation<"address">;
def OpLogic      : Operation<"logic">;
def OpShift      : Operation<"shift">;
def OpCompare    : Operation<"compare">;
def OpConvert    : Operation<"convert">;
def OpAdd        : Operation<"add">;
def OpSub        : Operation<"sub">;
def OpMul        : Operation<"mul">;
def OpDiv        : Operation<"div">;
def OpSqrt       : Operation<"sqrt">;
def OpMinMax     : Operation<"minmax">;
def OpFMA        : Operation<"fma">;
def OpArithmetic : Operation<"arithmetic">;

def outs;
def ins;
def types;

class Instruction {
  dag OutOperandList = (outs);
  dag InOperandList = (ins);

  // $name or ${name} is an operand, and $$ a dollar. {a|b} is a in the first
  // dialect and b in the second; braces inside that stand for themselves.
  string AsmString = "";

  // (set $result, tree), or a tree with no value. It is a Pat whose result is this instruction.
  list<dag> Pattern = [];
  int AddedComplexity = 0;
  list<Predicate> Predicates = [];

  // A list such as "$src = $dst, @earlyclobber $tmp". "@writes $in" and
  // "@updates $in" mark an input that changes a register which is never allocated.
  string Constraints = "";
  // The name of the operand that guards or masks the instruction.
  string PredicateOperand = "";

  // What it touches without naming it: registers, and bytes of memory.
  list<Register> Uses = [];
  list<Register> Defs = [];
  int ImplicitLoad = 0;
  int ImplicitStore = 0;

  // What it does to its memory operand. If neither is set, the pattern decides,
  // and with no pattern the memory is written if isStoreForm and otherwise read.
  bit mayLoad = ?;
  bit mayStore = ?;
  bit isStoreForm = false;

  // Its work, and the type that it computes on: `untyped` if it only moves bits.
  // If Op is not set, the pattern gives both.
  Operation Op = ?;
  ValueType Type = untyped;
  // An input has Type and a result has ResultType, cut down to the operand's
  // size. An operand of a class with one type has that type. OperandTypes names
  // any exceptions, as in (types v2i64:$count).
  ValueType ResultType = ?;
  dag OperandTypes = (types);

  bit isCommutable = false;       // the first two inputs can be swapped
  bit isCall = false;
  bit isBranch = false;
  bit isIndirectBranch = false;
  bit isTerminator = false;
  bit isBarrier = false;
  bit isReturn = false;
  bit hasSideEffects = false;
  bit isReMaterializable = false;
  bit isConvergent = false;
  bit isMoveReg = false;
  bit isPseudo = false;           // has no encoding
  bit isCodeGenOnly = false;      // another form has the same bytes, and decoding gives that one
  bit isDecodeOnly = false;       // another form has the same text, and assembling gives that one
  bit isZeroIdiom = false;        // one register as both inputs gives a constant
  bit hasFalseDependency = false; // waits for the old value of its result
  bit isZeroMasked = false;       // lanes that the predicate turns off become zero
  bit hasOptionalGuard = false;   // the last input is the predicate, and patterns leave it out
  bit takesImmediates = false;    // an immediate may stand for any input register that holds a number
  bit isMemoryFoldable = true;    // the form with memory in place of a register means the same
}

// What the name of a built-in instruction, such as ADD32rr, stands for in an extension. It needs no def.
class BuiltinInstruction;

// Another way to write an instruction. `from` and `to` are assembly strings in which $0 to $7 stand
// for any operand. `to` may be several instructions with "; " between them. Where a text has more
// than one meaning, the shortest encoding is chosen.
class InstAlias<string from, string to> {
  string From = from;
  string To = to;
}
// This one counts only where the mnemonic has no meaning of its own.
class MnemonicAlias<string from, string to> : InstAlias<from#"\t...", to#"\t...">;

// Does arithmetic on `type`.
class Computes<Operation op, ValueType type> {
  Operation Op = op;
  ValueType Type = type;
}
// Has a result whose type is not that of its inputs.
class Gives<ValueType type> { ValueType ResultType = type; }
class Converts<ValueType from, ValueType to> : Computes<OpConvert, from>, Gives<to>;
// Has no type of its own.
class Moves<Operation op = OpMove> : Computes<op, untyped>;

class Loads   { bit mayLoad = true;  bit mayStore = false; }
class Stores  { bit mayLoad = false; bit mayStore = true; }
class Updates { bit mayLoad = true;  bit mayStore = true; }
class NoAccess { bit mayLoad = false; bit mayStore = false; }

class Commutable { bit isCommutable = true; }
class CodeGenOnly { bit isCodeGenOnly = true; }
class DecodeOnly { bit isDecodeOnly = true; }
class ZeroIdiom { bit isZeroIdiom = true; }
class FalseDependency { bit hasFalseDependency = true; }
class NotMemoryFoldable { bit isMemoryFoldable = false; }
class SideEffects { bit hasSideEffects = true; }

include "TargetPatterns.td"
