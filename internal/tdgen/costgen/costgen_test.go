package costgen_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lathe-ir/lathe/internal/tdgen/costgen"
)

func TestTablesAreCurrent(t *testing.T) {
	for _, dir := range []string{"../../arch/x86/costs", "../../arch/arm64/costs"} {
		want, err := costgen.Generate(os.DirFS(filepath.Join(dir, "td")))
		got, _ := os.ReadFile(filepath.Join(dir, "table_gen.go"))
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("run go generate in %s: %v", dir, err)
		}
	}
}

func TestMistakes(t *testing.T) {
	for want, text := range map[string]string{
		"has no Cost for IntALU": `def M : ProcessorModel<"m", "m">;`,
		"before narrow ones":     `def M : ProcessorModel<"m", "m"> { let Costs = [Cost512<[Shuffle], 1, []>]; }`,
		"is not a pattern":       `def : Classify<Free, "a[">;`,
	} {
		_, err := costgen.Generate(fstest.MapFS{"Processors.td": {Data: []byte("include \"Costs.td\"\n" + text)}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
