package listing

import (
	"context"
	"fmt"
	"io"
	"math/bits"
	"runtime"
	"slices"
	"sort"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/lathe-ir/lathe/mc"
)

// batchBytes is about how much code a worker lists before it waits for its turn to write.
const batchBytes = 32 << 10

// A stripped file's code may all be one range. A worker writes its text at each step of textStep bytes
// if its turn has come, and waits for its turn at maxText.
const textStep, maxText = 64 << 10, 8 << 20

// batch is the code of some consecutive symbols of a section.
type batch struct {
	section    *section
	first, end int
	turn, done chan struct{} // closed when it may write, and when it has
}

// ELF disassembles the code of an object, executable or shared library. Decoding
// starts afresh at each symbol, and bytes that do not decode are listed as <unknown>.
func (o *Options) ELF(ctx context.Context, w io.Writer, name string, data []byte) error {
	file, err := readObject(data, o.Target)
	if err != nil {
		return fmt.Errorf("%s: error: %w", name, err)
	}
	if _, err := fmt.Fprintf(w, "\n%s:\tfile format %s\n", name, file.format); err != nil {
		return err
	}
	batches := file.batches()
	group, ctx := errgroup.WithContext(ctx)
	for range min(runtime.GOMAXPROCS(0), len(batches)) {
		group.Go(func() error {
			const textPerByte = 32
			l := newLister(ctx, o, file, w)
			l.text = make([]byte, 0, min(textPerByte*min(len(data), maxText), maxText+2*textStep))
			for b := range batches {
				if err := l.list(b); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func (o *object) batches() <-chan batch {
	var list []batch
	turn := make(chan struct{})
	close(turn)
	for _, s := range o.sections {
		for first := 0; s != nil && s.code != nil && first < len(s.symbols); {
			end := first + 1
			for end < len(s.symbols) && s.symbols[end].address-s.symbols[first].address < batchBytes {
				end++
			}
			done := make(chan struct{})
			list = append(list, batch{s, first, end, turn, done})
			first, turn = end, done
		}
	}
	queue := make(chan batch, len(list))
	for _, b := range list {
		queue <- b
	}
	close(queue)
	return queue
}

// lister is one worker.
type lister struct {
	*Options
	ctx     context.Context
	file    *object
	facts   *Facts
	w       io.Writer
	printer Printer
	batch   batch
	end     uint64 // the address after the current instruction
	in      mc.Inst
	text    []byte
}

func newLister(ctx context.Context, o *Options, file *object, w io.Writer) *lister {
	l := &lister{Options: o, ctx: ctx, file: file, facts: o.Target.Facts(), w: w}
	l.printer = o.Target.NewPrinter(Spelling{Dialect: o.Dialect, Hex: true, Target: l.appendTarget, Page: l.appendPage})
	return l
}

func (l *lister) list(b batch) error {
	l.batch = b
	s := b.section
	if b.first == 0 {
		l.text = fmt.Appendf(l.text, "\nDisassembly of section %s:\n", s.name)
	}
	for i := b.first; i < b.end; i++ {
		start, end := s.symbols[i].address, s.address+s.size
		if i+1 < len(s.symbols) {
			end = s.symbols[i+1].address
		}
		l.text = fmt.Appendf(l.text, "\n%016x <%s>:\n", start, s.symbols[i].name)
		if err := l.listRange(start, end); err != nil {
			return err
		}
	}
	if err := l.flush(); err != nil {
		return err
	}
	close(b.done)
	return nil
}

// flush waits until the earlier batches have been written, and writes the text.
func (l *lister) flush() error {
	select {
	case <-l.batch.turn:
	case <-l.ctx.Done():
	}
	if err := l.ctx.Err(); err != nil {
		return err
	}
	_, err := l.w.Write(l.text)
	l.text = l.text[:0]
	return err
}

func (l *lister) listRange(address, end uint64) error {
	s, nextStep := l.batch.section, textStep
	relocations := s.relocations[sort.Search(len(s.relocations), func(i int) bool { return s.relocations[i].address >= address }):]
	for ; address < end; address = l.end {
		l.appendInstruction(address, s.code[address-s.address:end-s.address])
		for ; len(relocations) > 0 && relocations[0].address < l.end; relocations = relocations[1:] {
			r := relocations[0]
			l.text = fmt.Appendf(l.text, "\t\t%016x:  %v\t%s", r.address, l.facts.RelocationName(r.kind), r.target)
			if r.addend != 0 {
				l.text = fmt.Appendf(l.text, "%+#x", r.addend)
			}
			l.text = append(l.text, '\n')
		}
		if len(l.text) < nextStep {
			continue
		}
		if len(l.text) > maxText || l.hasTurn() {
			if err := l.flush(); err != nil {
				return err
			}
		}
		nextStep = len(l.text) + textStep
	}
	return nil
}

func (l *lister) hasTurn() bool {
	select {
	case <-l.batch.turn:
		return true
	default:
		return false
	}
}

// appendColumns appends the address and bytes that come before an instruction's text. It writes
// over blanks, which is much quicker than appending piece by piece.
func appendColumns(dst []byte, address uint64, code []byte, words bool) []byte {
	const addressWidth, textColumn, wordSize, wordColumn = 8, 39, 4, 23
	const blanks = "                                                                "
	dst = slices.Grow(dst, len(blanks))
	line := (*[len(blanks)]byte)(dst[len(dst):cap(dst)])
	copy(line[:], blanks)
	at := max(addressWidth, (bits.Len64(address)+3)/4)
	line[at-1], line[at] = '0', ':'
	for i := at - 1; address != 0; i, address = i-1, address>>4 {
		line[i] = hexDigits[address&15]
	}
	if words && len(code) == wordSize {
		for i, b := range code {
			line[at+2*(wordSize-i)], line[at+2*(wordSize-i)+1] = hexDigits[b>>4], hexDigits[b&15]
		}
		return dst[:len(dst)+max(wordColumn, (at+2+2*wordSize)|7)]
	}
	for _, b := range code {
		line[at+2], line[at+3] = hexDigits[b>>4], hexDigits[b&15]
		at += 3
	}
	// The tab that follows then moves by one column, to a tab stop.
	return dst[:len(dst)+max(textColumn, (at+1)|7)]
}

func (l *lister) appendInstruction(address uint64, code []byte) {
	in := &l.in
	length, err := l.Target.Next(code, in)
	l.end = address + uint64(length)
	text := appendColumns(l.text, address, code[:length], l.facts.Words)
	if err != nil {
		l.text = append(text, "\t<unknown>\n"...)
		return
	}
	start := len(text)
	text = l.printer.Append(append(text, '\t'), in)
	if distance, ok := l.Target.Referent(in); ok {
		text = l.appendTarget(l.startComment(text, start), distance)
	}
	l.text = l.endLine(text, start, l.printer, in, code[:length])
}

func (l *lister) appendPage(dst []byte, distance int64) []byte {
	const pageSize = 4096
	return l.appendAddress(dst, (l.end-1)&^(pageSize-1)+uint64(distance))
}

// appendTarget appends the address that is a distance from the current instruction's end, and its name.
func (l *lister) appendTarget(dst []byte, distance int64) []byte {
	return l.appendAddress(dst, l.end+uint64(distance))
}

func (l *lister) appendAddress(dst []byte, address uint64) []byte {
	dst = strconv.AppendUint(append(dst, "0x"...), address, 16)
	sym, ok := l.file.symbolAt(address, l.batch.section)
	if !ok {
		return dst
	}
	dst = append(append(dst, " <"...), sym.name...)
	if address != sym.address {
		dst = strconv.AppendUint(append(dst, "+0x"...), address-sym.address, 16)
	}
	return append(dst, '>')
}
