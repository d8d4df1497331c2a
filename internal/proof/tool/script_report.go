package tool

import (
	"cmp"
	"encoding/json"
	"path"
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
			Title, Status   string
			FailureMessages []string
		}
	}
}

func readJest(test proof.Test, raw Raw) []proof.Run {
	var parsed jestReport
	if json.Unmarshal(raw.Report, &parsed) != nil {
		return nil
	}
	var cases []proof.Run
	for _, file := range parsed.TestResults {
		if !isFile(test, file.Name) {
			continue
		}
		if file.Status == "failed" && len(file.AssertionResults) == 0 {
			return []proof.Run{{Status: proof.Unbuilt, Message: file.Message}}
		}
		for _, result := range file.AssertionResults {
			switch {
			case !isTitle(test, result.Title):
			case result.Status == "passed":
				cases = append(cases, proof.Run{Status: proof.Passed})
			case result.Status == "failed":
				cases = append(cases, scriptFailure(strings.Join(result.FailureMessages, "\n")))
			default:
				cases = append(cases, proof.Run{Status: proof.Skipped, Message: file.Message})
			}
		}
	}
	if len(cases) == 0 {
		return []proof.Run{missing()}
	}
	return cases
}

type mochaCase struct {
	Title, File string
	Err         struct{ Name, Message, Stack string }
}

func readMocha(test proof.Test, raw Raw) []proof.Run {
	var parsed struct{ Passes, Pending, Failures []mochaCase }
	if json.Unmarshal(raw.Report, &parsed) != nil {
		return nil
	}
	isTest := func(c mochaCase) bool { return isFile(test, c.File) && isTitle(test, c.Title) }
	for _, c := range parsed.Failures {
		// A hook that fails is reported in the test's place, under a title such as `"before each" hook for "x"`.
		if isTest(c) || strings.HasPrefix(c.Title, `"`) && strings.Contains(c.Title, `" hook`) {
			return []proof.Run{thrown(cmp.Or(c.Err.Name, firstLine(c.Err.Stack)), c.Err.Message, c.Err.Stack)}
		}
	}
	switch {
	case slices.ContainsFunc(parsed.Passes, isTest):
		return []proof.Run{{Status: proof.Passed}}
	case slices.ContainsFunc(parsed.Pending, isTest):
		return []proof.Run{{Status: proof.Skipped}}
	}
	return []proof.Run{missing()}
}

// nodeEvent is a line from nodeReporter.
type nodeEvent struct {
	Type, Name, Failure, Kind, Message, Stack string
	Skip, Suite                               bool
}

func readNode(test proof.Test, raw Raw) []proof.Run {
	var cases []proof.Run
	var output strings.Builder
	began, fileFailed := false, false
	for event := range jsonLines[nodeEvent](raw.Report) {
		switch {
		case event.Type == "test:stderr" || event.Type == "test:stdout":
			output.WriteString(event.Message)
		case path.Base(event.Name) == path.Base(test.Path): // The file is reported as a test of its own.
			fileFailed = fileFailed || event.Type == "test:fail"
		case event.Suite || !isTitle(test, event.Name) && event.Type != "test:fail":
		case event.Type == "test:dequeue":
			began = true
		case event.Skip:
			cases = append(cases, proof.Run{Status: proof.Skipped})
		case event.Type == "test:pass":
			cases = append(cases, proof.Run{Status: proof.Passed})
		case event.Type == "test:fail": // Only the test and its subtests ran, and a subtest fails first.
			cases = append(cases, thrown(event.Kind, event.Message, event.Stack))
		}
	}
	raw.Output = []byte(output.String())
	switch {
	case len(cases) > 0 || !fileFailed:
	case began || raw.TimedOut:
		cases = append(cases, died(raw))
	default:
		cases = append(cases, unbuilt(raw))
	}
	for i := range cases {
		cases[i].Output = output.String()
	}
	return cases
}
