package vectortest

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

// headers gives the features that each header's functions need, beyond SSE2.
var headers = map[string]string{
	"mmintrin.h": "sse2", "xmmintrin.h": "sse2", "emmintrin.h": "sse2", "pmmintrin.h": "sse3", "tmmintrin.h": "ssse3",
	"smmintrin.h": "sse4.2", "popcntintrin.h": "popcnt", "crc32intrin.h": "crc32", "__wmmintrin_aes.h": "aes",
	"__wmmintrin_pclmul.h": "pclmul", "shaintrin.h": "sha", "adcintrin.h": "sse2", "adxintrin.h": "adx",
	"avxintrin.h": "avx", "avx2intrin.h": "avx2", "fmaintrin.h": "fma", "f16cintrin.h": "f16c",
	"bmiintrin.h": "bmi", "bmi2intrin.h": "bmi2", "lzcntintrin.h": "lzcnt",
	"vaesintrin.h": "vaes", "vpclmulqdqintrin.h": "vpclmulqdq", "clflushoptintrin.h": "clflushopt", "clwbintrin.h": "clwb",
	"avx512fintrin.h": "avx512f", "avx512vlintrin.h": "avx512vl", "avx512bwintrin.h": "avx512bw", "avx512vlbwintrin.h": "avx512bw",
	"avx512dqintrin.h": "avx512dq", "avx512vldqintrin.h": "avx512dq", "avx512cdintrin.h": "avx512cd", "avx512vlcdintrin.h": "avx512cd",
	"avx512vbmiintrin.h": "avx512vbmi", "avx512vbmivlintrin.h": "avx512vbmi", "avx512vbmi2intrin.h": "avx512vbmi2",
	"avx512vlvbmi2intrin.h": "avx512vbmi2", "avx512vnniintrin.h": "avx512vnni", "avx512vlvnniintrin.h": "avx512vnni",
	"avx512ifmaintrin.h": "avx512ifma", "avx512ifmavlintrin.h": "avx512ifma", "avx512bitalgintrin.h": "avx512bitalg",
	"avx512vlbitalgintrin.h": "avx512bitalg", "avx512vpopcntdqintrin.h": "avx512vpopcntdq", "avx512vpopcntdqvlintrin.h": "avx512vpopcntdq",
	"avx512bf16intrin.h": "avx512bf16", "avx512vlbf16intrin.h": "avx512bf16", "avx512fp16intrin.h": "avx512fp16",
	"avx512vlfp16intrin.h": "avx512fp16", "gfniintrin.h": "gfni", "avxvnniintrin.h": "avxvnni", "avxifmaintrin.h": "avxifma",
}

// notRun matches the functions that are compiled but not called: they are privileged, change the
// floating-point environment, or leave part of their result undefined, as a reduction of floats does for NaNs and
// zeros of both signs. llc 22 exchanges two operands of the zero-masked fused multiply-adds on one float.
var notRun = regexp.MustCompile(`_mm_(monitor|mwait|setcsr|getcsr)$|undefined|_mm256_cast\w+128_\w+$|_mm512_cast\w+(128|256)_\w+$|` +
	`_reduce_m(in|ax)_p[sdh]$|_mm_maskz_fn?m(add|sub)_(round_)?ss$`)

var (
	lineMarker     = regexp.MustCompile(`(?m)^# \d+ "(?:.*/)?([^/"]*)".*\n`)
	inlineFunction = regexp.MustCompile(`static\s+(?:__inline\w*|inline)\s+([\w\s*]+?)\s*__attribute__\s*\(\([^{;]*?\)\)\s+(_\w+)\s*\(([^()]*)\)\s*\{`)
	functionMacro  = regexp.MustCompile(`(?m)^#define (_(?:mm|cvt|bextr|kshift)\w+)\((.*?)\) (.*)`)
	parameterName  = regexp.MustCompile(`\b(__\w+|e\d+|[A-Zh])$`)
)

// An intrinsic is a function or macro of a header. A parameter of a macro with no type is a constant.
type intrinsic struct {
	name   string
	params []string
	isVoid bool
}

