//go:build linux && (amd64 || arm64)

package main

import (
	"strings"
	"testing"
)

func TestCalc(t *testing.T) {
	for _, test := range []struct{ expression, x, want string }{
		{"sqrt(x*x + 16) / 2", "3", "f(3) = 2.5\n"},
		{"-x - 2*3 + 10%4", "1", "f(1) = -5\n"},
		{"pow(2, x) + pow(x, 2) + floor(cos(0))", "10", "f(10) = 1125\n"},
		{"1/x", "0", "f(0) = +Inf\n"},
		{"1 + y", "0", "column 5: cannot compute y"},
		{"pow(x)", "0", "column 1: cannot compute pow(x)"},
		{"1 +", "0", "1:4: expected operand, found 'EOF'"},
	} {
		var got strings.Builder
		if err := run(t.Context(), &got, []string{test.expression, test.x}); err != nil {
			got.WriteString(err.Error())
		}
		if got.String() != test.want {
			t.Errorf("%s gives %q, want %q", test.expression, &got, test.want)
		}
	}
}
