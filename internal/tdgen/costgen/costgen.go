// Package costgen turns the TableGen description of a target's processors into Go source for a cost.Table.
//
// It needs files written in the vocabulary of Costs.td. They stand apart from the description of the instructions,
// so that an extension need not know of them.
package costgen

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"go/format"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/cost"
	"github.com/lathe-ir/lathe/tablegen"
)

//go:embed Costs.td
var vocabulary embed.FS

// Generate reads Processors.td among some files, and returns a file of package costs that defines Table.
func Generate(files fs.FS) ([]byte, error) {
	records, err := tablegen.Load(tablegen.Options{Include: tablegen.FirstOf(tablegen.FS(files), tablegen.FS(vocabulary)), IncludeOnce: true},
		tablegen.Source{Name: "<costs>", Text: `include "Processors.td"`})
	if err != nil {
		return nil, err
	}
	g := generator{classes: records.DerivedFrom("CostClass")}
	g.printf("// Code generated from the TableGen description. DO NOT EDIT.\n\npackage costs\n\nimport %q\n\n", "github.com/lathe-ir/lathe/internal/cost")
	g.printf("// Table holds the target's processor models. It must not be changed.\nvar Table = cost.Table{\nModels: []*cost.Model{")
	models := records.DerivedFrom("ProcessorModel")
	for _, model := range models {
		g.printf("&model%s, ", model.Name())
	}
	g.printf("},\nRules: []cost.Rule{\n")
	for _, rule := range records.DerivedFrom("Classify") {
		g.rule(rule)
	}
	g.printf("},\n}\n")
	for _, model := range models {
		g.model(model)
	}
	if len(g.mistakes) > 0 {
		return nil, errors.Join(g.mistakes...)
	}
	return format.Source(g.out.Bytes())
}

type generator struct {
	out      bytes.Buffer
	mistakes []error
	classes  []*tablegen.Record
	// ports are those of the current model, in the order of their first uses.
	ports []string
}

func (g *generator) printf(format string, args ...any) { fmt.Fprintf(&g.out, format, args...) }

// field reads a field, and notes a mistake if it cannot.
func field[T any](g *generator, get func(string) (T, error), name string) T {
	value, err := get(name)
	if err != nil {
		g.mistakes = append(g.mistakes, err)
	}
	return value
}

func (g *generator) rule(r *tablegen.Record) {
	patterns := strings.Fields(field(g, r.Text, "Mnemonics"))
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			g.mistakes = append(g.mistakes, r.Errorf("%q is not a pattern", pattern))
		}
	}
	g.printf("{Mnemonics: %q, InRegisters: cost.%s, WithMemory: cost.%s},\n", strings.Join(patterns, " "),
		field(g, r.Def, "InRegisters").Name(), field(g, r.Def, "WithMemory").Name())
}

func (g *generator) model(r *tablegen.Record) {
	g.printf("\nvar model%s = cost.Model{\nName: %q,\nCPUs: %q,\n", r.Name(), field(g, r.Text, "Name"), strings.Join(strings.Fields(field(g, r.Text, "CPUs")), " "))
	for name := range strings.FieldsSeq(`Megahertz IssueWidth VectorBits FetchBytes FetchBlocks StoreForwarding VectorStoreForwarding FailedForwarding
		ScaledIndexLatency AccumulatorLatency BypassLatency Imbalance`) {
		g.printf("%s: %d,\n", name, field(g, r.Int, name))
	}
	for name := range strings.FieldsSeq("IssuesWholeCycles RenamesMemory StoresByLine FusesArithmetic SplitsIndexed CountsWaitForResult") {
		g.printf("%s: %t,\n", name, field(g, r.Bool, name))
	}
	g.ports = nil
	given := g.costsOf(r)
	g.printf("PortNames: %q,\nCosts: [cost.NumClasses][cost.NumWidths]cost.Cost{\n", strings.Join(g.ports, " "))
	for _, class := range g.classes {
		name := class.Name()
		for like := class; given[name] == nil; {
			name = field(g, like.Text, "Like")
			next := slices.IndexFunc(g.classes, func(c *tablegen.Record) bool { return c.Name() == name })
			if next < 0 {
				g.mistakes = append(g.mistakes, r.Errorf("%s has no Cost for %s", r.Name(), like.Name()))
				return
			}
			like = g.classes[next]
		}
		g.printf("cost.%s: {", class.Name())
		for _, c := range given[name] {
			g.printf("{Latency: %d, Slots: %d, Uses: [cost.MaxUses]cost.Use{", c.Latency, c.Slots)
			for _, use := range c.Uses {
				if use.Ports != 0 {
					g.printf("{Ports: %#x, Cycles: %g}, ", use.Ports, use.Cycles)
				}
			}
			g.printf("}}, ")
		}
		g.printf("},\n")
	}
	g.printf("},\n}\n")
}

// costsOf returns the costs that a model states, by the name of their class.
func (g *generator) costsOf(model *tablegen.Record) map[string]*[cost.NumWidths]cost.Cost {
	const widest = cost.NumWidths - 1
	given := map[string]*[cost.NumWidths]cost.Cost{"Free": {{Slots: 1}, {Slots: 1}, {Slots: 1}}}
	for _, entry := range field(g, model.Defs, "Costs") {
		c, from := g.cost(entry), int(field(g, entry.Int, "FromBits"))/256
		wide := c
		for i := 0; i < len(wide.Uses) && from < widest; i++ {
			use := &wide.Uses[i]
			use.Cycles *= float32(field(g, model.Int, "WideCycles"))
			if rest := use.Ports &^ g.portsOf(model, "NarrowPorts"); rest != 0 {
				use.Ports = rest
			}
		}
		for _, class := range field(g, entry.Defs, "Classes") {
			if given[class.Name()] == nil {
				if given[class.Name()] = new([cost.NumWidths]cost.Cost); from > 0 {
					g.mistakes = append(g.mistakes, model.Errorf("%s costs wide vectors of %s before narrow ones", model.Name(), class.Name()))
				}
			}
			costs := given[class.Name()]
			for width := from; width < widest; width++ {
				costs[width] = c
			}
			costs[widest] = wide
		}
	}
	return given
}

func (g *generator) cost(entry *tablegen.Record) cost.Cost {
	c := cost.Cost{Latency: uint8(field(g, entry.Int, "Latency")), Slots: uint8(field(g, entry.Int, "Slots"))}
	for i, use := range field(g, entry.Defs, "Uses") {
		if i == cost.MaxUses {
			g.mistakes = append(g.mistakes, entry.Errorf("a Cost has at most %d uses", cost.MaxUses))
			break
		}
		c.Uses[i] = cost.Use{Ports: g.portsOf(use, "Ports"), Cycles: float32(field(g, use.Int, "Cycles")) / float32(field(g, use.Int, "Per"))}
	}
	return c
}

func (g *generator) portsOf(r *tablegen.Record, name string) (ports cost.Ports) {
	for port := range strings.FieldsSeq(field(g, r.Text, name)) {
		if !slices.Contains(g.ports, port) {
			if g.ports = append(g.ports, port); len(g.ports) > (^cost.Ports(0)).Len() {
				g.mistakes = append(g.mistakes, r.Errorf("the port %s is one too many", port))
			}
		}
		ports |= 1 << slices.Index(g.ports, port)
	}
	return ports
}
