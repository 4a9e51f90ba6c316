package archive

import (
	"bytes"
	"slices"
	"testing"
)

// FuzzMembers checks that any archive is refused, or gives members that keep their contents when they are archived again.
func FuzzMembers(f *testing.F) {
	gnu, err := Build([]Member{{"a.o", []byte("odd")}, {"a name that is too long for a header.o", []byte("\x7fELF\x02\x01\x01")}})
	if err != nil {
		f.Fatal(err)
	}
	f.Add(gnu)
	f.Add(appendMember(appendMember([]byte(archiveMagic), "#1/12", []byte("__.SYMDEF\x00\x00\x00")), "#1/4", []byte("b.o\x00code")))
	f.Add(appendMember(appendMember([]byte(thinMagic), "//", []byte("dir/a.o/\n")), "/0", nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		if !Is(data) {
			return
		}
		members, err := list(data)
		if err != nil {
			return
		}
		for i := range members {
			members[i].Name = "m.o"
		}
		if data, err = Build(members); err != nil {
			t.Fatal(err)
		}
		again, err := Members(data)
		if err != nil || !slices.EqualFunc(members, again, func(a, b Member) bool { return bytes.Equal(a.Data, b.Data) }) {
			t.Errorf("%q comes back as %q (%v)", members, again, err)
		}
	})
}

func TestNameTooLong(t *testing.T) {
	names := appendMember([]byte(archiveMagic), "//", bytes.Repeat([]byte("x"), 4098))
	if _, err := Members(appendMember(names, "/0", nil)); err == nil {
		t.Error("the archive is accepted")
	}
}
