// Branches, calls and returns, and pointer authentication.

def Target26 : Target<"25-0">;
def Target19 : Target<"23-5">;
def Target14 : Target<"18-5">;

class Jumps { bit isBranch = true; bit isTerminator = true; Operation Op = OpControl; }
class Calls { bit isCall = true; list<Register> Defs = [X30]; Operation Op = OpControl; }
class Returns { bit isReturn = true; bit isTerminator = true; bit isBarrier = true; Operation Op = OpControl; }
class JumpsAnywhere : Jumps { bit isIndirectBranch = true; bit isBarrier = true; }

// A branch's target is its first operand, and flipping bit 24 of a cbz or tbz gives its opposite.
def B   : A64<[0x14000000], (outs), (ins Target26:$target), "b\t$target">, Jumps { let isBarrier = true; }
def BL  : A64<[0x94000000], (outs), (ins Target26:$target), "bl\t$target">, Calls;
def BCC : A64<[0x54000000], (outs), (ins Target19:$target, Imm<"3-0", "condition">:$cond), "b.$cond\t$target">, Jumps, ReadsFlags;
foreach w = Widths in foreach nonzero = [0, 1] in let Type = w.VT in {
  defvar test = !if(nonzero, "bnz", "bz");
  def "C"#!toupper(test)#w.Name : A64<[0x34000000, w.SF, !shl(nonzero, 24)], (outs), (ins Target19:$target, w.GPR:$Rt),
                                      "c"#test#"\t$Rt, $target">, Jumps;
  def "T"#!toupper(test)#w.Name : A64<[0x36000000, w.SF, !shl(nonzero, 24)], (outs),
      (ins Target14:$target, w.GPR:$Rt, Imm<"23-19", "number", "unsigned", 1, !mul(w.Is64, 32)>:$bit), "t"#test#"\t$Rt, $bit, $target">, Jumps;
  if w.Is64 then
    def "T"#!toupper(test)#"Xlow" : A64<[0x36000000, !shl(nonzero, 24)], (outs), (ins Target14:$target, GPR64:$Rt, Imm<"23-19">:$bit),
                                        "t"#test#"\t$Rt, $bit, $target">, Jumps, CodeGenOnly;
}

def BR   : A64<[0xD61F0000], (outs), (ins GPR64:$Rn), "br\t$Rn">, JumpsAnywhere;
def BLR  : A64<[0xD63F0000], (outs), (ins GPR64:$Rn), "blr\t$Rn">, Calls;
def RET  : A64<[0xD65F03C0], (outs), (ins), "ret">, Returns { let Uses = [X30]; }
def RETr : A64<[0xD65F0000], (outs), (ins GPR64:$Rn), "ret\t$Rn">, Returns;

foreach key = [0, 1] in let Predicates = [Predicate<[FeaturePAuth]>] in {
  defvar k = ["a", "b"][key];
  defvar K = !toupper(k);
  defvar keyBit = !shl(key, 10);
  def RETA#K : A64<[0xD65F0BFF, keyBit], (outs), (ins), "reta"#k>, Returns { let Uses = [X30, SP]; }
  def BRA#K : A64<[0xD71F0800, keyBit], (outs), (ins GPR64:$Rn, GPR64sp:$Rt), "bra"#k#"\t$Rn, $Rt">, JumpsAnywhere;
  def BLRA#K : A64<[0xD73F0800, keyBit], (outs), (ins GPR64:$Rn, GPR64sp:$Rt), "blra"#k#"\t$Rn, $Rt">, Calls;
  def BRA#K#"Z" : A64<[0xD61F081F, keyBit], (outs), (ins GPR64:$Rn), "bra"#k#"z\t$Rn">, JumpsAnywhere;
  def BLRA#K#"Z" : A64<[0xD63F081F, keyBit], (outs), (ins GPR64:$Rn), "blra"#k#"z\t$Rn">, Calls;
  foreach kind = 0...3 in let Op = OpArithmetic, Type = i64, Constraints = "$old = $Rd" in {
    defvar name = ["paci", "pacd", "auti", "autd"][kind];
    def !toupper(name)#K : A64<[0xDAC10000, !shl(kind, 11), keyBit], (outs GPR64:$Rd), (ins GPR64:$old, GPR64sp:$Rn), name#k#"\t$Rd, $Rn">;
    def !toupper(name)#"Z"#K : A64<[0xDAC123E0, !shl(kind, 11), keyBit], (outs GPR64:$Rd), (ins GPR64:$old), name#"z"#k#"\t$Rd">;
  }
}
let Predicates = [Predicate<[FeaturePAuth]>], Op = OpArithmetic, Type = i64 in {
  def XPACI : A64<[0xDAC143E0], (outs GPR64:$Rd), (ins GPR64:$old), "xpaci\t$Rd">, Accumulates;
  def XPACD : A64<[0xDAC147E0], (outs GPR64:$Rd), (ins GPR64:$old), "xpacd\t$Rd">, Accumulates;
  def PACGA : A64<[0x9AC03000], (outs GPR64:$Rd), (ins GPR64:$Rn, GPR64sp:$Rm), "pacga\t$Rd, $Rn, $Rm">;
}
