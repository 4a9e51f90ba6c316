// AES, SHA and the Chinese standards SM3 and SM4.

class Cipher<string name, int operands> : Intrinsic<"crypto."#name, operands>;

// A whole register that is spelled q0.
def Quad : Shape<i32, 128> { let RC = FPR128; let Suffix = ""; }
def QuadOfDoubles : Shape<i64, 128> { let RC = FPR128; let Suffix = ""; }

class Mixes1<int base, string name, Shape s>
    : Unary<[base], name, s, s>, Computes<OpArithmetic, s.VT>, Matches<(set s.Held:$Rd, (Cipher<name, 1> s.Held:$Rn))>;
class Updates1<int base, string name, Shape s>
    : UnaryInto<[base], name, s, s>, Computes<OpArithmetic, s.VT>, Matches<(set s.VT:$Rd, (Cipher<name, 2> s.VT:$old, s.VT:$Rn))>;
class Mixes2<int base, string name, Shape s>
    : Binary<[base], name, s, s, Whole<s>>, Computes<OpArithmetic, s.VT>, Matches<(set s.VT:$Rd, (Cipher<name, 2> s.VT:$Rn, s.VT:$Rm))>;
class Updates2<int base, string name, Shape s, Shape to = s, Shape from = to>
    : Binary<[base], name, to, from, Whole<s>, true>, Computes<OpArithmetic, s.VT>,
      Matches<(set s.VT:$Rd, (Cipher<name, 3> s.VT:$old, from.Held:$Rn, s.VT:$Rm))>;
class Mixes3<int base, string name, Shape s, Operation op>
    : Binary<[base], name, s, s, Last<(ins s.RC:$Rm, s.RC:$Ra), "$Rm"#s.Suffix#", $Ra"#s.Suffix>>, Computes<op, s.VT>;

let Predicates = [Predicate<[FeatureAES]>] in {
  def AESE   : Updates1<0x4E284800, "aese", Bytes16>;
  def AESD   : Updates1<0x4E285800, "aesd", Bytes16>;
  def AESMC  : Mixes1<0x4E286800, "aesmc", Bytes16>;
  def AESIMC : Mixes1<0x4E287800, "aesimc", Bytes16>;
  def PMULL_1d : A64<[0x0EE0E000], (outs VPR128:$Rd), (ins VPR64:$Rn, VPR64:$Rm), "pmull\t$Rd.1q, $Rn.1d, $Rm.1d">, Computes<OpMul, i64>,
                 Matches<(set v16i8:$Rd, (Neon<"pmull64", 2> f64:$Rn, f64:$Rm))>;
  def PMULL_2d : A64<[0x4EE0E000], (outs VPR128:$Rd), (ins VPR128:$Rn, VPR128:$Rm), "pmull2\t$Rd.1q, $Rn.2d, $Rm.2d">, Computes<OpMul, i64>;
}

let Predicates = [Predicate<[FeatureSHA2]>] in {
  def SHA1C     : Updates2<0x5E000000, "sha1c", Words4, Quad, OneWord>;
  def SHA1P     : Updates2<0x5E001000, "sha1p", Words4, Quad, OneWord>;
  def SHA1M     : Updates2<0x5E002000, "sha1m", Words4, Quad, OneWord>;
  def SHA1SU0   : Updates2<0x5E003000, "sha1su0", Words4>;
  def SHA256H   : Updates2<0x5E004000, "sha256h", Words4, Quad>;
  def SHA256H2  : Updates2<0x5E005000, "sha256h2", Words4, Quad>;
  def SHA256SU1 : Updates2<0x5E006000, "sha256su1", Words4>;
  def SHA1H     : Mixes1<0x5E280800, "sha1h", OneWord>;
  def SHA1SU1   : Updates1<0x5E281800, "sha1su1", Words4>;
  def SHA256SU0 : Updates1<0x5E282800, "sha256su0", Words4>;
}

let Predicates = [Predicate<[FeatureSHA3]>] in {
  def SHA512H   : Updates2<0xCE608000, "sha512h", Doubles2, QuadOfDoubles>;
  def SHA512H2  : Updates2<0xCE608400, "sha512h2", Doubles2, QuadOfDoubles>;
  def SHA512SU1 : Updates2<0xCE608800, "sha512su1", Doubles2>;
  def SHA512SU0 : Updates1<0xCEC08000, "sha512su0", Doubles2>;
  def RAX1      : Mixes2<0xCE608C00, "rax1", Doubles2>;
  def EOR3 : Mixes3<0xCE000000, "eor3", Bytes16, OpLogic>;
  def BCAX : Mixes3<0xCE200000, "bcax", Bytes16, OpLogic>;
  def XAR : Binary<[0xCE800000], "xar", Doubles2, Doubles2, Last<(ins VPR128:$Rm, Imm<"15-10">:$imm), "$Rm.2d, $imm">>, Computes<OpShift, v2i64>,
            Matches<(set v2i64:$Rd, (Cipher<"xar", 3> v2i64:$Rn, v2i64:$Rm, Within<0, 63>:$imm))>;
}
foreach s = Full in foreach sign = Signs in {
  def : Pat<(s.VT (Cipher<"eor3"#sign, 3> s.VT:$x, s.VT:$y, s.VT:$z)), (EOR3 $x, $y, $z)>;
  def : Pat<(s.VT (Cipher<"bcax"#sign, 3> s.VT:$x, s.VT:$y, s.VT:$z)), (BCAX $x, $y, $z)>;
}

let Predicates = [Predicate<[FeatureSM4]>] in {
  def SM3PARTW1 : Updates2<0xCE60C000, "sm3partw1", Words4>;
  def SM3PARTW2 : Updates2<0xCE60C400, "sm3partw2", Words4>;
  def SM4EKEY   : Mixes2<0xCE60C800, "sm4ekey", Words4>;
  def SM4E      : Updates1<0xCEC08400, "sm4e", Words4>;
  def SM3SS1    : Mixes3<0xCE400000, "sm3ss1", Words4, OpArithmetic>,
                  Matches<(set v4i32:$Rd, (Cipher<"sm3ss1", 3> v4i32:$Rn, v4i32:$Rm, v4i32:$Ra))>;
  foreach n = 0...3 in {
    defvar name = "sm3tt"#["1a", "1b", "2a", "2b"][n];
    def !toupper(name) : Binary<[0xCE408000, !shl(n, 10)], name, Words4, Words4, Last<(ins VPR128:$Rm, Lane<"13-12">:$lane), "$Rm.s[$lane]">, true>,
        Computes<OpArithmetic, v4i32>, Matches<(set v4i32:$Rd, (Cipher<name, 4> v4i32:$old, v4i32:$Rn, v4i32:$Rm, Within<0, 3>:$lane))>;
  }
}
