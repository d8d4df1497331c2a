package project

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/catalog"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/survey"
)

// match is a test that gets to a risk's code.
type match struct {
	*survey.Test
	// calls is the length of the chain of calls. It is 0 for a test that gets there through the running system.
	calls int
	gap   gap
	// aim is how plainly the test is about the risk.
	aim int
}

// matches lists the tests that get to a function, those that come nearest to showing the pitfall first.
func (a *Analysis) matches(pitfall catalog.Pitfall, site *survey.Function) []match {
	g, reaching := guideTo(pitfall), survey.Reaching(site)
	t := target{
		guide: g, site: site, served: isServed(site), exposed: g.fit(site) > 0, name: a.tellingWords(site.Name),
		home: a.tellingWords(path.Base(site.Subsystem.Name) + " " + strings.TrimSuffix(path.Base(site.Path), path.Ext(site.Path))),
	}
	var matches []match
	for _, test := range a.Survey.Tests {
		if calls := reaching[test]; calls > 0 || test.RunsSystem {
			if m, ok := t.match(test, calls, pitfall); ok {
				matches = append(matches, m)
			}
		}
	}
	slices.SortStableFunc(matches, func(x, y match) int { return cmp.Or(cmp.Compare(x.gap, y.gap), y.aim-x.aim) })
	return matches
}

// target is a function that is open to a pitfall, as tests are held against it.
type target struct {
	guide
	site *survey.Function
	// name and home are phrase lists: the words of the function, and of its file and subsystem.
	name, home string
	// exposed is set where the function fits the pitfall by itself, and not only by a comment.
	served, exposed bool
}

// match judges one test. The further it is from the code, the more it must say of itself to be
// about this risk in this place.
func (t target) match(test *survey.Test, calls int, pitfall catalog.Pitfall) (match, bool) {
	named, topical := test.Title.Count(t.name), test.Title.Has(t.topic)
	near := test.Subsystem == t.site.Subsystem || test.Title.Has(t.home) || test.File.Has(t.home)
	checked := test.Oracle == survey.History && test.RunsSystem && (t.served || calls > 0) && t.seenBy(test, pitfall)
	var about bool
	switch {
	case checked:
		about = true
	case test.WholeFile:
		about = (near || named > 0) && (topical || test.Body.Count(t.topic) > 1)
	case calls > 0 && calls <= 2:
		about = topical || named > 0 && (test.Body.Has(t.topic) || test.File.Has(t.topic))
	default:
		about = topical && (named > 1 || near && (named > 0 || calls > 0 && calls <= 4) || t.exposed && test.Title.Has(t.home)) ||
			calls > 0 && named > 0 && test.File.Has(t.topic)
	}
	// With no chain of calls, only what a test says of itself ties it to this code.
	if calls == 0 && !about && (!t.served || !test.Title.Has(t.home) && !test.File.Has(t.home)) {
		return match{}, false
	}
	m := match{Test: test, calls: calls, gap: t.gapOf(test, about), aim: 2*min(named, 2) + 2*test.Title.Count(t.topic) + closeness(calls)}
	// "Covered" hides a gap from the reader, so from afar it takes a test that names the function.
	namesIt := named > 0 && named >= min(2, strings.Count(t.name, ",")+1)
	if m.gap == noGap && !checked && !test.WholeFile && !namesIt && (calls == 0 || calls > 4) {
		m.gap = shallow
	}
	if near {
		m.aim += 2
	}
	if checked {
		m.aim += 6
	}
	return m, true
}

var besideServer = regexp.MustCompile(`(?i)(^|/)(\w*(client|proxy|ctl|utl|tool)s?|cli|cmd|command|cache|gateway|experimental)/`)

// isServed tells code that a running server uses from dead code, and from clients and tools built on top.
func isServed(f *survey.Function) bool {
	return (f.Callers() > 0 || f.Entry != "") && !besideServer.MatchString(f.Path)
}

// seenBy reports whether a history-checking test would expose the pitfall: by linearizability, which
// any lost or diverging write breaks, or by a validator of its own for order or isolation.
func (g guide) seenBy(test *survey.Test, pitfall catalog.Pitfall) bool {
	if pitfall.Guide.BreaksLinearizability {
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

// distinctWords lists the words of a name that could tell it from others, each once.
func distinctWords(name string) []string {
	const common = " new get set with from and for the process handle internal locked unsafe maybe check run src lib pkg api server client util main impl mod top level "
	var words []string
	for _, word := range evidence.Words(name) {
		if len(word) > 2 && !strings.Contains(common, " "+word+" ") && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// tellingWords makes a phrase list of a name's words, less those that a large suite puts in most
// of its tests' names, as in TestRaft_….
func (a *Analysis) tellingWords(name string) string {
	const largeSuite = 50
	return strings.Join(slices.DeleteFunc(distinctWords(name), func(word string) bool {
		having := 0
		for _, test := range a.Survey.Tests {
			if test.Title.Has(word) {
				having++
			}
		}
		return having > largeSuite && 3*having > len(a.Survey.Tests)
	}), ",")
}
