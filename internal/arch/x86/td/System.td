// Fences, caches, processor state, and instructions for the operating system.

// An instruction of the two-byte map whose one operand is in memory.
class OnMemory<bits<8> opcode, Format form, string mnemonic, X86MemOperand memory>
    : I<opcode, form, (outs), (ins memory:$ptr), mnemonic#"\t$ptr">, TB, SideEffects;

// The same with one register, which it reads or writes.
class ReadsReg<bits<8> opcode, Format form, string mnemonic, RegisterClass rc>
    : I<opcode, form, (outs), (ins rc:$src), mnemonic#"\t$src">, TB, SideEffects, NotMemoryFoldable;
class WritesReg<bits<8> opcode, Format form, string mnemonic, RegisterClass rc>
    : I<opcode, form, (outs rc:$dst), (ins), mnemonic#"\t$dst">, TB, SideEffects, NotMemoryFoldable;

class TwoOperands<bits<8> opcode, Format form, dag results, dag inputs, string mnemonic>
    : I<opcode, form, results, inputs, Asm<mnemonic, ["$dst", "$src"]>.Text>, SideEffects, NotMemoryFoldable;

//===--- Fences and caches ---===//

def LFENCE : Bare<0xAE, MRM_E8, "lfence">, TB, Requires<[HasSSE2]>;
def MFENCE : Bare<0xAE, MRM_F0, "mfence">, TB, Requires<[HasSSE2]>;
def SFENCE : Bare<0xAE, MRM_F8, "sfence">, TB, Requires<[HasSSE1]>;
def SERIALIZE : Bare<0x01, MRM_E8, "serialize">, TB, Requires<[HasSERIALIZE]>;

class CacheHint<bits<8> opcode, Format form, string mnemonic, Predicate predicate>
    : OnMemory<opcode, form, mnemonic, i8mem>, NoAccess, Moves<OpPrefetch>, Requires<[predicate]>;
let OpSize = 8 in {
  def PREFETCHNTA : CacheHint<0x18, MRM0m, "prefetchnta", HasSSE1>;
  def PREFETCHT0  : CacheHint<0x18, MRM1m, "prefetcht0", HasSSE1>;
  def PREFETCHT1  : CacheHint<0x18, MRM2m, "prefetcht1", HasSSE1>;
  def PREFETCHT2  : CacheHint<0x18, MRM3m, "prefetcht2", HasSSE1>;
  def PREFETCHIT1 : CacheHint<0x18, MRM6m, "prefetchit1", HasPREFETCHI>;
  def PREFETCHIT0 : CacheHint<0x18, MRM7m, "prefetchit0", HasPREFETCHI>;
  def PREFETCH    : CacheHint<0x0D, MRM0m, "prefetch", HasPRFCHW>;
  def PREFETCHW   : CacheHint<0x0D, MRM1m, "prefetchw", HasPRFCHW>;
  def PREFETCHWT1 : CacheHint<0x0D, MRM2m, "prefetchwt1", HasPRFCHW>;
}
def CLFLUSH    : CacheHint<0xAE, MRM7m, "clflush", HasSSE2>;
def CLFLUSHOPT : CacheHint<0xAE, MRM7m, "clflushopt", HasCLFLUSHOPT>, PD;
def CLWB       : CacheHint<0xAE, MRM6m, "clwb", HasCLWB>, PD;
def CLDEMOTE   : CacheHint<0x1C, MRM0m, "cldemote", HasCLDEMOTE>;
let ImplicitStore = 64 in
def CLZERO64r : Bare<0x01, MRM_FC, "clzero", [RAX]>, TB, Requires<[HasCLZERO]>;
def INVD     : Bare<0x08, RawFrm, "invd">, TB;
def WBINVD   : Bare<0x09, RawFrm, "wbinvd">, TB;
def WBNOINVD : Bare<0x09, RawFrm, "wbnoinvd">, TB, XS, Requires<[HasWBNOINVD]>;

// Copies of 64 bytes to the address in a register.
multiclass CopyLine<string mnemonic, Predicate predicate> {
  foreach w = LongWidths in let ImplicitStore = 64, hasAdSize32 = !eq(w.Size, 32) in
    def NAME#w.Size : TwoOperands<0xF8, MRMSrcMem, (outs), (ins w.RC:$dst, i512mem:$src), mnemonic>, T8,
                      Requires<[predicate]>;
}
defm MOVDIR64B : CopyLine<"movdir64b", HasMOVDIR64B>, PD;
let Defs = [EFLAGS] in {
  defm ENQCMD  : CopyLine<"enqcmd", HasENQCMD>, XD;
  defm ENQCMDS : CopyLine<"enqcmds", HasENQCMD>, XS;
}

