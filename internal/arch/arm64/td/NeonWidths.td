// NEON's integer instructions whose results are wider or narrower than their inputs.
//
// The narrow side of a form whose name ends in 2 is the upper half of its register.

class Halved<string name, Shape narrow> { string Name = name#!if(!and(!ne(narrow.Q, 0), !not(narrow.IsScalar)), "2", ""); }
class Lower<Shape s> { bit Is = !or(s.IsScalar, !eq(s.Q, 0)); }
class IfLower<Shape s, SDPatternOperator node> { SDPatternOperator Node = !if(Lower<s>.Is, For<s, node>.Node, null_frag); }
class Extended<SDPatternOperator op, SDNode extend, bit both = true>
    : PatFrag<(ops node:$x, node:$y), !if(both, (op (extend node:$x), (extend node:$y)), (op node:$x, (extend node:$y)))>;

multiclass Long<int opcode, int u, string name, Operation op, SDPatternOperator node, list<Shape> shapes = BHS> {
  foreach s = shapes in {
    defvar wide = Widened<s>.S;
    def NAME#"_"#s.Name : Binary<[0x0E200000, s.Sized, u, !shl(opcode, 12)], Halved<name, s>.Name, wide, s, Whole<s>>,
        Computes<op, wide.VT>, Matches<(set wide.Held:$Rd, (IfLower<s, node>.Node s.Held:$Rn, s.Held:$Rm))> {
      let OperandTypes = (types s.VT:$Rn, s.VT:$Rm);
    }
  }
}
multiclass LongInto<int opcode, int u, string name, Operation op, SDPatternOperator outer, SDPatternOperator inner, list<Shape> shapes = BHS> {
  foreach s = shapes in {
    defvar wide = Widened<s>.S;
    def NAME#"_"#s.Name : Binary<[0x0E200000, s.Sized, u, !shl(opcode, 12)], Halved<name, s>.Name, wide, s, Whole<s>, true>,
        Computes<op, wide.VT>,
        Matches<(set wide.Held:$Rd, (!if(s.IsScalar, null_frag, IfLower<s, outer>.Node) wide.Held:$old, (wide.Held (inner s.Held:$Rn, s.Held:$Rm))))> {
      let OperandTypes = (types s.VT:$Rn, s.VT:$Rm);
    }
  }
}
multiclass Wide<int opcode, int u, string name, Operation op, SDPatternOperator node> {
  foreach s = BHS in {
    defvar wide = Widened<s>.S;
    def NAME#"_"#s.Name : Binary<[0x0E200000, s.Sized, u, !shl(opcode, 12)], Halved<name, s>.Name, wide, wide, Whole<s>>,
        Computes<op, wide.VT>, Matches<(set wide.VT:$Rd, (IfLower<s, node>.Node wide.VT:$Rn, s.VT:$Rm))> {
      let OperandTypes = (types s.VT:$Rm);
    }
  }
}
multiclass LongByLane<int opcode, int u, string name, Operation op, bit accumulates, list<Shape> shapes = HS> {
  foreach s = shapes in
    def NAME#"lane_"#s.Name : Binary<[0x0F000000, s.Sized, u, !shl(opcode, 12)], Halved<name, s>.Name, Widened<s>.S, s, OneLane<s.Log>, accumulates>,
        Computes<op, Widened<s>.S.VT> { let OperandTypes = (types s.VT:$Rn, s.VT:$Rm); }
}

foreach u = [0, 1] in {
  defvar sign = Signs[u];
  defvar S = !toupper(sign);
  defvar unsigned = !mul(u, U);
  defvar extend = !if(u, zext, sext);
  defvar product = Either<Neon<sign#"mull", 2>, Extended<mul, extend>>;
  defm S#"ADDL" : Long<0, unsigned, sign#"addl", OpAdd, Extended<add, extend>>;
  defm S#"SUBL" : Long<2, unsigned, sign#"subl", OpSub, Extended<sub, extend>>;
  defm S#"ADDW" : Wide<1, unsigned, sign#"addw", OpAdd, Extended<add, extend, false>>;
  defm S#"SUBW" : Wide<3, unsigned, sign#"subw", OpSub, Extended<sub, extend, false>>;
  defm S#"ABDL" : Long<7, unsigned, sign#"abdl", OpSub, PatFrag<(ops node:$x, node:$y), (abs (sub (extend node:$x), (extend node:$y)))>>;
  defm S#"ABAL" : LongInto<5, unsigned, sign#"abal", OpAdd, add, PatFrag<(ops node:$x, node:$y), (abs (sub (extend node:$x), (extend node:$y)))>>;
  defm S#"MULL" : Long<12, unsigned, sign#"mull", OpMul, product>, LongByLane<10, unsigned, sign#"mull", OpMul, false>;
  defm S#"MLAL" : LongInto<8, unsigned, sign#"mlal", OpFMA, add, product>, LongByLane<2, unsigned, sign#"mlal", OpFMA, true>;
  defm S#"MLSL" : LongInto<10, unsigned, sign#"mlsl", OpFMA, sub, product>, LongByLane<6, unsigned, sign#"mlsl", OpFMA, true>;

  foreach s = BHS in
    def S#"SHLL_"#s.Name : Binary<[ShiftBits<s, 20>.Bits, unsigned], Halved<sign#"shll", s>.Name, Widened<s>.S, s, LeftCount<s>>,
                           Computes<OpExtend, s.VT>, Gives<Widened<s>.S.VT>;
  foreach s = BHS in
    def S#"XTL_"#s.Name : Unary<[ShiftBits<s, 20>.Bits, unsigned], Halved<sign#"xtl", s>.Name, Widened<s>.S, s>, CodeGenOnly,
        Computes<OpExtend, s.VT>, Gives<Widened<s>.S.VT>, Matches<(set Widened<s>.S.VT:$Rd, (IfLower<s, extend>.Node s.VT:$Rn))>;
  foreach s = Narrow in {
    defvar wide = Widened<s>.S.VT;
    def : Pat<(shl (wide (extend s.VT:$x)), Within<1, !sub(s.ElementBits, 1)>:$n), (Form<S#"SHLL", s>.I $x, $n)>;
    def : Pat<(wide (zext (s.VT (Neon<sign#"abd", 2> s.VT:$x, s.VT:$y)))), (Form<S#"ABDL", s>.I $x, $y)>;
  }

  // Sums of neighbours, and of all the lanes.
  foreach s = BHS in {
    defvar to = !if(s.Q, Full, [Bytes8, Halves4, Words2, Doubles1])[!add(s.Log, 1)];
    defvar pairs = Neon<sign#"addlp", 1>;
    def S#"ADDLP_"#s.Name : Unary<[0x0E202800, s.Sized, unsigned], sign#"addlp", to, s>, Computes<OpAdd, s.VT>, Gives<to.VT>,
        Matches<(set to.Held:$Rd, (pairs s.VT:$Rn))>;
    def S#"ADALP_"#s.Name : UnaryInto<[0x0E206800, s.Sized, unsigned], sign#"adalp", to, s>, Computes<OpAdd, s.VT>, Gives<to.VT>,
        Matches<(set to.Held:$Rd, (!if(!eq(to.Lanes, 1), null_frag, add) to.Held:$old, (to.Held (pairs s.VT:$Rn))))>;
  }
  foreach s = Across in {
    defvar wide = Scalars[!add(s.Log, 1)];
    def S#"ADDLV_"#s.Name : Unary<[0x0E303800, s.Sized, unsigned], sign#"addlv", wide, s>, Computes<OpAdd, s.VT>, Gives<wide.VT>;
    def : Pat<(!if(!eq(s.Log, 2), i64, i32) (Neon<sign#"addlv", 1> s.VT:$x)), (LowestLane<wide, !not(u), false>.I (f64 (Form<S#"ADDLV", s>.I $x)), 0)>;
  }
  def : Pat<(i64 (Neon<sign#"addlv", 1> v2i32:$x)), (FMOVXD (f64 (Form<S#"ADDLP", Words2>.I $x)))>;
}

defm SQDMULL : Long<13, 0, "sqdmull", OpMul, Neon<"sqdmull", 2>, Doubling>, LongByLane<11, 0, "sqdmull", OpMul, false, Doubling>;
defm SQDMLAL : LongInto<9, 0, "sqdmlal", OpFMA, Neon<"sqadd", 2>, Neon<"sqdmull", 2>, Doubling>, LongByLane<3, 0, "sqdmlal", OpFMA, true, Doubling>;
defm SQDMLSL : LongInto<11, 0, "sqdmlsl", OpFMA, Neon<"sqsub", 2>, Neon<"sqdmull", 2>, Doubling>, LongByLane<7, 0, "sqdmlsl", OpFMA, true, Doubling>;
def : Pat<(f64 (Neon<"sqdmulls.scalar", 2> f32:$x, f32:$y)), (SQDMULL_s $x, $y)>;
defm PMULL : Long<14, 0, "pmull", OpMul, Neon<"pmull", 2>, Bytewise>;
foreach s = BHS in
  def SHLL_#s.Name : Unary<[0x2E213800, s.Sized], Halved<"shll", s>.Name, Widened<s>.S, s, ", #"#s.ElementBits>,
                     Computes<OpExtend, s.VT>, Gives<Widened<s>.S.VT>;

//===--- Narrowing ---===//

defvar Saturating = !listconcat(BHS, [OneByte, OneHalf, OneWord]);

multiclass Narrowing<int opcode, int u, string name, list<Shape> shapes, SDPatternOperator node = Neon<name, 1>> {
  foreach s = shapes in {
    defvar wide = Widened<s>.S;
    defvar base = [0x0E200800, s.Sized, u, !shl(opcode, 12)];
    if Lower<s>.Is then
      def NAME#"_"#s.Name : Unary<base, name, s, wide>, Converts<wide.VT, s.VT>,
          Matches<(set s.Held:$Rd, (!if(s.IsScalar, Neon<"scalar."#name, 1>, node) wide.Held:$Rn))>;
    else
      def NAME#"_"#s.Name : UnaryInto<base, name#"2", s, wide>, Converts<wide.VT, s.VT>;
  }
}
defm XTN    : Narrowing<18, 0, "xtn", BHS, trunc>;
defm SQXTUN : Narrowing<18, U, "sqxtun", Saturating>;
defm SQXTN  : Narrowing<20, 0, "sqxtn", Saturating>;
defm UQXTN  : Narrowing<20, U, "uqxtn", Saturating>;

multiclass HighHalves<int opcode, int u, string name, Operation op> {
  foreach s = BHS in {
    defvar wide = Widened<s>.S;
    def NAME#"_"#s.Name : Binary<[0x0E200000, s.Sized, u, !shl(opcode, 12)], Halved<name, s>.Name, s, wide, Whole<wide>, !ne(s.Q, 0)>,
        Computes<op, wide.VT>, Gives<s.VT>, Matches<(set s.VT:$Rd, (IfLower<s, Neon<name, 2>>.Node wide.VT:$Rn, wide.VT:$Rm))>;
  }
}
defm ADDHN  : HighHalves<4, 0, "addhn", OpAdd>;
defm RADDHN : HighHalves<4, U, "raddhn", OpAdd>;
defm SUBHN  : HighHalves<6, 0, "subhn", OpSub>;
defm RSUBHN : HighHalves<6, U, "rsubhn", OpSub>;

multiclass NarrowingShift<int opcode, int u, string name, list<Shape> shapes = Saturating, SDPatternOperator node = Neon<name, 2>> {
  foreach s = shapes in {
    defvar wide = Widened<s>.S;
    def NAME#"_"#s.Name : Binary<[ShiftBits<s, opcode>.Bits, u], Halved<name, s>.Name, s, wide, RightCount<s>, !not(Lower<s>.Is)>,
        Computes<OpShift, wide.VT>, Gives<s.VT>,
        Matches<(set s.Held:$Rd, (IfLower<s, node>.Node wide.Held:$Rn, Within<1, s.ElementBits>:$imm))>;
  }
}
defm SHRN     : NarrowingShift<16, 0, "shrn", BHS, PatFrags<(ops node:$x, node:$n), [(trunc (srl node:$x, node:$n)), (trunc (sra node:$x, node:$n))]>>;
defm RSHRN    : NarrowingShift<17, 0, "rshrn", BHS>;
defm SQSHRUN  : NarrowingShift<16, U, "sqshrun">;
defm SQRSHRUN : NarrowingShift<17, U, "sqrshrun">;
defm SQSHRN   : NarrowingShift<18, 0, "sqshrn">;
defm UQSHRN   : NarrowingShift<18, U, "uqshrn">;
defm SQRSHRN  : NarrowingShift<19, 0, "sqrshrn">;
defm UQRSHRN  : NarrowingShift<19, U, "uqrshrn">;

//===--- Dot products and matrices ---===//

class Products3<list<int> base, string name, Shape to, Shape from, ValueType source = from.VT, string intrinsic = name>
    : Binary<!listconcat(base, [to.Q]), name, to, from, Whole<from>, true>, Computes<OpFMA, source>, Gives<to.VT>,
      Matches<(set to.VT:$Rd, (Neon<intrinsic, 3> to.VT:$old, source:$Rn, source:$Rm))>;
class GroupProducts<int base, string name, Shape to, Shape from, string group, ValueType source = from.VT>
    : Binary<[base, to.Q], name, to, from, OneLane<2, group>, true>, Computes<OpFMA, source>, Gives<to.VT>;

foreach q = [0, 1] in {
  defvar to = [Words2, Words4][q];
  defvar from = Bytewise[q];
  let Predicates = [Predicate<[FeatureDotProd]>] in {
    def SDOT_#to.Name : Products3<[0x0E809400], "sdot", to, from>;
    def UDOT_#to.Name : Products3<[0x2E809400], "udot", to, from>;
    def SDOTlane_#to.Name : GroupProducts<0x0F80E000, "sdot", to, from, "4b">;
    def UDOTlane_#to.Name : GroupProducts<0x2F80E000, "udot", to, from, "4b">;
  }
  let Predicates = [Predicate<[FeatureI8MM]>] in {
    def USDOT_#to.Name : Products3<[0x0E809C00], "usdot", to, from>;
    def USDOTlane_#to.Name : GroupProducts<0x0F80F000, "usdot", to, from, "4b">;
    def SUDOTlane_#to.Name : GroupProducts<0x0F00F000, "sudot", to, from, "4b">;
  }
}
let Predicates = [Predicate<[FeatureI8MM]>] in {
  def SMMLA  : Products3<[0x0E80A400], "smmla", Words4, Bytes16>;
  def UMMLA  : Products3<[0x2E80A400], "ummla", Words4, Bytes16>;
  def USMMLA : Products3<[0x0E80AC00], "usmmla", Words4, Bytes16>;
}

// The bits of wider lanes are counted by bytes.
foreach s = !listconcat(HS, [Doubles2]) in {
  defvar narrower = !if(s.Q, Full, Narrow);
  defvar halves = (Form<"UADDLP", narrower[0]>.I (Form<"CNT", narrower[0]>.I $x));
  defvar words = (Form<"UADDLP", narrower[1]>.I halves);
  def : Pat<(ctpop s.VT:$x), !cond(!eq(s.Log, 1): halves, !eq(s.Log, 2): words, true: (UADDLP_4s words))>;
}
