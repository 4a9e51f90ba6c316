package cc

import (
	"os"
	"path/filepath"
	"testing"
)

func TestReleaseComesFromTheResourceFolder(t *testing.T) {
	for _, test := range []struct {
		program string
		folders []string
		want    int
	}{
		{"clang", []string{"22"}, 22},
		{"clang-23", []string{"23", "23.1.0"}, 23},
		{"clang", []string{"15.0.7"}, 15},
		{"clang", []string{"19", "22"}, 19},
		{"clang-22", nil, 0},
		{"ccache", []string{"22"}, 0},
	} {
		root, link := t.TempDir(), filepath.Join(t.TempDir(), "clang-22")
		paths := []string{filepath.Join(root, "bin", test.program)}
		for _, folder := range test.folders {
			paths = append(paths, filepath.Join(root, "lib", "clang", folder))
		}
		for _, path := range paths {
			if err := os.MkdirAll(path, 0o777); err != nil {
				t.Fatal(err)
			}
		}
		if err := os.Symlink(paths[0], link); err != nil {
			t.Skip(err)
		}
		if got := releaseOf(link); got != test.want {
			t.Errorf("%s beside %v is taken for release %d, want %d", test.program, test.folders, got, test.want)
		}
	}
}
