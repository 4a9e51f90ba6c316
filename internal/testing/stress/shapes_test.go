package stress

import (
	"bytes"
	"fmt"
	"strings"
)

// A shape is a family of modules that grow in one way.
type shape struct {
	name string
	// size is ten times or more what real programs reach.
	size  int
	write func(s *source, n int)
}

func (sh shape) module(n int) []byte {
	var s source
	sh.write(&s, n)
	return s.Bytes()
}

type source struct{ bytes.Buffer }

// line writes a line in which # stands for i and ^ for i+1.
func (s *source) line(text string, i int) {
	s.WriteString(strings.ReplaceAll(strings.ReplaceAll(text, "#", fmt.Sprint(i)), "^", fmt.Sprint(i+1)))
	s.WriteByte('\n')
}

// repeating makes a module of parts: those at odd places are written n times, and the rest once, with n for #.
func repeating(parts ...string) func(*source, int) {
	return func(s *source, n int) {
		for place, part := range parts {
			if place%2 == 0 {
				s.line(part, n)
				continue
			}
			for i := range n {
				s.line(part, i)
			}
		}
	}
}

const (
	start = "declare void @g(i64)\ndeclare void @llvm.lifetime.start.p0(ptr)\ndeclare void @llvm.lifetime.end.p0(ptr)\n" +
		"define i64 @f(i64 %x0, i64 %y, ptr %p0, i1 %c) {\nentry:"
	finish = "ret i64 %x#\n}"
)

// chain makes a function in which each step works %x^ out from %x#.
func chain(step string) func(*source, int) { return repeating(start, step, finish) }

// blocks is like chain, for steps that start at b# and go on to b^.
func blocks(step string) func(*source, int) {
	return repeating(start+" br label %b0", step, "b#: "+finish)
}

// fan makes a switch with a case and a block for each number, and a phi of what they bring.
func fan(oneCase, block, incoming string) func(*source, int) {
	return repeating(start+" switch i64 %x0, label %end [", oneCase, "]", block, "end: %x# = phi i64 [%y, %entry]", incoming, finish)
}

// crowd loads n values, and sums them after the steps between.
func crowd(between string) func(*source, int) {
	return repeating(start+" br label %b0\nb0:", "%v# = load volatile i64, ptr %p0", "", between, "", "%x^ = add i64 %x#, %v#", finish)
}

