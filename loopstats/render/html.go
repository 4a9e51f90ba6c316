package render

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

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

// Roofline gives a machine's limits. Its zero value asks for no roofline.
type Roofline struct {
	// PeakGFlops is in 10^9 flops a second, and Bandwidth in 10^9 bytes a second.
	PeakGFlops float64 `json:"peak"`
	Bandwidth  float64 `json:"bandwidth"`
}

// Check refuses a roofline unless both its limits are positive numbers, or both are zero.
func (r Roofline) Check() error {
	if r == (Roofline{}) || r.PeakGFlops > 0 && r.Bandwidth > 0 && !math.IsInf(r.PeakGFlops+r.Bandwidth, 0) {
		return nil
	}
	return errors.New("a roofline needs both a peak rate and a bandwidth, each a number above zero")
}

// HTML writes one page that needs no other file: a sortable table with bars by type, each loop's listing if the
// report has one, and the roofline if one is given.
func HTML(w io.Writer, r *loopstats.Report, roofline Roofline) error {
	if err := roofline.Check(); err != nil {
		return err
	}
	type namedLoop struct {
		Name string `json:"name"`
		// Place is text, since JavaScript's numbers do not hold every address.
		Place string `json:"place"`
		*loopstats.Loop
	}
	data := struct {
		File       string      `json:"file"`
		Matched    int         `json:"matched"`
		Incomplete int         `json:"incomplete"`
		Roofline   Roofline    `json:"roofline,omitzero"`
		Loops      []namedLoop `json:"loops"`
	}{r.File, r.Matched, len(r.Incomplete), roofline, make([]namedLoop, len(r.Loops))}
	for i, l := range r.Loops {
		data.Loops[i] = namedLoop{title(l.Function), place(l.Address, l.Label), l}
	}
	// Marshal escapes < and >, so no name can end the script element. The page's code sets only text.
	text, err := json.Marshal(data)
	if err != nil {
		return err
	}
	head, body, _ := strings.Cut(page, "</head>")
	_, err = fmt.Fprintf(w, "%s<style>\n%s</style>\n</head>%s<script id=\"report\" type=\"application/json\">%s</script>\n<script>\n%s</script>\n",
		head, pageStyle, body, text, pageScript)
	return err
}
