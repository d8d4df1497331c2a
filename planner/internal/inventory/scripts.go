package inventory

import (
	"path"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/skeleton"
	"github.com/testplan/testplan/plan"
)

// Automation is a CI workflow, a smoke script, a formal model or a runbook.
type Automation struct {
	Kind, Path string
	// Runs lists the kinds of testing that its text asks for.
	Runs   []string
	Faults Faults
	Body   words.Text
}

// The kinds of automation.
const (
	workflowKind    = "CI workflow"
	scriptKind      = "script"
	formalModelKind = "formal model"
	runbookKind     = "runbook"
)

func (inv *Inventory) findScripts(tree *source.Tree) {
	for _, file := range tree.Paths() {
		kind, isTest := automationKind(file), source.IsScriptedTest(file)
		if kind == "" && !isTest {
			continue
		}
		text, err := tree.Read(file)
		isSkeleton := isTest && strings.Contains(text, skeleton.SkipReason) && skeleton.Unfinished([]byte(text))
		if err != nil || isSkeleton {
			continue
		}
		if isTest {
			inv.Tests = append(inv.Tests, scriptedTest(file, text))
			continue
		}
		body := words.TextOf(text)
		if runs := runsOf(body); len(runs) > 0 || kind == runbookKind || kind == formalModelKind {
			// Any script may pause, chmod or cut, and inject nothing by it.
			faults := faultsIn(body, "") &^ (everyday | BadMessages | IOError | Partition)
			inv.Automation = append(inv.Automation, Automation{kind, file, runs, faults, body})
		}
	}
}

var scriptedAssertions = words.Of("assert* expect* should then")

// scriptedTest reads a file's words alone. Such suites drive a running system from outside.
func scriptedTest(file, text string) *Test {
	title, body := words.TextOf(path.Base(subjectPath(file))), words.TextOf(text)
	t := &Test{
		Name: path.Base(file), Path: file, Line: 1, EndLine: strings.Count(text, "\n") + 1,
		RunsSystem: true, WholeFile: true, Title: title, File: title, Body: body, Faults: faultsIn(body, title),
	}
	switch {
	case body.Has(source.CheckerWords):
		t.Oracle = History
	case body.Has(scriptedAssertions):
		t.Oracle = Values
	}
	t.Kind = kindOf(t)
	return t
}

// These words are looked for in paths.
var (
	notWorkflowWords = words.Of("template* dependabot")
	testScriptWords  = words.Of("test* runtest* smoke e2e stress chaos soak fuzz* integration")
	testRunnerWords  = words.Of("runtest* makefile")
	runbookWords     = words.Phrases("runbook*, playbook*, postmortem*, disaster, troubleshoot*, test plan, testing")
)

func automationKind(file string) string {
	extension, role := path.Ext(file), source.RoleOf(file)
	switch {
	case role == source.RoleVendored || strings.HasPrefix(file, plan.Dir+"/"):
	case role == source.RoleCI && (extension == ".yml" || extension == ".yaml" || path.Base(file) == "Jenkinsfile"):
		if !notWorkflowWords.In(file) {
			return workflowKind
		}
	case extension == ".tla":
		return formalModelKind
	case extension == ".sh" && testScriptWords.In(file), extension == "" && testRunnerWords.In(path.Base(file)):
		return scriptKind
	case (extension == ".md" || extension == ".rst") && runbookWords.In(file):
		return runbookKind
	}
	return ""
}

// testingKinds gives the words by which a script asks for each kind of testing.
var testingKinds = []struct {
	name  string
	words words.List
}{
	{"tests", words.Phrases(`go test, gotestsum, cargo test, nextest, pytest, unittest, mvn, gradle*, npm test,
		yarn test, make test, ctest, runtest*, run tests, tox, test unit`)},
	{"integration tests", words.Of("integration e2e behave")},
	{"a race detector or sanitizer", words.Of("race tsan asan sanitiz* valgrind miri")},
	{"fuzzers", source.FuzzerWords},
	{"fault injection", words.Union(source.InjectorWords, source.FailpointWords)},
	{"smoke or stress runs", words.Of("smoke stress soak")},
}

func runsOf(body words.Text) []string {
	var runs []string
	for _, kind := range testingKinds {
		if body.Has(kind.words) {
			runs = append(runs, kind.name)
		}
	}
	return runs
}
