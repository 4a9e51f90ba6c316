// Loads and stores of one register or of two.

class Access<list<int> base, string name, bit loads, dag data, string text, Mem address, dag back = (outs)>
    : A64<base, !con(!if(loads, !setdagop(data, outs), (outs)), back), !con(!if(loads, (ins), data), (ins address:$address)),
          name#"\t"#text#", $address"#!if(!empty(back), "", "$back")> {
  let mayLoad = loads;
  let mayStore = !not(loads);
}
defvar Back = (outs GPR64sp:$back);

class Unscaled<int bytes, string mode = "offset"> : Mem<bytes, mode, "20-12", "signed">;

// The forms are in the order of isa.Mode, so that adding a mode to the first gives its opcode.
multiclass Single<int base, string verb, string suffix, RegisterClass registers, int bytes> {
  defvar loads = !eq(verb, "ld");
  defvar name = verb#"r"#suffix;
  defvar data = (ins registers:$Rt);
  def ui   : Access<[base, 0x1000000], name, loads, data, "$Rt", Mem<bytes, "offset", "21-10", "unsigned", bytes>>;
  def ur   : Access<[base], verb#"ur"#suffix, loads, data, "$Rt", Unscaled<bytes>>;
  def lsl  : Access<[base, 0x206800], name, loads, data, "$Rt", Mem<bytes, "index">>;
  def uxtw : Access<[base, 0x204800], name, loads, data, "$Rt", Mem<bytes, "index-uxtw">>;
  def sxtw : Access<[base, 0x20C800], name, loads, data, "$Rt", Mem<bytes, "index-sxtw">>;
  def sxtx : Access<[base, 0x20E800], name, loads, data, "$Rt", Mem<bytes, "index-sxtx">>;
  def pre  : Access<[base, 0xC00], name, loads, data, "$Rt", Unscaled<bytes, "pre-index">, Back>;
  def post : Access<[base, 0x400], name, loads, data, "$Rt", Unscaled<bytes, "post-index">, Back>;
  if !not(!and(base, 0x4000000)) then
    def user : Access<[base, 0x800], verb#"tr"#suffix, loads, data, "$Rt", Unscaled<bytes>>;
}

multiclass LoadAndStore<string size, int base, RegisterClass registers, int bytes> {
  defm LDR#size : Single<!or(base, 0x400000), "ld", "", registers, bytes>;
  defm STR#size : Single<base, "st", "", registers, bytes>;
}

let Op = OpMove in {
  defm "" : LoadAndStore<"X", 0xF8000000, GPR64, 8>;
  defm "" : LoadAndStore<"W", 0xB8000000, GPR32, 4>;
  defm "" : LoadAndStore<"Q", 0x3C800000, FPR128, 16>;
  defm "" : LoadAndStore<"D", 0xFC000000, FPR64, 8>;
  defm "" : LoadAndStore<"S", 0xBC000000, FPR32, 4>;
  defm "" : LoadAndStore<"H", 0x7C000000, FPR16, 2>;
  defm "" : LoadAndStore<"B", 0x3C000000, FPR8, 1>;
  defm STRBW : Single<0x38000000, "st", "b", GPR32, 1>;
  defm STRHW : Single<0x78000000, "st", "h", GPR32, 2>;
}
let Op = OpExtend in {
  defm LDRBW  : Single<0x38400000, "ld", "b", GPR32, 1>, Computes<OpExtend, i8>;
  defm LDRHW  : Single<0x78400000, "ld", "h", GPR32, 2>, Computes<OpExtend, i16>;
  defm LDRSBW : Single<0x38C00000, "ld", "sb", GPR32, 1>, Computes<OpExtend, i8>;
  defm LDRSBX : Single<0x38800000, "ld", "sb", GPR64, 1>, Computes<OpExtend, i8>;
  defm LDRSHW : Single<0x78C00000, "ld", "sh", GPR32, 2>, Computes<OpExtend, i16>;
  defm LDRSHX : Single<0x78800000, "ld", "sh", GPR64, 2>, Computes<OpExtend, i16>;
  defm LDRSWX : Single<0xB8800000, "ld", "sw", GPR64, 4>, Computes<OpExtend, i32>;
}

// An offset that the scaled form cannot hold is given to the unscaled one.
foreach suffix = ["", "b", "h", "sb", "sh", "sw"] in def : MnemonicAlias<"ldr"#suffix, "ldur"#suffix>;
foreach suffix = ["", "b", "h"] in def : MnemonicAlias<"str"#suffix, "stur"#suffix>;
def : MnemonicAlias<"prfm", "prfum">;

class Literal<int base, string name, RegisterClass registers, int bytes>
    : A64<[base], (outs registers:$Rt), (ins Target19:$target), name#"\t$Rt, $target">, Moves { let ImplicitLoad = bytes; }
def LDRWlit  : Literal<0x18000000, "ldr", GPR32, 4>;
def LDRXlit  : Literal<0x58000000, "ldr", GPR64, 8>;
def LDRSWlit : Literal<0x98000000, "ldrsw", GPR64, 4>;
def LDRSlit  : Literal<0x1C000000, "ldr", FPR32, 4>;
def LDRDlit  : Literal<0x5C000000, "ldr", FPR64, 8>;
def LDRQlit  : Literal<0x9C000000, "ldr", FPR128, 16>;

