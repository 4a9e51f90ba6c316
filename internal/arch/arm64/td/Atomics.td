// Ordered, exclusive and atomic accesses.
//
// Each family lists its sizes from a byte to a doubleword, and then its orderings: none, release,
// acquire and both. Lowering finds a form by adding to the first.

class AccessSize<string name, string suffix, int log> {
  string Name = name;
  string Suffix = suffix;
  int Bits = !shl(log, 30);
  int Bytes = !shl(1, log);
  RegisterClass GPR = !if(!eq(log, 3), GPR64, GPR32);
  ValueType VT = !cast<ValueType>([i8, i16, i32, i64][log]);
}
defvar AccessSizes = [AccessSize<"B", "b", 0>, AccessSize<"H", "h", 1>, AccessSize<"W", "", 2>, AccessSize<"X", "", 3>];
defvar Orderings = ["", "l", "a", "al"];

multiclass Ordered<int base, string name, bit loads, string place = ""> {
  foreach s = AccessSizes in
    def NAME#s.Name : Access<[base, s.Bits], name#s.Suffix, loads, (ins s.GPR:$Rt), "$Rt", Mem<s.Bytes, "offset", place, "signed">>, Moves, SideEffects;
}
defm LDAR   : Ordered<0x08DFFC00, "ldar", true>;
defm STLR   : Ordered<0x089FFC00, "stlr", false>;
defm LDXR   : Ordered<0x085F7C00, "ldxr", true>;
defm LDAXR  : Ordered<0x085FFC00, "ldaxr", true>;
defm LDAPR  : Ordered<0x38BFC000, "ldapr", true>, Needs<FeatureRCPC>;
defm LDAPUR : Ordered<0x19400000, "ldapur", true, "20-12">, Needs<FeatureRCPCImmo>;
defm STLUR  : Ordered<0x19000000, "stlur", false, "20-12">, Needs<FeatureRCPCImmo>;

class StoreExclusive<list<int> base, string name, dag data, string text, int bytes>
    : A64<base, (outs GPR32:$Rs), !con(data, (ins Mem<bytes>:$address)), name#"\t$Rs, "#text#", $address">, Moves, Stores, SideEffects {
  let Constraints = "@earlyclobber $Rs";
}
foreach release = [0, 1] in foreach s = AccessSizes in {
  defvar name = !if(release, "stlxr", "stxr");
  def !toupper(name)#s.Name : StoreExclusive<[0x08007C00, s.Bits, !shl(release, 15)], name#s.Suffix, (ins s.GPR:$Rt), "$Rt", s.Bytes>;
}
foreach w = Widths in foreach ordered = [0, 1] in {
  defvar base = !or(0x88200000, !shl(w.Is64, 30), !shl(ordered, 15));
  defvar pair = (ins w.GPR:$Rt, w.GPR:$Rt2);
  defvar load = !if(ordered, "ldaxp", "ldxp");
  defvar store = !if(ordered, "stlxp", "stxp");
  def !toupper(load)#w.Name : Access<[base, 0x400000, Rm31], load, true, pair, "$Rt, $Rt2", Mem<!div(w.Size, 4)>>, Moves, SideEffects;
  def !toupper(store)#w.Name : StoreExclusive<[base], store, pair, "$Rt, $Rt2", !div(w.Size, 4)>;
}

let Predicates = [Predicate<[FeatureLSE]>], mayLoad = true, mayStore = true, hasSideEffects = true in {
  foreach opcode = 0...8 in {
    defvar name = ["ldadd", "ldclr", "ldeor", "ldset", "ldsmax", "ldsmin", "ldumax", "ldumin", "swp"][opcode];
    defvar op = [OpAdd, OpLogic, OpLogic, OpLogic, OpMinMax, OpMinMax, OpMinMax, OpMinMax, OpMove][opcode];
    foreach order = 0...3 in foreach s = AccessSizes in
      def !toupper(name#!cast<string>(Orderings[order]))#s.Name : A64<[0x38200000, s.Bits, !shl(order, 22), !shl(opcode, 12)], (outs s.GPR:$Rt),
          (ins s.GPR:$Rs, Mem<s.Bytes>:$address), name#!cast<string>(Orderings[order])#s.Suffix#"\t$Rs, $Rt, $address">, Computes<op, s.VT>;
    if !lt(opcode, 8) then foreach order = [0, 1] in foreach s = AccessSizes in {
      defvar alias = "st"#!substr(name, 2)#!cast<string>(Orderings[order]);
      def !toupper(alias)#s.Name : A64<[0x38200000, s.Bits, !shl(order, 22), !shl(opcode, 12), Rd31], (outs),
          (ins s.GPR:$Rs, Mem<s.Bytes>:$address), alias#s.Suffix#"\t$Rs, $address">, Computes<op, s.VT>;
    }
  }
  foreach order = 0...3 in foreach s = AccessSizes in
    def "CAS"#!toupper(Orderings[order])#s.Name : A64<[0x08A07C00, s.Bits, !shl(!and(order, 1), 15), !shl(!and(order, 2), 21)],
        (outs s.GPR:$Rs), (ins s.GPR:$old, s.GPR:$Rt, Mem<s.Bytes>:$address), "cas"#!cast<string>(Orderings[order])#s.Suffix#"\t$Rs, $Rt, $address">,
        Computes<OpCompare, s.VT> { let Constraints = "$old = $Rs"; }
  foreach w = Widths in foreach order = 0...3 in
    def "CASP"#!toupper(Orderings[order])#w.Name : A64<[0x08207C00, !shl(w.Is64, 30), !shl(!and(order, 1), 15), !shl(!and(order, 2), 21)],
        (outs w.GPR:$Rs_even, w.GPR:$Rs_1), (ins w.GPR:$old, w.GPR:$old_1, w.GPR:$Rt_even, w.GPR:$Rt_1, Mem<!div(w.Size, 4)>:$address),
        "casp"#!cast<string>(Orderings[order])#"\t$Rs_even, $Rs_1, $Rt_even, $Rt_1, $address">, Computes<OpCompare, w.VT> {
      let Constraints = "$old = $Rs_even, $old_1 = $Rs_1";
    }
}
