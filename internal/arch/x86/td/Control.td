// Jumps, calls, returns, traps, flags and no-ops.

let Op = OpControl in {
  let isBranch = true, isTerminator = true in {
    let isBarrier = true in {
      def JMP_1 : Ii8<0xEB, RawFrm, (outs), (ins brtarget8:$dst), "jmp\t$dst">;
      def JMP_4 : Ii32<0xE9, RawFrm, (outs), (ins brtarget32:$dst), "jmp\t$dst">;
      let isIndirectBranch = true in {
        def JMP64r : I<0xFF, MRM4r, (outs), (ins GR64:$dst), "jmp{q}\t{*}$dst">;
        def JMP64m : I<0xFF, MRM4m, (outs), (ins i64mem:$dst), "jmp{q}\t{*}$dst">;
        def FARJMP16m : I<0xFF, MRM5m, (outs), (ins UnsizedMem<32>:$dst), "ljmp{w}\t{*}$dst">, OfWidth<Word>;
        def FARJMP32m : I<0xFF, MRM5m, (outs), (ins UnsizedMem<48>:$dst), "{l}jmp{l}\t{*}$dst">, OfWidth<DWord>;
        def FARJMP64m : I<0xFF, MRM5m, (outs), (ins UnsizedMem<80>:$dst), "ljmp{q}\t{*}$dst">, OfWidth<QWord>;
      }
    }
    let Uses = [EFLAGS] in {
      def JCC_1 : Ii8<0x70, AddCCFrm, (outs), (ins brtarget8:$dst, ccode:$cond), "j${cond}\t$dst">;
      def JCC_4 : Ii32<0x80, AddCCFrm, (outs), (ins brtarget32:$dst, ccode:$cond), "j${cond}\t$dst">, TB, OpSize32;
    }
    let Uses = [RCX] in def JRCXZ : Ii8<0xE3, RawFrm, (outs), (ins brtarget8:$dst), "jrcxz\t$dst">;
    let Uses = [ECX] in def JECXZ : Ii8<0xE3, RawFrm, (outs), (ins brtarget8:$dst), "jecxz\t$dst">, AdSize32;
    let Uses = [RCX], Defs = [RCX] in def LOOP : Ii8<0xE2, RawFrm, (outs), (ins brtarget8:$dst), "loop\t$dst">;
    let Uses = [RCX, EFLAGS], Defs = [RCX] in {
      def LOOPE  : Ii8<0xE1, RawFrm, (outs), (ins brtarget8:$dst), "loope\t$dst">;
      def LOOPNE : Ii8<0xE0, RawFrm, (outs), (ins brtarget8:$dst), "loopne\t$dst">;
    }
    let Defs = [EAX], Predicates = [HasRTM] in
    def XBEGIN_4 : Ii32<0xC7, MRM_F8, (outs), (ins brtarget32:$dst), "xbegin\t$dst">, SideEffects;
  }

  // What else a call changes depends on its convention.
  let Uses = [RSP], Defs = [RSP] in {
    let isCall = true, ImplicitStore = 8 in {
      def CALL64pcrel32 : Ii32<0xE8, RawFrm, (outs), (ins brtarget32:$dst), "call{q}\t$dst">;
      def CALL64r : I<0xFF, MRM2r, (outs), (ins GR64:$dst), "call{q}\t{*}$dst">;
      def CALL64m : I<0xFF, MRM2m, (outs), (ins i64mem:$dst), "call{q}\t{*}$dst">;
      def FARCALL16m : I<0xFF, MRM3m, (outs), (ins UnsizedMem<32>:$dst), "lcall{w}\t{*}$dst">, OfWidth<Word>;
      def FARCALL32m : I<0xFF, MRM3m, (outs), (ins UnsizedMem<48>:$dst), "{l}call{l}\t{*}$dst">, OfWidth<DWord>;
      def FARCALL64m : I<0xFF, MRM3m, (outs), (ins UnsizedMem<80>:$dst), "lcall{q}\t{*}$dst">, OfWidth<QWord>;
    }
    let isReturn = true, isTerminator = true, isBarrier = true, ImplicitLoad = 8 in {
      def RET64  : I<0xC3, RawFrm, (outs), (ins), "ret{q}">;
      def RETI64 : Ii16<0xC2, RawFrm, (outs), (ins s16imm:$size), "ret{q}\t$size">;
      foreach w = WideWidths in {
        defvar far = "{l}ret{"#w.Letter#"|f"#!if(!eq(w.Size, 64), "q", "")#"}";
        defvar popped = !if(!eq(w.Size, 16), i16imm, s16imm);
        def LRET#w.Size  : I<0xCB, RawFrm, (outs), (ins), far>, OfWidth<w>;
        def LRETI#w.Size : Ii16<0xCA, RawFrm, (outs), (ins popped:$size), far#"\t$size">, OfWidth<w>;
      }
      def IRET16 : I<0xCF, RawFrm, (outs), (ins), "iret{w}">, OfWidth<Word>;
      def IRET32 : I<0xCF, RawFrm, (outs), (ins), "iret{l|d}">, OfWidth<DWord>;
      def IRET64 : I<0xCF, RawFrm, (outs), (ins), "iretq">, OfWidth<QWord>;
    }
  }
}

