// Predicates, integers, and the moves and selections that take any type.

foreach r = [Pred, I16, I32, I64] in {
  defvar t = !if(!eq(r, Pred), "pred", "b"#r.Bits);
  defm "" : Op<"mov."#t, OpMove, [r], [r]>;
  def "SET_"#!toupper(t) : Guarded<"mov."#t#" $d, $a", (outs r:$d), (ins Number:$a)>, Moves;
  foreach name = ["and", "or", "xor"] in
    defm "" : Op<name#"."#t, OpLogic, [r], [r, r], [name]>;
  defm "" : Op<"not."#t, OpLogic, [r], [r]>;
}
def : Pat<(xor i1:$a, 1), (NOT_PRED $a)>;
def : Rewrite<"select", [i1], [i1, i1, i1], (OR_PRED (AND_PRED $a, $b), (AND_PRED (NOT_PRED $a), $c))>;

class Named<string prefix, File r> { Instruction I = !cast<Instruction>(prefix#r.Bits); }

foreach r = [I16, I32, I64] in {
  defvar n = r.Bits;
  defm "" : Op<"add.s"#n, OpAdd, [r], [r, r], ["add"]>;
  defm "" : Op<"sub.s"#n, OpSub, [r], [r, r], ["sub"]>;
  defm "" : Op<"mul.lo.s"#n, OpMul, [r], [r, r], ["mul"]>;
  defm "" : Op<"mad.lo.s"#n, OpFMA, [r], [r, r, r]>;
  defm "" : Op<"abs.s"#n, OpArithmetic, [r], [r], ["llvm.abs"]>;
  defm "" : Op<"shl.b"#n, OpShift, [r], [r, I32]>;
  defm "" : Op<"selp.b"#n, OpSelect, [r], [Pred, r, r], [], "", "$d, $b, $c, $a">;
  foreach name = ["eq", "ne"] in
    defm "" : Op<"setp."#name#".s"#n, OpCompare, [Pred], [r, r], ["icmp."#name]>;
  foreach s = ["s", "u"] in {
    defvar c = !if(!eq(s, "u"), "u", "")#!cond(!eq(r, I16): "s", !eq(r, I32): "i", true: "ll");
    foreach name = ["div", "rem"] in
      defm "" : Op<name#"."#s#n, OpDiv, [r], [r, r], [s#name]>;
    foreach name = ["min", "max"] in
      defm "" : Op<name#"."#s#n, OpMinMax, [r], [r, r], ["llvm."#s#name]>;
    foreach name = ["lt", "le", "gt", "ge"] in
      defm "" : Op<"setp."#name#"."#s#n, OpCompare, [Pred], [r, r], ["icmp."#s#name]>;
    defm "" : Op<"shr."#s#n, OpShift, [r], [r, I32]>;
    defm "" : Op<"mul.hi."#s#n, OpMul, [r], [r, r], ["llvm.nvvm.mulhi."#c]>;
    defm "" : Op<"sad."#s#n, OpArithmetic, [r], [r, r, r], ["llvm.nvvm.sad."#c]>;
  }
  def : Pat<(r.VT (add (mul r.VT:$a, r.VT:$b), r.VT:$c)), (Named<"MAD_LO_S", r>.I $a, $b, $c)>;
}

// Changes of width. From i16 to i8 takes no instruction.
foreach from = [I8, I16, I32, I64] in
  foreach to = [I16, I32, I64] in
    if !lt(from.VT.Size, to.VT.Size) then {
      defm "" : Op<"cvt.u"#to.Bits#".u"#from.Bits, OpExtend, [to], [from], ["zext"]>;
      defm "" : Op<"cvt.s"#to.Bits#".s"#from.Bits, OpExtend, [to], [from], ["sext"]>;
    } else if !gt(from.VT.Size, to.VT.Size) then {
      defm "" : Op<"cvt.u"#to.Bits#".u"#from.Bits, OpConvert, [to], [from], ["trunc"]>;
    }
def : Selects<"trunc", [i8], [i32], "cvt.u16.u32">;
def : Selects<"trunc", [i8], [i64], "cvt.u16.u64">;

foreach r = [I8, I16, I32, I64, F16, BF16, F32, F64] in {
  defvar held = !if(!eq(r, I8), I16, r);
  def : Selects<"select", [r.VT], [i1, r.VT, r.VT], "selp.b"#held.Bits>;
  if !eq(r.VT.Kind, IntElements) then {
    def : Rewrite<"zext", [r.VT], [i1], (Named<"SELP_B", held>.I $a, 1, 0)>;
    def : Rewrite<"sext", [r.VT], [i1], (Named<"SELP_B", held>.I $a, -1, 0)>;
    def : Rewrite<"trunc", [i1], [r.VT], (Named<"SETP_NE_S", held>.I (r.VT (Named<"AND_B", held>.I $a, 1)), 0)>;
  }
}

// A shift's count is always 32 bits wide.
multiclass Shift<SDNode node, string prefix, dag byte> {
  foreach r = [I8, I16, I32, I64] in {
    defvar shift = Named<prefix, !if(!eq(r, I8), I16, r)>.I;
    defvar count = !cond(!eq(r, I8): (i32 (CVT_U32_U8 $b)), !eq(r, I16): (i32 (CVT_U32_U16 $b)),
                         !eq(r, I64): (i32 (CVT_U32_U64 $b)), true: (i32 $b));
    defvar value = !if(!eq(r, I8), byte, (r.VT $a));
    def : Pat<(r.VT (node r.VT:$a, r.VT:$b)), (shift value, count)>;
    def : Pat<(r.VT (node r.VT:$a, ImmLeaf<untyped, 0, 63>:$b)), (shift value, $b)>;
  }
}
defm : Shift<shl, "SHL_B", (i8 $a)>;
defm : Shift<srl, "SHR_U", (i16 (CVT_U16_U8 $a))>;
defm : Shift<sra, "SHR_S", (i16 (CVT_S16_S8 $a))>;

// Bytes are computed in 16 bits, and extended first where the upper byte would matter.
foreach pair = [["add", "add.s16"], ["sub", "sub.s16"], ["mul", "mul.lo.s16"], ["and", "and.b16"], ["or", "or.b16"], ["xor", "xor.b16"]] in
  def : Selects<pair[0], [i8], [i8, i8], pair[1]>;
class Widened<string name, ValueType result, string mnemonic, string s>
    : Rewrite<name, [result], [i8, i8], (!cast<Instruction>(NameOf<mnemonic#"."#s#"16">.Name)
        (i16 (!if(!eq(s, "s"), CVT_S16_S8, CVT_U16_U8) $a)), (i16 (!if(!eq(s, "s"), CVT_S16_S8, CVT_U16_U8) $b)))>;
foreach name = ["eq", "ne"] in
  def : Widened<"icmp."#name, i1, "setp."#name, "s">;
foreach s = ["s", "u"] in {
  foreach name = ["div", "rem"] in
    def : Widened<s#name, i8, name, s>;
  foreach name = ["lt", "le", "gt", "ge"] in
    def : Widened<"icmp."#s#name, i1, "setp."#name, s>;

  defvar word = !if(!eq(s, "u"), "ui", "i");
  defm "" : Op<"mul.wide."#s#"32", OpMul, [I64], [I32, I32]>;
  defm "" : Op<"mul24.lo."#s#"32", OpMul, [I32], [I32, I32], ["llvm.nvvm.mul24."#word]>;
  foreach t = ["s", "u"] in
    defm "" : Op<"dp4a."#s#"32."#t#"32", OpFMA, [I32], [I32, I32, I32], ["llvm.nvvm.idp4a."#s#"."#t]>;
}
def : Pat<(i64 (mul (sext i32:$a), (sext i32:$b))), (MUL_WIDE_S32 $a, $b)>;
def : Pat<(i64 (mul (zext i32:$a), (zext i32:$b))), (MUL_WIDE_U32 $a, $b)>;

foreach r = [I32, I64] in {
  defm "" : Op<"clz.b"#r.Bits, OpArithmetic, [I32], [r]>;
  defm "" : Op<"popc.b"#r.Bits, OpArithmetic, [I32], [r]>;
  defm "" : Op<"brev.b"#r.Bits, OpArithmetic, [r], [r], ["llvm.bitreverse"]>;
}
def : Pat<(ctlz i32:$a), (CLZ_B32 $a)>;
def : Pat<(cttz i32:$a), (CLZ_B32 (BREV_B32 $a))>;
def : Pat<(ctpop i32:$a), (POPC_B32 $a)>;
def : Pat<(ctlz i64:$a), (CVT_U64_U32 (i32 (CLZ_B64 $a)))>;
def : Pat<(cttz i64:$a), (CVT_U64_U32 (i32 (CLZ_B64 (BREV_B64 $a))))>;
def : Pat<(ctpop i64:$a), (CVT_U64_U32 (i32 (POPC_B64 $a)))>;

foreach side = ["l", "r"] in {
  defm "" : Op<"shf."#side#".wrap.b32", OpShift, [I32], [I32, I32, I32], ["llvm.fsh"#side], "", "$d, $b, $a, $c">;
  defm "" : Op<"shf."#side#".clamp.b32", OpShift, [I32], [I32, I32, I32], ["llvm.nvvm.fsh"#side#".clamp"], "", "$d, $b, $a, $c">;
}
defm "" : Op<"prmt.b32", OpLogic, [I32], [I32, I32, I32], ["llvm.nvvm.prmt"]>;
defm "" : Op<"fns.b32", OpArithmetic, [I32], [I32, I32, I32], ["llvm.nvvm.fns"]>;
def : Pat<(bswap i32:$a), (PRMT_B32 $a, 0, 0x0123)>;
