// Comparisons, for the inside of an extension's patterns: (vselect (setlt $a, $b), $a, $b).

// The result is one bit for each lane, and needs no type.
def SDTIntCompare : SDTypeProfile<1, 2, [SDTCisSameAs<1, 2>, SDTCisInt<1>]>;
def SDTFPCompare : SDTypeProfile<1, 2, [SDTCisSameAs<1, 2>, SDTCisFP<1>]>;

foreach order = ["lt", "le", "gt", "ge"] in {
  def "set"#order  : SDNode<"icmp.s"#order, SDTIntCompare, [], OpCompare>;
  def "setu"#order : SDNode<"icmp.u"#order, SDTIntCompare, [], OpCompare>;
  def "seto"#order : SDNode<"fcmp.o"#order, SDTFPCompare, [], OpCompare>;
}
def seteq  : SDNode<"icmp.eq", SDTIntCompare, [SDNPCommutative], OpCompare>;
def setne  : SDNode<"icmp.ne", SDTIntCompare, [SDNPCommutative], OpCompare>;
def setoeq : SDNode<"fcmp.oeq", SDTFPCompare, [SDNPCommutative], OpCompare>;
def setune : SDNode<"fcmp.une", SDTFPCompare, [SDNPCommutative], OpCompare>;

def vselect : PatFrag<(ops node:$mask, node:$yes, node:$no), (select node:$mask, node:$yes, node:$no)>;
