package bitcode

import (
	"github.com/lathe-ir/lathe/internal/support/di"
)

// A code tells the records of one kind of block apart. Those from subBlock up stand for nested blocks.
type code uint32

const subBlock code = 1 << 16

// The kinds of block.
const (
	blockInfo            = subBlock + 0
	blockModule          = subBlock + 8
	blockAttributeLists  = subBlock + 9
	blockAttributeGroups = subBlock + 10
	blockConstants       = subBlock + 11
	blockFunction        = subBlock + 12
	blockIdentification  = subBlock + 13
	blockSymbols         = subBlock + 14
	blockMetadata        = subBlock + 15
	blockAttachments     = subBlock + 16
	blockTypes           = subBlock + 17
	blockBundleTags      = subBlock + 21
	blockMetadataKinds   = subBlock + 22
	blockStringTable     = subBlock + 23
	blockSyncScopes      = subBlock + 26
)

// The records of the blocks that have only one or two kinds.
const (
	infoSetBlock     code = 1
	identityProducer code = 1
	identityEpoch    code = 2
	attributeList    code = 2
	attributeGroup   code = 3
	symbolValue      code = 1
	symbolBlock      code = 2
	symbolFunction   code = 3
	stringTableBlob  code = 1
	bundleTag        code = 1
	syncScopeName    code = 1
)

// The records of a module.
const (
	moduleVersion        code = 1
	moduleTriple         code = 2
	moduleLayout         code = 3
	moduleAsm            code = 4
	moduleSection        code = 5
	moduleVariable       code = 7
	moduleFunction       code = 8
	moduleOldAlias       code = 9
	moduleGC             code = 11
	moduleComdat         code = 12
	moduleAlias          code = 14
	moduleSourceFilename code = 16
	moduleIFunc          code = 18
)

// The records of the type table.
const (
	typeCount code = iota + 1
	typeVoid
	typeFloat
	typeDouble
	typeLabel
	typeOpaque
	typeInt
	typeTypedPointer
	_
	typeHalf
	typeArray
	typeVector
	typeX86FP80
	typeFP128
	typePPCFP128
	typeMetadata
	typeX86MMX
	typeStruct
	typeName
	typeNamedStruct
	typeFunction
	typeToken
	typeBFloat
	typeX86AMX
	typePointer
	typeTarget
)

// The records of constants.
const (
	constSetType code = iota + 1
	constZero
	constUndef
	constInt
	constWideInt
	constFloat
	constAggregate
	constString
	constCString
	constBinary
	constCast
	constOldGEP
	constSelect
	constExtractElement
	constInsertElement
	constShuffle
	constCompare
	constAsmV1
	constResizingShuffle
	constOldInBoundsGEP
	constBlockAddress
	constData
	constAsmV2
	constOldInRangeGEP
	constUnary
	constPoison
	constDSOLocalEquivalent
	constAsmV3
	constNoCFI
	constAsm
	constInRangeGEP
	constGEP
	constPtrAuth
	constPtrAuthV2
)

// The records of metadata. Those of the debug classes are in debugschema.Classes.
const (
	metadataOldString        code = 1
	metadataValue            code = 2
	metadataTuple            code = 3
	metadataName             code = 4
	metadataDistinctTuple    code = 5
	metadataKind             code = 6
	debugLocation                 = code(di.ClassLocation)
	metadataNamedNodes       code = 10
	metadataAttachment       code = 11
	metadataStrings          code = 35
	metadataGlobalAttachment code = 36
	metadataIndexOffset      code = 38
	metadataIndex            code = 39
	metadataArgList          code = 46
)

// The records of a function.
const (
	funcDeclareBlocks     code = 1
	funcBinary            code = 2
	funcCast              code = 3
	funcExtractElement    code = 6
	funcInsertElement     code = 7
	funcShuffle           code = 8
	funcRet               code = 10
	funcBr                code = 11
	funcSwitch            code = 12
	funcInvoke            code = 13
	funcUnreachable       code = 15
	funcPhi               code = 16
	funcAlloca            code = 19
	funcLoad              code = 20
	funcVAArg             code = 23
	funcExtractValue      code = 26
	funcInsertValue       code = 27
	funcCompare           code = 28
	funcSelect            code = 29
	funcIndirectBr        code = 31
	funcLocationAgain     code = 33
	funcCall              code = 34
	funcLocation          code = 35
	funcFence             code = 36
	funcOldAtomicRMW      code = 38
	funcResume            code = 39
	funcAtomicLoad        code = 41
	funcGEP               code = 43
	funcStore             code = 44
	funcAtomicStore       code = 45
	funcCmpXchg           code = 46
	funcLandingPad        code = 47
	funcCleanupRet        code = 48
	funcCatchRet          code = 49
	funcCatchPad          code = 50
	funcCleanupPad        code = 51
	funcCatchSwitch       code = 52
	funcBundle            code = 55
	funcUnary             code = 56
	funcCallBr            code = 57
	funcFreeze            code = 58
	funcAtomicRMW         code = 59
	funcBlockAddressUsers code = 60
	funcDebugValue        code = 61
	funcDebugDeclare      code = 62
	funcDebugAssign       code = 63
	funcDebugSimpleValue  code = 64
	funcDebugLabel        code = 65
	funcDebugDeclareValue code = 66
)
