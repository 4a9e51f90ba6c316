// The SSE and VEX forms of what came with AVX-512: GFNI, AVX-VNNI and AVX-IFMA.

def GaloisLegacy : Family<[HasGFNI], [], []>;
def GaloisVEX    : Family<[], [HasGFNI, HasAVX], [HasGFNI, HasAVX]>;

multiclass GaloisAffine<bits<8> opcode> {
  defm NAME : BinaryImm<opcode, GaloisLegacy, OpArithmetic, i8, []>, TA, PD;
  defm NAME : BinaryImm<opcode, GaloisVEX, OpArithmetic, i8, []>, TA, PD, W1;
}
defm GF2P8MULB : Symmetric<0xCF, GaloisLegacy, OpMul, i8, []>, T8, PD;
defm GF2P8MULB : Symmetric<0xCF, GaloisVEX, OpMul, i8, []>, T8, PD, W0;
defm GF2P8AFFINEQB    : GaloisAffine<0xCE>;
defm GF2P8AFFINEINVQB : GaloisAffine<0xCF>;

// Products are added to the result.
multiclass Accumulating<bits<8> opcode, Predicate feature, ValueType from, ValueType to> {
  foreach form = Family<[], [feature], [feature]>.Forms in
    let Constraints = "$src1 = $dst", Op = OpFMA, Type = VectorOf<from, form.Size>.VT,
        ResultType = VectorOf<to, form.Size>.VT, hasVVVV = true, hasExplicitVEX = true in {
      def "V"#NAME#form.Suffix#rr : PackedInst<opcode, MRMSrcReg, form, NAME, (outs form.RC:$dst),
          (ins form.RC:$src1, form.RC:$src2, form.RC:$src3), ["$dst", "$src2", "$src3"]>, T8, PD;
      def "V"#NAME#form.Suffix#rm : PackedInst<opcode, MRMSrcMem, form, NAME, (outs form.RC:$dst),
          (ins form.RC:$src1, form.RC:$src2, form.Mem:$src3), ["$dst", "$src2", "$src3"]>, T8, PD;
    }
}
defm PDPBUSD    : Accumulating<0x50, HasAVXVNNI, i8, i32>, W0;
defm PDPBUSDS   : Accumulating<0x51, HasAVXVNNI, i8, i32>, W0;
defm PDPWSSD    : Accumulating<0x52, HasAVXVNNI, i16, i32>, W0;
defm PDPWSSDS   : Accumulating<0x53, HasAVXVNNI, i16, i32>, W0;
defm PMADD52LUQ : Accumulating<0xB4, HasAVXIFMA, i64, i64>, W1;
defm PMADD52HUQ : Accumulating<0xB5, HasAVXIFMA, i64, i64>, W1;
