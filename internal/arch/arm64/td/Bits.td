// Shifts, bit fields, counts of bits and checksums.

class FieldMove<list<int> base, Width w, dag operands, string text, Operation op = OpShift>
    : A64<!listconcat(base, [w.SF, !shl(w.Is64, 22)]), (outs w.GPR:$Rd), operands, text>, Computes<op, w.VT>;

// Every encoding has one of the aliases, so the plain form is only ever read.
multiclass FieldMoves<int base, string plain, string insert, string extract, Width w, dag old> {
  defvar source = !con(old, (ins w.GPR:$Rn));
  def !toupper(insert)#w.Name : FieldMove<[base], w, !con(source, (ins Imm<w.Immr, "decimal", "insert-at", 1, w.Size>:$at,
      Imm<w.Imms, "decimal", "insert-width", 1, w.Size>:$width)), insert#"\t$Rd, $Rn, $at, $width">;
  def !toupper(extract)#w.Name : FieldMove<[base], w, !con(source, (ins Imm<w.Immr, "decimal">:$at,
      Imm<w.Imms, "decimal", "extract-width">:$width)), extract#"\t$Rd, $Rn, $at, $width">;
  def !toupper(plain)#w.Name : FieldMove<[base], w, !con(source, (ins Imm<w.Immr>:$immr, Imm<w.Imms>:$imms)),
      plain#"\t$Rd, $Rn, $immr, $imms">, CodeGenOnly;
}

class Extension<int base, string name, Width w, ValueType from>
    : FieldMove<[base, !shl(!sub(from.Size, 1), 10)], w, (ins GPR32:$Rn), name#"\t$Rd, $Rn", OpExtend>, Gives<w.VT> {
  let Type = from;
}

class OneRegister<int base, string name, Width w, Operation op = OpArithmetic>
    : A64<[base, w.SF], (outs w.GPR:$Rd), (ins w.GPR:$Rn), name#"\t$Rd, $Rn">, Computes<op, w.VT>;

defvar SignedField = 0x13000000;
defvar KeptField = 0x33000000;
defvar UnsignedField = 0x53000000;

foreach w = Widths in {
  defvar toEnd = !shl(w.Last, 10);
  defvar amount = (ins w.GPR:$Rn, Imm<w.Immr, "decimal">:$amount);
  def LSR#w.Name#ri : FieldMove<[UnsignedField, toEnd], w, amount, "lsr\t$Rd, $Rn, $amount">;
  def ASR#w.Name#ri : FieldMove<[SignedField, toEnd], w, amount, "asr\t$Rd, $Rn, $amount">;
  def LSL#w.Name#ri : FieldMove<[UnsignedField], w,
      (ins w.GPR:$Rn, Imm<w.Immr#","#w.Imms, "decimal", "left-shift", 1, w.Size>:$amount), "lsl\t$Rd, $Rn, $amount">;
  def ROR#w.Name#ri : FieldMove<[0x13800000], w, (ins w.GPR:$Rnm, Imm<w.Imms>:$amount), "ror\t$Rd, $Rnm, $amount">;
  def EXTR#w.Name : FieldMove<[0x13800000], w, (ins w.GPR:$Rn, w.GPR:$Rm, Imm<w.Imms>:$amount), "extr\t$Rd, $Rn, $Rm, $amount">;
  defm "" : FieldMoves<SignedField, "sbfm", "sbfiz", "sbfx", w, (ins)>;
  defm "" : FieldMoves<UnsignedField, "ubfm", "ubfiz", "ubfx", w, (ins)>;
  let Constraints = "$old = $Rd" in {
    def BFC#w.Name : FieldMove<[KeptField, Rn31], w, (ins w.GPR:$old, Imm<w.Immr, "decimal", "insert-at", 1, w.Size>:$at,
        Imm<w.Imms, "decimal", "clear-width", 1, w.Size>:$width), "bfc\t$Rd, $at, $width">;
    defm "" : FieldMoves<KeptField, "bfm", "bfi", "bfxil", w, (ins w.GPR:$old)>;
  }
  def SXTB#w.Name : Extension<SignedField, "sxtb", w, i8>;
  def SXTH#w.Name : Extension<SignedField, "sxth", w, i16>;

  foreach s = !listconcat(Shifts, [ShiftROR]) in
    def !toupper(s.Name)#w.Name#rr : TwoRegisters<[0x1AC02000, !srl(s.Bits, 12)], s.Name, w, OpShift>;

  def RBIT#w.Name  : OneRegister<0x5AC00000, "rbit", w>;
  def REV16#w.Name : OneRegister<0x5AC00400, "rev16", w>;
  def REV#w.Name   : OneRegister<!if(w.Is64, 0x5AC00C00, 0x5AC00800), "rev", w>;
  def CLZ#w.Name   : OneRegister<0x5AC01000, "clz", w>;
  def CLS#w.Name   : OneRegister<0x5AC01400, "cls", w>;
}
def REV32X : OneRegister<0x5AC00800, "rev32", Doubleword>;
def SXTWX : Extension<SignedField, "sxtw", Doubleword, i32>;
def UXTWX : Extension<UnsignedField, "uxtw", Doubleword, i32>, CodeGenOnly;
def UXTBW : Extension<UnsignedField, "uxtb", Word, i8>;
def UXTHW : Extension<UnsignedField, "uxth", Word, i16>;

