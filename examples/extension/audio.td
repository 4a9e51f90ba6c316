// An audio unit for x86-64. docs/extensions.md builds this file step by step.
include "X86.td"

// The distance between two numbers, on the ordinary registers.
let Constraints = "$a = $dst" in
def DIST32rr : I<0xE8, MRMSrcReg, (outs GR32:$dst), (ins GR32:$a, GR32:$b),
                 "distl\t{$b, $dst|$dst, $b}",
                 [(set GR32:$dst, (abs (sub GR32:$a, GR32:$b)))]>, T8;

// Eight registers, each of 64 samples.
foreach i = 0...7 in
  def A#i : X86Reg<"a"#i, i>;

def Samples : RegisterClass<"X86", [v64i16], 1024, (sequence "A%u", 0, 7)>;
def samplemem : X86MemOperand<1024>;

def ALOAD : I<0xD0, MRMSrcMem, (outs Samples:$dst), (ins samplemem:$src),
              "amov\t{$src, $dst|$dst, $src}",
              [(set Samples:$dst, (load addr:$src))]>, TA, VEX;

def ASTORE : I<0xD1, MRMDestMem, (outs), (ins samplemem:$dst, Samples:$src),
               "amov\t{$src, $dst|$dst, $src}",
               [(store Samples:$src, addr:$dst)]>, TA, VEX;

// An addition that clips, from a register or from memory.
def AMIXrr : I<0xD2, MRMSrcReg, (outs Samples:$dst), (ins Samples:$a, Samples:$b),
               "amix\t{$b, $a, $dst|$dst, $a, $b}",
               [(set Samples:$dst, (saddsat Samples:$a, Samples:$b))]>, TA, VEX_4V;

def AMIXrm : I<0xD2, MRMSrcMem, (outs Samples:$dst), (ins Samples:$a, samplemem:$b),
               "amix\t{$b, $a, $dst|$dst, $a, $b}",
               [(set Samples:$dst, (saddsat Samples:$a, (load addr:$b)))]>, TA, VEX_4V;

// Halves every sample, $n times.
def AFADE : Ii8<0xD3, MRMSrcReg, (outs Samples:$dst), (ins Samples:$a, u8imm:$n),
                "afade\t{$n, $a, $dst|$dst, $a, $n}",
                [(set Samples:$dst, (sra Samples:$a, imm:$n))]>, TA, VEX;
