package config

import (
	"go.yaml.in/yaml/v3"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/words"
)

func (d *decoder) pitfallFields(p *catalog.Pitfall, known *catalog.Catalog) fields {
	return fields{
		"id":               d.text(&p.ID),
		"name":             d.text(&p.Name),
		"failure":          d.text(&p.Failure),
		"mechanism":        d.text(&p.Mechanism),
		"promise":          d.text(&p.Promise),
		"hypothesis":       d.text(&p.Hypothesis),
		"workload":         d.text(&p.Workload),
		"faults":           d.text(&p.Faults),
		"oracle":           d.text(&p.Oracle),
		"claim_categories": d.someOf(&p.ClaimCategories, catalog.ClaimCategories()),
		"categories":       d.someOf(&p.Categories, catalog.Categories()),
		"techniques":       d.someOf(&p.Techniques, catalog.IDs(known.Techniques)),
		"nemeses":          d.someOf(&p.Nemeses, catalog.IDs(known.Nemeses)),
		"model":            oneOf(d, &p.Model, catalog.Models()...),
		"checker":          oneOf(d, &p.Checker, catalog.IDs(known.Checkers)...),
		"words":            d.wordList(&p.Words),
		"guide":            func(n *yaml.Node) { d.mapping(n, d.guideFields(&p.Guide)) },
		"probes":           func(n *yaml.Node) { p.Probes = d.probes(n) },
	}
}

func (d *decoder) guideFields(g *catalog.Guide) fields {
	return fields{
		"names":                  d.wordList(&g.Names),
		"signs":                  d.wordList(&g.Signs),
		"topic":                  d.wordList(&g.Topic),
		"faults":                 d.someOf(&g.Faults, catalog.FaultKinds()),
		"breaks_linearizability": d.boolean(&g.BreaksLinearizability),
		"needs_history":          d.boolean(&g.NeedsHistory),
	}
}

func (d *decoder) probes(n *yaml.Node) map[string]string {
	probes, signals := map[string]string{}, fields{}
	for _, signal := range diffscope.SignalRules() {
		signals[signal.ID] = func(n *yaml.Node) {
			if probe, ok := d.scalar(n); ok {
				probes[signal.ID] = probe
			}
		}
	}
	d.mapping(n, signals)
	return probes
}

// wordList reads words and phrases, as a YAML list or separated by commas.
func (d *decoder) wordList(into *words.List) setter {
	return func(n *yaml.Node) {
		var lists []words.List
		d.each(func(n *yaml.Node) {
			written, _ := d.scalar(n) // it reports what is no text
			var list words.List
			if err := list.UnmarshalText([]byte(written)); err != nil {
				d.fail(n, "%s", err)
			}
			lists = append(lists, list)
		})(n)
		*into = words.Union(lists...)
	}
}

func (d *decoder) pitfall(n *yaml.Node, known *catalog.Catalog) *catalog.Catalog {
	var p catalog.Pitfall
	if !d.mapping(n, d.pitfallFields(&p, known)) {
		return known
	}
	extended, err := known.Extend(p)
	if err != nil {
		d.fail(n, "%s", err)
		return known
	}
	return extended
}