foreach name = ["lsl", "lsr", "asr", "ror"] in def : MnemonicAlias<name#"v", name>;

foreach castagnoli = [0, 1] in foreach size = 0...3 in {
  defvar name = "crc32"#!if(castagnoli, "c", "")#["b", "h", "w", "x"][size];
  defvar w = !if(!eq(size, 3), Doubleword, Word);
  def !toupper(name) : A64<[0x1AC04000, w.SF, !shl(castagnoli, 12), !shl(size, 10)], (outs GPR32:$Rd), (ins GPR32:$Rn, w.GPR:$Rm),
                           name#"\t$Rd, $Rn, $Rm">, Computes<OpArithmetic, i32>, Needs<FeatureCRC>,
                       Matches<(set i32:$Rd, (Intrinsic<name, 2> i32:$Rn, w.VT:$Rm))>;
}

//===--- Patterns ---===//

// A shift reads only the low bits of its count, so a mask or an extension of the count is not needed.
class ShiftCount<Width w>
    : PatFrags<(ops node:$n), !listconcat([(and node:$n, w.Last), (w.VT (zext (i8 node:$n)))],
               !if(w.Is64, [(i64 (zext (i32 node:$n))), (i64 (zext (and (i32 node:$n), 63)))], []<dag>))>;

foreach w = Widths in {
  defvar t = w.VT;
  foreach s = Shifts in {
    def : Pat<(s.Node t:$x, Within<0, w.Last>:$n), (Named<!toupper(s.Name), w, "ri">.I $x, $n)>;
    def : Pat<(s.Node t:$x, t:$n), (Named<!toupper(s.Name), w, "rr">.I $x, $n)>;
    def : Pat<(s.Node t:$x, (ShiftCount<w> node:$n)), (Named<!toupper(s.Name), w, "rr">.I $x, $n)>;
  }
  def : Pat<(bitreverse t:$x), (Named<"RBIT", w>.I $x)>;
  def : Pat<(bswap t:$x), (Named<"REV", w>.I $x)>;
  def : Pat<(ctlz t:$x), (Named<"CLZ", w>.I $x)>;
  def : Pat<(cttz t:$x), (Named<"CLZ", w>.I (Named<"RBIT", w>.I $x))>;
  def : Pat<(i32 (Intrinsic<!if(w.Is64, "cls64", "cls"), 1> t:$x)), (Named<"CLS", w>.I $x)>;
}

foreach t = [i8, i16] in {
  defvar last = !sub(t.Size, 1);
  def : Pat<(shl t:$x, Within<0, last>:$n), (LSLWri $x, $n)>;
  def : Pat<(srl t:$x, Within<0, last>:$n), (UBFMW $x, $n, last)>;
  def : Pat<(sra t:$x, Within<0, last>:$n), (SBFMW $x, $n, last)>;
  def : Pat<(shl t:$x, t:$n), (LSLWrr $x, $n)>;
  def : Pat<(srl t:$x, t:$n), (LSRWrr (i32 (UBFMW $x, 0, last)), $n)>;
  def : Pat<(sra t:$x, t:$n), (ASRWrr (i32 (SBFMW $x, 0, last)), $n)>;
  def : Pat<(bitreverse t:$x), (LSRWri (i32 (RBITW $x)), !sub(32, t.Size))>;
}
def : Pat<(bswap i16:$x), (REV16W $x)>;
def : Pat<(shl (i64 (sext i32:$x)), Within<1, 32>:$n), (SBFIZX $x, $n, 32)>;
def : Pat<(shl (i64 (zext i32:$x)), Within<1, 32>:$n), (UBFIZX $x, $n, 32)>;

foreach to = [i16, i32, i64] in {
  defvar w = !if(!eq(to, i64), Doubleword, Word);
  def : Pat<(to (zext i8:$x)), (UXTBW $x)>;
  def : Pat<(to (sext i8:$x)), (Named<"SXTB", w>.I $x)>;
  if !ne(to, i16) then {
    def : Pat<(to (zext i16:$x)), (UXTHW $x)>;
    def : Pat<(to (sext i16:$x)), (Named<"SXTH", w>.I $x)>;
  }
}
def : Pat<(i64 (zext i32:$x)), (MOVWrr $x)>;
def : Pat<(i64 (sext i32:$x)), (SXTWX $x)>;
