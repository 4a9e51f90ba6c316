// The intrinsics of AVX-512, GFNI, AVX-VNNI and AVX-IFMA. Each names the plain form of its instruction, and
// gives each argument a role, from which lowering picks the masked, rounding or memory form:
//
//   1 2 3  that register source          k  the write mask, which keeps the old lanes
//   i      the immediate                 z  the write mask, which zeroes
//   o      the old lanes                 r  the rounding mode; 4 is the current one
//   p      the address                   v  its vector of indices, and s their scale
//
// Where two have one name, the first that the processor has is taken.
class RoleIntrinsic<string name, string form, string roles> {
  string Name = "llvm.x86."#name;
  Instruction Form = !cast<Instruction>(form);
  string Roles = roles;
}

class PlainForm<string family, int size, string roles> {
  string Name = family#WidthName<size>.Suffix#!if(!ge(!find(roles, "i"), 0), "rri", "rr");
}

// The name ends in the width. Only the widest can take a rounding mode.
multiclass AtWidths<string name, string family, string roles, list<int> sizes = From128> {
  foreach size = sizes in
    def : RoleIntrinsic<name#"."#size, PlainForm<family, size, roles>.Name, !if(!eq(size, 512), roles, !subst("r", "", roles))>;
}

class OnFirstLane<string name, string family, string roles> : RoleIntrinsic<name, PlainForm<family, 512, roles>.Name, roles>;

//===--- Floats ---===//

foreach p = Precisions in {
  defvar set = !if(p.IsHalf, "avx512fp16.", "avx512.");
  defvar packed = ".p"#!tolower(p.Letter);
  defvar scalar = ".s"#!tolower(p.Letter);
  defvar P = "P"#p.Letter;
  defvar S = "S"#p.Letter;
  foreach stem = ["add", "sub", "mul", "div", "min", "max"] in {
    defm : AtWidths<set#stem#packed, "V"#!toupper(stem)#P, "12r",
                    !if(!and(p.IsHalf, !or(!eq(stem, "min"), !eq(stem, "max"))), From128, Only512)>;
    def : OnFirstLane<set#"mask."#stem#scalar#".round", "V"#!toupper(stem)#S, "12okr">;
  }
  defm : AtWidths<set#"sqrt"#packed, "VSQRT"#P, "1r", Only512>;
  defm : AtWidths<set#"mask.getexp"#packed, "VGETEXP"#P, "1okr">;
  defm : AtWidths<set#"mask.scalef"#packed, "VSCALEF"#P, "12okr">;
  defm : AtWidths<set#"mask.cmp"#packed, "VCMP"#P, "12ikr">;
  defm : AtWidths<set#"fpclass"#packed, "VFPCLASS"#P, "1i">;
  foreach stem = ["sqrt", "getexp", "scalef"] in
    def : OnFirstLane<set#"mask."#stem#scalar, "V"#!toupper(stem)#S, "12okr">;
  foreach stem = ["getmant", "reduce", "rndscale"] in {
    defm : AtWidths<set#"mask."#stem#packed, "V"#!toupper(stem)#P, "1iokr">;
    def : OnFirstLane<set#"mask."#stem#scalar, "V"#!toupper(stem)#S, !if(!eq(stem, "getmant"), "12iokr", "12okir")>;
  }
  foreach stem = !if(p.IsHalf, ["rcp", "rsqrt"], ["rcp14", "rsqrt14"]) in {
    defvar name = set#!if(p.IsHalf, "mask.", "")#stem;
    defm : AtWidths<name#packed, "V"#!toupper(stem)#P, "1ok">;
    def : OnFirstLane<name#scalar, "V"#!toupper(stem)#S, "12ok">;
  }
  def : OnFirstLane<set#"mask.cmp"#scalar, "VCMP"#S, "12ikr">;
  def : OnFirstLane<set#"mask.fpclass"#scalar, "VFPCLASS"#S, "1ik">;
  defm : AtWidths<set#"vfmadd"#packed, "VFMADD213"#P, "123r", Only512>;
  defm : AtWidths<set#"vfmaddsub"#packed, "VFMADDSUB213"#P, "123r", !if(p.IsHalf, From128, Only512)>;
  def : OnFirstLane<set#"vfmadd.f"#p.VT.Size, "VFMADD213"#S, "123r">;
  if !not(p.IsHalf) then {
    defm : AtWidths<"avx512.mask.range"#packed, "VRANGE"#P, "12iokr">;
    def : OnFirstLane<"avx512.mask.range"#scalar, "VRANGE"#S, "12okir">;
    foreach masking = ["k", "z"] in {
      defvar name = "avx512.mask"#!subst("k", "", masking)#".fixupimm";
      defm : AtWidths<name#packed, "VFIXUPIMM"#P, "123i"#masking#"r">;
      def : OnFirstLane<name#scalar, "VFIXUPIMM"#S, "123i"#masking#"r">;
    }
  }
}

