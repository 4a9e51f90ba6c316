// Package fragment repairs assembly text that was pasted from elsewhere, so that its loops can be counted.
package fragment

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/internal/support/lazy"
)

// Syntax is a kind of assembly text.
type Syntax uint8

// The syntaxes.
const (
	ATT Syntax = iota
	Intel
	AArch64
)

// SyntaxOf returns the syntax in which assembly text starts, going by how it spells its first register.
func SyntaxOf(text []byte) Syntax {
	const start = `(?im)^(?:[^#;"\n]*:)?[ \t\xa0]*[a-z][^#;"\n%/]*?[ \t\xa0,\[(*{]`
	const register = `(?:%|((?:[re]?[abcd]x|[re][sd]i|[re][sb]p|r\d\d?[dwb]?|[xyz]mm\d+|[abcd]l)\b)|((?:[xwdsq]\d\d?,|v\d\d?\.)))`
	switch found := regexp.MustCompile(start + register).FindSubmatch(text); {
	case found != nil && found[1] != nil:
		return Intel
	case found != nil && found[2] != nil:
		return AArch64
	}
	return ATT
}

// rewrite replaces what a pattern matches in a line.
type rewrite struct {
	pattern *regexp.Regexp
	with    string
}

func rewrites(pairs ...string) (list []rewrite) {
	for pair := range slices.Chunk(pairs, 2) {
		list = append(list, rewrite{regexp.MustCompile(pair[0]), pair[1]})
	}
	return list
}

// fragmentSyntax holds the patterns for Complete.
type fragmentSyntax struct {
	// disassembly is for objdump's output, intel for MASM's and NASM's spellings, and common for any text.
	disassembly, intel, common []rewrite

	dumpedLine, directive, definition, localLabel, sourceFile *regexp.Regexp
}

var fragments = lazy.Value[*fragmentSyntax]{Make: func() *fragmentSyntax {
	return &fragmentSyntax{
		disassembly: rewrites(
			`^(\S+:\s+file format|Disassembly of section|\s*\.\.\.).*`, ``,
			`^[0-9a-f]+ <(.*)>:$`, `.globl "$1"; "$1":`,
			`^\s*([0-9a-f]+):\s+(?:(?:[0-9a-f]{2}|[0-9a-f]{8})(?:\s+|$))*`, `.L$1: `,
			`\s(?:0x)?([0-9a-f]+) <.*>(\s*//.*)?$`, ` .L$1`,
			`: (?:(?:data16|cs) )+nop`, `: nop`,
		),
		intel: rewrites(
			`^([^"]*?);.*`, `$1`,
			`^(\S+)\s+(?i:proc)\b.*`, `.globl "$1"; "$1":`,
			`(?i)^\s*(\S+\s+(endp|ends|segment)|public|extrn|extern|include|includelib|end|npad|align|bits|default|title)(\s.*|$)`, ``,
			`(?i)^\s*global\s+(\w+).*`, `.globl $1`,
			`(?i)^\s*(section|segment)\s+(\.\w+).*`, `.section $2`,
			`(?i)^\s*(\S+?):?\s+(d[bwdq]|res[bwdq])\s.*`, ``,
			`^\s*([\w$]+)\s*=\s*(-?\d+)\s*$`, `$1 = $2`,
			`\$(L[LN]\d+)@(\w+)`, `.${1}_$2`,
			`(?i)\b(short|near|rel)\s+`, ``,
			`(?i)\b(byte|[dq]?word|[xyz]mmword)\s*\[`, `$1 ptr [`,
			`\b(\d[0-9a-fA-F]*)[hH]\b`, `0x$1`,
			`(?i)\bptr (__(real|[xyz]mm))@(\w+)`, `ptr ${1}_$3[rip]`,
		),
		common: rewrites(
			// Compiler Explorer demangles names.
			`^([A-Za-z_(][^"#]*[()<> ][^"#]*):\s*(#.*)?$`, `.globl "$1"; "$1":`,
			`^(\s+(?:callq?|jmp))\s+([A-Za-z_][^"#%\[]*[(<:][^"#%\[]*?)(@PLT)?\s*(#.*)?$`, `$1 "$2"`,
			`@(TLVP|SECREL32|IMGREL)\b`, ``,
		),
		dumpedLine: regexp.MustCompile(`(?m)^\s*[0-9a-f]+:\s(.*\s)?(j[a-z]+|b\.\w+|[ct]bn?z.*,)\s+(0x)?[0-9a-f]+ <`),
		directive:  regexp.MustCompile(`^((?:\s*[\w.$]+:)*\s*)(\.\w+)(\s.*|;.*|$)`),
		definition: regexp.MustCompile(`(?m)(?:^|[\s;:])(\.L[\w.$]*)\s*[:=]|\.(?:set|equ)\s+(\.L[\w.$]*)`),
		localLabel: regexp.MustCompile(`\.L[\w.$]*|\b\d+[bf]\b`),
		sourceFile: regexp.MustCompile(`(?m)^\s*\.file\s+(\d+)`),
	}
}}

