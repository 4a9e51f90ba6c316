// Package backend answers for x86-64 what package machine asks of a target.
package backend

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/attributes"
	"github.com/lathe-ir/lathe/internal/arch/x86/asm/parse"
	"github.com/lathe-ir/lathe/internal/arch/x86/emulate"
	"github.com/lathe-ir/lathe/internal/arch/x86/extension"
	"github.com/lathe-ir/lathe/internal/arch/x86/psabi"
	"github.com/lathe-ir/lathe/internal/arch/x86/subtarget"
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/objfile"
	"github.com/lathe-ir/lathe/internal/objfile/elf"
	"github.com/lathe-ir/lathe/internal/objfile/placing"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Target implements machine.Target.
type Target struct {
	// Extension is nil for the built-in instructions alone.
	Extension *extension.Extension
	System    linkage.System
}

// Name implements machine.Target.
func (Target) Name() string { return "x86-64" }

// Set implements machine.Target.
func (t Target) Set() *mc.Set { return t.Extension.Set() }

// Layout implements machine.Target.
func (t Target) Layout() *ir.DataLayout {
	if t.System.IsWindows() {
		return windowsLayout.Get()
	}
	return Layout.Get()
}

// Attributes implements machine.Target.
func (t Target) Attributes() machine.AttributeChecker {
	if t.System.IsWindows() {
		return attributes.X86Windows
	}
	return attributes.X86
}

// Prepare implements machine.Target.
func (t Target) Prepare(m *machine.Module) error {
	m.Policy.LargeByName = psabi.LargeNames{}
	if m.Policy.System = t.System; t.System.IsWindows() {
		// An image may lie anywhere, and is never larger than 2 GB.
		m.Policy.Static, m.Policy.LargeFrom = false, 0
	}
	m.BranchProtection = linkage.FlagSet(m.IR, branchProtectionFlag)
	if strings.Contains(m.Assembly, ".intel_syntax") {
		m.Assembly += "\n\t.att_syntax"
	}
	if m.IntelSyntax && m.Text {
		m.Assembly += "\n\t.intel_syntax noprefix"
	}
	if image := m.Output.Image; image != nil && t.Extension != nil {
		image.Emulator = emulate.New(t.Extension)
	}
	return requestOf(m.Processor).Check(t.Set())
}

// emulatorOf returns nil unless an extension's instructions are to run on this machine.
func emulatorOf(m *machine.Module) (emulator *emulate.Emulator) {
	if image := m.Output.Image; image != nil {
		emulator, _ = image.Emulator.(*emulate.Emulator)
	}
	return emulator
}

// Features implements machine.Target.
func (t Target) Features(m *machine.Module, own machine.Request) (mc.Features, error) {
	user := requestOf(m.Processor)
	if m.Output.Image != nil {
		user = user.OnHost(requestOf(own))
	}
	features, err := subtarget.Resolve(t.Set(), requestOf(own), user)
	return withVectorWidths(features, own, user.CPU), err
}

// Objects implements machine.Target.
func (t Target) Objects() *objfile.Target {
	if t.System.IsWindows() {
		return psabi.Windows(t.System == linkage.MinGW)
	}
	return psabi.Linux()
}

// Notes implements machine.Target.
func (t Target) Notes(m *machine.Module) []placing.Note {
	if t.System.IsWindows() {
		return nil
	}
	const features = 0xc0000002 // GNU_PROPERTY_X86_FEATURE_1_AND
	return elf.PropertyNotes(m.IR, features, branchProtectionFlag, "cf-protection-return")
}

// NewAssembler implements machine.Target.
func (t Target) NewAssembler(m *machine.Module) *assembler.Assembler {
	parser := parse.Parser{Set: t.Set()}
	if emulator := emulatorOf(m); emulator != nil {
		parser.Replace = emulator.ReplaceWritten
	}
	return parser.NewAssembler()
}

func requestOf(r machine.Request) subtarget.Request {
	return subtarget.Request{CPU: r.CPU, Features: r.Features}
}
