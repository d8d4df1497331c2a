package tool

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/proof"
)

// mostCases bounds the work that a report can cause.
const mostCases = 2000

// named makes a run one of its test's cases.
func named(name string, run proof.Run) proof.Run {
	run.Cases = []proof.Case{{Name: name, Status: run.Status, Message: run.Message}}
	return run
}

// joined returns the run that stands for all the others, with what is needed to compare two sides case by case.
func joined(test proof.Test, telling proof.Run, all []proof.Run) proof.Run {
	const maxName = 300
	telling.Cases = nil
	seen := map[string]int{}
	for _, run := range all {
		for _, c := range run.Cases[:min(len(run.Cases), mostCases-len(telling.Cases))] {
			c.Name, c.Message = tidy(c.Name, maxName), tidy(c.Message, maxMessage)
			seen[c.Name]++
			if seen[c.Name] > 1 {
				c.Name += fmt.Sprintf(" (number %d of that name)", seen[c.Name])
			}
			telling.Cases = append(telling.Cases, c)
		}
	}
	failsOtherwise := func(run proof.Run) bool { return run.Status == proof.Failed && !lacksName(test, run) }
	telling.LacksName = telling.Status == proof.Failed && !slices.ContainsFunc(all, failsOtherwise)
	return telling
}

var (
	absentName = regexp.MustCompile(`^(\w+Error: )?\S.* is not a (function|constructor)\b|` +
		`^(Import|ModuleNotFound)Error|^AttributeError: .* has no attribute|^TypeError: .* got an unexpected keyword`)
	pythonFrame = regexp.MustCompile(`(?m)^\S.*\.py:\d+: `)
)

// lacksName reports whether the test's own line used a name that is not there. The same error from deeper in is
// a fault of the code, and so is a None that the code returned.
func lacksName(test proof.Test, run proof.Run) bool {
	innermost := scriptFrame.FindString(run.Trace)
	if frames := pythonFrame.FindAllString(run.Trace, -1); len(frames) > 0 {
		innermost = frames[len(frames)-1]
	}
	return run.Failure == proof.Crash && absentName.MatchString(run.Message) &&
		!strings.Contains(run.Message, "'NoneType'") && strings.Contains(innermost, path.Base(test.Path)+":")
}
