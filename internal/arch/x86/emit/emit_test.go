package emit

import (
	"bytes"
	"debug/elf"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	stream "github.com/lathe-ir/lathe/internal/codegen/emit"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/mc"
)

const (
	ax, cx, dx, bx, si, di = machine.RAX, machine.RCX, machine.RDX, machine.RBX, machine.RSI, machine.RDI
	x0, x1                 = machine.XMM0, machine.XMM0 + 1
)

// builder makes allocated functions by hand, one block after another.
type builder struct {
	processor Processor
	mir.Func
	// typ is the type of the registers made from now on.
	typ mc.Type
}

func newBuilder() *builder {
	b := &builder{typ: mc.I32}
	b.Reset()
	b.CalleeSaved = mir.Units(bx, machine.RBP)
	b.Blocks = append(b.Blocks, mir.Block{})
	return b
}

func (b *builder) use(unit mir.Unit) mir.Operand {
	class := machine.General
	if isVector(unit) {
		class = machine.Vector
	}
	return mir.Use(b.NewVReg(b.typ, class)).In(unit)
}

func (b *builder) def(unit mir.Unit) mir.Operand {
	b.Written |= 1 << unit
	return mir.Def(b.use(unit).VReg()).In(unit)
}

func (b *builder) op(op mc.Opcode, operands ...mir.Operand) *mir.Inst {
	b.Insts = append(b.Insts, b.NewInst(op, operands...))
	b.Blocks[len(b.Blocks)-1].Insts.End = int32(len(b.Insts))
	return &b.Insts[len(b.Insts)-1]
}

func (b *builder) edge(to mir.BlockID, probability float32) mir.Operand {
	b.Edges = append(b.Edges, mir.Edge{From: mir.BlockID(len(b.Blocks) - 1), To: to, Probability: probability})
	b.Blocks[len(b.Blocks)-1].Succs.End = int32(len(b.Edges))
	return mir.Target(mir.EdgeID(len(b.Edges) - 1))
}

func (b *builder) nextBlock() {
	insts, edges := int32(len(b.Insts)), int32(len(b.Edges))
	b.Blocks = append(b.Blocks, mir.Block{Insts: mir.Span{Start: insts, End: insts}, Succs: mir.Span{Start: edges, End: edges}})
}

// branch ends a block, and prefers to fall into the next.
func (b *builder) branch(cond machine.Cond, to mir.BlockID) {
	b.op(isa.JCC_1, b.edge(to, 0.4), cond.Operand())
	b.op(mir.OpJump, b.edge(mir.BlockID(len(b.Blocks)), 0.6))
	b.nextBlock()
}

func (b *builder) ret() {
	b.op(isa.RET64).Flags = mir.Exit
	b.nextBlock()
}

func (b *builder) call() {
	b.Frame.HasCalls = true
	callee := b.NewRef(b.NewExternal("f", mc.NoVariant))
	b.op(isa.CALL64pcrel32, callee, b.NewClobbers(machine.VectorUnits|mir.Units(ax, cx, dx, si, di))).Flags = mir.Call
}

func (b *builder) slot(kind mir.SlotKind, size int64) mir.Operand {
	return mir.InSlot(b.Frame.NewSlot(mir.Slot{Kind: kind, Size: size, Align: 4}))
}

func (b *builder) emit(options stream.Options) (*object.Function, error) {
	b.ret()
	b.Blocks = b.Blocks[:len(b.Blocks)-1]
	var g mir.Graph
	b.FillGraph(&g)
	out := new(object.Function)
	out.Reset(0, false)
	options.Set = &isa.Set
	return out, new(Emitter).Emit(&b.Func, &g, &options, b.processor, out)
}

