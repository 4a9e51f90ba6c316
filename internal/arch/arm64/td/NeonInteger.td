// NEON's integer arithmetic on lanes of one width.

multiclass Same<int opcode, int u, string name, Operation op, list<Shape> shapes, SDPatternOperator node = Neon<name, 2>> {
  foreach s = shapes in
    def NAME#"_"#s.Name : Binary<[0x0E200400, s.Sized, u, !shl(opcode, 11)], name, s, s, Whole<s>>, Computes<op, s.VT>,
        Matches<(set s.Held:$Rd, (For<s, node>.Node s.Held:$Rn, s.Held:$Rm))>;
}
// The signed form and the unsigned one.
multiclass SameSigns<int opcode, string name, Operation op, list<Shape> shapes> {
  defm S#NAME : Same<opcode, 0, "s"#name, op, shapes>;
  defm U#NAME : Same<opcode, U, "u"#name, op, shapes>;
}
// `node` takes the old value and then the two inputs.
multiclass SameInto<int base, string name, Operation op, list<Shape> shapes, SDPatternOperator node> {
  foreach s = shapes in
    def NAME#"_"#s.Name : Binary<[base, s.Sized], name, s, s, Whole<s>, true>, Computes<op, s.VT>,
        Matches<(set s.Held:$Rd, (For<s, node>.Node s.Held:$old, s.Held:$Rn, s.Held:$Rm))>;
}
class Then<SDPatternOperator outer, SDPatternOperator inner>
    : PatFrag<(ops node:$old, node:$x, node:$y), (outer node:$old, (inner node:$x, node:$y))>;

defm HADD  : SameSigns<0, "hadd", OpAdd, BHS>;
defm QADD  : SameSigns<1, "qadd", OpAdd, AllIntegers>;
defm RHADD : SameSigns<2, "rhadd", OpAdd, BHS>;
defm HSUB  : SameSigns<4, "hsub", OpSub, BHS>;
defm QSUB  : SameSigns<5, "qsub", OpSub, AllIntegers>;
defm SHL   : SameSigns<8, "shl", OpShift, WithD>;
defm QSHL  : SameSigns<9, "qshl", OpShift, AllIntegers>;
defm RSHL  : SameSigns<10, "rshl", OpShift, WithD>;
defm QRSHL : SameSigns<11, "qrshl", OpShift, AllIntegers>;
defm MAX   : SameSigns<12, "max", OpMinMax, BHS>;
defm MIN   : SameSigns<13, "min", OpMinMax, BHS>;
defm ABD   : SameSigns<14, "abd", OpSub, BHS>;
defm MAXP  : SameSigns<20, "maxp", OpMinMax, BHS>;
defm MINP  : SameSigns<21, "minp", OpMinMax, BHS>;
defm CMGT  : Same<6, 0, "cmgt", OpCompare, WithD, null_frag>;
defm CMHI  : Same<6, U, "cmhi", OpCompare, WithD, null_frag>;
defm CMGE  : Same<7, 0, "cmge", OpCompare, WithD, null_frag>;
defm CMHS  : Same<7, U, "cmhs", OpCompare, WithD, null_frag>;
defm CMTST : Same<17, 0, "cmtst", OpCompare, WithD, null_frag>;
defm CMEQ  : Same<17, U, "cmeq", OpCompare, WithD, null_frag>;
defm ADD   : Same<16, 0, "add", OpAdd, WithD, add>;
defm SUB   : Same<16, U, "sub", OpSub, WithD, sub>;
defm MUL   : Same<19, 0, "mul", OpMul, BHS, mul>;
defm PMUL  : Same<19, U, "pmul", OpMul, Bytewise>;
defm ADDP  : Same<23, 0, "addp", OpAdd, BHSD>;
defvar Doubling = !listconcat(HS, [OneHalf, OneWord]);
defm SQDMULH  : Same<22, 0, "sqdmulh", OpMul, Doubling>;
defm SQRDMULH : Same<22, U, "sqrdmulh", OpMul, Doubling>;
defm SABA : SameInto<0x0E207C00, "saba", OpAdd, BHS, Then<add, Neon<"sabd", 2>>>;
defm UABA : SameInto<0x2E207C00, "uaba", OpAdd, BHS, Then<add, Neon<"uabd", 2>>>;
defm MLA  : SameInto<0x0E209400, "mla", OpFMA, BHS, Then<add, mul>>;
defm MLS  : SameInto<0x2E209400, "mls", OpFMA, BHS, Then<sub, mul>>;
defm SQRDMLAH : SameInto<0x2E008400, "sqrdmlah", OpFMA, Doubling, Neon<"sqrdmlah", 3>>, Needs<FeatureRDM>;
defm SQRDMLSH : SameInto<0x2E008C00, "sqrdmlsh", OpFMA, Doubling, Neon<"sqrdmlsh", 3>>, Needs<FeatureRDM>;

