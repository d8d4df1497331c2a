package tool

import (
	"cmp"
	"slices"

	"github.com/testplan/testplan/internal/proof"
)

// customRecipe hands the test to the config's commands in variables, so that its name is never read as shell.
func customRecipe(j job, command proof.Command) Recipe {
	file := "TESTPLAN_FILE=" + words(j.Path)
	variables := file + " TESTPLAN_TEST=" + words(j.Name) + " TESTPLAN_SUITE=" + words(j.Owner)
	test := variables + " " + words("sh", "-ec", command.Test)
	recipe := Recipe{Tool: "custom", Scripts: map[Step]string{Test: test}, Command: test}
	if command.Report == "" {
		recipe.Command = ReportVar + `="$PWD/junit.xml" ` + test
	} else {
		recipe.Scripts[Test] = gathering(operand(command.Report), test)
	}
	if command.Build != "" {
		recipe.Scripts[Build] = file + " " + words("sh", "-ec", command.Build)
		recipe.Command = recipe.Scripts[Build] + " && " + recipe.Command
	}
	return recipe
}

func readCustom(test proof.Test, raw Raw) []proof.Run {
	// A file that is one program has no name of its own in a report.
	whole := cmp.Or(test.Name, "main") == "main"
	reported := junitCases(raw.Report)
	var cases []proof.Run
	for _, c := range reported {
		if !whole && !c.is(test) {
			continue
		}
		run := c.run()
		// Outside the JVM, the element is all that tells a failed check from a crash.
		if c.Failure != nil && run.Failure == proof.Crash {
			run.Failure = proof.Assertion
		}
		cases = append(cases, run)
	}
	isBlamed := slices.ContainsFunc(reported, func(c junitCase) bool { return c.problem() != nil })
	switch {
	case slices.ContainsFunc(cases, proof.Run.Ran) && raw.ExitCode != 0 && !isBlamed && !raw.TimedOut:
		return []proof.Run{failedOutside(string(raw.Output))}
	case len(cases) == 0 && len(reported) > 0:
		return []proof.Run{missing()}
	case len(raw.Report) == 0 && !raw.TimedOut && raw.ExitCode < exitSignal:
		return []proof.Run{unready("the test command ended with status %d and wrote no JUnit report; "+
			"check run.commands in the config\n%s", raw.ExitCode, lastLines(string(raw.Output)))}
	}
	return cases
}
