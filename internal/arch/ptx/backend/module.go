package backend

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/ptx/isa"
	"github.com/lathe-ir/lathe/internal/arch/ptx/machine"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/ir"
)

func (c *compilation) checkModule() error {
	for _, space := range [...]machine.Space{machine.Generic, machine.Global, machine.Shared, machine.Const, machine.Local} {
		if c.layout.PointerBits(int(space)) != 64 || c.layout.BigEndian() {
			return c.module.Errorf(ir.NoPos, "the data layout must be little-endian, with 64-bit pointers in address space %d", space)
		}
	}
	for _, g := range c.module.Globals() {
		switch name := g.Name(); {
		case g.AsAlias() != nil || g.AsIFunc() != nil:
			return g.Errorf("aliases and ifuncs are not supported in PTX")
		case g.IsThreadLocal():
			return g.Errorf("thread-local variables are not supported in PTX")
		case (name == "llvm.global_ctors" || name == "llvm.global_dtors") && g.ValueType.Len() > 0:
			return g.Errorf("constructors and destructors are not supported in PTX")
		}
	}
	return nil
}

func (c *compilation) checkFunction(fn *ir.Function) error {
	switch signature := c.signature(fn); {
	case signature.Kernel && (!signature.Type.Result().IsVoid() || signature.Type.IsVariadic()):
		return fn.Errorf("a kernel must return void, and cannot be variadic")
	case fn.GC != "" || fn.Prefix() != nil || fn.Prologue() != nil || fn.Attributes.Has(ir.AttrNaked):
		return fn.Errorf("gc, prefix, prologue and naked are not supported in PTX")
	}
	return nil
}

// legalNames returns a distinct name that PTX can spell for each global. Those that it can are kept.
func legalNames(m *ir.Module) []string {
	names, made := make([]string, len(m.Globals())), map[string]bool{}
	for i, g := range m.Globals() {
		name := legalName(g.Name())
		if name != g.Name() {
			for stem, n := name, i; made[name] || m.Lookup(name) != nil; n++ {
				name = stem + "$" + strconv.Itoa(n)
			}
			made[name] = true
		}
		names[i] = name
	}
	return names
}

func legalName(name string) string {
	name = strings.Map(func(c rune) rune {
		if c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' {
			return c
		}
		return '$'
	}, name)
	reserved := [...]string{"", "_", "$", "WARP_SZ", "A7", "function_name", "inlined_at"} // by ptxas
	if slices.Contains(reserved[:], name) || '0' <= name[0] && name[0] <= '9' {
		return "_$" + name
	}
	return name
}

// annotations are the numbers that !nvvm.annotations gives a global.
type annotations map[string]int64

func readAnnotations(m *ir.Module) map[*ir.Global]annotations {
	all := map[*ir.Global]annotations{}
	for _, node := range m.NamedNodes("nvvm.annotations") {
		operands := node.Operands()
		if len(operands) == 0 || slices.Contains(operands, nil) || operands[0].Value() == nil {
			continue
		}
		g := operands[0].Value().StripPointerCasts().AsGlobal()
		if all[g] == nil {
			all[g] = annotations{}
		}
		for i := 1; i+1 < len(operands); i += 2 {
			all[g][operands[i].Text()], _ = operands[i+1].IntValue()
		}
	}
	return all
}

func linkageOf(g *ir.Global) string {
	switch {
	case !linkage.Defines(g):
		return ".extern "
	case g.Linkage.IsLocal():
		return ""
	case g.Linkage == ir.LinkageExternal:
		return ".visible "
	}
	return ".weak "
}

func (c *compilation) appendHead(text []byte, fn *ir.Function) []byte {
	signature, kind := c.signature(fn), ".func "
	if signature.Kernel {
		kind = ".entry "
	}
	return signature.AppendTo(append(append(text, linkageOf(&fn.Global)...), kind...), c.names[fn.Index()])
}

// launchBounds pairs each directive with its name in attributes and annotations.
var launchBounds = [...]struct {
	directive, name, axisPrefix string
	needsClusters               bool
}{
	{".maxntid", "maxntid", "maxntid", false}, {".reqntid", "reqntid", "reqntid", false},
	{".minnctapersm", "minctasm", "", false}, {".maxnreg", "maxnreg", "", false},
	{".reqnctapercluster", "cluster_dim", "cluster_dim_", true}, {".maxclusterrank", "maxclusterrank", "", true},
}

func (c *compilation) appendDirectives(text []byte, fn *ir.Function) ([]byte, error) {
	if !c.signature(fn).Kernel {
		return text, nil
	}
	annotated := c.annotations[&fn.Global]
	for _, bound := range launchBounds {
		value, _ := fn.Attributes.Fn().Lookup("nvvm." + bound.name)
		x, y, z := annotated[bound.axisPrefix+"x"], annotated[bound.axisPrefix+"y"], annotated[bound.axisPrefix+"z"]
		if n := annotated[bound.name]; value == "" && n != 0 {
			value = strconv.FormatInt(n, 10)
		} else if value == "" && x|y|z != 0 {
			value = fmt.Sprintf("%d,%d,%d", max(x, 1), max(y, 1), max(z, 1))
		}
		switch {
		case value == "":
		case strings.Trim(value, "0123456789, ") != "":
			return nil, fn.Errorf("the attribute nvvm.%s must be numbers, and is %q", bound.name, value)
		case bound.needsClusters && !c.processor.selectable.Has(isa.FeatureSM90):
			return nil, fn.Errorf("clusters need sm_90 or later")
		default:
			text = fmt.Appendf(text, "\n%s %s", bound.directive, value)
		}
	}
	return text, nil
}

// write puts the parts in an order that declares everything before it is used.
func (c *compilation) write(w io.Writer) error {
	globals := c.module.Globals()
	version, used := c.processor.version, make([]bool, len(globals))
	needs, size := isa.Set.FeatureSets[0], 0
	note := func(d definition) {
		needs, size = needs.Union(d.needs), size+len(d.text)
		for _, index := range d.uses {
			used[index] = true
		}
	}
	for _, f := range c.functions {
		note(f)
	}
	for _, v := range c.variables {
		note(v.definition)
	}
	version = max(version, versionOf(needs))
	head := fmt.Appendf(nil, "// Generated by Lathe\n.version %d.%d\n.target %s\n.address_size 64\n\n", version/10, version%10, c.processor.name)
	for i, g := range globals {
		if fn := g.AsFunction(); fn != nil && used[i] {
			head = append(c.appendHead(head, fn), ";\n"...)
		}
	}
	out := bufio.NewWriterSize(w, min(len(head)+size, 64<<10)) // it keeps its first error for Flush
	_, _ = out.Write(head)
	for _, v := range c.variables {
		// The host may look up any other variable by its name.
		if used[v.global.Index()] || v.global.Linkage != ir.LinkagePrivate && linkage.Defines(&v.global.Global) {
			_, _ = out.Write(v.text)
		}
	}
	if c.module.Asm != "" {
		fmt.Fprintln(out, c.module.Asm)
	}
	for _, f := range c.functions {
		_, _ = out.Write(f.text)
	}
	return out.Flush()
}
