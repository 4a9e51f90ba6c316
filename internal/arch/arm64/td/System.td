// Hints, barriers, exceptions and system registers.

class Hint<int number, string text> : A64<[0xD503201F, !shl(number, 5)], (outs), (ins), text>, SideEffects;

def NOP : A64<[0xD503201F], (outs), (ins), "nop">, Moves<OpNop>;
foreach number = 1...6 in {
  defvar name = ["", "yield", "wfe", "wfi", "sev", "sevl", "dgh"][number];
  def !toupper(name) : Hint<number, name>;
}
def ESB : Hint<16, "esb">;
def CSDB : Hint<20, "csdb">;

// Older processors take these as hints that do nothing, so they need no feature.
let Op = OpNop in {
  def BTI   : Hint<32, "bti">;
  def BTIc  : Hint<34, "bti\tc">;
  def BTIj  : Hint<36, "bti\tj">;
  def BTIjc : Hint<38, "bti\tjc">;
}
let Uses = [X30], Defs = [X30] in {
  def XPACLRI : Hint<7, "xpaclri">;
  foreach n = 0...7 in {
    defvar name = ["paciaz", "paciasp", "pacibz", "pacibsp", "autiaz", "autiasp", "autibz", "autibsp"][n];
    def !toupper(name) : Hint<!add(24, n), name>;
  }
}
foreach n = 0...3 in let Uses = [X16, X17], Defs = [X17] in {
  defvar name = ["pacia1716", "pacib1716", "autia1716", "autib1716"][n];
  def !toupper(name) : Hint<!add(8, n, n), name>;
}

let hasSideEffects = true in {
  def HINT : A64<[0xD503201F], (outs), (ins Imm<"11-5">:$number), "hint\t$number">;
  def CLREX  : A64<[0xD5033F5F], (outs), (ins), "clrex">;
  def CLREXi : A64<[0xD503305F], (outs), (ins Imm<"11-8">:$number), "clrex\t$number">;
  def SSBB  : A64<[0xD503309F], (outs), (ins), "ssbb">;
  def PSSBB : A64<[0xD503349F], (outs), (ins), "pssbb">;
  def DSB : A64<[0xD503309F], (outs), (ins Imm<"11-8", "barrier">:$kind), "dsb\t$kind">;
  def DMB : A64<[0xD50330BF], (outs), (ins Imm<"11-8", "barrier">:$kind), "dmb\t$kind">;
  def ISB : A64<[0xD5033FDF], (outs), (ins), "isb">;
  def ISBsy : A64<[0xD5033FDF], (outs), (ins), "isb\tsy">, CodeGenOnly;
  def ISBi : A64<[0xD50330DF], (outs), (ins Imm<"11-8", "decimal">:$kind), "isb\t$kind">;
  def SB : A64<[0xD50330FF], (outs), (ins), "sb">;

  def SVC : A64<[0xD4000001], (outs), (ins Imm<"20-5", "hex">:$number), "svc\t$number">;
  def HVC : A64<[0xD4000002], (outs), (ins Imm<"20-5", "hex">:$number), "hvc\t$number">;
  def SMC : A64<[0xD4000003], (outs), (ins Imm<"20-5", "hex">:$number), "smc\t$number">;
  def BRK : A64<[0xD4200000], (outs), (ins Imm<"20-5", "hex">:$number), "brk\t$number">;
  def HLT : A64<[0xD4400000], (outs), (ins Imm<"20-5", "hex">:$number), "hlt\t$number">;
  def UDF : A64<[0], (outs), (ins Imm<"15-0">:$number), "udf\t$number"> { let isBarrier = true; let isTerminator = true; }
  def ERET : A64<[0xD69F03E0], (outs), (ins), "eret">, Returns;

  def MRS : A64<[0xD5300000], (outs GPR64:$Rt), (ins Imm<"19-5", "system">:$register), "mrs\t$Rt, $register">;
  def MSR : A64<[0xD5100000], (outs), (ins Imm<"19-5", "system">:$register, GPR64:$Rt), "msr\t$register, $Rt">;
}

// The cache operations that a program may use.
class CacheOperation<string unit, string name, int crm, int op2>
    : A64<[0xD50B7000, !shl(crm, 8), !shl(op2, 5)], (outs), (ins GPR64:$Rt), unit#"\t"#name#", $Rt">, SideEffects;
def DC_ZVA   : CacheOperation<"dc", "zva", 4, 1>;
def DC_GVA   : CacheOperation<"dc", "gva", 4, 3>, Needs<FeatureMTE>;
def DC_GZVA  : CacheOperation<"dc", "gzva", 4, 4>, Needs<FeatureMTE>;
def DC_CVAC  : CacheOperation<"dc", "cvac", 10, 1>;
def DC_CVAU  : CacheOperation<"dc", "cvau", 11, 1>;
def DC_CVAP  : CacheOperation<"dc", "cvap", 12, 1>;
def DC_CIVAC : CacheOperation<"dc", "civac", 14, 1>;
def IC_IVAU  : CacheOperation<"ic", "ivau", 5, 1>;

def : Pat<(Intrinsic<"hint", 1, 0> (i32 Within<0, 127>:$n)), (HINT $n)>;
def : Pat<(Intrinsic<"dmb", 1, 0> (i32 Within<0, 15>:$n)), (DMB $n)>;
def : Pat<(Intrinsic<"dsb", 1, 0> (i32 Within<0, 15>:$n)), (DSB $n)>;
def : Pat<(Intrinsic<"isb", 1, 0> (i32 Within<0, 15>:$n)), (ISBi $n)>;
def : Pat<(Intrinsic<"break", 1, 0> (i32 Within<0, 65535>:$n)), (BRK $n)>;
def : Pat<(Intrinsic<"hlt", 1, 0> (i32 Within<0, 65535>:$n)), (HLT $n)>;
def : Pat<(Intrinsic<"clrex", 0, 0>), (CLREX)>;

// A system register's number is its op0 (less 2), op1, CRn, CRm and op2.
def : Pat<(i64 (Intrinsic<"get.fpcr", 0>)), (MRS 0x5A20)>;
def : Pat<(i64 (Intrinsic<"get.fpsr", 0>)), (MRS 0x5A21)>;
def : Pat<(Intrinsic<"set.fpcr", 1, 0> i64:$x), (MSR 0x5A20, $x)>;
def : Pat<(Intrinsic<"set.fpsr", 1, 0> i64:$x), (MSR 0x5A21, $x)>;
def : Pat<(i64 (Node<"llvm.thread.pointer", 0>)), (MRS 0x5E82)>;
def : Pat<(i64 (Node<"llvm.readcyclecounter", 0>)), (MRS 0x5F02)>;
def : Pat<(i64 (Node<"llvm.readsteadycounter", 0>)), (MRS 0x5F02)>;