//===--- Counters, identity and random numbers ---===//

let OpMap = 1 in {
  def CPUID  : Bare<0xA2, RawFrm, "cpuid", [EAX, ECX], [EAX, EBX, ECX, EDX]>;
  def RDTSC  : Bare<0x31, RawFrm, "rdtsc", [], [RAX, RDX]>;
  def RDTSCP : Bare<0x01, MRM_F9, "rdtscp", [], [RAX, RDX, RCX]>;
  def RDPMC  : Bare<0x33, RawFrm, "rdpmc", [ECX], [RAX, RDX]>;
  def RDPRU  : Bare<0x01, MRM_FD, "rdpru", [ECX], [EAX, EDX]>, Requires<[HasRDPRU]>;
  def RDMSR  : Bare<0x32, RawFrm, "rdmsr", [ECX], [EAX, EDX]>;
  def WRMSR  : Bare<0x30, RawFrm, "wrmsr", [EAX, EDX, ECX]>;
  def XGETBV : Bare<0x01, MRM_D0, "xgetbv", [ECX], [EAX, EDX]>;
  def XSETBV : Bare<0x01, MRM_D1, "xsetbv", [EAX, EDX, ECX]>;
  def RDPKRUr : Bare<0x01, MRM_EE, "rdpkru", [ECX], [EAX, EDX]>, Requires<[HasPKU]>;
  def WRPKRUr : Bare<0x01, MRM_EF, "wrpkru", [EAX, ECX, EDX]>, Requires<[HasPKU]>;
}
def RDPID64 : WritesReg<0xC7, MRM7r, "rdpid", GR64>, XS, Requires<[HasRDPID]>;

foreach w = WideWidths in let Defs = [EFLAGS] in {
  def RDRAND#w.Size#"r" : WritesReg<0xC7, MRM6r, "rdrand"#w.Suffix, w.RC>, OfWidth<w>, Requires<[HasRDRAND]>;
  def RDSEED#w.Size#"r" : WritesReg<0xC7, MRM7r, "rdseed"#w.Suffix, w.RC>, OfWidth<w>, Requires<[HasRDSEED]>;
  // GNU as takes no suffix on these, so the compiler selects forms that have none.
  def RDRAND#w.Size#"rBare" : WritesReg<0xC7, MRM6r, "rdrand", w.RC>, OfWidth<w>, Requires<[HasRDRAND]>, CodeGenOnly;
  def RDSEED#w.Size#"rBare" : WritesReg<0xC7, MRM7r, "rdseed", w.RC>, OfWidth<w>, Requires<[HasRDSEED]>, CodeGenOnly;
}

foreach w = LongWidths in {
  defvar wide = !if(!eq(w.Size, 64), "64", "");
  let Predicates = [HasFSGSBase] in {
    def RDFSBASE#wide : WritesReg<0xAE, MRM0r, "rdfsbase"#w.Suffix, w.RC>, XS, WideIf<w>;
    def RDGSBASE#wide : WritesReg<0xAE, MRM1r, "rdgsbase"#w.Suffix, w.RC>, XS, WideIf<w>;
    def WRFSBASE#wide : ReadsReg<0xAE, MRM2r, "wrfsbase"#w.Suffix, w.RC>, XS, WideIf<w>;
    def WRGSBASE#wide : ReadsReg<0xAE, MRM3r, "wrgsbase"#w.Suffix, w.RC>, XS, WideIf<w>;
  }
  let Predicates = [HasPTWRITE] in {
    def PTWRITE#wide#"r" : ReadsReg<0xAE, MRM4r, "ptwrite"#w.Suffix, w.RC>, XS, WideIf<w>;
    def PTWRITE#wide#"m" : OnMemory<0xAE, MRM4m, "ptwrite"#w.Suffix, w.Mem>, XS, WideIf<w>;
  }
}

//===--- Saving and restoring state ---===//

