package relax

import "testing"

// twoOrFive has branches of two bytes that reach 127 past their ends, and of five.
var twoOrFive = &ISA{Forms: []Form{{ShortSize: 2, LongSize: 5, Least: -126, Most: 129}}}

// In a chain where each branch pushes the one before out of reach, relaxation gives up being exact.
func TestChainOfBranchesStillReaches(t *testing.T) {
	const branches, between = 2 * ExactRounds, 124
	var c Code
	c.Reset(twoOrFive, branches)
	for i := range Label(branches) {
		if c.AddBranch(Branch{}, i); i > 0 {
			c.Define(i - 1)
		}
		c.Bytes = append(c.Bytes, make([]byte, between)...)
	}
	c.Bytes = append(c.Bytes, make([]byte, 100)...)
	c.Define(branches - 1)
	if c.Relax(); c.Size() != branches*(5+between)+100 {
		t.Errorf("the code has %d bytes, so some branch stayed short", c.Size())
	}
}

func TestBranchIsShortExactlyWhenItReaches(t *testing.T) {
	for _, test := range []struct{ before, after, size int64 }{{126, -1, 2}, {127, -1, 5}, {-1, 127, 2}, {-1, 128, 5}} {
		var c Code
		c.Reset(twoOrFive, 1)
		c.Define(0)
		c.Bytes = append(c.Bytes, make([]byte, max(test.before, 0))...)
		branch := c.AddBranch(Branch{}, 0)
		if test.after >= 0 {
			c.Bytes = append(c.Bytes, make([]byte, test.after)...)
			c.Define(0)
		}
		c.Relax()
		if _, size := c.Gap(branch); size != test.size {
			t.Errorf("%+v: the branch has %d bytes", test, size)
		}
	}
}
