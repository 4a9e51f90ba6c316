// A vector unit with sixteen registers of 2048 bits, and eight masks.
include "X86.td"

foreach i = 0...15 in
  def W#i : X86Reg<"w"#i, i>;
foreach i = 0...7 in
  def P#i : X86Reg<"p"#i, i>;

def Wide : RegisterClass<"X86", [v64i32], 2048, (sequence "W%u", 0, 15)>;
def Mask : RegisterClass<"X86", [v64i1], 64, (sequence "P%u", 0, 7)>;
def widemem : X86MemOperand<2048>;

// Each class needs a load and a store.
def WLOAD : I<0xD0, MRMSrcMem, (outs Wide:$dst), (ins widemem:$src), "wmov\t{$src, $dst|$dst, $src}",
              [(set Wide:$dst, (load addr:$src))]>, TA, VEX;
def WSTORE : I<0xD1, MRMDestMem, (outs), (ins widemem:$dst, Wide:$src), "wmov\t{$src, $dst|$dst, $src}",
               [(store Wide:$src, addr:$dst)]>, TA, VEX;
def PLOAD : I<0xD2, MRMSrcMem, (outs Mask:$dst), (ins i64mem:$src), "pmov\t{$src, $dst|$dst, $src}",
              [(set Mask:$dst, (load addr:$src))]>, TA, VEX;
def PSTORE : I<0xD3, MRMDestMem, (outs), (ins i64mem:$dst, Mask:$src), "pmov\t{$src, $dst|$dst, $src}",
               [(store Mask:$src, addr:$dst)]>, TA, VEX;
let isMoveReg = true in
def WMOVE : I<0xD0, MRMSrcReg, (outs Wide:$dst), (ins Wide:$src), "wmov\t{$src, $dst|$dst, $src}">, TA, VEX;

def WSPLAT : I<0xD4, MRMSrcReg, (outs Wide:$dst), (ins GR32:$x), "wsplat\t{$x, $dst|$dst, $x}",
               [(set Wide:$dst, (splat_vector GR32:$x))]>, TA, VEX;
def WSUM : I<0xD5, MRMSrcReg, (outs GR32:$dst), (ins Wide:$a), "wsum\t{$a, $dst|$dst, $a}",
             [(set GR32:$dst, (vecreduce_add Wide:$a))]>, TA, VEX, Timing<12, 4>;
def WADD : I<0xD6, MRMSrcReg, (outs Wide:$dst), (ins Wide:$a, Wide:$b), "wadd\t{$b, $a, $dst|$dst, $a, $b}",
             [(set Wide:$dst, (add Wide:$a, Wide:$b))]>, TA, VEX_4V;

let Constraints = "$sum = $dst" in
def WMAC : I<0xD7, MRMSrcReg, (outs Wide:$dst), (ins Wide:$sum, Wide:$a, Wide:$b), "wmac\t{$b, $a, $dst|$dst, $a, $b}",
             [(set Wide:$dst, (add Wide:$sum, (mul Wide:$a, Wide:$b)))]>, TA, VEX_4V, Timing<4, 2>;

// A comparison gives a mask.
def WGREATER : I<0xD8, MRMSrcReg, (outs Mask:$dst), (ins Wide:$a, Wide:$b), "wgt\t{$b, $a, $dst|$dst, $a, $b}",
                 [(set Mask:$dst, (setgt Wide:$a, Wide:$b))]>, TA, VEX_4V;

// EVEX_K puts the operand named $mask in the prefix.
let Constraints = "$a = $dst" in
def WADDk : I<0xD6, MRMSrcReg, (outs Wide:$dst), (ins Wide:$a, Mask:$mask, Wide:$b),
              "wadd\t{$b, $dst {${mask}}|$dst {${mask}}, $b}",
              [(set Wide:$dst, (vselect Mask:$mask, (add Wide:$a, Wide:$b), Wide:$a))]>, TA, EVEX, EVEX_K;
def WLOADk : I<0xD0, MRMSrcMem, (outs Wide:$dst), (ins Mask:$mask, widemem:$src),
               "wmov\t{$src, $dst {${mask}} {z}|$dst {${mask}} {z}, $src}",
               [(set Wide:$dst, (masked_load addr:$src, Mask:$mask, immAllZerosV))]>, TA, EVEX, EVEX_KZ;
def WSTOREk : I<0xD1, MRMDestMem, (outs), (ins widemem:$dst, Mask:$mask, Wide:$src),
                "wmov\t{$src, $dst {${mask}}|$dst {${mask}}, $src}",
                [(masked_store Wide:$src, addr:$dst, Mask:$mask)]>, TA, EVEX, EVEX_K;
