// The x87 floating-point stack. Operands name places on the stack as it is
// before the instruction pushes or pops.

class X87<bits<8> opcode, Format form, dag inputs, string text, Operation op>
    : I<opcode, form, (outs), inputs, text>, Computes<op, !if(!eq(op, OpOther), untyped, f80)>,
      Requires<[HasX87]>, SideEffects, NotMemoryFoldable {
  let Uses = [ST0];
  let Defs = [ST0, FPSW];
}

class X87Bare<bits<8> opcode, Format form, string mnemonic, Operation op = OpArithmetic>
    : X87<opcode, form, (ins), mnemonic, op>;

// `type` is that of the data in memory.
class X87Mem<bits<8> opcode, int n, string mnemonic, Operation op, ValueType type>
    : X87<opcode, Group<n>.Mem, (ins !cast<X86MemOperand>(!cast<string>(type)#"mem"):$ptr), mnemonic#"\t$ptr", op> {
  let OperandTypes = (types type:$ptr);
}

class X87Reg<bits<8> opcode, int n, string mnemonic, Operation op, list<string> operands = ["$op"]>
    : X87<opcode, Group<n>.Reg, (ins RST:$op), Asm<mnemonic, operands>.Text, op>;

multiclass X87FromMemory<int n, string mnemonic, Operation op> {
  def _F32m  : X87Mem<0xD8, n, "f"#mnemonic#"{s}", op, f32>;
  def _F64m  : X87Mem<0xDC, n, "f"#mnemonic#"{l}", op, f64>;
  def _FI16m : X87Mem<0xDE, n, "fi"#mnemonic#"{s}", op, i16>;
  def _FI32m : X87Mem<0xDA, n, "fi"#mnemonic#"{l}", op, i32>;
}

// With st(i) as the result, subtraction and division trade extensions with their
// reverses, and AT&T syntax trades their mnemonics.
multiclass X87Arithmetic<int n, string mnemonic, Operation op, int toOther = n, string otherMnemonic = mnemonic>
    : X87FromMemory<n, mnemonic, op> {
  def _FST0r  : X87Reg<0xD8, n, "f"#mnemonic, op, ["%st", "$op"]>;
  let Constraints = "@updates $op", Defs = [FPSW] in {
    def _FrST0  : X87Reg<0xDC, toOther, "f"#otherMnemonic, op, ["$op", "%st"]>;
    def _FPrST0 : X87Reg<0xDE, toOther, "f"#otherMnemonic#"p", op, ["$op", "%st"]>;
  }
}
defm ADD  : X87Arithmetic<0, "add", OpAdd>;
defm MUL  : X87Arithmetic<1, "mul", OpMul>;
defm SUB  : X87Arithmetic<4, "sub", OpSub, 5, "sub{r}">;
defm SUBR : X87Arithmetic<5, "subr", OpSub, 4, "sub{|r}">;
defm DIV  : X87Arithmetic<6, "div", OpDiv, 7, "div{r}">;
defm DIVR : X87Arithmetic<7, "divr", OpDiv, 6, "div{|r}">;

let Defs = [FPSW] in {
  defm COM  : X87FromMemory<2, "com", OpCompare>;
  defm COMP : X87FromMemory<3, "comp", OpCompare>;
  def COM_FST0r  : X87Reg<0xD8, 2, "fcom", OpCompare>;
  def COMP_FST0r : X87Reg<0xD8, 3, "fcomp", OpCompare>;
  def UCOM_Fr    : X87Reg<0xDD, 4, "fucom", OpCompare>;
  def UCOM_FPr   : X87Reg<0xDD, 5, "fucomp", OpCompare>;
  def FCOMPP     : X87Bare<0xDE, MRM_D9, "fcompp", OpCompare>;
  def UCOM_FPPr  : X87Bare<0xDA, MRM_E9, "fucompp", OpCompare>;
  def TST_F      : X87Bare<0xD9, MRM_E4, "ftst", OpCompare>;
  def XAM_F      : X87Bare<0xD9, MRM_E5, "fxam", OpCompare>;
}
let Defs = [EFLAGS, FPSW] in {
  def UCOM_FIr  : X87Reg<0xDB, 5, "fucomi", OpCompare, ["%st", "$op"]>;
  def UCOM_FIPr : X87Reg<0xDF, 5, "fucompi", OpCompare, ["%st", "$op"]>;
  def COM_FIr   : X87Reg<0xDB, 6, "fcomi", OpCompare, ["%st", "$op"]>;
  def COM_FIPr  : X87Reg<0xDF, 6, "fcompi", OpCompare, ["%st", "$op"]>;
}

defvar X87Conditions = ["b", "e", "be", "u"];
foreach n = 0...3 in let Uses = [ST0, EFLAGS] in {
  defvar condition = X87Conditions[n];
  defvar name = !subst("U", "P", !toupper(condition));
  def CMOV#name#"_F"  : X87Reg<0xDA, n, "fcmov"#condition, OpSelect, ["%st", "$op"]>;
  def CMOVN#name#"_F" : X87Reg<0xDB, n, "fcmovn"#condition, OpSelect, ["%st", "$op"]>;
}

//===--- Loads and stores ---===//

let Uses = []<Register> in {
  def LD_F32m : X87Mem<0xD9, 0, "fld{s}", OpMove, f32>;
  def LD_F64m : X87Mem<0xDD, 0, "fld{l}", OpMove, f64>;
  def LD_F80m : X87Mem<0xDB, 5, "fld{t}", OpMove, f80>;
  def LD_Frr  : X87Reg<0xD9, 0, "fld", OpMove>;
  def ILD_F16m : X87Mem<0xDF, 0, "fild{s}", OpConvert, i16>, Converts<i16, f80>;
  def ILD_F32m : X87Mem<0xDB, 0, "fild{l}", OpConvert, i32>, Converts<i32, f80>;
  def ILD_F64m : X87Mem<0xDF, 5, "fild{ll}", OpConvert, i64>, Converts<i64, f80>;
  def FBLDm  : X87Mem<0xDF, 4, "fbld", OpConvert, f80>;
  def LD_F1  : X87Bare<0xD9, MRM_E8, "fld1", OpMove>;
  def FLDL2T : X87Bare<0xD9, MRM_E9, "fldl2t", OpMove>;
  def FLDL2E : X87Bare<0xD9, MRM_EA, "fldl2e", OpMove>;
  def FLDPI  : X87Bare<0xD9, MRM_EB, "fldpi", OpMove>;
  def FLDLG2 : X87Bare<0xD9, MRM_EC, "fldlg2", OpMove>;
  def FLDLN2 : X87Bare<0xD9, MRM_ED, "fldln2", OpMove>;
  def LD_F0  : X87Bare<0xD9, MRM_EE, "fldz", OpMove>;
}

let Defs = [FPSW] in {
  let mayLoad = false, mayStore = true in {
    def ST_F32m  : X87Mem<0xD9, 2, "fst{s}", OpMove, f32>;
    def ST_F64m  : X87Mem<0xDD, 2, "fst{l}", OpMove, f64>;
    def ST_FP32m : X87Mem<0xD9, 3, "fstp{s}", OpMove, f32>;
    def ST_FP64m : X87Mem<0xDD, 3, "fstp{l}", OpMove, f64>;
    def ST_FP80m : X87Mem<0xDB, 7, "fstp{t}", OpMove, f80>;
    def IST_F16m  : X87Mem<0xDF, 2, "fist{s}", OpConvert, i16>;
    def IST_F32m  : X87Mem<0xDB, 2, "fist{l}", OpConvert, i32>;
    def IST_FP16m : X87Mem<0xDF, 3, "fistp{s}", OpConvert, i16>;
    def IST_FP32m : X87Mem<0xDB, 3, "fistp{l}", OpConvert, i32>;
    def IST_FP64m : X87Mem<0xDF, 7, "fistp{ll}", OpConvert, i64>;
    let Predicates = [HasSSE3] in {
      def ISTT_FP16m : X87Mem<0xDF, 1, "fisttp{s}", OpConvert, i16>;
      def ISTT_FP32m : X87Mem<0xDB, 1, "fisttp{l}", OpConvert, i32>;
      def ISTT_FP64m : X87Mem<0xDD, 1, "fisttp{ll}", OpConvert, i64>;
    }
    def FBSTPm : X87Mem<0xDF, 6, "fbstp", OpConvert, f80>;
  }
  let Constraints = "@writes $op" in {
    def ST_Frr  : X87Reg<0xDD, 2, "fst", OpMove>;
    def ST_FPrr : X87Reg<0xDD, 3, "fstp", OpMove>;
  }
}
let Constraints = "@updates $op" in
def XCH_F : X87Reg<0xD9, 1, "fxch", OpMove>;

//===--- Functions ---===//

def CHS_F   : X87Bare<0xD9, MRM_E0, "fchs", OpLogic>;
def ABS_F   : X87Bare<0xD9, MRM_E1, "fabs", OpLogic>;
def F2XM1   : X87Bare<0xD9, MRM_F0, "f2xm1">;
def FYL2X   : X87Bare<0xD9, MRM_F1, "fyl2x">;
def FPTAN   : X87Bare<0xD9, MRM_F2, "fptan">;
def FPATAN  : X87Bare<0xD9, MRM_F3, "fpatan">;
def FXTRACT : X87Bare<0xD9, MRM_F4, "fxtract">;
def FPREM1  : X87Bare<0xD9, MRM_F5, "fprem1">;
def FPREM   : X87Bare<0xD9, MRM_F8, "fprem">;
def FYL2XP1 : X87Bare<0xD9, MRM_F9, "fyl2xp1">;
def SQRT_F  : X87Bare<0xD9, MRM_FA, "fsqrt", OpSqrt>;
def FSINCOS : X87Bare<0xD9, MRM_FB, "fsincos">;
def FRNDINT : X87Bare<0xD9, MRM_FC, "frndint">;
def FSCALE  : X87Bare<0xD9, MRM_FD, "fscale">;
def FSIN    : X87Bare<0xD9, MRM_FE, "fsin">;
def FCOS    : X87Bare<0xD9, MRM_FF, "fcos">;

//===--- Control ---===//

let Uses = []<Register>, Defs = [FPSW] in {
  def FNOP    : X87Bare<0xD9, MRM_D0, "fnop", OpOther>;
  def FDECSTP : X87Bare<0xD9, MRM_F6, "fdecstp", OpOther>;
  def FINCSTP : X87Bare<0xD9, MRM_F7, "fincstp", OpOther>;
  def FNCLEX  : X87Bare<0xDB, MRM_E2, "fnclex", OpOther>;
  def FNINIT  : X87Bare<0xDB, MRM_E3, "fninit", OpOther>;
  def WAIT    : X87Bare<0x9B, RawFrm, "wait", OpOther>;
  def FFREE   : X87Reg<0xDD, 0, "ffree", OpOther>;
  def FFREEP  : X87Reg<0xDF, 0, "ffreep", OpOther>;
}
let Uses = []<Register>, Defs = [FPCW, FPSW] in {
  def FLDCW16m : X87Mem<0xD9, 5, "fldcw", OpOther, i16>;
  def FLDENVm  : X87<0xD9, MRM4m, (ins UnsizedMem<224>:$ptr), "fldenv\t$ptr", OpOther>;
  def FRSTORm  : X87<0xDD, MRM4m, (ins UnsizedMem<864>:$ptr), "frstor\t$ptr", OpOther>;
}
let Uses = [FPCW, FPSW], Defs = []<Register> in {
  def FNSTCW16m : X87Mem<0xD9, 7, "fnstcw", OpOther, i16>, Stores;
  def FNSTSWm   : X87Mem<0xDD, 7, "fnstsw", OpOther, i16>, Stores;
  def FSTENVm   : X87<0xD9, MRM6m, (ins UnsizedMem<224>:$ptr), "fnstenv\t$ptr", OpOther>, Stores;
  def FSAVEm    : X87<0xDD, MRM6m, (ins UnsizedMem<864>:$ptr), "fnsave\t$ptr", OpOther>, Stores;
}
let Uses = [FPSW], Defs = [AX] in
def FNSTSW16r : X87Bare<0xDF, MRM_E0, "fnstsw\t{%ax|ax}", OpOther>;
