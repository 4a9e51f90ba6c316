//go:build linux && amd64 && !nopurego

package extension_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/hosts"
	"github.com/lathe-ir/lathe/jit"
	"github.com/lathe-ir/lathe/tablegen"
)

const withMove = `let isMoveReg = true in
def QMOVE : I<0x80, MRMSrcReg, (outs Quad:$d), (ins Quad:$a), "qmov\t{$a, $d|$d, $a}">, TA, VEX;`

func extend(t *testing.T, target lathe.Target, text string) lathe.Target {
	t.Helper()
	target, err := target.Extend(tablegen.Source{Name: "testdata/more.td", Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return target
}

// load compiles a program whose function @run takes a seed and returns a hash.
func load(t *testing.T, target lathe.Target, source string) func(uint64) (uint64, error) {
	t.Helper()
	m, err := jit.CompileSource(t.Context(), "program.ll", []byte(source), jit.Options{Compiler: lathe.Options{Optimize: lathe.OptimizeNever, Target: target, VerifyAllocation: true}})
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	t.Cleanup(func() { m.Close() })
	run, err := jit.Func1[uint64, uint64](m, "run")
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// steps are the pieces of random programs. In one, A and B are vectors, X is an i64, R is the vector that
// it gives and S the i64, and any other capital is a value of its own.
var steps = []string{
	"%R = add V %A, %B",
	"%R = sub V %A, %B",
	"%R = mul V %A, %B",
	"%R = xor V %A, %B",
	"%R = shl V %A, splat (i32 1)",
	"%R = or V %A, splat (i32 -100)",
	"%R = or V %A, splat (i32 200)",
	"%R = add V %A, splat (i32 77)",
	"%T = and V %A, %B\n%R = xor V %T, splat (i32 -1)",
	"%T = zext V %A to W\n%U = zext V %B to W\n%P = mul W %T, %U\n%H = lshr W %P, splat (i64 32)\n%R = trunc W %H to V",
	"%T = sitofp V %A to F\n%U = fmul F %T, splat (float 0.5)\n%H = call F @llvm.floor.v16f32(F %U)\n%R = bitcast F %H to V",
	"%T = call V @llvm.ctpop.v16i32(V %A)\n%U = call V @llvm.ctlz.v16i32(V %B, i1 false)\n%H = mul V %T, %U\n%R = add V %H, %A",
	"%T = load V, ptr @shared, align 4\n%U = xor V %T, %A\nstore V %U, ptr @shared, align 4\n%H = load V, ptr @own, align 4\n%R = add V %B, %H",
	"%T = load V, ptr @shared, align 4\nstore V %A, ptr @shared, align 4\nstore V %B, ptr @own, align 4\n%R = add V %A, %T",
	"%R = call V @passed(V %A, i64 %X, V %B)",
	"%T = call {V, i64} @paired(V %A)\n%R = extractvalue {V, i64} %T, 0",
	"%T = icmp sgt i64 %X, 0\n%R = select i1 %T, V %A, V %B",
	"%T = icmp ult V %A, %B\n%R = select <16 x i1> %T, V %A, V %B",
	"%T = trunc i64 %X to i32\n%U = insertelement V %A, i32 %T, i32 3\n%H = shufflevector V %U, V %B, V splat (i32 3)\n%R = add V %H, %B",
	"%T = extractelement V %A, i32 13\n%U = zext i32 %T to i64\n%S = add i64 %U, %X",
	"%T = mul i64 %X, 6364136223846793005\n%U = call i64 @llvm.bitreverse.i64(i64 %T)\n%H = mul i64 %U, %T\n%S = add i64 %H, %U",
	"%T = trunc i64 %X to i32\n%U = extractelement V %A, i32 2\n%P = mul i32 %U, %U\n%H = add i32 %P, %T\n%K = call i32 @llvm.bswap.i32(i32 %H)\n" +
		"%N = xor i32 %K, -1\n%M = sub i32 %N, %U\n%Z = zext i32 %M to i64\n%S = xor i64 %Z, %X",
	"%T = trunc i64 %X to i8\n%U = call i8 @llvm.umin.i8(i8 %T, i8 99)\n%H = zext i8 %U to i64\n%P = icmp ult i64 %X, %seed\n" +
		"%K = select i1 %P, i64 %H, i64 5\n%S = add i64 %K, %X",
	"%T = shufflevector V %A, V %B, <4 x i32> <i32 1, i32 17, i32 5, i32 30>\n%U = lshr <4 x i32> %T, <i32 3, i32 9, i32 20, i32 1>\n" +
		"%P = or <4 x i32> %U, splat (i32 1)\n%H = urem <4 x i32> %T, %P\n%K = bitcast <4 x i32> %H to <2 x i64>\n" +
		"%N = extractelement <2 x i64> %K, i32 1\n%S = add i64 %N, %X",
}

const support = `
@shared = internal global V zeroinitializer
@own = internal thread_local(initialexec) global V splat (i32 9)
define internal V @passed(V %a, i64 %x, V %b) {
  %r = sub V %b, %a
  ret V %r
}
define internal {V, i64} @paired(V %a) {
  %b = add V %a, %a
  %r = insertvalue {V, i64} zeroinitializer, V %b, 0
  ret {V, i64} %r
}
define internal i64 @hash(i64 %h, V %v) {
  %w = mul V %v, LANES
  %s = call i32 @llvm.vector.reduce.add.v16i32(V %w)
  %z = zext i32 %s to i64
  %m = mul i64 %h, 31
  %r = add i64 %m, %z
  ret i64 %r
}
define i64 @run(i64 %seed) {
entry:
  %low = trunc i64 %seed to i32
  %start = insertelement V LANES, i32 %low, i32 0
`

var spellTypes = strings.NewReplacer("LANES", "<i32 3, i32 5, i32 -7, i32 11, i32 13, i32 17, i32 19, i32 23, i32 -29, i32 31, i32 37, i32 41, i32 43, i32 47, i32 53, i32 59>",
	"V", "<16 x i32>", "W", "<16 x i64>", "F", "<16 x float>")

// randomProgram returns a loop that carries a few vectors, changes some and deals them out again.
func randomProgram(r *rand.Rand) string {
	var head, body, tail strings.Builder
	live := make([]string, 2+r.IntN(5))
	for i := range live {
		fmt.Fprintf(&head, "%%first%d = mul V %%start, splat (i32 %d)\n", i, r.Int32()|1)
		live[i] = fmt.Sprintf("%%carried%d", i)
	}
	scalar := "%x"
	for n := range r.IntN(10) {
		step, names := steps[r.IntN(len(steps))], []string{"%A", live[r.IntN(len(live))], "%B", live[r.IntN(len(live))], "%X", scalar}
		for _, own := range "RSTUPHKNMZ" {
			names = append(names, "%"+string(own), fmt.Sprintf("%%%c%d", own|0x20, n))
		}
		fmt.Fprintln(&body, strings.NewReplacer(names...).Replace(step))
		if strings.Contains(step, "%R") {
			live[r.IntN(len(live))] = fmt.Sprintf("%%r%d", n)
		} else {
			scalar = fmt.Sprintf("%%s%d", n)
		}
	}
	fmt.Fprintf(&head, "br label %%loop\nloop:\n%%i = phi i32 [0, %%entry], [%%next, %%loop]\n%%x = phi i64 [%%seed, %%entry], [%s, %%loop]\n", scalar)
	for i, from := range r.Perm(len(live)) {
		fmt.Fprintf(&head, "%%carried%d = phi V [%%first%[1]d, %%entry], [%s, %%loop]\n", i, live[from])
		fmt.Fprintf(&tail, "%%hash%d = call i64 @hash(i64 %s, V %s)\n", i, scalar, live[i])
		scalar = fmt.Sprintf("%%hash%d", i)
	}
	return spellTypes.Replace(support + head.String() + body.String() +
		"%next = add i32 %i, 1\n%more = icmp ult i32 %next, 5\nbr i1 %more, label %loop, label %done\ndone:\n" + tail.String() + "ret i64 " + scalar + "\n}")
}

func TestRandomProgramsGiveTheSameResultsAsWithoutTheExtension(t *testing.T) {
	hosts.Each(t, runRandomPrograms)
}

func runRandomPrograms(t *testing.T) {
	crowded := extend(t, lathe.Target{}, `include "crowded.td"`)
	older, moving := crowded, extend(t, crowded, withMove)
	older.CPU = "x86-64"
	r := rand.New(rand.NewPCG(8, 1))
	var assembly bytes.Buffer
	for n := range 150 {
		source, target, seed := randomProgram(r), []lathe.Target{crowded, older, moving}[n%3], r.Uint64()
		want, _ := load(t, lathe.Target{}, source)(seed)
		if got, err := load(t, target, source)(seed); err != nil || got != want {
			t.Fatalf("program %d gives %#x (%v), want %#x:\n%s", n, got, err, want, source)
		}
		if err := lathe.CompileSource(t.Context(), &assembly, "program.ll", []byte(source), lathe.Options{Optimize: lathe.OptimizeNever, Target: target, Format: lathe.Assembly}); err != nil {
			t.Fatal(err)
		}
	}
	for text := range strings.FieldsSeq("qadd qsub qmul qnand qmulhi qfloat qfloor qxor qbias qlane qcount amul arev squares min8 xrem swapecx") {
		if !strings.Contains(assembly.String(), "\t"+text) {
			t.Errorf("no program has %s", text)
		}
	}
}

func TestEachThreadHasItsOwnRegisters(t *testing.T) { hosts.Each(t, runOnThreads) }

func runOnThreads(t *testing.T) {
	run := load(t, extend(t, lathe.Target{}, `include "crowded.td"`), spellTypes.Replace(support+`
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum = phi V [zeroinitializer, %entry], [%greater, %loop]
  %greater = add V %sum, %start
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 300000
  br i1 %more, label %loop, label %done
done:
  %lane = extractelement V %greater, i32 0
  %result = zext i32 %lane to i64
  ret i64 %result
}`))
	var group sync.WaitGroup
	for seed := range uint64(4) {
		group.Go(func() {
			if got, err := run(seed); err != nil || got != seed*300000 {
				t.Errorf("run(%d) = %d, %v", seed, got, err)
			}
		})
	}
	group.Wait()
}
