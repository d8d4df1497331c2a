package project

import (
	"path"
	"slices"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/planner/internal/inventory"
)

// match is a test that may get to a risk's code. Whether it would notice a failure there is for a model to say.
type match struct {
	*inventory.Test
	// calls is the length of the chain of calls. It is 0 for a test that gets there through the running system.
	calls int
	// aim is how plainly the test is about the risk.
	aim int
}

// matches lists the tests that may get to a function, those that are most plainly about the pitfall first.
func (a *Analysis) matches(pitfall catalog.Pitfall, site *inventory.Function) []match {
	t := target{
		guide: guideTo(pitfall), name: a.tellingWords(site.Name),
		home: a.tellingWords(path.Base(site.Subsystem.Name) + " " + language.Stem(site.Path)),
	}
	reaching := inventory.Reaching(site)
	var matches []match
	for _, test := range a.Inventory.Tests {
		if aim := t.aimOf(test, reaching[test]); aim > 0 {
			matches = append(matches, match{test, reaching[test], aim})
		}
	}
	slices.SortStableFunc(matches, func(x, y match) int { return y.aim - x.aim })
	return matches
}

// target is a function that is open to a pitfall, as tests are held against it.
type target struct {
	guide
	// name and home are the words of the function, and of its file and subsystem.
	name, home words.List
}

// aimOf scores a test that is some calls away, and gives 0 to one that has nothing to do with the target.
func (t target) aimOf(test *inventory.Test, calls int) int {
	checksHistory := test.Oracle == inventory.History
	aim := 2 * min(test.Title.Count(t.name), 2)
	if test.Title.Has(t.home) || test.File.Has(t.home) {
		aim += 2
	}
	if checksHistory && test.RunsSystem && t.BreaksLinearizability {
		aim += 6
	}
	// With no chain of calls, only its names or its checker tie a test of the running system to this code.
	if calls == 0 && (!test.RunsSystem || aim == 0) {
		return 0
	}
	if calls > 0 {
		aim += max(1, 5-calls)
	}
	if test.Faults&t.faults != 0 && (checksHistory || !t.NeedsHistory) {
		aim += 2
	}
	return aim + 2*test.Title.Count(t.Topic)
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
