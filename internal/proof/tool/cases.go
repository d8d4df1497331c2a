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

// theProcess is the case that a failure outside every other one belongs to.
const theProcess = "the process"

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
	telling.Lacks = lackedNames(test, all)
	return telling
}

// lackedNames returns nothing if any run failed for another reason.
func lackedNames(test proof.Test, runs []proof.Run) []string {
	var names []string
	for _, run := range runs[:min(len(runs), mostCases)] {
		name := lackedName(test, run)
		if run.Status == proof.Failed && name == "" {
			return nil
		}
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

var (
	absentName = regexp.MustCompile(`(\w+)\)? is not a (?:function|constructor)\b|` +
		`(?:has no attribute|cannot import name|No module named) '(?:\w+\.)*(\w+)'`)
	pythonFrame = regexp.MustCompile(`(?m)^\S.*\.py:\d+: `)
)

// lackedName returns the name that the test's own line did not find. The same error from deeper in is a fault
// of the code.
func lackedName(test proof.Test, run proof.Run) string {
	innermost := scriptFrame.FindString(run.Trace)
	if frames := pythonFrame.FindAllString(run.Trace, -1); len(frames) > 0 {
		innermost = frames[len(frames)-1]
	}
	match := absentName.FindStringSubmatch(firstLine(run.Message))
	if match == nil || run.Failure != proof.Crash || !strings.Contains(innermost, path.Base(test.Path)+":") {
		return ""
	}
	return match[1] + match[2]
}
