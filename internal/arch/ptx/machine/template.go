package machine

import (
	"fmt"
	"strconv"
	"strings"
)

// UniqueNumber is the operand that ${:uid} names.
const UniqueNumber = -1

// ExpandTemplate appends the text of inline PTX that has count operands, each as operand spells it.
func ExpandTemplate(text []byte, template string, count int, operand func(text []byte, i int) []byte) ([]byte, error) {
	for {
		before, rest, found := strings.Cut(template, "$")
		if text = append(text, before...); !found {
			return text, nil
		}
		if rest != "" && strings.IndexByte("$(|)", rest[0]) >= 0 {
			text, template = append(text, "${|}"[strings.IndexByte("$(|)", rest[0])]), rest[1:]
			continue
		}
		template = strings.TrimLeft(rest, "0123456789")
		name := rest[:len(rest)-len(template)]
		if inside, braced := strings.CutPrefix(rest, "{"); braced {
			name, template, _ = strings.Cut(inside, "}")
		}
		i, err := strconv.Atoi(strings.TrimSuffix(name, ":r"))
		if name == ":uid" {
			i = UniqueNumber
		} else if err != nil || uint(i) >= uint(count) {
			return nil, fmt.Errorf("the inline PTX names the operand $%s, which it does not have", name)
		}
		text = operand(text, i)
	}
}
