package analysis

import (
	"fmt"
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// typeSystem reads the !tbaa metadata of one module. Nodes that are equal in content become one sourceType.
type typeSystem struct {
	module *ir.Module
	tags   map[*ir.Metadata]*typeTag
	types  map[*ir.Metadata]*sourceType
	unique map[string]*sourceType
	// verdicts holds the latest answers of mayAlias, by a hash.
	verdicts *[512]verdict
}

type verdict struct {
	x, y     int32
	mayAlias bool
}

// sourceType is a struct, or a scalar. A scalar's one field is the more general type that may alias it.
type sourceType struct {
	fields []sourceField
	number int
}

type sourceField struct {
	offset int64
	typ    *sourceType
}

// typeTag says that a scalar is accessed at an offset in a base type.
type typeTag struct {
	base, scalar *sourceType
	offset       int64
	// number counts from 1.
	number int32
}

// untyped is the tag of an access that may alias any other.
var untyped typeTag

func (s *typeSystem) begin(m *ir.Module) {
	if m != s.module {
		*s = typeSystem{module: m}
	}
}

func (s *typeSystem) tagOf(l *Location) *typeTag {
	if l.tag == nil {
		l.tag = s.readTag(l.Access.Attachment(ir.AttachTBAA))
	}
	return l.tag
}

func (s *typeSystem) readTag(node *ir.Metadata) *typeTag {
	if node == nil {
		return &untyped
	}
	tag := s.tags[node]
	if tag != nil {
		return tag
	}
	if s.tags == nil {
		s.verdicts = new([512]verdict)
		s.tags, s.types, s.unique = map[*ir.Metadata]*typeTag{}, map[*ir.Metadata]*sourceType{}, map[string]*sourceType{}
	}
	offset, ok := node.Operand(2).IntValue()
	if tag = (&typeTag{s.readType(node.Operand(0), 0), s.readType(node.Operand(1), 0), offset, int32(len(s.tags) + 1)}); !ok || tag.base == nil || tag.scalar == nil {
		tag = &untyped
	}
	s.tags[node] = tag
	return tag
}

// readType reads !{!"name", field, offset, ...}. It returns nil for any other form.
func (s *typeSystem) readType(node *ir.Metadata, depth int) *sourceType {
	const deepest = 100
	t, seen := s.types[node]
	if seen || depth > deepest || node.Operand(0).Kind() != ir.MetadataString {
		return t
	}
	s.types[node] = nil // which ends a cycle
	t = &sourceType{number: len(s.unique)}
	key := []byte(node.Operand(0).Text())
	for i := 1; i < len(node.Operands()); i += 2 {
		offset, _ := node.Operand(i + 1).IntValue()
		field := sourceField{offset, s.readType(node.Operand(i), depth+1)}
		if field.typ == nil {
			return nil
		}
		t.fields, key = append(t.fields, field), fmt.Appendf(key, "\x00%d@%d", field.typ.number, offset)
	}
	if same := s.unique[string(key)]; same != nil && !node.IsDistinct() {
		t = same
	} else if same == nil {
		s.unique[string(key)] = t
	}
	s.types[node] = t
	return t
}

func (s *typeSystem) mayAlias(x, y *typeTag) bool {
	if x == y || x == &untyped || y == &untyped {
		return true
	}
	v := &s.verdicts[uint32(x.number*61+y.number)%uint32(len(s.verdicts))]
	if v.x != x.number || v.y != y.number {
		*v = verdict{x.number, y.number, x.mayAlias(y)}
	}
	return v.mayAlias
}

// mayAlias follows the rule in LangRef: one access must lie on the path from the other's base type to the root.
func (tag *typeTag) mayAlias(other *typeTag) bool {
	found, same, xRoot := tag.reaches(other)
	if found {
		return same
	}
	found, same, yRoot := other.reaches(tag)
	return same || !found && xRoot != yRoot
}

// reaches follows the fields at the tag's offset. It reports whether it meets other's base type, and at other's offset.
func (tag *typeTag) reaches(other *typeTag) (found, same bool, root *sourceType) {
	t, offset := tag.base, tag.offset
	for t != other.base {
		if len(t.fields) == 0 {
			return false, false, t
		}
		i, exact := slices.BinarySearchFunc(t.fields, offset+1, func(f sourceField, end int64) int {
			if f.offset < end {
				return -1
			}
			return 1
		})
		if !exact {
			i = max(i-1, 0)
		}
		t, offset = t.fields[i].typ, offset-t.fields[i].offset
	}
	// An access of a whole struct, or of a scalar, covers every offset in it.
	return true, offset == other.offset || other.base == other.scalar || tag.scalar == t, nil
}
