// Special registers, and the instructions by which threads work together.

multiclass Special<string name, File r = I32, string nvvm = name> {
  defvar id = NameOf<"read."#name>.Name;
  def id : Guarded<"mov.u"#r.Bits#" $d, %"#name, (outs r:$d), (ins)>, Moves;
  def : Rewrite<"llvm.nvvm.read.ptx.sreg."#nvvm, [r.VT], [], (!cast<Instruction>(id))>;
}
foreach axis = [".x", ".y", ".z"] in {
  foreach name = ["tid", "ntid", "ctaid", "nctaid"] in
    defm "" : Special<name#axis>;
  let Predicates = [SM90] in
    foreach name = ["clusterid", "nclusterid", "cluster_ctaid", "cluster_nctaid"] in
      defm "" : Special<name#axis, I32, !subst("_", ".", name)#axis>;
}
foreach name = ["laneid", "warpid", "nwarpid", "smid", "nsmid", "gridid", "clock", "pm0", "pm1", "pm2", "pm3",
                "total_smem_size", "dynamic_smem_size"] in
  defm "" : Special<name>;
foreach test = ["eq", "le", "lt", "ge", "gt"] in
  defm "" : Special<"lanemask_"#test, I32, "lanemask."#test>;
foreach n = 0...31 in
  defm "" : Special<"envreg"#n>;
defm "" : Special<"clock64", I64>;
defm "" : Special<"globaltimer", I64>;
def : Rewrite<"llvm.readcyclecounter", [i64], [], (READ_CLOCK64)>;
def : Rewrite<"llvm.nvvm.read.ptx.sreg.warpsize", [i32], [], (SET_B32 32)>;

// Barriers. Those that start with "bar" are convergent.
foreach form = [["bar", ".aligned"], ["barrier", ""]] in {
  defvar nvvm = "llvm.nvvm.barrier.cta.";
  defm "" : Op<form[0]#".sync", OpOther, [], [I32], [nvvm#"sync"#form[1]#".all"]>;
  defm "" : Op<form[0]#".arrive", OpOther, [], [I32, I32], [nvvm#"arrive"#form[1]#".count"]>;
  defvar counted = NameOf<form[0]#".sync.count">.Name;
  let isConvergent = true, takesImmediates = true in
    def counted : Guarded<form[0]#".sync $a, $b", (outs), (ins I32:$a, I32:$b)>, SideEffects;
  def : Selects<nvvm#"sync"#form[1]#".count", [], [i32, i32], counted>;
  defm "" : Op<form[0]#".red.popc.u32", OpOther, [I32], [I32, Pred], [nvvm#"red.popc"#form[1]#".all"]>;
  foreach name = ["and", "or"] in
    defm "" : Op<form[0]#".red."#name#".pred", OpOther, [Pred], [I32, Pred], [nvvm#"red."#name#form[1]#".all"]>;
}
defm "" : Op<"bar.warp.sync", OpOther, [], [I32], ["llvm.nvvm.bar.warp.sync"]>;
def : Rewrite<"llvm.nvvm.barrier0", [], [], (BAR_SYNC 0)>;
def : Rewrite<"llvm.nvvm.barrier0.popc", [i32], [i32], (BAR_RED_POPC_U32 0, (i1 (SETP_NE_S32 $a, 0)))>;
def : Rewrite<"llvm.nvvm.barrier0.and", [i32], [i32], (SELP_B32 (i1 (BAR_RED_AND_PRED 0, (i1 (SETP_NE_S32 $a, 0)))), 1, 0)>;
def : Rewrite<"llvm.nvvm.barrier0.or", [i32], [i32], (SELP_B32 (i1 (BAR_RED_OR_PRED 0, (i1 (SETP_NE_S32 $a, 0)))), 1, 0)>;
foreach name = ["llvm.nvvm.bar.sync", "llvm.nvvm.barrier.n"] in
  def : Selects<name, [], [i32], "bar.sync">;
def : Selects<"llvm.nvvm.barrier.sync", [], [i32], "barrier.sync">;
def : Selects<"llvm.nvvm.barrier.sync.cnt", [], [i32, i32], "barrier.sync.count">;
defm "" : Op<"nanosleep.u32", OpOther, [], [I32], ["llvm.nvvm.nanosleep"]>;

// Exchanges within a warp, all convergent. An intrinsic takes the mask of lanes first, and PTX last.
// One that also gives a predicate is keyed by its first result.
let isConvergent = true, takesImmediates = true in {
  foreach way = ["up", "down", "bfly", "idx"] in
    def "SHFL_PAIR_"#!toupper(way) : Guarded<"shfl.sync."#way#".b32 $d|$p, $b, $c, $e, $a", (outs I32:$d, Pred:$p),
                                             (ins I32:$a, I32:$b, I32:$c, I32:$e)>, Moves<OpShuffle>;
  foreach r = [I32, I64] in
    def "MATCH_ALL_B"#r.Bits
        : Guarded<"match.all.sync.b"#r.Bits#" $d|$p, $b, $a", (outs I32:$d, Pred:$p), (ins I32:$a, r:$b)>, Moves<OpShuffle>;
}
foreach way = ["up", "down", "bfly", "idx"] in {
  defvar name = "llvm.nvvm.shfl.sync."#way;
  defm "" : Op<"shfl.sync."#way#".b32", OpShuffle, [I32], [I32, I32, I32, I32], [name], "", "$d, $b, $c, $e, $a">;
  def : Selects<name, [f32], [i32, f32, i32, i32], "shfl.sync."#way#".b32">;
  foreach t = [i32, f32] in
    def : Selects<name#".pair", [t], [i32, t, i32, i32], "shfl.pair."#way>;
}
foreach r = [I32, I64] in {
  defm "" : Op<"match.any.sync.b"#r.Bits, OpShuffle, [I32], [I32, r], ["llvm.nvvm.match.any.sync"], "", "$d, $b, $a">;
  def : Selects<"llvm.nvvm.match.all.sync.pair", [i32], [i32, r.VT], "match.all.b"#r.Bits>;
}
foreach name = ["all", "any", "uni"] in
  defm "" : Op<"vote.sync."#name#".pred", OpShuffle, [Pred], [I32, Pred], ["llvm.nvvm.vote."#name#".sync"], "", "$d, $b, $a">;
defm "" : Op<"vote.sync.ballot.b32", OpShuffle, [I32], [I32, Pred], ["llvm.nvvm.vote.ballot.sync"], "", "$d, $b, $a">;
defm "" : Op<"activemask.b32", OpShuffle, [I32], [], ["llvm.nvvm.activemask"]>;
// These take the mask last already.
let Predicates = [SM80] in
  foreach form = [["add", "add.s32"], ["min", "min.s32"], ["max", "max.s32"], ["umin", "min.u32"], ["umax", "max.u32"],
                  ["and", "and.b32"], ["or", "or.b32"], ["xor", "xor.b32"]] in
    defm "" : Op<"redux.sync."#form[1], OpShuffle, [I32], [I32, I32], ["llvm.nvvm.redux.sync."#form[0]]>;
