package profile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"strings"
	"testing"
)

func parseCompressed(t *testing.T, message string) (*Profile, error) {
	t.Helper()
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	if _, err := zipper.Write([]byte(message)); errors.Join(err, zipper.Close()) != nil {
		t.Fatal("cannot compress")
	}
	return Parse(zipped.Bytes())
}

func TestTooManyEntries(t *testing.T) {
	const emptySample = "\x12\x00"
	if _, err := parseCompressed(t, strings.Repeat(emptySample, 1<<22+1)); err == nil || !strings.Contains(err.Error(), "entries") {
		t.Errorf("got %v, want an error that names the limit", err)
	}
}

func TestWeightsThatAreNoCounts(t *testing.T) {
	const nine, minusOne = "\x12\x02\x10\x09", "\x12\x0b\x10\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"
	if p, err := parseCompressed(t, nine+minusOne); err != nil || p.total != 9 {
		t.Errorf("the total is %v (%v), want 9", p.total, err)
	}
	script := "p 7 1.5: 9 cycles:  42 f (/p)\np 7 1.6: " + strings.Repeat("9", 400) + " cycles:  42 f (/p)\n"
	if p, err := Parse([]byte(script)); err != nil || p.total != 9 {
		t.Errorf("the total is %v (%v), want 9", p.total, err)
	}
}
