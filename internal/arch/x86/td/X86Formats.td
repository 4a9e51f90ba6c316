// How instructions are encoded.

//===--- Forms ---===//

// A form says where the operands go. `fields` lists the places of the register
// operands in order; "vvvv" counts only with VVVV, and "is4" only with Ii8Reg.
// The memory operand goes in ModRM, and the write mask, tied inputs and
// immediates need no place in the list.
class Format<string modrm, list<string> fields, int bits8 = -1> {
  string ModRM = modrm; // "none", "register", "memory" or "fixed"
  list<string> Fields = fields;
  int ModRMBits = bits8;  // the opcode extension in ModRM.reg, or the whole of a fixed byte
  bit AddsCondition = false;
  bit WritesMemory = false;
}

def Pseudo    : Format<"none", []>;
def RawFrm    : Format<"none", []>;
def AddRegFrm : Format<"none", ["opcode"]>;

def MRMDestReg : Format<"register", ["rm", "vvvv", "reg"]>;
let WritesMemory = true in
def MRMDestMem : Format<"memory", ["vvvv", "reg"]>;
def MRMSrcReg  : Format<"register", ["reg", "vvvv", "rm", "is4"]>;
def MRMSrcMem  : Format<"memory", ["reg", "vvvv", "is4"]>;

// vvvv is the third operand.
def MRMSrcReg4VOp3 : Format<"register", ["reg", "rm", "vvvv"]>;
def MRMSrcMem4VOp3 : Format<"memory", ["reg", "vvvv"]>;
// ModRM.rm is the fourth operand.
def MRMSrcRegOp4 : Format<"register", ["reg", "vvvv", "is4", "rm"]>;
def MRMSrcMemOp4 : Format<"memory", ["reg", "vvvv", "is4"]>;

// ModRM.reg extends the opcode. In the X forms it is ignored.
foreach n = 0...7 in {
  def MRM#n#"r" : Format<"register", ["vvvv", "rm"], n>;
  def MRM#n#"m" : Format<"memory", ["vvvv"], n>;
}
def MRMXr : Format<"register", ["vvvv", "rm"]>;
def MRMXm : Format<"memory", ["vvvv"]>;

// The last operand is a condition code.
let AddsCondition = true in {
  def AddCCFrm    : Format<"none", []>;
  def MRMSrcRegCC : Format<"register", ["reg", "rm"]>;
  def MRMSrcMemCC : Format<"memory", ["reg"]>;
  def MRMXrCC     : Format<"register", ["rm"]>;
  def MRMXmCC     : Format<"memory", []>;
}

// ModRM is one more opcode byte: MRM_C0 to MRM_FF.
defvar HexDigits = "0123456789ABCDEF";
foreach byte = 0xC0...0xFF in
  def "MRM_"#!substr(HexDigits, !srl(byte, 4), 1)#!substr(HexDigits, !and(byte, 15), 1)
      : Format<"fixed", [], byte>;

//===--- Instructions ---===//

// The size of the first immediate. A second one has the size of its operand.
class ImmType<int size> { int Bytes = size; }
def NoImm   : ImmType<0>;
def Imm8    : ImmType<1>;
def Imm8Reg : ImmType<1>; // its high half names a register
def Imm16   : ImmType<2>;
def Imm32   : ImmType<4>;
def Imm64   : ImmType<8>;

class X86Inst<bits<8> opcode, Format form, ImmType immediate, dag results, dag inputs, string asm,
              list<dag> pattern = []> : Instruction {
  let OutOperandList = results;
  let InOperandList = inputs;
  let AsmString = asm;
  let Pattern = pattern;
  let isStoreForm = form.WritesMemory;
  let isPseudo = !eq(form, Pseudo);

  bits<8> Opcode = opcode;
  Format Form = form;
  ImmType ImmT = immediate;

  // The classes below set these.
  string OpEnc = "legacy";
  int OpMap = 0;
  int OpPrefix = 0;
  int OpSize = 0;
  int VectorLength = 0;
  int Disp8Scale = 0;
  int MemoryAlignment = 0;
  int AccumulatorOpcode = 0;
  bit hasAdSize32 = false;
  bit hasREX_W = false;
  bit ignoresW = false;
  bit ignoresVEX_L = false;
  bit hasVVVV = false;
  bit hasEVEX_B = false;
  bit hasExplicitVEX = false;
  bit isFallback = false;
}

class I<bits<8> o, Format f, dag results, dag inputs, string asm, list<dag> pattern = []>
    : X86Inst<o, f, NoImm, results, inputs, asm, pattern>;
