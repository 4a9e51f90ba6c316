// Selection patterns for scalar integers.
//
// Bytes and words are computed in 32-bit registers wherever the low bits come out the same. That
// avoids partial writes and prefixes, and leaves the bits above the type unspecified.

// The instruction of a family that works on a width: Sized<"ADD", DWord, "rr"> is ADD32rr.
class Sized<string family, Width w, string form> {
  Instruction I = !cast<Instruction>(family#w.Size#form);
}
class Widened<Width w> { Width W = !if(!eq(w.Size, 64), QWord, DWord); }
// The endings of a width's forms that take an immediate.
class ImmediateForms<Width w> { list<string> Names = !if(w.Odd, ["i8", w.ImmName], ["i"]); }

def SDTCompare : SDTypeProfile<0, 2, [SDTCisSameAs<0, 1>]>;
def SDTExchange : SDTypeProfile<1, 2, [SDTCisPtrTy<1>, SDTCisSameAs<0, 2>]>;

// These set the flags as their instructions do.
def X86cmp    : SDNode<"x86.cmp", SDTCompare>;
def X86iszero : SDNode<"x86.iszero", SDTCompare, [SDNPCommutative]>; // of the and of its operands
def X86bt     : SDNode<"x86.bt", SDTCompare>;
def X86add    : SDNode<"x86.add", SDTIntBinOp, [SDNPCommutative]>;
def X86sub    : SDNode<"x86.sub", SDTIntBinOp>;
def X86imul   : SDNode<"x86.imul", SDTIntBinOp, [SDNPCommutative]>;

def X86rol : SDNode<"x86.rol", SDTIntBinOp>;
def X86ror : SDNode<"x86.ror", SDTIntBinOp>;

// Lowering adds the lock prefix to these.
def X86xchg : SDNode<"x86.xchg", SDTExchange>;
def X86xadd : SDNode<"x86.xadd", SDTExchange>;
def X86cmpxchg : SDNode<"x86.cmpxchg", SDTypeProfile<1, 3, [SDTCisPtrTy<1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>>;
foreach name = ["add", "sub", "and", "or", "xor"] in
  def X86lock_#name : SDNode<"x86.lock."#name, SDTStore>;

//===--- Loads, stores and extensions ---===//

def : Pat<(i8 (load addr:$p)), (MOVZX32rm8 addr:$p)>;
def : Pat<(i16 (load addr:$p)), (MOVZX32rm16 addr:$p)>;
foreach w = LongWidths in
  def : Pat<(w.VT (load addr:$p)), (Sized<"MOV", w, "rm">.I addr:$p)>;

foreach w = AllWidths in {
  def : Pat<(store w.RC:$x, addr:$p), (Sized<"MOV", w, "mr">.I addr:$p, w.RC:$x)>;
  def : Pat<(store (w.VT imm:$x), addr:$p), (Sized<"MOV", w, "m"#w.ImmName>.I addr:$p, imm:$x)>;
}

multiclass ExtensionPatterns<SDNode node, Width to, Width from, Instruction register, Instruction memory> {
  def : Pat<(to.VT (node from.RC:$x)), (register from.RC:$x)>;
  def : Pat<(to.VT (node (from.VT (load addr:$p)))), (memory addr:$p)>;
}

foreach to = WideWidths in foreach from = [Byte, Word] in if !lt(from.Size, to.Size) then {
  defm : ExtensionPatterns<zext, to, from, Sized<"MOVZX", DWord, "rr"#from.Size>.I,
                           Sized<"MOVZX", DWord, "rm"#from.Size>.I>;
  defm : ExtensionPatterns<sext, to, from, Sized<"MOVSX", Widened<to>.W, "rr"#from.Size>.I,
                           Sized<"MOVSX", Widened<to>.W, "rm"#from.Size>.I>;
}
defm : ExtensionPatterns<zext, QWord, DWord, MOV32rr, MOV32rm>;
defm : ExtensionPatterns<sext, QWord, DWord, MOVSX64rr32, MOVSX64rm32>;

foreach w = LongWidths in {
  def : Pat<(and w.RC:$x, 0xff), (MOVZX32rr8 w.RC:$x)>;
  def : Pat<(and w.RC:$x, 0xffff), (MOVZX32rr16 w.RC:$x)>;
}
def : Pat<(and GR64:$x, 0xffffffff), (MOV32rr GR64:$x)>;

// An extension in place is spelled as two shifts.
foreach to = LongWidths in foreach from = [Byte, Word, DWord] in if !lt(from.Size, to.Size) then {
  defvar count = !sub(to.Size, from.Size);
  def : Pat<(sra (shl to.RC:$x, count), count), (Sized<"MOVSX", to, "rr"#from.Size>.I to.RC:$x)>;
}

//===--- Arithmetic and logic ---===//

// `r` is the width at which registers are worked on.
multiclass BinaryPatterns<SDPatternOperator node, string family, Width w, Width r> {
  def : Pat<(node w.RC:$x, w.RC:$y), (Sized<family, r, "rr">.I w.RC:$x, w.RC:$y)>;
  def : Pat<(node w.RC:$x, (w.VT (load addr:$p))), (Sized<family, w, "rm">.I w.RC:$x, addr:$p)>;
  foreach form = ImmediateForms<r>.Names in
    def : Pat<(node w.RC:$x, imm:$y), (Sized<family, r, "r"#form>.I w.RC:$x, imm:$y)>;
}

multiclass ALUPatterns<SDNode node, string family> {
  defvar locked = !cast<SDNode>("X86lock_"#!tolower(family));
  foreach w = AllWidths in {
    defm : BinaryPatterns<node, family, w, Widened<w>.W>;
    defvar update = Sized<family, w, "mr">.I;
    def : Pat<(store (node (w.VT (load addr:$p)), w.RC:$y), addr:$p), (update addr:$p, w.RC:$y)>;
    def : Pat<(locked w.RC:$y, addr:$p), (update addr:$p, w.RC:$y)>;
    foreach form = ImmediateForms<w>.Names in {
      defvar byNumber = Sized<family, w, "m"#form>.I;
      def : Pat<(store (node (w.VT (load addr:$p)), imm:$y), addr:$p), (byNumber addr:$p, imm:$y)>;
      def : Pat<(locked (w.VT imm:$y), addr:$p), (byNumber addr:$p, imm:$y)>;
    }
  }
}

defm : ALUPatterns<add, "ADD">;
defm : ALUPatterns<sub, "SUB">;
defm : ALUPatterns<and, "AND">;
defm : ALUPatterns<or, "OR">;
defm : ALUPatterns<xor, "XOR">;

// A 32-bit and clears the upper half too, and needs no prefix.
let AddedComplexity = 1 in {
  def : Pat<(and GR64:$x, ImmLeaf<i64, 0, 127>:$y), (AND32ri8 GR64:$x, imm:$y)>;
  def : Pat<(and GR64:$x, ImmLeaf<i64, 256, 0xfffe>:$y), (AND32ri GR64:$x, imm:$y)>;
  def : Pat<(and GR64:$x, ImmLeaf<i64, 0x10000, 0xfffffffe>:$y), (AND32ri GR64:$x, imm:$y)>;
}

def increment : PatFrag<(ops node:$x), (add node:$x, 1)>;
def decrement : PatFrag<(ops node:$x), (add node:$x, -1)>;

multiclass UnaryPatterns<PatFrag node, string family> {
  foreach w = AllWidths in {
    def : Pat<(node w.RC:$x), (Sized<family, Widened<w>.W, "r">.I w.RC:$x)>;
    def : Pat<(store (node (w.VT (load addr:$p))), addr:$p), (Sized<family, w, "m">.I addr:$p)>;
  }
}

defm : UnaryPatterns<increment, "INC">;
defm : UnaryPatterns<decrement, "DEC">;
defm : UnaryPatterns<not, "NOT">;
defm : UnaryPatterns<ineg, "NEG">;

multiclass MultiplyPatterns<SDNode node, Width w, Width r> {
  def : Pat<(node w.RC:$x, w.RC:$y), (Sized<"IMUL", r, "rr">.I w.RC:$x, w.RC:$y)>;
  foreach form = ImmediateForms<r>.Names in
    def : Pat<(node w.RC:$x, imm:$y), (Sized<"IMUL", r, "rr"#form>.I w.RC:$x, imm:$y)>;
}

foreach w = AllWidths in {
  defm : MultiplyPatterns<mul, w, Widened<w>.W>;
  defm : BinaryPatterns<X86add, "ADD", w, w>;
  defm : BinaryPatterns<X86sub, "SUB", w, w>;
}
foreach w = WideWidths in defm : MultiplyPatterns<X86imul, w, w>;
foreach w = LongWidths in {
  def : Pat<(mul w.RC:$x, (w.VT (load addr:$p))), (Sized<"IMUL", w, "rm">.I w.RC:$x, addr:$p)>;
  foreach form = ImmediateForms<w>.Names in
    def : Pat<(mul (w.VT (load addr:$p)), imm:$y), (Sized<"IMUL", w, "rm"#form>.I addr:$p, imm:$y)>;
}

//===--- Shifts and bits ---===//

// A count, with or without the mask that the instruction applies anyway.
class Count<Width w> : PatFrags<(ops node:$n), [(and node:$n, !sub(Widened<w>.W.Size, 1))]>;

multiclass ShiftPatterns<SDNode node, string family, Width w, Width r> {
  def : Pat<(node w.RC:$x, imm:$n), (Sized<family, r, "ri">.I w.RC:$x, imm:$n)>;
  def : Pat<(node w.RC:$x, w.RC:$n), (Sized<family, r, "rCL">.I w.RC:$x, w.RC:$n)>;
  def : Pat<(node w.RC:$x, (Count<w> w.RC:$n)), (Sized<family, r, "rCL">.I w.RC:$x, w.RC:$n)>;
  if !ne(family, "SHL") then
    def : Pat<(node w.RC:$x, 1), (Sized<family, r, "r1">.I w.RC:$x)>;
}

multiclass FlaglessShiftPatterns<SDNode node, string family, Width w> {
  let AddedComplexity = 1 in {
    def : Pat<(node w.RC:$x, w.RC:$n), (Sized<family, w, "rr">.I w.RC:$x, w.RC:$n)>;
    def : Pat<(node w.RC:$x, (Count<w> w.RC:$n)), (Sized<family, w, "rr">.I w.RC:$x, w.RC:$n)>;
  }
}

foreach w = AllWidths in {
  defm : ShiftPatterns<shl, "SHL", w, Widened<w>.W>;
  defm : ShiftPatterns<srl, "SHR", w, w>;
  defm : ShiftPatterns<sra, "SAR", w, w>;
  defm : ShiftPatterns<X86rol, "ROL", w, w>;
  defm : ShiftPatterns<X86ror, "ROR", w, w>;
  def : Pat<(shl w.RC:$x, 1), (Sized<"ADD", Widened<w>.W, "rr">.I w.RC:$x, w.RC:$x)>;
}

def : Pat<(bswap GR16:$x), (ROL16ri GR16:$x, 8)>;

foreach w = LongWidths in {
  defm : FlaglessShiftPatterns<shl, "SHLX", w>;
  defm : FlaglessShiftPatterns<srl, "SHRX", w>;
  defm : FlaglessShiftPatterns<sra, "SARX", w>;
  let AddedComplexity = 3 in
  def : Pat<(X86ror w.RC:$x, imm:$n), (Sized<"RORX", w, "ri">.I w.RC:$x, imm:$n)>;

  def : Pat<(fshl w.RC:$h, w.RC:$l, imm:$n), (Sized<"SHLD", w, "rri8">.I w.RC:$h, w.RC:$l, imm:$n)>;
  def : Pat<(fshr w.RC:$h, w.RC:$l, imm:$n), (Sized<"SHRD", w, "rri8">.I w.RC:$l, w.RC:$h, imm:$n)>;
  def : Pat<(fshl w.RC:$h, w.RC:$l, w.RC:$n), (Sized<"SHLD", w, "rrCL">.I w.RC:$h, w.RC:$l, w.RC:$n)>;
  def : Pat<(fshr w.RC:$h, w.RC:$l, w.RC:$n), (Sized<"SHRD", w, "rrCL">.I w.RC:$l, w.RC:$h, w.RC:$n)>;

  def : Pat<(bswap w.RC:$x), (Sized<"BSWAP", w, "r">.I w.RC:$x)>;
  def : Pat<(bswap (w.VT (load addr:$p))), (Sized<"MOVBE", w, "rm">.I addr:$p)>;
  def : Pat<(store (bswap w.RC:$x), addr:$p), (Sized<"MOVBE", w, "mr">.I addr:$p, w.RC:$x)>;
  def : Pat<(ctpop w.RC:$x), (Sized<"POPCNT", w, "rr">.I w.RC:$x)>;
  def : Pat<(ctlz w.RC:$x), (Sized<"LZCNT", w, "rr">.I w.RC:$x)>;
  def : Pat<(cttz w.RC:$x), (Sized<"TZCNT", w, "rr">.I w.RC:$x)>;

  def : Pat<(or w.RC:$x, (shl 1, w.RC:$n)), (Sized<"BTS", w, "rr">.I w.RC:$x, w.RC:$n)>;
  def : Pat<(xor w.RC:$x, (shl 1, w.RC:$n)), (Sized<"BTC", w, "rr">.I w.RC:$x, w.RC:$n)>;
  def : Pat<(and w.RC:$x, (not (shl 1, w.RC:$n))), (Sized<"BTR", w, "rr">.I w.RC:$x, w.RC:$n)>;

  def : Pat<(and (not w.RC:$x), w.RC:$y), (Sized<"ANDN", w, "rr">.I w.RC:$x, w.RC:$y)>;
  def : Pat<(and w.RC:$x, (decrement w.RC:$x)), (Sized<"BLSR", w, "rr">.I w.RC:$x)>;
  def : Pat<(xor w.RC:$x, (decrement w.RC:$x)), (Sized<"BLSMSK", w, "rr">.I w.RC:$x)>;
  def : Pat<(and w.RC:$x, (ineg w.RC:$x)), (Sized<"BLSI", w, "rr">.I w.RC:$x)>;
  def : Pat<(and w.RC:$x, (not (shl -1, w.RC:$n))), (Sized<"BZHI", w, "rr">.I w.RC:$x, w.RC:$n)>;
}

//===--- Compares and atomics ---===//

foreach w = AllWidths in {
  defm : BinaryPatterns<X86cmp, "CMP", w, w>;
  def : Pat<(X86cmp w.RC:$x, 0), (Sized<"TEST", w, "rr">.I w.RC:$x, w.RC:$x)>;
  def : Pat<(X86cmp (w.VT (load addr:$p)), w.RC:$y), (Sized<"CMP", w, "mr">.I addr:$p, w.RC:$y)>;
  foreach form = ImmediateForms<w>.Names in
    def : Pat<(X86cmp (w.VT (load addr:$p)), imm:$y), (Sized<"CMP", w, "m"#form>.I addr:$p, imm:$y)>;

  def : Pat<(X86iszero w.RC:$x, w.RC:$y), (Sized<"TEST", w, "rr">.I w.RC:$x, w.RC:$y)>;
  def : Pat<(X86iszero w.RC:$x, imm:$y), (Sized<"TEST", w, "r"#w.ImmName>.I w.RC:$x, imm:$y)>;
  def : Pat<(X86iszero (w.VT (load addr:$p)), w.RC:$y), (Sized<"TEST", w, "mr">.I addr:$p, w.RC:$y)>;
  def : Pat<(X86iszero (w.VT (load addr:$p)), imm:$y), (Sized<"TEST", w, "m"#w.ImmName>.I addr:$p, imm:$y)>;

  def : Pat<(X86xchg addr:$p, w.RC:$x), (Sized<"XCHG", w, "rm">.I w.RC:$x, addr:$p)>;
  def : Pat<(X86xadd addr:$p, w.RC:$x), (Sized<"XADD", w, "rm">.I w.RC:$x, addr:$p)>;
  def : Pat<(X86cmpxchg addr:$p, w.RC:$old, w.RC:$new), (Sized<"CMPXCHG", w, "rm">.I addr:$p, w.RC:$new, w.RC:$old)>;
}

foreach w = LongWidths in {
  def : Pat<(X86bt w.RC:$x, w.RC:$n), (Sized<"BT", w, "rr">.I w.RC:$x, w.RC:$n)>;
  def : Pat<(X86bt w.RC:$x, imm:$n), (Sized<"BT", w, "ri8">.I w.RC:$x, imm:$n)>;
}
