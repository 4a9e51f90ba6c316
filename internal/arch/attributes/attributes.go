// Package attributes classes every attribute, module flag, annotation and kind of metadata of LLVM 22, for each
// target, as honoured, harmless or refused, and finds the refused ones in a module.
//
// A name that the table lacks is one that LLVM gives no meaning either, so it is harmless.
package attributes

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/ir"
)

// Target is a column of the table.
type Target uint8

// The targets.
const (
	X86 Target = iota
	ARM64
	PTX
	targets
	// These are as the column of their processor, but for a few entries.
	X86Windows, ARM64Darwin = targets, targets + 1
)

// overrides returns the column that a target starts from, and the entries whose class differs from that.
func (t Target) overrides() (Target, map[string]class) {
	switch t {
	case X86Windows:
		return X86, onWindows()
	case ARM64Darwin:
		return ARM64, map[string]class{"llvm.linker.options": honoured, "llvm.dependent-libraries": refused}
	}
	return t, nil
}

// entries iterates over the names in some rows, as they are written there.
func entries(rows []row) iter.Seq2[string, classes] {
	return func(yield func(string, classes) bool) {
		for _, r := range rows {
			for name := range strings.FieldsFuncSeq(r.names, func(c rune) bool { return c == ',' || c == '\n' }) {
				if !yield(strings.TrimSpace(name), r.classes) {
					return
				}
			}
		}
	}
}

// refusals is the part of the table that a check needs: what one target refuses in one place.
type refusals []refusal

type refusal struct {
	// name is a keyword unless quoted says that it is a string attribute's key.
	name   string
	quoted bool
	// except lists the values with which it is not refused.
	except []string
}

func (t Target) refusalsIn(tables ...[]row) (list refusals) {
	t, overrides := t.overrides()
	exceptions := map[string][]string{}
	// Each process does this once, so it passes over the rows that cannot matter.
	rows := slices.DeleteFunc(slices.Concat(tables...), func(r row) bool {
		return r.classes[t] != refused && overrides == nil && !strings.Contains(r.names, "=")
	})
	for entry, classes := range entries(rows) {
		if class, ok := overrides[entry]; ok {
			classes[t] = class
		}
		if name, value, forValue := strings.Cut(entry, "="); forValue && classes[t] != refused {
			exceptions[name] = append(exceptions[name], value)
		} else if !forValue && classes[t] == refused {
			list = append(list, refusal{strings.Trim(name, `"`), name[0] == '"', exceptions[name]})
		}
	}
	return list
}

// has reports whether a name with a value is refused.
func (list refusals) has(name, value string) bool {
	return slices.ContainsFunc(list, func(r refusal) bool { return r.name == name && !slices.Contains(r.except, value) })
}

// attributeRefusals is refusals in the form that is quickest to test a set against.
type attributeRefusals struct {
	// set has the kinds and the keys.
	set  *ir.AttributeSet
	keys refusals
	// lengths has a bit for the length of each key, which is under 64.
	lengths uint64
	// withValues adds those that are refused on a parameter or a result.
	withValues *ir.AttributeSet
}

func (t Target) attributeRefusalsIn(tables ...[]row) (a attributeRefusals) {
	var kinds []ir.Attribute
	for _, r := range t.refusalsIn(tables...) {
		if r.quoted {
			a.keys, kinds = append(a.keys, r), append(kinds, ir.Attribute{Kind: ir.AttrString, Key: r.name})
			a.lengths |= 1 << len(r.name)
		} else if kind, known := ir.LookupAttrKind(r.name); known {
			kinds = append(kinds, ir.Attribute{Kind: kind})
		}
	}
	a.set = ir.NewAttributeSet(kinds...)
	return a
}

// first spells the first refused attribute of a set, or returns "".
func (a *attributeRefusals) first(set *ir.AttributeSet) string {
	list := set.All()
	for i := range list {
		if at := &list[i]; at.Kind == ir.AttrString && a.lengths>>len(at.Key)&1 != 0 && a.keys.has(at.Key, at.Value) {
			return strconv.Quote(at.Key)
		} else if at.Kind != ir.AttrString && a.set.Has(at.Kind) {
			return at.Kind.String()
		}
	}
	return ""
}

// column is all that one target refuses.
type column struct {
	definition, call, value, variable attributeRefusals
	flags, named, annotations         refusals
	attachments                       []ir.AttachmentKind
}