foreach stem = ["vfmul", "vfcmul"] in {
  defm : AtWidths<"avx512fp16.mask."#stem#".cph", !toupper(stem)#"CPH", "12okr">;
  def : OnFirstLane<"avx512fp16.mask."#stem#".csh", !toupper(stem)#"CSH", "12okr">;
}
foreach stem = ["vfmadd", "vfcmadd"] in
  foreach masking = ["k", "z"] in {
    defvar name = "avx512fp16.mask"#!subst("k", "", masking)#"."#stem;
    defm : AtWidths<name#".cph", !toupper(stem)#"CPH", "231"#masking#"r">;
    def : OnFirstLane<name#".csh", !toupper(stem)#"CSH", "231"#masking#"r">;
  }

//===--- Conversions ---===//

multiclass Converts512<string set, string stem, list<int> sizes = From128> {
  defm : AtWidths<set#stem, "V"#!subst("VCVT", "CVT", !toupper(stem)), "1okr", sizes>;
}

foreach verb = ["cvt", "cvtt"] in {
  foreach to = ["udq", "qq", "uqq"] in
    foreach from = ["ps2", "pd2"] in defm : Converts512<"avx512.mask.", verb#from#to>;
  defm : Converts512<"avx512.mask.", verb#"pd2dq", [128, 512]>;
  foreach to = ["w", "uw", "dq", "udq", "qq", "uqq"] in defm : Converts512<"avx512fp16.mask.", "v"#verb#"ph2"#to>;
}
defm : Converts512<"avx512.mask.", "cvtps2dq">;
foreach stem = ["cvttps2dq", "cvtps2pd", "cvtpd2ps", "vcvtph2ps"] in defm : Converts512<"avx512.mask.", stem, Only512>;
foreach stem = ["cvtqq2ps", "cvtuqq2ps"] in defm : Converts512<"avx512.mask.", stem, [128]>;
foreach stem = ["vcvtpd2ph", "vcvtph2pd", "vcvtph2psx", "vcvtps2phx"] in defm : Converts512<"avx512fp16.mask.", stem>;
foreach stem = ["vcvtdq2ph", "vcvtudq2ph"] in defm : Converts512<"avx512fp16.mask.", stem, [128]>;
foreach stem = ["vcvtqq2ph", "vcvtuqq2ph"] in defm : Converts512<"avx512fp16.mask.", stem, [128, 256]>;
def : RoleIntrinsic<"avx512.mask.cvtpd2ps", "VCVTPD2PSZ128rr", "1ok">;
defm : AtWidths<"avx512.mask.vcvtps2ph", "VCVTPS2PH", "1iok">;
defm : AtWidths<"avx512bf16.cvtne2ps2bf16", "VCVTNE2PS2BF16", "12">;
defm : AtWidths<"avx512bf16.cvtneps2bf16", "VCVTNEPS2BF16", "1", From256>;
defm : AtWidths<"avx512bf16.mask.cvtneps2bf16", "VCVTNEPS2BF16", "1ok", [128]>;
foreach size = [128, 256] in def : RoleIntrinsic<"vcvtneps2bf16"#size, PlainForm<"VCVTNEPS2BF16", size, "">.Name, "1">;
defm : AtWidths<"avx512bf16.dpbf16ps", "VDPBF16PS", "123">;

multiclass RoundsToFloat<string letters, ValueType from, Precision p> {
  defvar types = ConvertedLanes<from, p.VT, 512>;
  defvar suffix = "itofp.round."#!cast<string>(types.To)#"."#!cast<string>(types.From);
  def : RoleIntrinsic<"avx512.s"#suffix, "VCVT"#letters#"2P"#p.Letter#"Zrr", "1r">;
  def : RoleIntrinsic<"avx512.u"#suffix, "VCVTU"#letters#"2P"#p.Letter#"Zrr", "1r">;
}
defm : RoundsToFloat<"W", i16, Halves>;
foreach p = [Singles, Halves] in defm : RoundsToFloat<"DQ", i32, p>;
foreach p = Precisions in defm : RoundsToFloat<"QQ", i64, p>;

