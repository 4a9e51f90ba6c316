// What the emitter turns into one instruction or several. None reads a virtual register or changes the
// flags, so each can be the recipe of a constant.

class Makes<RegisterClass registers, dag inputs> : Instruction, Moves {
  let OutOperandList = (outs registers:$Rd);
  let InOperandList = inputs;
  let isPseudo = true;
  let isReMaterializable = true;
}
def Anything : Operand<i64>;

def MakeInteger : Makes<GPR64, (ins Anything:$number)>;
// The address of a symbol or of a place in the frame.
def MakeAddress : Makes<GPR64, (ins MemoryOperand<0>:$address)>;
