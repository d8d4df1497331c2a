package tool

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/proof"
)

// nodeReporter writes the events of node's runner as lines of JSON. Its own reporters lose parts of an error.
const nodeReporter = `export default async function* (events) {
  for await (const { type, data } of events) {
    const error = data?.details?.error, cause = error?.cause ?? error;
    yield JSON.stringify({
      type, name: data?.name, skip: Boolean(data?.skip || data?.todo), suite: data?.details?.type === "suite",
      nesting: data?.nesting, failure: error?.failureType, kind: cause?.name, stack: cause?.stack,
      message: data?.message ?? cause?.message ?? (cause && String(cause)),
    }) + "\n";
  }
}`

// nodeUncaught starts the last line that node prints when an exception ends it.
const nodeUncaught = "\nNode.js v"

// nodeEvent is a line from nodeReporter.
type nodeEvent struct {
	Type, Name, Failure, Kind, Message, Stack string
	Nesting                                   int
	Skip, Suite                               bool
}

func (e nodeEvent) thrown() proof.Run { return thrown(e.Kind, e.Message, e.Stack) }

func (e nodeEvent) asCase() proof.Case {
	if e.Type == "test:pass" {
		return proof.Case{Name: e.Name, Status: proof.Passed}
	}
	return proof.Case{Name: e.Name, Status: proof.Failed, Message: e.Message}
}

// nodeLog is what the events have told so far.
type nodeLog struct {
	// cancelled holds the cases that were stopped for another's failure, which says more.
	cases, cancelled []proof.Run
	output           strings.Builder
	// ended holds each test that ran, be it the one that was asked for or a subtest.
	ended []proof.Case
	// skipped and ran count, at each nesting, the tests that have ended since their parent began.
	skipped, ran map[int]int
	// running counts the tests and suites that have begun and not ended.
	running int
	// depth is the nesting of the test, or of the last suite around it that has ended.
	depth      int
	fileFailed bool
	// unloaded is the error of a suite that could not declare its tests.
	unloaded string
}

func readNode(test proof.Test, raw Raw) []proof.Run {
	log := nodeLog{skipped: map[int]int{}, ran: map[int]int{}}
	for event := range jsonLines[nodeEvent](raw.Report) {
		isEnd := event.Type == "test:pass" || event.Type == "test:fail"
		switch {
		case event.Type == "test:stderr" || event.Type == "test:stdout":
			log.output.WriteString(event.Message)
		case event.Type == "test:diagnostic" && printedError.MatchString(event.Message):
			log.output.WriteString(event.Message + "\n")
		case path.Base(event.Name) == path.Base(test.Path): // The file is reported as a test of its own.
			if event.Type == "test:fail" && event.Failure == "hookFailed" {
				log.cases = append(log.cases, event.thrown())
			}
			log.fileFailed = log.fileFailed || event.Type == "test:fail"
		case event.Type == "test:dequeue":
			log.running++
		case isEnd:
			log.running--
			log.end(test, event)
		}
	}
	raw.Output = []byte(log.output.String())
	cases := log.runs(raw)
	for i := range cases {
		cases[i].Output = log.output.String()
	}
	if len(cases) > 0 {
		cases[0].Cases = slices.Concat(log.ended, cases[0].Cases)
	}
	return cases
}

// end takes the end of a test or a suite. Each is reported after all that it holds.
func (l *nodeLog) end(test proof.Test, event nodeEvent) {
	isOwn, isAround := !event.Suite && isTitle(test, event.Name), event.Nesting < l.depth
	if isOwn || isAround {
		l.depth = event.Nesting
	}
	isSkipped := l.countSkip(event)
	if !event.Suite && !isSkipped {
		l.ended = append(l.ended, event.asCase())
	}
	switch {
	case event.Suite && event.Failure == "testCodeFailure":
		l.unloaded = cmp.Or(event.Stack, event.Message)
	case event.Suite:
		if isAround && event.Failure != "" && event.Failure != "subtestsFailed" {
			l.cases = append(l.cases, event.thrown())
		}
	case !isOwn && (event.Type == "test:pass" || event.Failure == "cancelledByParent"):
	case isSkipped:
		l.cases = append(l.cases, proof.Run{Status: proof.Skipped})
	case event.Type == "test:pass":
		l.cases = append(l.cases, proof.Run{Status: proof.Passed})
	case event.Failure == "cancelledByParent":
		l.cancelled = append(l.cancelled, event.thrown())
	default: // Only the test and its subtests ran, and a subtest fails first.
		l.cases = append(l.cases, event.thrown())
	}
}

// countSkip reports whether a test that has ended was skipped, or passed with none but skipped subtests.
func (l *nodeLog) countSkip(event nodeEvent) bool {
	inner := event.Nesting + 1
	isSkipped := event.Skip || event.Type == "test:pass" && l.skipped[inner] > 0 && l.ran[inner] == 0
	l.skipped[inner], l.ran[inner] = 0, 0
	if isSkipped {
		l.skipped[event.Nesting]++
	} else {
		l.ran[event.Nesting]++
	}
	return isSkipped
}

func (l *nodeLog) runs(raw Raw) []proof.Run {
	cases := slices.Concat(l.cases, l.cancelled)
	switch {
	case len(cases) > 0 && l.fileFailed && l.running <= 0:
		return append(cases, failedOutside(l.output.String()))
	case len(cases) == 0 && l.unloaded != "":
		return []proof.Run{{Status: proof.Unbuilt, Message: l.unloaded}}
	case len(cases) == 0 && l.running <= 0 && strings.Contains(l.output.String(), nodeUncaught):
		return []proof.Run{unbuilt(raw)}
	case l.running > 0 || l.fileFailed:
		return append(cases, died(raw))
	}
	return cases
}
