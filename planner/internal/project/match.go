package project

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/planner/internal/inventory"
)

// match is a test that gets to a risk's code.
type match struct {
	*inventory.Test
	// calls is the length of the chain of calls. It is 0 for a test that gets there through the running system.
	calls int
	gap   gap
	// aim is how plainly the test is about the risk.
	aim int
}

// matches lists the tests that get to a function, those that come nearest to showing the pitfall first.
func (a *Analysis) matches(pitfall catalog.Pitfall, site *inventory.Function) []match {
	g, reaching := guideTo(pitfall), inventory.Reaching(site)
	file := strings.TrimSuffix(path.Base(site.Path), path.Ext(site.Path))
	t := target{
		guide: g, site: site, served: isServed(site), exposed: g.fit(site) > 0,
		name: a.tellingWords(site.Name), home: a.tellingWords(path.Base(site.Subsystem.Name) + " " + file),
	}
	var matches []match
	for _, test := range a.Inventory.Tests {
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
	site *inventory.Function
	// name and home are the words of the function, and of its file and subsystem.
	name, home words.List
	// exposed is set where the function fits the pitfall by itself, and not only by a comment.
	served, exposed bool
}

// Chains of calls up to these lengths make a test a direct one, or a near one.
const (
	directCalls = 2
	nearCalls   = 4
)

// match judges one test, and is false for one that has nothing to do with the target.
func (t target) match(test *inventory.Test, calls int, pitfall catalog.Pitfall) (match, bool) {
	checked := test.Oracle == inventory.History && test.RunsSystem && (t.served || calls > 0) && t.seenBy(test, pitfall)
	about := checked || t.isSubjectOf(test, calls)
	// With no chain of calls, only what a test says of itself ties it to this code.
	if calls == 0 && !about && (!t.served || !t.homeNamedBy(test)) {
		return match{}, false
	}
	named := test.Title.Count(t.name)
	m := match{Test: test, calls: calls, gap: t.gapOf(test, about)}
	// "Covered" hides a gap from the reader, so from afar it takes a test that names the function.
	namesIt := named > 0 && named >= min(2, len(t.name.Entries()))
	distant := calls == 0 || calls > nearCalls
	if m.gap == noGap && distant && !checked && !test.WholeFile && !namesIt {
		m.gap = shallow
	}
	m.aim = 2*min(named, 2) + 2*test.Title.Count(t.Topic) + closeness(calls)
	if t.isNear(test) {
		m.aim += 2
	}
	if checked {
		m.aim += 6
	}
	return m, true
}

// isSubjectOf reports whether a test is about this risk in this place. The further it is from
// the code, the more its names must say.
func (t target) isSubjectOf(test *inventory.Test, calls int) bool {
	named, topical, near := test.Title.Count(t.name), test.Title.Has(t.Topic), t.isNear(test)
	switch {
	case test.WholeFile:
		return (near || named > 0) && (topical || test.Body.Count(t.Topic) > 1)
	case calls > 0 && calls <= directCalls:
		return topical || named > 0 && (test.Body.Has(t.Topic) || test.File.Has(t.Topic))
	}
	reachesSoon := calls > 0 && calls <= nearCalls
	placed := named > 1 || near && (named > 0 || reachesSoon) || t.exposed && test.Title.Has(t.home)
	return topical && placed || calls > 0 && named > 0 && test.File.Has(t.Topic)
}

func (t target) isNear(test *inventory.Test) bool {
	return test.Subsystem == t.site.Subsystem || t.homeNamedBy(test)
}

func (t target) homeNamedBy(test *inventory.Test) bool {
	return test.Title.Has(t.home) || test.File.Has(t.home)
}

var besideServer = regexp.MustCompile(`(?i)(^|/)(\w*(client|proxy|ctl|tool)s?|cli|cmd|command|gateway|experimental)/`)

// isServed tells code that a running server uses from dead code, and from clients and tools built on top.
func isServed(f *inventory.Function) bool {
	return (f.Callers() > 0 || f.Entry != "") && !besideServer.MatchString(f.Path)
}

// seenBy reports whether a history-checking test would expose the pitfall: by linearizability, which
// any lost or diverging write breaks, or by a validator of its own for order or isolation.
func (g guide) seenBy(test *inventory.Test, pitfall catalog.Pitfall) bool {
	if pitfall.Guide.BreaksLinearizability {
		return true
	}
	if len(pitfall.ClaimCategories) == 0 {
		return false
	}
	category := pitfall.ClaimCategories[0]
	hasOwnValidator := category == catalog.Ordering || category == catalog.Isolation || category == catalog.Idempotency
	return hasOwnValidator && test.Checks.Has(g.Topic)
}

func closeness(calls int) int {
	if calls == 0 {
		return 0
	}
	return max(1, 5-calls)
}

func (g guide) gapOf(test *inventory.Test, about bool) gap {
	switch {
	case !about:
		return shallow
	case g.needsFault() && test.Faults&g.faults == 0:
		return noFault
	case test.Oracle == inventory.NoError, g.NeedsHistory && test.Oracle != inventory.History:
		return weakOracle
	}
	return noGap
}

var commonInNames = words.Of(`new get set with from and for the process handle internal locked unsafe maybe check run
	src lib pkg api server client util main impl mod top level`)

// distinctWords lists the words of a name that could tell it from others, each once.
func distinctWords(name string) []string {
	var distinct []string
	for _, word := range words.Split(name) {
		if len(word) > 2 && !commonInNames.Holds(word) && !slices.Contains(distinct, word) {
			distinct = append(distinct, word)
		}
	}
	return distinct
}

// tellingWords lists a name's words, less those that a large suite puts in most of its tests' names.
func (a *Analysis) tellingWords(name string) words.List {
	const largeSuite = 50
	return words.New(slices.DeleteFunc(distinctWords(name), func(word string) bool {
		list, having := words.New(word), 0
		for _, test := range a.Inventory.Tests {
			if test.Title.Has(list) {
				having++
			}
		}
		return having > largeSuite && 3*having > len(a.Inventory.Tests)
	})...)
}
