//go:build !linux

package loader

import (
	_ "embed"
	"errors"
	"os"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/inmemory"
	"github.com/lathe-ir/lathe/internal/objfile/link"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/toolchain"
)

// Away from Linux, Lathe loads every image by itself. So it links in what the system's loader would otherwise do.

// HasDynamicImages says that the system's loader takes the images that Lathe links.
const HasDynamicImages = false

// MemoryFile needs Linux.
func MemoryFile([]byte) (*os.File, error) { return nil, errors.ErrUnsupported }

// Exec needs Linux.
func Exec(string, []string) error { return errors.ErrUnsupported }

// adapt makes the unit's symbols what package link and the system's dlsym expect. That of a thread-local variable
// names its descriptor, which is ordinary data.
func adapt(unit Unit) error {
	for i := range unit.File.Symbols {
		s := &unit.File.Symbols[i]
		if s.Name = strings.TrimPrefix(s.Name, symbolPrefix); s.Type == object.TLS {
			s.Type = object.Data
		}
	}
	return checkModule(unit.Module)
}

var (
	//go:embed runtime/handlers.ll
	handlerLists string
	//go:embed runtime/exit.ll
	exitHandlers string
	//go:embed runtime/threads.ll
	threadLocals string
)

// runtimeSource is builtins.Source for what the system's libraries lack, or have only for images that its loader knows.
func runtimeSource(name string) string {
	switch name {
	case "atexit", "__cxa_atexit", "__dso_handle":
		return handlerLists + exitHandlers
	case "_tlv_bootstrap", "_tlv_atexit", "__cxa_thread_atexit":
		layout := strings.NewReplacer("TEMPLATE", inmemory.ThreadTemplate, "MAX_ALIGN", strconv.Itoa(inmemory.MaxThreadAlign))
		return handlerLists + layout.Replace(threadLocals) + threadKeys
	}
	return staticSource(name)
}

func linkHosted(tools toolchain.Toolchain, kind Kind, files []*object.File) (*link.Linker, error) {
	source := runtimeSource
	if kind == Program {
		source = programSource
	}
	return tools.LinkWith(source, link.Output{}, files)
}
