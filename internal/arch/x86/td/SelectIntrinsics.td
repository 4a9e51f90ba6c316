// The llvm.x86 intrinsics that work on general registers or on memory.

multiclass BinaryIntrinsic<string name, string reg, string mem, ValueType first, ValueType second> {
  defvar root = X86Intrinsic<name, 2>;
  def : Pat<(first (root first:$x, second:$y)), (!cast<Instruction>(reg) first:$x, second:$y)>;
  if !not(!empty(mem)) then
    def : Pat<(first (root first:$x, (second (load addr:$p)))), (!cast<Instruction>(mem) first:$x, addr:$p)>;
}

foreach w = AllWidths in {
  defvar sum = !if(!eq(w.Size, 64), i64, i32);
  defm : BinaryIntrinsic<"sse42.crc32."#sum.Size#"."#w.Size, "CRC32r"#sum.Size#"r"#w.Size,
                         "CRC32r"#sum.Size#"m"#w.Size, sum, w.VT>;
}

foreach w = LongWidths in
  foreach name = ["BEXTR", "BZHI", "PDEP", "PEXT"] in
    defm : BinaryIntrinsic<"bmi."#!tolower(name)#"."#w.Size, name#w.Size#"rr",
                           !if(!eq(!substr(name, 0, 1), "P"), name#w.Size#"rm", ""), w.VT, w.VT>;

class AddressIntrinsic<string name, Instruction instruction, list<Predicate> predicates = []>
    : Pat<(X86Intrinsic<name, 1, 0> (i64 addr:$p)), (instruction addr:$p)>, Requires<predicates>;
def : AddressIntrinsic<"sse2.clflush", CLFLUSH>;
def : AddressIntrinsic<"clflushopt", CLFLUSHOPT>;
def : AddressIntrinsic<"clwb", CLWB>;
def : AddressIntrinsic<"sse.ldmxcsr", LDMXCSR, [NoAVX]>;
def : AddressIntrinsic<"sse.stmxcsr", STMXCSR, [NoAVX]>;
def : AddressIntrinsic<"sse.ldmxcsr", VLDMXCSR>;
def : AddressIntrinsic<"sse.stmxcsr", VSTMXCSR>;

def : Pat<(X86Intrinsic<"sse3.monitor", 3, 0> i64:$p, i32:$extensions, i32:$hints),
          (MONITOR64rrr i64:$p, i32:$extensions, i32:$hints)>;
def : Pat<(X86Intrinsic<"sse3.mwait", 2, 0> i32:$extensions, i32:$hints), (MWAITrr i32:$extensions, i32:$hints)>;

// A store that passes the caches by.
def X86stream : PackedNode<"x86.stream", 2, false, 0>;
def : Pat<(X86stream i32:$x, addr:$p), (MOVNTImr addr:$p, i32:$x)>;
def : Pat<(X86stream i64:$x, addr:$p), (MOVNTI_64mr addr:$p, i64:$x)>;
foreach form = [LegacyXMM, VexXMM, VexYMM] in
  foreach element = PackedElements in {
    defvar type = VectorOf<element, form.Size>.VT;
    def : Pat<(X86stream type:$x, addr:$p),
              (InForm<!if(!eq(element.Kind, IntElements), "MOVNTDQ", "MOVNTPS"), form, "mr">.I addr:$p, type:$x)>;
  }
