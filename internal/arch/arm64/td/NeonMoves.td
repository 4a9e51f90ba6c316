// NEON's moves between lanes, its logic and its immediates.

class LaneIn<Shape s> : Lane<"20-"#!add(17, s.Log)>;
class Marked<Shape s> { int Bits = !shl(0x10000, s.Log); }

foreach s = BHSD in
  def DUP_#s.Name : A64<[0x0E000C00, s.Q, Marked<s>.Bits], (outs s.RC:$Rd), (ins !if(!eq(s.Log, 3), GPR64, GPR32):$Rn),
                        "dup\t$Rd"#s.Suffix#", $Rn">, Moves<OpBroadcast>;
foreach s = AllIntegers in
  def DUPlane_#s.Name : A64<[0x0E000400, s.Bits, Marked<s>.Bits], (outs s.RC:$Rd), (ins VPR128:$Rn, LaneIn<s>:$lane),
      !if(s.IsScalar, "mov", "dup")#"\t$Rd"#s.Suffix#", $Rn."#s.Letter#"[$lane]">, Moves<!if(s.IsScalar, OpShuffle, OpBroadcast)>;

class Extract<int base, string name, Width w, Shape s>
    : A64<[base, !shl(w.Is64, 30), Marked<s>.Bits], (outs w.GPR:$Rd), (ins VPR128:$Rn, LaneIn<s>:$lane),
          name#"\t$Rd, $Rn."#s.Letter#"[$lane]">, Moves<OpShuffle>;
foreach s = Scalars in
  def UMOV_#s.Name : Extract<0x0E003C00, !if(!lt(s.Log, 2), "umov", "mov"), !if(!eq(s.Log, 3), Doubleword, Word), s>;
foreach w = Widths in foreach s = Scalars in if !lt(s.ElementBits, w.Size) then
  def SMOV#w.Name#"_"#s.Name : Extract<0x0E002C00, "smov", w, s>;
foreach s = Scalars in
  def INS_#s.Name : A64<[0x4E001C00, Marked<s>.Bits], (outs VPR128:$Rd), (ins VPR128:$old, LaneIn<s>:$lane, !if(!eq(s.Log, 3), GPR64, GPR32):$Rn),
                        "mov\t$Rd."#s.Letter#"[$lane], $Rn">, Accumulates, Moves<OpShuffle>;
