package placing

import (
	"errors"
	"fmt"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/ir"
)

// checkGlobal refuses what would change the object and is not implemented.
func (m *Merger) checkGlobal(g *ir.Global) error {
	if !linkage.Defines(g) {
		return nil
	}
	switch twin := m.twin(g); {
	case twin != nil && linkage.Defines(twin):
		return fmt.Errorf("@%s defines the same symbol", ir.QuoteName(twin.Name()))
	case g.Partition != "":
		return errors.New("partitions are not supported")
	case g.Comdat != nil && g.Comdat.Kind != ir.ComdatAny && g.Comdat.Kind != ir.ComdatNoDeduplicate:
		return fmt.Errorf("ELF has no comdats of the kind %s", g.Comdat.Kind)
	}
	return nil
}
