package inventory

import (
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/evidence"
)

// Automation is a CI workflow, a smoke script, a formal model or a runbook.
type Automation struct {
	Kind, Path string
	// Runs lists the kinds of testing that its text asks for.
	Runs   []string
	Faults Faults
	Body   evidence.Wording
}

// scriptedTests are languages that test suites are written in and that have no parser here.
var scriptedTests = []string{".tcl", ".feature", ".bats", ".t", ".rb", ".clj", ".lua", ".exs", ".kt", ".scala", ".groovy", ".php", ".cs"}

func (s *Inventory) findScripts(tree *source.Tree) {
	for _, file := range tree.Paths() {
		role := source.RoleOf(file)
		kind, scripted := automationKind(file, role), role == source.RoleTest && slices.Contains(scriptedTests, path.Ext(file))
		if kind == "" && !scripted {
			continue
		}
		text, err := tree.Read(file)
		if err != nil {
			continue
		}
		body := evidence.WordingOf(text)
		if scripted {
			s.Tests = append(s.Tests, scriptedTest(file, text, body))
		} else if runs := runsOf(body); len(runs) > 0 || kind == "runbook" || kind == "formal model" {
			s.Automation = append(s.Automation, Automation{kind, file, runs, faultsIn(body, "") &^ (mild | BadMessages | IOError | Partition), body})
		}
	}
}

// scriptedTest reads a file's words alone. Such suites drive a running system from outside.
func scriptedTest(file, text string, body evidence.Wording) *Test {
	title := evidence.WordingOf(stemOf(path.Base(file)))
	t := &Test{Name: path.Base(file), Path: file, Line: 1, EndLine: strings.Count(text, "\n") + 1, RunsSystem: true, WholeFile: true, Title: title, File: title, Body: body, Faults: faultsIn(body, title)}
	if body.Has(historyCheckers) {
		t.Oracle = History
	} else if body.Has("assert*, expect*, should, then") {
		t.Oracle = Values
	}
	t.Kind = kindOf(t)
	return t
}

func automationKind(file string, role source.Role) string {
	extension, place := path.Ext(file), evidence.WordingOf(file)
	switch {
	case role == source.RoleVendored || strings.HasPrefix(file, plan.Dir+"/"):
	case role == source.RoleCI && (extension == ".yml" || extension == ".yaml" || path.Base(file) == "Jenkinsfile"):
		if !place.Has("template*, dependabot") {
			return "CI workflow"
		}
	case extension == ".tla":
		return "formal model"
	case extension == ".sh" && place.Has("test*, runtest*, smoke, e2e, stress, chaos, soak, fuzz*, integration"),
		extension == "" && evidence.WordingOf(path.Base(file)).Has("runtest*, makefile"):
		return "script"
	case (extension == ".md" || extension == ".rst") && place.Has("runbook*, playbook*, postmortem*, disaster, troubleshoot*, test plan, testing"):
		return "runbook"
	}
	return ""
}

func runsOf(body evidence.Wording) []string {
	var runs []string
	for _, sign := range [][2]string{
		{"tests", "go test, gotestsum, cargo test, nextest, pytest, unittest, mvn, gradle*, npm test, yarn test, make test, ctest, runtest*, run tests, tox, test unit"},
		{"integration tests", "integration, e2e, behave"},
		{"a race detector or sanitizer", "race, tsan, asan, sanitiz*, valgrind, miri"},
		{"fuzzers", "fuzz*"},
		{"fault injection", "robustness, chaos, jepsen, antithesis, failpoint*, gofail"},
		{"smoke or stress runs", "smoke, stress, soak"},
	} {
		if body.Has(sign[1]) {
			runs = append(runs, sign[0])
		}
	}
	return runs
}
