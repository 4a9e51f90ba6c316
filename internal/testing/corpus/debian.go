package main

import (
	"context"
	"os"
	"os/user"
	"path/filepath"
	"strings"
)

func (c *corpus) source(name ...string) string {
	return filepath.Join(with([]string{c.dir, "src"}, name...)...)
}

// apt returns an apt-get that knows Debian's source packages, and keeps its state in the cache.
func (c *corpus) apt(ctx context.Context) ([]string, error) {
	me, err := user.Current()
	if err != nil {
		return nil, err
	}
	state := c.source("apt")
	apt := []string{
		"apt-get", "-qq", "-o", "Dir::Etc::SourceParts=" + state + "/parts", "-o", "Dir::Etc::SourceList=/dev/null",
		"-o", "Dir::State::Lists=" + state + "/lists", "-o", "Dir::Cache=" + state + "/cache", "-o", "APT::Sandbox::User=" + me.Username,
	}
	return apt, create(state+"/ready", func(draft string) error {
		binaries, err := os.ReadFile("/etc/apt/sources.list.d/debian.sources")
		if err != nil {
			return err
		}
		sources := strings.ReplaceAll(string(binaries), "Types: deb\n", "Types: deb-src\n")
		if err := createFile(state+"/parts/src.sources", sources, 0o666); err != nil {
			return err
		}
		return runAll(ctx, state, []string{"mkdir", "-p", "lists/partial", "cache"}, with(apt, "update"), []string{"touch", draft})
	})
}

// debianSource unpacks a source package, once, and returns its folder.
func (c *corpus) debianSource(ctx context.Context, name string) (string, error) {
	return c.source(name), create(c.source(name), func(draft string) error {
		apt, err := c.apt(ctx)
		if err != nil {
			return err
		}
		download := filepath.Dir(draft)
		if err := runAll(ctx, download, with(apt, "source", "--download-only", name)); err != nil {
			return err
		}
		descriptions, err := glob(download, "*.dsc")
		if err != nil {
			return err
		}
		return runAll(ctx, download, []string{"dpkg-source", "-q", "--no-check", "--no-copy", "-x", descriptions[0], draft})
	})
}

// sampleText makes a few megabytes of ordinary text, for the compressors.
func (c *corpus) sampleText(ctx context.Context) error {
	return create(c.source("text"), func(draft string) error {
		dir, err := c.debianSource(ctx, "sqlite3")
		if err != nil {
			return err
		}
		return runAll(ctx, dir, []string{"sh", "-c", `LC_ALL=C; cat src/*.c >"$0"`, draft})
	})
}
