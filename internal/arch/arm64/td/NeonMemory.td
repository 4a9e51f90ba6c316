// NEON's loads and stores of structures.
//
// Each has three forms in a row: plain, then stepping the base by the size of the access, and by a register.

multiclass Structure<int base, string name, dag data, string text, int bytes, Operation op> {
  defvar loads = !ne(!and(base, 0x400000), 0);
  defvar registers = !if(loads, !setdagop(data, outs), (outs));
  defvar lane = !if(!eq(!find(text, "$lane"), -1), (ins),
      (ins Lane<!cond(!and(base, 0x400): "30", !and(base, 0x8000): "30,12", !and(base, 0x4000): "30,12-11", true: "30,12-10")>:$lane));
  defvar inputs = !con(!if(loads, (ins), data), lane);
  let mayLoad = loads, mayStore = !not(loads), Op = op in {
    def NAME : A64<[base], registers, !con(inputs, (ins Mem<bytes>:$address)), name#"\t"#text#", $address">;
    def NAME#"_post" : A64<[base, 0x800000, Rm31], !con(registers, Back), !con(inputs, (ins Mem<bytes, "post-size", "", "unsigned", 1, bytes>:$address)),
                           name#"\t"#text#", $address$back">;
    def NAME#"_step" : A64<[base, 0x800000], !con(registers, Back), !con(inputs, (ins Mem<bytes, "post-register">:$address)),
                           name#"\t"#text#", $address$back">;
  }
}

defvar Arrangements = !listconcat(BHSD, [Doubles1]);

foreach loads = [1, 0] in foreach count = 1...4 in {
  defvar verb = !if(loads, "ld", "st");
  defvar Verb = !toupper(verb);
  defvar load = !shl(loads, 22);
  foreach s = Arrangements in {
    defvar group = List<"Rt", count, s.RC, s.Suffix>;
    defm Verb#"1x"#count#"_"#s.Name : Structure<!or(0x0C000000, load, s.Q, !shl(s.Log, 10), !cast<int>([0, 0x7000, 0xA000, 0x6000, 0x2000][count])),
        verb#"1", group.Operands, group.Text, !mul(count, !if(s.Q, 16, 8)), OpMove>;
  }
  if !gt(count, 1) then foreach s = BHSD in {
    defvar group = List<"Rt", count, s.RC, s.Suffix>;
    defm Verb#count#"_"#s.Name : Structure<!or(0x0C000000, load, s.Q, !shl(s.Log, 10), !shl(!sub(4, count), 14)),
        verb#count, group.Operands, group.Text, !mul(count, !if(s.Q, 16, 8)), OpShuffle>;
  }
  defvar single = !or(0x0D000000, load, !shl(!and(!sub(count, 1), 1), 21), !shl(!and(!sub(count, 1), 2), 12));
  foreach s = Scalars in {
    defvar group = List<"Rt", count, VPR128, "."#s.Letter>;
    defm Verb#count#"lane_"#s.Name : Structure<!or(single, !cast<int>([0, 0x4000, 0x8000, 0x8400][s.Log])),
        verb#count, group.Operands, group.Text#"[$lane]", !shl(count, s.Log), OpShuffle>;
  }
  if loads then foreach s = Arrangements in {
    defvar group = List<"Rt", count, s.RC, s.Suffix>;
    defm "LD"#count#"R_"#s.Name : Structure<!or(single, 0xC000, s.Q, !shl(s.Log, 10)),
        "ld"#count#"r", group.Operands, group.Text, !shl(count, s.Log), OpBroadcast>;
  }
}