func definitionsIn(text string) definitions {
	d := definitions{map[string]macro{}, map[string][]string{}}
	for _, match := range functionMacro.FindAllStringSubmatch(text, -1) {
		d.macros[match[1]] = macro{strings.Split(strings.ReplaceAll(match[2], " ", ""), ","), match[3]}
	}
	for _, f := range functionsIn(text) {
		d.functions[f.name] = f.params
	}
	return d
}

func functionsIn(text string) (found []intrinsic) {
	for _, match := range inlineFunction.FindAllStringSubmatch(text, -1) {
		f := intrinsic{name: match[2], isVoid: match[1] == "void"}
		for param := range strings.SplitSeq(match[3], ",") {
			if param = strings.TrimSpace(param); param != "void" && param != "" {
				f.params = append(f.params, parameterName.ReplaceAllString(param, ""))
			}
		}
		found = append(found, f)
	}
	return found
}

func (d definitions) intrinsicsIn(text string) []intrinsic {
	found := functionsIn(text)
	for _, match := range functionMacro.FindAllStringSubmatch(text, -1) {
		f := intrinsic{name: match[1], isVoid: match[1] == "_mm_prefetch" || strings.Contains(match[1], "scatter")}
		for place := range d.macros[f.name].params {
			f.params = append(f.params, d.parameterType(f.name, d.macros[f.name], place))
		}
		found = append(found, f)
	}
	return found
}

// parameterType finds the type to which a macro casts a parameter.
func (d definitions) parameterType(name string, m macro, place int) string {
	body, param, last := m.body, m.params[place], len(m.params)-1
	cast := regexp.MustCompile(`\(([\w *]+)\)\s*\(` + param + `\)`).FindStringSubmatch(body)
	switch {
	case regexp.MustCompile(`_c?mul_(round_)?[ps]ch$|comi_(round_)?sh$`).MatchString(name) && strings.Contains("ABW", param):
		return "__m" + cmp.Or(regexp.MustCompile(`256|512`).FindString(name), "128") + "h"
	case param == "R" && strings.Contains(name, "_round"):
		return roundingMode
	case isAVX512.MatchString(name+body) && cast != nil && slices.Contains([]string{"int", "unsigned int", "char", "unsigned char"}, cast[1]):
		return ""
	case isAVX512.MatchString(name+body) && cast != nil:
		return cast[1]
	case isAVX512.MatchString(name + body):
		if t, ok := d.passedOnAs(body, param); ok {
			return t
		}
		return map[bool]string{false: "__m" + cmp.Or(regexp.MustCompile(`256|512`).FindString(name), "128") + "i"}[isConstantName.MatchString(param)]
	case name == "_mm_broadcastsi128_si256":
		return "__m128i"
	case strings.HasPrefix(name, "_mm_load") || name == "_mm_prefetch" && place == 0:
		return "void *"
	case place == last && (cast == nil || !strings.HasPrefix(cast[1], "__")) && !impliesConstant.MatchString(name):
		return ""
	case cast != nil:
		return cast[1]
	case strings.Contains(name, "_pi16"):
		return map[bool]string{false: "int", true: "__m64"}[place == 0]
	case strings.Contains(name, "_ps") || strings.Contains(name, "_ss"):
		return map[bool]string{false: "__m128", true: "__m256"}[strings.HasPrefix(name, "_mm256")]
	case strings.Contains(name, "_pd") || strings.Contains(name, "_sd"):
		return map[bool]string{false: "__m128d", true: "__m256d"}[strings.HasPrefix(name, "_mm256")]
	case strings.HasPrefix(name, "_cvt"):
		return "float"
	}
	return map[bool]string{false: "__m128i", true: "__m256i"}[strings.HasPrefix(name, "_mm256")]
}

// roundingMode stands in for the type of a parameter that is one.
const roundingMode = "rounding"

