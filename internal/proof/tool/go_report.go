package tool

import (
	"bytes"
	"cmp"
	"encoding/json"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/proof"
)

// jsonLines yields the lines of a report that decode as T. A test's children may write others between them.
func jsonLines[T any](report []byte) iter.Seq[T] {
	return func(yield func(T) bool) {
		for line := range bytes.Lines(report) {
			var value T
			start := max(0, bytes.IndexByte(line, '{'))
			if json.Unmarshal(line[start:], &value) == nil && !yield(value) {
				return
			}
		}
	}
}

// goEvent is a line from test2json.
type goEvent struct{ Action, Test, Output string }

var (
	goFraming = regexp.MustCompile(`^\s*(=== (RUN|PAUSE|CONT|NAME)|--- (PASS|FAIL|SKIP):|(PASS|FAIL)$)`)
	goFatal   = regexp.MustCompile(`(?m)^(panic: |fatal error: ).*`)
	// goVerdict matches the last line of a test binary that comes to its end.
	goVerdict = regexp.MustCompile(`(?m)^(PASS|FAIL)$`)
	// goLogged matches what t.Log and t.Error print, with the lines that continue it.
	goLogged = regexp.MustCompile(` {4,}\S.*?\.go:\d+: .*(\n {8}.*)*`)
)

func readGo(test proof.Test, raw Raw) []proof.Run {
	var output strings.Builder
	own := map[string]*strings.Builder{}
	logs := map[string][]string{}
	var cases []proof.Case
	ends, subtestEnds, running := map[string]int{}, map[string]int{}, 0
	for event := range jsonLines[goEvent](raw.Report) {
		switch event.Action {
		case "output":
			output.WriteString(event.Output)
			if text := own[event.Test]; text != nil && !goFraming.MatchString(event.Output) {
				text.WriteString(event.Output)
			}
		case "run":
			own[event.Test] = &strings.Builder{}
			if isGoCase(test, event.Test) {
				running++
			}
		case "pass", "fail", "skip":
			if isGoCase(test, event.Test) {
				ends[event.Action]++
				running--
			} else if isGoSubtest(test, event.Test) {
				subtestEnds[event.Action]++
			}
			if text := own[event.Test]; text != nil {
				entries := goLogged.FindAllString(text.String(), -1)
				logs[event.Action] = append(logs[event.Action], entries...)
				cases = withGoCase(cases, event, lastEntries(entries))
			}
		}
	}
	logged := logs["fail"]
	if ends["fail"] == 0 {
		logged = logs["skip"]
	}
	if text := own[test.Name]; text != nil && strings.HasPrefix(test.Name, "Example") {
		logged = []string{text.String()} // It says what it printed, and what it should have.
	}
	run := goRun(raw, output.String(), lastEntries(logged), ends, running > 0)
	if run.Status == proof.Passed && test.Name != "" && subtestEnds["skip"] > 0 && subtestEnds["pass"] == 0 {
		run = proof.Run{Status: proof.Skipped, Message: "each of its subtests was skipped\n" + lastEntries(logged)}
	}
	run.Output, run.Cases = output.String(), cases
	return []proof.Run{run}
}

// withGoCase adds a test that has ended. One that fails with a subtest, which ends first, says nothing of itself.
func withGoCase(cases []proof.Case, end goEvent, logged string) []proof.Case {
	isFailedSubtest := func(c proof.Case) bool {
		return c.Status == proof.Failed && strings.HasPrefix(c.Name, end.Test+"/")
	}
	switch {
	case len(cases) >= mostCases:
	case end.Action == "pass":
		return append(cases, proof.Case{Name: end.Test, Status: proof.Passed})
	case end.Action == "fail" && !slices.ContainsFunc(cases, isFailedSubtest):
		return append(cases, proof.Case{Name: end.Test, Status: proof.Failed, Message: logged})
	}
	return cases
}

// isGoSubtest looks at every ancestor, since a subtest's own name may have a slash.
func isGoSubtest(test proof.Test, name string) bool {
	for i, r := range name {
		if r == '/' && isGoCase(test, name[:i]) {
			return true
		}
	}
	return false
}

// isGoCase reports whether a reported name is the test itself, and no parent or subtest of it.
func isGoCase(test proof.Test, name string) bool {
	switch {
	case test.Name == "":
		return name != "" && !strings.Contains(name, "/")
	case test.Owner != "":
		return strings.HasSuffix(name, "/"+test.Name)
	}
	return name == test.Name
}

// lastEntries keeps the end of a test's log. The report does not tell t.Log from t.Error, and a failure comes last.
func lastEntries(entries []string) string {
	const count = 12
	var text strings.Builder
	for _, entry := range entries[max(0, len(entries)-count):] {
		text.WriteString(strings.TrimSpace(entry) + "\n")
	}
	return text.String()
}

func goRun(raw Raw, output, logged string, ends map[string]int, unfinished bool) proof.Run {
	started := unfinished || len(ends) > 0
	fatal, trace := "", ""
	// A test may print a panic that it has recovered from, and then the binary goes on to its verdict.
	rest := output
	if verdicts := goVerdict.FindAllStringIndex(output, -1); verdicts != nil {
		rest = output[verdicts[len(verdicts)-1][1]:]
	}
	if at := goFatal.FindStringIndex(rest); at != nil && raw.ExitCode != 0 {
		fatal, trace = rest[at[0]:at[1]], rest[at[0]:]
	}
	_, race, raced := strings.Cut(output, "WARNING: DATA RACE\n")
	switch {
	case !started && raw.ExitCode == 0 && !raw.TimedOut:
		return missing()
	case !started && raw.TimedOut:
		return notBegun()
	case !started && fatal == "":
		return unready("the package's TestMain ended before the test began\n%s", lastLines(output+string(raw.Output)))
	case raced && raw.ExitCode != 0:
		race, _, _ = strings.Cut(race, "==================")
		return proof.Run{Status: proof.Failed, Failure: proof.Race, Message: raceMessage(race, logged), Trace: race}
	case strings.HasPrefix(fatal, "panic: test timed out"), strings.Contains(fatal, "all goroutines are asleep"):
		return proof.Run{Status: proof.Failed, Failure: proof.Hang, Message: fatal, Trace: trace}
	case fatal != "":
		return proof.Run{Status: proof.Failed, Failure: proof.Crash, Message: fatal, Trace: trace}
	case unfinished, ends["fail"] > 0 && !strings.Contains(output, "--- FAIL"): // It called os.Exit or log.Fatal.
		raw.Output = []byte(output)
		run := died(raw)
		run.Message += "\n" + lastLines(output)
		return run
	case ends["fail"] > 0:
		return proof.Run{Status: proof.Failed, Failure: proof.Assertion, Message: cmp.Or(logged, "the test failed")}
	case raw.ExitCode != 0 && ends["pass"] > 0: // A leak check in TestMain, for one, fails after the test has passed.
		message := "the test passed, and then its package failed\n" + lastLines(output)
		return proof.Run{Status: proof.Failed, Failure: proof.Crash, Message: message, Trace: output}
	case ends["pass"] > 0:
		return proof.Run{Status: proof.Passed}
	}
	return proof.Run{Status: proof.Skipped, Message: logged}
}
