package tool

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/proof"
)

// The bounds of a run's texts, in bytes.
const (
	maxMessage = 4 << 10
	maxTrace   = 12 << 10
	maxOutput  = 16 << 10
)

// MaxReport is as much of a report as is worth reading.
const MaxReport = 32 << 20

// A reader returns one run for each case of the test in a report: a test may have parameters or subtests.
type reader func(test proof.Test, raw Raw) []proof.Run

var readers = map[string]reader{
	"go": readGo, "cargo": readCargo, "pytest": readPytest,
	"vitest": readJest, "jest": readJest, "mocha": readMocha, "node": readNode,
	"maven": readJVM, "gradle": readJVM, "custom": readCustom,
}

// Read turns what a Test step left, or an earlier step that failed, into a run. It trusts none of it.
func (r Recipe) Read(raw Raw) proof.Run {
	var run proof.Run
	if raw.Step == Test {
		run = r.readTest(raw)
		run.Took = raw.Took
	} else {
		run = r.readPreparation(raw)
	}
	if run.Status == proof.Skipped && run.Message == "" {
		run.Message = "it gave no reason; if it needs a variable or a service, give that under run in the config"
	}
	run.Message = tidy(run.Message, maxMessage)
	run.Trace = tidy(run.Trace, maxTrace)
	run.Output = tidy(run.Output+string(raw.Output), maxOutput)
	return run
}

// The shell's statuses for a program that is missing, and for one that a signal ended.
const (
	exitNotFound = 127
	exitSignal   = 128
)

// Maven and Gradle have to compile in order to learn what to fetch.
var compilerFailed = regexp.MustCompile(`COMPILATION ERROR|Compilation (failed|failure|error)`)

// starved matches a build that failed for want of something other than right code.
var starved = regexp.MustCompile(`(?i)no space left on device|signal: (9|killed)|cannot allocate memory|` +
	`-race requires cgo|C compiler "\S+" not found|linker .\S+ not found|in offline mode|for offline mode|dial tcp`)

func (r Recipe) readPreparation(raw Raw) proof.Run {
	output := string(raw.Output)
	// A JVM build may also check style and licences, and a complaint that names the test is for its writer.
	blamesTest := jvmSource.MatchString(r.Test.Path) && strings.Contains(output, path.Base(r.Test.Path))
	switch {
	case raw.TimedOut:
		return unready("the %s step ran out of time\n%s", raw.Step, lastLines(output))
	case raw.Step == Build, raw.Step == Fetch && (compilerFailed.MatchString(output) || blamesTest):
		return unbuilt(raw)
	case raw.Step == Fetch:
		return unready("fetching the dependencies failed; mend the cause, or fetch them with a set-up command\n%s",
			lastLines(output))
	}
	return unready("set-up ended with status %d; mend the set-up command\n%s", raw.ExitCode, lastLines(output))
}

// unbuilt blames the code for a step that failed before any test, unless the machine is at fault.
func unbuilt(raw Raw) proof.Run {
	if raw.ExitCode >= exitNotFound || starved.Match(raw.Output) {
		return unready("the machine lacks something that the build needs\n%s", lastLines(string(raw.Output)))
	}
	return proof.Run{Status: proof.Unbuilt, Message: buildChatter.ReplaceAllString(string(raw.Output), "")}
}

// buildChatter matches progress, and rustc's warnings with the source that they quote, which would bury the errors.
var buildChatter = regexp.MustCompile(`(?m)^( +(Compiling|Downloaded|Downloading) |\[INFO\]).*\n|` +
	`^warning: .*\n +--> .*\n(.+\n)*\n`)

func unready(format string, args ...any) proof.Run {
	return proof.Run{Status: proof.Unready, Message: fmt.Sprintf(format, args...)}
}

