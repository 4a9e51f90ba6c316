package builtins

import (
	"fmt"
	"regexp"
	"strings"
)

// WithWideValuesByAddress changes a module from Source to suit a system whose library takes and returns an i128 as it
// does a vector. Each such routine is renamed, and a wrapper takes its place.
func WithWideValuesByAddress(text string) string {
	const vector = "<2 x i64>"
	var wrappers strings.Builder
	for _, header := range regexp.MustCompile(`define weak (\w+) @(\w+)\((.*)\)`).FindAllStringSubmatch(text, -1) {
		result, name, params := header[1], header[2], header[3]
		if !strings.Contains(header[0], "i128") {
			continue
		}
		text = strings.ReplaceAll(text, "@"+name+"(", "@lathe."+name+"(")
		passed := strings.NewReplacer("i128", vector, "%", "%passed.")
		fmt.Fprintf(&wrappers, "define weak %s @%s(%s) nounwind {\n", passed.Replace(result), name, passed.Replace(params))
		for param := range strings.SplitSeq(params, ", ") {
			typ, value, _ := strings.Cut(param, " ")
			fmt.Fprintf(&wrappers, "%s = bitcast %s to %s\n", value, passed.Replace(param), typ)
		}
		fmt.Fprintf(&wrappers, "%%result = call %[1]s @lathe.%[2]s(%[3]s)\n%%returned = bitcast %[1]s %%result to %[4]s\nret %[4]s %%returned\n}\n",
			result, name, params, passed.Replace(result))
	}
	return text + wrappers.String()
}
