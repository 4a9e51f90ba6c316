// The shapes of NEON's operands, and the forms that most of its instructions take.

// A Shape is an arrangement, such as 4s, or a scalar in a vector register, such as s.
class Shape<ValueType element, int size> {
  int Log = !logtwo(!div(element.Size, 8));
  int ElementBits = element.Size;
  bit IsScalar = !eq(size, 0);
  int Lanes = !if(IsScalar, 1, !div(size, element.Size));
  string Letter = !cast<string>(["b", "h", "s", "d"][Log]);
  string Name = !if(IsScalar, "", !cast<string>(Lanes))#Letter;
  string Suffix = !if(IsScalar, "", "."#Name);
  int Q = !if(!eq(size, 64), 0, 0x40000000);
  int Bits = !or(Q, !if(IsScalar, 0x10000000, 0));
  int Sized = !or(Bits, !shl(Log, 22));
  RegisterClass RC = !cast<RegisterClass>(!if(IsScalar, "FPR"#element.Size, "VPR"#size));
  ValueType Element = element;
  ValueType VT = !if(!eq(Lanes, 1), element, !cast<ValueType>("v"#Lanes#!cast<string>(element)));
  // The type in patterns. Lowering moves a scalar integer to a vector register, and then calls it a float.
  ValueType Held = !if(!eq(Lanes, 1), !cast<ValueType>([i8, f16, f32, f64][Log]), VT);
  list<Predicate> Needs = !if(!eq(element, f16), [HasFP16], []);
}

def Bytes8   : Shape<i8, 64>;
def Bytes16  : Shape<i8, 128>;
def Halves4  : Shape<i16, 64>;
def Halves8  : Shape<i16, 128>;
def Words2   : Shape<i32, 64>;
def Words4   : Shape<i32, 128>;
def Doubles1 : Shape<i64, 64>;
def Doubles2 : Shape<i64, 128>;
def OneByte   : Shape<i8, 0>;
def OneHalf   : Shape<i16, 0>;
def OneWord   : Shape<i32, 0>;
def OneDouble : Shape<i64, 0>;
def F16x4 : Shape<f16, 64>;
def F16x8 : Shape<f16, 128>;
def F32x2 : Shape<f32, 64>;
def F32x4 : Shape<f32, 128>;
def F64x2 : Shape<f64, 128>;
def F16x1 : Shape<f16, 0>;
def F32x1 : Shape<f32, 0>;
def F64x1 : Shape<f64, 0>;

// The forms of an instruction are defined in this order, which lowering counts on.
defvar Bytewise = [Bytes8, Bytes16];
defvar HS = [Halves4, Halves8, Words2, Words4];
defvar BHS = !listconcat(Bytewise, HS);
defvar BHSD = !listconcat(BHS, [Doubles2]);
defvar WithD = !listconcat(BHSD, [OneDouble]);
defvar Scalars = [OneByte, OneHalf, OneWord, OneDouble];
defvar AllIntegers = !listconcat(BHSD, Scalars);
defvar Floats = [F16x4, F16x8, F32x2, F32x4, F64x2];
defvar FloatScalars = [F16x1, F32x1, F64x1];
defvar AllFloats = !listconcat(Floats, FloatScalars);
defvar Narrow = [Bytes8, Halves4, Words2];
defvar Full = [Bytes16, Halves8, Words4, Doubles2];

// The integer shape with the lanes of a float one.
class AsIntegers<Shape s> {
  Shape S = !if(s.IsScalar, Scalars[s.Log], !if(s.Q, Full[s.Log], Narrow[!if(!eq(s.Log, 3), 0, s.Log)]));
}
// The shape with elements twice as wide.
class Widened<Shape s> { Shape S = !if(s.IsScalar, Scalars, Full)[!add(s.Log, 1)]; }

// Only intrinsics apply to a scalar in a vector register.
class For<Shape s, SDPatternOperator node> {
  SDPatternOperator Node = !if(!and(s.IsScalar, !not(!isa<Intrinsic>(node))), null_frag, node);
}
class Form<string name, Shape s> { Instruction I = !cast<Instruction>(name#"_"#s.Name); }

class Unary<list<int> base, string name, Shape to, Shape from, string last = "">
    : A64<base, (outs to.RC:$Rd), (ins from.RC:$Rn), name#"\t$Rd"#to.Suffix#", $Rn"#from.Suffix#last>;
class UnaryInto<list<int> base, string name, Shape to, Shape from>
    : A64<base, (outs to.RC:$Rd), (ins to.RC:$old, from.RC:$Rn), name#"\t$Rd"#to.Suffix#", $Rn"#from.Suffix>, Accumulates;

// The last input is a register, a lane of one or an immediate.
class Last<dag operands, string text> { dag Operands = operands; string Text = text; }
class Whole<Shape s> : Last<(ins s.RC:$Rm), "$Rm"#s.Suffix>;
class OneLane<int log, string group = "", bit low = !eq(log, 1)>
    : Last<(ins !if(low, VPR128Low, VPR128):$Rm, Lane<!cast<string>(["", "11,21-20", "11,21", "11"][log])>:$lane),
           "$Rm."#!if(!empty(group), !cast<string>(["b", "h", "s", "d"][log]), group)#"[$lane]">;
class Number<Imm kind> : Last<(ins kind:$imm), "$imm">;

class Binary<list<int> base, string name, Shape to, Shape from, Last last, bit accumulates = false>
    : A64<base, (outs to.RC:$Rd), !con(!if(accumulates, (ins to.RC:$old), (ins)), (ins from.RC:$Rn), last.Operands),
          name#"\t$Rd"#to.Suffix#", $Rn"#from.Suffix#", "#last.Text> {
  let Constraints = !if(accumulates, "$old = $Rd", "");
}

defvar U = 0x20000000; // the bit that tells unsigned forms from signed, and others from their twins

class Either<SDPatternOperator a, SDPatternOperator b>
    : PatFrags<(ops node:$x, node:$y), [(a node:$x, node:$y), (b node:$x, node:$y)]>;
