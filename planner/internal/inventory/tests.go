package inventory

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/plan"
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
	Title, Body words.Text
	// File holds the words of its file's name. WholeFile is set where Title is that too, for want of a parser.
	File      words.Text
	WholeFile bool
	// Checks holds the names of the validators that a test with a History oracle runs.
	Checks words.Text
}

// Place is where the test is declared.
func (t *Test) Place() plan.Citation { return plan.Citation{Path: t.Path, Line: t.Line} }

// startsSystem matches the words of a helper that starts servers.
var startsSystem = regexp.MustCompile(` (new|create|start|run|spawn|launch|setup|make) (\w+ ){0,4}` +
	`(cluster|server|broker|network|process|nodes) | (cluster|network) (new|start) `)

var (
	standInWords     = words.Of("mock*")
	validatorWords   = words.Of("validate check verify")
	assertionWords   = words.Union(validatorWords, words.Of("assert require expect"))
	refusalWords     = words.Phrases("permission denied, access denied, unauthorized, forbidden")
	integrationWords = words.Of("integration e2e")
)

func (inv *Inventory) findTests(functions []*Function) {
	starters := map[*Function]bool{}
	for _, f := range functions {
		starters[f] = f.isTestCode && !f.isCase && isStarter(f)
	}
	for _, f := range functions {
		if !f.isCase {
			continue
		}
		f.test = readTest(f, starters)
		if f.test.Oracle == History && f.test.RunsSystem {
			addHarness(f.test, functions)
		}
		f.test.Kind, f.test.Subsystem = kindOf(f.test), inv.subjectOf(f)
		inv.Tests = append(inv.Tests, f.test)
	}
}

// isStarter reports whether a helper is named as one that starts real servers, as cluster.New is.
func isStarter(helper *Function) bool {
	name := words.TextOf(cmp.Or(helper.Owner, path.Base(path.Dir(helper.Path))) + " " + helper.Name)
	return startsSystem.MatchString(string(name)) && !name.Has(standInWords)
}

// readTest reads a test's body and those of the helpers that it calls.
func readTest(f *Function, starters map[*Function]bool) *Test {
	const deepestHelper, deepestOwn, mostSharers = 5, 2, 12
	t := &Test{
		Name: f.Name, Path: f.Path, Line: f.Line, EndLine: f.EndLine,
		Title: f.Title, File: words.TextOf(path.Base(subjectPath(f.Path))),
	}
	var actions words.Text
	for helper, depth := range within(f, deepestHelper, helpersOf) {
		t.RunsSystem = t.RunsSystem || starters[helper]
		if helper.actions.Has(source.CheckerWords) {
			t.Oracle = History
		}
		if depth > deepestOwn {
			continue
		}
		// What a shared fixture does, such as killing its servers at the end, says nothing of one test.
		shared := depth > 0 && len(helper.callers) > mostSharers
		if !shared && !starters[helper] && path.Dir(helper.Path) == path.Dir(f.Path) {
			actions += helper.actions
			t.Body += helper.Body
		}
		if helper.comparesValues && (!shared || helper.Title.Has(assertionWords)) {
			t.Oracle = max(t.Oracle, Values)
		}
	}
	t.Faults = faultsIn(actions, t.Title)
	if !t.RunsSystem {
		t.Faults &^= Partition // with no network, what is cut or isolated is something else
	}
	if t.Body.Has(refusalWords) {
		t.Faults |= HostileInput
	}
	return t
}

func helpersOf(f *Function) []*Function {
	return slices.DeleteFunc(slices.Clone(f.callees), func(callee *Function) bool { return !callee.isTestCode })
}

// addHarness gives a history-checking test the faults and validators of the folders below it.
// Such harnesses choose them from tables at run time, where no call leads.
func addHarness(t *Test, functions []*Function) {
	for _, f := range functions {
		below := strings.HasPrefix(path.Dir(f.Path), path.Dir(t.Path)+"/")
		if !f.isTestCode || f.isCase || !below {
			continue
		}
		t.Faults |= faultsIn(f.actions, "")
		if f.Title.Has(validatorWords) {
			t.Checks += f.Title
		}
	}
}

func kindOf(t *Test) TestKind {
	place := words.TextOf(t.Path)
	switch {
	case (t.Title + place).Has(source.FuzzerWords):
		return Fuzz
	case (t.Title + place).Has(source.SimulatorWords):
		return Simulation
	case t.Faults&^everyday != 0 && (t.RunsSystem || t.Faults&(Crash|IOError|Corruption|Failpoint) != 0):
		return FaultInjection
	case t.RunsSystem || place.Has(integrationWords):
		return Integration
	}
	return Unit
}

// subjectOf is the subsystem that a test lies in, or else the one that it calls most.
func (inv *Inventory) subjectOf(f *Function) *Subsystem {
	beside := func(file string) bool { return path.Dir(file) == path.Dir(f.Path) }
	if home := inv.SubsystemOf(f.Path); home != nil && slices.ContainsFunc(home.Files, beside) {
		return home
	}
	if language.Of(f.Path).Facts().Tests.BesideCode { // a test of one package would lie in it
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
