// The four widths of the general registers, and an instruction of one of them.

class Width<int size, string letter, Register accumulator, Register high> {
  int Size = size;
  int Bytes = !div(size, 8);
  string Letter = letter;
  string Suffix = "{"#letter#"}"; // of the AT&T mnemonic
  ValueType VT = !cast<ValueType>("i"#size);
  RegisterClass RC = !cast<RegisterClass>("GR"#size);
  X86MemOperand Mem = !cast<X86MemOperand>("i"#size#"mem");
  Register Accumulator = accumulator;
  Register High = high; // the upper half of a product or a dividend
  string AccumulatorName = "%"#accumulator.AsmName;

  // The widest immediate, how names end with it, and the sign-extended byte.
  Operand Imm = !cast<Operand>(!if(!eq(size, 64), "i64i32imm", "i"#size#"imm"));
  ImmType ImmT = !cast<ImmType>("Imm"#!if(!eq(size, 64), 32, size));
  string ImmName = !if(!eq(size, 64), "i32", "i");
  Operand Imm8 = !cast<Operand>(!if(!eq(size, 8), "i8imm", "i"#size#"i8imm"));

  // Most opcodes come in pairs, the even one for bytes. This is 0 for bytes and otherwise 1.
  int Odd = !if(!eq(size, 8), 0, 1);
}

def Byte  : Width<8, "b", AL, AH>;
def Word  : Width<16, "w", AX, DX>;
def DWord : Width<32, "l", EAX, EDX>;
def QWord : Width<64, "q", RAX, RDX>;

defvar AllWidths = [Byte, Word, DWord, QWord];
defvar WideWidths = [Word, DWord, QWord];
defvar LongWidths = [DWord, QWord];

// REX.W alone tells the 64-bit form from the 32-bit one.
class WideIf<Width w> { bit hasREX_W = !eq(w.Size, 64); }
class OfWidth<Width w> : OperandSize<w.Size>, WideIf<w>;

// `operands` are in Intel's order, and AT&T's mnemonic gets the width's suffix.
class WidthI<Width w, int opcode, Format form, dag results, dag inputs, string mnemonic,
             list<string> operands, ImmType immediate = NoImm>
    : X86Inst<opcode, form, immediate, results, inputs, Asm<mnemonic#w.Suffix, operands>.Text>,
      OfWidth<w>;

class TwoAddress { string Constraints = "$src1 = $dst"; }

// The register and memory forms whose ModRM.reg is `n`.
class Group<int n> {
  Format Reg = !cast<Format>("MRM"#n#"r");
  Format Mem = !cast<Format>("MRM"#n#"m");
}
