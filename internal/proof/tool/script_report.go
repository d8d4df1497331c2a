package tool

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/proof"
)

// isTitle reports whether a reported title is the test's.
func isTitle(test proof.Test, title string) bool { return test.Name == "" || title == test.Name }

// isFile reports whether an absolute path in a report is the test's file.
func isFile(test proof.Test, file string) bool { return strings.HasSuffix(file, "/"+test.Path) }

// vitestTimeout is all that vitest 3 reports of a timeout, having replaced the error's stack with that of the test.
const vitestTimeout = "Error: STACK_TRACE_ERROR"

// scriptFailure splits an error as JavaScript prints it into its message and its stack.
func scriptFailure(text string) proof.Run {
	text = colour.ReplaceAllString(text, "")
	message, _, _ := strings.Cut(text, "\n    at ")
	if message == vitestTimeout {
		return proof.Run{Status: proof.Failed, Failure: proof.Hang, Message: tooSlow, Trace: text}
	}
	return thrown(firstLine(message), message, text)
}

// jestReport is what jest writes, and vitest after it.
type jestReport struct {
	TestResults []struct {
		Name, Status, Message string
		AssertionResults      []struct {
			Title, FullName, Status string
			FailureMessages         []string
		}
	}
}

// scriptDied matches what is printed when a test ends the process of jest, or a worker of vitest.
var scriptDied = regexp.MustCompile(`process\.exit called with|Error: (Channel closed|Worker exited unexpectedly)`)

func readJest(test proof.Test, raw Raw) []proof.Run {
	var parsed jestReport
	if json.Unmarshal(raw.Report, &parsed) != nil {
		return withoutJestReport(raw)
	}
	var cases []proof.Run
	said, isBlamed := "", false
	for _, file := range parsed.TestResults {
		isBlamed = isBlamed || file.Status == "failed" && !isFile(test, file.Name)
		if !isFile(test, file.Name) {
			continue
		}
		if file.Status == "failed" && len(file.AssertionResults) == 0 {
			return []proof.Run{{Status: proof.Unbuilt, Message: file.Message}}
		}
		said += file.Message
		for _, result := range file.AssertionResults {
			isBlamed = isBlamed || result.Status == "failed"
			switch {
			case !isTitle(test, result.Title):
			case result.Status == "passed":
				cases = append(cases, named(result.FullName, proof.Run{Status: proof.Passed}))
			case result.Status == "failed":
				cases = append(cases, named(result.FullName, scriptFailure(strings.Join(result.FailureMessages, "\n"))))
			default:
				cases = append(cases, proof.Run{Status: proof.Skipped})
			}
		}
	}
	switch {
	case len(cases) == 0:
		return []proof.Run{missing()}
	case raw.ExitCode != 0 && !isBlamed && !raw.TimedOut:
		return []proof.Run{failedOutside(said + "\n" + string(raw.Output))}
	}
	return cases
}

// withoutJestReport never blames the test's file, since one that cannot be loaded does get a report.
func withoutJestReport(raw Raw) []proof.Run {
	switch {
	case raw.TimedOut || raw.ExitCode > exitSignal || scriptDied.Match(raw.Output):
		return []proof.Run{died(raw)}
	case isUncaughtInProject(string(raw.Output)):
		return []proof.Run{failedOutside(string(raw.Output))}
	case raw.ExitCode != 0:
		return []proof.Run{unready("the tool ended with status %d and wrote no report; check its settings\n%s",
			raw.ExitCode, lastLines(string(raw.Output)))}
	}
	return nil
}

// isUncaughtInProject tells an exception that the project's code left unhandled from a tool that cannot start.
func isUncaughtInProject(output string) bool {
	own := slices.DeleteFunc(scriptFrame.FindAllString(output, -1), installedFrame.MatchString)
	return len(own) > 0 && strings.Contains(output, nodeUncaught)
}

var (
	scriptFrame    = regexp.MustCompile(`(?m)^    at .*/.*`)
	installedFrame = regexp.MustCompile(`node_modules/|node:`)
)

// mochaHook leaves mochaBegan as the report once the files are loaded. Mocha writes its own only at the end.
const (
	mochaBegan = "began"
	mochaHook  = `const report = process.env.` + ReportVar + `, { writeFileSync } = require("fs");
exports.mochaHooks = { beforeAll() { writeFileSync(report, "` + mochaBegan + `") } };`
)

type mochaCase struct {
	Title, FullTitle, File string
	Err                    struct{ Name, Message, Stack string }
}

func readMocha(test proof.Test, raw Raw) []proof.Run {
	switch {
	case string(raw.Report) == mochaBegan:
		return []proof.Run{died(raw)}
	case len(raw.Report) == 0 && raw.TimedOut:
		return []proof.Run{notBegun()}
	}
	var parsed struct{ Passes, Pending, Failures []mochaCase }
	if json.Unmarshal(raw.Report, &parsed) != nil {
		return nil
	}
	isTest := func(c mochaCase) bool { return isFile(test, c.File) && isTitle(test, c.Title) }
	var cases []proof.Run
	for _, c := range parsed.Failures {
		// A hook that fails is reported in the test's place, under a title such as `"before each" hook for "x"`.
		if isTest(c) || strings.HasPrefix(c.Title, `"`) && strings.Contains(c.Title, `" hook`) {
			failure := thrown(cmp.Or(c.Err.Name, firstLine(c.Err.Stack)), c.Err.Message, c.Err.Stack)
			cases = append(cases, named(c.FullTitle, failure))
		}
	}
	for _, c := range parsed.Passes {
		if isTest(c) {
			cases = append(cases, named(c.FullTitle, proof.Run{Status: proof.Passed}))
		}
	}
	if slices.ContainsFunc(parsed.Pending, isTest) {
		return append(cases, proof.Run{Status: proof.Skipped})
	}
	return append(cases, missing())
}