func TestRewrites(t *testing.T) {
	wide := mc.F32.WithLanes(8)
	for name, test := range map[string]struct {
		build     func(*builder)
		options   stream.Options
		processor Processor
		want      string
	}{
		"zero by xor": {want: "xorl %eax, %eax", build: func(b *builder) { b.op(isa.MOV32ri, b.def(ax), mir.Imm(0)) }},
		"zero goes before the compare": {
			want: "xorl %eax, %eax; cmpl %esi, %edi; cmovgl %edi, %eax",
			build: func(b *builder) {
				b.op(isa.CMP32rr, b.use(di), b.use(si))
				b.op(isa.MOV32ri, b.def(ax), mir.Imm(0))
				b.op(isa.CMOV32rr, b.def(ax), b.use(ax), b.use(di), machine.LessOrEqual.Operand()).Flags = mir.Commuted
			},
		},
		"zero spares live flags": {
			want: "cmpl %esi, %eax; movl $0, %eax; sete %al",
			build: func(b *builder) {
				b.op(isa.CMP32rr, b.use(ax), b.use(si))
				b.op(isa.MOV32ri, b.def(ax), mir.Imm(0))
				b.op(isa.SETCCr, b.def(ax), machine.Equal.Operand())
			},
		},
		"copy and add are lea": {
			want: "leal (%rdi,%rdi), %eax",
			build: func(b *builder) {
				b.op(mir.OpCopy, b.def(ax), b.use(di))
				b.op(isa.ADD32rr, b.def(ax), b.use(ax), b.use(ax))
			},
		},
		"a sum's sign needs no test": {
			want: "movl %edi, %eax; addl %esi, %eax; sets %cl",
			build: func(b *builder) {
				b.op(mir.OpCopy, b.def(ax), b.use(di))
				b.op(isa.ADD32rr, b.def(ax), b.use(ax), b.use(si))
				b.op(isa.TEST32rr, b.use(ax), b.use(ax))
				b.op(isa.SETCCr, b.def(cx), machine.Less.Operand())
			},
		},
		"a sum may have overflowed": {
			want: "incl %eax; testl %eax, %eax; setg %cl",
			build: func(b *builder) {
				b.op(isa.ADD32ri8, b.def(ax), b.use(ax), mir.Imm(1))
				b.op(isa.TEST32rr, b.use(ax), b.use(ax))
				b.op(isa.SETCCr, b.def(cx), machine.Greater.Operand())
			},
		},
		"a carry that is read keeps its add": {
			want: "addl $1, %eax; setb %cl",
			build: func(b *builder) {
				b.op(isa.ADD32ri8, b.def(ax), b.use(ax), mir.Imm(1))
				b.op(isa.SETCCr, b.def(cx), machine.Below.Operand())
			},
		},
		"a test of another width stays": {
			want: "andl %esi, %eax; testb %al, %al; sete %cl",
			build: func(b *builder) {
				b.op(isa.AND32rr, b.def(ax), b.use(ax), b.use(si))
				b.op(isa.TEST8rr, b.use(ax), b.use(ax))
				b.op(isa.SETCCr, b.def(cx), machine.Equal.Operand())
			},
		},
		"flags pass through a prologue": {
			want: "cmpl $5, %edi; jg .LBB0_3; leaq -24(%rsp), %rsp; sete %al; movl %eax, (%rsp); callq f; addq $24, %rsp",
			build: func(b *builder) {
				b.op(isa.CMP32ri8, b.use(di), mir.Imm(5))
				b.branch(machine.Greater, 2)
				b.op(isa.CMP32ri8, b.use(di), mir.Imm(5))
				b.op(isa.SETCCr, b.def(ax), machine.Equal.Operand())
				b.op(mir.OpSpill, b.slot(mir.SpillSlot, 16), b.use(ax))
				b.call()
				b.ret()
			},
		},
		"a later block needs all the flags": {
			want: "addl %esi, %eax; testl %eax, %eax; je .LBB0_2; setg %cl",
			build: func(b *builder) {
				b.op(isa.ADD32rr, b.def(ax), b.use(ax), b.use(si))
				b.op(isa.TEST32rr, b.use(ax), b.use(ax))
				b.branch(machine.Equal, 2)
				b.op(isa.TEST32rr, b.use(ax), b.use(ax))
				b.op(isa.SETCCr, b.def(cx), machine.Greater.Operand())
				b.op(mir.OpJump, b.edge(2, 1))
				b.nextBlock()
			},
		},
		"a wide spill is aligned": {
			processor: Processor{AVX: true},
			want: "pushq %rbp; movq %rsp, %rbp; subq $32, %rsp; andq $-32, %rsp; vmovups %ymm0, (%rsp); " +
				"movq %rbp, %rsp; popq %rbp; vzeroupper",
			build: func(b *builder) {
				b.typ = wide
				b.op(mir.OpSpill, b.slot(mir.SpillSlot, 32), b.use(x0))
			},
		},
		"a conversion does not wait": {
			want: "xorps %xmm1, %xmm1; sqrtsd %xmm0, %xmm1; sqrtsd %xmm1, %xmm1",
			build: func(b *builder) {
				b.op(isa.SQRTSDr, b.def(x1), b.use(x0))
				b.op(isa.SQRTSDr, b.def(x1), b.use(x1))
			},
		},
		"upper halves are cleared once": {
			processor: Processor{AVX: true},
			want:      "pushq %rax; vmovaps %ymm0, %ymm1; vzeroupper; callq f; callq f; popq %rcx",
			build: func(b *builder) {
				b.typ = wide
				b.op(mir.OpCopy, b.def(x1), b.use(x0))
				b.call()
				b.call()
			},
		},
		"each page is probed": {
			want: "subq $4096, %rsp; orq $0, (%rsp); subq $4096, %rsp; orq $0, (%rsp); subq $680, %rsp; " +
				"movl %eax, -128(%rsp); addq $8872, %rsp",
			build: func(b *builder) {
				b.Frame.ProbeInterval = 4096
				b.op(mir.OpSpill, b.slot(mir.LocalSlot, 9000), b.use(ax))
			},
		},
		"a vector register is saved": {
			want: "movups %xmm1, -24(%rsp); movaps %xmm0, %xmm1; movups -24(%rsp), %xmm1",
			build: func(b *builder) {
				b.CalleeSaved |= mir.Units(x1)
				b.op(mir.OpCopy, b.def(x1), b.use(x0))
			},
		},
		"vectors swap in place": {
			want:  "xorps %xmm1, %xmm0; xorps %xmm0, %xmm1; xorps %xmm1, %xmm0",
			build: func(b *builder) { b.op(mir.OpSwap, b.def(x0), b.def(x1)) },
		},
		"an entry is marked": {options: stream.Options{BranchProtection: true, MarkEntry: true}, want: "endbr64", build: func(*builder) {}},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBuilder()
			b.processor = test.processor
			test.build(b)
			test.options.Text = true
			out, err := b.emit(test.options)
			if err != nil {
				t.Fatal(err)
			}
			text := regexp.MustCompile(`(?m)^.*:\n|^\t`).ReplaceAllString(string(out.Code), "")
			got := strings.NewReplacer("\t", " ", "\n", "; ").Replace(strings.TrimSuffix(text, "\nretq\n"))
			if got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}

// typeList notes the types of the operands that it hears.
type typeList []string

func (*typeList) Label(mc.LabelID)   {}
func (*typeList) Leave([]mc.LabelID) {}

func (l *typeList) Inst(inst *mc.Inst, _ int32) {
	for _, operand := range inst.Operands() {
		*l = append(*l, operand.Type().String())
	}
}

func TestSpillsKeepTheirTypes(t *testing.T) {
	b, heard := newBuilder(), typeList{}
	b.typ = mc.I16.WithLanes(8)
	b.op(mir.OpSpill, b.slot(mir.SpillSlot, 16), b.use(x0))
	if _, err := b.emit(stream.Options{Listener: &heard}); err != nil || strings.Join(heard, ", ") != "8 x i16, 8 x i16" {
		t.Errorf("heard %q, with the error %v", heard, err)
	}
}

func TestHugeFrameIsRefused(t *testing.T) {
	b := newBuilder()
	b.op(mir.OpSpill, b.slot(mir.LocalSlot, 1<<62), b.use(ax))
	if _, err := b.emit(stream.Options{}); !errors.Is(err, stream.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}

// manyBranches makes a function whose branches are about as long as a short one can be.
func manyBranches(seed uint64) *builder {
	r, b := rand.New(rand.NewPCG(seed, 0)), newBuilder()
	const blocks = 200
	for i := range blocks {
		for range r.IntN(12) {
			b.op(isa.NOT32r, b.def(ax), b.use(ax))
		}
		b.op(isa.CMP32ri8, b.use(di), mir.Imm(int32(i%100)))
		b.branch(machine.Less, mir.BlockID(min(i+7+r.IntN(3), blocks)))
	}
	return b
}

func TestJumpsAreAsShortAsGNUAsMakesThem(t *testing.T) {
	for seed := range uint64(5) {
		code, err := manyBranches(seed).emit(stream.Options{})
		text, textErr := manyBranches(seed).emit(stream.Options{Text: true})
		path := filepath.Join(t.TempDir(), "f.s")
		if err := errors.Join(err, textErr, os.WriteFile(path, text.Code, 0o600)); err != nil {
			t.Fatal(err)
		}
		testenv.Run(t, "as", path, "-o", path+".o")
		file, err := elf.Open(path + ".o")
		if err != nil {
			t.Fatal(err)
		}
		want, err := file.Section(".text").Data()
		if err := errors.Join(err, file.Close()); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(code.Code, want) {
			t.Errorf("seed %d: %d bytes differ from the assembler's %d", seed, len(code.Code), len(want))
		}
	}
}
