package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

func TestTheModuleCompilesAndRuns(t *testing.T) {
	m, err := buildModule()
	if err != nil {
		t.Fatal(err)
	}
	if text := m.String(); strings.Contains(text, "alloca") || strings.Count(text, "= phi") != 2 {
		t.Errorf("the variables are not phis in\n%s", text)
	}
	var object bytes.Buffer
	if err := lathe.Compile(t.Context(), &object, m, lathe.Options{}); err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(t.TempDir(), "gcd")
	if err := os.WriteFile(program+".o", object.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, "gcc", program+".o", "-o", program)
	if got := string(testenv.Run(t, program)); got != "21\n" {
		t.Errorf("the program prints %q", got)
	}
}
