package placing

import (
	"errors"
	"fmt"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/ir"
)

// checkGlobal refuses what would change the object and is not implemented.
func (pl *Placer) checkGlobal(g *ir.Global) error {
	if !linkage.Defines(g) {
		return nil
	}
	switch twin := pl.twin(g); {
	case twin != nil && linkage.Defines(twin):
		return fmt.Errorf("@%s defines the same symbol", ir.QuoteName(twin.Name()))
	case g.Partition != "":
		return errors.New("partitions are not supported")
	}
	return pl.Format.Check(g)
}