var columns [ARM64Darwin + 1]struct {
	sync.Once
	column
}

func (t Target) column() *column {
	c := &columns[t]
	c.Do(func() {
		c.definition, c.call = t.attributeRefusalsIn(bodyAttributes, callAttributes), t.attributeRefusalsIn(callAttributes)
		c.value, c.variable = t.attributeRefusalsIn(valueAttributes), t.attributeRefusalsIn(variableAttributes)
		c.definition.withValues, c.call.withValues = c.definition.set.With(c.value.set.All()...), c.call.set.With(c.value.set.All()...)
		c.flags, c.named, c.annotations = t.refusalsIn(moduleFlags), t.refusalsIn(namedMetadata), t.refusalsIn(annotations)
		for _, r := range t.refusalsIn(attachments) {
			c.attachments = append(c.attachments, ir.LookupAttachmentKind(r.name))
		}
	})
	return &c.column
}

// firstIn spells the first refused attribute of a function or call, or returns "".
func (c *column) firstIn(list *ir.AttributeList, whole *attributeRefusals) string {
	if !ir.Internal(access.Key{}).MayHaveAny(list, whole.withValues) {
		return ""
	}
	name := whole.first(list.Fn())
	if name == "" {
		name = c.value.first(list.Return())
	}
	for _, set := range list.Params() {
		if name == "" {
			name = c.value.first(set)
		}
	}
	return name
}

// CheckModule refuses what the target does not support in a module's flags, named metadata and variables.
func (t Target) CheckModule(m *ir.Module) error {
	c := t.column()
	for _, flag := range m.NamedNodes("llvm.module.flags") {
		name, value := flag.Operand(1).Text(), flag.Operand(2).Text()
		if number, isNumber := flag.Operand(2).IntValue(); isNumber {
			value = strconv.FormatInt(number, 10)
		}
		if c.flags.has(name, value) {
			return m.Errorf(ir.NoPos, "the module flag %q, with the value %q, is not supported", name, value)
		}
	}
	for _, r := range c.named {
		if len(m.NamedNodes(r.name)) > 0 {
			return m.Errorf(ir.NoPos, "!%s is not supported", r.name)
		}
	}
	for _, node := range m.NamedNodes("nvvm.annotations") {
		for i := 1; i < len(node.Operands()); i += 2 {
			if key := node.Operand(i).Text(); c.annotations.has(key, "") {
				return m.Errorf(ir.NoPos, "the annotation %q in !nvvm.annotations is not supported", key)
			}
		}
	}
	for _, v := range m.Variables() {
		if name := c.variable.first(v.Attributes); name != "" {
			return v.Errorf("the attribute %s is not supported", name)
		}
		if err := c.checkAttachments(&v.Global); err != nil {
			return err
		}
	}
	return nil
}

func (c *column) checkAttachments(g *ir.Global) error {
	for _, kind := range c.attachments {
		if g.Attachment(kind) != nil {
			return g.Errorf("!%s is not supported", kind)
		}
	}
	return nil
}

// CheckBody refuses what the target does not support on a function, its instructions, and the functions that it calls.
// The calls are all those in the body.
func (t Target) CheckBody(body *ir.Body, calls []*ir.Instruction) error {
	c, fn := t.column(), body.Function()
	if name := c.firstIn(fn.Attributes, &c.definition); name != "" {
		return fn.Errorf("the attribute %s is not supported", name)
	}
	for _, kind := range c.attachments {
		if !ir.Internal(access.Key{}).MayAttach(body, kind) {
			continue
		}
		for inst := range body.Instructions() {
			if inst.HasAttachment(kind) {
				return inst.Errorf("!%s is not supported", kind)
			}
		}
	}
	for _, call := range calls {
		if err := c.checkCall(call); err != nil {
			return err
		}
	}
	return c.checkAttachments(&fn.Global)
}

func (c *column) checkCall(call *ir.Instruction) error {
	name := c.firstIn(call.Attributes(), &c.call)
	if callee := call.Callee().AsFunction(); name == "" && callee != nil && callee.IsDeclaration() && call.Intrinsic() == ir.NotIntrinsic {
		name = c.firstIn(callee.Attributes, &c.call)
	}
	if name != "" {
		return call.Errorf("the attribute %s is not supported", name)
	}
	return nil
}