multiclass State<bits<8> opcode, Format form, string mnemonic, X86MemOperand memory, Predicate predicate> {
  def "" : OnMemory<opcode, form, mnemonic, memory>, Requires<[predicate]>;
  def "64" : OnMemory<opcode, form, mnemonic#"64", memory>, REX_W, Requires<[predicate]>;
}
defm FXSAVE  : State<0xAE, MRM0m, "fxsave", UnsizedMem<4096>, HasFXSR>, Stores;
defm FXRSTOR : State<0xAE, MRM1m, "fxrstor", UnsizedMem<4096>, HasFXSR>, Loads;
// The size of an XSAVE area depends on the processor. These give its fixed part.
let Uses = [EDX, EAX] in {
  defvar area = UnsizedMem<4608>;
  defm XSAVE    : State<0xAE, MRM4m, "xsave", area, HasXSAVE>, Updates;
  defm XRSTOR   : State<0xAE, MRM5m, "xrstor", area, HasXSAVE>, Loads;
  defm XSAVEOPT : State<0xAE, MRM6m, "xsaveopt", area, HasXSAVEOPT>, Updates;
  defm XRSTORS  : State<0xC7, MRM3m, "xrstors", area, HasXSAVES>, Loads;
  defm XSAVEC   : State<0xC7, MRM4m, "xsavec", area, HasXSAVEC>, Stores;
  defm XSAVES   : State<0xC7, MRM5m, "xsaves", area, HasXSAVES>, Stores;
}

let Defs = [MXCSR] in {
  def LDMXCSR  : OnMemory<0xAE, MRM2m, "ldmxcsr", i32mem>, Requires<[HasSSE1]>;
  def VLDMXCSR : OnMemory<0xAE, MRM2m, "vldmxcsr", i32mem>, VEX, WIG, Requires<[HasAVX]>;
}
let Uses = [MXCSR] in {
  def STMXCSR  : OnMemory<0xAE, MRM3m, "stmxcsr", i32mem>, Stores, Requires<[HasSSE1]>;
  def VSTMXCSR : OnMemory<0xAE, MRM3m, "vstmxcsr", i32mem>, Stores, VEX, WIG, Requires<[HasAVX]>;
}

//===--- Transactions, waiting and user interrupts ---===//

let Predicates = [HasRTM] in {
  def XEND   : Bare<0x01, MRM_D5, "xend">, TB;
  def XTEST  : Bare<0x01, MRM_D6, "xtest", [], [EFLAGS]>, TB;
  def XABORT : Ii8<0xC6, MRM_F8, (outs), (ins i8imm:$reason), "xabort\t$reason">, SideEffects;
}
def XSUSLDTRK : Bare<0x01, MRM_E8, "xsusldtrk">, TB, XD, Requires<[HasTSXLDTRK]>;
def XRESLDTRK : Bare<0x01, MRM_E9, "xresldtrk">, TB, XD, Requires<[HasTSXLDTRK]>;

def MONITOR64rrr  : Bare<0x01, MRM_C8, "monitor", [RAX, ECX, EDX]>, TB, Requires<[HasSSE3]>;
def MWAITrr       : Bare<0x01, MRM_C9, "mwait", [ECX, EAX]>, TB, Requires<[HasSSE3]>;
def MONITORX64rrr : Bare<0x01, MRM_FA, "monitorx", [RAX, ECX, EDX]>, TB, Requires<[HasMWAITX]>;
def MWAITXrrr     : Bare<0x01, MRM_FB, "mwaitx", [ECX, EAX, EBX]>, TB, Requires<[HasMWAITX]>;
let Predicates = [HasWAITPKG] in {
  def UMONITOR64 : ReadsReg<0xAE, MRM6r, "umonitor", GR64>, XS;
  def UMONITOR32 : ReadsReg<0xAE, MRM6r, "umonitor", GR32>, XS, AdSize32;
  let Uses = [EAX, EDX], Defs = [EFLAGS] in {
    def UMWAIT : ReadsReg<0xAE, MRM6r, "umwait", GR32>, XD;
    def TPAUSE : ReadsReg<0xAE, MRM6r, "tpause", GR32>, PD;
  }
}

let Predicates = [HasUINTR], OpMap = 1, OpPrefix = 0xF3 in {
  def UIRET  : Bare<0x01, MRM_EC, "uiret">;
  def TESTUI : Bare<0x01, MRM_ED, "testui", [], [EFLAGS]>;
  def CLUI   : Bare<0x01, MRM_EE, "clui">;
  def STUI   : Bare<0x01, MRM_EF, "stui">;
  def SENDUIPI : ReadsReg<0xC7, MRM6r, "senduipi", GR64>;
}

//===--- Shadow stacks ---===//