foreach stem = ["cvtsd2ss", "cvtss2sd"] in def : OnFirstLane<"avx512.mask."#stem#".round", "V"#!toupper(stem), "12okr">;
foreach stem = ["vcvtsd2sh", "vcvtsh2sd", "vcvtsh2ss", "vcvtss2sh"] in
  def : OnFirstLane<"avx512fp16.mask."#stem#".round", !toupper(stem), "12okr">;
foreach wide = ["", "64"] in {
  defvar width = !if(!empty(wide), "32", "64");
  foreach integer = ["si", "usi"] in {
    defvar I = !toupper(integer)#wide;
    foreach float = ["ss", "sd"] in {
      def : OnFirstLane<"avx512.vcvt"#float#"2"#integer#width, "VCVT"#!toupper(float)#"2"#I, "1r">;
      def : OnFirstLane<"avx512.cvtt"#float#"2"#integer#wide, "VCVTT"#!toupper(float)#"2"#I, "1r">;
    }
    def : OnFirstLane<"avx512fp16.vcvtsh2"#integer#width, "VCVTSH2"#I, "1r">;
    def : OnFirstLane<"avx512fp16.vcvttsh2"#integer#width, "VCVTTSH2"#I, "1r">;
    def : OnFirstLane<"avx512fp16.vcvt"#integer#wide#"2sh", "VCVT"#I#"2SH", "12r">;
  }
  def : OnFirstLane<"avx512.cvtsi2ss"#width, "VCVTSI"#wide#"2SS", "12r">;
  def : OnFirstLane<"avx512.cvtusi"#wide#"2ss", "VCVTUSI"#wide#"2SS", "12r">;
}
def : OnFirstLane<"avx512.cvtsi2sd64", "VCVTSI642SD", "12r">;
def : OnFirstLane<"avx512.cvtusi642sd", "VCVTUSI642SD", "12r">;

foreach saturation = ["", "s", "us"] in
  foreach pair = ["wb", "db", "dw", "qb", "qw", "qd"] in {
    defvar name = "avx512.mask.pmov"#saturation#"."#pair;
    defvar family = "VPMOV"#!toupper(saturation#pair);
    // Clang spells the rest of these with trunc.
    defm : AtWidths<name, family, "1ok", !if(!and(!empty(saturation), !or(!eq(pair, "wb"), !eq(pair, "qd"))), [128], From128)>;
    foreach size = From128 in def : RoleIntrinsic<name#".mem."#size, family#WidthName<size>.Suffix#"mr", "p1k">;
  }

//===--- Integers ---===//

foreach pair = [["packssdw", "ACKSSDW"], ["packsswb", "ACKSSWB"], ["packusdw", "ACKUSDW"], ["packuswb", "ACKUSWB"],
                ["pavg.b", "AVGB"], ["pavg.w", "AVGW"], ["pmaddubs.w", "MADDUBSW"], ["pmaddw.d", "MADDWD"],
                ["pmul.hr.sw", "MULHRSW"], ["pmulh.w", "MULHW"], ["pmulhu.w", "MULHUW"], ["psad.bw", "SADBW"],
                ["pshuf.b", "SHUFB"], ["vpermilvar.ps", "ERMILPS"], ["vpermilvar.pd", "ERMILPD"]] in
  defm : AtWidths<"avx512."#pair[0], "VP"#pair[1], "12", Only512>;

