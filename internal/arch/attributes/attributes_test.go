package attributes

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/reader"
)

func namesIn(tables ...[]row) (names []string) {
	for name := range entries(slices.Concat(tables...)) {
		names = append(names, name)
	}
	return names
}

func llvmHeader(t *testing.T, name string) string {
	folder := strings.TrimSpace(string(testenv.Run(t, "llvm-config-22", "--includedir")))
	text, err := os.ReadFile(filepath.Join(folder, "llvm", "IR", name))
	if err != nil {
		testenv.Missing(t, name, "llvm-22-dev")
	}
	return string(text)
}

func TestTableHasEachOfLLVMsAttributes(t *testing.T) {
	onFunctions, onValues := namesIn(bodyAttributes, callAttributes), namesIn(valueAttributes)
	definitions := regexp.MustCompile(`(?m)^def \w+\s*:\s*(\w+Attr)<\s*"([^"]+)"([^;]*);`).FindAllStringSubmatch(llvmHeader(t, "Attributes.td"), -1)
	if len(definitions) < 100 {
		t.Fatalf("only %d attributes were found in Attributes.td", len(definitions))
	}
	for _, d := range definitions {
		name, places := d[2], d[3]
		if strings.Contains(d[1], "Str") {
			name, places = `"`+name+`"`, "FnAttr"
		}
		if strings.Contains(places, "FnAttr") && !slices.Contains(onFunctions, name) {
			t.Errorf("%s has no class on a function", name)
		}
		if (strings.Contains(places, "ParamAttr") || strings.Contains(places, "RetAttr")) && !slices.Contains(onValues, name) {
			t.Errorf("%s has no class on a parameter or result", name)
		}
	}
}

func TestTableHasEachOfLLVMsMetadataKinds(t *testing.T) {
	kinds := regexp.MustCompile(`KIND\(MD_\w+,\s*"([^"]+)"`).FindAllStringSubmatch(llvmHeader(t, "FixedMetadataKinds.def"), -1)
	if len(kinds) < 40 {
		t.Fatalf("only %d kinds were found", len(kinds))
	}
	for _, kind := range kinds {
		if !slices.Contains(namesIn(attachments), kind[1]) {
			t.Errorf("!%s has no class", kind[1])
		}
	}
}

func TestTableIsWellFormed(t *testing.T) {
	for _, names := range [][]string{
		namesIn(bodyAttributes, callAttributes), namesIn(valueAttributes), namesIn(attachments), namesIn(moduleFlags), namesIn(namedMetadata),
	} {
		for i, name := range names {
			if bare, _, _ := strings.Cut(name, "="); slices.Contains(names[:i], bare) || slices.Contains(names[:i], name) {
				t.Errorf("an earlier row hides %s", name)
			}
		}
	}
	for _, name := range namesIn(bodyAttributes, callAttributes, valueAttributes) {
		if _, known := ir.LookupAttrKind(name); !known && name[0] != '"' {
			t.Errorf("%s is no attribute", name)
		}
	}
	for target := range targets {
		if slices.Contains(target.column().attachments, ir.AttachOther) {
			t.Error("a refused kind of metadata has no number")
		}
	}
}

func TestRefusalsInEachPlace(t *testing.T) {
	const flag = "!llvm.module.flags = !{!0}\n!0 = !{i32 1, "
	for _, test := range []struct {
		target       Target
		source, want string
	}{
		{X86, `define void @f() safestack { ret void }`, "safestack"},
		{PTX, `define void @f() safestack { ret void }`, ""},
		{X86, `declare void @g() safestack  define void @f() { call void @g() safestack  ret void }`, ""},
		{ARM64, `define void @f() "patchable-function-prefix"="2" { ret void }`, `"patchable-function-prefix"`},
		{X86, `define void @f() "patchable-function-entry"="0" "unheard-of" "safestack" { ret void }`, ""},
		{X86, `define void @f() "instrument-function-entry"="enter" { ret void }`, "instrument-function-entry"},
		{PTX, `define void @f(ptr swiftself %p) { ret void }`, "swiftself"},
		{X86, `define void @f(ptr %p) { call void %p(ptr swiftasync null)  ret void }`, "swiftasync"},
		{ARM64, `declare void @g() "aarch64_inout_za"  define void @f() { call void @g()  ret void }`, "aarch64_inout_za"},
		{ARM64, `declare void @g() "aarch64_inout_za"`, ""},
		{X86, `define void @f() { fence acquire, !pcsections !{!"s"}  ret void }`, "!pcsections"},
		{X86, `define void @f() !kcfi_type !{i32 1} { ret void }`, "!kcfi_type"},
		{X86, flag + `!"stack-protector-guard", !"global"}`, "stack-protector-guard"},
		{X86, flag + `!"stack-protector-guard", !"tls"}`, ""},
		{ARM64, flag + `!"ptrauth-elf-got", i32 1}`, "ptrauth-elf-got"},
		{ARM64, flag + `!"ptrauth-elf-got", i32 0}`, ""},
		{X86, "!llvm.linker.options = !{!0}\n" + `!0 = !{!"a", !"b"}`, "!llvm.linker.options"},
		{PTX, "@t = global i64 0\n!nvvm.annotations = !{!0}\n" + `!0 = !{ptr @t, !"texture", i32 1}`, "texture"},
	} {
		m, err := reader.Parse("test.ll", []byte(test.source))
		if err != nil {
			t.Fatal(err)
		}
		err = test.target.CheckModule(m)
		if f := m.Function("f"); f != nil {
			calls := slices.DeleteFunc(slices.Collect(f.Body().Instructions()), func(inst *ir.Instruction) bool { return !inst.IsCall() })
			err = cmp.Or(err, test.target.CheckBody(f.Body(), calls))
		}
		if refusal, refused := errors.AsType[*ir.Error](err); refused == (test.want == "") || refused && !strings.Contains(refusal.Message, test.want) {
			t.Errorf("%s\ngot %v, want %q", test.source, err, test.want)
		}
	}
}
