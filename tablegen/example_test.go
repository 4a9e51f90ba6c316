package tablegen_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/lathe-ir/lathe/tablegen"
)

func Example() {
	library := fstest.MapFS{"Target.td": {Data: []byte(`
class Node;
def ins : Node;
def GPR : Node;
class Instruction<bits<8> opcode, dag operands> {
  bits<8> Opcode = opcode;
  dag Operands = operands;
}
multiclass Binary<int opcode> {
  def rr : Instruction<opcode, (ins GPR:$a, GPR:$b)>;
  def r : Instruction<!add(opcode, 1), (ins GPR:$a)>;
}`)}}
	source := tablegen.Source{Name: "mine.td", Text: `include "Target.td"
defm ADD : Binary<0x10>;`}

	records, err := tablegen.Load(tablegen.Options{Include: tablegen.FS(library)}, source)
	if err != nil {
		log.Fatal(err)
	}
	for _, inst := range records.DerivedFrom("Instruction") {
		opcode, _ := inst.Int("Opcode")
		operands, _ := inst.Dag("Operands")
		fmt.Printf("%s %#x %v, from %s\n", inst.Name(), opcode, operands.ArgNames, inst.Pos())
	}
	// Output:
	// ADDrr 0x10 [a b], from mine.td:2:12
	// ADDr 0x11 [a], from mine.td:2:12
}

func ExampleRecord_Errorf() {
	source := tablegen.Source{Name: "mine.td", Text: "def W16 { int Number = 16; }"}
	records, err := tablegen.Load(tablegen.Options{}, source)
	if err != nil {
		log.Fatal(err)
	}
	register := records.Def("W16")
	fmt.Println(register.Errorf("VEX cannot name %s", register.Name()).Notef("use EVEX"))
	// Output:
	// mine.td:1:5: error: VEX cannot name W16
	// def W16 { int Number = 16; }
	//     ^
	// note: use EVEX
}
