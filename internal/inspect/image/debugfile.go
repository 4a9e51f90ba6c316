package image

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"os"
	"path/filepath"
)

// DebugSearch says where a stripped file's symbols and lines may be. Its zero value looks nowhere.
type DebugSearch struct {
	// Path is that of the stripped file, and Directories are roots such as /usr/lib/debug.
	Path        string
	Directories []string
}

// find looks where gdb does, by build id and then by debuglink. It passes over a file that is from another build.
func (s DebugSearch) find(stripped *File) *File {
	if len(s.Directories) == 0 || stripped.Relocatable || stripped.section(".debug_line") != nil {
		return nil
	}
	id := stripped.buildID()
	for _, root := range s.Directories {
		if len(id) > 2 {
			if debug := openRegular(filepath.Join(root, ".build-id", id[:2], id[2:]+".debug")); debug != nil && debug.buildID() == id {
				return debug
			}
		}
	}
	link := stripped.section(".gnu_debuglink")
	name, _, _ := bytes.Cut(link, []byte{0})
	path, err := filepath.EvalSymlinks(s.Path)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil || len(link) < len(name)+crc32.Size {
		return nil
	}
	home := filepath.Dir(path)
	directories := []string{home, filepath.Join(home, ".debug")}
	for _, root := range s.Directories {
		directories = append(directories, filepath.Join(root, home), root)
	}
	for _, directory := range directories {
		debug := openRegular(filepath.Join(directory, filepath.Base(string(name))))
		if debug != nil && crc32.ChecksumIEEE(debug.data) == binary.LittleEndian.Uint32(link[len(link)-crc32.Size:]) {
			return debug
		}
	}
	return nil
}

// openRegular returns nil unless path is a sound ELF file. The name came from the input, and may be a pipe's.
func openRegular(path string) *File {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := os.ReadFile(path)
	file, _ := Open(data)
	return file
}

// section returns the stored bytes of the first section with a name, or nil.
func (f *File) section(name string) []byte {
	for _, s := range f.Sections {
		if s.Name == name {
			return f.Content(s)
		}
	}
	return nil
}

// buildID returns the file's GNU build id in hexadecimal, or "".
func (f *File) buildID() string {
	const headerSize = 16 // three words, and the owner "GNU"
	note := f.section(".note.gnu.build-id")
	return hex.EncodeToString(note[min(headerSize, len(note)):])
}
