// Selection patterns: trees of IR operations, and the instructions that replace them.

//===--- Type profiles ---===//

// Values are numbered with the result, if any, first.
class SDTypeConstraint<string rule, int value, int other = -1> {
  string Rule = rule;
  int OperandNum = value;
  int OtherOperandNum = other;
}
class SDTCisVT<int value, ValueType vt> : SDTypeConstraint<"type", value> { ValueType VT = vt; }
class SDTCisPtrTy<int value> : SDTCisVT<value, i64>;
class SDTCisInt<int value> : SDTypeConstraint<"int", value>;
class SDTCisFP<int value> : SDTypeConstraint<"float", value>;
class SDTCisVec<int value> : SDTypeConstraint<"vector", value>;
class SDTCisSameAs<int value, int other> : SDTypeConstraint<"same", value, other>;
class SDTCisEltOfVec<int value, int vector> : SDTypeConstraint<"element", value, vector>;
class SDTCisSameNumEltsAs<int value, int other> : SDTypeConstraint<"lanes", value, other>;
class SDTCisSameSizeAs<int value, int other> : SDTypeConstraint<"size", value, other>;
class SDTCisOpSmallerThanOp<int small, int big> : SDTypeConstraint<"narrower", small, big>;

class SDTypeProfile<int results, int operands, list<SDTypeConstraint> constraints> {
  int NumResults = results;
  int NumOperands = operands;
  list<SDTypeConstraint> Constraints = constraints;
}

def SDTUnaryOp : SDTypeProfile<1, 1, []>;
def SDTIntUnaryOp : SDTypeProfile<1, 1, [SDTCisSameAs<0, 1>, SDTCisInt<0>]>;
def SDTIntBinOp : SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisInt<0>]>;
def SDTIntTernaryOp : SDTypeProfile<1, 3,
    [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>, SDTCisInt<0>]>;
def SDTFPUnaryOp : SDTypeProfile<1, 1, [SDTCisSameAs<0, 1>, SDTCisFP<0>]>;
def SDTFPBinOp : SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisFP<0>]>;
def SDTFPTernaryOp : SDTypeProfile<1, 3,
    [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>, SDTCisFP<0>]>;

class SDTConversion<list<SDTypeConstraint> constraints>
    : SDTypeProfile<1, 1, !listconcat(constraints, [SDTCisSameNumEltsAs<0, 1>])>;
def SDTIntExtendOp : SDTConversion<[SDTCisInt<0>, SDTCisInt<1>, SDTCisOpSmallerThanOp<1, 0>]>;
def SDTIntTruncOp  : SDTConversion<[SDTCisInt<0>, SDTCisInt<1>, SDTCisOpSmallerThanOp<0, 1>]>;
def SDTFPExtendOp  : SDTConversion<[SDTCisFP<0>, SDTCisFP<1>, SDTCisOpSmallerThanOp<1, 0>]>;
def SDTFPRoundOp   : SDTConversion<[SDTCisFP<0>, SDTCisFP<1>, SDTCisOpSmallerThanOp<0, 1>]>;
def SDTIntToFPOp   : SDTConversion<[SDTCisFP<0>, SDTCisInt<1>]>;
def SDTFPToIntOp   : SDTConversion<[SDTCisInt<0>, SDTCisFP<1>]>;

