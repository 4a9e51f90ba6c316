package systems

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

var namedTypes = []string{
	"i1 zeroext", "i8 signext", "i8 zeroext", "i16 signext", "i16", "i32", "i32", "i64", "i64", "ptr", "i128", "half", "float", "float",
	"double", "double", "fp128", "<4 x i32>", "<2 x double>", "[2 x i64]", "[3 x float]", "[2 x double]", "{i8, i64}",
}

// value is a constant of a type, and the attribute that it is passed with.
type value struct{ typ, attribute, text string }

func randomValue(random *rand.Rand, written string) value {
	v := value{typ: written}
	if strings.HasSuffix(written, "ext") {
		v.typ, v.attribute, _ = strings.Cut(written, " ")
	}
	var members []string
	if inner := strings.Trim(v.typ, "<>[]{}"); v.typ[0] == '{' {
		members = strings.Split(inner, ", ")
	} else if count, member, ok := strings.Cut(inner, " x "); ok {
		members = strings.Fields(strings.Repeat(member+" ", int(count[0]-'0')))
	}
	for i, member := range members {
		members[i] += " " + randomValue(random, member).text
	}
	switch n := random.IntN(250) - 125; {
	case members != nil:
		v.text = v.typ[:1] + strings.Join(members, ", ") + v.typ[len(v.typ)-1:]
	case v.typ == "i1":
		v.text = fmt.Sprint(n > 0)
	case v.typ == "ptr":
		v.text = fmt.Sprintf("inttoptr (i64 %d to ptr)", n)
	case v.typ == "fp128":
		v.text = fmt.Sprintf("0xL%016X3FFF%012X", random.Uint64(), n+125)
	case v.typ[0] == 'i':
		v.text = fmt.Sprint(n)
	default:
		v.text = fmt.Sprintf("%d.5", n)
	}
	return v
}

// check writes code that reports a call unless %name is the value. An extended value is compared as an i32.
func (v value) check(out *strings.Builder, call int, name string) {
	if v.attribute != "" {
		extend := v.attribute[:1] + "ext"
		fmt.Fprintf(out, "%%%[1]s.wide = %[2]s %[3]s %%%[1]s to i32\n%%%[1]s.want = %[2]s %[3]s %[4]s to i32\n", name, extend, v.typ, v.text)
		v, name = value{typ: "i32", text: "%" + name + ".want"}, name+".wide"
	}
	fmt.Fprintf(out, "call void @clear()\nstore %[1]s %%%[2]s, ptr @got\nstore %[1]s %[3]s, ptr @want\ncall void @compare(i32 %[4]d)\n", v.typ, name, v.text, call)
}

const checking = `
@got = global [32 x i8] zeroinitializer, align 16
@want = global [32 x i8] zeroinitializer, align 16
@format = private constant [4 x i8] c"%d\0A\00"
@done = private constant [5 x i8] c"done\00"
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare i32 @memcmp(ptr, ptr, i64)
define void @clear() noinline {
  store [32 x i8] zeroinitializer, ptr @got
  store [32 x i8] zeroinitializer, ptr @want
  ret void
}
define void @compare(i32 %call) noinline {
  %order = call i32 @memcmp(ptr @got, ptr @want, i64 32)
  %same = icmp eq i32 %order, 0
  br i1 %same, label %right, label %wrong
wrong:
  call i32 (ptr, ...) @printf(ptr @format, i32 %call)
  br label %right
right:
  ret void
}
`

// randomCalls returns a module whose main makes calls with random signatures, and one that defines the callees. The
// program prints the number of each call whose argument or result goes astray, and then "done".
func randomCalls(count int, unnamedTypes []string) (callers, callees string) {
	var declared, main, defined strings.Builder
	random := rand.New(rand.NewPCG(7, 11))
	pick := func(types []string) value { return randomValue(random, types[random.IntN(len(types))]) }
	for call := range count {
		var types, parameters, arguments []string
		var body strings.Builder
		for i := range 1 + random.IntN(22) {
			v := pick(namedTypes)
			types, parameters = append(types, v.typ), append(parameters, fmt.Sprintf("%s %s %%p%d", v.typ, v.attribute, i))
			arguments = append(arguments, v.typ+" "+v.attribute+" "+v.text)
			v.check(&body, call, fmt.Sprint("p", i))
		}
		if call%3 == 0 {
			types, parameters = append(types, "..."), append(parameters, "...")
			body.WriteString("%list = alloca ptr\ncall void @llvm.va_start(ptr %list)\n")
			for i := range random.IntN(8) {
				v := pick(unnamedTypes)
				arguments = append(arguments, v.typ+" "+v.text)
				fmt.Fprintf(&body, "%%u%d = va_arg ptr %%list, %s\n", i, v.typ)
				v.check(&body, call, fmt.Sprint("u", i))
			}
		}
		result := pick(namedTypes)
		header := fmt.Sprintf("%s %s @f%d(%s)", result.attribute, result.typ, call, strings.Join(parameters, ", "))
		fmt.Fprintf(&defined, "define %s {\n%sret %s %s\n}\n", header, &body, result.typ, result.text)
		fmt.Fprintf(&declared, "declare %s\n", header)
		fmt.Fprintf(&main, "%%r%d = call %s %s (%s) @f%[1]d(%[5]s)\n", call, result.attribute, result.typ, strings.Join(types, ", "), strings.Join(arguments, ", "))
		result.check(&main, call, fmt.Sprint("r", call))
	}
	callers = checking + declared.String() + "define i32 @main() {\n" + main.String() + "call i32 @puts(ptr @done)\nret i32 0\n}\n"
	return callers, "@got = external global i8\n@want = external global i8\ndeclare void @clear()\ndeclare void @compare(i32)\n" + defined.String()
}
