// Floating-point arithmetic and conversions.

// `suffix` ends a mnemonic, and `nvvm` the name of an intrinsic.
class Format<File file, string type, string nvvm, string flush = ""> {
  File R = file;
  string Flush = flush;
  string Suffix = flush#"."#type;
  string Type = type;
  string NVVM = flush#nvvm;
}
def Half    : Format<F16, "f16", "">;
def Brain   : Format<BF16, "bf16", "">;
def Single  : Format<F32, "f32", ".f">;
def Flushed : Format<F32, "f32", ".f", ".ftz">;
def Double  : Format<F64, "f64", ".d">;

defvar Roundings = [".rn", ".rz", ".rm", ".rp"];
class Nearest<string rounding, string name> { string Name = !if(!eq(rounding, ".rn"), name, ""); }

multiclass Arithmetic<Format f, list<string> roundings> {
  defvar r = f.R;
  foreach name = ["add", "sub", "mul"] in {
    defvar op = !cond(!eq(name, "add"): OpAdd, !eq(name, "sub"): OpSub, true: OpMul);
    // With no rounding named, ptxas may fuse the instruction with another.
    defm "" : Op<name#f.Suffix, op, [r], [r, r], [], "ptx.fusible.f"#name>;
    foreach m = roundings in
      defm "" : Op<name#m#f.Suffix, op, [r], [r, r], ["llvm.nvvm."#name#m#f.NVVM], Nearest<m, "f"#name>.Name>;
  }
  foreach m = roundings in
    defm "" : Op<"fma"#m#f.Suffix, OpFMA, [r], [r, r, r], ["llvm.nvvm.fma"#m#f.NVVM], Nearest<m, "llvm.fma">.Name>;
  foreach test = [["oeq", "eq"], ["one", "ne"], ["olt", "lt"], ["ole", "le"], ["ogt", "gt"], ["oge", "ge"], ["ord", "num"],
                  ["ueq", "equ"], ["une", "neu"], ["ult", "ltu"], ["ule", "leu"], ["ugt", "gtu"], ["uge", "geu"], ["uno", "nan"]] in
    defm "" : Op<"setp."#test[1]#f.Suffix, OpCompare, [Pred], [r, r], [], "fcmp."#test[0]>;
}
defm "" : Arithmetic<Half, [".rn"]>;
let Predicates = [SM90] in defm "" : Arithmetic<Brain, [".rn"]>;

foreach f = [Single, Flushed, Double] in {
  defvar r = f.R;
  defm "" : Arithmetic<f, Roundings>;
  foreach m = Roundings in {
    defm "" : Op<"div"#m#f.Suffix, OpDiv, [r], [r, r], ["llvm.nvvm.div"#m#f.NVVM], Nearest<m, "fdiv">.Name>;
    defm "" : Op<"rcp"#m#f.Suffix, OpDiv, [r], [r], ["llvm.nvvm.rcp"#m#f.NVVM], Nearest<m, "ptx.reciprocal">.Name>;
    defm "" : Op<"sqrt"#m#f.Suffix, OpSqrt, [r], [r], ["llvm.nvvm.sqrt"#m#f.NVVM], Nearest<m, "llvm.sqrt">.Name>;
  }
  defm "" : Op<"neg"#f.Suffix, OpLogic, [r], [r], [], "fneg">;
  defm "" : Op<"abs"#f.Suffix, OpLogic, [r], [r], ["llvm.nvvm.fabs"#f.Flush], "llvm.fabs">;
  foreach name = ["min", "max"] in
    defm "" : Op<name#f.Suffix, OpMinMax, [r], [r, r], ["llvm.nvvm.f"#name#f.NVVM], "llvm."#name#"num">;
  foreach way = [["rmi", "floor", "floor"], ["rpi", "ceil", "ceil"], ["rzi", "trunc", "trunc"], ["rni", "round", "rint"]] in
    defm "" : Op<"cvt."#way[0]#f.Suffix#"."#f.Type, OpConvert, [r], [r], ["llvm.nvvm."#way[1]#f.NVVM], "llvm."#way[2]>;
  defm "" : Op<"cvt"#f.Flush#".sat."#f.Type#"."#f.Type, OpConvert, [r], [r], ["llvm.nvvm.saturate"#f.NVVM]>;
  defm "" : Op<"rsqrt.approx"#f.Suffix, OpArithmetic, [r], [r], ["llvm.nvvm.rsqrt.approx"#f.NVVM]>;
}

