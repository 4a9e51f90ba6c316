package loader

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/lathe-ir/lathe/internal/loader/pages"
	"github.com/lathe-ir/lathe/internal/objfile/link"
)

// Placed is a module that Lathe has put in memory itself. Its resolvers and constructors have not run.
type Placed struct {
	*link.Module
	slot     pages.Slot
	withdraw func()
}

// Place links a module whose imports are all bound, and copies it into memory. If keepIn names a directory,
// the code is mapped from a new file there instead, so that perf can name it.
func Place(linker *link.Linker, keepIn string) (*Placed, error) {
	if keepIn != "" && !HasDynamicImages {
		return nil, errors.New("code can be kept in a file only on Linux")
	}
	p := new(Placed)
	var err error
	p.Module, err = linker.AtAddress(keepIn != "", func(needs link.Needs) (at link.Placement, err error) {
		p.slot, err = pages.Allocate(uintptr(needs.Code), uintptr(needs.Data), uintptr(needs.Align))
		return link.Placement{Code: int64(p.slot.Code), Data: int64(p.slot.Data)}, err
	})
	if err == nil {
		p.finish(linker)
		err = p.fill(keepIn)
	}
	if err == nil {
		p.withdraw, err = p.announce(linker)
	}
	if err != nil {
		if p.slot.Code != 0 {
			err = errors.Join(err, p.slot.Free())
		}
		return nil, err
	}
	return p, nil
}

func (p *Placed) fill(keepIn string) error {
	copy(pages.Bytes(uintptr(p.Data.Start), uintptr(p.Data.Size)), p.Data.Content)
	if keepIn == "" {
		return p.slot.WriteCode(p.Code.Content)
	}
	path, err := Keep(keepIn, p.File)
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return p.slot.MapCode(file)
}

// Free takes the module out of memory.
func (p *Placed) Free() error {
	p.withdraw()
	return p.slot.Free()
}

// Keep writes an image to a new file in dir, and returns its path.
func Keep(dir string, image []byte) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp(dir, "jit-*.so")
	if err != nil {
		return "", err
	}
	_, err = file.Write(image)
	return file.Name(), errors.Join(err, file.Close())
}
