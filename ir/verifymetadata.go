package ir

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// verifyMetadata checks the metadata of the module and its globals.
func (v *Verifier) verifyMetadata() error {
	m := v.module
	for _, g := range m.Globals() {
		if f := g.AsFunction(); v.onlyBuilt && f != nil && f.IsMaterializable() {
			continue
		}
		for kind, node := range g.AllMetadata() {
			if v.skips(node) {
				continue
			}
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
			if v.skips(node) {
				continue
			}
			if err := cmp.Or(v.checkNode(node), checkNamedNode(named.Name, node)); err != nil {
				return cmp.Or[error](m.MetadataError(), m.Errorf(NoPos, "in !%s: %v", named.Name, err))
			}
		}
	}
	return m.MetadataError()
}

// skips reports whether md is passed over because it comes from a file. The readers check what is read of that.
func (v *Verifier) skips(md *Metadata) bool { return v.onlyBuilt && md.isFromSource() }

// verifyBuiltMetadata checks the metadata that a program has made, and reads none from the module's source.
func (m *Module) verifyBuiltMetadata() error {
	v := Verifier{module: m, onlyBuilt: true}
	for _, g := range m.Globals() {
		if f := g.AsFunction(); f != nil && f.body != nil {
			if err := v.checkBodyMetadata(f.body); err != nil {
				return cmp.Or(f.body.Verify(), err) // a fault in the code itself may be the cause
			}
		}
	}
	return v.verifyMetadata()
}

func (v *Verifier) checkBodyMetadata(body *Body) error {
	v.body = body
	for inst := range body.Instructions() {
		if inst.attachments == nil && inst.detail() == nil && inst.op != OpCall {
			continue
		}
		if err := v.checkMetadataOf(inst); err != nil {
			return inst.Errorf("%v", err)
		}
	}
	return nil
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
		if v.skips(node) {
			continue
		}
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
		if operand := inst.ops[i].value; operand != nil && operand.AsMetadata().IsNode() {
			if err := v.checkNode(operand.AsMetadata()); err != nil {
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
	if v.skips(md) {
		return nil
	}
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
		if _, seen := v.nodes[md]; seen || v.skips(md) {
			continue
		}
		if err := md.Check(); err != nil {
			return err
		}
		if err := md.checkReferences(); err != nil {
			return err
		}
		v.nodes[md] = struct{}{}
		v.pending = slices.AppendSeq(v.pending, md.references)
	}
	return nil
}
