package builtins

import (
	_ "embed"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/cpuid"
	"github.com/lathe-ir/lathe/internal/support/lazy"
)

//go:embed cpumodel.ll
var cpuModelCode string

// Compilers know features, types and subtypes by their places in these lists. A dash holds an unused place.
const (
	featureNames = `cmov mmx popcnt sse sse2 sse3 ssse3 sse4.1 sse4.2 avx avx2 sse4a fma4 xop fma avx512f bmi bmi2 aes pclmul
		avx512vl avx512bw avx512dq avx512cd - - avx512vbmi avx512ifma - - avx512vpopcntdq avx512vbmi2 gfni vpclmulqdq avx512vnni
		avx512bitalg avx512bf16 avx512vp2intersect - - adx - cldemote clflushopt clwb clzero cx16 - enqcmd f16c fsgsbase - - - sahf
		64bit lwp lzcnt movbe movdir64b movdiri mwaitx - pconfig pku - prfchw ptwrite rdpid rdrnd rdseed rtm serialize sgx sha shstk
		tbm tsxldtrk vaes waitpkg wbnoinvd xsave xsavec xsaveopt xsaves amx-tile amx-int8 amx-bf16 uintr hreset kl - widekl avxvnni
		avx512fp16 x86-64 x86-64-v2 x86-64-v3 x86-64-v4 avxifma avxvnniint8 avxneconvert cmpccxadd amx-fp16 prefetchi raoint
		amx-complex avxvnniint16 sm3 sha512 sm4 apxf usermsr - avx10.1 - avx10.2 amx-avx512 amx-tf32 - amx-fp8 movrs amx-movrs`
	typeNames = `- bonnell core2 corei7 amdfam10h amdfam15h silvermont knl btver1 btver2 amdfam17h knm goldmont goldmont-plus tremont
		amdfam19h zhaoxin_fam7h sierraforest grandridge clearwaterforest amdfam1ah`
	subtypeNames = `- nehalem westmere sandybridge barcelona shanghai istanbul bdver1 bdver2 bdver3 bdver4 znver1 ivybridge haswell
		broadwell skylake skylake-avx512 cannonlake icelake-client icelake-server znver2 cascadelake tigerlake cooperlake
		sapphirerapids alderlake znver3 rocketlake lujiazui znver4 graniterapids graniterapids-d arrowlake arrowlake-s pantherlake
		znver5 diamondrapids novalake`
)

// levels has a line for each level of x86-64, and what it needs.
const levels = `x86-64 64bit sse2
	x86-64-v2 x86-64 cx16 popcnt sahf sse4.2
	x86-64-v3 x86-64-v2 avx2 bmi bmi2 f16c fma lzcnt movbe
	x86-64-v4 x86-64-v3 avx512bw avx512cd avx512dq avx512vl`

