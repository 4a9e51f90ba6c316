package lathe

import (
	"cmp"
	"errors"
	"slices"

	"github.com/lathe-ir/lathe/internal/bridge"
	"github.com/lathe-ir/lathe/internal/codegen/driver"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/toolchain"
	"github.com/lathe-ir/lathe/ir"
)

// link compiles the input and the other modules, and writes the executable or shared library that they make.
func (o *Options) link(s *driver.Session, backends bridge.Backends, input bridge.Input, output machine.Output) error {
	if slices.Contains(o.Link, nil) {
		return errors.New("a module in Link is nil")
	}
	each := *o
	each.Format, each.Link, each.RelocationModel = Object, nil, PIC
	compile := func(options Options, s *driver.Session, input bridge.Input) (*machine.Part, error) {
		part := &machine.Part{Executable: o.Format == Executable}
		return part, options.compile(s, backends, input, machine.Output{Part: part})
	}
	first, err := compile(each, s, input)
	if err != nil {
		return err
	}
	triple := o.Target.triple(first.Module)
	if first.Linking == nil {
		return first.Module.Errorf(ir.NoPos, "Lathe links executables and shared libraries only for Linux, and the target is %q", triple)
	}
	units := []toolchain.Unit{{Module: first.Module, File: first.File}}
	for _, m := range o.Link {
		each.Target.Triple = cmp.Or(o.Target.Triple, m.Triple, triple)
		part, err := compile(each, s, bridge.Input{Module: m})
		if err != nil {
			return err
		} else if part.Linking != first.Linking {
			return m.Errorf(ir.NoPos, "this module is for %q, and cannot be linked with one for %q", m.Triple, triple)
		}
		units = append(units, toolchain.Unit{Module: m, File: part.File})
	}

	tools := toolchain.Toolchain{Machine: first.Linking, Compile: func(text string) (*object.File, error) {
		quiet := &driver.Session{Context: s.Context, Jobs: 1}
		part, err := compile(Options{Target: Target{Triple: triple}}, quiet, bridge.Input{Name: "<generated>", Source: []byte(text)})
		return part.File, err
	}}
	link := tools.SharedLibrary
	if o.Format == Executable {
		link = tools.Executable
	}
	var image []byte
	err = s.Stage("link", func() (err error) {
		image, err = link(units, toolchain.Options{Libraries: o.Libraries, LibraryPaths: o.LibraryPaths, RunPaths: o.RunPaths, SharedName: o.SharedName})
		return err
	})
	if err == nil {
		_, err = output.Writer.Write(image)
	}
	return err
}
