package project

import (
	"cmp"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/evidence"
	"github.com/testplan/testplan/planner/internal/survey"
)

// gap is how far existing tests fall short of a hypothesis, least first.
type gap int

const (
	noGap gap = iota
	weakOracle
	noFault
	shallow
	noTest
)

// gapKinds are the method's words, by gap.
var gapKinds = []string{"none", "oracle too weak", "no fault-injection variant", "shallow test", "no test"}

func (g gap) verdict() string {
	switch g {
	case noGap:
		return "covered"
	case noTest:
		return "not covered"
	}
	return "partial"
}

// coverage is the tests that come nearest to closing a hypothesis, and the gap that they leave.
type coverage struct {
	gap   gap
	tests []match
}

// match is a test that gets to a risk's code.
type match struct {
	*survey.Test
	// calls is the length of the chain of calls. It is 0 for a test that gets there through the running system.
	calls int
	gap   gap
	// aim is how plainly the test is about the risk.
	aim int
}

const mostCited = 2

func (a *Analysis) judge(r *risk) coverage {
	matches := a.matches(r.pitfall, r.site)
	if len(matches) == 0 {
		return coverage{gap: noTest}
	}
	best := matches[0].gap
	matches = slices.DeleteFunc(matches, func(m match) bool { return m.gap != best })
	return coverage{best, matches[:min(len(matches), mostCited)]}
}

// matches lists the tests that get to a function, those that come nearest to showing the pitfall first.
func (a *Analysis) matches(pitfall catalog.Pitfall, site *survey.Function) []match {
	g, reaching := guideTo(pitfall), survey.Reaching(site)
	name, home := distinctWords(site.Name), distinctWords(path.Base(site.Subsystem.Name)+" "+strings.TrimSuffix(path.Base(site.Path), path.Ext(site.Path)))
	served, exposed := isServed(site), g.fit(site) > 0
	var matches []match
	for _, test := range a.Survey.Tests {
		m := match{Test: test, calls: reaching[test]}
		if m.calls == 0 && !test.RunsSystem {
			continue
		}
		checked := test.Oracle == survey.History && test.RunsSystem && served && g.seenBy(test, pitfall)
		named, topical := test.Title.Count(name), test.Title.Has(g.topic)
		near := test.Subsystem == site.Subsystem || test.Title.Has(home)
		direct := m.calls > 0 && m.calls <= 2
		// The further a test is from the code, the more its name must say to be about this risk in this place.
		about := checked || direct && (topical || named > 0 && test.Body.Has(g.topic)) ||
			topical && (named > 0 && near || named > 1 || m.calls > 0 && m.calls <= 4 && near || exposed && test.Title.Has(home))
		// With no chain of calls, only what a test says of itself ties it to this code.
		if m.calls == 0 && !about {
			continue
		}
		m.gap, m.aim = g.gapOf(test, about), 2*min(named, 2)+2*test.Title.Count(g.topic)+closeness(m.calls)
		if near {
			m.aim += 2
		}
		if checked {
			m.aim += 6
		}
		matches = append(matches, m)
	}
	slices.SortStableFunc(matches, func(x, y match) int { return cmp.Or(cmp.Compare(x.gap, y.gap), y.aim-x.aim) })
	return matches
}

var besideServer = regexp.MustCompile(`(?i)(^|/)(\w*(client|proxy|ctl|utl|tool)s?|cli|cmd|command|cache|gateway|experimental)/`)

// isServed tells code that a running server uses from dead code, and from clients and tools built on top.
func isServed(f *survey.Function) bool {
	return (f.Callers() > 0 || f.Entry != "") && !besideServer.MatchString(f.Path)
}

// seenBy reports whether a history-checking test would expose the pitfall: by linearizability, which
// any lost or diverging write breaks, or by a validator of its own for order or isolation.
func (g guide) seenBy(test *survey.Test, pitfall catalog.Pitfall) bool {
	switch pitfall.ID {
	case "lost-update", "stale-read", "linearizability-timing", "lost-ack", "replica-divergence":
		return true
	}
	category := pitfall.ClaimCategories[0]
	return (category == catalog.Ordering || category == catalog.Isolation || category == catalog.Idempotency) && test.Checks.Has(g.topic)
}

func closeness(calls int) int {
	if calls == 0 {
		return 0
	}
	return max(1, 5-calls)
}

func (g guide) gapOf(test *survey.Test, about bool) gap {
	switch {
	case !about:
		return shallow
	case g.needsFault() && test.Faults&g.faults == 0:
		return noFault
	case test.Oracle == survey.NoError, g.history && test.Oracle != survey.History:
		return weakOracle
	}
	return noGap
}

// distinctWords makes a phrase list of the words of a name that could tell it from others.
func distinctWords(name string) string {
	const common = " new get set with from and for the process handle internal locked unsafe maybe check run src lib pkg api server client util main impl mod "
	words := slices.DeleteFunc(evidence.Words(name), func(word string) bool { return len(word) < 3 || strings.Contains(common, " "+word+" ") })
	slices.Sort(words)
	return strings.Join(slices.Compact(words), ",")
}

// severity weighs a claim by what its failure costs: wrong or lost data most.
func severity(categories []string) int {
	most := 1
	for _, category := range categories {
		switch {
		case category == catalog.Safety || category == catalog.Durability || category == catalog.Boundary:
			most = max(most, 4)
		case catalog.Serious(category):
			most = max(most, 3)
		case category == catalog.Liveness:
			most = max(most, 2)
		}
	}
	return most
}

func (r *risk) severity() int {
	most := 0
	for _, claim := range r.claims {
		most = max(most, severity(claim.Categories))
	}
	return most
}

// worstFirst orders risks by severity times gap.
func (a *Analysis) worstFirst() []*risk {
	risks := slices.Clone(a.risks)
	slices.SortStableFunc(risks, func(x, y *risk) int {
		return cmp.Or(y.severity()*int(y.gap)-x.severity()*int(x.gap), y.severity()-x.severity(), cmp.Compare(y.strength(), x.strength()))
	})
	return risks
}

// strength puts what a model found in the code before what rules matched by name.
func (r *risk) strength() float64 {
	if r.byModel {
		return math.Inf(1)
	}
	return r.fit
}
