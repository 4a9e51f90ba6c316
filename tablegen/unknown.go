package tablegen

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// defaultFor returns the name to try in place of one that is not defined.
func (p *parser) defaultFor(name *symbol) *symbol {
	if other := p.records.symbols[p.opts.DefaultPrefix+name.name]; other != nil {
		return other
	}
	return name
}

// suggest returns the end of a message about an unknown name: the nearest one that would do, if any is near.
func (p *parser) suggest(unknown *symbol, suits func(*symbol) bool) string {
	const longest = 64
	wanted := unknown.name
	if len(wanted) < 3 || len(wanted) > longest {
		return ""
	}
	best, least := "", (len(wanted)+2)/3+1
	for name, sym := range p.records.symbols {
		if name = strings.TrimPrefix(name, p.opts.DefaultPrefix); len(name) > longest || !suits(sym) {
			continue
		}
		distance := levenshtein.ComputeDistance(wanted, name)
		if strings.EqualFold(wanted, name) {
			distance = 0
		} else if len(wanted) > 4 && strings.Contains(name, wanted) { // as "splat" is in "splat_vector"
			distance = min(distance, 2)
		}
		if distance < least || distance == least && name < best {
			best, least = name, distance
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean '" + best + "'?"
}
