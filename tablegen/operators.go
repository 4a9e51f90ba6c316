package tablegen

// An operator says what an expression computes.
type operator uint8

const (
	opNone operator = iota

	opVar
	opAnonymousName // the name of an anonymous record, which changes if its def is expanded again
	opBit           // x{n}
	opField         // x.name
	opInstance      // Class<args>
	opElem          // list[i]
	opSlice         // list[indices]
	opSpan          // a...b inside a slice

	opAdd
	opSub
	opMul
	opDiv
	opAnd
	opOr
	opXor
	opShl
	opSra
	opSrl
	opNot
	opLogTwo

	opEq
	opNe
	opLt
	opLe
	opGt
	opGe

	opStrConcat
	opInterleave
	opSubstr
	opFind
	opToLower
	opToUpper
	opMatch

	opListConcat
	opListSplat
	opListRemove
	opListFlatten
	opHead
	opTail
	opRange

	opCon
	opDag
	opGetDagOp
	opSetDagOp
	opGetDagOpName
	opSetDagOpName
	opGetDagArg
	opSetDagArg
	opGetDagName
	opSetDagName

	opForeach
	opFilter
	opFoldl

	opCast
	opExists
	opInstances

	opIsA
	opIf
	opCond
	opSubst
	opSize
	opEmpty
	opInitialized
	opRepr

	operatorCount
)

func (op operator) bindsVariables() bool { return opForeach <= op && op <= opFoldl }

// looksUpRecords reports whether the result can depend on which records exist.
func (op operator) looksUpRecords() bool { return opCast <= op && op <= opInstances }

// A signature describes a bang operator. Each operand and the result is one letter:
//
//	i number   s string   d dag   r record   l list   N list of strings   I list of ints   b bit
//	k number or string    c number, string or record   z string, list or dag   . anything
//	T the type in angle brackets   = worked out from the operands
//
// Operands after a '[' are optional, and a final '+' repeats the last one.
type signature struct {
	name     string
	operands string
	result   byte
}

// signatures is never written to.
var signatures = [operatorCount]signature{
	opAdd: {"add", "ii+", 'i'}, opSub: {"sub", "ii", 'i'}, opMul: {"mul", "ii+", 'i'}, opDiv: {"div", "ii", 'i'},
	opAnd: {"and", "ii+", 'i'}, opOr: {"or", "ii+", 'i'}, opXor: {"xor", "ii+", 'i'}, opNot: {"not", "i", 'i'},
	opShl: {"shl", "ii", 'i'}, opSra: {"sra", "ii", 'i'}, opSrl: {"srl", "ii", 'i'}, opLogTwo: {"logtwo", "i", 'i'},

	opEq: {"eq", "cc", 'b'}, opNe: {"ne", "cc", 'b'},
	opLt: {"lt", "kk", 'b'}, opLe: {"le", "kk", 'b'}, opGt: {"gt", "kk", 'b'}, opGe: {"ge", "kk", 'b'},

	opStrConcat: {"strconcat", "ss+", 's'}, opInterleave: {"interleave", "ls", 's'},
	opSubstr: {"substr", "si[i", 's'}, opFind: {"find", "ss[i", 'i'}, opMatch: {"match", "ss", 'b'},
	opToLower: {"tolower", "s", 's'}, opToUpper: {"toupper", "s", 's'},

	opListConcat: {"listconcat", "ll+", '='}, opListSplat: {"listsplat", ".i", '='},
	opListRemove: {"listremove", "ll", '='}, opListFlatten: {"listflatten", "l", '='},
	opHead: {"head", "l", '='}, opTail: {"tail", "l", '='}, opRange: {"range", ".[ii", 'I'},

	opCon: {"con", "dd+", 'd'}, opDag: {"dag", ".lN", 'd'},
	opGetDagOp: {"getdagop", "d", 'T'}, opSetDagOp: {"setdagop", "dr", 'd'},
	opGetDagOpName: {"getdagopname", "d", 's'}, opSetDagOpName: {"setdagopname", "ds", 'd'},
	opGetDagArg: {"getdagarg", "dk", 'T'}, opSetDagArg: {"setdagarg", "dk.", 'd'},
	opGetDagName: {"getdagname", "di", 's'}, opSetDagName: {"setdagname", "dks", 'd'},

	opForeach: {name: "foreach"}, opFilter: {name: "filter"}, opFoldl: {name: "foldl"}, opCond: {name: "cond"},

	opCast: {"cast", ".", 'T'}, opExists: {"exists", "s", 'T'}, opInstances: {"instances", "[s", 'T'},
	opIsA: {"isa", ".", 'T'}, opIf: {"if", "i..", '='}, opSubst: {"subst", "...", '='},
	opSize: {"size", "z", 'i'}, opEmpty: {"empty", "z", 'i'},
	opInitialized: {"initialized", ".", 'i'}, opRepr: {"repr", ".", 's'},
}

func (op operator) String() string { return "!" + signatures[op].name }

func operatorNamed(name string) operator {
	for op := opAdd; op < operatorCount; op++ {
		if signatures[op].name == name {
			return op
		}
	}
	return opNone
}