// An instruction with no explicit operands.
class Bare<bits<8> opcode, Format form, string text, list<Register> reads = [], list<Register> writes = []>
    : I<opcode, form, (outs), (ins), text>, SideEffects {
  let Uses = reads;
  let Defs = writes;
}

let isTerminator = true, isBarrier = true in {
  def TRAP : Bare<0x0B, RawFrm, "ud2">, TB;
  foreach w = WideWidths in {
    defvar name = "UD1"#!toupper(w.Letter);
    def name#"r" : WidthI<w, 0xB9, MRMSrcReg, (outs), (ins w.RC:$src1, w.RC:$src2), "ud1", ["$src1", "$src2"]>,
                   TB, SideEffects, NotMemoryFoldable;
    def name#"m" : WidthI<w, 0xB9, MRMSrcMem, (outs), (ins w.RC:$src1, w.Mem:$src2), "ud1", ["$src1", "$src2"]>,
                   TB, SideEffects, NoAccess;
  }
}
def INT3 : Bare<0xCC, RawFrm, "int3">;
def INT  : Ii8<0xCD, RawFrm, (outs), (ins u8imm:$vector), "int\t$vector">, SideEffects;
def HLT  : Bare<0xF4, RawFrm, "hlt">;

def CMC : Bare<0xF5, RawFrm, "cmc", [EFLAGS], [EFLAGS]>;
def CLC : Bare<0xF8, RawFrm, "clc", [], [EFLAGS]>;
def STC : Bare<0xF9, RawFrm, "stc", [], [EFLAGS]>;
def CLD : Bare<0xFC, RawFrm, "cld", [], [DF]>;
def STD : Bare<0xFD, RawFrm, "std", [], [DF]>;
def SAHF : Bare<0x9E, RawFrm, "sahf", [AH], [EFLAGS]>, Requires<[HasLAHFSAHF]>;
def LAHF : Bare<0x9F, RawFrm, "lahf", [EFLAGS], [AH]>, Requires<[HasLAHFSAHF]>;

let Op = OpNop in {
  def NOOP  : I<0x90, RawFrm, (outs), (ins), "nop">;
  def PAUSE : Bare<0x90, RawFrm, "pause">, XS;
  foreach w = WideWidths in {
    defvar name = "NOOP"#!toupper(w.Letter);
    def name : WidthI<w, 0x1F, MRMXm, (outs), (ins w.Mem:$unused), "nop", ["$unused"]>, TB, NoAccess;
    def name#"r" : WidthI<w, 0x1F, MRMXr, (outs), (ins w.RC:$unused), "nop", ["$unused"]>, TB, NotMemoryFoldable;
  }
  def ENDBR64 : Bare<0x1E, MRM_FA, "endbr64">, TB, XS;
  def ENDBR32 : Bare<0x1E, MRM_FB, "endbr32">, TB, XS;
}

// Prefixes that stand alone, as in the padded call of __tls_get_addr.
class LonePrefix<bits<8> byte, string text> : I<byte, RawFrm, (outs), (ins), text>, Moves<OpNop>, CodeGenOnly;
def LOCK_PREFIX   : LonePrefix<0xF0, "lock">;
def REPNE_PREFIX  : LonePrefix<0xF2, "repne">;
def REP_PREFIX    : LonePrefix<0xF3, "rep">;
def DATA16_PREFIX : LonePrefix<0x66, "data16">;
def ADDR32_PREFIX : LonePrefix<0x67, "addr32">;
def REX64_PREFIX  : LonePrefix<0x48, "rex64">;
def ES_PREFIX : LonePrefix<0x26, "es">;
def CS_PREFIX : LonePrefix<0x2E, "cs">;
def SS_PREFIX : LonePrefix<0x36, "ss">;
def DS_PREFIX : LonePrefix<0x3E, "ds">;
def FS_PREFIX : LonePrefix<0x64, "fs">;
def GS_PREFIX : LonePrefix<0x65, "gs">;
