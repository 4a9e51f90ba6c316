package render_test

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/loopstats"
	"github.com/lathe-ir/lathe/loopstats/render"
)

const awkward = "=1+1,\"</script><b id=bold>\x1b[31m\n"

// sample returns a report in which every name from the input is awkward.
func sample(t *testing.T) *loopstats.Report {
	source, err := os.ReadFile("../testdata/rules/control.s")
	if err != nil {
		t.Fatal(err)
	}
	report, err := loopstats.Analyze(t.Context(), "control.s", source, loopstats.Options{Listing: true})
	if err != nil {
		t.Fatal(err)
	}
	loop := report.Loops[0]
	report.File, loop.Function.Name, loop.Callees, loop.Listing[0].Text, loop.Streams[0].Operand = awkward, awkward, []string{awkward}, awkward, awkward
	loop.File, loop.Line = "=\x1b[0m.c", 3
	return report
}

func written(t *testing.T, write func(io.Writer, *loopstats.Report) error) string {
	var out strings.Builder
	if err := write(&out, sample(t)); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(out.String(), "\x1b") {
		t.Errorf("a terminal control gets through:\n%q", &out)
	}
	return out.String()
}

func TestTableFits(t *testing.T) {
	for _, width := range []int{60, 80, 100, 132} {
		table := written(t, func(w io.Writer, r *loopstats.Report) error { return render.Table(w, r, width) })
		for line := range strings.Lines(table) {
			if len(line) > width+1 {
				t.Errorf("a line is over %d columns: %q", width, line)
			}
		}
		if !strings.Contains(table, "flops") || strings.Contains(table, "ctl") != !strings.Contains(table, "--width") {
			t.Errorf("at %d columns, the table is\n%s", width, table)
		}
	}
}

func TestAnnotationSpellsOutControls(t *testing.T) {
	if listing := written(t, render.Annotate); strings.Count(listing, `\x1b[31m\n`) != 4 {
		t.Errorf("the function, instruction, callee and stream should all be named:\n%s", listing)
	}
}

func TestJSONIsWhatMarshalGives(t *testing.T) {
	marshalled, _ := json.Marshal(sample(t))
	var got, want loopstats.Report
	if err := json.Unmarshal([]byte(written(t, render.JSON)), &got); err != nil || json.Unmarshal(marshalled, &want) != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestCSV(t *testing.T) {
	rows, err := csv.NewReader(strings.NewReader(written(t, render.CSV))).ReadAll()
	if err != nil || len(rows) != 7 {
		t.Fatal(rows, err)
	}
	for name, want := range map[string]string{"stored.fp": "8", "min.stored.fp": "0", "flops_by_precision.f64": "1", "file": `'=\x1b[0m.c`} {
		if got := rows[1][slices.Index(rows[0], name)]; got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	if !strings.HasPrefix(rows[1][0], "'=1+1,") {
		t.Errorf("the function is %q", rows[1][0])
	}
}

func TestPageInABrowser(t *testing.T) {
	page := written(t, func(w io.Writer, r *loopstats.Report) error {
		return render.HTML(w, r, render.Roofline{PeakGFlops: 100, Bandwidth: 20})
	})
	// This sorts by flops, chooses the last row, and says what it then sees.
	const user = `<script>
(async () => {
await choose(view.chosen);
const bold = document.getElementById("bold"), heading = document.querySelector("#detail h2").textContent;
[...document.querySelectorAll("th button")].find(b => b.textContent === "Flops").click();
document.querySelector("#loops tbody tr:last-child").click();
await choose(view.chosen);
const rows = document.getElementById("rows"), fits = rows.scrollWidth <= rows.clientWidth && document.body.scrollWidth <= innerWidth;
document.body.textContent = ["seen", fits, bold, heading.slice(0, 4), document.querySelectorAll("#loops tbody tr").length,
  document.querySelectorAll("circle").length, document.querySelector("#detail h2").textContent, document.querySelectorAll("#listing tr").length].join("|");
})();
</script>`
	dir := t.TempDir()
	path := filepath.Join(dir, "page.html")
	if err := os.WriteFile(path, []byte(page+user), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, width := range []string{"500", "1100"} {
		dom := testenv.Run(t, "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
			"--user-data-dir="+filepath.Join(dir, "profile"), "--window-size="+width+",900", "--virtual-time-budget=20000", "--dump-dom", "file://"+path)
		if want := "seen|true||=1+1|6|5|tls_nop_cmov|9"; !strings.Contains(string(dom), want) {
			t.Errorf("want %s in ...%s", want, dom[max(0, len(dom)-300):])
		}
	}
}

func TestPageIsBounded(t *testing.T) {
	report, random := sample(t), rand.New(rand.NewPCG(1, 2))
	for len(report.Loops) < 2000 {
		loop, noise := *report.Loops[1], make([]byte, 4000)
		for i := range noise {
			noise[i] = '0' + byte(random.UintN(64))
		}
		loop.Function, loop.Listing = &loopstats.Function{Name: string(noise)}, []loopstats.Instruction{{Text: string(noise)}}
		report.Loops = append(report.Loops, &loop)
	}
	var page strings.Builder
	if err := render.HTML(&page, report, render.Roofline{}); err != nil || page.Len() >= 5e6 || page.Len() < 4e6 {
		t.Errorf("the page has %d bytes: %v", page.Len(), err)
	}
}
