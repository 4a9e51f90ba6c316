package cuda

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

// parameter is what PTX says of one of a kernel's parameters.
type parameter struct {
	size int
	kind parameterKind
}

type parameterKind uint8

const (
	// bitsKind takes anything of its size.
	bitsKind parameterKind = iota
	// integerKind, at 64 bits, also takes a pointer: not every compiler marks those.
	integerKind
	floatKind
	pointerKind
)

func (p parameter) String() string {
	switch p.kind {
	case integerKind:
		return fmt.Sprintf("an integer of %d bits", 8*p.size)
	case floatKind:
		return fmt.Sprintf("a float of %d bits", 8*p.size)
	case pointerKind:
		return "a pointer"
	}
	return fmt.Sprintf("a value of %d bytes", p.size)
}

// parseEntries finds each kernel's parameters. It leaves it to the driver to refuse what is not PTX.
func parseEntries(ptx []byte) map[string][]parameter {
	var (
		comment = regexp.MustCompile(`"[^"\n]*"|//[^\n]*|(?s:/\*.*?\*/)`)
		entry   = regexp.MustCompile(`\.entry\s+([\w$%]+)\s*(?:\(([^)]*)\))?`)
		scalar  = regexp.MustCompile(`\.([busf])(8|16|32|64|128)\b`)
		array   = regexp.MustCompile(`\[\s*(\d+)\s*\]`)
	)
	entries := map[string][]parameter{}
	for _, match := range entry.FindAllStringSubmatch(comment.ReplaceAllString(string(ptx), " "), -1) {
		var parameters []parameter
		for text := range strings.SplitSeq(match[2], ",") {
			typ := scalar.FindStringSubmatch(text)
			if typ == nil {
				continue
			}
			bits, _ := strconv.Atoi(typ[2])
			p := parameter{size: bits / 8}
			switch length := array.FindStringSubmatch(text); {
			case length != nil:
				n, _ := strconv.Atoi(length[1])
				p.size *= n
			case strings.Contains(text, ".ptr"):
				p.kind = pointerKind
			case typ[1] == "f" && bits > 16:
				p.kind = floatKind
			case typ[1] == "u" || typ[1] == "s":
				p.kind = integerKind
			}
			parameters = append(parameters, p)
		}
		entries[match[1]] = parameters
	}
	return entries
}

// check reports an argument that does not suit the parameter.
func (p parameter) check(arg any) error {
	var suits bool
	if _, isBuffer := arg.(pointer); isBuffer || arg == nil {
		suits = p.size == 8 && p.kind != floatKind
	} else if t := reflect.TypeOf(arg); isPlain(t) && int(t.Size()) == p.size {
		isFloat := t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64
		suits = p.kind == bitsKind || p.kind == floatKind && isFloat || p.kind == integerKind && t.Kind() <= reflect.Uintptr
	}
	if !suits {
		return fmt.Errorf("the kernel takes %s, and was given %T", p, arg)
	}
	return nil
}
