package gen

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/asm/goasm"
	"github.com/lathe-ir/lathe/internal/bridge"
	"github.com/lathe-ir/lathe/internal/builtins"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/loader/binding"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/reader"
	"github.com/lathe-ir/lathe/ir/transform"
	"github.com/lathe-ir/lathe/mc"
)

// version is the code for one processor.
type version struct {
	*target
	// cpu is empty if each function is compiled as its own attributes say.
	cpu     string
	program goasm.Program
	units   map[*object.File]*unit
	// features are those that any of the code may use.
	features mc.Features
	// entries holds each kernel's thunk, and stacks the bytes that it needs.
	entries []*goasm.Item
	stacks  []int64
}

// unit is a compiled module.
type unit struct {
	module *ir.Module
	mutex  sync.Mutex
	// functions is by name.
	functions map[string]facts
}

// facts is what the compiler knows of a function.
type facts struct {
	features mc.Features
	// frame is the most stack that it uses below its return address.
	frame int64
	// headroom is the part of that which a tail call leaves in use.
	headroom                         int64
	compiled, varies, callsByPointer bool
}

func (v *version) featureCount() (count int) {
	for _, word := range v.features {
		count += bits.OnesCount64(word)
	}
	return count
}

const thunkPrefix = "go."

func (t *target) compileVersion(ctx context.Context, cpu string, kernels []*kernel) (*version, error) {
	v := &version{target: t, cpu: cpu, units: map[*object.File]*unit{}}
	v.program = goasm.Program{Machine: t.architecture, Suffix: "_" + identifier(v.name()), Supply: func(name string) (*object.File, error) {
		if text := builtins.Source(name); text != "" && !strings.HasPrefix(name, "__cpu_") { // that has a constructor
			return v.compile(ctx, Source{"<builtins>", []byte(text)}, nil)
		}
		return nil, nil
	}}
	// A kernel's thunk is compiled in its module, where the two can become one function.
	bound := map[*kernel]bool{}
	for _, source := range t.sources {
		file, err := v.compile(ctx, source, func(m *ir.Module) error { return addThunks(m, kernels, bound) })
		if err == nil {
			err = v.program.Add(file)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, k := range kernels {
		if !bound[k] {
			return nil, k.errorf("none of the files for %s defines @%s, or its linkage is internal or private", t.names()[0], k.name)
		}
		entry, err := v.program.Function(thunkPrefix + k.name)
		if fault, ok := errors.AsType[*goasm.Error](err); ok {
			return nil, v.explain(fault)
		} else if err != nil {
			return nil, err
		}
		v.entries = append(v.entries, entry)
	}
	for _, fn := range v.program.Functions() {
		v.features = v.features.Union(v.factsOf(fn).features)
	}
	return v, v.measureStacks()
}

// name is what the generated code calls the version.
func (v *version) name() string {
	if v.cpu == "" {
		return v.names()[0]
	}
	return v.cpu
}

func identifier(name string) string { return strings.NewReplacer("-", "_", ".", "_").Replace(name) }

func addThunks(m *ir.Module, kernels []*kernel, bound map[*kernel]bool) error {
	var w binding.Writer
	for _, k := range kernels {
		g := m.Lookup(k.name)
		if g == nil || !linkage.Defines(g) || g.Linkage.IsLocal() || bound[k] {
			continue
		}
		b, err := binding.Match(binding.SignatureOf(g), binding.FromGo, k.params, k.result)
		if err != nil {
			return k.errorf("%s does not fit the function in %s: %v", k.name, m.Name, err)
		}
		name := "@" + ir.QuoteName(k.name)
		w.Line("%s\ndefine void @%s(ptr %%anchor) nounwind {", b.Declaration(name), ir.QuoteName(thunkPrefix+k.name))
		b.StoreResult(&w, b.Call(&w, name, b.LoadArguments(&w, "%anchor")), "%anchor")
		w.Line("ret void\n}")
		bound[k] = true
	}
	if w.Len() == 0 {
		return nil
	}
	thunks, err := reader.Parse("<generated>", []byte(w.String()))
	if err != nil {
		return err
	}
	thunks.Triple = m.Triple
	if err := m.Link(thunks, ir.LinkOptions{}); err != nil {
		return err
	}
	for _, k := range kernels {
		if thunk := m.Function(thunkPrefix + k.name); thunk != nil {
			absorb(thunk, binding.Base(m.Lookup(k.name)).AsFunction())
		}
	}
	return nil
}

// absorb gives a thunk its kernel's features, and the kernel's body in place of the call where that can be done.
func absorb(thunk, kernel *ir.Function) {
	if kernel == nil {
		return
	}
	for _, attribute := range kernel.Attributes.Fn().All() {
		if attribute.Kind == ir.AttrString || attribute.Kind == ir.AttrOptSize || attribute.Kind == ir.AttrMinSize {
			thunk.AddAttr(attribute)
		}
	}
	for inst := range thunk.Body().Instructions() {
		if inst.IsCall() && inst.CalledFunction() == kernel && !kernel.Attributes.Has(ir.AttrNoInline) {
			_ = transform.InlineCall(inst) // if it fails, the call stays
			return
		}
	}
}

// compile compiles a user's file after amend has changed it, or with no amend one of Lathe's own.
func (v *version) compile(ctx context.Context, source Source, amend func(*ir.Module) error) (*object.File, error) {
	m, err := reader.Parse(source.Name, source.Data)
	if err == nil && amend != nil {
		err = amend(m)
	}
	if err == nil {
		err = v.prepare(m)
	}
	if err != nil {
		return nil, err
	}
	options := v.Compiler
	if amend == nil { // the optimiser might make memcpy call itself
		options.Optimize = lathe.OptimizeNever
	}
	options.Target.Triple, options.Target.CPU, options.FunctionSections = v.names()[1]+"-unknown-linux-gnu", v.cpu, true
	options.Target.Features = v.featuresFor(options.Target.Features)
	u, part := &unit{module: m, functions: map[string]facts{}}, &machine.Part{Indirect: true}
	if err := bridge.Compile(ctx, bridge.Input{Module: m}, &options, machine.Output{Part: part, Observe: u.observe}); err != nil {
		return nil, err
	}
	v.units[part.File] = u
	return part.File, nil
}

// featuresFor leaves out of a list the features that only another architecture has.
func (t *target) featuresFor(list string) string {
	has := func(a architecture, change string) bool {
		_, known := a.set().LookupFeature(strings.TrimLeft(change, "+- "))
		return known
	}
	own := slices.DeleteFunc(strings.Split(list, ","), func(change string) bool {
		return !has(t.architecture, change) && slices.ContainsFunc(architectures, func(a architecture) bool { return has(a, change) })
	})
	return strings.Join(append(own, t.ownFeatures()), ",")
}

// prepare refuses what Go would never run, and lets the version's processor stand for each function's own.
func (v *version) prepare(m *ir.Module) error {
	for _, name := range [...]string{"llvm.global_ctors", "llvm.global_dtors"} {
		if g := m.Lookup(name); g != nil && g.ValueType.IsArray() && g.ValueType.Len() > 0 {
			return g.Errorf("Go runs no constructors or destructors; declare the function in Go, and call it from init")
		}
	}
	for _, g := range m.Globals() {
		if g.Section != "llvm.metadata" {
			g.Section = "" // nothing could find a section in a Go program
		}
		if g.Linkage == ir.LinkageCommon {
			g.Linkage = ir.LinkageWeak
		}
		if fn := g.AsFunction(); fn != nil && v.cpu != "" {
			kept := slices.DeleteFunc(slices.Clone(fn.Attributes.Fn().All()), func(a ir.Attribute) bool { return a.Key == "target-cpu" || a.Key == "tune-cpu" })
			fn.Attributes = fn.Attributes.WithFn(ir.NewAttributeSet(kept...))
		}
	}
	return nil
}

func (u *unit) observe(fn *machine.Function) {
	frame := &fn.Code.Frame
	f := facts{features: fn.Features, frame: frame.Size + frame.Slack, headroom: int64(frame.Headroom), compiled: true, varies: frame.Dynamic}
	for inst := range fn.Body.Instructions() {
		if !inst.IsCall() {
			continue
		}
		if asm := inst.Callee().AsInlineAsm(); asm != nil && strings.TrimSpace(asm.Text) != "" {
			const redZone = 128 // assembly may push, or use this
			f.frame = frame.Size + frame.Slack + redZone
		} else if asm == nil && inst.Callee().AsGlobal() == nil {
			f.callsByPointer = true
		}
	}
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.functions[strings.TrimPrefix(fn.Body.Function().Name(), "\x01")] = f
}

// irName undoes the prefix that a private symbol is given.
func (u *unit) irName(it *goasm.Item) string {
	if _, compiled := u.functions[it.Name]; compiled || u.module.Lookup(it.Name) != nil {
		return it.Name
	}
	return strings.TrimPrefix(it.Name, ".L")
}

func (v *version) factsOf(fn *goasm.Item) facts {
	u := v.units[fn.File]
	return u.functions[u.irName(fn)]
}

// errorAt returns an error at the place of a function or variable.
func (v *version) errorAt(it *goasm.Item, format string, args ...any) *ir.Error {
	u := v.units[it.File]
	if g := u.module.Lookup(strings.TrimPrefix(u.irName(it), thunkPrefix)); g != nil {
		return g.Errorf(format, args...)
	}
	return u.module.Errorf(ir.NoPos, "in @%s: %s", ir.QuoteName(it.Name), fmt.Sprintf(format, args...))
}

func (v *version) explain(fault *goasm.Error) error {
	err := v.errorAt(fault.Item, "%s", fault.Message)
	if strings.HasPrefix(fault.Undefined, "__stack_chk") {
		err.Note = "compile the source with -fno-stack-protector"
	} else if fault.Undefined != "" {
		err.Note = "define it in one of the files, or use package jit, which can call C"
	}
	return err
}
