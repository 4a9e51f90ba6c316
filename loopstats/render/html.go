package render

import (
	"bytes"
	"compress/flate"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/lathe-ir/lathe/loopstats"
)

var (
	//go:embed page.html
	page string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// Roofline gives a machine's limits. One that is zero comes from the report's model: the peak of one core at the
// precision of most of the flops, and the bandwidth of its first-level cache.
type Roofline struct {
	// PeakGFlops is in 10^9 flops a second, and Bandwidth in 10^9 bytes a second.
	PeakGFlops float64 `json:"peak"`
	Bandwidth  float64 `json:"bandwidth"`
}

// Check refuses a limit that is not a positive number or zero.
func (r Roofline) Check() error {
	if r.PeakGFlops >= 0 && r.Bandwidth >= 0 && !math.IsInf(r.PeakGFlops+r.Bandwidth, 0) {
		return nil
	}
	return errors.New("a roofline's peak rate and bandwidth must each be a number above zero")
}

// complete fills in the limits that were not given, and says where they came from.
func (r Roofline) complete(report *loopstats.Report) (whole Roofline, source string, err error) {
	m := report.Model
	if m == nil || r.PeakGFlops > 0 && r.Bandwidth > 0 {
		if (r.PeakGFlops > 0) != (r.Bandwidth > 0) && len(report.Loops) > 0 {
			err = errors.New("this target has no model, so its roofline needs both a peak rate and a bandwidth")
		}
		return r, "", err
	}
	var singles, doubles int64
	for _, l := range report.Loops {
		singles, doubles = singles+int64(l.FlopsByPrecision.F32), doubles+int64(l.FlopsByPrecision.F64)
	}
	peak, precision := m.PeakFlops, "f64"
	if singles > doubles {
		peak, precision = 2*peak, "f32"
	}
	var parts []string
	if r.PeakGFlops == 0 {
		r.PeakGFlops, parts = math.Round(float64(peak*m.GHz)), append(parts, "the "+precision+" peak")
	}
	if r.Bandwidth == 0 {
		r.Bandwidth, parts = math.Round(float64(m.PeakLoadBytes*m.GHz)), append(parts, "the first-level cache")
	}
	return r, fmt.Sprintf("%s of one %s core at %v GHz", strings.Join(parts, " and "), m.Name, m.GHz), nil
}

// pageRow is what the page's table needs of a loop. The rest is unpacked when the loop is chosen.
type pageRow struct {
	Name int `json:"name"` // in the list of names
	// Place is text, since JavaScript's numbers do not hold every address.
	Place      string          `json:"place"`
	Source     string          `json:"source,omitzero"`
	Depth      int             `json:"depth"`
	Innermost  bool            `json:"innermost,omitzero"`
	Incomplete bool            `json:"incomplete,omitzero"`
	Insts      int32           `json:"insts"`
	Loaded     pageBytes       `json:"loaded,omitzero"`
	Stored     pageBytes       `json:"stored,omitzero"`
	Processed  pageBytes       `json:"processed,omitzero"`
	Flops      int32           `json:"flops,omitzero"`
	Precision  string          `json:"precision,omitzero"`
	Intensity  float32         `json:"intensity,omitzero"`
	Vector     int32           `json:"vector,omitzero"`
	Elements   int             `json:"elements,omitzero"`
	Cycles     float32         `json:"cycles,omitzero"`
	Bound      loopstats.Bound `json:"bound,omitzero"`
	Peak       float32         `json:"peak,omitzero"`
	Samples    float32         `json:"samples,omitzero"`
}

type pageBytes struct {
	Total   int32               `json:"total"`
	Untyped int32               `json:"untyped,omitzero"`
	ByType  loopstats.ByElement `json:"by_type,omitzero"`
}

func rowOf(l *loopstats.Loop, name int) pageRow {
	const longestSource = 80
	return pageRow{
		name, place(l.Address, l.Label), text.Snip(sourceLine(l), longestSource, "..."), l.Depth, l.Innermost, l.Incomplete != nil, l.Instructions,
		pageBytes{l.Loaded.Total, l.Loaded.Untyped, l.Loaded.ByElement}, pageBytes{l.Stored.Total, l.Stored.Untyped, l.Stored.ByElement},
		pageBytes{l.Processed.Total, 0, l.Processed.ByElement}, l.Flops, largest(l.FlopsByPrecision), l.Intensity, l.VectorBits, l.Elements,
		l.Cycles, l.Bound, l.PeakShare, l.SampleShare,
	}
}

// pack returns a loop as compressed JSON. Its listing is in columns, which compress better than rows.
func pack(l *loopstats.Loop, compressor *flate.Writer) ([]byte, error) {
	whole := struct {
		loopstats.Loop
		Columns map[string][]string `json:"columns"`
	}{*l, map[string][]string{}}
	whole.Listing = nil
	previous := l.Address
	for _, inst := range l.Listing {
		distance := fmt.Sprint(int64(inst.Address - previous))
		if previous = inst.Address; l.Label != "" {
			distance = inst.Label
		}
		for name, cell := range map[string]string{
			"place": distance, "text": inst.Text, "types": strings.Join(inst.Types, ", "), "adds": joinFunc(inst.Adds, "; ", contribution),
			"latency": latency(inst), "samples": sampleShare(inst.SampleShare), "line": fmt.Sprint(inst.Line), "gap": fmt.Sprint(inst.AfterGap),
		} {
			whole.Columns[name] = append(whole.Columns[name], cell)
		}
	}
	var packed bytes.Buffer
	compressor.Reset(&packed)
	err := errors.Join(json.NewEncoder(compressor).Encode(&whole), compressor.Close())
	return packed.Bytes(), err
}

// HTML writes one page that needs no other file: a sortable table with bars by type, each loop's listing if the
// report has one, and the roofline. Details are left out, from the last loop backwards, to keep it under 5 MB.
func HTML(w io.Writer, r *loopstats.Report, roofline Roofline) error {
	const pageBytes, longestName = 4_800_000, 240
	if err := roofline.Check(); err != nil {
		return err
	}
	roofline, limits, err := roofline.complete(r)
	if err != nil {
		return err
	}
	data := struct {
		File       string           `json:"file"`
		Matched    int              `json:"matched"`
		Incomplete int              `json:"incomplete"`
		Model      *loopstats.Model `json:"model"`
		Roofline   Roofline         `json:"roofline,omitzero"`
		Limits     string           `json:"limits"`
		Names      []string         `json:"names"`
		Loops      []pageRow        `json:"loops"`
	}{r.File, r.Matched, len(r.Incomplete), r.Model, roofline, limits, nil, make([]pageRow, len(r.Loops))}
	names := map[*loopstats.Function]int{}
	for i, l := range r.Loops {
		if _, ok := names[l.Function]; !ok {
			names[l.Function], data.Names = len(names), append(data.Names, text.Snip(title(l.Function), longestName, "..."))
		}
		data.Loops[i] = rowOf(l, names[l.Function])
	}
	// Marshal escapes < and >, so no name can end the script element. The page's code sets only text.
	rows, err := json.Marshal(data)
	compressor, _ := flate.NewWriter(nil, flate.DefaultCompression) // fails only for a bad level
	var details []byte
	for i := 0; i < len(r.Loops) && err == nil; i++ {
		var packed []byte
		if packed, err = pack(r.Loops[i], compressor); len(rows)+len(details)+base64.StdEncoding.EncodedLen(len(packed)) > pageBytes {
			break
		}
		details = append(base64.StdEncoding.AppendEncode(details, packed), '\n')
	}
	head, body, _ := strings.Cut(page, "</head>")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s<style>\n%s</style>\n</head>%s<script id=\"report\" type=\"application/json\">%s</script>\n"+
			"<script id=\"details\" type=\"text/plain\">%s</script>\n<script>\n%s</script>\n", head, pageStyle, body, rows, details, pageScript)
	}
	return err
}