var (
	isAVX512       = regexp.MustCompile(`^_mm512|^_mm(256)?_maskz?_([^i]|i[^36])|^_kshift|_mask\b|mmask|_comi_(round|sh)|_[ps]ch$|permutexvar`)
	isConstantName = regexp.MustCompile(`^_*(imm\d*|I|i|N|P|p|B|C|D|M|count|scale|pred)$`)
)

// A macro is the parameters and the text of one that is like a function.
type macro struct {
	params []string
	body   string
}

// definitions are the macros and functions of all the headers.
type definitions struct {
	macros    map[string]macro
	functions map[string][]string // the types of the parameters
}

// passedOnAs finds the type of a parameter that a macro passes to another macro or to a function, without a cast.
func (d definitions) passedOnAs(body, param string) (string, bool) {
	at := regexp.MustCompile(`[(,]\s*(\(`+param+`\)|`+param+`)\s*[,)]`).FindAllStringSubmatchIndex(body, -1)
	for _, match := range at {
		start, place, depth := match[2], 0, 0
		for ; depth >= 0 && start > 0; start-- {
			switch c := body[start-1]; {
			case c == ')':
				depth++
			case c == '(':
				depth--
			case c == ',' && depth == 0:
				place++
			}
		}
		callee := regexp.MustCompile(`\w*$`).FindString(body[:start])
		if m, ok := d.macros[callee]; ok {
			return d.parameterType(callee, m, place), true
		} else if types, ok := d.functions[callee]; ok {
			return types[place], true
		}
	}
	return "", false
}

// impliesConstant matches the macros that supply their own constant.
var impliesConstant = regexp.MustCompile(`_(ceil|floor|test)_`)

// onlySilenced matches the functions that do not round, and take a rounding mode only to suppress exceptions.
var onlySilenced = regexp.MustCompile(`cvtt|m(in|ax)_|cmp|comi|get(exp|mant)|fixup|range|reduce|roundscale|round[ps]s_[ps]d|round[ps]h_[ps][sd]`)

// definition spells a C function that calls f with that constant.
func (f intrinsic) definition(name string, constant int) string {
	args := make([]string, len(f.params))
	for i, param := range f.params {
		switch {
		case param == "":
			args[i] = fmt.Sprint(constant)
		case param == roundingMode && constant > 1:
			args[i] = "_MM_FROUND_CUR_DIRECTION"
		case param == roundingMode && onlySilenced.MatchString(f.name):
			args[i] = "_MM_FROUND_NO_EXC"
		case param == roundingMode:
			args[i] = "_MM_FROUND_NO_EXC | _MM_FROUND_TO_POS_INF"
		case strings.Contains(param, "*"):
			args[i] = fmt.Sprintf("(%s)(memory + %d)", param, 64*i)
		default:
			args[i] = fmt.Sprintf("*(%s *)(in + %d)", param, 64*i)
		}
	}
	call := fmt.Sprintf("%s(%s)", f.name, strings.Join(args, ", "))
	if !f.isVoid {
		call = fmt.Sprintf("__auto_type r = %s; __builtin_memcpy(out, &r, sizeof r)", call)
	}
	return fmt.Sprintf("static void %s(const char *in, char *out, char *memory) { %s; }\n", name, call)
}

func (f intrinsic) constants() []int {
	switch {
	case !slices.Contains(f.params, "") && !slices.Contains(f.params, roundingMode):
		return []int{0}
	case strings.Contains(f.name, "getmant"):
		return []int{1, 2}
	case regexp.MustCompile(`range|comi|_cmp_|_round|mask.*_(shuffle|permute)_pd|256.*shuffle_[fi]`).MatchString(f.name) && isAVX512.MatchString(f.name) ||
		regexp.MustCompile(`range|comi_round|256_shuffle_[fi]`).MatchString(f.name):
		return []int{1, 3}
	case strings.Contains(f.name, "gather") || strings.Contains(f.name, "scatter"):
		return []int{1, 8}
	case regexp.MustCompile(`extract|insert|_prefetch|sha1|permute_pd|blend_pd|shuffle_pd`).MatchString(f.name):
		return []int{0, 1}
	case regexp.MustCompile(`round|_cmp_|_ph|_sh$|blend_ps|mm_blend_epi32`).MatchString(f.name):
		return []int{1, 6}
	}
	return []int{5, 0xb1}
}

