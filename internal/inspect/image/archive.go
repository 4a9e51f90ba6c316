package image

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
)

const archiveMagic, thinMagic = "!<arch>\n", "!<thin>\n"

// IsArchive reports whether data starts as a static library does.
func IsArchive(data []byte) bool {
	return bytes.HasPrefix(data, []byte(archiveMagic)) || bytes.HasPrefix(data, []byte(thinMagic))
}

// Member is a file in an archive.
type Member struct {
	Name string
	Data []byte
}

var errArchive = errors.New("the archive is damaged")

// Members returns the files of an archive in the GNU or BSD format, without its indexes.
func Members(data []byte) (members []Member, err error) {
	const nameEnd, sizeStart, sizeEnd, headerSize = 16, 48, 58, 60
	data, ok := bytes.CutPrefix(data, []byte(archiveMagic))
	if !ok {
		return nil, errors.New("a thin archive holds no code: name its members instead")
	}
	var longNames []byte
	for len(data) > 0 {
		if len(data) < headerSize || string(data[sizeEnd:headerSize]) != "`\n" {
			return nil, errArchive
		}
		name := strings.TrimSpace(string(data[:nameEnd]))
		size, ok := numberUpTo(string(data[sizeStart:sizeEnd]), len(data)-headerSize)
		if !ok {
			return nil, errArchive
		}
		content := data[headerSize : headerSize+size]
		data = data[min(len(data), headerSize+size+size%2):]
		if offset, ok := numberUpTo(strings.TrimPrefix(name, "/"), len(longNames)); ok && name[0] == '/' {
			long, _, _ := bytes.Cut(longNames[offset:], []byte("\n"))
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