// Complete makes assembly that was cut from a larger file, or written for another system, fit to be assembled
// for its loops. It drops the directives that do not shape the code, and defines the missing labels outside the code,
// so that a jump to one leaves the function. Each line keeps its number.
func Complete(source []byte, kind Syntax) []byte {
	syntax := fragments.Get()
	text := assembler.WithLineFeeds(strings.TrimPrefix(string(source), "\ufeff"))
	text = strings.NewReplacer("\r", "", "\u00a0", " ").Replace(text)
	steps := syntax.common
	if syntax.dumpedLine.MatchString(text) {
		steps = syntax.disassembly
	} else if kind == Intel {
		steps = slices.Concat(syntax.intel, steps)
	}
	files := map[string]bool{}
	for _, found := range syntax.sourceFile.FindAllStringSubmatch(text, -1) {
		files[found[1]] = true
	}
	var out strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		for _, step := range steps {
			line = step.pattern.ReplaceAllString(line, step.with)
		}
		if parts := syntax.directive.FindStringSubmatch(line); parts != nil {
			line = parts[1] + portableDirective(strings.ToLower(parts[2]), parts[3], files)
		}
		out.WriteString(line + "\n")
	}
	return []byte(withMissingLabels(out.String()))
}

// portableDirective returns what a directive of any system means for the code, in ELF's terms.
func portableDirective(name, operands string, files map[string]bool) string {
	first, _, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(operands, "\t", " ")), " ")
	switch name {
	case ".section", ".pushsection":
		section := ".rodata"
		if lower := strings.ToLower(first); strings.HasPrefix(lower, ".text") || strings.Contains(lower, ",__text") || strings.Contains(operands, `"ax`) {
			section = ".text"
		} else if strings.Contains(lower, "debug") {
			section = `.ignored,""`
		}
		return name + " " + section
	case ".const", ".cstring", ".literal4", ".literal8", ".literal16", ".rdata":
		return ".section .rodata"
	case ".code":
		return ".text"
	case ".loc":
		if !files[first] {
			return ""
		}
	case ".type":
		if !strings.Contains(operands, "function") {
			return ""
		}
	case ".uleb128", ".sleb128": // these may measure distances to missing labels, and no jump table has them
		return ""
	case ".text", ".data", ".bss", ".popsection", ".previous", ".globl", ".global", ".file", ".intel_syntax", ".att_syntax",
		".align", ".balign", ".p2align", ".byte", ".short", ".word", ".value", ".long", ".int", ".quad", ".octa", ".float", ".double",
		".zero", ".skip", ".space", ".fill", ".nops", ".ascii", ".asciz", ".string", ".set", ".equ", ".equiv", ".include", ".incbin",
		".macro", ".endm", ".exitm", ".purgem", ".altmacro", ".rept", ".irp", ".irpc", ".endr", ".else", ".elseif", ".endif",
		".error", ".err", ".inst", ".hword", ".xword", ".2byte", ".4byte", ".8byte", ".req", ".code16", ".code32", ".insn":
	default:
		if !strings.HasPrefix(name, ".if") {
			return ""
		}
	}
	return name + operands
}

func withMissingLabels(text string) string {
	syntax, missing := fragments.Get(), map[string]bool{}
	for _, label := range syntax.localLabel.FindAllString(text, -1) {
		missing[label] = true
	}
	for _, found := range syntax.definition.FindAllStringSubmatch(text, -1) {
		delete(missing, found[1]+found[2])
	}
	var before, after strings.Builder
	for _, label := range slices.Sorted(maps.Keys(missing)) {
		switch last := len(label) - 1; {
		case label[0] == '.':
			fmt.Fprintf(&after, "%s: .zero 64\n", label)
		case label[last] == 'f':
			fmt.Fprintf(&after, "%s: .zero 64\n", label[:last])
		default:
			fmt.Fprintf(&before, ".data; %s: .zero 64; .text; ", label[:last])
		}
	}
	return before.String() + text + ".data\n" + after.String()
}
