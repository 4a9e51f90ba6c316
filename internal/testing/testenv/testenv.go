// Package testenv finds the outside tools that tests use as oracles.
package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// requireVariable, when set, turns a missing tool from a skip into a failure.
const requireVariable = "LATHE_REQUIRE_TOOLS"

// Tool returns the path of the named program. If it is missing, the test ends and says what to install.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name, debianPackage(name))
	}
	return path
}

// Missing ends a test that lacks what, which the Debian package pkg provides.
func Missing(t testing.TB, what, pkg string) {
	t.Helper()
	if os.Getenv(requireVariable) != "" {
		t.Fatalf("%s is missing: install %s", what, pkg)
	}
	t.Skipf("%s is missing: install %s", what, pkg)
}

// Run runs a tool and returns its standard output. The test fails if the tool does.
func Run(t testing.TB, name string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), Tool(t, name), args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s%s", name, strings.Join(args, " "), err, out, &stderr)
	}
	return out
}

func debianPackage(tool string) string {
	switch {
	case strings.HasPrefix(tool, "clang"):
		return strings.Replace(tool, "++", "", 1)
	case tool == "ptxas":
		return "conda-forge's cuda-nvcc-tools"
	case strings.HasPrefix(tool, "aarch64-linux-gnu-"):
		return "g++-aarch64-linux-gnu"
	case strings.HasPrefix(tool, "qemu-"):
		return "qemu-user"
	case tool == "ld.lld-22":
		return "lld-22"
	case strings.HasSuffix(tool, "-22"):
		return "llvm-22"
	case tool == "as" || tool == "ld" || tool == "readelf" || tool == "objdump" || tool == "ar":
		return "binutils"
	}
	return tool
}
