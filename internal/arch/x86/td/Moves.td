// Moves, the stack, exchanges and string instructions.

class Move<Width w, int opcode, Format form, dag results, dag inputs, string mnemonic = "mov",
           ImmType immediate = NoImm>
    : WidthI<w, opcode, form, results, inputs, mnemonic, ["$dst", "$src"], immediate>, Moves;

foreach w = AllWidths in {
  defvar name = "MOV"#w.Size;
  let isMoveReg = true in {
    def name#"rr" : Move<w, !add(0x88, w.Odd), MRMDestReg, (outs w.RC:$dst), (ins w.RC:$src)>;
    def name#"rr_REV" : Move<w, !add(0x8A, w.Odd), MRMSrcReg, (outs w.RC:$dst), (ins w.RC:$src)>, DecodeOnly;
  }
  def name#"rm" : Move<w, !add(0x8A, w.Odd), MRMSrcMem, (outs w.RC:$dst), (ins w.Mem:$src)>;
  def name#"mr" : Move<w, !add(0x88, w.Odd), MRMDestMem, (outs), (ins w.Mem:$dst, w.RC:$src)>;
  def name#"m"#w.ImmName : Move<w, !add(0xC6, w.Odd), MRM0m, (outs), (ins w.Mem:$dst, w.Imm:$src), "mov", w.ImmT>,
                           Stores;

  // The accumulator to and from an absolute address.
  defvar offset = !cast<X86MemOperand>("offset"#w.Size);
  foreach size = [64, 32] in {
    defvar short = !eq(size, 32);
    defvar mnemonic = !if(short, "mov", "movabs");
    let Defs = [w.Accumulator], hasAdSize32 = short, isDecodeOnly = short in
    def name#"ao"#size : WidthI<w, !add(0xA0, w.Odd), RawFrm, (outs), (ins offset:$src), mnemonic,
                                [w.AccumulatorName, "$src"]>, Moves;
    let Uses = [w.Accumulator], hasAdSize32 = short, isDecodeOnly = short in
    def name#"o"#size#"a" : WidthI<w, !add(0xA2, w.Odd), RawFrm, (outs), (ins offset:$dst), mnemonic,
                                   ["$dst", w.AccumulatorName]>, Moves, Stores;
  }
}

let isReMaterializable = true in {
  foreach w = [Byte, Word, DWord] in {
    def MOV#w.Size#"ri" : Move<w, !if(w.Odd, 0xB8, 0xB0), AddRegFrm, (outs w.RC:$dst), (ins w.Imm:$src),
                               "mov", w.ImmT>;
    def MOV#w.Size#"ri_alt" : Move<w, !add(0xC6, w.Odd), MRM0r, (outs w.RC:$dst), (ins w.Imm:$src),
                                   "mov", w.ImmT>, DecodeOnly;
  }
  def MOV64ri32 : Move<QWord, 0xC7, MRM0r, (outs GR64:$dst), (ins i64i32imm:$src), "mov", Imm32>;
  def MOV64ri : Move<QWord, 0xB8, AddRegFrm, (outs GR64:$dst), (ins i64imm:$src), "movabs", Imm64>;
}

multiclass Extend<Width to, Width from, int opcode, string mnemonic> {
  defvar text = Asm<mnemonic, ["$dst", "$src"]>.Text;
  let Op = OpExtend, Type = from.VT, ResultType = to.VT in {
    def NAME#to.Size#"rr"#from.Size : I<opcode, MRMSrcReg, (outs to.RC:$dst), (ins from.RC:$src), text>, OfWidth<to>;
    def NAME#to.Size#"rm"#from.Size : I<opcode, MRMSrcMem, (outs to.RC:$dst), (ins from.Mem:$src), text>, OfWidth<to>;
  }
}
foreach to = WideWidths in {
  foreach from = [Byte, Word] in {
    defvar suffix = "{"#from.Letter#to.Letter#"|x}";
    defm MOVZX : Extend<to, from, !add(0xB6, from.Odd), "movz"#suffix>, TB;
    defm MOVSX : Extend<to, from, !add(0xBE, from.Odd), "movs"#suffix>, TB;
  }
  let isDecodeOnly = !ne(to.Size, 64) in
  defm MOVSX : Extend<to, DWord, 0x63, "movs{lq|xd}">;
}

foreach w = WideWidths in let Predicates = [HasMOVBE] in {
  def MOVBE#w.Size#"rm" : Move<w, 0xF0, MRMSrcMem, (outs w.RC:$dst), (ins w.Mem:$src), "movbe">, T8;
  def MOVBE#w.Size#"mr" : Move<w, 0xF1, MRMDestMem, (outs), (ins w.Mem:$dst, w.RC:$src), "movbe">, T8;
}

// Stores that pass the caches by.
class DirectStore<Width w, int opcode, string mnemonic>
    : I<opcode, MRMDestMem, (outs), (ins w.Mem:$dst, w.RC:$src), Asm<mnemonic, ["$dst", "$src"]>.Text>,
      Moves, WideIf<w>;
def MOVNTImr    : DirectStore<DWord, 0xC3, "movnti{l}">, TB, Requires<[HasSSE2]>;
def MOVNTI_64mr : DirectStore<QWord, 0xC3, "movnti{q}">, TB, Requires<[HasSSE2]>;
foreach w = LongWidths in
  def MOVDIRI#w.Size : DirectStore<w, 0xF9, "movdiri">, T8, Requires<[HasMOVDIRI]>;

//===--- Conditional moves ---===//

let Uses = [EFLAGS] in {
  foreach w = WideWidths in {
    def CMOV#w.Size#"rr" : WidthI<w, 0x40, MRMSrcRegCC, (outs w.RC:$dst), (ins w.RC:$src1, w.RC:$src2, ccode:$cond),
                                  "cmov${cond}", ["$dst", "$src2"]>, TB, TwoAddress, Moves<OpSelect>;
    def CMOV#w.Size#"rm" : WidthI<w, 0x40, MRMSrcMemCC, (outs w.RC:$dst), (ins w.RC:$src1, w.Mem:$src2, ccode:$cond),
                                  "cmov${cond}", ["$dst", "$src2"]>, TB, TwoAddress, Moves<OpSelect>;
  }
  let Op = OpSelect, Type = i8, OpSize = 8 in {
    def SETCCr : I<0x90, MRMXrCC, (outs GR8:$dst), (ins ccode:$cond), "set${cond}\t$dst">, TB;
    def SETCCm : I<0x90, MRMXmCC, (outs), (ins i8mem:$dst, ccode:$cond), "set${cond}\t$dst">, TB, Stores;
  }
}

//===--- The stack ---===//

// Pushes and pops are 64 bits wide with no REX prefix.
class StackI<Width w, int opcode, Format form, dag results, dag inputs, string text, ImmType immediate = NoImm>
    : X86Inst<opcode, form, immediate, results, inputs, text>, OperandSize<w.Size>, Moves, NotMemoryFoldable {
  let Uses = [RSP];
  let Defs = [RSP];
}

foreach w = [Word, QWord] in {
  defvar push = "push"#w.Suffix#"\t";
  defvar pop = "pop"#w.Suffix#"\t";
  defvar flags = !if(!eq(w.Size, 16), "{w}", "q");
  let ImplicitStore = w.Bytes in {
    def PUSH#w.Size#"r"   : StackI<w, 0x50, AddRegFrm, (outs), (ins w.RC:$src), push#"$src">;
    def PUSH#w.Size#"rmr" : StackI<w, 0xFF, MRM6r, (outs), (ins w.RC:$src), push#"$src">, DecodeOnly;
    def PUSH#w.Size#"rmm" : StackI<w, 0xFF, MRM6m, (outs), (ins w.Mem:$src), push#"$src">;
    def PUSH#w.Size#"i8"  : StackI<w, 0x6A, RawFrm, (outs), (ins w.Imm8:$src), push#"$src", Imm8>;
    def PUSH#w.Size#w.ImmName : StackI<w, 0x68, RawFrm, (outs), (ins w.Imm:$src), push#"$src", w.ImmT>;
    def PUSHFS#w.Size : StackI<w, 0xA0, RawFrm, (outs), (ins), push#"{%fs|fs}">, TB;
    def PUSHGS#w.Size : StackI<w, 0xA8, RawFrm, (outs), (ins), push#"{%gs|gs}">, TB;
    let Uses = [RSP, EFLAGS, DF] in
    def PUSHF#w.Size : StackI<w, 0x9C, RawFrm, (outs), (ins), "pushf"#flags>;
  }
  let ImplicitLoad = w.Bytes in {
    def POP#w.Size#"r"   : StackI<w, 0x58, AddRegFrm, (outs w.RC:$dst), (ins), pop#"$dst">;
    def POP#w.Size#"rmr" : StackI<w, 0x8F, MRM0r, (outs w.RC:$dst), (ins), pop#"$dst">, DecodeOnly;
    def POP#w.Size#"rmm" : StackI<w, 0x8F, MRM0m, (outs), (ins w.Mem:$dst), pop#"$dst">, Stores;
    def POPFS#w.Size : StackI<w, 0xA1, RawFrm, (outs), (ins), pop#"{%fs|fs}">, TB;
    def POPGS#w.Size : StackI<w, 0xA9, RawFrm, (outs), (ins), pop#"{%gs|gs}">, TB;
    let Defs = [RSP, EFLAGS, DF] in
    def POPF#w.Size : StackI<w, 0x9D, RawFrm, (outs), (ins), "popf"#flags>;
  }
}

let Uses = [RBP, RSP], Defs = [RBP, RSP] in {
  let ImplicitStore = 8 in
  def ENTER : Ii16<0xC8, RawFrm, (outs), (ins s16imm:$size, i8imm:$depth), "enter\t$size, $depth">, Moves;
  let ImplicitLoad = 8 in
  def LEAVE64 : I<0xC9, RawFrm, (outs), (ins), "leave">, Moves;
}

//===--- Exchanges ---===//

// Both registers are results.
class ExchangeRR<Width w, int opcode, Format form, string mnemonic>
    : WidthI<w, !add(opcode, w.Odd), form, (outs w.RC:$dst1, w.RC:$dst2), (ins w.RC:$src1, w.RC:$src2),
             mnemonic, ["$dst1", "$dst2"]>, NotMemoryFoldable {
  let Constraints = "$src1 = $dst1, $src2 = $dst2";
}
// The result is what the memory held.
class ExchangeRM<Width w, int opcode, string mnemonic>
    : WidthI<w, !add(opcode, w.Odd), MRMSrcMem, (outs w.RC:$dst), (ins w.RC:$src1, w.Mem:$ptr),
             mnemonic, ["$ptr", "$dst"]>, TwoAddress, Updates;

foreach w = AllWidths in {
  def XCHG#w.Size#"rr" : ExchangeRR<w, 0x86, MRMSrcReg, "xchg">, Moves;
  def XCHG#w.Size#"rm" : ExchangeRM<w, 0x86, "xchg">, Moves;
  // 90 is nop, which does not clear the upper half of rax as xchg %eax, %eax must.
  defvar other = !if(!eq(w.Size, 32), GR32_NOAX, w.RC);
  if w.Odd then
    let Uses = [w.Accumulator], Defs = [w.Accumulator] in
    def XCHG#w.Size#"ar" : WidthI<w, 0x90, AddRegFrm, (outs other:$dst), (ins other:$src1), "xchg",
                                  [w.AccumulatorName, "$dst"]>, TwoAddress, Moves, Fallback, NotMemoryFoldable;
  let Defs = [EFLAGS] in {
    def XADD#w.Size#"rr" : ExchangeRR<w, 0xC0, MRMDestReg, "xadd">, TB, Computes<OpAdd, w.VT>;
    def XADD#w.Size#"rm" : ExchangeRM<w, 0xC0, "xadd">, TB, Computes<OpAdd, w.VT>;
  }
  let Uses = [w.Accumulator], Defs = [w.Accumulator, EFLAGS], Op = OpCompare, Type = w.VT in {
    def CMPXCHG#w.Size#"rr" : WidthI<w, !add(0xB0, w.Odd), MRMDestReg, (outs w.RC:$dst), (ins w.RC:$src1, w.RC:$src2),
                                     "cmpxchg", ["$dst", "$src2"]>, TB, TwoAddress, NotMemoryFoldable;
    def CMPXCHG#w.Size#"rm" : WidthI<w, !add(0xB0, w.Odd), MRMDestMem, (outs), (ins w.Mem:$dst, w.RC:$src),
                                     "cmpxchg", ["$dst", "$src"]>, TB, Updates;
  }
}

let Uses = [EAX, EDX, EBX, ECX], Defs = [EAX, EDX, EFLAGS] in
def CMPXCHG8B : I<0xC7, MRM1m, (outs), (ins i64mem:$dst), "cmpxchg8b\t$dst">, TB, OfWidth<DWord>, Updates,
                Computes<OpCompare, i64>, Requires<[HasCX8]>;
let Uses = [RAX, RDX, RBX, RCX], Defs = [RAX, RDX, EFLAGS] in
def CMPXCHG16B : I<0xC7, MRM1m, (outs), (ins i128mem:$dst), "cmpxchg16b\t$dst">, TB, OfWidth<QWord>, Updates,
                 Computes<OpCompare, i128>, Requires<[HasCX16]>;

//===--- Strings ---===//

class StringI<Width w, int opcode, dag inputs, string mnemonic, list<string> operands, list<Register> steps,
              list<Register> reads = [], list<Register> writes = []>
    : I<!add(opcode, w.Odd), RawFrm, (outs), inputs,
        Asm<mnemonic#"{"#w.Letter#"|"#!subst("l", "d", w.Letter)#"}", operands>.Text>, OfWidth<w> {
  let Uses = !listconcat(steps, reads, [DF]);
  let Defs = !listconcat(steps, writes);
}

