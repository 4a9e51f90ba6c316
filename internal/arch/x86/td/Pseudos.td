// Constants that need no input. They are expanded once their register is known, at any vector width.
let isReMaterializable = true in {
  def V_SET0       : I<0, Pseudo, (outs VR128:$dst), (ins), "">;
  def V_SETALLONES : I<0, Pseudo, (outs VR128:$dst), (ins), "">;
}
