// Selection patterns for AVX-512. Where a VEX form does the same it is selected, being shorter. Only plain
// forms are named here: package evex folds write masks and broadcasts into them afterwards.

defvar Only512 = [512];

class Form<string family, int size, string variant> {
  Instruction I = !cast<Instruction>(family#WidthName<size>.Suffix#variant);
}

// The register form and the memory form, whose last source is the load.
multiclass SelectForms<string family, int size, SDPatternOperator root, ValueType to, dag before,
                       ValueType last, bit hasImm = false> {
  defvar after = !if(hasImm, (ops byteimm:$imm), (ops));
  defvar i = !if(hasImm, "i", "");
  def : Pat<(to !setdagop(!con(before, (ops last:$b), after), root)),
            !setdagop(!con(before, (ops last:$b), after), Form<family, size, "rr"#i>.I)>;
  def : Pat<(to !setdagop(!con(before, (ops (last (load addr:$b))), after), root)),
            !setdagop(!con(before, (ops addr:$b), after), Form<family, size, "rm"#i>.I)>;
}

class Leading<int sources, ValueType type> {
  dag Operands = !cond(!eq(sources, 1): (ops), !eq(sources, 2): (ops type:$a), true: (ops type:$t, type:$a));
}

multiclass SelectLanewise<string family, SDPatternOperator root, int sources, ValueType element,
                          list<int> sizes = Only512, ValueType to = element> {
  foreach size = sizes in {
    defvar type = VectorOf<element, size>.VT;
    defm : SelectForms<family, size, root, VectorOf<to, size>.VT, Leading<sources, type>.Operands, type>;
  }
}

// What only moves bits takes operands of any type. Shuffle lowering asks for it as x86.`name`.
multiclass SelectMove<string family, string name, int sources, ValueType element, bit hasImm = false,
                      list<int> sizes = Only512> {
  foreach size = sizes in
    defm : SelectForms<family, size, ByMnemonic<name, !add(sources, hasImm)>, VectorOf<element, size>.VT,
                       Leading<sources, untyped>.Operands, untyped, hasImm>;
}

class ConvertedLanes<ValueType from, ValueType to, int size> {
  defvar lanes = !div(size, !if(!gt(from.Size, to.Size), from.Size, to.Size));
  ValueType From = Lanes<from, lanes>.VT;
  ValueType To = Lanes<to, lanes>.VT;
}

multiclass SelectConversion<string family, SDPatternOperator root, ValueType from, ValueType to,
                            list<int> sizes = From128> {
  foreach size = sizes in {
    defvar c = ConvertedLanes<from, to, size>;
    defm : SelectForms<family, size, root, c.To, (ops), c.From>;
  }
}

// The widths at which an operation on an element has no VEX form, if quadwords have none at all.
class UnlessQuad<ValueType element> { list<int> Sizes = !if(!eq(element, i64), From128, Only512); }

//===--- Integers ---===//

def rotateleft  : PackedNode<"llvm.lathe.rotl", 2>;
def rotateright : PackedNode<"llvm.lathe.rotr", 2>;

multiclass SelectShift<string stem, SDPatternOperator all, SDPatternOperator each, IntegerLane lane> {
  defvar family = "VP"#!toupper(stem)#lane.Letter;
  defvar sizes = !if(!eq(stem, "sra"), UnlessQuad<lane.VT>.Sizes, Only512);
  foreach size = sizes in {
    defvar type = VectorOf<lane.VT, size>.VT;
    foreach root = [all, X86Intrinsic<"avx512.p"#stem#"i."#!tolower(lane.Letter)#"."#size, 2>] in {
      def : Pat<(type (root type:$x, shiftcount:$n)), (Form<family, size, "rri">.I type:$x, shiftcount:$n)>;
      def : Pat<(type (root (type (load addr:$x)), shiftcount:$n)), (Form<family, size, "rmi">.I addr:$x, shiftcount:$n)>;
      def : Pat<(type (root type:$x, i32:$n)), (Form<family, size, "rr">.I type:$x, (v4i32 (VMOVDI2PDIrr i32:$n)))>;
    }
  }
  defm : SelectLanewise<"VP"#!toupper(stem)#"V"#lane.Letter, each, 2, lane.VT, !if(lane.IsSmall, From128, sizes)>;
}

multiclass SelectRotation<string stem, SDPatternOperator root, IntegerLane lane> {
  defm : SelectLanewise<stem#"V"#lane.Letter, root, 2, lane.VT, From128>;
  foreach size = From128 in {
    defvar type = VectorOf<lane.VT, size>.VT;
    def : Pat<(type (root type:$x, shiftcount:$n)), (Form<stem#lane.Letter, size, "rri">.I type:$x, shiftcount:$n)>;
  }
}

foreach lane = IntegerLanes in {
  defvar L = lane.Letter;
  defvar sizes = UnlessQuad<lane.VT>.Sizes;
  defm : SelectLanewise<"VPADD"#L, add, 2, lane.VT>;
  defm : SelectLanewise<"VPSUB"#L, sub, 2, lane.VT>;
  defm : SelectLanewise<"VPMINS"#L, smin, 2, lane.VT, sizes>;
  defm : SelectLanewise<"VPMAXS"#L, smax, 2, lane.VT, sizes>;
  defm : SelectLanewise<"VPMINU"#L, umin, 2, lane.VT, sizes>;
  defm : SelectLanewise<"VPMAXU"#L, umax, 2, lane.VT, sizes>;
  defm : SelectLanewise<"VPABS"#L, abs, 1, lane.VT, sizes>;
  defm : SelectLanewise<"VPOPCNT"#L, ctpop, 1, lane.VT, From128>;
  if lane.IsSmall then {
    defm : SelectLanewise<"VPADDS"#L, saddsat, 2, lane.VT>;
    defm : SelectLanewise<"VPADDUS"#L, uaddsat, 2, lane.VT>;
    defm : SelectLanewise<"VPSUBS"#L, ssubsat, 2, lane.VT>;
    defm : SelectLanewise<"VPSUBUS"#L, usubsat, 2, lane.VT>;
    defm : SelectLanewise<"VPAVG"#L, average, 2, lane.VT>;
  } else {
    defm : SelectLanewise<"VPLZCNT"#L, ctlz, 1, lane.VT, From128>;
    defm : SelectRotation<"VPROL", rotateleft, lane>;
    defm : SelectRotation<"VPROR", rotateright, lane>;
  }
  if !ne(L, "B") then {
    defm : SelectLanewise<"VPMULL"#L, mul, 2, lane.VT, sizes>;
    defm : SelectShift<"sll", shlall, shl, lane>;
    defm : SelectShift<"srl", lshrall, srl, lane>;
    defm : SelectShift<"sra", ashrall, sra, lane>;
    foreach size = From128 in {
      defvar type = VectorOf<lane.VT, size>.VT;
      defvar count = LaneIndex<lane.VT.Size>;
      def : Pat<(fshl type:$x, type:$y, type:$n), (Form<"VPSHLDV"#L, size, "rr">.I type:$x, type:$y, type:$n)>;
      def : Pat<(fshr type:$x, type:$y, type:$n), (Form<"VPSHRDV"#L, size, "rr">.I type:$y, type:$x, type:$n)>;
      def : Pat<(fshl type:$x, type:$y, count:$n), (Form<"VPSHLD"#L, size, "rri">.I type:$x, type:$y, count:$n)>;
      def : Pat<(fshr type:$x, type:$y, count:$n), (Form<"VPSHRD"#L, size, "rri">.I type:$y, type:$x, count:$n)>;
    }
  }

  defvar whole = !if(!eq(L, "D"), "D", "Q");
  defm : SelectLanewise<"VPAND"#whole, and, 2, lane.VT>;
  defm : SelectLanewise<"VPANDN"#whole, andnot, 2, lane.VT>;
  defm : SelectLanewise<"VPOR"#whole, or, 2, lane.VT>;
  defm : SelectLanewise<"VPXOR"#whole, xor, 2, lane.VT>;
}

defm : SelectLanewise<"VPMULHW", smulhigh, 2, i16>;
defm : SelectLanewise<"VPMULHUW", umulhigh, 2, i16>;
defm : SelectLanewise<"VPMULDQ", smullow, 2, i32, to = i64>;
defm : SelectLanewise<"VPMULUDQ", umullow, 2, i32, to = i64>;
defm : SelectLanewise<"VPMADDWD", dotpairs, 2, i16, to = i32>;
defm : SelectLanewise<"VPMADDUBSW", dotbytes, 2, i8, to = i16>;
defm : SelectLanewise<"VPSADBW", sumdiffs, 2, i8, to = i64>;
defm : SelectLanewise<"VPACKSSWB", spack, 2, i16, to = i8>;
defm : SelectLanewise<"VPACKSSDW", spack, 2, i32, to = i16>;
defm : SelectLanewise<"VPACKUSWB", upack, 2, i16, to = i8>;
defm : SelectLanewise<"VPACKUSDW", upack, 2, i32, to = i16>;
defm : SelectLanewise<"VPSHUFB", PackedNode<"llvm.lathe.look.up", 2>, 2, i8>;
defm : SelectMove<"VPTERNLOGD", "ternlog", 3, i32, true, From128>;
defm : SelectMove<"VPTERNLOGQ", "ternlog", 3, i64, true, From128>;

foreach narrow = IntegerLanes in
  foreach wide = !filter(wide, IntegerLanes, !gt(wide.VT.Size, narrow.VT.Size)) in {
    defm : SelectConversion<"VPMOVSX"#narrow.Letter#wide.Letter, sext, narrow.VT, wide.VT, Only512>;
    defm : SelectConversion<"VPMOVZX"#narrow.Letter#wide.Letter, zext, narrow.VT, wide.VT, Only512>;
    foreach size = From128 in {
      defvar family = "VPMOV"#wide.Letter#narrow.Letter;
      defvar from = ConvertedLanes<wide.VT, narrow.VT, size>.From;
      defvar to = ConvertedLanes<wide.VT, narrow.VT, size>.To;
      def : Pat<(to (trunc from:$x)), (Form<family, size, "rr">.I from:$x)>;
      def : Pat<(store (to (trunc from:$x)), addr:$p), (Form<family, size, "mr">.I addr:$p, from:$x)>;
    }
  }

//===--- Floats ---===//

// As FusedType does for the VEX forms. `suffix` is such as "PSZ".
multiclass SelectFused<string name, string suffix, ValueType type> {
  defvar onFactor = PackedNode<"x86."#!tolower(name), 3, true>;
  defvar onAddend = PackedNode<"x86."#!tolower(name)#".into", 3, true>;
  defm : FusedPatterns<"V"#name, suffix#"r", type, onFactor, onAddend>;
}

multiclass SelectFloatLogic<string stem, SDPatternOperator root, Precision p, list<int> sizes> {
  if !not(p.IsHalf) then
    defm : SelectLanewise<"V"#stem#"P"#p.Letter, root, 2, p.VT>;
  defm : SelectLanewise<"VP"#stem#!if(!eq(p, Doubles), "Q", "D"), root, 2, p.VT, sizes>;
}

foreach p = Precisions in {
  defvar P = "P"#p.Letter;
  defvar sizes = !if(p.IsHalf, From128, Only512);
  defm : SelectLanewise<"VADD"#P, fadd, 2, p.VT, sizes>;
  defm : SelectLanewise<"VSUB"#P, fsub, 2, p.VT, sizes>;
  defm : SelectLanewise<"VMUL"#P, fmul, 2, p.VT, sizes>;
  defm : SelectLanewise<"VDIV"#P, fdiv, 2, p.VT, sizes>;
  defm : SelectLanewise<"VMIN"#P, lesser, 2, p.VT, sizes>;
  defm : SelectLanewise<"VMAX"#P, greater, 2, p.VT, sizes>;
  defm : SelectLanewise<"VSQRT"#P, fsqrt, 1, p.VT, sizes>;
  defm : SelectFloatLogic<"AND", fand, p, sizes>;
  defm : SelectFloatLogic<"ANDN", fandnot, p, sizes>;
  defm : SelectFloatLogic<"OR", for, p, sizes>;
  defm : SelectFloatLogic<"XOR", fxor, p, sizes>;
  foreach size = sizes in {
    defvar type = VectorOf<p.VT, size>.VT;
    foreach i = 0...5 in {
      defvar root = [frint, froundeven, ffloor, fceil, ftrunc, fnearbyint][i];
      def : Pat<(root type:$x), (Form<"VRNDSCALE"#P, size, "rri">.I type:$x, [4, 8, 9, 10, 11, 12][i])>;
    }
    foreach name = ["FMADD", "FMSUB", "FNMADD", "FNMSUB", "FMADDSUB", "FMSUBADD"] in
      defm : SelectFused<name, P#WidthName<size>.Suffix, type>;
  }

  defm : SelectConversion<"VCVTDQ2"#P, sint_to_fp, i32, p.VT, sizes>;
  defm : SelectConversion<"VCVTUDQ2"#P, uint_to_fp, i32, p.VT>;
  defm : SelectConversion<"VCVTQQ2"#P, sint_to_fp, i64, p.VT>;
  defm : SelectConversion<"VCVTUQQ2"#P, uint_to_fp, i64, p.VT>;
  defm : SelectConversion<"VCVTT"#P#"2DQ", fp_to_sint, p.VT, i32, sizes>;
  defm : SelectConversion<"VCVTT"#P#"2UDQ", fp_to_uint, p.VT, i32>;
  defm : SelectConversion<"VCVTT"#P#"2QQ", fp_to_sint, p.VT, i64>;
  defm : SelectConversion<"VCVTT"#P#"2UQQ", fp_to_uint, p.VT, i64>;
  defm : SelectConversion<"VCVT"#P#"2DQ", lrint, p.VT, i32, sizes>;
  defm : SelectConversion<"VCVT"#P#"2QQ", lrint, p.VT, i64>;

  defvar float = p.VT;
  foreach w = LongWidths in {
    defvar integer = w.VT;
    defvar wide = !if(!eq(w.Size, 64), "64", "");
    defvar S = "S"#p.Letter;
    def : Pat<(float (uint_to_fp integer:$x)), (Form<"VCVTUSI"#wide#"2"#S, 512, "rr">.I IMPLICIT_DEF, integer:$x)>;
    def : Pat<(integer (fp_to_uint float:$x)), (Form<"VCVTT"#S#"2USI"#wide, 512, "rr">.I float:$x)>;
    if p.IsHalf then {
      def : Pat<(f16 (sint_to_fp integer:$x)), (Form<"VCVTSI"#wide#"2SH", 512, "rr">.I IMPLICIT_DEF, integer:$x)>;
      def : Pat<(integer (fp_to_sint f16:$x)), (Form<"VCVTTSH2SI"#wide, 512, "rr">.I f16:$x)>;
    }
  }
}

defm : SelectConversion<"VCVTPS2PD", fpextend, f32, f64, Only512>;
defm : SelectConversion<"VCVTPD2PS", fpround, f64, f32, Only512>;
defm : SelectConversion<"VCVTPH2PS", fpextend, f16, f32, Only512>;
defm : SelectConversion<"VCVTPH2PD", fpextend, f16, f64>;
defm : SelectConversion<"VCVTPD2PH", fpround, f64, f16>;
defm : SelectConversion<"VCVTW2PH", sint_to_fp, i16, f16>;
defm : SelectConversion<"VCVTUW2PH", uint_to_fp, i16, f16>;
defm : SelectConversion<"VCVTTPH2W", fp_to_sint, f16, i16>;
defm : SelectConversion<"VCVTTPH2UW", fp_to_uint, f16, i16>;
def : Pat<(v16f16 (fpround v16f32:$x)), (VCVTPS2PHZrri v16f32:$x, 4)>;

// Scalar halves.
def : Pat<(fadd f16:$x, f16:$y), (VADDSHZrr f16:$x, f16:$y)>;
def : Pat<(fsub f16:$x, f16:$y), (VSUBSHZrr f16:$x, f16:$y)>;
def : Pat<(fmul f16:$x, f16:$y), (VMULSHZrr f16:$x, f16:$y)>;
def : Pat<(fdiv f16:$x, f16:$y), (VDIVSHZrr f16:$x, f16:$y)>;
def : Pat<(fsqrt f16:$x), (VSQRTSHZrr f16:$x, f16:$x)>;
def : Pat<(f32 (fpextend f16:$x)), (VCVTSH2SSZrr f16:$x, f16:$x)>;
def : Pat<(f64 (fpextend f16:$x)), (VCVTSH2SDZrr f16:$x, f16:$x)>;
def : Pat<(f16 (fpround f32:$x)), (VCVTSS2SHZrr f32:$x, f32:$x)>;
def : Pat<(f16 (fpround f64:$x)), (VCVTSD2SHZrr f64:$x, f64:$x)>;
foreach name = ["FMADD", "FMSUB", "FNMADD", "FNMSUB"] in defm : SelectFused<name, "SHZ", f16>;

//===--- Memory, and work under a mask ---===//

def maskedld : PackedNode<"llvm.masked.load", 3>;
def maskedst : PackedNode<"llvm.masked.store", 3, false, 0>;
def expandingld : PackedNode<"llvm.masked.expandload", 3>;
def compressingst : PackedNode<"llvm.masked.compressstore", 3, false, 0>;
def compressed : PackedNode<"llvm.experimental.vector.compress", 3>;
def masknot : PatFrag<(ops node:$m), (xor node:$m, 1)>; // an i1 that is true counts as 1

// The names of the instructions that move an element.
class Moving<ValueType element> {
  defvar float = !or(!eq(element, f32), !eq(element, f64));
  string Integer = IntegerLanes[!sub(!logtwo(element.Size), 3)].Letter;
  string Letters = !if(float, !if(!eq(element, f32), "PS", "PD"), Integer);
  string Prefix = !if(float, "V", "VP");
  string Move = !if(float, "VMOVU"#Letters, "VMOVDQU"#element.Size);
}

multiclass SelectMaskedLoad<string family, int size, SDPatternOperator root, ValueType type, ValueType mask> {
  def : Pat<(type (root addr:$p, mask:$m, type:$old)), (Form<family, size, "rmk">.I type:$old, mask:$m, addr:$p)>;
  def : Pat<(type (root addr:$p, mask:$m, immAllZerosV)), (Form<family, size, "rmkz">.I mask:$m, addr:$p)>;
}

foreach element = PackedElements in {
  defvar names = Moving<element>;
  defvar whole = VectorOf<element, 512>.VT;
  defvar isInteger = !eq(element.Kind, IntElements);
  defvar move = !if(isInteger, "VMOVDQU64", "VMOVUPS");
  def : Pat<(whole (load addr:$p)), (Form<move, 512, "rm">.I addr:$p)>;
  def : Pat<(store whole:$x, addr:$p), (Form<move, 512, "mr">.I addr:$p, whole:$x)>;
  def : Pat<(X86stream whole:$x, addr:$p), (Form<!if(isInteger, "VMOVNTDQ", "VMOVNTPS"), 512, "mr">.I addr:$p, whole:$x)>;

  foreach size = From128 in {
    defvar type = VectorOf<element, size>.VT;
    defvar mask = Lanes<i1, type.nElem>.VT;
    defvar blend = names.Prefix#"BLENDM"#names.Letters;
    defvar Blend = Form<blend, size, "rrk">.I;
    def : Pat<(select mask:$m, type:$x, type:$y), (Blend mask:$m, type:$y, type:$x)>;
    def : Pat<(select (mask (masknot mask:$m)), type:$y, type:$x), (Blend mask:$m, type:$y, type:$x)>;
    def : Pat<(select mask:$m, type:$x, immAllZerosV), (Form<names.Move, size, "rrkz">.I mask:$m, type:$x)>;
    if isInteger then
      def : Pat<(type (select mask:$m, immAllOnesV, immAllZerosV)), (Form<"VPMOVM2"#names.Integer, size, "rr">.I mask:$m)>;

    defvar compress = names.Prefix#"COMPRESS"#names.Letters;
    defm : SelectMaskedLoad<names.Move, size, maskedld, type, mask>;
    defm : SelectMaskedLoad<names.Prefix#"EXPAND"#names.Letters, size, expandingld, type, mask>;
    def : Pat<(maskedst type:$x, addr:$p, mask:$m), (Form<names.Move, size, "mrk">.I addr:$p, mask:$m, type:$x)>;
    def : Pat<(compressingst type:$x, addr:$p, mask:$m), (Form<compress, size, "mrk">.I addr:$p, mask:$m, type:$x)>;
    def : Pat<(type (compressed type:$x, mask:$m, type:$old)), (Form<compress, size, "rrk">.I type:$old, mask:$m, type:$x)>;
  }
}

//===--- Masks ---===//

// Lowering asks for these with the comparison as an immediate.
multiclass SelectTest<string family, string name, ValueType element, bit hasImm = true, bit commutes = false> {
  foreach size = From128 in {
    defvar type = VectorOf<element, size>.VT;
    defm : SelectForms<family, size, PackedNode<"x86."#name, !add(2, hasImm), commutes>, Lanes<i1, type.nElem>.VT,
                       (ops type:$a), type, hasImm>;
  }
}

foreach lane = IntegerLanes in {
  defm : SelectTest<"VPCMPEQ"#lane.Letter, "vpcmpeq", lane.VT, false, true>;
  defm : SelectTest<"VPCMPGT"#lane.Letter, "vpcmpgt", lane.VT, false>;
  defm : SelectTest<"VPTESTM"#lane.Letter, "vptestm", lane.VT, false, true>;
  defm : SelectTest<"VPTESTNM"#lane.Letter, "vptestnm", lane.VT, false, true>;
  defm : SelectTest<"VPCMP"#lane.Letter, "vpcmp", lane.VT>;
  defm : SelectTest<"VPCMPU"#lane.Letter, "vpcmpu", lane.VT>;
  foreach size = From128 in {
    defvar type = VectorOf<lane.VT, size>.VT;
    def : Pat<(Lanes<i1, type.nElem>.VT (ByMnemonic<"vpmov2m", 1> type:$x)), (Form<"VPMOV"#lane.Letter#"2M", size, "rr">.I type:$x)>;
  }
}
foreach p = Precisions in defm : SelectTest<"VCMPP"#p.Letter, "vcmp", p.VT>;

// Up to 16 lanes take the instructions for words, which need no further feature.
class OnMask<string stem, int lanes, string variant> {
  Instruction I = !cast<Instruction>(stem#!cond(!eq(lanes, 64): "Q", !eq(lanes, 32): "D", true: "W")#variant);
}

foreach lanes = [2, 4, 8, 16, 32, 64] in {
  defvar mask = Lanes<i1, lanes>.VT;
  def : Pat<(and mask:$x, mask:$y), (OnMask<"KAND", lanes, "kk">.I mask:$x, mask:$y)>;
  def : Pat<(and (masknot mask:$x), mask:$y), (OnMask<"KANDN", lanes, "kk">.I mask:$x, mask:$y)>;
  def : Pat<(or mask:$x, mask:$y), (OnMask<"KOR", lanes, "kk">.I mask:$x, mask:$y)>;
  def : Pat<(xor mask:$x, mask:$y), (OnMask<"KXOR", lanes, "kk">.I mask:$x, mask:$y)>;
  def : Pat<(masknot mask:$x), (OnMask<"KNOT", lanes, "kk">.I mask:$x)>;
  def : Pat<(masknot (xor mask:$x, mask:$y)), (OnMask<"KXNOR", lanes, "kk">.I mask:$x, mask:$y)>;
  if !ge(lanes, 8) then {
    defvar integer = !cast<ValueType>("i"#lanes);
    defvar exact = !if(!eq(lanes, 8), "KMOVB", !substr(!cast<string>(OnMask<"KMOV", lanes, "kk">.I), 0, 5));
    def : Pat<(mask (bitconvert integer:$x)), (OnMask<"KMOV", lanes, "kr">.I integer:$x)>;
    def : Pat<(integer (bitconvert mask:$x)), (OnMask<"KMOV", lanes, "rk">.I mask:$x)>;
    def : Pat<(mask (bitconvert (integer (load addr:$p)))), (!cast<Instruction>(exact#"km") addr:$p)>;
    def : Pat<(store (integer (bitconvert mask:$x)), addr:$p), (!cast<Instruction>(exact#"mk") addr:$p, mask:$x)>;
  }
}

//===--- Shuffles ---===//

foreach side = ["L", "H"] in {
  foreach i = 0...3 in {
    defvar name = "PUNPCK"#side#["BW", "WD", "DQ", "QDQ"][i];
    defm : SelectMove<"V"#name, name, 2, PackedInts[i]>;
  }
  defm : SelectMove<"VUNPCK"#side#"PS", "unpck"#side#"ps", 2, f32>;
  defm : SelectMove<"VUNPCK"#side#"PD", "unpck"#side#"pd", 2, f64>;
  defm : SelectMove<"VPSHUF"#side#"W", "pshuf"#side#"w", 1, i16, true>;
  defm : SelectMove<"VMOVS"#side#"DUP", "movs"#side#"dup", 1, f32>;
}
defm : SelectMove<"VPSHUFD", "pshufd", 1, i32, true>;
defm : SelectMove<"VPSHUFB", "pshufb", 2, i8>;
defm : SelectMove<"VPALIGNR", "palignr", 2, i8, true>;
defm : SelectMove<"VPSLLDQ", "pslldq", 1, i8, true>;
defm : SelectMove<"VPSRLDQ", "psrldq", 1, i8, true>;
defm : SelectMove<"VSHUFPS", "shufps", 2, f32, true>;
defm : SelectMove<"VSHUFPD", "shufpd", 2, f64, true>;
defm : SelectMove<"VMOVDDUP", "movddup", 1, f64>;
defm : SelectMove<"VPERMILPS", "permilps", 1, f32, true>;
defm : SelectMove<"VPERMILPD", "permilpd", 1, f64, true>;
defm : SelectMove<"VPERMQ", "permq", 1, i64, true>;
defm : SelectMove<"VPERMPD", "permpd", 1, f64, true>;
defm : SelectMove<"VALIGND", "valign", 2, i32, true, From256>;
defm : SelectMove<"VSHUFI64X2", "shuffle128", 2, i64, true>;
defm : SelectMove<"VSHUFF64X2", "shuffle128", 2, f64, true>;

foreach element = [i8, i16, i32, i64, f32, f64] in {
  defvar names = Moving<element>;
  defvar whole = VectorOf<element, 512>.VT;
  defvar broadcast = !if(!eq(names.Prefix, "V"), "VBROADCASTS"#!substr(names.Letters, 1), "VPBROADCAST"#names.Letters);
  defm : SelectMove<"VPERM"#names.Letters, "vperm", 2, element, false, !if(!lt(element.Size, 32), From128, From256)>;
  defm : SelectMove<"VPERMT2"#names.Letters, "vpermt2", 3, element, false, From128>;
  defm : SelectForms<broadcast, 512, X86broadcast, whole, (ops), untyped>;
  if !eq(names.Prefix, "VP") then
    foreach size = From128 in
      def : Pat<(VectorOf<element, size>.VT (ByMnemonic<"broadcast.general", 1> untyped:$x)),
                (Form<broadcast#"r", size, "rr">.I untyped:$x)>;
}

// A quarter or a half of a register, by its number.
foreach element = [i64, f64] in {
  defvar letter = !if(!eq(element, i64), "I", "F");
  defm : SelectMove<"VINSERT"#letter#"32X4", "insert128", 2, element, true>;
  defm : SelectMove<"VINSERT"#letter#"64X4", "insert256", 2, element, true>;
  foreach size = [128, 256] in
    def : Pat<(VectorOf<element, size>.VT (ByMnemonic<"extract.part", 2> untyped:$x, byteimm:$n)),
              (Form<"VEXTRACT"#letter#!if(!eq(size, 128), "32X4", "64X4"), 512, "rri">.I untyped:$x, byteimm:$n)>;
}
