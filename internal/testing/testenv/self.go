package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// EmulatorVariable names the environment variable that holds the emulator, such as qemu-aarch64, under
// which the tests are running.
const EmulatorVariable = "LATHE_TEST_EMULATOR"

// Self returns a command that runs the test binary again.
func Self(t testing.TB, args ...string) *exec.Cmd {
	if emulator := os.Getenv(EmulatorVariable); emulator != "" {
		return exec.CommandContext(t.Context(), emulator, append([]string{os.Args[0]}, args...)...)
	}
	return exec.CommandContext(t.Context(), os.Args[0], args...)
}

// NotEmulated skips a test that needs the real processor, or tools for it.
func NotEmulated(t testing.TB) {
	if os.Getenv(EmulatorVariable) != "" {
		t.Skip("the tests are running under an emulator")
	}
}

// GoFor runs the go command to build for another system. The test fails if that does.
func GoFor(t testing.TB, system, architecture string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Tool(t, "go"), args...)
	cmd.Env = append(os.Environ(), "GOOS="+system, "GOARCH="+architecture, "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
