package upgrade

import (
	"strings"
	"testing"
)

func TestEachRuleHasItsFamilysPrefix(t *testing.T) {
	for i := range families {
		for name := range families[i].byName.Get() {
			if !strings.HasPrefix(name, families[i].prefix) {
				t.Errorf("%s is in the family of %s, where it would never be found", name, families[i].prefix)
			}
		}
	}
}