func (r Recipe) readTest(raw Raw) proof.Run {
	read, known := readers[r.Tool]
	switch {
	case !known:
		return unready("%q is no tool that this version knows", r.Tool)
	case len(raw.Report) == 0 && raw.ExitCode == exitNoService:
		return unready("a service did not start; mend run.services in the config\n%s", lastLines(string(raw.Output)))
	case len(raw.Report) == 0 && raw.ExitCode == exitNotFound:
		return unready("a program is missing; install it in set-up\n%s", lastLines(string(raw.Output)))
	case len(raw.Report) > MaxReport:
		return unready("the report is over %d MB; make the test print less", MaxReport>>20)
	}
	cases := read(r.Test, raw)
	if raw.TimedOut && slices.ContainsFunc(cases, proof.Run.Ran) { // A pass is none if its process never ends.
		cases = append(cases, died(raw))
	}
	for _, status := range []proof.Status{proof.Failed, proof.Unready, proof.Unbuilt, proof.Passed, proof.Skipped} {
		if i := slices.IndexFunc(cases, func(run proof.Run) bool { return run.Status == status }); i >= 0 {
			return joined(r.Test, cases[i], cases)
		}
	}
	switch {
	case len(cases) > 0:
		return cases[0]
	case raw.TimedOut || raw.ExitCode > exitSignal:
		return died(raw)
	case raw.ExitCode != 0:
		return unbuilt(raw)
	}
	return missing()
}

func missing() proof.Run {
	const advice = "check its name, that its file is built, and that nothing ends the process before it is reported"
	return proof.Run{Status: proof.Missing, Message: "no test ran; " + advice}
}

// notBegun keeps a tool that is slow to start from being taken for a test that hangs.
func notBegun() proof.Run { return unready("time ran out before the test began; raise the timeout") }

const tooSlow = "the test did not end within the timeout"

// died is the run of a test whose process ended before it could report.
func died(raw Raw) proof.Run {
	run := proof.Run{Status: proof.Failed, Failure: proof.Crash, Trace: string(raw.Output)}
	switch {
	case raw.TimedOut:
		run.Failure, run.Message = proof.Hang, tooSlow
	case raw.ExitCode > exitSignal:
		run.Message = fmt.Sprintf("the test's process was ended by signal %d", raw.ExitCode-exitSignal)
	default:
		run.Message = fmt.Sprintf("the test's process ended early, with status %d", raw.ExitCode)
	}
	return named(theProcess, run)
}

// printedError matches the first line of an error, as JavaScript, a sanitizer or jest prints it.
var printedError = regexp.MustCompile(`(?m)^[ =\d]*\w*(Error|ERROR)\b.*|● Test suite failed to run\s+.*`)

// failedOutside is the run of a test whose tool failed and blamed no test, as for an error in a hook or in the
// background, or a leak that is found at the end. said is what the tool said of it.
func failedOutside(said string) proof.Run {
	said = colour.ReplaceAllString(said, "")
	cause := cmp.Or(strings.Join(strings.Fields(printedError.FindString(said)), " "), lastLines(said))
	run := proof.Run{Status: proof.Failed, Failure: proof.Crash, Trace: said}
	run.Message = "the run failed outside the test's body\n" + cause
	return named(theProcess, run)
}

var (
	assertionWords = regexp.MustCompile(`(?i:assert|comparisonfailure|multiplefailures)|^Failed\b`)
	timeoutWords   = regexp.MustCompile(
		`^(\w*Error: )?(thrown: ")?((Test|Hook) timed out in|Exceeded timeout of|Timeout of \d+ms)|` +
			`^test timed out after|^Failed: Timeout|TestTimedOutException|TimeoutException: \S+\(.*\) timed out after`)
)

// thrown is the run of a test that ended in an exception. kind starts with the exception's type.
func thrown(kind, message, trace string) proof.Run {
	run := proof.Run{Status: proof.Failed, Failure: proof.Crash, Message: cmp.Or(message, kind), Trace: trace}
	name, _, _ := strings.Cut(kind, ": ")
	switch {
	case timeoutWords.MatchString(kind) || timeoutWords.MatchString(message):
		run.Failure = proof.Hang
	case assertionWords.MatchString(name) || strings.HasPrefix(kind, "Error: expect("):
		run.Failure = proof.Assertion
	}
	return run
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}

func lastLines(text string) string {
	const count = 15
	all := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(all[max(0, len(all)-count):], "\n")
}

var colour = regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]")

// tidy takes out colours, and the middle of a text that is too long.
func tidy(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit/2] + "\n[…]\n" + text[len(text)-limit/2:]
	}
	return strings.TrimSpace(strings.ToValidUTF8(colour.ReplaceAllString(text, ""), ""))
}
