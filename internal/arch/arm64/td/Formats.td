// What an instruction is made of.
//
// An instruction is one 32-bit word: its fixed bits, and a field for each operand. A register's name
// gives its field:
//
//   $Rd, $Rt   bits 4-0          $Rnm           both bits 9-5 and bits 20-16
//   $Rn        bits 9-5          $Rt_1, $Rn_2   so many registers after $Rt or $Rn, in a list
//   $Ra, $Rt2  bits 14-10        $back          the base of the address, written back
//   $Rm, $Rs   bits 20-16        $old           the value that $Rd has before
//
// An alias such as cmp is an instruction of its own, with more fixed bits. The decoder gives the form
// with the most fixed bits whose operands are valid, and of two such the one that is described first.

class A64<list<int> fixed, dag results, dag inputs, string text> : Instruction {
  int Bits = !foldl(0, fixed, sum, part, !or(sum, part));
  let OutOperandList = results;
  let InOperandList = inputs;
  let AsmString = text;
}

class SetsFlags { list<Register> Defs = [NZCV]; }
class ReadsFlags { list<Register> Uses = [NZCV]; }
class Accumulates { string Constraints = "$old = $Rd"; }
class Matches<dag tree> { list<dag> Pattern = [tree]; }

// Fixed bits that put register 31 in a field.
defvar Rd31 = 0x1f;
defvar Rn31 = 0x3e0;
defvar Ra31 = 0x7c00;
defvar Rm31 = 0x1f0000;

//===--- Immediates ---===//

// `place` lists the field's bits from the highest, as in "31,23-19". `rule` says how they give the value,
// and `style` how it is spelled. Package format defines both.
class Field<string place, string rule, string style, int scale, int bias> {
  string Place = place;
  string Rule = rule;
  string Spelling = style;
  int Scale = scale;
  int Bias = bias;
  int Limit = 0; // if not zero, the most that the bits may hold
}

class Imm<string place, string style = "number", string rule = "unsigned", int scale = 1, int bias = 0>
    : Operand<i64>, Field<place, rule, style, scale, bias>;
class Target<string place, int scale = 4, string style = "target">
    : LabelOperand, Field<place, "signed", style, scale, 0>;
class Lane<string place> : Imm<place, "lane">;

def Cond : Imm<"15-12", "condition">;
def OppositeCond : Imm<"15-12", "condition", "opposite">;

// `style` is the addressing mode, and the field is that of the displacement.
class Mem<int bytes, string style = "offset", string place = "", string rule = "unsigned", int scale = 1, int bias = 0>
    : MemoryOperand<!mul(bytes, 8)>, Field<place, rule, style, scale, bias>;

class Within<int min, int max> : ImmLeaf<untyped, min, max>;

//===--- The two widths of general registers ---===//

class Width<string name, int size, ValueType type, list<ValueType> held> {
  string Name = name;
  int Size = size;
  int Last = !sub(size, 1);
  int Is64 = !eq(size, 64);
  int SF = !shl(Is64, 31);
  ValueType VT = type;
  list<ValueType> Held = held; // the bits above a narrow type are unspecified
  RegisterClass GPR = !cast<RegisterClass>("GPR"#size);
  RegisterClass GPRsp = !cast<RegisterClass>("GPR"#size#"sp");
  Register StackPointer = !if(Is64, SP, WSP);
  string Imms = !if(Is64, "15-10", "14-10");
  string Immr = !if(Is64, "21-16", "20-16");
}
def Word : Width<"W", 32, i32, [i8, i16, i32]>;
def Doubleword : Width<"X", 64, i64, [i64]>;
defvar Widths = [Word, Doubleword];

// Named<"ADD", w, "rr">.I is the instruction ADDWrr or ADDXrr.
class Named<string before, Width w, string after = ""> {
  Instruction I = !cast<Instruction>(before#w.Name#after);
}

//===--- Operations that Target.td lacks ---===//

class Node<string name, int operands, int results = 1, list<SDNodeProperty> properties = []>
    : SDNode<name, SDTypeProfile<results, operands, []>, properties>;
class Intrinsic<string name, int operands, int results = 1> : Node<"llvm.aarch64."#name, operands, results>;
class Neon<string name, int operands> : Intrinsic<"neon."#name, operands>;