multiclass ByLane<int opcode, int u, string name, Operation op, list<Shape> shapes, bit accumulates = false> {
  foreach s = shapes in
    def NAME#"lane_"#s.Name : Binary<[0x0F000000, s.Sized, u, !shl(opcode, 12)], name, s, s, OneLane<s.Log>, accumulates>, Computes<op, s.VT>;
}
defm MUL : ByLane<8, 0, "mul", OpMul, HS>;
defm MLA : ByLane<0, U, "mla", OpFMA, HS, true>;
defm MLS : ByLane<4, U, "mls", OpFMA, HS, true>;
defm SQDMULH  : ByLane<12, 0, "sqdmulh", OpMul, Doubling>;
defm SQRDMULH : ByLane<13, 0, "sqrdmulh", OpMul, Doubling>;
defm SQRDMLAH : ByLane<13, U, "sqrdmlah", OpFMA, Doubling, true>, Needs<FeatureRDM>;
defm SQRDMLSH : ByLane<15, U, "sqrdmlsh", OpFMA, Doubling, true>, Needs<FeatureRDM>;

multiclass OneInput<int opcode, int u, string name, Operation op, list<Shape> shapes, SDPatternOperator node = Neon<name, 1>, string last = ""> {
  foreach s = shapes in
    def NAME#"_"#s.Name : Unary<[0x0E200800, s.Sized, u, !shl(opcode, 12)], name, s, s, last>, Computes<op, s.VT>,
        Matches<(set s.Held:$Rd, (For<s, node>.Node s.Held:$Rn))>;
}
defm CLS   : OneInput<4, 0, "cls", OpArithmetic, BHS>;
defm CLZ   : OneInput<4, U, "clz", OpArithmetic, BHS, ctlz>;
defm CNT   : OneInput<5, 0, "cnt", OpArithmetic, Bytewise, ctpop>;
defm RBIT  : OneInput<5, !or(U, 0x400000), "rbit", OpArithmetic, Bytewise, bitreverse>;
defm SQABS : OneInput<7, 0, "sqabs", OpArithmetic, AllIntegers>;
defm SQNEG : OneInput<7, U, "sqneg", OpSub, AllIntegers>;
defm CMGTz : OneInput<8, 0, "cmgt", OpCompare, WithD, null_frag, ", #0">;
defm CMGEz : OneInput<8, U, "cmge", OpCompare, WithD, null_frag, ", #0">;
defm CMEQz : OneInput<9, 0, "cmeq", OpCompare, WithD, null_frag, ", #0">;
defm CMLEz : OneInput<9, U, "cmle", OpCompare, WithD, null_frag, ", #0">;
defm CMLTz : OneInput<10, 0, "cmlt", OpCompare, WithD, null_frag, ", #0">;
defm ABS   : OneInput<11, 0, "abs", OpArithmetic, WithD>;
defm NEG   : OneInput<11, U, "neg", OpSub, WithD, ineg>;
defm URECPE  : OneInput<28, 0, "urecpe", OpArithmetic, [Words2, Words4]>;
defm URSQRTE : OneInput<28, U, "ursqrte", OpArithmetic, [Words2, Words4]>;
foreach u = [0, 1] in foreach s = AllIntegers in {
  defvar name = !if(u, "usqadd", "suqadd");
  def !toupper(name)#"_"#s.Name : UnaryInto<[0x0E203800, s.Sized, !mul(u, U)], name, s, s>, Computes<OpAdd, s.VT>,
      Matches<(set s.Held:$Rd, (Neon<name, 2> s.Held:$old, s.Held:$Rn))>;
}

