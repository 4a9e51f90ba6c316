// Package archive reads and writes static libraries.
package archive

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const archiveMagic, thinMagic = "!<arch>\n", "!<thin>\n"

// Is reports whether data starts as a static library does.
func Is(data []byte) bool {
	return bytes.HasPrefix(data, []byte(archiveMagic)) || bytes.HasPrefix(data, []byte(thinMagic))
}

// Member is a file in an archive.
type Member struct {
	Name string
	Data []byte
}

var errArchive = errors.New("the archive is damaged")

// Members returns the files of an archive in the GNU or BSD format, without its indexes.
func Members(data []byte) ([]Member, error) {
	if !bytes.HasPrefix(data, []byte(archiveMagic)) {
		return nil, errors.New("a thin archive holds no code: name its members instead")
	}
	return list(data)
}

// Follow is like Members for the archive at a path. If that is thin, it reads the files that it names.
func Follow(path string, data []byte) ([]Member, error) {
	members, err := list(data)
	for i := 0; err == nil && i < len(members) && bytes.HasPrefix(data, []byte(thinMagic)); i++ {
		file := members[i].Name
		if !filepath.IsAbs(file) {
			file = filepath.Join(filepath.Dir(path), file)
		}
		members[i].Data, err = os.ReadFile(file)
	}
	return members, err
}

func list(data []byte) (members []Member, err error) {
	const nameEnd, sizeStart, sizeEnd, headerSize = 16, 48, 58, 60
	const maxName = 4096 // any number of members may share one
	thin := bytes.HasPrefix(data, []byte(thinMagic))
	data = data[len(archiveMagic):]
	var longNames []byte
	for len(data) > 0 {
		if len(data) < headerSize || string(data[sizeEnd:headerSize]) != "`\n" {
			return nil, errArchive
		}
		name := strings.TrimSpace(string(data[:nameEnd]))
		size, ok := numberUpTo(string(data[sizeStart:sizeEnd]), len(data)-headerSize)
		if thin && name != "/" && name != "//" && name != "/SYM64/" {
			size = 0
		} else if !ok {
			return nil, errArchive
		}
		content := data[headerSize : headerSize+size]
		data = data[min(len(data), headerSize+size+size%2):]
		if offset, ok := numberUpTo(strings.TrimPrefix(name, "/"), len(longNames)); ok && name[0] == '/' {
			long, _, _ := bytes.Cut(longNames[offset:], []byte("\n"))
			if len(long) > maxName {
				return nil, fmt.Errorf("a member's name is longer than %d bytes", maxName)
			}
			name = string(long)
		} else if length, ok := numberUpTo(strings.TrimPrefix(name, "#1/"), size); ok && name[0] == '#' {
			name, content = strings.TrimRight(string(content[:length]), "\x00"), content[length:]
		}
		if name == "//" {
			longNames = content
		} else if name != "/" && name != "/SYM64/" && !strings.HasPrefix(name, "__.SYMDEF") {
			members = append(members, Member{strings.TrimSuffix(name, "/"), content})
		}
	}
	return members, nil
}

func numberUpTo(text string, limit int) (int, bool) {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	return n, err == nil && 0 <= n && n <= limit
}