foreach w = AllWidths in {
  defvar source = !cast<X86MemOperand>("srcidx"#w.Size);
  defvar destination = !cast<X86MemOperand>("dstidx"#w.Size);
  defvar letter = !toupper(w.Letter);
  defvar accumulator = [w.Accumulator];
  def MOVS#letter : StringI<w, 0xA4, (ins destination:$dst, source:$src), "movs", ["$dst", "$src"], [RDI, RSI]>,
                    Moves, Updates;
  def CMPS#letter : StringI<w, 0xA6, (ins destination:$dst, source:$src), "cmps", ["$src", "$dst"], [RDI, RSI],
                            writes = [EFLAGS]>, Computes<OpCompare, w.VT>;
  def STOS#letter : StringI<w, 0xAA, (ins destination:$dst), "stos", ["$dst", w.AccumulatorName], [RDI],
                            reads = accumulator>, Moves, Stores;
  def LODS#letter : StringI<w, 0xAC, (ins source:$src), "lods", [w.AccumulatorName, "$src"], [RSI],
                            writes = accumulator>, Moves;
  def SCAS#letter : StringI<w, 0xAE, (ins destination:$dst), "scas", [w.AccumulatorName, "$dst"], [RDI],
                            accumulator, [EFLAGS]>, Computes<OpCompare, w.VT>;
  if !lt(w.Size, 64) then {
    def INS#letter  : StringI<w, 0x6C, (ins destination:$dst), "ins", ["$dst", "%dx"], [RDI], [DX]>,
                      SideEffects, Stores;
    def OUTS#letter : StringI<w, 0x6E, (ins source:$src), "outs", ["%dx", "$src"], [RSI], [DX]>, SideEffects;
  }
}

let Uses = [AL, RBX], Defs = [AL], ImplicitLoad = 1 in
def XLAT : I<0xD7, RawFrm, (outs), (ins), "xlatb">, Moves;
