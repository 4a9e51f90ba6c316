//go:build !linux || !(amd64 || arm64) || nopurego

package cuda

import (
	"errors"
	"fmt"
)

func bind(string, map[string]any) error {
	return fmt.Errorf("%w: it needs 64-bit Linux, and a build without the tag nopurego", errors.ErrUnsupported)
}