let Predicates = [HasSHSTK] in {
  foreach w = LongWidths in {
    defvar letter = !subst("l", "d", w.Letter);
    defvar upper = !toupper(letter);
    let Uses = [SSP], Defs = [SSP] in
    def INCSSP#upper : ReadsReg<0xAE, MRM5r, "incssp"#letter, w.RC>, XS, WideIf<w>;
    // With no shadow stack, the register keeps its value.
    let Uses = [SSP] in
    def RDSSP#upper : I<0x1E, MRM1r, (outs w.RC:$dst), (ins w.RC:$src1), "rdssp"#letter#"\t$dst">,
                      TB, XS, WideIf<w>, TwoAddress, SideEffects;
    def WRSS#upper  : TwoOperands<0xF6, MRMDestMem, (outs), (ins w.Mem:$dst, w.RC:$src), "wrss"#letter>,
                      T8, WideIf<w>;
    def WRUSS#upper : TwoOperands<0xF5, MRMDestMem, (outs), (ins w.Mem:$dst, w.RC:$src), "wruss"#letter>,
                      T8, PD, WideIf<w>;
  }
  let Uses = [SSP], Defs = [SSP] in {
    def SAVEPREVSSP : Bare<0x01, MRM_EA, "saveprevssp">, TB, XS;
    def SETSSBSY    : Bare<0x01, MRM_E8, "setssbsy">, TB, XS;
    def RSTORSSP : OnMemory<0x01, MRM5m, "rstorssp", i32mem>, XS, Updates;
    def CLRSSBSY : OnMemory<0xAE, MRM6m, "clrssbsy", i32mem>, XS, Updates;
  }
}

//===--- Entering and leaving the kernel ---===//

let OpMap = 1 in {
  def SYSCALL  : Bare<0x05, RawFrm, "syscall", [RAX, RDI, RSI, RDX, R10, R8, R9], [RAX, RCX, R11]>;
  def SYSENTER : Bare<0x34, RawFrm, "sysenter">;
  let isReturn = true, isTerminator = true, isBarrier = true in {
    def SYSRET    : Bare<0x07, RawFrm, "sysret{l}">;
    def SYSRET64  : Bare<0x07, RawFrm, "sysretq">, REX_W;
    def SYSEXIT   : Bare<0x35, RawFrm, "sysexit{l}">;
    def SYSEXIT64 : Bare<0x35, RawFrm, "sysexitq">, REX_W;
  }
  def SWAPGS : Bare<0x01, MRM_F8, "swapgs">;
  def CLAC   : Bare<0x01, MRM_CA, "clac">;
  def STAC   : Bare<0x01, MRM_CB, "stac">;
  def CLTS   : Bare<0x06, RawFrm, "clts">;
  def RSM    : Bare<0xAA, RawFrm, "rsm">;
  let Uses = [RAX, RBX, RCX, RDX], Defs = [RAX, RBX, RCX, RDX, EFLAGS] in {
    def GETSEC  : Bare<0x37, RawFrm, "getsec">;
    def PCONFIG : Bare<0x01, MRM_C5, "pconfig">, Requires<[HasPCONFIG]>;
    def ENCLV   : Bare<0x01, MRM_C0, "enclv">, Requires<[HasSGX]>;
    def ENCLS   : Bare<0x01, MRM_CF, "encls">, Requires<[HasSGX]>;
    def ENCLU   : Bare<0x01, MRM_D7, "enclu">, Requires<[HasSGX]>;
  }
}
def CLI : Bare<0xFA, RawFrm, "cli">;
def STI : Bare<0xFB, RawFrm, "sti">;

//===--- Ports ---===//

foreach w = [Byte, Word, DWord] in let hasSideEffects = true in {
  defvar a = w.AccumulatorName;
  let Defs = [w.Accumulator] in {
    def IN#w.Size#"ri" : WidthI<w, !add(0xE4, w.Odd), RawFrm, (outs), (ins u8imm:$port), "in", [a, "$port"], Imm8>;
    let Uses = [DX] in
    def IN#w.Size#"rr" : WidthI<w, !add(0xEC, w.Odd), RawFrm, (outs), (ins), "in", [a, "%dx"]>;
  }
  let Uses = [w.Accumulator] in
  def OUT#w.Size#"ir" : WidthI<w, !add(0xE6, w.Odd), RawFrm, (outs), (ins u8imm:$port), "out", ["$port", a], Imm8>;
  let Uses = [DX, w.Accumulator] in
  def OUT#w.Size#"rr" : WidthI<w, !add(0xEE, w.Odd), RawFrm, (outs), (ins), "out", ["%dx", a]>;
}

