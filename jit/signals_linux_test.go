//go:build amd64 || arm64

package jit_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/jit"
)

func TestSentSignalsReachGo(t *testing.T) {
	load(t, "@v = global i8 0", jit.Options{}) // which installs the handler
	signals := make(chan os.Signal, 1)
	for _, sent := range []syscall.Signal{syscall.SIGURG, syscall.SIGTRAP} {
		signal.Notify(signals, sent)
		expect(t, "the error", syscall.Kill(os.Getpid(), sent), nil)
		for <-signals != sent {
		}
		signal.Stop(signals)
	}
}

func TestProfileNamesTheFunction(t *testing.T) {
	forever := must(jit.Func1[context.Context, jit.Void](load(t, readFile("testdata/spin.ll"), jit.Options{}), "forever"))
	var profile bytes.Buffer
	if err := pprof.StartCPUProfile(&profile); err != nil {
		t.Skip(err)
	}
	pprof.Do(t.Context(), pprof.Labels("tenant", "seven"), func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, 600*time.Millisecond)
		defer cancel()
		_, _ = forever(ctx)
	})
	pprof.StopCPUProfile()
	path := filepath.Join(t.TempDir(), "profile")
	expect(t, "the error", os.WriteFile(path, profile.Bytes(), 0o666), nil)
	traces := string(must(exec.CommandContext(t.Context(), testenv.Tool(t, "go"), "tool", "pprof", "-traces", "-tagfocus=jit=forever", path).Output()))
	for _, want := range []string{"seven", "TestProfileNamesTheFunction", "tRunner"} {
		if !strings.Contains(traces, want) {
			t.Errorf("the samples in @forever lack %q:\n%s", want, traces)
		}
	}
}