//===--- Shifts by a constant ---===//

// The field's highest set bit gives the size of the elements, and the count lies below it.
class LeftCount<Shape s> : Number<Imm<!add(18, s.Log)#"-16">>;
class RightCount<Shape s> : Number<Imm<!add(18, s.Log)#"-16", "number", "reversed", 1, s.ElementBits>>;
class ShiftBits<Shape s, int opcode> { int Bits = !or(0x0F000400, s.Bits, !shl(0x80000, s.Log), !shl(opcode, 11)); }

multiclass ShiftBy<int opcode, int u, string name, bit left, bit accumulates = false, list<Shape> shapes = WithD> {
  foreach s = shapes in
    def NAME#"_"#s.Name : Binary<[ShiftBits<s, opcode>.Bits, u], name, s, s, !if(left, LeftCount<s>, RightCount<s>), accumulates>,
                          Computes<OpShift, s.VT>;
}
foreach u = [0, 1] in {
  defvar S = !toupper(Signs[u]);
  defm S#"SHR"   : ShiftBy<0, !mul(u, U), Signs[u]#"shr", false>;
  defm S#"SRA"   : ShiftBy<2, !mul(u, U), Signs[u]#"sra", false, true>;
  defm S#"RSHR"  : ShiftBy<4, !mul(u, U), Signs[u]#"rshr", false>;
  defm S#"RSRA"  : ShiftBy<6, !mul(u, U), Signs[u]#"rsra", false, true>;
  defm S#"QSHLi" : ShiftBy<14, !mul(u, U), Signs[u]#"qshl", true, false, AllIntegers>;
}
defm SRI : ShiftBy<8, U, "sri", false, true>;
defm SHL : ShiftBy<10, 0, "shl", true>;
defm SLI : ShiftBy<10, U, "sli", true, true>;
defm SQSHLU : ShiftBy<12, U, "sqshlu", true, false, AllIntegers>;

foreach s = AllIntegers in {
  defvar t = s.Held;
  defvar left = Within<0, !sub(s.ElementBits, 1)>;
  def : Pat<(t (Neon<"sqshlu", 2> t:$x, left:$n)), (Form<"SQSHLU", s>.I $x, $n)>;
  def : Pat<(t (Neon<"sqshl", 2> t:$x, left:$n)), (Form<"SQSHLi", s>.I $x, $n)>;
  def : Pat<(t (Neon<"uqshl", 2> t:$x, left:$n)), (Form<"UQSHLi", s>.I $x, $n)>;
}
foreach s = WithD in {
  defvar t = s.Held;
  def : Pat<(t (Neon<"vsli", 3> t:$old, t:$x, Within<0, !sub(s.ElementBits, 1)>:$n)), (Form<"SLI", s>.I $old, $x, $n)>;
  def : Pat<(t (Neon<"vsri", 3> t:$old, t:$x, Within<1, s.ElementBits>:$n)), (Form<"SRI", s>.I $old, $x, $n)>;
}

//===--- The IR's own operations ---===//