class Ii8<bits<8> o, Format f, dag results, dag inputs, string asm, list<dag> pattern = []>
    : X86Inst<o, f, Imm8, results, inputs, asm, pattern>;
class Ii8Reg<bits<8> o, Format f, dag results, dag inputs, string asm, list<dag> pattern = []>
    : X86Inst<o, f, Imm8Reg, results, inputs, asm, pattern>;
class Ii16<bits<8> o, Format f, dag results, dag inputs, string asm, list<dag> pattern = []>
    : X86Inst<o, f, Imm16, results, inputs, asm, pattern>;
class Ii32<bits<8> o, Format f, dag results, dag inputs, string asm, list<dag> pattern = []>
    : X86Inst<o, f, Imm32, results, inputs, asm, pattern>;
class Ii64<bits<8> o, Format f, dag results, dag inputs, string asm, list<dag> pattern = []>
    : X86Inst<o, f, Imm64, results, inputs, asm, pattern>;

//===--- Opcode maps and prefixes ---===//

class InMap<int map> { int OpMap = map; }
class OB : InMap<0>; // one byte
class TB : InMap<1>; // 0F
class T8 : InMap<2>; // 0F 38
class TA : InMap<3>; // 0F 3A
class T_MAP5 : InMap<5>;
class T_MAP6 : InMap<6>;
class XOP8 : InMap<8>;
class XOP9 : InMap<9>;
class XOPA : InMap<10>;

// The prefix that is part of the opcode.
class WithPrefix<int byte> { int OpPrefix = byte; }
class PS : WithPrefix<0>;
class PD : WithPrefix<0x66>;
class XS : WithPrefix<0xF3>;
class XD : WithPrefix<0xF2>;

// The width of a general-register operation. 16 adds the 66 prefix. Outside the
// one-byte map, only instructions that state a width decode with spare prefixes.
class OperandSize<int size> { int OpSize = size; }
class OpSize16 : OperandSize<16>;
class OpSize32 : OperandSize<32>;
class AdSize32 { bit hasAdSize32 = true; }

class REX_W { bit hasREX_W = true; }
class WIG { bit ignoresW = true; }

// Gives way to any other instruction that has the same bytes.
class Fallback { bit isFallback = true; }

//===--- VEX, XOP and EVEX ---===//

class VEX  { string OpEnc = "VEX"; }
class XOP  { string OpEnc = "XOP"; }
class EVEX { string OpEnc = "EVEX"; }

// One register operand is in the prefix's vvvv field.
class VVVV { bit hasVVVV = true; }
class VEX_4V : VEX, VVVV;
class EVEX_4V : EVEX, VVVV;

// The vector length, in bits.
class VectorBits<int size> { int VectorLength = !srl(size, 8); }
class VEX_L : VectorBits<256>;
class EVEX_L2 : VectorBits<512>;
class EVEX_V128 : VectorBits<128>;
class EVEX_V256 : VectorBits<256>;
class EVEX_V512 : VectorBits<512>;
class VEX_LIG { bit ignoresVEX_L = true; }

// Spelled with {vex}, because the plain mnemonic means the EVEX form.
class ExplicitVEX { bit hasExplicitVEX = true; }

// The operand $mask is a write mask: "$dst {${mask}}", and with zeroing "$dst {${mask}} {z}".
class EVEX_K { string PredicateOperand = "mask"; }
class EVEX_KZ : EVEX_K { bit isZeroMasked = true; }

// With memory, a broadcast, spelled "${src}{1to16}". With registers, "{sae}".
class EVEX_B { bit hasEVEX_B = true; }
// The last operand is an AVX512RC.
class EVEX_RC : EVEX_B;

// EVEX scales an 8-bit displacement by the size of the memory operand, or of one
// lane of a gather or scatter. This names another scale, in bytes.
class EVEX_CD8<int scale> { int Disp8Scale = scale; }

// A 16-byte memory operand must be aligned unless the instruction has a VEX,
// XOP or EVEX prefix. These mark the exceptions.
class Aligned { int MemoryAlignment = 1; }
class Unaligned { int MemoryAlignment = -1; }

//===--- Syntax ---===//

// Both dialects from one list of operands in Intel's order, in which a fixed
// register is written with its %: Asm<"shl{l}", ["$dst", "%cl"]>.Text.
class Asm<string mnemonic, list<string> operands> {
  defvar att = !foldl(!head(operands), !tail(operands), text, operand, operand#", "#text);
  string Text = mnemonic#"\t{"#att#"|"#!subst("%", "", !interleave(operands, ", "))#"}";
}
