package ir

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// verifyMetadata checks the metadata of the module and its globals.
func (m *Module) verifyMetadata() error {
	v := Verifier{module: m}
	for _, g := range m.Globals() {
		for kind, node := range g.AllMetadata() {
			err := v.checkNode(node)
			if err == nil && kind == "dbg" && g.kind == KindFunction {
				err = requireClass(node, "DISubprogram", "a function's !dbg")
			} else if err == nil && kind == "dbg" && g.kind == KindVariable {
				err = requireClass(node, "DIGlobalVariableExpression", "a variable's !dbg")
			}
			if err != nil {
				return cmp.Or[error](m.MetadataError(), g.Errorf("%v", err))
			}
		}
	}
	for _, named := range m.NamedMetadata {
		for _, node := range named.Nodes {
			if err := cmp.Or(v.checkNode(node), checkNamedNode(named.Name, node)); err != nil {
				return cmp.Or[error](m.MetadataError(), m.Errorf(NoPos, "in !%s: %v", named.Name, err))
			}
		}
	}
	return m.MetadataError()
}

func checkNamedNode(name string, node *Metadata) error {
	switch name {
	case "llvm.dbg.cu":
		return requireClass(node, "DICompileUnit", "each entry")
	case "llvm.module.flags":
		_, ok := node.Operand(0).IntValue()
		return require(ok && len(node.Operands()) == 3 && node.Operand(1).Kind() == MetadataString,
			"a flag must hold a behaviour, a name and a value")
	}
	return nil
}

func requireClass(node *Metadata, class, what string) error {
	if node.Class() == class {
		return nil
	}
	return fmt.Errorf("%s must be a %s", what, class)
}

func (v *Verifier) checkMetadataOf(inst *Instruction) error {
	for kind, node := range inst.AllMetadata() {
		if err := cmp.Or(v.checkNode(node), checkAttachment(inst, kind, node)); err != nil {
			return err
		}
	}
	for r := range inst.DebugRecords() {
		for _, which := range r.Kind.Operands() {
			if err := v.checkRecordOperand(r, which); err != nil {
				return err
			}
		}
	}
	for i := range inst.ops {
		if md := inst.ops[i].value.AsMetadata(); md.IsNode() {
			if err := v.checkNode(md); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkAttachment(inst *Instruction, kind string, node *Metadata) error {
	switch kind {
	case "dbg":
		return requireClass(node, "DILocation", "an instruction's !dbg")
	case "range":
		bounds := node.Operands()
		ok := len(bounds) > 0 && len(bounds)%2 == 0
		for _, bound := range bounds {
			ok = ok && bound.Value() != nil && bound.Value().kind == KindInt && bound.Value().typ == inst.typ.Scalar()
		}
		return require(ok, "!range must hold pairs of constants of type %s", inst.typ.Scalar())
	case "nonnull":
		return require(inst.op == OpLoad && inst.typ.IsPointer(), "!nonnull is only for a load of a pointer")
	case "prof":
		var weights [8]uint32
		branches := inst.op == OpBr || inst.op == OpSwitch || inst.op == OpSelect
		return require(!branches || node.Operand(0).Text() != "branch_weights" || len(inst.BranchWeights(weights[:0])) > 0,
			"!prof must give one weight for each way that the %s can go", inst.op)
	}
	return nil
}

func (v *Verifier) checkRecordOperand(r *DebugRecord, which RecordOperand) error {
	md, class := r.Operand(which), "DIExpression"
	switch which {
	case RecordValue, RecordAddress:
		if md.IsNode() {
			return v.checkNode(md)
		}
		for _, value := range md.Operands() {
			if err := v.checkDescribedValue(value); err != nil {
				return err
			}
		}
		if md.Kind() == MetadataArgList {
			return nil
		}
		return v.checkDescribedValue(md)
	case RecordVariable:
		if class = "DILocalVariable"; r.Kind == DebugLabel {
			class = "DILabel"
		}
	case RecordAssignID:
		class = "DIAssignID"
	case RecordLocation:
		class = "DILocation"
	}
	return cmp.Or(v.checkNode(md), requireClass(md, class, "an operand of the debug record before this"))
}

func (v *Verifier) checkDescribedValue(md *Metadata) error {
	value := md.Value()
	return require(value != nil && (!value.IsLocal() || value.body() == v.body),
		"the debug record before this must describe a value of this function")
}

// checkNode reads and checks a node and all that it leads to. Debug graphs are deep, so it does not recurse.
func (v *Verifier) checkNode(root *Metadata) error {
	if !root.IsNode() {
		return errors.New("expected a metadata node")
	}
	if v.nodes == nil {
		v.nodes = map[*Metadata]struct{}{}
	}
	v.pending = append(v.pending[:0], root)
	for len(v.pending) > 0 {
		md := v.pending[len(v.pending)-1]
		v.pending = v.pending[:len(v.pending)-1]
		if !md.IsNode() {
			if value := md.Value(); value != nil && !value.IsConstant() || md.Kind() == MetadataArgList {
				return errors.New("a metadata node can hold only constants, not a function's own values")
			}
			continue
		}
		if _, seen := v.nodes[md]; seen {
			continue
		}
		if err := checkRequiredFields(md); err != nil {
			return err
		}
		v.nodes[md] = struct{}{}
		v.pending = append(v.pending, md.operands...)
		for i := range md.fields {
			if node := md.fields[i].Node; node != nil {
				v.pending = append(v.pending, node)
			}
		}
	}
	return nil
}

func checkRequiredFields(md *Metadata) error {
	var required string
	switch md.Class() {
	case "DILocation", "DILocalVariable", "DILexicalBlock", "DILexicalBlockFile", "DILabel":
		switch md.Field("scope").Node.Class() {
		case "DISubprogram", "DILexicalBlock", "DILexicalBlockFile":
		default:
			return fmt.Errorf("the scope of a %s must be a subprogram or lexical block", md.text)
		}
		if inlinedAt := md.Field("inlinedAt").Node; inlinedAt != nil {
			return requireClass(inlinedAt, "DILocation", "inlinedAt")
		}
	case "DIFile":
		required = "filename directory"
	case "DICompileUnit":
		required = "file"
	case "DIDerivedType":
		required = "tag baseType"
	case "DICompositeType", "DIImportedEntity", "GenericDINode":
		required = "tag"
	case "DISubroutineType":
		required = "types"
	case "DIEnumerator":
		required = "name value"
	case "DIGlobalVariableExpression":
		required = "var expr"
	}
	for name := range strings.FieldsSeq(required) {
		if md.fieldIndex(name) < 0 {
			return fmt.Errorf("a %s needs the field '%s'", md.text, name)
		}
	}
	return nil
}
