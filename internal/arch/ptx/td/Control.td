// Branches, calls, and the directives that stand among instructions.

let Op = OpControl, isTerminator = true in {
  // With a guard, a branch or return is no barrier.
  let isBranch = true in {
    def BRA : Guarded<"bra $to", (outs), (ins Place:$to)>;
    let isBarrier = true in
      def BRA_UNI : Guarded<"bra.uni $to", (outs), (ins Place:$to)>;
    let isIndirectBranch = true, isBarrier = true in
      def BRX_IDX : Guarded<"brx.idx $index, $table", (outs), (ins I32:$index, Number:$table)>;
  }
  let isBarrier = true, isReturn = true in {
    def RET : Guarded<"ret", (outs), (ins)>;
    def EXIT : Guarded<"exit", (outs), (ins)>;
  }
}
def : Rewrite<"llvm.nvvm.exit", [], [], (EXIT)>;
defm "" : Op<"trap", OpOther, [], [], ["llvm.trap"]>;
defm "" : Op<"brkpt", OpOther, [], [], ["llvm.debugtrap"]>;

// $result and $arguments are lists of .param variables, with their punctuation.
foreach convergent = [false, true] in
  let Op = OpControl, isCall = true, hasSideEffects = true, isConvergent = convergent in {
    defvar suffix = !if(convergent, "_CONVERGENT", "");
    def "CALL"#suffix : Guarded<"call $result$callee, $arguments", (outs), (ins Number:$result, Number:$callee, Number:$arguments)>;
    def "CALL_INDIRECT"#suffix
        : Guarded<"call $result$callee, $arguments, %prototype", (outs), (ins Number:$result, I64:$callee, Number:$arguments)>;
  }

let Op = OpNop in {
  def OPEN_SCOPE : Bare<"\\{", (outs), (ins)>;
  def CLOSE_SCOPE : Bare<"\\}", (outs), (ins)>;
  def DECLARE : Bare<"$declaration;", (outs), (ins Number:$declaration)>;
  def NO_UNROLL : Bare<".pragma \"nounroll\";", (outs), (ins)>;
}
let hasSideEffects = true, isConvergent = true in
  def INLINE_PTX : Bare<"$text", (outs), (ins Number:$text)>;