foreach s = BHSD in {
  defvar t = s.VT;
  defvar count = Within<1, !sub(s.ElementBits, 1)>;
  def : Pat<(shl t:$x, count:$n), (Form<"SHL", s>.I $x, $n)>;
  def : Pat<(shl t:$x, t:$n), (Form<"USHL", s>.I $x, $n)>;
  foreach u = [0, 1] in {
    defvar S = !toupper(Signs[u]);
    defvar right = !if(u, srl, sra);
    def : Pat<(right t:$x, count:$n), (Form<S#"SHR", s>.I $x, $n)>;
    def : Pat<(right t:$x, t:$n), (Form<S#"SHL", s>.I $x, (Form<"NEG", s>.I $n))>;
    def : Pat<(add t:$old, (right t:$x, count:$n)), (Form<S#"SRA", s>.I $old, $x, $n)>;
    def : Pat<(!if(u, uaddsat, saddsat) t:$x, t:$y), (Form<S#"QADD", s>.I $x, $y)>;
    def : Pat<(!if(u, usubsat, ssubsat) t:$x, t:$y), (Form<S#"QSUB", s>.I $x, $y)>;
    if !lt(s.Log, 3) then {
      def : Pat<(!if(u, umax, smax) t:$x, t:$y), (Form<S#"MAX", s>.I $x, $y)>;
      def : Pat<(!if(u, umin, smin) t:$x, t:$y), (Form<S#"MIN", s>.I $x, $y)>;
    }
  }
  def : Pat<(abs t:$x), (Form<"ABS", s>.I $x)>;
  if s.Log then {
    defvar bytes = BytesOf<t>.S;
    def : Pat<(bswap t:$x), (Form<"REV"#s.ElementBits, bytes>.I $x)>;
    def : Pat<(bitreverse t:$x), (Form<"RBIT", bytes>.I (Form<"REV"#s.ElementBits, bytes>.I $x))>;
  }
}

//===--- Across the lanes ---===//

defvar Across = [Bytes8, Bytes16, Halves4, Halves8, Words4];
def ADDP_d : Unary<[0x5EF1B800], "addp", OneDouble, Doubles2>, Computes<OpAdd, v2i64>, Gives<i64>;

class LowestLane<Shape s, bit signed, bit wide> {
  Instruction I = !cast<Instruction>(!if(!and(signed, !lt(s.Log, !if(wide, 3, 2))), !if(wide, "SMOVX_", "SMOVW_"), "UMOV_")#s.Letter);
}

foreach n = 0...4 in {
  defvar name = ["add", "smax", "umax", "smin", "umin"][n];
  defvar record = !toupper(name)#"V";
  defvar base = [0x1B000, 0xA000, 0x2000A000, 0x1A000, 0x2001A000][n];
  foreach s = Across in
    def record#"_"#s.Name : Unary<[0x0E300800, s.Sized, base], name#"v", Scalars[s.Log], s>, Computes<!if(n, OpMinMax, OpAdd), s.VT>, Gives<s.Element>;
  foreach s = BHS in {
    // The pairwise form stands in for two words, which the instruction lacks.
    defvar reduced = !if(!eq(s, Words2), (f64 (Form<!toupper(name)#"P", s>.I $x, $x)), (f64 (Form<record, !if(!eq(s, Words2), Words4, s)>.I $x)));
    def : Pat<(s.Element (Node<"llvm.vector.reduce."#name, 1> s.VT:$x)), (LowestLane<s, false, false>.I reduced, 0)>;
    foreach intrinsic = !if(n, [name#"v"], ["saddv", "uaddv"]) in
      def : Pat<(i32 (Neon<intrinsic, 1> s.VT:$x)), (LowestLane<s, !eq(!substr(intrinsic, 0, 1), "s"), false>.I reduced, 0)>;
  }
}
foreach node = [Node<"llvm.vector.reduce.add", 1>, Neon<"saddv", 1>, Neon<"uaddv", 1>] in
  def : Pat<(i64 (node v2i64:$x)), (FMOVXD (f64 (ADDP_d $x)))>;

def : Pat<(ctpop i32:$x), (FMOVWS (f32 (ADDV_8b (v8i8 (CNT_8b (f64 (FMOVSW $x)))))))>;
def : Pat<(ctpop i64:$x), (FMOVWS (f32 (ADDV_8b (v8i8 (CNT_8b (f64 (FMOVDX $x)))))))>;