foreach s = Scalars in
  def INSlane_#s.Name : A64<[0x6E000400, Marked<s>.Bits], (outs VPR128:$Rd),
                            (ins VPR128:$old, LaneIn<s>:$lane, VPR128:$Rn, Lane<"14-"#!add(11, s.Log)>:$from),
                            "mov\t$Rd."#s.Letter#"[$lane], $Rn."#s.Letter#"[$from]">, Accumulates, Moves<OpShuffle>;
foreach name = ["ins", "umov", "dup"] in def : MnemonicAlias<name, "mov">;

foreach opcode = [1, 2, 3, 5, 6, 7] in foreach s = BHSD in {
  defvar name = ["", "uzp1", "trn1", "zip1", "", "uzp2", "trn2", "zip2"][opcode];
  def !toupper(name)#"_"#s.Name : Binary<[0x0E000800, s.Sized, !shl(opcode, 12)], name, s, s, Whole<s>>, Moves<OpShuffle>;
}
foreach s = Bytewise in
  def EXT_#s.Name : Binary<[0x2E000000, s.Q], "ext", s, s, Last<(ins s.RC:$Rm, Imm<!if(s.Q, "14-11", "13-11")>:$at), "$Rm"#s.Suffix#", $at">>,
                    Moves<OpShuffle>;

multiclass Reversal<int base, string name, list<Shape> shapes> {
  foreach s = shapes in def NAME#"_"#s.Name : Unary<[base, s.Sized], name, s, s>, Moves<OpShuffle>;
}
defm REV64 : Reversal<0x0E200800, "rev64", BHS>;
defm REV32 : Reversal<0x2E200800, "rev32", [Bytes8, Bytes16, Halves4, Halves8]>;
defm REV16 : Reversal<0x0E201800, "rev16", Bytewise>;

// So many registers in a row, of which the first is named `first`.
class List<string first, int count, RegisterClass registers, string suffix> {
  list<string> Names = !foreach(i, !range(count), !if(i, first#"_"#i, first));
  dag Operands = !dag(ins, !listsplat(registers, count), Names);
  string Text = "\\{ "#!interleave(!foreach(name, Names, "$"#name#suffix), ", ")#" \\}";
}

foreach keeps = [0, 1] in foreach count = 1...4 in foreach s = Bytewise in {
  defvar name = !if(keeps, "tbx", "tbl");
  defvar table = List<"Rn", count, VPR128, ".16b">;
  def !toupper(name)#count#"_"#s.Name : A64<[0x0E000000, s.Q, !shl(!sub(count, 1), 13), !shl(keeps, 12)], (outs s.RC:$Rd),
      !con(!if(keeps, (ins s.RC:$old), (ins)), table.Operands, (ins s.RC:$Rm)),
      name#"\t$Rd"#s.Suffix#", "#table.Text#", $Rm"#s.Suffix>, Moves<OpShuffle> { let Constraints = !if(keeps, "$old = $Rd", ""); }
}
foreach s = Bytewise in {
  def : Pat<(s.VT (Neon<"tbl1", 2> v16i8:$table, s.VT:$at)), (Form<"TBL1", s>.I $table, $at)>;
  def : Pat<(s.VT (Neon<"tbx1", 3> s.VT:$old, v16i8:$table, s.VT:$at)), (Form<"TBX1", s>.I $old, $table, $at)>;
}

//===--- Logic ---===//

foreach s = Bytewise in {
  def MOV_#s.Name : A64<[0x0EA01C00, s.Q], (outs s.RC:$Rd), (ins s.RC:$Rnm), "mov\t$Rd"#s.Suffix#", $Rnm"#s.Suffix>, Moves { let isMoveReg = true; }
  def MVN_#s.Name : Unary<[0x2E205800, s.Q], "mvn", s, s>, Moves<OpLogic>;
}
foreach opcode = 0...7 in foreach s = Bytewise in {
  defvar name = ["and", "bic", "orr", "orn", "eor", "bsl", "bit", "bif"][opcode];
  def !toupper(name)#"_"#s.Name : Binary<[0x0E201C00, s.Q, !shl(!and(opcode, 3), 22), !shl(!and(opcode, 4), 27)], name, s, s, Whole<s>, !gt(opcode, 4)>,
                                  Moves<!if(!gt(opcode, 4), OpSelect, OpLogic)>;
}
def : MnemonicAlias<"not", "mvn">;

class BytesOf<ValueType t> { Shape S = !if(!eq(t.Size, 64), Bytes8, Bytes16); }
foreach s = BHSD in {
  defvar t = s.VT;
  defvar bytes = BytesOf<t>.S;
  def : Pat<(and t:$x, t:$y), (Form<"AND", bytes>.I $x, $y)>;
  def : Pat<(or t:$x, t:$y), (Form<"ORR", bytes>.I $x, $y)>;
  def : Pat<(xor t:$x, t:$y), (Form<"EOR", bytes>.I $x, $y)>;
  def : Pat<(andNot t:$x, t:$y), (Form<"BIC", bytes>.I $x, $y)>;
  def : Pat<(orNot t:$x, t:$y), (Form<"ORN", bytes>.I $x, $y)>;
  def : Pat<(vnot t:$x), (Form<"MVN", bytes>.I $x)>;
  def : Pat<(or (and t:$mask, t:$x), (andNot t:$y, t:$mask)), (Form<"BSL", bytes>.I $mask, $x, $y)>;
}

//===--- Immediates ---===//

class Byte<string style = "number"> : Imm<"18-16,9-5", style>;
class FromByte<list<int> base, string name, RegisterClass to, string suffix, dag inputs, string text>
    : A64<!listconcat([0x0F000400], base), (outs to:$Rd), inputs, name#"\t$Rd"#suffix#", "#text>, Moves;

multiclass ShiftedBytes<int base, string name, bit combines> {
  foreach s = HS in {
    defvar shift = Imm<!if(!eq(s.Log, 1), "13", "14-13"), "lsl", "unsigned", 8>;
    def NAME#"_"#s.Name : FromByte<[base, s.Q, !if(!eq(s.Log, 1), 0x8000, 0)], name, s.RC, s.Suffix,
        !con(!if(combines, (ins s.RC:$old), (ins)), (ins Byte<>:$imm, shift:$shift)), "$imm$shift"> {
      let Constraints = !if(combines, "$old = $Rd", "");
      let Op = !if(combines, OpLogic, OpMove);
    }
  }
}
defm MOVI : ShiftedBytes<0, "movi", false>;
defm MVNI : ShiftedBytes<U, "mvni", false>;
defm ORRi : ShiftedBytes<0x1000, "orr", true>;
defm BICi : ShiftedBytes<!or(U, 0x1000), "bic", true>;
foreach inverts = [0, 1] in foreach s = [Words2, Words4] in {
  defvar name = !if(inverts, "mvni", "movi");
  def !toupper(name)#"ones_"#s.Name : FromByte<[0xC000, s.Q, !mul(inverts, U)], name, s.RC, s.Suffix,
      (ins Byte<>:$imm, Imm<"12", "decimal", "unsigned", 8, 8>:$shift), "$imm, msl $shift">;
}
foreach s = Bytewise in def MOVI_#s.Name : FromByte<[0xE000, s.Q], "movi", s.RC, s.Suffix, (ins Byte<>:$imm), "$imm">;
def MOVI_d : FromByte<[0xE000, U], "movi", FPR64, "", (ins Byte<"byte-mask">:$imm), "$imm">;
def MOVI_2d : FromByte<[0xE000, U, Doubles2.Q], "movi", VPR128, ".2d", (ins Byte<"byte-mask">:$imm), "$imm">;
foreach s = Floats in
  def FMOVi_#s.Name : FromByte<[0xF000, s.Q, !cast<int>([0, 0x800, 0, U][s.Log])], "fmov", s.RC, s.Suffix, (ins Byte<"float">:$imm), "$imm">,
                      Requires<s.Needs> { let Type = s.VT; }
