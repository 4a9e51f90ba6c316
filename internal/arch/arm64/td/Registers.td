// Registers and their classes. Units 0 to 30 are the general registers, 31 is the stack pointer, and
// 32 to 63 are the vector registers.

class A64Reg<string name, int encoding, int size, int unit, int dwarf = -1> : Register<name> {
  let HWEncoding = encoding;
  let Size = size;
  let Unit = unit;
  let DwarfNumber = dwarf;
}

// x16 and x17 are scratch registers for the emitter, and x30 holds the return address.
multiclass GeneralRegisters<string prefix, int size> {
  foreach n = 0...30 in
    let isAllocatable = !and(!ne(n, 16), !ne(n, 17), !ne(n, 30)) in
    def NAME#n : A64Reg<prefix#n, n, size, n, n>;
}
defm X : GeneralRegisters<"x", 64>;
defm W : GeneralRegisters<"w", 32>;

let isAllocatable = false in {
  def SP  : A64Reg<"sp", 31, 64, 31, 31>;
  def WSP : A64Reg<"wsp", 31, 32, 31, 31>;
  def XZR : A64Reg<"xzr", 31, 64, 128>;
  def WZR : A64Reg<"wzr", 31, 32, 128>;
  let isConditionFlags = true in
  def NZCV : A64Reg<"nzcv", 0, 32, 129>;
}

multiclass VectorRegisters<string prefix, int size> {
  foreach n = 0...31 in def NAME#n : A64Reg<prefix#n, n, size, !add(n, 32), !add(n, 64)>;
}
defm V : VectorRegisters<"v", 128>;
defm Q : VectorRegisters<"q", 128>;
defm D : VectorRegisters<"d", 64>;
defm S : VectorRegisters<"s", 32>;
defm H : VectorRegisters<"h", 16>;
defm B : VectorRegisters<"b", 8>;

// Members are in the order of their encodings, which the decoder relies on.
class A64Class<list<ValueType> types, dag members> : RegisterClass<"AArch64", types, 8, members>;

def GPR64   : A64Class<[i64], (add (sequence "X%u", 0, 30), XZR)>;
def GPR32   : A64Class<[i32], (add (sequence "W%u", 0, 30), WZR)>;
def GPR64sp : A64Class<[i64], (add (sequence "X%u", 0, 30), SP)>;
def GPR32sp : A64Class<[i32], (add (sequence "W%u", 0, 30), WSP)>;

defvar Types64 = [v8i8, v4i16, v2i32, v4f16, v4bf16, v2f32];
defvar Types128 = [v16i8, v8i16, v4i32, v2i64, v8f16, v8bf16, v4f32, v2f64];

// These are spelled by their size, as in d0.
def FPR8   : A64Class<[i8], (sequence "B%u", 0, 31)>;
def FPR16  : A64Class<[f16, bf16, i16], (sequence "H%u", 0, 31)>;
def FPR32  : A64Class<[f32, i32], (sequence "S%u", 0, 31)>;
def FPR64  : A64Class<!listconcat([f64, i64], Types64), (sequence "D%u", 0, 31)>;
def FPR128 : A64Class<!listconcat([f128], Types128), (sequence "Q%u", 0, 31)>;

// These are spelled v0, and the assembly string adds the arrangement.
def VPR64     : A64Class<Types64, (sequence "V%u", 0, 31)>;
def VPR128    : A64Class<Types128, (sequence "V%u", 0, 31)>;
def VPR128Low : A64Class<Types128, (sequence "V%u", 0, 15)>;
