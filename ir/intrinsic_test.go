package ir

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

func TestIntrinsicsAreFoundByName(t *testing.T) {
	for id := IntrinsicOther + 1; int(id) < NumIntrinsics; id++ {
		if name := id.Name(VectorType(4, BFloat), Ptr); LookupIntrinsic(name) != id || LookupIntrinsic(id.BaseName()) != id {
			t.Errorf("%s is taken for %s", name, LookupIntrinsic(name))
		}
	}
	for name, want := range map[string]Intrinsic{
		"memcpy": NotIntrinsic, "llvm.memcpy.element.unordered.atomic.p0.p0.i32": IntrinsicOther, "llvm.x86.sse2.pause": IntrinsicOther,
	} {
		if got := LookupIntrinsic(name); got != want {
			t.Errorf("%s is intrinsic %d, want %d", name, got, want)
		}
	}
}

// exampleSignature returns a type that fits an intrinsic's signature.
func exampleSignature(signature string) *Type {
	ints, floats, bools := VectorType(2, I32), VectorType(2, Double), VectorType(2, I1)
	main := ints
	if strings.Contains(signature, "F") {
		main = floats
	} else if strings.Contains(signature, "P") {
		main, ints = Ptr, I64
	}
	if strings.Contains(signature, "s") {
		main = Double
	}
	types := map[rune]*Type{
		'v': Void, 'b': I1, 'c': I8, 's': I16, 'w': I32, 'l': I64, 'm': MetadataType, 'p': Ptr, 'n': I32, '?': Double,
		'X': VectorType(4, I32), 'I': main, 'F': main, 'P': main, 'V': main, 'T': main, 'E': main.Scalar(),
		'J': ints, 'G': VectorType(2, Float), 'Q': VectorType(2, Ptr), 'B': bools,
		'O': StructType(main, bools), 'R': StructType(main, ints), 'D': StructType(main, main),
	}
	var list []*Type
	for _, letter := range signature {
		if t := types[letter]; t != nil {
			list = append(list, t)
		}
	}
	return FunctionType(list[0], list[1:]...)
}

// TestIntrinsicSignaturesAreLLVMs relies on llvm-as giving attributes only to a declaration whose type it accepts.
func TestIntrinsicSignaturesAreLLVMs(t *testing.T) {
	var source strings.Builder
	names := map[string]bool{}
	for id := IntrinsicOther + 1; int(id) < NumIntrinsics; id++ {
		signature := intrinsics[id].signature
		typ := exampleSignature(signature)
		if !matchesSignature(signature, typ) || matchesSignature(signature, FunctionType(Label, typ.fields...)) {
			t.Errorf("%s: %q is matched wrongly", id, signature)
		}
		if result := id.resultType(typ.fields); result != nil && result != typ.elem {
			t.Errorf("%s is taken to return %s, not %s", id, result, typ.elem)
		}
		// These signatures say too little to make an example from, or need their suffix to be recognised.
		if !strings.HasSuffix(signature, ".") && signature[0] != '?' && id != IntrinsicVectorExtractLastActive {
			name := id.Name(id.overloads(typ.elem, typ.fields)...)
			names[name] = true
			fmt.Fprintln(&source, NewFunction(name, typ))
		}
	}
	path := filepath.Join(t.TempDir(), "intrinsics.ll")
	if err := os.WriteFile(path, []byte(source.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(testenv.Run(t, "opt-22", "-S", "-disable-verify", path))) {
		if strings.HasPrefix(line, "declare") && !strings.Contains(line, ") #") {
			t.Errorf("LLVM does not know %s", line)
		} else if name, _, _ := strings.Cut(line[strings.IndexByte(line, '@')+1:], "("); strings.HasPrefix(line, "declare") && !names[name] {
			t.Errorf("LLVM has corrected a name to %s", name)
		}
	}
}