//===--- Segments, descriptor tables and control registers ---===//

multiclass FromSelector<Width w, bits<8> opcode, string mnemonic> {
  let Defs = [EFLAGS] in {
    def rr : TwoOperands<opcode, MRMSrcReg, (outs w.RC:$dst), (ins GR16:$src), mnemonic#w.Suffix>, TB, OfWidth<w>;
    def rm : TwoOperands<opcode, MRMSrcMem, (outs w.RC:$dst), (ins i16mem:$src), mnemonic#w.Suffix>, TB, OfWidth<w>;
  }
}

foreach w = WideWidths in {
  defvar mov = "mov"#w.Suffix;
  def MOV#w.Size#"rs" : TwoOperands<0x8C, MRMDestReg, (outs w.RC:$dst), (ins SEGMENT_REG:$src), mov>, OfWidth<w>;
  def MOV#w.Size#"sr" : TwoOperands<0x8E, MRMSrcReg, (outs SEGMENT_REG:$dst), (ins w.RC:$src), mov>, OfWidth<w>;

  defvar far = (ins UnsizedMem<!add(w.Size, 16)>:$src);
  def LSS#w.Size#"rm" : TwoOperands<0xB2, MRMSrcMem, (outs w.RC:$dst), far, "lss"#w.Suffix>, TB, OfWidth<w>;
  def LFS#w.Size#"rm" : TwoOperands<0xB4, MRMSrcMem, (outs w.RC:$dst), far, "lfs"#w.Suffix>, TB, OfWidth<w>;
  def LGS#w.Size#"rm" : TwoOperands<0xB5, MRMSrcMem, (outs w.RC:$dst), far, "lgs"#w.Suffix>, TB, OfWidth<w>;

  defm LAR#w.Size : FromSelector<w, 0x02, "lar">;
  defm LSL#w.Size : FromSelector<w, 0x03, "lsl">;

  def SLDT#w.Size#"r" : WritesReg<0x00, MRM0r, "sldt"#w.Suffix, w.RC>, OfWidth<w>;
  def STR#w.Size#"r"  : WritesReg<0x00, MRM1r, "str"#w.Suffix, w.RC>, OfWidth<w>;
  def SMSW#w.Size#"r" : WritesReg<0x01, MRM4r, "smsw"#w.Suffix, w.RC>, OfWidth<w>;
}
def MOV16ms : TwoOperands<0x8C, MRMDestMem, (outs), (ins i16mem:$dst, SEGMENT_REG:$src), "mov{w}">;
def MOV16sm : TwoOperands<0x8E, MRMSrcMem, (outs SEGMENT_REG:$dst), (ins i16mem:$src), "mov{w}">;
def SLDT16m : OnMemory<0x00, MRM0m, "sldt{w}", i16mem>, Stores;
def STRm    : OnMemory<0x00, MRM1m, "str{w}", i16mem>, Stores;
def SMSW16m : OnMemory<0x01, MRM4m, "smsw{w}", i16mem>, Stores;

multiclass ReadsWord<bits<8> opcode, int n, string mnemonic> {
  def r : ReadsReg<opcode, Group<n>.Reg, mnemonic, GR16>;
  def m : OnMemory<opcode, Group<n>.Mem, mnemonic, i16mem>;
}
defm LLDT16 : ReadsWord<0x00, 2, "lldt{w}">;
defm LTR    : ReadsWord<0x00, 3, "ltr{w}">;
defm LMSW16 : ReadsWord<0x01, 6, "lmsw{w}">;
let Defs = [EFLAGS] in {
  defm VERR : ReadsWord<0x00, 4, "verr">;
  defm VERW : ReadsWord<0x00, 5, "verw">;
}

def SGDT64m : OnMemory<0x01, MRM0m, "sgdt{q}", UnsizedMem<80>>, Stores;
def SIDT64m : OnMemory<0x01, MRM1m, "sidt{q}", UnsizedMem<80>>, Stores;
def LGDT64m : OnMemory<0x01, MRM2m, "lgdt{q}", UnsizedMem<80>>;
def LIDT64m : OnMemory<0x01, MRM3m, "lidt{q}", UnsizedMem<80>>;
def INVLPG  : OnMemory<0x01, MRM7m, "invlpg", i8mem>, NoAccess;

