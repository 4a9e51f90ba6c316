package listing

import (
	"bufio"
	"encoding/hex"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/mc"
)

// maxReported bounds the errors of one input.
const maxReported = 20

// Bytes disassembles text such as "0x0f 0x58 0xc1". Bytes in [brackets] are
// decoded apart from their neighbours, and # starts a comment.
//
// Bytes that do not decode are skipped. They are returned as undecoded, after
// all the rest has been written.
func (o *Options) Bytes(w io.Writer, name string, text []byte) (undecoded, err error) {
	source := byteSource{name: name, text: assembler.WithLineFeeds(strings.TrimPrefix(string(text), "\uFEFF"))}
	if err := source.parse(); err != nil {
		return nil, err
	}
	printer := o.Target.NewPrinter(Spelling{Dialect: o.Dialect, Hex: o.Hex})
	out := bufio.NewWriterSize(w, textStep)
	_, _ = out.WriteString(o.header()) // Flush reports any error
	var in mc.Inst
	var faults []fault
	at := 0
	for _, end := range source.groupEnds {
		for at < end {
			length, err := o.Target.Next(source.code[at:end], &in)
			if err == nil {
				_, _ = out.Write(o.AppendLine(out.AvailableBuffer(), printer, &in, source.code[at:at+length]))
			} else if len(faults) < maxReported {
				faults = append(faults, fault{at, err})
			}
			at += length
		}
	}
	return source.explain(faults), out.Flush()
}

// byteSource is a list of bytes written as text.
type byteSource struct {
	name, text string
	code       []byte
	groupEnds  []int // where decoding starts afresh
}

func (s *byteSource) errorAt(offset int, message string) error {
	return (&assembler.Error{Offset: offset, Message: message}).In(s.name, s.text)
}

func isSeparator(c byte) bool {
	return c == ' ' || c == ',' || c == '\n' || c == '\t' || c == '\r' || c == '[' || c == ']' || c == '#'
}

// words yields each number or bracket, with its offset.
func (s *byteSource) words(yield func(int, string) bool) {
	for at, text := 0, s.text; at < len(text); {
		start, c := at, text[at]
		switch at++; {
		case c == '#':
			comment, _, _ := strings.Cut(text[at:], "\n")
			at += len(comment)
			continue
		case !isSeparator(c):
			for at < len(text) && !isSeparator(text[at]) {
				at++
			}
		case c != '[' && c != ']':
			continue
		}
		if !yield(start, text[start:at]) {
			return
		}
	}
}

func (s *byteSource) parse() error {
	s.code = make([]byte, 0, len(s.text)/len("0x00 "))
	for offset, word := range s.words {
		if word == "[" || word == "]" {
			s.groupEnds = append(s.groupEnds, len(s.code))
			continue
		}
		b, ok := parseByte(word)
		if !ok {
			return s.errorAt(offset, "expected a byte such as 0x90")
		}
		s.code = append(s.code, b)
	}
	s.groupEnds = append(s.groupEnds, len(s.code))
	return nil
}

func parseByte(word string) (byte, bool) {
	var b [1]byte
	if len(word) == len("0x00") && word[:2] == "0x" {
		_, err := hex.Decode(b[:], []byte(word[2:]))
		return b[0], err == nil
	}
	n, err := strconv.ParseUint(word, 0, 8)
	return byte(n), err == nil
}

// fault is bytes that do not decode, from an index of byteSource.code on.
type fault struct {
	index int
	cause error
}

// explain finds the places of faults, which are in order.
func (s *byteSource) explain(faults []fault) error {
	var errs []error
	index := 0
	for offset, word := range s.words {
		if len(errs) == len(faults) {
			break
		} else if word == "[" || word == "]" {
			continue
		}
		if next := faults[len(errs)]; next.index == index {
			errs = append(errs, s.errorAt(offset, next.cause.Error()))
		}
		index++
	}
	return errors.Join(errs...)
}
