package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
)

const (
	mostScenarios = 4
	mostLeads     = 2
	// mostByTopic is how far down the ranking a pitfall may be that no signal or surface points at.
	mostByTopic = 2
	// lastResort fits any code, as every function has ways to fail.
	lastResort = "error-swallowed"
)

// suspicion is a pitfall, and the places that point at it.
type suspicion struct {
	pitfall catalog.Pitfall
	leads   []lead
}

// lead is one changed line that gives a reason to test.
type lead struct {
	at plan.Citation
	// name is the symbol, surface or file, and subject the lock, field or condition within it.
	name, subject string
	// detail is what changed, and probe the step that makes it matter.
	detail, probe string
}

func (l lead) symbol() string { return markdown.Code(l.name) }

func (in Input) suspicions() []suspicion {
	var all []suspicion
	used, riskiest := map[plan.Citation]bool{}, in.riskiestLead()
	for rank, id := range in.pitfallOrder() {
		pitfall, known := in.Catalog.Pitfall(id)
		unneeded := id == lastResort && len(all) > 0 && !slices.Contains(in.Scope.Pitfalls, id)
		if !known || len(all) == mostScenarios || unneeded {
			continue
		}
		isUsed := func(l lead) bool { return used[l.at] }
		leads := slices.DeleteFunc(slices.Concat(in.signalLeads(id), in.surfaceLeads(id)), isUsed)
		if len(leads) == 0 && (rank < mostByTopic && !used[riskiest.at] || len(all) == 0 || in.noted(id)) {
			leads = []lead{riskiest}
		}
		leads = leads[:min(len(leads), mostLeads)]
		if len(leads) > 0 {
			all = append(all, suspicion{pitfall, leads})
			used[leads[0].at] = true
		}
	}
	return all
}

func (in Input) noted(pitfall string) bool {
	namesIt := func(note string) bool { return strings.Contains(strings.ToLower(note), pitfall) }
	return slices.ContainsFunc(in.Notes, namesIt)
}

// pitfallOrder puts first what the maintainers' notes name.
func (in Input) pitfallOrder() []string {
	order := slices.DeleteFunc(catalog.IDs(in.Catalog.Pitfalls), func(id string) bool { return !in.noted(id) })
	for _, id := range append(slices.Clone(in.Scope.Pitfalls), lastResort) {
		if !slices.Contains(order, id) {
			order = append(order, id)
		}
	}
	return order
}

func (in Input) signalLeads(pitfall string) []lead {
	var leads []lead
	for _, s := range in.Scope.Signals {
		if slices.Contains(s.Pitfalls, pitfall) {
			leads = append(leads, in.leadOf(s))
		}
	}
	return leads
}

func (in Input) leadOf(s diffscope.Signal) lead {
	l := lead{
		at:   plan.Citation{Path: s.Path, Line: s.Line, AtBase: s.AtBase},
		name: cmp.Or(s.Symbol, s.Subject, s.Path), subject: s.Subject, detail: s.Detail,
	}
	if s.Symbol != "" {
		l.detail = "in " + l.symbol() + ", " + s.Detail
	}
	l.probe = in.Catalog.Probe(s.ID, l.symbol(), markdown.Code(cmp.Or(s.Subject, l.name)))
	return l
}

// surfaceLeads adds the changed formats and settings that raised no signal.
func (in Input) surfaceLeads(pitfall string) []lead {
	var leads []lead
	for _, s := range in.Scope.Surfaces {
		signalled := slices.ContainsFunc(in.Scope.Signals, func(signal diffscope.Signal) bool {
			return signal.Path == s.Path && signal.Detail == s.Change
		})
		if s.Change != "" && !signalled && slices.Contains(s.Pitfalls, pitfall) {
			leads = append(leads, lead{at: plan.Citation{Path: s.Path, Line: s.Line}, name: s.Name, detail: s.Change})
		}
	}
	return leads
}

// riskiestLead aims at the riskiest changed line, for a pitfall that only the names in the code point at.
func (in Input) riskiestLead() lead {
	if len(in.Scope.Symbols) == 0 {
		at := slices.IndexFunc(in.Scope.Files, func(f diffscope.File) bool { return f.Harmless == "" })
		if len(in.Scope.Files) == 0 {
			return lead{name: "the change", detail: "a plan was asked for"}
		}
		file := in.Scope.Files[max(at, 0)]
		return lead{
			at: plan.Citation{Path: file.Path, Line: 1, AtBase: file.Status == "deleted"}, name: file.Path,
			detail: markdown.Code(file.Path) + " changes, and no rule can tell what that does",
		}
	}
	top := in.Scope.Symbols[0]
	isInTop := func(s diffscope.Signal) bool { return s.Symbol == top.Name }
	if at := slices.IndexFunc(in.Scope.Signals, isInTop); at >= 0 {
		return in.leadOf(in.Scope.Signals[at])
	}
	l := lead{at: plan.Citation{Path: top.Path, Line: top.ChangedLine, AtBase: top.Status == "deleted"}, name: top.Name}
	l.detail = l.symbol() + " is " + top.Status + "; no known shape matched, so this rests on the names in its code"
	return l
}
