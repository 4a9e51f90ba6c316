package backend

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/ptx/isa"
	"github.com/lathe-ir/lathe/ir"
)

// launchBound pairs a directive with its name in attributes and annotations.
type launchBound struct {
	directive, name string
	// axisPrefix, with x, y or z, names the annotation for one dimension.
	axisPrefix    string
	needsClusters bool
}

var (
	blockSize    = launchBound{".reqntid", "reqntid", "reqntid", false}
	clusterSize  = launchBound{".reqnctapercluster", "cluster_dim", "cluster_dim_", true}
	launchBounds = [...]launchBound{
		{".maxntid", "maxntid", "maxntid", false}, blockSize, {".minnctapersm", "minctasm", "", false},
		{".maxnreg", "maxnreg", "", false}, clusterSize, {".maxclusterrank", "maxclusterrank", "", true},
	}
)

// valueOf returns the numbers that a kernel gives a bound, or "".
func (c *compilation) valueOf(fn *ir.Function, bound launchBound) string {
	if value, _ := fn.Attributes.Fn().Lookup("nvvm." + bound.name); value != "" {
		return value
	}
	annotated := c.annotations[&fn.Global].numbers
	if n := annotated[bound.name]; n != 0 {
		return strconv.FormatInt(n, 10)
	}
	size, stated := [3]int64{1, 1, 1}, false
	for i, axis := range [...]string{"x", "y", "z"} {
		if n, ok := annotated[bound.axisPrefix+axis]; ok && (n != 0 || bound == clusterSize) {
			size[i], stated = n, true
		}
	}
	if !stated {
		return ""
	}
	return fmt.Sprintf("%d,%d,%d", size[0], size[1], size[2])
}

// addDirectives adds what a kernel says of how it is launched.
func (c *compilation) addDirectives(out *definition, fn *ir.Function) error {
	if !c.signature(fn).Kernel {
		return nil
	}
	_, blocksAreClusters := fn.Attributes.Fn().Lookup("nvvm.blocksareclusters")
	for _, bound := range launchBounds {
		value := c.valueOf(fn, bound)
		switch {
		case value == "" && blocksAreClusters && (bound == blockSize || bound == clusterSize):
			return fn.Errorf("the attribute nvvm.blocksareclusters needs nvvm.%s", bound.name)
		case value == "":
			continue
		case strings.Trim(value, "0123456789, ") != "":
			return fn.Errorf("the attribute nvvm.%s must be numbers, and is %q", bound.name, value)
		case bound.needsClusters && !c.processor.selectable.Has(isa.FeatureSM90):
			return fn.Errorf("clusters need sm_90 or later")
		case bound == clusterSize && !blocksAreClusters:
			out.text = append(out.text, "\n.explicitcluster"...)
		}
		// A cluster's size of zero leaves it to the launch.
		if first, _, _ := strings.Cut(value, ","); bound != clusterSize || strings.Trim(first, "0 ") != "" {
			out.text = fmt.Appendf(out.text, "\n%s %s", bound.directive, value)
		}
	}
	if blocksAreClusters {
		out.text, out.needs = append(out.text, "\n.blocksareclusters"...), out.needs.With(isa.FeaturePTX90)
	}
	return nil
}
