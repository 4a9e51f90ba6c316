// The shapes that packed instructions share. One line of Binary, Unary or their kin gives an
// instruction's SSE, VEX and 256-bit forms, each with a register and a memory source.

//===--- Encodings and features ---===//

class VectorForm<string prefix, string suffix, int size> {
  string Prefix = prefix;
  string Suffix = suffix;
  int Size = size;
  bit IsVEX = !ne(prefix, "");
  RegisterClass RC = !if(!eq(size, 256), VR256, VR128);
  X86MemOperand Mem = !if(!eq(size, 256), i256mem, i128mem);
}
def LegacyXMM : VectorForm<"", "", 128>;
def VexXMM    : VectorForm<"V", "", 128>;
def VexYMM    : VectorForm<"V", "Y", 256>;

class FormOn<VectorForm form, list<Predicate> predicates>
    : VectorForm<form.Prefix, form.Suffix, form.Size> {
  list<Predicate> Needs = predicates;
}

// The forms that an instruction has, by what each needs. An empty list means no such form.
class Family<list<Predicate> legacy, list<Predicate> xmm, list<Predicate> ymm> {
  list<FormOn> Forms = !filter(form,
      [FormOn<LegacyXMM, legacy>, FormOn<VexXMM, xmm>, FormOn<VexYMM, ymm>],
      !not(!empty(form.Needs)));
}
def SSE1Float  : Family<[UseSSE1], [HasAVX], [HasAVX]>;
def SSE2Float  : Family<[UseSSE2], [HasAVX], [HasAVX]>;
def SSE3Float  : Family<[UseSSE3], [HasAVX], [HasAVX]>;
def SSE41Float : Family<[UseSSE41], [HasAVX], [HasAVX]>;
def SSE2Int    : Family<[UseSSE2], [HasAVX], [HasAVX2]>;
def SSSE3Int   : Family<[UseSSSE3], [HasAVX], [HasAVX2]>;
def SSE41Int   : Family<[UseSSE41], [HasAVX], [HasAVX2]>;
def SSE42Int   : Family<[UseSSE42], [HasAVX], [HasAVX2]>;
def SSE1Only128  : Family<[UseSSE1], [HasAVX], []>;
def SSE2Only128  : Family<[UseSSE2], [HasAVX], []>;
def SSE41Only128 : Family<[UseSSE41], [HasAVX], []>;
def SSE42Only128 : Family<[UseSSE42], [HasAVX], []>;
def AVXBoth     : Family<[], [HasAVX], [HasAVX]>;
def AVX2Both    : Family<[], [HasAVX2], [HasAVX2]>;
def AVXOnly256  : Family<[], [], [HasAVX]>;
def AVX2Only256 : Family<[], [], [HasAVX2]>;

// `operands` are in Intel's order.
class PackedInst<bits<8> opcode, Format format, FormOn form, string name, dag results, dag inputs,
                 list<string> operands, ImmType immediate = NoImm, string attSuffix = "">
    : X86Inst<opcode, format, immediate, results, inputs,
              Asm<!tolower(form.Prefix#name)#attSuffix, operands>.Text> {
  let Predicates = form.Needs;
  let OpEnc = !if(form.IsVEX, "VEX", "legacy");
  let VectorLength = !srl(form.Size, 8);
  let ignoresW = form.IsVEX;
}

// An instruction with the inputs $src1 and $src2. Without VEX, $src1 is also its result.
class TwoSources<FormOn form> {
  string Constraints = !if(form.IsVEX, "", "$src1 = $dst");
  bit hasVVVV = form.IsVEX;
}
class SourceNames<FormOn form> {
  list<string> Two = !if(form.IsVEX, ["$dst", "$src1", "$src2"], ["$dst", "$src2"]);
}

// VEX.W is part of the opcode.
class W0 { bit ignoresW = false; }
class W1 : W0, REX_W;

//===--- Types and operations ---===//