// models has a line for each kind of processor, of which the first that matches counts: the start of the vendor's
// name, the family, a feature that it must have, the type, the subtype, and then the models.
const models = `Genu 6 sse2 bonnell - 1c 26-27 35-36
	Genu 6 sse2 core2 - 0f 16-17 1d
	Genu 6 sse2 silvermont - 37 4a 4c-4d 5a 5d
	Genu 6 sse2 goldmont - 5c 5f
	Genu 6 sse2 goldmont-plus - 7a
	Genu 6 sse2 tremont - 86 8a 96 9c
	Genu 6 sse2 sierraforest - af
	Genu 6 sse2 grandridge - b6
	Genu 6 sse2 clearwaterforest - dd
	Genu 6 sse2 knl - 57
	Genu 6 sse2 knm - 85
	Genu 6 sse2 corei7 nehalem 1a 1e-1f 2e
	Genu 6 sse2 corei7 westmere 25 2c 2f
	Genu 6 sse2 corei7 sandybridge 2a 2d
	Genu 6 sse2 corei7 ivybridge 3a 3e
	Genu 6 sse2 corei7 haswell 3c 3f 45-46
	Genu 6 sse2 corei7 broadwell 3d 47 4f 56
	Genu 6 sse2 corei7 skylake 4e 5e 8e 9e a5-a6
	Genu 6 sse2 corei7 rocketlake a7
	Genu 6 avx512bf16 corei7 cooperlake 55
	Genu 6 avx512vnni corei7 cascadelake 55
	Genu 6 sse2 corei7 skylake-avx512 55
	Genu 6 sse2 corei7 cannonlake 66
	Genu 6 sse2 corei7 icelake-client 7d-7e
	Genu 6 sse2 corei7 icelake-server 6a 6c
	Genu 6 sse2 corei7 tigerlake 8c-8d
	Genu 6 sse2 corei7 alderlake 97 9a aa ac b7 ba be-bf
	Genu 6 sse2 corei7 arrowlake b5 c5
	Genu 6 sse2 corei7 arrowlake-s bd c6
	Genu 6 sse2 corei7 pantherlake cc d5
	Genu 6 sse2 corei7 sapphirerapids 8f cf
	Genu 6 sse2 corei7 graniterapids ad
	Genu 6 sse2 corei7 graniterapids-d ae
	Genu 12 sse2 corei7 novalake 01 03
	Genu 13 sse2 corei7 diamondrapids 01
	Auth 10 sse2 amdfam10h barcelona 02
	Auth 10 sse2 amdfam10h shanghai 04
	Auth 10 sse2 amdfam10h istanbul 08
	Auth 10 sse2 amdfam10h - 00-ff
	Auth 14 sse2 btver1 - 00-ff
	Auth 15 sse2 amdfam15h bdver2 02 10-1f
	Auth 15 sse2 amdfam15h bdver1 00-0f
	Auth 15 sse2 amdfam15h bdver3 30-3f
	Auth 15 sse2 amdfam15h bdver4 60-7f
	Auth 16 sse2 btver2 - 00-ff
	Auth 17 sse2 amdfam17h znver1 00-2f
	Auth 17 sse2 amdfam17h znver2 30-ff
	Auth 19 sse2 amdfam19h znver4 10-1f 60-7f a0-af
	Auth 19 sse2 amdfam19h znver3 00-ff
	Auth 1a sse2 amdfam1ah znver5 00-ff`

// cpuModel returns the IR that defines __cpu_model.
var cpuModel = lazy.Value[string]{Make: func() string {
	features, types, subtypes := strings.Fields(featureNames), strings.Fields(typeNames), strings.Fields(subtypeNames)
	var featureRows, levelRows, modelRows []string
	for f := range cpuid.Features {
		featureRows = append(featureRows, fmt.Sprintf("%%feature {i32 %d, i8 %d, i8 %d, i8 %d, i8 %d, i32 %d}",
			int32(f.Leaf), f.Subleaf, f.Register, f.Bit, slices.Index(features, f.Name), f.State))
	}
	mask := func(names []string) *big.Int {
		bits := new(big.Int)
		for _, name := range names {
			bits.SetBit(bits, slices.Index(features, name), 1)
		}
		return bits
	}
	for line := range strings.Lines(levels) {
		words := strings.Fields(line)
		levelRows = append(levelRows, fmt.Sprintf("[2 x i128] [i128 %d, i128 %d]", mask(words[1:]), mask(words[:1])))
	}
	for line := range strings.Lines(models) {
		words := strings.Fields(line)
		vendor := []byte(words[0])
		slices.Reverse(vendor)
		for _, span := range words[5:] {
			modelRows = append(modelRows, fmt.Sprintf("%%model {i32 u0x%x, i8 u0x%s, i8 u0x%s, i8 u0x%s, i8 %d, i8 %d, i8 %d}", vendor, words[1],
				span[:2], span[len(span)-2:], slices.Index(features, words[2]), slices.Index(types, words[3]), slices.Index(subtypes, words[4])))
		}
	}
	table := func(name, row string, rows []string) string {
		return fmt.Sprintf("@lathe.%sTable = private constant [%d x %s] [%s]\n", name, len(rows), row, strings.Join(rows, ", "))
	}
	return strings.NewReplacer("FEATURE_COUNT", fmt.Sprint(len(featureRows)), "MODEL_COUNT", fmt.Sprint(len(modelRows))).Replace(cpuModelCode) +
		table("feature", "%feature", featureRows) + table("level", "[2 x i128]", levelRows) + table("model", "%model", modelRows)
}}