// callers returns a C file that calls all the functions of the headers whose features are among those given.
func callers(t *testing.T, features []string) (source string, count int) {
	text := string(testenv.Run(t, "clang-22", "-E", "-dD", "-march=x86-64-v4", "-xc", write(t, t.TempDir(), "all.h", []byte("#include <immintrin.h>\n"))))
	byHeader, markers := map[string]string{}, lineMarker.FindAllStringSubmatchIndex(text, -1)
	for i, marker := range markers[:len(markers)-1] {
		if header := text[marker[2]:marker[3]]; slices.Contains(features, headers[header]) {
			byHeader[header] += text[marker[1]:markers[i+1][0]]
		}
	}
	all := definitionsIn(text)
	var definitions, run, unrun strings.Builder
	for _, header := range slices.Sorted(maps.Keys(byHeader)) {
		found := all.intrinsicsIn(byHeader[header])
		if want := strings.Count(byHeader[header], "\nstatic "); len(found) < want {
			t.Errorf("found %d of the %d functions in %s", len(found), want, header)
		}
		found = slices.DeleteFunc(found, func(f intrinsic) bool {
			// A header of another set may have a few functions for the wider registers or for masks.
			return !strings.HasPrefix(header, "avx512") && isAVX512.MatchString(f.name) && !slices.Contains(features, "avx512vbmi")
		})
		count += len(found)
		for _, f := range found {
			for _, constant := range f.constants() {
				name, table := fmt.Sprintf("call%s_%d", f.name, constant), &run
				if notRun.MatchString(f.name) {
					table = &unrun
				}
				definitions.WriteString(f.definition(name, constant))
				fmt.Fprintf(table, "{%q, %s},\n", f.name, name)
			}
		}
	}
	return fmt.Sprintf("#include <immintrin.h>\n%sconst struct { const char *name; void *run; } calls[] = {\n%s{0, 0},\n%s};\n",
		&definitions, &run, &unrun), count
}

// moduleCalling returns clang's IR, with some features, for the callers of the functions of others.
func moduleCalling(t *testing.T, optimize string, features, called []string) string {
	source, count := callers(t, called)
	t.Logf("%d functions", count)
	args := []string{optimize, "-S", "-emit-llvm", "-fPIC", "-fno-strict-aliasing", "-w", "-o", "-"}
	for _, feature := range features {
		args = append(args, "-m"+feature)
	}
	return string(testenv.Run(t, "clang-22", append(args, write(t, t.TempDir(), "calls.c", []byte(source)))...))
}