def PrefetchKind : Imm<"4-0", "prefetch">;
class Prefetch<int base, Mem address, string name = "prfm">
    : A64<[base], (outs), (ins PrefetchKind:$kind, address:$address), name#"\t$kind, $address">, Moves<OpPrefetch>, NoAccess;
def PRFMui   : Prefetch<0xF9800000, Mem<8, "offset", "21-10", "unsigned", 8>>;
def PRFMur   : Prefetch<0xF8800000, Unscaled<8>, "prfum">;
let Limit = 23 in def IndexedPrefetchKind : Imm<"4-0", "prefetch">; // the others are another instruction
foreach mode = ["lsl", "uxtw", "sxtw", "sxtx"] in {
  defvar option = !cond(!eq(mode, "lsl"): 3, !eq(mode, "uxtw"): 2, !eq(mode, "sxtw"): 6, true: 7);
  def PRFM#mode : A64<[0xF8A00800, !shl(option, 13)], (outs),
                      (ins IndexedPrefetchKind:$kind, Mem<8, !if(!eq(mode, "lsl"), "index", "index-"#mode)>:$address),
                      "prfm\t$kind, $address">, Moves<OpPrefetch>, NoAccess;
}

// The forms are in the order of isa.PairMode.
multiclass Pair<int base, string verb, string suffix, RegisterClass registers, int bytes> {
  defvar loads = !eq(verb, "ld");
  defvar data = (ins registers:$Rt, registers:$Rt2);
  defvar both = !mul(bytes, 2);
  def i    : Access<[base, 0x1000000], verb#"p"#suffix, loads, data, "$Rt, $Rt2", Mem<both, "offset", "21-15", "signed", bytes>>;
  def pre  : Access<[base, 0x1800000], verb#"p"#suffix, loads, data, "$Rt, $Rt2", Mem<both, "pre-index", "21-15", "signed", bytes>, Back>;
  def post : Access<[base, 0x0800000], verb#"p"#suffix, loads, data, "$Rt, $Rt2", Mem<both, "post-index", "21-15", "signed", bytes>, Back>;
  if !empty(suffix) then
    def stream : Access<[base], verb#"np", loads, data, "$Rt, $Rt2", Mem<both, "offset", "21-15", "signed", bytes>>;
}
multiclass Pairs<string size, int base, RegisterClass registers, int bytes> {
  defm LDP#size : Pair<!or(base, 0x400000), "ld", "", registers, bytes>, Moves;
  defm STP#size : Pair<base, "st", "", registers, bytes>, Moves;
}
defm "" : Pairs<"X", 0xA8000000, GPR64, 8>;
defm "" : Pairs<"W", 0x28000000, GPR32, 4>;
defm "" : Pairs<"Q", 0xAC000000, FPR128, 16>;
defm "" : Pairs<"D", 0x6C000000, FPR64, 8>;
defm "" : Pairs<"S", 0x2C000000, FPR32, 4>;
defm LDPSW : Pair<0x68400000, "ld", "sw", GPR64, 4>, Computes<OpExtend, i32>;

// Memory tagging, which the C library uses.
let Predicates = [Predicate<[FeatureMTE]>] in {
  foreach kind = 0...3 in let Op = OpOther in {
    defvar name = ["stg", "stzg", "st2g", "stz2g"][kind];
    defvar base = !or(0xD9200000, !shl(kind, 22));
    defvar bytes = !if(!lt(kind, 2), 16, 32);
    def !toupper(name)#i : Access<[base, 0x800], name, false, (ins GPR64sp:$Rt), "$Rt", Mem<bytes, "offset", "20-12", "signed", 16>>;
    def !toupper(name)#pre : Access<[base, 0xC00], name, false, (ins GPR64sp:$Rt), "$Rt", Mem<bytes, "pre-index", "20-12", "signed", 16>, Back>;
    def !toupper(name)#post : Access<[base, 0x400], name, false, (ins GPR64sp:$Rt), "$Rt", Mem<bytes, "post-index", "20-12", "signed", 16>, Back>;
  }
  def LDG  : A64<[0xD9600000], (outs GPR64:$Rd), (ins GPR64:$old, Mem<0, "offset", "20-12", "signed", 16>:$address), "ldg\t$Rd, $address">, Accumulates;
  def IRG  : A64<[0x9AC01000, Rm31], (outs GPR64sp:$Rd), (ins GPR64sp:$Rn), "irg\t$Rd, $Rn">, SideEffects;
  def IRGr : A64<[0x9AC01000], (outs GPR64sp:$Rd), (ins GPR64sp:$Rn, GPR64:$Rm), "irg\t$Rd, $Rn, $Rm">, SideEffects;
  def GMI  : A64<[0x9AC01400], (outs GPR64:$Rd), (ins GPR64sp:$Rn, GPR64:$Rm), "gmi\t$Rd, $Rn, $Rm">;
}
