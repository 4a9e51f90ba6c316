// Bits, their slices, and encodings that name operand fields.
class Format<bits<7> opcode, bit wide> {
  field bits<16> Inst;
  bits<3> rd;
  bits<3> rs;
  bit flag;
  let Inst{6...0} = opcode;
  let Inst{9-7} = rd;
  let Inst{10...12} = rs;
  let Inst{13} = wide;
  let Inst{15, 14} = {flag, ?};
  bits<4> Low = opcode{3...0};
  bits<8> Joined = {wide, opcode};
  int AsInt = opcode;
  bits<2> Sum = !add(wide, 1);
}
def open : Format<0b0110011, 0>;
def fixed : Format<0x13, true> { let rd = 5; let rs = -1; let flag = 1; }
let Inst<15...14> = 0b10 in def outer : Format<1, 1>;
def conversions {
  bits<1> one = 1;
  bit fromBits = one;
  bits<1> fromBit = fromBits;
  int n = 0b1010;
  bits<4> m = n;
  bits<3> ofInt = 0xf5{2-0};
  bits<66> wide = -1;
  bits<0> none;
  list<bits<2>> pairs = [1, 2];
  list<bit> flags = [true, 0];
  int unset;
  field int waits = unset;
  field int sum = !add(unset, 1);
}