foreach stem = ["sll", "srl", "sra"] in
  foreach letter = ["w", "d", "q"] in {
    defvar sizes = !if(!eq(stem#letter, "sraq"), From128, Only512);
    defm : AtWidths<"avx512.p"#stem#"."#letter, "VP"#!toupper(stem#letter), "12", sizes>;
    defm : AtWidths<"avx512.p"#stem#"v."#letter, "VP"#!toupper(stem#"v"#letter), "12", !if(!eq(letter, "w"), From128, sizes)>;
  }

foreach letter = ["d", "q"] in {
  defm : AtWidths<"avx512.conflict."#letter, "VPCONFLICT"#!toupper(letter), "1">;
  defm : AtWidths<"avx512.pternlog."#letter, "VPTERNLOG"#!toupper(letter), "123i">;
}
defm : AtWidths<"avx512.dbpsadbw", "VDBPSADBW", "12i">;
defm : AtWidths<"avx512.pmultishift.qb", "VPMULTISHIFTQB", "12">;
defm : AtWidths<"avx512.vpshufbitqmb", "VPSHUFBITQMB", "12">;
defm : AtWidths<"avx512.broadcastmb", "VPBROADCASTMB2Q", "1">;
defm : AtWidths<"avx512.broadcastmw", "VPBROADCASTMW2D", "1">;
foreach letter = ["b", "w", "d", "q"] in def : RoleIntrinsic<"avx512.kadd."#letter, "KADD"#!toupper(letter)#"kk", "12">;

foreach pair = [["vpdpbusd", "VPDPBUSD"], ["vpdpbusds", "VPDPBUSDS"], ["vpdpwssd", "VPDPWSSD"], ["vpdpwssds", "VPDPWSSDS"],
                ["vpmadd52l.uq", "VPMADD52LUQ"], ["vpmadd52h.uq", "VPMADD52HUQ"]] in {
  foreach form = [VexXMM, VexYMM] in def : RoleIntrinsic<"avx512."#pair[0]#"."#form.Size, pair[1]#form.Suffix#"rr", "123">;
  defm : AtWidths<"avx512."#pair[0], pair[1], "123">;
}

foreach stem = ["mulb", "affineqb", "affineinvqb"] in {
  defvar roles = !if(!eq(stem, "mulb"), "12", "12i");
  foreach form = [VexXMM, VexYMM, LegacyXMM] in
    def : RoleIntrinsic<"vgf2p8"#stem#"."#form.Size,
                        form.Prefix#"GF2P8"#!toupper(stem)#form.Suffix#"rr"#!substr(roles, 2), roles>;
  defm : AtWidths<"vgf2p8"#stem, "VGF2P8"#!toupper(stem), roles, Only512>;
}
foreach stem = ["aesenc", "aesenclast", "aesdec", "aesdeclast"] in defm : AtWidths<"aesni."#stem, "V"#!toupper(stem), "12", Only512>;
defm : AtWidths<"pclmulqdq", "VPCLMULQDQ", "12i", Only512>;

//===--- Moves between lanes, and gathers ---===//

foreach i = 0...5 in {
  defvar element = [i8, i16, i32, i64, f32, f64][i];
  defvar names = Moving<element>;
  defm : AtWidths<"avx512.permvar."#["qi", "hi", "si", "di", "sf", "df"][i], "VPERM"#names.Letters, "21",
                  !cond(!lt(element.Size, 32): From128, !eq(element.Size, 32): Only512, true: From256)>;
  defm : AtWidths<"avx512.vpermi2var."#["qi", "hi", "d", "q", "ps", "pd"][i], "VPERMI2"#names.Letters, "213">;
  foreach size = From128 in
    foreach verb = ["compress", "expand"] in
      def : RoleIntrinsic<"avx512.mask."#verb#"."#!cast<string>(VectorOf<element, size>.VT),
                          PlainForm<names.Prefix#!toupper(verb)#names.Letters, size, "">.Name, "1ok">;
}

// The older of each pair takes its mask as an integer.
multiclass Indexed<string gather, string scatter, string index, ValueType element, int size> {
  defvar names = Moving<element>;
  defvar ending = index#names.Letters#WidthName<size>.Suffix;
  foreach set = ["avx512.mask.", "avx512."] in {
    def : RoleIntrinsic<set#"gather"#gather, names.Prefix#"GATHER"#ending#"rm", "opvks">;
    def : RoleIntrinsic<set#"scatter"#scatter, names.Prefix#"SCATTER"#ending#"mr", "pkv1s">;
  }
}

foreach i = 0...3 in
  foreach index = ["d", "q"] in {
    defvar element = [i32, i64, f32, f64][i];
    defvar wide = "."#index#["pi", "pq", "ps", "pd"][i]#".512";
    defm : Indexed<wide, wide, !toupper(index), element, 512>;
    foreach size = [128, 256] in {
      defvar narrow = !if(!eq(index, "d"), "siv", "div")#!div(size, element.Size)#"."#["si", "di", "sf", "df"][i];
      defm : Indexed<"3"#narrow, narrow, !toupper(index), element, size>;
    }
  }
