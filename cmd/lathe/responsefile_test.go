package main

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// FuzzResponseFile checks that any file of arguments is refused, or is expanded wherever a flag could stand.
func FuzzResponseFile(f *testing.F) {
	for _, seed := range []string{"\ufeff-O2 -j8 -o 'a b.o'\r\n\"c d.ll\" e\\ f.ll # no more", "-Idir @args", "@missing -- @args", "-o @args 'open"} {
		f.Add(seed)
	}
	root := rootCommand(nil)
	f.Fuzz(func(t *testing.T, content string) {
		if strings.Contains(content, "/") {
			return // it could name a file outside its folder
		}
		t.Chdir(t.TempDir())
		if err := os.WriteFile("args", []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		args, err := normalizeArguments(root, []string{"lathe", "build", "@args"})
		if at := slices.Index(args, "@args"); err == nil && at >= 0 && !slices.Contains(args[:at], "--") && !strings.HasPrefix(args[at-1], "-") {
			t.Errorf("%q is not expanded", args)
		}
	})
}