func TestHeaders(t *testing.T) {
	sse := []string{"sse2", "sse3", "ssse3", "sse4.2", "popcnt", "crc32", "aes", "pclmul", "sha", "adx"}
	avx := append(slices.Clone(sse), "avx", "avx2", "fma", "f16c", "bmi", "bmi2", "lzcnt")
	v4 := []string{"avx512f", "avx512vl", "avx512bw", "avx512dq", "avx512cd"}
	later := []string{"avx512vbmi", "avx512vbmi2", "avx512vnni", "avx512ifma", "avx512bitalg", "avx512vpopcntdq", "avx512bf16", "gfni", "vaes", "vpclmulqdq"}
	for _, c := range []struct {
		name, optimize string
		features       []string
		full           bool
	}{
		{"sse2", "-O2", sse[:1], true}, {"sse4.2", "-O2", sse, false}, {"avx", "-O2", avx[:len(sse)+1], true},
		{"avx2", "-O2", avx, false}, {"unoptimised", "-O0", avx, true},
		{"recent", "-O2", []string{"vaes", "vpclmulqdq", "clflushopt", "clwb"}, false},
		{"avx512f", "-O2", v4[:1], true}, {"avx512", "-O2", v4, true}, {"avx512-unoptimised", "-O0", v4, true},
		{"avx512-later", "-O2", slices.Concat(v4, later), false}, {"avx512fp16", "-O2", slices.Concat(v4, []string{"avx512fp16"}), true},
		{"gfni", "-O2", []string{"gfni", "avxvnni"}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			if t.Parallel(); c.full && !fullSweep() {
				t.Skip("part of the full sweep")
			}
			features := "+" + strings.Join(c.features, ",+")
			requireHost(t, features)
			called := c.features
			if len(called) > len(v4) && called[0] == v4[0] { // the first five have a test of their own
				called = called[len(v4):]
			}
			dir, module := t.TempDir(), moduleCalling(t, c.optimize, c.features, called)
			named := func(name string) []byte { return []byte(strings.Replace(module, "@calls = ", "@"+name+"_calls = ", 1)) }
			march := "generic64" + strings.NewReplacer(",", "", "+crc32", "", "512f,", "512f+fma+f16c", "512vbmi2", "512_vbmi2", "512vnni", "512_vnni",
				"512bitalg", "512_bitalg", "512vpopcntdq", "512_vpopcntdq", "512bf16", "512_bf16", "512fp16", "512_fp16", "avxvnni", "avx_vnni").Replace(features+",")
			tested, err := compile(t, dir, named("tested"), level{march: march})
			if err != nil {
				t.Fatal(err)
			}
			reference, program := filepath.Join(dir, "reference.o"), filepath.Join(dir, "headers")
			testenv.Run(t, "llc-22", "-O1", "-relocation-model=pic", "-filetype=obj", write(t, dir, "reference.ll", named("reference")), "-o", reference)
			testenv.Run(t, "gcc", "-O1", "testdata/headers.c", tested, reference, "-lm", "-o", program)
			if differing := testenv.Run(t, program); len(differing) > 0 {
				t.Errorf("these differ from llc's code:\n%s", differing)
			}
		})
	}
}

// TestHeadersReachEveryPattern fails for an intrinsic that has a pattern and that neither TestHeaders nor
// TestOtherIntrinsics calls.
func TestHeadersReachEveryPattern(t *testing.T) {
	t.Parallel()
	if !fullSweep() {
		t.Skip("part of the full sweep")
	}
	all := slices.Collect(maps.Values(headers))
	module := moduleCalling(t, "-O0", all, all) + string(otherIntrinsics(t))
	for _, span := range isa.Patterns.Names {
		if name := isa.Patterns.NameText[span.Start:span.End]; strings.HasPrefix(name, "llvm.x86.") && !strings.Contains(module, "@"+name+"(") {
			t.Errorf("no test calls %s", name)
		}
	}
	// Whether or not this machine can run them, they must all compile and assemble.
	if _, err := compile(t, t.TempDir(), []byte(moduleCalling(t, "-O1", all, all)), level{}); err != nil {
		t.Error(err)
	}
}

func otherIntrinsics(t *testing.T) []byte {
	source, err := os.ReadFile("testdata/others.ll")
	if err != nil {
		t.Fatal(err)
	}
	return source
}

// TestOtherIntrinsics runs those that clang's headers do not reach, or whose results differ from run to run.
func TestOtherIntrinsics(t *testing.T) {
	const features = "+rdrnd,+rdseed,+xsave,+avx"
	requireHost(t, features)
	for name, format := range map[string]lathe.Format{"others.o": lathe.Object, "others.s": lathe.Assembly} {
		var code bytes.Buffer
		options := lathe.Options{Optimize: lathe.OptimizeNever, Target: lathe.Target{Features: features}, Format: format, VerifyAllocation: true}
		if err := lathe.CompileSource(t.Context(), &code, "others.ll", otherIntrinsics(t), options); err != nil {
			t.Fatal(err)
		}
		program := filepath.Join(t.TempDir(), "others")
		testenv.Run(t, "gcc", write(t, t.TempDir(), name, code.Bytes()), "-o", program)
		testenv.Run(t, program)
	}
}
