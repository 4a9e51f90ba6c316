package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/urfave/cli/v3"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/transform"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"lathe": main}) }

// TestScripts runs testdata/*.txtar. There, `needs TOOL...` names the outside tools that a script uses,
// and `exits STATUS PROGRAM ARGUMENT...` is an exec that must end with that status. $EXAMPLES is the folder of examples.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Values[testKey{}] = env.T()
			examples, err := filepath.Abs("../../examples")
			env.Setenv("EXAMPLES", examples)
			// A script has a home of its own, where rustup would find no compiler.
			home, _ := os.UserHomeDir()
			env.Setenv("RUSTUP_HOME", cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup")))
			return err
		},
		Condition: func(name string) (bool, error) {
			if name != "race" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			info, _ := debug.ReadBuildInfo()
			return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}), nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"needs": needs, "exits": exits},
	})
}

type testKey struct{}

func needs(ts *testscript.TestScript, _ bool, tools []string) {
	for _, tool := range tools {
		testenv.Tool(ts.Value(testKey{}).(testing.TB), tool)
	}
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

func TestBugsHaveTheirOwnStatus(t *testing.T) {
	bug := &lathe.InternalError{Pass: "isel", Function: "f", Cause: errors.New("on purpose, in a test")}
	if status := report(fmt.Errorf("wrapped: %w", bug)); status != exitBug {
		t.Errorf("the status is %d, want %d", status, exitBug)
	}
}

func TestAPanicInATransformNamesItsPassAndFunction(t *testing.T) {
	m := ir.NewModule("")
	m.AddFunction("f", ir.FunctionType(ir.Void)).NewBody()
	err := blamed(transform.Pass{Name: "faulty", Body: func(*ir.Body) bool { panic("on purpose") }}).Module(m)
	if want := "internal error: in faulty of @f: on purpose"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

// normalizeArguments drops the flags of build that are not named, so none may need a default that is not zero.
func TestBuildsFlagsDefaultToZero(t *testing.T) {
	for _, flag := range buildCommand().Flags {
		if choice, ok := flag.(*cli.StringFlag); ok && strings.Contains(choice.Usage, "`"+choice.Value+"|") || ok && choice.Name == "x" {
			continue // the first choice, which is how choice reads an absent flag
		}
		if value := reflect.ValueOf(flag).Elem().FieldByName("Value"); !value.IsZero() {
			t.Errorf("-%s defaults to %v", flag.Names()[0], value)
		}
	}
}