func shapes() []shape {
	return []shape{
		{"functions", 100_000, repeating("", "define i64 @f#(i64 %x) { %y = call i64 @f^(i64 %x) ret i64 %y }", "declare i64 @f#(i64)")},
		{"comdats", 100_000, repeating("", "$f# = comdat any\ndefine linkonce_odr i64 @f#() comdat { ret i64 # }")},
		{"variables", 100_000, repeating("", "@v# = global ptr @v^", "@v# = external global ptr")},
		{"aliases", 900, repeating("", "@v# = alias i8, ptr @v^", "@v# = global i8 0")},
		{"one-block", 500_000, chain("%m# = mul i64 %x#, %y\n%x^ = xor i64 %m#, #")},
		{"memory", 250_000, chain("%p^ = getelementptr i64, ptr %p0, i64 #\n%v# = load i64, ptr %p^\n%x^ = add i64 %v#, %x#\nstore i64 %x^, ptr %p0")},
		{"calls", 100_000, chain("%x^ = call i64 @f(i64 %x#, i64 #, ptr %p0, i1 %c)")},
		{"constants", 100_000, chain("%d# = sitofp i64 %x# to double\n%m# = fmul double %d#, #.5\n%x^ = fptosi double %m# to i64")},
		{"symbols", 100_000, repeating("", "@v# = external global i64", start, "%v# = load i64, ptr @v#\n%x^ = add i64 %x#, %v#", finish)},
		{"casts", 200_000, chain("%t# = trunc i64 %x# to i32\n%x^ = zext i32 %t# to i64")},
		{"pointer-casts", 200_000, chain("%p^ = inttoptr i64 %x# to ptr\n%x^ = ptrtoint ptr %p^ to i64")},
		{"odd-casts", 100_000, chain("%t# = trunc i64 %x# to i13\n%u# = add i13 %t#, 1\n%x^ = sext i13 %u# to i64")},
		{"masks", 200_000, chain("%t# = and i64 %x#, 4294967295\n%x^ = or i64 %t#, 1")},
		{"wide", 100_000, repeating(start+" %w0 = zext i64 %x0 to i128", "%w^ = add i128 %w#, %w0", "%x# = trunc i128 %w# to i64\n"+finish)},
		{"geps", 200_000, repeating(start, "%p^ = getelementptr i8, ptr %p#, i64 1\nstore i8 0, ptr %p^", "ret i64 0 }")},
		{"nots", 200_000, repeating(start+" %c0 = icmp eq i64 %x0, %y", "%c^ = xor i1 %c#, true", "%x# = select i1 %c#, i64 %x0, i64 %y\n"+finish)},
		{"ands", 100_000, repeating(start+" %c0 = icmp eq i64 %x0, %y", "%t# = icmp ne i64 %y, #\n%c^ = and i1 %c#, %t#", "br i1 %c#, label %a, label %b\na: ret i64 1\nb: ret i64 2 }")},
		{"selects", 200_000, chain("%x^ = select i1 %c, i64 %x#, i64 #")},
		{"x87", 100_000, repeating("define x86_fp80 @f(x86_fp80 %x0) {", "%x^ = fadd x86_fp80 %x#, %x0", "ret x86_fp80 %x# }")},
		{"lanes", 100_000, repeating("define <8 x i32> @f(<8 x i32> %x0, i32 %y) {", "%i# = insertelement <8 x i32> %x#, i32 %y, i32 3\n%x^ = shufflevector <8 x i32> %i#, <8 x i32> %x0, <8 x i32> <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8>", "ret <8 x i32> %x# }")},
		{"members", 100_000, repeating("define {i64, i64} @f({i64, i64} %x0, i64 %y) {", "%x^ = insertvalue {i64, i64} %x#, i64 %y, 1", "ret {i64, i64} %x# }")},
		{"allocas", 100_000, repeating(start, "%a# = alloca i64", "", "call void @llvm.lifetime.start.p0(ptr %a#)\ncall void @g(ptr %a#)\ncall void @llvm.lifetime.end.p0(ptr %a#)", "ret i64 0 }")},
		{"live-allocas", 100_000, repeating(start, "%a# = alloca i64", "", "call void @llvm.lifetime.start.p0(ptr %a#)\ncall void @g(ptr %a#)", "", "call void @llvm.lifetime.end.p0(ptr %a#)", "ret i64 0 }")},
		{"promotion", 30_000, repeating(start, "%a# = alloca i64", "br label %b0", "b#: store i64 %x#, ptr %a#\nbr i1 %c, label %t#, label %j#\nt#: store i64 %y, ptr %a#\nbr label %j#\nj#: %x^ = load i64, ptr %a#\nbr label %b^", "b#: "+finish)},
		{"jumps", 100_000, blocks("b#: br label %j#\nj#: %x^ = phi i64 [%x#, %b#]\nbr label %b^")},
		{"diamonds", 100_000, blocks("b#: %t# = icmp ult i64 %x#, %y\nbr i1 %t#, label %l#, label %j#\nl#: %m# = mul i64 %x#, %y\n%n# = add i64 %m#, #\nstore i64 %n#, ptr %p0\nbr label %j#\nj#: %k# = phi i64 [%x#, %b#], [%n#, %l#]\n%x^ = xor i64 %k#, %y\nbr label %b^")},
		{"exits", 100_000, repeating(start+" br label %b0", "b#: %x^ = add i64 %x#, %y\n%t# = icmp eq i64 %x^, 7\nbr i1 %t#, label %end, label %b^", "b#: br label %end\nend: %r = phi i64 [0, %b#]", ", [%x^, %b#]", "ret i64 %r }")},
		{"tails", 100_000, blocks("b#: %x^ = add i64 %x#, %y\n%t# = icmp eq i64 %x^, 7\nbr i1 %t#, label %e#, label %b^\ne#: call void @g(i64 #)\ncall void @g(i64 %y)\nunreachable")},
		{"ladder", 100_000, repeating(start+" br label %b0", "b#: call void @g(i64 #)\nbr i1 %c, label %b^, label %u#\nu^: call void @g(i64 %y)\nbr label %u#", "b#: br label %u#\nu0: ret i64 0 }")},
		{"loops", 30_000, repeating(start+" br label %b0", "b#: br label %l#\nl#: %i# = phi i64 [0, %b#], [%n#, %l#]\n%q# = getelementptr [3 x i64], ptr %p0, i64 %i#\nstore i64 %y, ptr %q#\n%n# = add i64 %i#, 1\n%t# = icmp ult i64 %n#, %y\nbr i1 %t#, label %l#, label %b^", "b#: ret i64 0 }")},
		{"summing-loops", 10_000, repeating(start+" %v = alloca i64\nbr label %b0", "b#: br label %l#\nl#: %i# = phi i64 [0, %b#], [%n#, %m#]\n%s# = phi i64 [%x#, %b#], [%x^, %m#]\n%c# = icmp ult i64 %i#, %x0\nbr i1 %c#, label %m#, label %trap\nm#: %q# = getelementptr i64, ptr %p0, i64 %i#\n%v# = load i64, ptr %q#\n%x^ = add i64 %s#, %v#\n%n# = add i64 %i#, 1\n%t# = icmp ult i64 %n#, %y\nbr i1 %t#, label %l#, label %b^", "b#: store i64 %x#, ptr %v\n%r = load i64, ptr %v\nret i64 %r\ntrap: call void @g(i64 0)\nunreachable }")},
		{"nest", 10_000, repeating(start+" br label %b0", "b#: br label %l#\nl#: %i# = phi i64 [0, %b#], [%n#, %u^]\nbr label %b^\nu^: %n# = add i64 %i#, 1\n%t# = icmp ult i64 %n#, %y\nbr i1 %t#, label %l#, label %u#", "b#: call void @g(i64 %y)\nbr label %u#\nu0: ret i64 0 }")},
		{"latches", 100_000, repeating(start+" br label %b0", "b#: %v# = load volatile i1, ptr %p0\nbr i1 %v#, label %b0, label %b^", "b#: ret i64 %y }")},
		{"irreducible", 100_000, repeating(start+" switch i64 %x0, label %b0 [", "i64 #, label %b^", "]", "b#: call void @g(i64 %y)\nbr label %b^", "b#: br i1 %c, label %b0, label %end\nend: ret i64 0 }")},
		{"dense-switch", 100_000, fan("i64 #, label %b#", "b#: call void @g(i64 #)\nbr label %end", ", [#, %b#]")},
		{"sparse-switch", 100_000, fan("i64 #000, label %b#", "b#: br label %end", ", [#, %b#]")},
		{"shared-switch", 100_000, fan("i64 #000, label %end", "", ", [%y, %entry]")},
		{"dispatch", 10_000, repeating("@t = constant {ptr", ", ptr", "} {ptr null", ", ptr blockaddress(@f, %b#)", "}\n"+start+" br label %d", "b#: call void @g(i64 #)\nbr label %d", "d: %a = load volatile ptr, ptr %p0\nindirectbr ptr %a, [label %b0", ", label %b#", "] }")},
		{"invokes", 100_000, repeating("declare void @g(i64)\ndefine void @f() personality ptr @g {\nbr label %b0", "b#: invoke void @g(i64 #) to label %b^ unwind label %pad", "b#: ret void\npad: %e = landingpad {ptr, i32} cleanup\nresume {ptr, i32} %e }")},
		{"live", 10_000, crowd("")},
		{"live-calls", 10_000, crowd("call void @g(i64 %v#)")},
		{"live-blocks", 10_000, crowd("br i1 %c, label %t#, label %b^\nt#: call void @g(i64 %v#)\nbr label %b^\nb^:")},
		{"live-phis", 10_000, repeating(start+" br label %l\nl:", "%v# = phi i64 [#, %entry], [%v^, %l]", "%v# = add i64 %v0, 1\nbr i1 %c, label %l, label %end\nend: ret i64 %v# }")},
		{"arguments", 100_000, repeating("define i64 @f(i64 %x0", ", i64 %a#", ") {\n%r = call i64 @f(i64 0", ", i64 %a#", ") ret i64 %r }")},
		{"fields", 100_000, repeating("%t = type {i8", ", i64", "}\n"+start, "%p^ = getelementptr %t, ptr %p0, i64 0, i32 ^\nstore i64 %y, ptr %p^", "ret i64 0 }")},
		{"types", 100_000, repeating("", "%t# = type {i8, [# x i8]}\n@v# = external global %t#")},
		{"metadata", 100_000, repeating(start+" ret i64 0, !note !0 }", "!# = !{!^}", "!# = !{}")},
		{"streams", 30_000, repeating(start+" br label %l\nl: %i = phi i64 [0, %entry], [%n, %l]", "%b# = getelementptr i8, ptr %p0, i64 #\n%q# = getelementptr [^ x i64], ptr %b#, i64 %i\nstore i64 %y, ptr %q#", "%n = add i64 %i, 1\nbr i1 %c, label %l, label %end\nend: ret i64 0 }")},
		{"hoisting", 30_000, repeating(start+" br label %l\nl:", "%v# = load double, ptr %p0\n%m# = fmul double %v#, #.5\nstore double %m#, ptr %p0", "br i1 %c, label %l, label %end\nend: ret i64 0 }")},
		{"lifetimes", 30_000, repeating(start, "%a# = alloca i64", "br label %b0", "b#: call void @llvm.lifetime.start.p0(ptr %a#)\ncall void @g(ptr %a#)\nbr i1 %c, label %b^, label %u^\nu^: call void @llvm.lifetime.end.p0(ptr %a#)\nbr label %u#", "b#: br label %u#\nu0: ret i64 0 }")},
		{"variables-in-blocks", 10_000, repeating(start, "%a# = alloca i64\nstore i64 %y, ptr %a#", "br label %b0", "b#: br i1 %c, label %t#, label %b^\nt#: store i64 #, ptr %a#\nbr label %b^", "b#:", "%v# = load i64, ptr %a#\n%x^ = add i64 %x#, %v#", finish)},
		{"deep-calls", 100_000, repeating("declare i64 @f0(i64)", "define internal i64 @f^(i64 %x) { %y = call i64 @f#(i64 %x)\n%z = mul i64 %y, %x\nret i64 %z }", "@last = global ptr @f#")},
		{"wide-calls", 50_000, repeating("", "define internal i64 @h#(i64 %x, i1 %c) { br i1 %c, label %a, label %b\na: call void @g(i64 #)\nbr label %b\nb: ret i64 %x }", start, "%x^ = call i64 @h#(i64 %x#, i1 %c)", finish)},
		{"doubling-calls", 20_000, repeating("declare i64 @f0(i64)", "define internal i64 @f^(i64 %x) { %y = call i64 @f#(i64 %x)\n%z = call i64 @f#(i64 %y)\nret i64 %z }", "@last = global ptr @f#")},
		{"pads", 30_000, repeating("declare void @g(i64)\ndefine void @f() personality ptr @g {\nbr label %b0", "b#: invoke void @g(i64 #) to label %b^ unwind label %p#\np#: %e# = landingpad {ptr, i32} catch ptr @t#\nresume {ptr, i32} %e#", "b#: ret void }", "@t# = external constant ptr")},
		{"computed-gotos", 1_000, func(s *source, n int) {
			var targets source
			repeating("", ", label %b#")(&targets, n)
			repeating("@t = constant {ptr", ", ptr", "} {ptr null", ", ptr blockaddress(@f, %b#)", "}\n"+start+" br label %b0",
				"b#: %a# = load volatile ptr, ptr %p0\nindirectbr ptr %a#, [label %b0"+strings.ReplaceAll(targets.String(), "\n", "")+"]", "}")(s, n)
		}},
		{"wide-phis", 30_000, repeating(start+" %w = zext i64 %y to i128\nswitch i64 %x0, label %end [", "i64 #, label %b#", "]", "b#: br label %end", "end: %r = phi i128 [%w, %entry]", ", [#, %b#]", "%x# = trunc i128 %r to i64\n"+finish)},
		{"split-edges-sqrt", 100_000, repeating("declare double @sqrt(double)\n"+start+" %d = sitofp i64 %y to double\nswitch i64 %x0, label %end [", "i64 #, label %b#", "]", "b#: %s# = call double @sqrt(double %d)\nbr label %end", "end: %r = phi double [%d, %entry]", ", [%s#, %b#]", "%x# = fptosi double %r to i64\n"+finish)},
		{"split-edges-atomic", 100_000, fan("i64 #, label %b#", "b#: %a# = atomicrmw fadd ptr %p0, float 1.0 seq_cst\nbr label %end", ", [#, %b#]")},
		{"split-edges-invoke", 100_000, repeating("declare i128 @g()\ndefine i128 @f(i64 %x) personality ptr @g {\nentry: switch i64 %x, label %end [", "i64 #, label %b#", "]", "b#: %w# = invoke i128 @g() to label %end unwind label %pad", "pad: %e = landingpad {ptr, i32} cleanup\nret i128 0\nend: %r = phi i128 [0, %entry]", ", [%w#, %b#]", "ret i128 %r }")},
		{"reductions", 100_000, repeating("define i32 @f(<4 x i32> %a, <4 x i32> %b, i32 %x0) {\n%v = add <4 x i32> %a, %b", "%r# = call i32 @llvm.vector.reduce.add(<4 x i32> %v)\n%x^ = xor i32 %x#, %r#", "ret i32 %x# }")},
		{"float-phis", 100_000, repeating("define double @f(double %x0, double %y, i1 %c) {\nbr label %b0", "b#: br i1 %c, label %t#, label %j#\nt#: %s# = fadd double %x#, %y\nbr label %j#\nj#: %x^ = phi double [%x#, %b#], [%s#, %t#]\nbr label %b^", "b#: ret double %x# }")},
		{"float-phis-in-loop", 100_000, repeating("define double @f(double %y, i1 %c) {\nentry: br label %loop\nloop:", "%p# = phi double [%y, %entry], [%x^, %loop]", "%x0 = fadd fast double %y, %y", "%x^ = fadd fast double %x#, %p#", "br i1 %c, label %loop, label %end\nend: ret double %x# }")},
		{"expansions", 30_000, chain("%x^ = atomicrmw nand ptr %p0, i64 %x# seq_cst")},
		{"masked-stores", 20_000, repeating("define void @f(<2 x i8> %x, <2 x i1> %m, ptr %p) {", "call void @llvm.masked.store(<2 x i8> %x, ptr %p, <2 x i1> %m)", "ret void }")},
		{"folded-branches", 100_000, repeating(start+" br label %b0", "b#: br i1 false, label %end, label %b^", "b#: br label %end\nend: %r = phi i64 [0, %b#]", ", [#, %b#]", "ret i64 %r }")},
		{"returns", 100_000, blocks("b#: %x^ = add i64 %x#, %y\nbr i1 %c, label %r#, label %b^\nr#: %t# = tail call i64 @f(i64 %x^, i64 #, ptr %p0, i1 %c)\nret i64 %t#")},
		{"assembly", 100_000, chain(`%x^ = call i64 asm "addq $$#, $0", "=r,0"(i64 %x#)`)},
		{"extensions", 100_000, repeating(start+" switch i64 %x0, label %end [", "i64 #, label %b#", "]", "b#: br label %end", "end: %r = phi i32 [0, %entry]", ", [7, %b#]", "", "%z# = zext i32 %r to i64\n%x^ = xor i64 %x#, %z#", finish)},
		{"tail-calls-and-allocas", 20_000, repeating(start, "%a# = alloca i64\nstore volatile i64 0, ptr %a#", "br label %b0",
			"b#: %v# = load volatile i1, ptr %p0\nbr i1 %v#, label %r#, label %b^\nr#: %t# = call i64 @e#(ptr %p0)\nret i64 %t#", "b#: ret i64 0 }", "declare i64 @e#(ptr)")},
		{"threads", 10_000, repeating(start+" br label %b0", "b#: %v# = load volatile i1, ptr %p0\nbr i1 %v#, label %t#, label %j#\nt#: call void @g(i64 #)\nbr label %j#\n"+
			"j#: %k# = phi i1 [true, %t#], [false, %b#]\n%w# = load volatile i64, ptr %p0\nbr i1 %k#, label %u#, label %b^\nu#: call void @g(i64 %y)\nbr label %b^",
			"b#:", "%x^ = add i64 %x#, %w#", finish)},
		{"loops-with-scopes", 10_000, repeating("define internal void @s(ptr noalias %t, ptr noalias %a, i64 %n) alwaysinline {\ne: br label %l\nl: %i = phi i64 [0, %e], [%j, %l]\n"+
			"%q = getelementptr i64, ptr %a, i64 %i\n%v = load i64, ptr %q\n%o = load i64, ptr %t\n%m = sdiv i64 %o, %v\nstore i64 %m, ptr %t\n"+
			"%j = add i64 %i, 1\n%c = icmp ult i64 %j, %n\nbr i1 %c, label %l, label %x\nx: ret void }\n"+start,
			"%p^ = load volatile ptr, ptr %p0\ncall void @s(ptr %p^, ptr %p0, i64 %y)", "ret i64 0 }")},
		{"unreachable-cases", 100_000, repeating(start+" switch i64 %x0, label %end [", "i64 #, label %b#", "]", "b#: unreachable", "end: ret i64 0 }")},
		{"accumulators", 30_000, repeating(start+" br label %l\nl: %i = phi i64 [0, %entry], [%n, %l]", "%s# = phi i32 [#, %entry], [%t#, %l]", "",
			"%q# = getelementptr i32, ptr %p0, i64 #\n%v# = load i32, ptr %q#\n%t# = add i32 %s#, %v#",
			"call void @g(i64 %i)\n%n = add i64 %i, 1\n%d = icmp ult i64 %n, %y\nbr i1 %d, label %l, label %end\nend:", "store volatile i32 %t#, ptr %p0", "ret i64 0 }")},
		{"string", 100 << 20, func(s *source, n int) { s.line(`@s = constant [# x i8] c"`+strings.Repeat("a", n)+`"`, n) }},
		{"array", 12 << 20, func(s *source, n int) { s.line("@s = constant [^ x i64] [i64 0"+strings.Repeat(", i64 77", n)+"]", n) }},
		{"zeros", 1 << 30, repeating("@z = global [# x i64] zeroinitializer")},
		{"mostly-zeros", 1 << 27, repeating("@z = global {i64, [# x i64]} {i64 1, [# x i64] zeroinitializer}")},
		{"constant-zeros", 1 << 29, repeating("@z = constant [# x i64] zeroinitializer")},
	}
}