class Lanes<ValueType element, int lanes> {
  ValueType VT = !cast<ValueType>("v"#lanes#!cast<string>(element));
}
class Holding<ValueType type> {
  RegisterClass RC = !if(!eq(type.Size, 256), VR256, VR128);
  X86MemOperand Mem = !cast<X86MemOperand>("i"#type.Size#"mem");
}
class IntegerOf<ValueType element> { ValueType VT = !cast<ValueType>("i"#element.Size); }

defvar PackedInts = [i8, i16, i32, i64];
defvar PackedFloats = [f16, bf16, f32, f64];
defvar PackedElements = !listconcat(PackedInts, PackedFloats);

// A node whose types only its patterns give.
class PackedNode<string name, int arity, bit commutes = false, int results = 1>
    : SDNode<name, SDTypeProfile<results, arity, []>,
             !if(commutes, [SDNPCommutative], []<SDNodeProperty>)>;
class X86Intrinsic<string name, int arity, int results = 1>
    : PackedNode<"llvm.x86."#name, arity, false, results>;
// What shuffle lowering asks for, by the instruction's SSE mnemonic.
class ByMnemonic<string name, int arity> : PackedNode<"x86."#!tolower(name), arity>;

def byteimm : ImmLeaf<untyped, -128, 255>;

//===--- One form ---===//

// The register and memory variants of one form, selected for each of `nodes`. Those that only move
// bits take operands of any type.
multiclass PackedPair<bits<8> opcode, string name, FormOn form, int sources, bit hasImm,
                      ValueType from, ValueType to, Operation op, list<SDPatternOperator> nodes,
                      bit commutes, string memorySuffix = ""> {
  defvar two = !eq(sources, 2);
  defvar moves = !or(!eq(op, OpShuffle), !eq(op, OpSelect), !eq(op, OpLogic));
  defvar RC = Holding<from>.RC;
  defvar results = (outs Holding<to>.RC:$dst);
  defvar first = !if(two, (ins RC:$src1), (ins));
  defvar last = !if(hasImm, (ins u8imm:$imm), (ins));
  defvar operands = !listconcat(!if(two, SourceNames<form>.Two, ["$dst", "$src2"]),
                                !if(hasImm, ["$imm"], []<string>));
  defvar immediate = !if(hasImm, Imm8, NoImm);
  defvar reg = !if(hasImm, !if(two, "rri", "ri"), "rr");
  defvar mem = !if(hasImm, !if(two, "rmi", "mi"), "rm");

  let Op = op, Type = !if(moves, untyped, from), ResultType = !if(moves, untyped, to),
      Constraints = !if(!and(two, !not(form.IsVEX)), "$src1 = $dst", ""),
      hasVVVV = !and(two, form.IsVEX) in {
    let isCommutable = commutes in
    def NAME#reg : PackedInst<opcode, MRMSrcReg, form, name, results,
                              !con(first, (ins RC:$src2), last), operands, immediate>;
    def NAME#mem : PackedInst<opcode, MRMSrcMem, form, name, results,
                              !con(first, (ins Holding<from>.Mem:$src2), last), operands, immediate,
                              memorySuffix>;
  }

  defvar type = !if(moves, untyped, from);
  defvar before = !if(two, (ops type:$a), (ops));
  defvar after = !if(hasImm, (ops byteimm:$imm), (ops));
  foreach root = nodes in {
    def : Pat<(to !setdagop(!con(before, (ops type:$b), after), root)),
              !setdagop(!con(before, (ops type:$b), after), !cast<Instruction>(NAME#reg))>;
    def : Pat<(to !setdagop(!con(before, (ops (type (load addr:$b))), after), root)),
              !setdagop(!con(before, (ops addr:$b), after), !cast<Instruction>(NAME#mem))>;
  }
}

//===--- Every form ---===//

// `intrinsics` names the llvm.x86 intrinsics of the 128-bit and the 256-bit form.
multiclass Packed<bits<8> opcode, Family family, int sources, bit hasImm, Operation op,
                  ValueType from, ValueType to, list<SDPatternOperator> nodes,
                  list<string> intrinsics, bit commutes = false> {
  foreach form = family.Forms in {
    defvar arity = !add(sources, hasImm);
    defvar named = !if(!empty(intrinsics), []<string>,
                       [!if(!eq(form.Size, 128), !head(intrinsics), intrinsics[!sub(!size(intrinsics), 1)])]);
    defm form.Prefix#NAME#form.Suffix : PackedPair<opcode, NAME, form, sources, hasImm,
        VectorOf<from, form.Size>.VT, VectorOf<to, form.Size>.VT, op,
        !listconcat(nodes, !foreach(name, named, PackedNode<"llvm.x86."#name, arity, commutes>)),
        commutes>;
  }
}

multiclass Unary<bits<8> opcode, Family family, Operation op, ValueType element,
                 list<SDPatternOperator> nodes, list<string> intrinsics = []>
    : Packed<opcode, family, 1, false, op, element, element, nodes, intrinsics>;

multiclass Binary<bits<8> opcode, Family family, Operation op, ValueType element,
                  list<SDPatternOperator> nodes, list<string> intrinsics = [], ValueType to = element>
    : Packed<opcode, family, 2, false, op, element, to, nodes, intrinsics>;

multiclass Symmetric<bits<8> opcode, Family family, Operation op, ValueType element,
                     list<SDPatternOperator> nodes, list<string> intrinsics = [],
                     ValueType to = element>
    : Packed<opcode, family, 2, false, op, element, to, nodes, intrinsics, true>;

multiclass UnaryImm<bits<8> opcode, Family family, Operation op, ValueType element,
                    list<string> intrinsics>
    : Packed<opcode, family, 1, true, op, element, element, [], intrinsics>;

multiclass BinaryImm<bits<8> opcode, Family family, Operation op, ValueType element,
                     list<string> intrinsics, ValueType to = element>
    : Packed<opcode, family, 2, true, op, element, to, [], intrinsics>;

// Each lane changes its type. The side with the narrower elements may fill only part of a register.
multiclass LaneConversion<bits<8> opcode, Family family, Operation op, ValueType from, ValueType to,
                          list<SDPatternOperator> nodes> {
  defvar narrows = !gt(from.Size, to.Size);
  foreach form = family.Forms in {
    defvar lanes = !div(form.Size, !if(narrows, from.Size, to.Size));
    defm form.Prefix#NAME#form.Suffix : PackedPair<opcode, NAME, form, 1, false,
        Lanes<from, lanes>.VT, Lanes<to, lanes>.VT, op, nodes, false,
        !if(!and(narrows, form.IsVEX), !if(!eq(form.Size, 128), "{x}", "{y}"), "")>;
  }
}

// The instruction `name` in one form: InForm<"PXOR", form, "rr">.I is VPXORYrr for 256 bits.
class InForm<string name, VectorForm form, string variant> {
  Instruction I = !cast<Instruction>(form.Prefix#name#form.Suffix#variant);
}
