package inventory

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/planner/internal/evidence"
)

// TestKind says how a test goes about its work.
type TestKind string

// The kinds of test.
const (
	Unit           TestKind = "unit"
	Integration    TestKind = "integration"
	FaultInjection TestKind = "fault-injection"
	Fuzz           TestKind = "fuzz"
	Simulation     TestKind = "simulation"
)

// Oracle is how closely a test judges what it sees, weakest first.
type Oracle int

// A test may check only that nothing failed, compare values, or hand a history to a checker.
const (
	NoError Oracle = iota
	Values
	History
)

// Test is a test case or, in a language that is not parsed, a file of them.
type Test struct {
	Name, Path    string
	Line, EndLine int
	Kind          TestKind
	// Subsystem is nil for a test of the whole system.
	Subsystem *Subsystem
	// RunsSystem is set for a test that starts servers, and so gets to code that it never calls.
	RunsSystem bool
	Faults     Faults
	Oracle     Oracle
	// Title holds the words of its name, and Body those of its code and of its own helpers.
	Title, Body evidence.Wording
	// File holds the words of its file's name. WholeFile is set where Title is that too, for want of a parser.
	File      evidence.Wording
	WholeFile bool
	// Checks holds the names of the validators that a test with a History oracle runs.
	Checks evidence.Wording
}

// Place is where the test is declared.
func (t *Test) Place() evidence.Citation { return evidence.Citation{Path: t.Path, Line: t.Line} }

const (
	historyCheckers = "porcupine, knossos, elle, jepsen, check lineariz*, validate lineariz*, linearizability check*, linearizability test*, stateright"
	simulators      = "sim, simulator, simulation, dst, madsim, turmoil, metamorphic"
)

var startsSystem = regexp.MustCompile(` (new|create|start|run|spawn|launch|setup|make) (\w+ ){0,4}(cluster|server|broker|network|process|nodes) | (cluster|network) (new|start) `)

func (s *Inventory) findTests(functions []*Function) {
	helpers := map[string]bool{}
	for _, f := range functions {
		if f.isTestCode && !f.isCase {
			helpers[f.Name] = true
		}
	}
	starters := map[*Function]bool{}
	for _, f := range functions {
		starters[f] = f.isTestCode && slices.ContainsFunc(f.mentions, func(m mention) bool {
			standIn := m.qualifier == "httptest" || m.qualifier == "grpc" || strings.Contains(strings.ToLower(m.name), "mock")
			return m.called && helpers[m.name] && !standIn && startsSystem.MatchString(string(evidence.WordingOf(m.qualifier+" "+m.name)))
		})
	}
	for _, f := range functions {
		if !f.isCase {
			continue
		}
		f.test = readTest(f, starters)
		if f.test.Oracle == History && f.test.RunsSystem {
			addHarness(f.test, functions)
		}
		f.test.Kind, f.test.Subsystem = kindOf(f.test), s.subjectOf(f)
		s.Tests = append(s.Tests, f.test)
	}
}

// readTest reads a test's body and those of the helpers that it calls.
func readTest(f *Function, starters map[*Function]bool) *Test {
	const deepestHelper, deepestOwn, mostSharers = 5, 2, 12
	// TestNoRace… names a test that is too slow for the race detector, not one about races.
	title := evidence.Wording(strings.Replace(string(f.Title), " test no race ", " test ", 1))
	t := &Test{Name: f.Name, Path: f.Path, Line: f.Line, EndLine: f.EndLine, Title: title, File: evidence.WordingOf(path.Base(stemOf(f.Path)))}
	var actions evidence.Wording
	helpersOf := func(f *Function) []*Function {
		return filter(f.callees, func(callee *Function) bool { return callee.isTestCode })
	}
	walk(f, deepestHelper, helpersOf, func(helper *Function, depth int) {
		t.RunsSystem = t.RunsSystem || starters[helper]
		if helper.actions.Has(historyCheckers) {
			t.Oracle = History
		}
		// What a shared fixture does, such as killing its servers at the end, says nothing of one test.
		if depth == 0 || depth <= deepestOwn && path.Dir(helper.Path) == path.Dir(f.Path) && len(helper.callers) <= mostSharers && !startsSystem.MatchString(string(helper.Title)) {
			actions, t.Body = actions+helper.actions, t.Body+helper.Body
		}
		if helper.comparesValues && (depth == 0 || depth <= deepestOwn && (len(helper.callers) <= mostSharers || helper.Title.Has("check, verify, assert, require, expect, validate"))) {
			t.Oracle = max(t.Oracle, Values)
		}
	})
	if t.Faults = faultsIn(actions, t.Title); !t.RunsSystem {
		t.Faults &^= Partition // with no network, what is cut or isolated is something else
	}
	if t.Body.Has("permission denied, permissions violation, access denied, unauthorized, forbidden") {
		t.Faults |= HostileInput
	}
	return t
}

// addHarness gives a history-checking test the faults and validators of the folders below it.
// Such harnesses choose them from tables at run time, where no call leads.
func addHarness(t *Test, functions []*Function) {
	for _, f := range functions {
		if !f.isTestCode || f.isCase || !strings.HasPrefix(f.Path, path.Dir(t.Path)+"/") || path.Dir(f.Path) == path.Dir(t.Path) {
			continue
		}
		t.Faults |= faultsIn(f.actions, "")
		if f.Title.Has("validate, check, verify") {
			t.Checks += f.Title
		}
	}
}

func kindOf(t *Test) TestKind {
	switch place := evidence.WordingOf(t.Path); {
	case t.Title.Has("fuzz*") || place.Has("fuzz*"):
		return Fuzz
	case t.Title.Has(simulators) || place.Has(simulators):
		return Simulation
	case t.Faults&^mild != 0 && (t.RunsSystem || t.Faults&(Crash|IOError|Corruption|Failpoint) != 0):
		return FaultInjection
	case t.RunsSystem || place.Has("integration, e2e"):
		return Integration
	}
	return Unit
}

// subjectOf is the subsystem that a test lies in, or else the one that it calls most.
func (s *Inventory) subjectOf(f *Function) *Subsystem {
	beside := func(file string) bool { return path.Dir(file) == path.Dir(f.Path) }
	if home := s.SubsystemOf(f.Path); home != nil && slices.ContainsFunc(home.Files, beside) {
		return home
	}
	if syntax.LanguageOf(f.Path) == syntax.Go { // a Go test of one package lies in it
		return nil
	}
	calls := map[*Subsystem]int{}
	for _, callee := range f.callees {
		if callee.Subsystem != nil {
			calls[callee.Subsystem]++
		}
	}
	if most := mostCounted(calls); len(most) > 0 {
		return most[0]
	}
	return nil
}
