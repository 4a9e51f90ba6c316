// Selection patterns for scalar floats in the vector registers.

def X86ucomi : SDNode<"x86.ucomi", SDTCompare>;
def X86smin  : SDNode<"x86.smin", SDTFPBinOp>; // the second operand, unless the first is less
def X86smax  : SDNode<"x86.smax", SDTFPBinOp>;
def X86fmask : SDNode<"x86.fmask", SDTypeProfile<1, 3, [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>]>>;
// Logic never takes a scalar from memory, since it would read a whole vector.
foreach name = ["and", "andn", "or", "xor"] in
  def X86f#name : SDNode<"x86.f"#name, SDTFPBinOp>;

class Encoded<ScalarEncoding e, string name> { Instruction I = !cast<Instruction>(e.Name#name); }

multiclass FloatBinaryPatterns<SDNode node, ScalarEncoding e, ScalarPrecision p, string family> {
  def : Pat<(node p.RC:$x, p.RC:$y), (Encoded<e, family#p.Name#"rr">.I p.RC:$x, p.RC:$y)>;
  def : Pat<(node p.RC:$x, (p.VT (load addr:$p))), (Encoded<e, family#p.Name#"rm">.I p.RC:$x, addr:$p)>;
}

// The VEX form of a unary instruction takes its upper lanes from one more register.
multiclass FloatUnaryPattern<ScalarEncoding e, dag source, string name, dag inputs> {
  defvar result = Encoded<e, name>.I;
  def : Pat<source, !con(!if(e.IsVEX, (result IMPLICIT_DEF), (result)), !setdagop(inputs, result))>;
}

multiclass ToFloatPatterns<SDNode node, ScalarEncoding e, ValueType to, ValueType from, string name> {
  defm : FloatUnaryPattern<e, (to (node from:$x)), name#"rr", (ins from:$x)>;
  defm : FloatUnaryPattern<e, (to (node (from (load addr:$p)))), name#"rm", (ins addr:$p)>;
}

multiclass RoundingPattern<SDNode node, ScalarEncoding e, ScalarPrecision p, int mode> {
  defm : FloatUnaryPattern<e, (node p.RC:$x), "ROUND"#p.Name#"ri", (ins p.RC:$x, mode)>;
}

foreach e = [ScalarSSE, ScalarVEX] in {
  foreach p = [ScalarSingle, ScalarDouble] in {
    def : Pat<(p.VT (load addr:$p)), (Encoded<e, "MOV"#p.Name#"rm">.I addr:$p)>;
    def : Pat<(store p.RC:$x, addr:$p), (Encoded<e, "MOV"#p.Name#"mr">.I addr:$p, p.RC:$x)>;

    defm : FloatBinaryPatterns<fadd, e, p, "ADD">;
    defm : FloatBinaryPatterns<fsub, e, p, "SUB">;
    defm : FloatBinaryPatterns<fmul, e, p, "MUL">;
    defm : FloatBinaryPatterns<fdiv, e, p, "DIV">;
    defm : FloatBinaryPatterns<X86smin, e, p, "MIN">;
    defm : FloatBinaryPatterns<X86smax, e, p, "MAX">;
    defm : FloatBinaryPatterns<X86ucomi, e, p, "UCOMI">;
    def : Pat<(X86fmask p.RC:$x, p.RC:$y, imm:$test), (Encoded<e, "CMP"#p.Name#"rri">.I p.RC:$x, p.RC:$y, imm:$test)>;
    foreach name = ["and", "andn", "or", "xor"] in
      def : Pat<(!cast<SDNode>("X86f"#name) p.RC:$x, p.RC:$y), (Encoded<e, !toupper(name)#"PSrr">.I p.RC:$x, p.RC:$y)>;

    defm : FloatUnaryPattern<e, (fsqrt p.RC:$x), "SQRT"#p.Name#"r", (ins p.RC:$x)>;
    // Bit 3 of the mode silences the inexact exception, and 4 is the current mode.
    defm : RoundingPattern<froundeven, e, p, 8>;
    defm : RoundingPattern<ffloor, e, p, 9>;
    defm : RoundingPattern<fceil, e, p, 10>;
    defm : RoundingPattern<ftrunc, e, p, 11>;
    defm : RoundingPattern<fnearbyint, e, p, 12>;
    defm : RoundingPattern<frint, e, p, 4>;

    foreach w = LongWidths in {
      defvar integer = !if(!eq(w.Size, 64), "SI64", "SI");
      defvar truncate = "CVTT"#p.Name#"2"#integer;
      defm : ToFloatPatterns<sint_to_fp, e, p.VT, w.VT, "CVT"#integer#"2"#p.Name>;
      def : Pat<(w.VT (fp_to_sint p.RC:$x)), (Encoded<e, truncate#"rr">.I p.RC:$x)>;
      def : Pat<(w.VT (fp_to_sint (p.VT (load addr:$p)))), (Encoded<e, truncate#"rm">.I addr:$p)>;
    }
  }
  defm : ToFloatPatterns<fpextend, e, f64, f32, "CVTSS2SD">;
  defm : ToFloatPatterns<fpround, e, f32, f64, "CVTSD2SS">;

  // Formats that are only stored and passed.
  def : Pat<(f128 (load addr:$p)), (Encoded<e, "MOVUPSrm">.I addr:$p)>;
  def : Pat<(store f128:$x, addr:$p), (Encoded<e, "MOVUPSmr">.I addr:$p, f128:$x)>;

  defvar from32 = Encoded<e, "MOVDI2PDIrr">.I;
  defvar to32 = Encoded<e, "MOVPDI2DIrr">.I;
  foreach half = [f16, bf16] in {
    def : Pat<(half (load addr:$p)), (from32 (i32 (MOVZX32rm16 addr:$p)))>;
    def : Pat<(store half:$x, addr:$p), (MOV16mr addr:$p, (i32 (to32 half:$x)))>;
    def : Pat<(half (bitconvert GR16:$x)), (from32 GR16:$x)>;
    def : Pat<(i16 (bitconvert half:$x)), (to32 half:$x)>;
  }
  def : Pat<(f32 (bitconvert GR32:$x)), (from32 GR32:$x)>;
  def : Pat<(i32 (bitconvert FR32:$x)), (to32 FR32:$x)>;
  def : Pat<(f64 (bitconvert GR64:$x)), (Encoded<e, "MOV64toPQIrr">.I GR64:$x)>;
  def : Pat<(i64 (bitconvert FR64:$x)), (Encoded<e, "MOVPQIto64rr">.I FR64:$x)>;
}