def MOV64rc : TwoOperands<0x20, MRMDestReg, (outs GR64:$dst), (ins CONTROL_REG:$src), "mov{q}">, TB;
def MOV64rd : TwoOperands<0x21, MRMDestReg, (outs GR64:$dst), (ins DEBUG_REG:$src), "mov{q}">, TB;
def MOV64cr : TwoOperands<0x22, MRMSrcReg, (outs CONTROL_REG:$dst), (ins GR64:$src), "mov{q}">, TB;
def MOV64dr : TwoOperands<0x23, MRMSrcReg, (outs DEBUG_REG:$dst), (ins GR64:$src), "mov{q}">, TB;

//===--- Virtual machines ---===//

class Invalidate<bits<8> opcode, string mnemonic>
    : TwoOperands<opcode, MRMSrcMem, (outs), (ins GR64:$dst, i128mem:$src), mnemonic>, T8, PD, Unaligned;
def INVEPT64  : Invalidate<0x80, "invept">;
def INVVPID64 : Invalidate<0x81, "invvpid">;
def INVPCID64 : Invalidate<0x82, "invpcid">, Requires<[HasINVPCID]>;

let OpMap = 1 in {
  def VMCALL   : Bare<0x01, MRM_C1, "vmcall">;
  def VMLAUNCH : Bare<0x01, MRM_C2, "vmlaunch">;
  def VMRESUME : Bare<0x01, MRM_C3, "vmresume">;
  def VMXOFF   : Bare<0x01, MRM_C4, "vmxoff">;
  def VMFUNC   : Bare<0x01, MRM_D4, "vmfunc">;
  def VMREAD64rr  : TwoOperands<0x78, MRMDestReg, (outs GR64:$dst), (ins GR64:$src), "vmread{q}">;
  def VMREAD64mr  : TwoOperands<0x78, MRMDestMem, (outs), (ins i64mem:$dst, GR64:$src), "vmread{q}">;
  def VMWRITE64rr : TwoOperands<0x79, MRMSrcReg, (outs), (ins GR64:$dst, GR64:$src), "vmwrite{q}">;
  def VMWRITE64rm : TwoOperands<0x79, MRMSrcMem, (outs), (ins GR64:$dst, i64mem:$src), "vmwrite{q}">;

  def VMRUN64   : Bare<0x01, MRM_D8, "vmrun", [RAX]>;
  def VMMCALL   : Bare<0x01, MRM_D9, "vmmcall">;
  def VMLOAD64  : Bare<0x01, MRM_DA, "vmload", [RAX]>;
  def VMSAVE64  : Bare<0x01, MRM_DB, "vmsave", [RAX]>;
  def STGI      : Bare<0x01, MRM_DC, "stgi">;
  def CLGI      : Bare<0x01, MRM_DD, "clgi">;
  def SKINIT    : Bare<0x01, MRM_DE, "skinit", [EAX]>;
  def INVLPGA64 : Bare<0x01, MRM_DF, "invlpga", [RAX, ECX]>;
  def INVLPGB64 : Bare<0x01, MRM_FE, "invlpgb", [RAX, ECX, EDX]>;
  def TLBSYNC   : Bare<0x01, MRM_FF, "tlbsync">;

  // Encrypted guests.
  let Defs = [EAX, EFLAGS] in {
    def RMPADJUST   : Bare<0x01, MRM_FE, "rmpadjust", [RAX, RCX, RDX]>, XS;
    def RMPUPDATE   : Bare<0x01, MRM_FE, "rmpupdate", [RAX, RCX]>, XD;
    def PSMASH      : Bare<0x01, MRM_FF, "psmash", [RAX]>, XS;
    def PVALIDATE64 : Bare<0x01, MRM_FF, "pvalidate", [RAX, ECX, EDX]>, XD;
  }
  def SEAMRET : Bare<0x01, MRM_CD, "seamret">, PD;
  let Defs = [RAX] in {
    def TDCALL   : Bare<0x01, MRM_CC, "tdcall", [RAX]>, PD;
    def SEAMOPS  : Bare<0x01, MRM_CE, "seamops", [RAX]>, PD;
    def SEAMCALL : Bare<0x01, MRM_CF, "seamcall", [RAX]>, PD;
  }
}
def VMPTRLDm : OnMemory<0xC7, MRM6m, "vmptrld", i64mem>;
def VMCLEARm : OnMemory<0xC7, MRM6m, "vmclear", i64mem>, PD;
def VMXON    : OnMemory<0xC7, MRM6m, "vmxon", i64mem>, XS;
def VMPTRSTm : OnMemory<0xC7, MRM7m, "vmptrst", i64mem>, Stores;
