// The shapes that EVEX instructions share. One line of Lanewise or its kin gives an instruction at
// each width, with each kind of source and each kind of masking. A form's name says which:
// VADDPSZ256rmbkz is 256 bits wide, broadcasts from memory, and zeroes the lanes that are off.

//===--- Widths ---===//

defvar From128 = [128, 256, 512];
defvar From256 = [256, 512];

class AtWidth<int size, Predicate feature> : VectorBits<size>,
    Requires<!if(!eq(size, 512), [feature], [feature, HasVLX])>;
class AnyWidth<Predicate feature> : VEX_LIG, Requires<[feature]>;
class Only128<Predicate feature> : Requires<[feature]>;

class WidthName<int size> {
  string Suffix = !if(!eq(size, 512), "Z", "Z"#size);
  // What AT&T syntax adds to a mnemonic when no register shows the width.
  string Letter = !cond(!eq(size, 128): "{x}", !eq(size, 256): "{y}", true: "{z}");
}

// Where a value of a type is kept.
class Home<ValueType type> {
  RegisterClass RC = !cast<RegisterClass>(!cond(
      !eq(type.ElementBits, 1): "VK"#type.nElem,
      !eq(type.Size, 512): "VR512",
      !eq(type.Size, 256): "VR256X",
      !isa<VectorType>(type): "VR128X",
      !eq(type.Kind, IntElements): !if(!eq(type.Size, 64), "GR64", "GR32"),
      true: "FR"#type.Size#"X"));
}
class MemoryOf<int size> { X86MemOperand Mem = !cast<X86MemOperand>("i"#size#"mem"); }
class WriteMask<int lanes> { RegisterClass RC = !cast<RegisterClass>("VK"#lanes#"WM"); }

//===--- Masking ---===//

class Masking<string suffix, string text, bit keeps = false, bit zeroes = false> {
  string Suffix = suffix;
  string Text = text;
  bit IsMasked = !ne(suffix, "");
  bit Keeps = keeps;   // the old result is an input
  bit Zeroes = zeroes;
}
def NoMask    : Masking<"", "">;
def Merging   : Masking<"k", " {${mask}}", keeps = true>;
def Zeroing   : Masking<"kz", " {${mask}} {z}", zeroes = true>;
def Choosing  : Masking<"k", " {${mask}}">;                // blends and stores
def Filtering : Masking<"k", " {${mask}}", zeroes = true>; // a result that is itself a mask

defvar AnyMasking = [NoMask, Merging, Zeroing];

// These hold for the plain register form alone.
class Swappable { bit Swaps = true; }
class SelfCancelling { bit Cancels = true; }
class WholeCopy { bit Copies = true; }
// The result may share no register with a source.
class DistinctResult { bit Distinct = true; }

// `result` is a register class or memory. `spelled` are the operands after it, in Intel's order.
multiclass Masked<int opcode, Format format, string mnemonic, DAGOperand result, int lanes,
                  list<Masking> maskings, dag inputs, list<string> spelled,
                  ImmType immediate = NoImm, bit accumulates = false> {
  defvar stores = !isa<X86MemOperand>(result);
  foreach masking = maskings in {
    defvar tied = !or(accumulates, masking.Keeps);
    defvar plain = !and(!not(masking.IsMasked), !eq(format.ModRM, "register"));
    def NAME#masking.Suffix : X86Inst<opcode, format, immediate, !if(stores, (outs), (outs result:$dst)),
        !con(!cond(stores: (ins result:$dst), tied: (ins result:$old), true: (ins)),
             !if(masking.IsMasked, (ins WriteMask<lanes>.RC:$mask), (ins)), inputs),
        Asm<mnemonic, !listconcat(["$dst"#masking.Text], spelled)>.Text>, EVEX {
      bit Swaps = false;
      bit Cancels = false;
      bit Copies = false;
      bit Distinct = false;
      let isCommutable = !and(plain, Swaps);
      let isZeroIdiom = !and(plain, Cancels);
      let isMoveReg = !and(plain, Copies);
      let Constraints = !if(tied, "$old = $dst,", "")#!if(Distinct, "@earlyclobber $dst", "");
      let PredicateOperand = !if(masking.IsMasked, "mask", "");
      let isZeroMasked = masking.Zeroes;
    }
  }
}

//===--- Inputs ---===//

// With three inputs, the first is also the result. `extension` is any opcode in ModRM.reg.
class Inputs<int count, dag immediate = (ins), int extension = -1> {
  int Count = count;
  dag Immediate = immediate;
  bit HasImmediate = !not(!empty(immediate));
  int Extension = extension;
}
def One      : Inputs<1>;
def Two      : Inputs<2>;
def Three    : Inputs<3>;
def OneImm   : Inputs<1, (ins u8imm:$imm)>;
def TwoImm   : Inputs<2, (ins u8imm:$imm)>;
def ThreeImm : Inputs<3, (ins u8imm:$imm)>;

// What the last input is, and what EVEX.b then means.
class Source<string suffix, bit inMemory, bit b, list<string> control = []> {
  string Suffix = suffix;
  bit InMemory = inMemory;
  bit B = b;
  list<string> Control = control;
}
def FromRegister  : Source<"rr", false, false>;
def FromMemory    : Source<"rm", true, false>;
def FromElement   : Source<"rmb", true, true>;
def WithRounding  : Source<"rrb", false, true, ["$rc"]>;
def WithoutFaults : Source<"rrb", false, true, ["{sae}"]>;

defvar Whole = [FromRegister, FromMemory];
defvar Spread = [FromRegister, FromMemory, FromElement];
defvar Rounds = !listconcat(Spread, [WithRounding]);
defvar Quiet = !listconcat(Spread, [WithoutFaults]);

// Rounding control takes the place of the length, so only the widest form has it.
class SourcesAt<int size, list<Source> sources> {
  list<Source> List = !filter(source, sources, !or(!eq(size, 512), !empty(source.Control)));
}

// The types of one form. `unit` is the width of what is broadcast, and gives EVEX.W. `first` and
// `last` are the types of $src1 and $src2, and `lanes` is the length of the write mask.
class Signature<ValueType from, ValueType to = from, int unit = from.ElementBits,
                ValueType first = from, ValueType last = from, int lanes = to.nElem> {
  ValueType From = from;
  ValueType To = to;
  int Unit = unit;
  ValueType First = first;
  ValueType Last = last;
  int MaskLanes = lanes;
}

class Performs<Operation op, Signature s> {
  defvar moves = !or(!eq(op, OpMove), !eq(op, OpShuffle), !eq(op, OpSelect), !eq(op, OpLogic),
                     !eq(op, OpBroadcast));
  Operation Op = op;
  ValueType Type = !if(moves, untyped, s.From);
  ValueType ResultType = !if(moves, untyped, s.To);
  bit hasREX_W = !eq(s.Unit, 64);
  bit ignoresW = !and(!lt(s.Unit, 32), !eq(s.From.Kind, IntElements));
}

//===--- One width ---===//

// The result is in ModRM.reg, or in vvvv if that holds part of the opcode.
multiclass Inward<int opcode, string mnemonic, Inputs inputs, Operation op, Signature s,
                  list<Source> sources, list<Masking> maskings = AnyMasking, string memorySuffix = ""> {
  defvar two = !gt(inputs.Count, 1);
  defvar extended = !ge(inputs.Extension, 0);
  defvar typed = !ne(Performs<op, s>.Type, untyped);
  foreach source = sources in {
    defvar broadcasts = !eq(source, FromElement);
    defvar loaded = !if(broadcasts, s.Unit, s.Last.Size);
    defvar operand = !if(source.InMemory, !cast<DAGOperand>("i"#loaded#"mem"), Home<s.Last>.RC);
    defvar last = [!if(broadcasts, "${src2}{1to"#!div(s.Last.Size, s.Unit)#"}", "$src2")];
    defvar fromInteger = !and(!not(!isa<VectorType>(s.Last)), !eq(s.Last.Kind, IntElements));
    let hasVVVV = !or(two, extended), hasEVEX_B = source.B,
        OperandTypes = !con(!if(!and(typed, !ne(s.First, s.From)), (types s.First:$src1), (types)),
                            !if(!and(typed, !ne(s.Last, s.From)),
                                (types !if(broadcasts, !cast<ValueType>("i"#s.Unit), s.Last):$src2), (types))) in
    defm NAME#source.Suffix#!if(inputs.HasImmediate, "i", "") : Masked<opcode,
        !cast<Format>(!if(extended, "MRM"#inputs.Extension#!if(source.InMemory, "m", "r"),
                          !if(source.InMemory, "MRMSrcMem", "MRMSrcReg"))),
        mnemonic#!if(!eq(source, FromMemory), memorySuffix, ""), Home<s.To>.RC, s.MaskLanes, maskings,
        !con(!if(two, (ins Home<s.First>.RC:$src1), (ins)), (ins operand:$src2), inputs.Immediate,
             !if(!eq(source, WithRounding), (ins AVX512RC:$rc), (ins))),
        !listconcat(!if(two, ["$src1"], []<string>),
                    !if(fromInteger, !listconcat(source.Control, last), !listconcat(last, source.Control)),
                    !if(inputs.HasImmediate, ["$imm"], []<string>)),
        !if(inputs.HasImmediate, Imm8, NoImm), !eq(inputs.Count, 3)>, Performs<op, s>;
  }
}

// The result is in ModRM.rm, and so may be memory. `targets` lists the places, as if they were sources.
multiclass Outward<int opcode, string mnemonic, Inputs inputs, Operation op, Signature s,
                   list<Source> targets = Whole, list<Masking> maskings = AnyMasking> {
  foreach target = targets in
    let hasEVEX_B = target.B, isMemoryFoldable = !eq(s.To.Size, s.From.Size) in
    defm NAME#!if(target.InMemory, "mr", target.Suffix)#!if(inputs.HasImmediate, "i", "") : Masked<opcode,
        !if(target.InMemory, MRMDestMem, MRMDestReg), mnemonic,
        !if(target.InMemory, !cast<DAGOperand>("i"#s.To.Size#"mem"), Home<s.To>.RC), s.MaskLanes,
        !if(!and(target.InMemory, !gt(!size(maskings), 1)), [NoMask, Choosing], maskings),
        !con((ins Home<s.From>.RC:$src), inputs.Immediate),
        !listconcat(["$src"], target.Control, !if(inputs.HasImmediate, ["$imm"], []<string>)),
        !if(inputs.HasImmediate, Imm8, NoImm)>, Performs<op, s>;
}

//===--- Every width ---===//

// The inputs and the result are equally wide. Elements of 32 and 64 bits can be broadcast.
multiclass Lanewise<int opcode, Predicate feature, Inputs inputs, Operation op, ValueType from,
                    ValueType to = from, int unit = from.Size,
                    list<Source> sources = !if(!ge(unit, 32), Spread, Whole),
                    list<int> sizes = From128, list<Masking> maskings = AnyMasking> {
  foreach size = sizes in
    defm NAME#WidthName<size>.Suffix : Inward<opcode, !tolower(NAME), inputs, op,
        Signature<VectorOf<from, size>.VT, VectorOf<to, size>.VT, unit>, SourcesAt<size, sources>.List,
        maskings>, AtWidth<size, feature>;
}

// One opcode for two widths of element, which EVEX.W tells apart.
multiclass BytesAndWords<int opcode, Predicate feature, Inputs inputs, Operation op,
                         list<Masking> maskings = AnyMasking> {
  defm B : Lanewise<opcode, feature, inputs, op, i8, maskings = maskings>, PD, W0;
  defm W : Lanewise<opcode, feature, inputs, op, i16, maskings = maskings>, PD, W1;
}
multiclass DoublesAndQuads<int opcode, Predicate feature, Inputs inputs, Operation op,
                           list<int> sizes = From128, list<Masking> maskings = AnyMasking> {
  defm D : Lanewise<opcode, feature, inputs, op, i32, sizes = sizes, maskings = maskings>, PD;
  defm Q : Lanewise<opcode, feature, inputs, op, i64, sizes = sizes, maskings = maskings>, PD;
}
multiclass SinglesAndDoubles<int opcode, Predicate feature, Inputs inputs, Operation op,
                             int singlePrefix = 0x66, list<int> sizes = From128,
                             list<Masking> maskings = AnyMasking> {
  defm PS : Lanewise<opcode, feature, inputs, op, f32, sizes = sizes, maskings = maskings>,
            WithPrefix<singlePrefix>;
  defm PD : Lanewise<opcode, feature, inputs, op, f64, sizes = sizes, maskings = maskings>, PD;
}

// Each lane gives one bit of a mask.
multiclass Testing<int opcode, Predicate feature, Inputs inputs, ValueType element,
                   list<Source> sources = !if(!ge(element.Size, 32), Spread, Whole), string mnemonic = ""> {
  foreach size = From128 in {
    defvar type = VectorOf<element, size>.VT;
    defm NAME#WidthName<size>.Suffix : Inward<opcode, !if(!empty(mnemonic), !tolower(NAME), mnemonic),
        inputs, OpCompare, Signature<type, Lanes<i1, type.nElem>.VT>, SourcesAt<size, sources>.List,
        [NoMask, Filtering], !if(!eq(inputs.Count, 1), WidthName<size>.Letter, "")>, AtWidth<size, feature>;
  }
}

// Each lane changes its type. The side with the narrower elements may fill only part of a register.
multiclass Converting<int opcode, Predicate feature, ValueType from, ValueType to, list<Source> sources,
                      Operation op = OpConvert> {
  defvar narrows = !gt(from.Size, to.Size);
  foreach size = From128 in {
    defvar lanes = !div(size, !if(narrows, from.Size, to.Size));
    defvar result = Lanes<to, lanes>.VT;
    defm NAME#WidthName<size>.Suffix : Inward<opcode, !tolower(NAME), One, op,
        Signature<Lanes<from, lanes>.VT, result>, SourcesAt<size, sources>.List,
        memorySuffix = !if(!and(narrows, !le(result.Size, 128)), WidthName<size>.Letter, "")>,
        AtWidth<size, feature>;
  }
}

// Works on lane 0. The other lanes of the result come from the first input.
multiclass OneLane<int opcode, Predicate feature, Inputs inputs, Operation op, Signature s,
                   list<Source> sources, list<Masking> maskings = AnyMasking, string mnemonic = "",
                   string memorySuffix = ""> {
  defm Z : Inward<opcode, !if(!empty(mnemonic), !tolower(NAME), mnemonic), inputs, op, s,
                  !listremove(sources, [FromElement]), maskings, memorySuffix>, AnyWidth<feature>;
}