foreach f = [Single, Double] in {
  defm "" : Op<"copysign"#f.Suffix, OpLogic, [f.R], [f.R, f.R], ["llvm.copysign"], "", "$d, $b, $a">;
  foreach name = ["llvm.nearbyint", "llvm.roundeven"] in
    def : Selects<name, [f.R.VT], [f.R.VT], "cvt.rni"#f.Suffix#f.Suffix>;
}
def : Selects<"llvm.nvvm.sqrt.f", [f32], [f32], "sqrt.rn.f32">;
foreach way = [["llvm.nearbyint", "cvt.rni.ftz.f32.f32"], ["llvm.roundeven", "cvt.rni.ftz.f32.f32"], ["llvm.nvvm.sqrt.f", "sqrt.rn.ftz.f32"]] in
  def : Selects<way[0], [f32], [f32], way[1]>, Requires<[Flushes]> { let AddedComplexity = 1; }

foreach f = [Single, Flushed] in {
  defm "" : Op<"div.approx"#f.Suffix, OpDiv, [F32], [F32, F32], ["llvm.nvvm.div.approx"#f.NVVM]>;
  defm "" : Op<"div.full"#f.Suffix, OpDiv, [F32], [F32, F32], ["llvm.nvvm.div.full"#f.Flush], "ptx.approximate.fdiv">;
  defm "" : Op<"sqrt.approx"#f.Suffix, OpSqrt, [F32], [F32], ["llvm.nvvm.sqrt.approx"#f.NVVM]>;
  defm "" : Op<"ex2.approx"#f.Suffix, OpArithmetic, [F32], [F32], ["llvm.nvvm.ex2.approx"#f.Flush]>;
  foreach name = ["sin", "cos", "lg2"] in
    defm "" : Op<name#".approx"#f.Suffix, OpArithmetic, [F32], [F32], ["llvm.nvvm."#name#".approx"#f.NVVM]>;
}
defm "" : Op<"rcp.approx.ftz.f32", OpDiv, [F32], [F32], ["llvm.nvvm.rcp.approx.ftz.f"]>;
defm "" : Op<"rcp.approx.ftz.f64", OpDiv, [F64], [F64], ["llvm.nvvm.rcp.approx.ftz.d"]>;
defm "" : Op<"rsqrt.approx.ftz.f64", OpArithmetic, [F64], [F64], ["llvm.nvvm.rsqrt.approx.ftz.d"]>;
let Predicates = [PTX70] in {
  defm "" : Op<"tanh.approx.f32", OpArithmetic, [F32], [F32], ["llvm.nvvm.tanh.approx"]>;
  defm "" : Op<"ex2.approx.f16", OpArithmetic, [F16], [F16], ["llvm.nvvm.ex2.approx"]>;
}
let Predicates = [SM80] in
  foreach name = ["min", "max"] in {
    defm "" : Op<name#".NaN.f32", OpMinMax, [F32], [F32, F32], ["llvm."#name#"imum", "llvm.nvvm.f"#name#".nan.f"]>;
    defm "" : Op<name#".ftz.NaN.f32", OpMinMax, [F32], [F32, F32], ["llvm.nvvm.f"#name#".ftz.nan.f"]>;
    foreach f = [Half, Brain] in
      defm "" : Op<name#f.Suffix, OpMinMax, [f.R], [f.R, f.R], ["llvm."#name#"num", "llvm.nvvm.f"#name]>;
  }
