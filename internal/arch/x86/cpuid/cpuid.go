// Package cpuid says where the CPUID instruction reports each feature, for code that asks when it runs.
package cpuid

import (
	"strconv"
	"strings"
)

// Word is one register of the answer to one question.
type Word struct {
	Leaf, Subleaf uint32
	// Register counts EAX, EBX, ECX and EDX from zero.
	Register uint8
}

// Feature is present if its bit is set, and the system saves the state that it needs.
type Feature struct {
	// Name is LLVM's.
	Name string
	Word
	Bit uint8
	// State is a set of the bits of XCR0.
	State uint32
}

// OSXSAVE says that XCR0 can be read.
var OSXSAVE = Feature{Word: Word{Leaf: 1, Register: 2}, Bit: 27}

// table has a line for each word of CPUID's answers and each state in XCR0 that its features need: the leaf, the
// subleaf, the register, the state, and then each feature's bit.
const table = `1 0 d 0 cmov:15 mmx:23 sse:25 sse2:26
	1 0 c 0 sse3:0 pclmul:1 ssse3:9 cx16:13 sse4.1:19 sse4.2:20 movbe:22 popcnt:23 aes:25 rdrnd:30
	1 0 c 6 fma:12 xsave:26 avx:28 f16c:29
	7 0 b 0 fsgsbase:0 sgx:2 bmi:3 bmi2:8 rtm:11 rdseed:18 adx:19 clflushopt:23 clwb:24 sha:29
	7 0 b 6 avx2:5
	7 0 b e6 avx512f:16 avx512dq:17 avx512ifma:21 avx512cd:28 avx512bw:30 avx512vl:31
	7 0 c 0 pku:4 waitpkg:5 shstk:7 gfni:8 rdpid:22 kl:23 cldemote:25 movdiri:27 movdir64b:28 enqcmd:29
	7 0 c 6 vaes:9 vpclmulqdq:10
	7 0 c e6 avx512vbmi:1 avx512vbmi2:6 avx512vnni:11 avx512bitalg:12 avx512vpopcntdq:14
	7 0 d 0 uintr:5 serialize:14 tsxldtrk:16 pconfig:18
	7 0 d e6 avx512vp2intersect:8 avx512fp16:23
	7 0 d 60000 amx-bf16:22 amx-tile:24 amx-int8:25
	7 1 a 0 raoint:3 cmpccxadd:7 hreset:22 movrs:31
	7 1 a 6 sha512:0 sm3:1 sm4:2 avxvnni:4 avxifma:23
	7 1 a e6 avx512bf16:5
	7 1 a 60000 amx-fp16:21
	7 1 d 0 prefetchi:14 usermsr:15
	7 1 d 6 avxvnniint8:4 avxneconvert:5 avxvnniint16:10
	7 1 d e6 avx10.1:19
	7 1 d 60000 amx-complex:8
	7 1 d 80000 apxf:21
	d 1 a 6 xsaveopt:0 xsavec:1 xsaves:3
	14 0 b 0 ptwrite:4
	19 0 b 0 widekl:2
	1e 1 a 60000 amx-fp8:4 amx-tf32:6 amx-avx512:7 amx-movrs:8
	24 0 b e6 avx10.2:1
	80000001 0 c 0 sahf:0 lzcnt:5 sse4a:6 prfchw:8 tbm:21 mwaitx:29
	80000001 0 c 6 xop:11 lwp:15 fma4:16
	80000001 0 d 0 64bit:29
	80000008 0 b 0 clzero:0 wbnoinvd:9`

// Features yields each of them, those of one word together.
func Features(yield func(Feature) bool) {
	number := func(text string, base int) uint32 {
		n, _ := strconv.ParseUint(text, base, 32)
		return uint32(n)
	}
	for line := range strings.Lines(table) {
		words := strings.Fields(line)
		word := Word{number(words[0], 16), number(words[1], 16), words[2][0] - 'a'}
		for _, feature := range words[4:] {
			name, bit, _ := strings.Cut(feature, ":")
			if !yield(Feature{name, word, uint8(number(bit, 10)), number(words[3], 16)}) {
				return
			}
		}
	}
}
