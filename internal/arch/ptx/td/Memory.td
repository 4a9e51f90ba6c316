// Loads, stores, atomics, fences and address spaces.

foreach r = [I8, I16, I32, I64] in {
  foreach lanes = !if(!eq(r, I64), [1, 2], [1, 2, 4]) in {
    defvar names = !foreach(i, !range(lanes), InputNames[i]);
    defvar listed = !interleave(!foreach(name, names, "$"#name), ", ");
    defvar values = !if(!eq(lanes, 1), listed, "\\{"#listed#"\\}");
    defvar type = !if(!eq(lanes, 1), "", ".v"#lanes)#".b"#r.Bits;
    defvar where = (ins Access:$how, MemoryOperand<!mul(lanes, r.VT.Size)>:$p);
    def "LD"#NameOf<type>.Name
        : Guarded<"ld${how}"#type#" "#values#", $p", !dag(outs, !listsplat(r, lanes), names), where>, Moves, Loads;
    let takesImmediates = !ne(r, I8) in
      def "ST"#NameOf<type>.Name
          : Guarded<"st${how}"#type#" $p, "#values, (outs), !con(where, !dag(ins, !listsplat(r, lanes), names))>, Moves, Stores;
  }
  // ptxas allows no guard on the moves around a call. They do no harm when it is skipped.
  defvar memory = MemoryOperand<r.VT.Size>;
  def "LD_PARAM_B"#r.Bits : Bare<"ld.param.b"#r.Bits#" $a, $p;", (outs r:$a), (ins memory:$p)>, Moves, Loads;
  def "ST_PARAM_B"#r.Bits : Bare<"st.param.b"#r.Bits#" $p, $a;", (outs), (ins memory:$p, r:$a)>, Moves, Stores;
}

class AtomicNode<string name, int values> : SDNode<"ptx.atomic."#name, SDTypeProfile<1, !add(values, 2), []>>;

multiclass Atomic<string mnemonic, string name, Operation op, File r> {
  defvar id = NameOf<"atom."#mnemonic>.Name;
  def id : Guarded<"atom${how}."#mnemonic#" $d, $p, $a", (outs r:$d), (ins Access:$how, MemoryOperand<r.VT.Size>:$p, r:$a)>,
           Computes<op, r.VT>, Updates { let takesImmediates = true; }
  def : Pat<(r.VT (AtomicNode<name, 1> imm:$how, addr:$p, r.VT:$a)), (!cast<Instruction>(id) $how, $p, $a)>;
}
foreach r = [I32, I64] in {
  defm "" : Atomic<"add.u"#r.Bits, "add", OpAdd, r>;
  defm "" : Atomic<"exch.b"#r.Bits, "xchg", OpMove, r>;
  foreach name = ["and", "or", "xor"] in
    defm "" : Atomic<name#".b"#r.Bits, name, OpLogic, r>;
  foreach name = ["min", "max"] in {
    defm "" : Atomic<name#".s"#r.Bits, name, OpMinMax, r>;
    defm "" : Atomic<name#".u"#r.Bits, "u"#name, OpMinMax, r>;
  }
  def : Pat<(r.VT (AtomicNode<"sub", 1> imm:$how, addr:$p, r.VT:$a)),
            (Named<"ATOM_ADD_U", r>.I $how, $p, (Named<"SUB_S", r>.I 0, $a))>;
}
defm "" : Atomic<"inc.u32", "uinc_wrap", OpAdd, I32>;
defm "" : Atomic<"dec.u32", "udec_wrap", OpSub, I32>;
defm "" : Atomic<"add.noftz.f16", "fadd", OpAdd, F16>;
defm "" : Atomic<"add.f32", "fadd", OpAdd, F32>;
defm "" : Atomic<"add.f64", "fadd", OpAdd, F64>;
let Predicates = [SM90] in defm "" : Atomic<"add.noftz.bf16", "fadd", OpAdd, BF16>;

foreach r = [I16, I32, I64] in
  def "ATOM_CAS_B"#r.Bits : Guarded<"atom${how}.cas.b"#r.Bits#" $d, $p, $a, $b", (outs r:$d),
                                    (ins Access:$how, MemoryOperand<r.VT.Size>:$p, r:$a, r:$b)>, Moves, Updates;
// A byte is exchanged within its word, again for as long as only its neighbours differ.
def ATOM_CAS_B8 : Bare<!interleave([
    "\\{ .reg .b64 %at; .reg .b32 %shift, %word, %old, %new, %want, %put, %got; .reg .pred %again;",
    "and.b64 %at, $p, -4; cvt.u32.u64 %shift, $p; and.b32 %shift, %shift, 3; shl.b32 %shift, %shift, 3;",
    "cvt.u32.u8 %want, $a; cvt.u32.u8 %put, $b; mov.b32 %word, 0;",
    "%retry: bfi.b32 %old, %want, %word, %shift, 8; bfi.b32 %new, %put, %word, %shift, 8;",
    "atom${how}.cas.b32 %word, [%at], %old, %new; bfe.u32 %got, %word, %shift, 8;",
    "setp.ne.b32 %again, %word, %old; setp.eq.and.b32 %again, %got, %want, %again; @%again bra %retry;",
    "cvt.u16.u32 $d, %got; \\}"], "\n\t"), (outs I8:$d), (ins Access:$how, I64:$p, I8:$a, I8:$b)>, Moves, Updates, SideEffects;
def FENCE : Guarded<"fence${how}", (outs), (ins Access:$how)>, SideEffects;

foreach level = ["cta", "gl", "sys"] in
  defm "" : Op<"membar."#level, OpOther, [], [], ["llvm.nvvm.membar."#level]>;

def TO_GENERIC : Guarded<"cvta${how}.u64 $d, $a", (outs I64:$d), (ins Access:$how, I64:$a)>, Moves<OpAddress>;
let Predicates = [PTX77] in
  def PARAM_TO_GENERIC : Guarded<"cvta.param.u64 $d, $a", (outs I64:$d), (ins I64:$a)>, Moves<OpAddress>;
def SET_GENERIC : Guarded<"cvta.global.u64 $d, $a", (outs I64:$d), (ins Number:$a)>, Moves<OpAddress>;
def FROM_GENERIC : Guarded<"cvta.to${how}.u64 $d, $a", (outs I64:$d), (ins Access:$how, I64:$a)>, Moves<OpAddress>;
foreach space = ["global", "shared", "const", "local"] in
  defm "" : Op<"isspacep."#space, OpConvert, [Pred], [I64], ["llvm.nvvm.isspacep."#space]>;

let Predicates = [PTX73] in {
  def ALLOCA : Guarded<"alloca.u64 $d, $size, $align", (outs I64:$d), (ins I64:$size, Number:$align)>, SideEffects;
  defm "" : Op<"stacksave.u64", OpOther, [I64], [], ["llvm.stacksave"]>;
  defm "" : Op<"stackrestore.u64", OpOther, [], [I64], ["llvm.stackrestore"]>;
}
