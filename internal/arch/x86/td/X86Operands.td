// Immediate and memory operands.

// How an operand is spelled. The numbers are those of format.Style.
defvar StyleUnsigned = 1;     // decoded without its sign
defvar StyleByte = 2;         // also printed without its sign
defvar StyleCondition = 3;
defvar StyleSSECompare = 4;
defvar StyleAVXCompare = 5;
defvar StyleIntCompare = 6;
defvar StyleXOPCompare = 7;
defvar StyleRounding = 8;
defvar StyleUnsized = 9;      // memory that Intel syntax gives no size
defvar StyleSource = 10;
defvar StyleDestination = 11;
defvar StyleOffset = 12;

class X86Imm<ValueType type, int size, int style = 0> : Operand<type> {
  let EncodedBytes = size;
  let Style = style;
}

def i8imm  : X86Imm<i8, 1>;
def i16imm : X86Imm<i16, 2, StyleUnsigned>;
def i32imm : X86Imm<i32, 4, StyleUnsigned>;
def i64imm : X86Imm<i64, 8>;
def u8imm  : X86Imm<i8, 1, StyleByte>;
// The low half of a byte whose high half names a register.
def u4imm  : X86Imm<i8, 1, StyleByte>;
def s16imm : X86Imm<i16, 2>;

// Sign-extended to the width of the operation.
def i16i8imm  : X86Imm<i16, 1>;
def i32i8imm  : X86Imm<i32, 1>;
def i64i8imm  : X86Imm<i64, 1>;
def i64i32imm : X86Imm<i64, 4>;

def i16immSExt8  : ImmLeaf<i16, -128, 127>;
def i32immSExt8  : ImmLeaf<i32, -128, 127>;
def i64immSExt8  : ImmLeaf<i64, -128, 127>;
def i64immSExt32 : ImmLeaf<i64, -2147483648, 2147483647>;

// A condition code, which is added to the opcode and spelled in the mnemonic.
def ccode : X86Imm<i8, 0, StyleCondition>;

// Comparison predicates. Write one twice, as in
// "cmp${cc}ps\t{$cc, $src, $dst|$dst, $src, $cc}": a value that has a name is
// spelled in the mnemonic, and any other as an operand.
def SSECC     : X86Imm<i8, 1, StyleSSECompare>; // cmpps
def AVXCC     : X86Imm<i8, 1, StyleAVXCompare>; // vcmpps
def AVX512ICC : X86Imm<i8, 1, StyleIntCompare>; // vpcmpd
def XOPCC     : X86Imm<i8, 1, StyleXOPCompare>; // vpcomd

// A rounding mode, spelled {rn-sae}. It goes with EVEX_RC.
def AVX512RC : X86Imm<i8, 0, StyleRounding>;

def brtarget8  : LabelOperand;
def brtarget32 : LabelOperand;

// `size` is in bits.
class X86MemOperand<int size> : MemoryOperand<size>;
class UnsizedMem<int size> : X86MemOperand<size> { let Style = StyleUnsized; }

foreach size = [8, 16, 32, 64, 128, 256, 512] in def i#size#"mem" : X86MemOperand<size>;
foreach size = [16, 32, 64, 80, 128, 256, 512] in def f#size#"mem" : X86MemOperand<size>;
def anymem : UnsizedMem<0>;

// The memory of a gather or scatter: `data` is all its lanes, and `index` the
// class of the vector that addresses them.
class VSIBMem<RegisterClass index, ValueType data> : X86MemOperand<data.Size> {
  let IndexClass = index;
  let Type = data;
}

foreach size = [8, 16, 32, 64] in {
  // The operands of string instructions: (%rsi) and %es:(%rdi).
  let Style = StyleSource in def srcidx#size : X86MemOperand<size>;
  let Style = StyleDestination in def dstidx#size : X86MemOperand<size>;
  // An absolute 64-bit address.
  let Style = StyleOffset in def offset#size : X86MemOperand<size>;
}
