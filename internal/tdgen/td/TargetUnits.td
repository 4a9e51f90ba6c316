// What an extension needs to describe a whole vector unit. It writes each name without the
// prefix Default_, and a class or record of its own with that name comes first.

//===--- Types ---===//

// Vectors of 8192 bits, such as a 16 x 16 tile of floats, and their masks.
foreach element = [i8, i16, i32, i64, f16, bf16, f32, f64] in
  def "Default_v"#!div(8192, element.Size)#!cast<string>(element)
      : VectorType<element, !div(8192, element.Size)>;
def Default_v1024i1 : VectorType<i1, 1024>;

// A pointer, among the types of an intrinsic. Patterns know it as i64.
def Default_iPTR : ValueType<IntElements, 64>;

//===--- Operations ---===//

// One bit for each lane of `vector`.
class Default_SDTCisMaskOf<int value, int vector> : SDTypeConstraint<"mask", value, vector>;
// The lanes of `vector`, widened to the elements of the result.
class Default_SDTCisWidened<int value, int vector> : SDTypeConstraint<"widened", value, vector>;

def Default_undef : SDNode<"undef", SDTypeProfile<1, 0, []>>;

def Default_splat_vector
    : SDNode<"splat", SDTypeProfile<1, 1, [SDTCisVec<0>, SDTCisEltOfVec<1, 0>]>, [], OpBroadcast>;
def Default_vector_reverse
    : SDNode<"llvm.vector.reverse", SDTypeProfile<1, 1, [SDTCisVec<0>, SDTCisSameAs<0, 1>]>, [], OpShuffle>;

// Takes the lanes that `mask` lists from one vector, or from two laid end to end.
class Default_vector_shuffle<list<int> mask, int sources = 2>
    : SDNode<"shuffle."#!interleave(mask, ","),
             SDTypeProfile<1, sources, [SDTCisVec<1>, SDTCisSameAs<1, sources>]>, [], OpShuffle>;

class Default_Reduction<string name, SDTypeConstraint kind, Operation op>
    : SDNode<name, SDTypeProfile<1, 1, [kind, SDTCisVec<1>, SDTCisEltOfVec<0, 1>]>, [], op>;
def Default_vecreduce_add : Default_Reduction<"llvm.vector.reduce.add", SDTCisInt<1>, OpAdd>;
def Default_vecreduce_mul : Default_Reduction<"llvm.vector.reduce.mul", SDTCisInt<1>, OpMul>;
foreach name = ["and", "or", "xor"] in
  def "Default_vecreduce_"#name : Default_Reduction<"llvm.vector.reduce."#name, SDTCisInt<1>, OpLogic>;
foreach name = ["smin", "smax", "umin", "umax"] in
  def "Default_vecreduce_"#name : Default_Reduction<"llvm.vector.reduce."#name, SDTCisInt<1>, OpMinMax>;
foreach name = ["fmin", "fmax", "fminimum", "fmaximum"] in
  def "Default_vecreduce_"#name : Default_Reduction<"llvm.vector.reduce."#name, SDTCisFP<1>, OpMinMax>;

// These take the lanes in any order, so they match only where the program allows that.
def Default_vecreduce_fadd : Default_Reduction<"reduce.fadd", SDTCisFP<1>, OpAdd>;
def Default_vecreduce_fmul : Default_Reduction<"reduce.fmul", SDTCisFP<1>, OpMul>;

// (start, vector): the lanes in order.
def Default_SDTOrderedReduction
    : SDTypeProfile<1, 2, [SDTCisFP<2>, SDTCisVec<2>, SDTCisSameAs<0, 1>, SDTCisEltOfVec<0, 2>]>;
def Default_vecreduce_seq_fadd : SDNode<"llvm.vector.reduce.fadd", Default_SDTOrderedReduction, [], OpAdd>;
def Default_vecreduce_seq_fmul : SDNode<"llvm.vector.reduce.fmul", Default_SDTOrderedReduction, [], OpMul>;

// (sums, terms): each term is added to one of the sums.
def Default_partial_reduce_add
    : SDNode<"llvm.vector.partial.reduce.add",
             SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisVec<0>, SDTCisSameAs<0, 1>, Default_SDTCisWidened<2, 0>]>, [], OpFMA>;
class Default_DotProduct<SDNode first, SDNode second>
    : PatFrag<(ops node:$sums, node:$a, node:$b),
              (Default_partial_reduce_add node:$sums, (mul (first node:$a), (second node:$b)))>;
def Default_partial_reduce_smla  : Default_DotProduct<sext, sext>;
def Default_partial_reduce_umla  : Default_DotProduct<zext, zext>;
def Default_partial_reduce_sumla : Default_DotProduct<sext, zext>;

// (address, mask, others): a lane that is off comes from `others`, and is not read.
def Default_masked_load
    : SDNode<"llvm.masked.load",
             SDTypeProfile<1, 3, [SDTCisVec<0>, SDTCisPtrTy<1>, Default_SDTCisMaskOf<2, 0>, SDTCisSameAs<0, 3>]>,
             [SDNPMayLoad], OpMove>;
// (value, address, mask)
def Default_masked_store
    : SDNode<"llvm.masked.store", SDTypeProfile<0, 3, [SDTCisVec<0>, SDTCisPtrTy<1>, Default_SDTCisMaskOf<2, 0>]>,
             [SDNPMayStore], OpMove>;
// The same with an offset, which must be undef.
def Default_masked_ld : PatFrag<(ops node:$p, node:$offset, node:$mask, node:$others),
                                (Default_masked_load node:$p, node:$mask, node:$others)>;
def Default_masked_st : PatFrag<(ops node:$x, node:$p, node:$offset, node:$mask),
                                (Default_masked_store node:$x, node:$p, node:$mask)>;

// (others, mask, base, indices) and (value, mask, base, indices). An index is signed, and counts elements.
def Default_masked_gather
    : SDNode<"gather",
             SDTypeProfile<1, 4, [SDTCisVec<0>, SDTCisSameAs<0, 1>, Default_SDTCisMaskOf<2, 0>, SDTCisPtrTy<3>,
                                  SDTCisInt<4>, SDTCisSameNumEltsAs<4, 0>]>, [SDNPMayLoad], OpGather>;
def Default_masked_scatter
    : SDNode<"scatter",
             SDTypeProfile<0, 4, [SDTCisVec<0>, Default_SDTCisMaskOf<1, 0>, SDTCisPtrTy<2>,
                                  SDTCisInt<3>, SDTCisSameNumEltsAs<3, 0>]>, [SDNPMayStore], OpScatter>;

// A function that programs declare and call by `name`. `meaning` is its body in IR, in which the
// parameters are %a, %b and so on.
class Default_UserIntrinsic<string name, list<ValueType> results, list<ValueType> params, code meaning>
    : SDNode<"call."#name,
             SDTypeProfile<!size(results), !size(params),
                           !foreach(i, !range(!add(!size(results), !size(params))),
                                    SDTCisVT<i, !listconcat(results, params)[i]>)>> {
  string FunctionName = name;
  list<ValueType> Results = results;
  list<ValueType> Params = params;
  code Meaning = meaning;
}

//===--- Instructions ---===//

// The cycles from an instruction's inputs to its result, and from its start to that of the next.
class Default_Timing<int latency, int interval = 1> {
  int LatencyCycles = latency;
  int IntervalCycles = interval;
}
