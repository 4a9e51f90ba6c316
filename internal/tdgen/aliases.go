package tdgen

import (
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/support/pooled"
	"github.com/lathe-ir/lathe/mc"
)

// readAliases adds the other ways to write instructions.
func (b *builder) readAliases() {
	replacements := []string{"$$", "$"}
	for i := range byte(mc.MaxOperands) {
		replacements = append(replacements, "$"+strconv.Itoa(int(i)), string([]byte{mc.OperandMark + i}))
	}
	marker := strings.NewReplacer(replacements...)
	for _, r := range b.derived("InstAlias") {
		var alias pooled.Alias
		for dialect := range alias.From {
			from, fromBalanced := chooseDialect(r.Text("From"), dialect)
			to, toBalanced := chooseDialect(r.Text("To"), dialect)
			from, to = marker.Replace(from), marker.Replace(to)
			if !fromBalanced || !toBalanced || !namesAll(from, to) {
				r.Errorf("has a { with no }, or uses an operand that its first string lacks").
					Notef(`write it as in InstAlias<"clr\t$0", "xor\t$0, $0">`)
				break
			}
			alias.From[dialect], alias.To[dialect] = b.internText(from), b.internText(to)
		}
		b.set.Aliases = append(b.set.Aliases, alias)
	}
}

func namesAll(from, to string) bool {
	for _, c := range []byte(to) {
		if c >= mc.OperandMark && (c >= mc.OperandMark+mc.MaxOperands || strings.IndexByte(from, c) < 0) {
			return false
		}
	}
	return true
}
