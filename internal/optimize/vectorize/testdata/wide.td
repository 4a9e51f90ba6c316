// A unit that loads, adds and stores 64 lanes of i32.
include "X86.td"

foreach i = 0...15 in
  def W#i : X86Reg<"w"#i, i>;

def WIDE : RegisterClass<"X86", [v64i32], 2048, (sequence "W%u", 0, 15)>;
def widemem : X86MemOperand<2048>;

def WLOAD : I<0xE2, MRMSrcMem, (outs WIDE:$dst), (ins widemem:$src), "wload\t{$src, $dst|$dst, $src}",
              [(set WIDE:$dst, (v64i32 (load addr:$src)))]>, TA, VEX;
def WSTORE : I<0xE3, MRMDestMem, (outs), (ins widemem:$dst, WIDE:$src), "wstore\t{$src, $dst|$dst, $src}",
               [(store (v64i32 WIDE:$src), addr:$dst)]>, TA, VEX;
def WADD : I<0xE1, MRMSrcReg, (outs WIDE:$dst), (ins WIDE:$a, WIDE:$b), "wadd\t{$b, $a, $dst|$dst, $a, $b}",
             [(set WIDE:$dst, (add (v64i32 WIDE:$a), (v64i32 WIDE:$b)))]>, TA, VEX_4V;
