package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testenv"
)

const repository = "../.."

// pages returns the text of each page of the manual, by its path.
func pages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob(repository + "/docs/*.md")
	texts := map[string]string{}
	for _, path := range append(paths, repository+"/README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

// TestTranscripts runs the manual's commands that read their input from echo, and compares what they print.
func TestTranscripts(t *testing.T) {
	shell, count := testenv.Tool(t, "sh"), 0
	transcript := regexp.MustCompile("(?m)^\\$ (echo .*\\| lathe .*)\n((?:[^$`].*\n)+)")
	for path, text := range pages(t) {
		for _, match := range transcript.FindAllStringSubmatch(text, -1) {
			if strings.Contains(match[1], "--ext") {
				continue // it needs the reader's description
			}
			count++
			got, err := exec.CommandContext(t.Context(), shell, "-c", match[1]).CombinedOutput()
			if err != nil || !slices.Equal(strings.Fields(string(got)), strings.Fields(match[2])) {
				t.Errorf("%s: %s prints\n%s(%v), not\n%s", path, match[1], got, err, match[2])
			}
		}
	}
	if count == 0 {
		t.Error("the manual has no transcripts")
	}
}

// TestFlagsInTheManualExist covers the commands that cannot be run for want of the reader's files.
func TestFlagsInTheManualExist(t *testing.T) {
	root := rootCommand()
	block, use := regexp.MustCompile("(?s)```(sh|console)\n.*?```"), regexp.MustCompile(`(?m)(?:^|[$|&] )lathe ([a-z]+)([^|&#\n]*)`)
	for path, text := range pages(t) {
		for _, match := range use.FindAllStringSubmatch(strings.Join(block.FindAllString(text, -1), "\n"), -1) {
			cmd := root.Command(match[1])
			if cmd == nil {
				t.Errorf("%s: there is no command %q", path, match[1])
				continue
			}
			known := []string{"help"}
			for _, flag := range cmd.Flags {
				known = append(known, flag.Names()...)
			}
			for _, word := range detachValues(root, strings.Fields("lathe "+match[1]+match[2])) {
				name, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
				if word[0] == '-' && name != "" && !slices.Contains(known, name) {
					t.Errorf("%s: lathe %s has no flag %s", path, match[1], word)
				}
			}
		}
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]+)(?:#([\w-]+))?\)`)
	texts := pages(t)
	for path, text := range texts {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := filepath.Join(filepath.Dir(path), match[1])
			heading := regexp.MustCompile(`(?im)^#+ \W*` + strings.ReplaceAll(match[2], "-", `\W*`) + `\W*$`)
			if _, err := os.Stat(target); err != nil || match[2] != "" && !heading.MatchString(texts[target]) {
				t.Errorf("%s: the link %s leads nowhere", path, match[0][1:])
			}
		}
	}
}
