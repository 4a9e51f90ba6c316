package tdgen

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/support/pooled"
	"github.com/lathe-ir/lathe/mc"
	"github.com/lathe-ir/lathe/tablegen"
)

// pools stores each distinct string and list once in the set's tables.
type pools struct {
	text         strings.Builder
	textSpans    map[string]pooled.Span
	operandSpans map[operandList]pooled.Span
	regSpans     map[string]pooled.Span
	valueTypes   map[*tablegen.Record]mc.Type
	overflowed   bool
}

type operandList [mc.MaxOperands]mc.OperandDesc

func (p *pools) initPools(set *mc.Set) {
	p.text.WriteString(set.Text)
	p.textSpans = map[string]pooled.Span{}
	p.operandSpans = map[operandList]pooled.Span{}
	p.regSpans = map[string]pooled.Span{}
	p.valueTypes = map[*tablegen.Record]mc.Type{}
}

func (p *pools) span(start, n int) pooled.Span {
	if start > pooled.MaxSpanStart || n > pooled.MaxSpanLen {
		p.overflowed = true
		return 0
	}
	return pooled.MakeSpan(start, n)
}

func appendList[T any](p *pools, table *[]T, list []T) pooled.Span {
	if len(list) == 0 {
		return 0
	}
	*table = append(*table, list...)
	return p.span(len(*table)-len(list), len(list))
}

func internList[K comparable, T any](p *pools, spans map[K]pooled.Span, key K, table *[]T, list []T) pooled.Span {
	span, ok := spans[key]
	if !ok {
		span = appendList(p, table, list)
		spans[key] = span
	}
	return span
}

// internValue suits the tables that have few entries.
func internValue[T comparable](table *[]T, value T) uint16 {
	i := slices.Index(*table, value)
	if i < 0 {
		i = len(*table)
		*table = append(*table, value)
	}
	return uint16(i)
}

func (b *builder) internText(s string) pooled.Span {
	span, ok := b.textSpans[s]
	if !ok {
		span = b.span(b.text.Len(), len(s))
		b.text.WriteString(s)
		b.textSpans[s] = span
		b.set.Text = b.text.String()
	}
	return span
}

func (b *builder) internRegs(regs []mc.Reg) pooled.Span {
	if len(regs) == 0 {
		return 0
	}
	return internList(&b.pools, b.regSpans, fmt.Sprint(regs), &b.set.RegLists, regs)
}

func (b *builder) internOperands(operands []Operand) pooled.Span {
	var list operandList
	for i := range operands {
		list[i] = operands[i].OperandDesc
	}
	return internList(&b.pools, b.operandSpans, list, &b.set.OperandLists, list[:len(operands)])
}

func (b *builder) checkLimits() {
	if b.overflowed || len(b.set.Descs) > math.MaxUint16 || len(b.set.Regs) > math.MaxUint16 {
		b.mistakes = append(b.mistakes, errors.New("error: the description is too large: it may have 65535 "+
			"instructions, 1023 registers in a class, and 1023 bytes in a name or an assembly string"))
	}
}
