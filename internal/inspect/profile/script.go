package profile

import (
	"regexp"
	"strconv"
	"strings"
)

// mapping is a range of a process's addresses that shows part of a file.
type mapping struct {
	file               string
	start, end, offset uint64
}

// latestMappings is how many a sample is looked for in.
const latestMappings = 4096

func hexadecimal(text string) uint64 {
	n, _ := strconv.ParseUint(strings.TrimPrefix(text, "0x"), 16, 64)
	return n
}

// readScript reads the output of `perf script`. A sample is one line or, with a call chain, a heading and then a line for
// each frame, of which the first is where it was taken:
//
//	prog 4242 [001] 77.000250:  250000 cpu-clock:  55d0c8a01234 dot+0x24 (/home/me/prog)
func (p *Profile) readScript(text string) {
	var (
		heading = regexp.MustCompile(`^(?:.*?\s(\d+)(?:/\d+)?\s.*?|.*?)(?:(?:^|\s)(\d+)\s+)?[a-zA-Z][^\s:]*(?::[a-zA-Z_]\S*)?:(?:\s+|$)`)
		frame   = regexp.MustCompile(`^\s*([0-9a-f]+)(?:\s+([^(].*?|\(anon.*?)(?:\+(0x[0-9a-f]+))?)??(?:\s+\(([/\[][^()]*?|inlined)(?: \(deleted\))?\))?$`)
		mapped  = regexp.MustCompile(`PERF_RECORD_MMAP2? (\d+)/\d+: \[(\w+)\((\w+)\) @ (\w+).*\]: \S+ (.*)`)
	)
	mappings := map[string][]mapping{} // by file, and all of them under ""
	process, weight, taken := "", 1.0, false
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		inChain := false
		switch line = strings.TrimRight(line, " \t\r\n"); {
		case line == "":
			taken = false
			continue
		case line[0] == '#', line[0] == '\t' && taken:
			continue
		case strings.Contains(line, "PERF_RECORD_"):
			if m := mapped.FindStringSubmatch(line); m != nil && len(m[5]) <= maxPath {
				in := mapping{m[5], hexadecimal(m[2]), hexadecimal(m[2]) + hexadecimal(m[3]), hexadecimal(m[4])}
				mappings[in.file], mappings[""] = append(mappings[in.file], in), append(mappings[""], in)
			}
			continue
		case line[0] == '\t':
			inChain = true
		default:
			process, weight, taken = "", 1, false
			if m := heading.FindStringSubmatch(line); m != nil {
				if process, line = m[1], line[len(m[0]):]; m[2] != "" {
					weight, _ = strconv.ParseFloat(m[2], 64)
				}
			}
		}
		m := frame.FindStringSubmatch(line)
		if m == nil || m[4] == "inlined" {
			continue
		}
		// perf gives the addresses of a call chain as offsets in their files.
		at := place{file: m[4], address: hexadecimal(m[1]), inFile: inChain && m[4] != "", process: process}
		if m[3] != "" {
			at.symbol, at.offset = m[2], hexadecimal(m[3])
		}
		known := mappings[at.file]
		for i := len(known) - 1; i >= max(len(known)-latestMappings, 0) && !at.inFile; i-- {
			if in := known[i]; in.start <= at.address && at.address < in.end {
				at.file, at.address, at.inFile = in.file, at.address-in.start+in.offset, true
			}
		}
		p.add(at, weight)
		taken = true
	}
}
