// Registers and their classes. Units 0 to 15 are the general registers and 16
// to 31 the first sixteen vector registers. Extensions get 32 to 63. The other
// vector registers take turns with 40 to 55, and the mask registers with 56 to 63.
// The rest are never allocated.

class X86Reg<string name, int encoding> : Register<name> { let HWEncoding = encoding; }

class BuiltinReg<string name, int encoding, int size, int unit, int dwarf = -1>
    : X86Reg<name, encoding> {
  let Size = size;
  let Unit = unit;
  let DwarfNumber = dwarf;
}

defvar GPRDwarf = [0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15];

multiclass GPRs<int size, list<string> low, string suffix> {
  foreach n = 0...15 in {
    defvar name = !if(!lt(n, 8), low[!and(n, 7)], "r"#n#suffix);
    let isAllocatable = !ne(n, 4) in
    def NAME#!toupper(name) : BuiltinReg<name, n, size, n, GPRDwarf[n]>;
  }
}
defm "" : GPRs<64, ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"], "">;
defm "" : GPRs<32, ["eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"], "d">;
defm "" : GPRs<16, ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"], "w">;
defm "" : GPRs<8, ["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"], "b">;

let isAllocatable = false in {
  def AH : BuiltinReg<"ah", 4, 8, 0>;
  def CH : BuiltinReg<"ch", 5, 8, 1>;
  def DH : BuiltinReg<"dh", 6, 8, 2>;
  def BH : BuiltinReg<"bh", 7, 8, 3>;
}

class VectorReg<string prefix, int n, int size>
    : BuiltinReg<prefix#n, n, size, !add(n, !if(!lt(n, 16), 16, 152)), !add(n, !if(!lt(n, 16), 17, 51))> {
  let takesTurns = !ge(n, 16);
}
foreach n = 0...31 in def XMM#n : VectorReg<"xmm", n, 128>;
foreach n = 0...31 in def YMM#n : VectorReg<"ymm", n, 256>;
foreach n = 0...31 in def ZMM#n : VectorReg<"zmm", n, 512>;

// k0 cannot be a write mask, so it is left out of allocation.
foreach n = 0...7 in
  let takesTurns = true, isAllocatable = !ne(n, 0) in
  def K#n : BuiltinReg<"k"#n, n, 64, !add(184, n), !add(118, n)>;
foreach n = 0...7 in def ST#n : BuiltinReg<"st("#n#")", n, 80, !add(88, n), !add(33, n)>;
foreach n = 0...7 in def MM#n : BuiltinReg<"mm"#n, n, 64, !add(96, n), !add(41, n)>;

let isConditionFlags = true in
def EFLAGS : BuiltinReg<"flags", 0, 32, 104, 49>;
def DF     : BuiltinReg<"dirflag", 0, 1, 105>;
def FPSW   : BuiltinReg<"fpsr", 0, 16, 106, 66>;
def FPCW   : BuiltinReg<"fpcr", 0, 16, 107, 65>;
def MXCSR  : BuiltinReg<"mxcsr", 0, 32, 108, 64>;
def SSP    : BuiltinReg<"ssp", 0, 64, 109>;

def RIP : BuiltinReg<"rip", 5, 64, 110, 16>;
def EIP : BuiltinReg<"eip", 5, 32, 110, 16>;
// The index of a SIB byte that has none.
def RIZ : BuiltinReg<"riz", 4, 64, 111>;
def EIZ : BuiltinReg<"eiz", 4, 32, 111>;

defvar Segments = ["es", "cs", "ss", "ds", "fs", "gs"];
foreach n = 0...5 in
  def !toupper(Segments[n]) : BuiltinReg<Segments[n], n, 16, !add(112, n), !add(50, n)>;
foreach n = 0...15 in def CR#n : BuiltinReg<"cr"#n, n, 64, !add(128, n)>;
foreach n = 0...15 in def DR#n : BuiltinReg<"dr"#n, n, 64, !add(144, n)>;

// Registers that calls clobber come first, and those that need no REX prefix before the others.
def GR8 : RegisterClass<"X86", [i8], 8,
    (add AL, CL, DL, SIL, DIL, (sequence "R%uB", 8, 11), BL, R14B, R15B, R12B, R13B, BPL, SPL,
         AH, CH, DH, BH)>;
def GR16 : RegisterClass<"X86", [i16], 16,
    (add AX, CX, DX, SI, DI, (sequence "R%uW", 8, 11), BX, R14W, R15W, R12W, R13W, BP, SP)>;
def GR32 : RegisterClass<"X86", [i32], 32,
    (add EAX, ECX, EDX, ESI, EDI, (sequence "R%uD", 8, 11), EBX, R14D, R15D, R12D, R13D, EBP, ESP)>;
def GR64 : RegisterClass<"X86", [i64], 64,
    (add RAX, RCX, RDX, RSI, RDI, (sequence "R%u", 8, 11), RBX, R14, R15, R12, R13, RBP, RSP)>;
def GR32_NOAX : RegisterClass<"X86", [i32], 32, (sub GR32, EAX)>;

defvar Types128 = [v16i8, v8i16, v4i32, v2i64, v8f16, v8bf16, v4f32, v2f64, f128];
defvar Types256 = [v32i8, v16i16, v8i32, v4i64, v16f16, v16bf16, v8f32, v4f64];
defvar Types512 = [v64i8, v32i16, v16i32, v8i64, v32f16, v32bf16, v16f32, v8f64];

// Scalar floats and vectors share the same registers.
def FR16  : RegisterClass<"X86", [f16, bf16], 16, (sequence "XMM%u", 0, 15)>;
def FR32  : RegisterClass<"X86", [f32], 32, (add FR16)>;
def FR64  : RegisterClass<"X86", [f64], 64, (add FR16)>;
def VR128 : RegisterClass<"X86", Types128, 128, (add FR16)>;
def VR256 : RegisterClass<"X86", Types256, 256, (sequence "YMM%u", 0, 15)>;

// The thirty-two registers that EVEX can name.
def FR16X  : RegisterClass<"X86", [f16, bf16], 16, (sequence "XMM%u", 0, 31)>;
def FR32X  : RegisterClass<"X86", [f32], 32, (add FR16X)>;
def FR64X  : RegisterClass<"X86", [f64], 64, (add FR16X)>;
def VR128X : RegisterClass<"X86", Types128, 128, (add FR16X)>;
def VR256X : RegisterClass<"X86", Types256, 256, (sequence "YMM%u", 0, 31)>;
def VR512  : RegisterClass<"X86", Types512, 512, (sequence "ZMM%u", 0, 31)>;

// Masks of n lanes. k0 cannot be a write mask.
foreach n = [1, 2, 4, 8, 16, 32, 64] in {
  defvar type = !cast<ValueType>("v"#n#"i1");
  def VK#n      : RegisterClass<"X86", [type], 64, (sequence "K%u", 0, 7)>;
  def VK#n#"WM" : RegisterClass<"X86", [type], 64, (sequence "K%u", 1, 7)>;
}

def VR64 : RegisterClass<"X86", [v8i8, v4i16, v2i32, v1i64], 64, (sequence "MM%u", 0, 7)>;
def RST  : RegisterClass<"X86", [f80], 128, (sequence "ST%u", 0, 7)>;

def SEGMENT_REG : RegisterClass<"X86", [i16], 16, (add ES, CS, SS, DS, FS, GS)>;
def CONTROL_REG : RegisterClass<"X86", [i64], 64, (sequence "CR%u", 0, 15)>;
def DEBUG_REG   : RegisterClass<"X86", [i64], 64, (sequence "DR%u", 0, 15)>;