def SDTBitcast : SDTypeProfile<1, 1, [SDTCisSameSizeAs<0, 1>]>;
def SDTSelect : SDTypeProfile<1, 3, [SDTCisInt<1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>;
def SDTLoad : SDTypeProfile<1, 1, [SDTCisPtrTy<1>]>;
def SDTStore : SDTypeProfile<0, 2, [SDTCisPtrTy<1>]>;
def SDTExtractElement : SDTypeProfile<1, 2, [SDTCisEltOfVec<0, 1>]>;
def SDTInsertElement : SDTypeProfile<1, 3, [SDTCisSameAs<0, 1>, SDTCisEltOfVec<2, 0>]>;

//===--- Operations ---===//

class SDNodeProperty;
def SDNPCommutative : SDNodeProperty; // the first two operands can be swapped
def SDNPAssociative : SDNodeProperty;
def SDNPMayLoad : SDNodeProperty;
def SDNPMayStore : SDNodeProperty;

class SDPatternOperator;

// `name` is an IR opcode, an intrinsic without its type suffixes, or a node that
// a target's lowering asks for. Operands are in the IR's order.
class SDNode<string name, SDTypeProfile profile, list<SDNodeProperty> properties = [],
             Operation op = OpArithmetic> : SDPatternOperator {
  string Opcode = name;
  SDTypeProfile TypeProfile = profile;
  list<SDNodeProperty> Properties = properties;
  Operation Op = op;
}

def add  : SDNode<"add", SDTIntBinOp, [SDNPCommutative], OpAdd>;
def sub  : SDNode<"sub", SDTIntBinOp, [], OpSub>;
def mul  : SDNode<"mul", SDTIntBinOp, [SDNPCommutative], OpMul>;
def sdiv : SDNode<"sdiv", SDTIntBinOp, [], OpDiv>;
def udiv : SDNode<"udiv", SDTIntBinOp, [], OpDiv>;
def srem : SDNode<"srem", SDTIntBinOp, [], OpDiv>;
def urem : SDNode<"urem", SDTIntBinOp, [], OpDiv>;
def and  : SDNode<"and", SDTIntBinOp, [SDNPCommutative], OpLogic>;
def or   : SDNode<"or", SDTIntBinOp, [SDNPCommutative], OpLogic>;
def xor  : SDNode<"xor", SDTIntBinOp, [SDNPCommutative], OpLogic>;
def shl  : SDNode<"shl", SDTIntBinOp, [], OpShift>;
def srl  : SDNode<"lshr", SDTIntBinOp, [], OpShift>;
def sra  : SDNode<"ashr", SDTIntBinOp, [], OpShift>;
def fshl : SDNode<"llvm.fshl", SDTIntTernaryOp, [], OpShift>;
def fshr : SDNode<"llvm.fshr", SDTIntTernaryOp, [], OpShift>;

def smin : SDNode<"llvm.smin", SDTIntBinOp, [SDNPCommutative], OpMinMax>;
def smax : SDNode<"llvm.smax", SDTIntBinOp, [SDNPCommutative], OpMinMax>;
def umin : SDNode<"llvm.umin", SDTIntBinOp, [SDNPCommutative], OpMinMax>;
def umax : SDNode<"llvm.umax", SDTIntBinOp, [SDNPCommutative], OpMinMax>;
def saddsat : SDNode<"llvm.sadd.sat", SDTIntBinOp, [SDNPCommutative], OpAdd>;
def uaddsat : SDNode<"llvm.uadd.sat", SDTIntBinOp, [SDNPCommutative], OpAdd>;
def ssubsat : SDNode<"llvm.ssub.sat", SDTIntBinOp, [], OpSub>;
def usubsat : SDNode<"llvm.usub.sat", SDTIntBinOp, [], OpSub>;

// abs, ctlz and cttz leave out the intrinsic's poison flag.
def abs   : SDNode<"llvm.abs", SDTIntUnaryOp>;
def ctlz  : SDNode<"llvm.ctlz", SDTIntUnaryOp>;
def cttz  : SDNode<"llvm.cttz", SDTIntUnaryOp>;
def ctpop : SDNode<"llvm.ctpop", SDTIntUnaryOp>;
def bswap : SDNode<"llvm.bswap", SDTIntUnaryOp>;
def bitreverse : SDNode<"llvm.bitreverse", SDTIntUnaryOp>;

def fadd  : SDNode<"fadd", SDTFPBinOp, [SDNPCommutative], OpAdd>;
def fsub  : SDNode<"fsub", SDTFPBinOp, [], OpSub>;
def fmul  : SDNode<"fmul", SDTFPBinOp, [SDNPCommutative], OpMul>;
def fdiv  : SDNode<"fdiv", SDTFPBinOp, [], OpDiv>;
def frem  : SDNode<"frem", SDTFPBinOp, [], OpDiv>;
def fneg  : SDNode<"fneg", SDTFPUnaryOp, [], OpLogic>;
def fabs  : SDNode<"llvm.fabs", SDTFPUnaryOp, [], OpLogic>;
def fsqrt : SDNode<"llvm.sqrt", SDTFPUnaryOp, [], OpSqrt>;
def fma   : SDNode<"llvm.fma", SDTFPTernaryOp, [SDNPCommutative], OpFMA>;
def fmuladd   : SDNode<"llvm.fmuladd", SDTFPTernaryOp, [SDNPCommutative], OpFMA>;
def fminnum   : SDNode<"llvm.minnum", SDTFPBinOp, [SDNPCommutative], OpMinMax>;
def fmaxnum   : SDNode<"llvm.maxnum", SDTFPBinOp, [SDNPCommutative], OpMinMax>;
def fcopysign : SDNode<"llvm.copysign", SDTFPBinOp, [], OpLogic>;
def ffloor     : SDNode<"llvm.floor", SDTFPUnaryOp>;
def fceil      : SDNode<"llvm.ceil", SDTFPUnaryOp>;
def ftrunc     : SDNode<"llvm.trunc", SDTFPUnaryOp>;
def frint      : SDNode<"llvm.rint", SDTFPUnaryOp>;
def fnearbyint : SDNode<"llvm.nearbyint", SDTFPUnaryOp>;
def froundeven : SDNode<"llvm.roundeven", SDTFPUnaryOp>;

def sext  : SDNode<"sext", SDTIntExtendOp, [], OpExtend>;
def zext  : SDNode<"zext", SDTIntExtendOp, [], OpExtend>;
def trunc : SDNode<"trunc", SDTIntTruncOp, [], OpConvert>;
def fpextend   : SDNode<"fpext", SDTFPExtendOp, [], OpConvert>;
def fpround    : SDNode<"fptrunc", SDTFPRoundOp, [], OpConvert>;
def sint_to_fp : SDNode<"sitofp", SDTIntToFPOp, [], OpConvert>;
def uint_to_fp : SDNode<"uitofp", SDTIntToFPOp, [], OpConvert>;
def fp_to_sint : SDNode<"fptosi", SDTFPToIntOp, [], OpConvert>;
def fp_to_uint : SDNode<"fptoui", SDTFPToIntOp, [], OpConvert>;
def bitconvert : SDNode<"bitcast", SDTBitcast, [], OpMove>;

def select : SDNode<"select", SDTSelect, [], OpSelect>;
def extractelt : SDNode<"extractelement", SDTExtractElement, [], OpShuffle>;
def insertelt  : SDNode<"insertelement", SDTInsertElement, [], OpShuffle>;

// A load or store that becomes an instruction's memory operand is matched only
// if it has the alignment that the instruction needs.
def load  : SDNode<"load", SDTLoad, [SDNPMayLoad], OpMove>;
def store : SDNode<"store", SDTStore, [SDNPMayStore], OpMove>;

//===--- Leaves ---===//
// A register class, a type, an immediate operand and a bare integer are leaves too.

def node; // any value
def addr; // a pointer, as an addressing mode

// A constant, or a splat of one, whose signed value lies in min..max. Floats
// compare as their bits. One that becomes a sign-extended immediate is matched
// only if it fits.
class ImmLeaf<ValueType vt, int min, int max> : SDPatternOperator {
  ValueType Type = vt;
  int Min = min;
  int Max = max;
}
class AnyImm : ImmLeaf<untyped, !shl(1, 63), 0x7fffffffffffffff>;
def imm : AnyImm;
def timm : AnyImm;
def fpimm0 : ImmLeaf<untyped, 0, 0>;
def immAllZerosV : ImmLeaf<untyped, 0, 0>;
def immAllOnesV : ImmLeaf<untyped, -1, -1>;

//===--- Fragments and patterns ---===//

def ops;

// A name for several trees, any of which matches.
class PatFrags<dag operands, list<dag> fragments> : SDPatternOperator {
  dag Operands = operands;
  list<dag> Fragments = fragments;
  // For a load or store: the alignment in bytes that it must have, or -1 for its size.
  int MinAlignment = 0;
}
class PatFrag<dag operands, dag fragment> : PatFrags<operands, [fragment]>;

// A pattern that holds null_frag is dropped.
def null_frag : PatFrags<(ops), []>;

def not  : PatFrag<(ops node:$x), (xor node:$x, -1)>;
def vnot : PatFrag<(ops node:$x), (xor node:$x, immAllOnesV)>;
def ineg : PatFrag<(ops node:$x), (sub 0, node:$x)>;
def rotl : PatFrag<(ops node:$x, node:$n), (fshl node:$x, node:$x, node:$n)>;
def rotr : PatFrag<(ops node:$x, node:$n), (fshr node:$x, node:$x, node:$n)>;

let MinAlignment = -1 in {
  def alignedload  : PatFrag<(ops node:$p), (load node:$p)>;
  def alignedstore : PatFrag<(ops node:$x, node:$p), (store node:$x, node:$p)>;
}

def set;
def implicit;
def IMPLICIT_DEF; // in a result, a register whose content does not matter

// The result is a tree of instructions. Each takes its explicit inputs, tied
// ones included, and then any of its Uses. (type (INSTRUCTION ...)) gives an
// inner result a type other than the root's.
class Pat<dag pattern, dag result> {
  dag PatternToMatch = pattern;
  dag ResultInstr = result;
  list<Predicate> Predicates = [];
  int AddedComplexity = 0;
}
