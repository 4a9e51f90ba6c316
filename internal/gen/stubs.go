package gen

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// snippet names a few instructions that each architecture spells in its own way.
type snippet uint8

const (
	// loadAnchor puts the address of an argument, given by name and offset, in the first argument's register.
	loadAnchor snippet = iota
	// callOnFrame calls a symbol with the stack pointer at the top of a frame of the given size.
	callOnFrame
	// jumpIfChosen goes to a label if the chosen version has the given number.
	jumpIfChosen
	// setChosen chooses the version with that number.
	setChosen
	// returnChosen returns the number of the chosen version to Go.
	returnChosen
)

// A version's number is one more than its index. The numbers before and after those say that none has been chosen
// yet, and that the processor can run none. The choice is made by the first call, since even the package's
// variables may be initialised by one.
const notChosen = 0

// write returns the assembly, and the Go that goes with it.
func (t *target) write(pkg *goPackage, versions []*version) (assembly, declarations []byte) {
	var w, choice bytes.Buffer
	header := Header
	if pkg.constraint != "" {
		header += "\n" + pkg.constraint + "\n"
	}
	fmt.Fprintf(&w, "%s\n#include \"textflag.h\"\n#include \"funcdata.h\"\n", header)
	line := func(w *bytes.Buffer, name snippet, args ...any) {
		fmt.Fprintf(w, "\t%s\n", strings.ReplaceAll(t.instruction(name, args...), "\n", "\n\t"))
	}

	// No version is needed after one that every processor can run.
	mayFail := true
	for i, v := range versions {
		lacking := "not_" + identifier(v.name())
		mayFail = t.writeCheck(&choice, v.features, lacking)
		line(&choice, setChosen, i+1)
		if choice.WriteString("\tRET\n"); !mayFail {
			versions = versions[:i+1]
			break
		}
		fmt.Fprintf(&choice, "%s:\n", lacking)
	}
	none := len(versions) + 1
	if mayFail {
		line(&choice, setChosen, none)
		choice.WriteString("\tRET\n")
	}

	for i, k := range pkg.kernels {
		stack := slices.MaxFunc(versions, func(a, b *version) int { return int(a.stacks[i] - b.stacks[i]) }).stacks[i]
		frame := t.frameSize(stack)
		fmt.Fprintf(&w, "\n// %s needs %d bytes of stack.\nTEXT ·%[1]s(SB), 0, $%[3]d-%d\n\tNO_LOCAL_POINTERS\n", k.name, stack, frame, k.size)
		run := func(v *version) {
			if k.anchor != "" {
				line(&w, loadAnchor, k.anchor, k.anchorOffset)
			}
			line(&w, callOnFrame, v.entries[i].Symbol(), frame)
			w.WriteString("\tRET\n")
		}
		if len(versions) == 1 && !mayFail {
			run(versions[0])
			continue
		}
		w.WriteString("dispatch:\n")
		for n, v := range versions {
			line(&w, jumpIfChosen, n+1, "run_"+identifier(v.name()))
		}
		line(&w, jumpIfChosen, none, "none")
		fmt.Fprintf(&w, "\tCALL choose<>(SB)\n\tJMP dispatch\nnone:\n\tRET ·%sUnsupported(SB)\n", t.Prefix)
		for _, v := range versions {
			fmt.Fprintf(&w, "run_%s:\n", identifier(v.name()))
			run(v)
		}
	}
	fmt.Fprintf(&w, "\nGLOBL chosen<>(SB), NOPTR, $4\n\nTEXT choose<>(SB), NOSPLIT|NOFRAME, $0\n%s", &choice)
	fmt.Fprintf(&w, "\nTEXT ·%sChoose(SB), NOSPLIT, $0-4\n", t.Prefix)
	line(&w, jumpIfChosen, notChosen, "choose")
	w.WriteString("chosen:\n")
	line(&w, returnChosen)
	w.WriteString("\tRET\nchoose:\n\tCALL choose<>(SB)\n\tJMP chosen\n")
	var names []string
	for _, v := range versions {
		v.program.Write(&w)
		names = append(names, v.name())
	}
	return w.Bytes(), fmt.Appendf(nil, declarationsFormat, header, pkg.name, t.Prefix, strings.Join(names, `", "`), names[len(names)-1])
}

const declarationsFormat = `%s
package %s

// %[3]sVersion names the version of the kernels that runs on this processor. It is empty if none can, and a
// kernel then panics.
func %[3]sVersion() string { return [...]string{"%[4]s", ""}[%[3]sChoose()-1] }

func %[3]sChoose() int32

func %[3]sUnsupported() { panic("%[2]s: this processor lacks features that the kernels for %[5]s need") }

var _, _ = %[3]sVersion, %[3]sUnsupported
`
