// Other ways to write instructions. The parser needs no alias to add a size suffix that AT&T syntax
// left out, to drop a needless one, or to take the other dialect's mnemonic. Here k$0 is a 64-bit
// register's low half.

// Operands are in Intel's order, as in Asm.
class Alias<string from, list<string> written, string to, list<string> meant>
    : InstAlias<Asm<from, written>.Text, Asm<to, meant>.Text>;
// The operands that are meant when none is written.
class Implied<string mnemonic, list<string> operands> : InstAlias<mnemonic, Asm<mnemonic, operands>.Text>;

defvar Suffixes = ["", "b", "w", "l", "q"];

foreach pair = [["c", "b"], ["nae", "b"], ["nb", "ae"], ["nc", "ae"], ["z", "e"], ["nz", "ne"], ["na", "be"],
                ["nbe", "a"], ["pe", "p"], ["po", "np"], ["nge", "l"], ["nl", "ge"], ["ng", "le"], ["nle", "g"]] in {
  foreach stem = ["j", "set", "cmov"] in def : MnemonicAlias<stem#pair[0], stem#pair[1]>;
  foreach s = ["w", "l", "q"] in def : MnemonicAlias<"cmov"#pair[0]#s, "cmov"#pair[1]#s>;
}

foreach pair = [["eq", "oq"], ["lt", "os"], ["le", "os"], ["unord", "q"], ["neq", "uq"], ["nlt", "us"], ["nle", "us"],
                ["ord", "q"], ["nge", "us"], ["ngt", "us"], ["false", "oq"], ["ge", "os"], ["gt", "os"], ["true", "uq"]] in
  foreach type = ["ps", "pd", "ss", "sd"] in
    def : MnemonicAlias<"vcmp"#pair[0]#"_"#pair[1]#type, "vcmp"#pair[0]#type>;

foreach pair = [["repe", "rep"], ["repz", "rep"], ["xrelease", "rep"], ["repnz", "repne"], ["xacquire", "repne"],
                ["notrack", "ds"], ["loopz", "loope"], ["loopnz", "loopne"], ["ud2a", "ud2"], ["ud2b", "ud1"],
                ["fwait", "wait"], ["fucomip", "fucompi"], ["fcomip", "fcompi"], ["fildq", "fildll"],
                ["fistpq", "fistpll"], ["fisttpq", "fisttpll"], ["fcmovnae", "fcmovb"], ["fcmovae", "fcmovnb"],
                ["fcmovna", "fcmovbe"], ["fcmova", "fcmovnbe"],
                ["mov", "movabs"], ["movq", "movabsq"], ["movsx", "movsxd"], ["sysret", "sysretl"]] in
  def : MnemonicAlias<pair[0], pair[1]>;

def : InstAlias<"int\t{$$3|3}", "int3">;
// In Intel syntax these are also the names of the 16-bit forms, which nobody means by them.
foreach name = ["pushf", "popf"] in def : InstAlias<"{|"#name#"}", name#"q">;

foreach s = Suffixes in {
  def : MnemonicAlias<"sal"#s, "shl"#s>;
  foreach shift = ["rol", "ror", "rcl", "rcr", "shl", "sal", "shr", "sar"] in
    def : InstAlias<shift#s#"\t{$$1, $0|$0, 1}", !subst("sal", "shl", shift)#s#"\t$0">;
  foreach shift = ["shld", "shrd"] in def : Alias<shift#s, ["$0", "$1"], shift#s, ["$0", "$1", "%cl"]>;
  foreach either = ["xchg", "test"] in def : Alias<either#s, ["$0", "$1"], either#s, ["$1", "$0"]>;
  def : Alias<"imul"#s, ["$0", "$1"], "imul"#s, ["$0", "$0", "$1"]>;
}
foreach w = AllWidths in {
  foreach name = ["div", "idiv"] in foreach s = ["", w.Letter] in
    def : Alias<name#s, [w.AccumulatorName, "$0"], name#w.Suffix, ["$0"]>;
  // Intel syntax may leave the width of a string instruction to its operands.
  defvar letter = !subst("l", "d", w.Letter);
  foreach name = ["movs", "cmps", "stos", "lods", "scas", "ins", "outs"] in
    def : MnemonicAlias<"{|"#name#"}", name#letter>;
}
foreach w = [Byte, Word, DWord] in {
  def : Alias<"in"#w.Letter, ["$0"], "in"#w.Suffix, [w.AccumulatorName, "$0"]>;
  def : Alias<"out"#w.Letter, ["$0"], "out"#w.Suffix, ["$0", w.AccumulatorName]>;
}

//===--- x87 ---===//

foreach name = ["fadd", "fmul", "fsub", "fsubr", "fdiv", "fdivr"] in {
  def : Alias<name, ["$0"], name, ["%st", "$0"]>;
  def : Alias<name#"p", ["$0"], name#"p", ["$0", "%st"]>;
  def : Implied<name#"p", ["%st(1)", "%st"]>;
  def : InstAlias<name, Asm<name#"p", ["%st(1)", "%st"]>.Text>;
}
foreach name = ["fxch", "fcom", "fcomp", "fucom", "fucomp"] in def : Implied<name, ["%st(1)"]>;
foreach name = ["fcomi", "fcomip", "fcompi", "fucomi", "fucomip", "fucompi"] in {
  defvar meant = !subst("ip", "pi", name);
  def : Alias<name, ["$0"], meant, ["%st", "$0"]>;
  def : InstAlias<name, Asm<meant, ["%st", "%st(1)"]>.Text>;
}
def : Implied<"fnstsw", ["%ax"]>;
def : InstAlias<"fstsw", "wait; fnstsw\t{%ax|ax}">;
foreach name = ["init", "clex", "stsw", "stcw", "stenv", "save"] in def : MnemonicAlias<"f"#name, "wait; fn"#name>;

//===--- Vectors ---===//

foreach v = ["", "v"] in {
  foreach n = 0...15 in {
    defvar wide = "%"#!if(!lt(n, 8), ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"][!and(n, 7)], "r"#n);
    foreach operands = [["$0", wide], [wide, "$0"]] in def : Alias<v#"movd", operands, v#"movq", operands>;
  }
  foreach name = ["pmovmskb", "movmskps", "movmskpd"] in def : Alias<v#name, ["$0", "$1"], v#name, ["k$0", "$1"]>;
  foreach name = ["pextrb", "pextrw", "extractps"] in
    def : Alias<v#name, ["$0", "$1", "$2"], v#name, ["k$0", "$1", "$2"]>;
}
foreach name = ["blendvps", "blendvpd", "pblendvb", "sha256rnds2"] in
  def : Alias<name, ["$0", "$1"], name, ["$0", "$1", "%xmm0"]>;
foreach name = ["pinsrb", "pinsrw"] in {
  def : Alias<name, ["$0", "$1", "$2"], name, ["$0", "k$1", "$2"]>;
  def : Alias<"v"#name, ["$0", "$1", "$2", "$3"], "v"#name, ["$0", "$1", "k$2", "$3"]>;
}
foreach pair = [["lqlq", "0"], ["hqlq", "1"], ["lqhq", "16"], ["hqhq", "17"]] in {
  def : Alias<"pclmul"#pair[0]#"dq", ["$0", "$1"], "pclmulqdq", ["$0", "$1", pair[1]]>;
  def : Alias<"vpclmul"#pair[0]#"dq", ["$0", "$1", "$2"], "vpclmulqdq", ["$0", "$1", "$2", pair[1]]>;
}
