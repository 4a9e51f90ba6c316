package toolchain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/link"
)

// BindNamedVersions finds the library of each import that names a version, as realpath@GLIBC_2.2.5 does. The
// dynamic loader must be told that, and can find the others by itself. It returns the libraries that the image needs.
func (t Toolchain) BindNamedVersions(imports []*link.Import, libraries []string) ([]string, error) {
	imports = slices.DeleteFunc(slices.Clone(imports), func(i *link.Import) bool { return !strings.Contains(i.Name, "@") })
	if len(imports) == 0 {
		return nil, nil
	}
	s := newSearch(t.Machine, nil, imports)
	if err := s.useAll(libraries); err != nil {
		return nil, err
	}
	if missing := s.undefined(); missing != nil {
		return nil, fmt.Errorf("undefined symbol: %s", strings.Join(missing, ", "))
	}
	return s.needed, nil
}
