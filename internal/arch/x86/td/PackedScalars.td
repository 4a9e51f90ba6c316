// The intrinsics that do scalar arithmetic on the first lane of a vector, and keep the other lanes.

multiclass FirstLaneOf<ScalarEncoding e, ScalarPrecision p, string set> {
  defvar type = VectorOf<p.VT, 128>.VT;
  defvar merging = !if(e.IsVEX, "", "_Int");

  def : Pat<(type (ByMnemonic<"mov"#p.Suffix, 2> untyped:$x, untyped:$y)),
            (!cast<Instruction>(e.Name#"MOV"#p.Name#"rr") untyped:$x, untyped:$y)>;
  foreach name = ["min", "max"] in
    def : Pat<(type (X86Intrinsic<set#"."#name#"."#p.Suffix, 2> type:$x, type:$y)),
              (!cast<Instruction>(e.Name#!toupper(name)#p.Name#"rr") type:$x, type:$y)>;
  defvar test = ImmLeaf<untyped, 0, !if(e.IsVEX, 31, 7)>;
  def : Pat<(type (X86Intrinsic<set#".cmp."#p.Suffix, 3> type:$x, type:$y, test:$cc)),
            (!cast<Instruction>(e.Name#"CMP"#p.Name#"rri") type:$x, type:$y, test:$cc)>;
  def : Pat<(type (X86Intrinsic<"sse41.round."#p.Suffix, 3> type:$x, type:$y, byteimm:$mode)),
            (!cast<Instruction>(e.Name#"ROUND"#p.Name#"ri"#merging) type:$x, type:$y, byteimm:$mode)>;
  foreach verb = ["cvt", "cvtt"] in
    foreach integer = [i32, i64] in {
      defvar name = verb#p.Suffix#"2si"#!if(!eq(integer, i64), "64", "");
      def : Pat<(integer (X86Intrinsic<set#"."#name, 1> type:$x)),
                (!cast<Instruction>(e.Name#!toupper(name)#"rr") type:$x)>;
    }
}

foreach e = [ScalarSSE, ScalarVEX] in {
  defm : FirstLaneOf<e, ScalarSingle, "sse">;
  defm : FirstLaneOf<e, ScalarDouble, "sse2">;

  defvar merging = !if(e.IsVEX, "", "_Int");
  foreach name = ["rcp", "rsqrt"] in
    def : Pat<(v4f32 (X86Intrinsic<"sse."#name#".ss", 1> v4f32:$x)),
              (!cast<Instruction>(e.Name#!toupper(name)#"SSr"#merging) v4f32:$x, v4f32:$x)>;
  def : Pat<(v4f32 (X86Intrinsic<"sse2.cvtsd2ss", 2> v4f32:$x, v2f64:$y)),
            (!cast<Instruction>(e.Name#"CVTSD2SSrr"#merging) v4f32:$x, v2f64:$y)>;
}