foreach name = ["min", "max"] in
  def : Selects<"llvm."#name#"imum", [f32], [f32, f32], name#".ftz.NaN.f32">, Requires<[SM80, Flushes]> { let AddedComplexity = 1; }

//===--- Conversions ---===//

// `letter` stands for the format in the names of the intrinsics.
multiclass WithIntegers<Format f, string letter, list<string> roundings> {
  foreach r = [I32, I64] in
    foreach s = ["s", "u"] in {
      defvar c = !if(!eq(s, "u"), "u", "")#!if(!eq(r, I32), "i", "ll");
      foreach m = roundings in {
        defm "" : Op<"cvt"#m#"i"#f.Flush#"."#s#r.Bits#"."#f.Type, OpConvert, [r], [f.R],
                     !if(!empty(letter), []<string>, ["llvm.nvvm."#letter#"2"#c#m#f.Flush]), !if(!eq(m, ".rz"), "fpto"#s#"i", "")>;
        if !empty(f.Flush) then
          defm "" : Op<"cvt"#m#f.Suffix#"."#s#r.Bits, OpConvert, [f.R], [r],
                       !if(!empty(letter), []<string>, ["llvm.nvvm."#c#"2"#letter#m]), Nearest<m, s#"itofp">.Name>;
      }
    }
}
defm "" : WithIntegers<Single, "f", Roundings>;
defm "" : WithIntegers<Flushed, "f", Roundings>;
defm "" : WithIntegers<Double, "d", Roundings>;
defm "" : WithIntegers<Half, "", [".rn", ".rz"]>;
let Predicates = [SM90] in {
  defm "" : WithIntegers<Brain, "", [".rn", ".rz"]>;
  defm "" : Op<"cvt.rn.bf16.f64", OpConvert, [BF16], [F64], ["fptrunc"]>;
}
let Predicates = [SM80] in {
  foreach m = [".rn", ".rz"] in
    defm "" : Op<"cvt"#m#".bf16.f32", OpConvert, [BF16], [F32], ["llvm.nvvm.f2bf16"#m], Nearest<m, "fptrunc">.Name>;
  defm "" : Op<"cvt.rna.tf32.f32", OpConvert, [I32], [F32], ["llvm.nvvm.f2tf32.rna"]>;
}
foreach flush = ["", ".ftz"] in {
  foreach m = Roundings in
    defm "" : Op<"cvt"#m#flush#".f32.f64", OpConvert, [F32], [F64], ["llvm.nvvm.d2f"#m#flush], Nearest<m, "fptrunc">.Name>;
  defm "" : Op<"cvt"#flush#".f64.f32", OpConvert, [F64], [F32], [], "fpext">;
  defm "" : Op<"cvt.rn"#flush#".f16.f32", OpConvert, [F16], [F32], [], "fptrunc">;
  def : Selects<"llvm.nvvm.f2h.rn"#flush, [i16], [f32], "cvt.rn"#flush#".f16.f32">;
}
defm "" : Op<"cvt.rn.f16.f64", OpConvert, [F16], [F64], ["fptrunc"]>;
defm "" : Op<"cvt.f32.f16", OpConvert, [F32], [F16], ["fpext"]>;
defm "" : Op<"cvt.f64.f16", OpConvert, [F64], [F16], ["fpext"]>;

def PACK : Guarded<"mov.b64 $d, \\{$a, $b\\}", (outs I64:$d), (ins I32:$a, I32:$b)>, Moves;
def : Rewrite<"llvm.nvvm.lohi", [f64], [i32, i32], (PACK $a, $b)>;
def : Rewrite<"llvm.nvvm.d2i.lo", [i32], [f64], (CVT_U32_U64 $a)>;
def : Rewrite<"llvm.nvvm.d2i.hi", [i32], [f64], (CVT_U32_U64 (i64 (SHR_U64 $a, 32)))>;
