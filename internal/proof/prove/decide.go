package prove

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/proof"
)

// oracleMark starts the message with which a model's test fails at its oracle.
const oracleMark = "ORACLE:"

// Decide is [proof.Decide] for a test that a model wrote. Its control must pass on the change, and
// a failure counts only if it is the oracle's, or a crash, a hang or a race in the repository's own code.
func Decide(head *source.Tree, test, control proof.Result) (proof.Outcome, string) {
	test.Head, test.Base = withOracles(test.Head), withOracles(test.Base)
	if why := whyUnsound(head, test.Head, control.Head); why != "" {
		return proof.NotRun, why
	}
	if lacksWhatItNeeds(head, test.Base, control.Base) {
		test.Base = proof.Runs{{Status: proof.Unbuilt, Message: test.Base.Telling().Message}}
	}
	if stray := firstStray(head, test.Base); stray != nil && test.Head.Telling().Ran() {
		return proof.NotRun, "On the base it failed, but not at its oracle.\n" + stray.Message
	}
	return withoutMark(proof.Decide(test))
}

// decideOnChange is [proof.DecideOnChange] for a test that a model wrote.
func decideOnChange(head *source.Tree, test, control proof.Runs) (proof.Outcome, string) {
	test = withOracles(test)
	if why := whyUnsound(head, test, control); why != "" {
		return proof.NotRun, why
	}
	return withoutMark(proof.DecideOnChange(test))
}

// whyUnsound says why a test that ran on the change shows nothing there.
func whyUnsound(head *source.Tree, test, control proof.Runs) string {
	switch stray := firstStray(head, test); {
	case !test.Telling().Ran():
	case !control.All(proof.Passed):
		return "The control must pass on the change, and it " + control.Summary() + ".\n" + control.Telling().Message
	case stray != nil:
		return "On the change it failed, but not at its oracle.\n" + stray.Message
	}
	return ""
}

// firstStray returns the first failure that does not count, or nil.
func firstStray(head *source.Tree, runs proof.Runs) *proof.Run {
	for _, run := range runs {
		if run.Status == proof.Failed && !counts(head, run) {
			return &run
		}
	}
	return nil
}

func withoutMark(outcome proof.Outcome, message string) (proof.Outcome, string) {
	return outcome, strings.ReplaceAll(message, oracleMark+" ", "")
}

// withOracles starts each failure's message at its oracle, if it has one, since a test may log much before that.
// Some reports hold the oracle only among what the test printed. There it must start a line, as no quoted source does.
func withOracles(runs proof.Runs) proof.Runs {
	runs = slices.Clone(runs)
	for i, run := range runs {
		if at := oracleAt(run.Message); at >= 0 && run.Ran() {
			runs[i].Message = strings.TrimSpace(run.Message[at:])
		} else if run.Status == proof.Failed {
			runs[i].Message = cmp.Or(oracleLine.FindString(run.Trace), oracleLine.FindString(run.Output), run.Message)
		}
	}
	return runs
}

// lacksWhatItNeeds recognises a base that builds the test and cannot take its steps, as where names or settings
// are found as the code runs. The test always fails there short of its oracle: either the control fails too, or
// the test crashes in its own code.
func lacksWhatItNeeds(head *source.Tree, test, control proof.Runs) bool {
	isShort := func(run proof.Run) bool { return run.Status == proof.Failed && oracleAt(run.Message) < 0 }
	isOwnCrash := func(run proof.Run) bool { return run.Failure == proof.Crash && !counts(head, run) }
	return every(test, isShort) && (every(control, isShort) || every(test, isOwnCrash))
}

func every(runs proof.Runs, is func(proof.Run) bool) bool {
	return len(runs) > 0 && !slices.ContainsFunc(runs, func(run proof.Run) bool { return !is(run) })
}

func counts(head *source.Tree, run proof.Run) bool {
	return oracleAt(run.Message) >= 0 ||
		run.Failure != proof.Assertion && throughOwnCode(head, run.Trace)
}

// oracleAt finds the mark, other than at the start of a string in a quoted line of source.
func oracleAt(message string) int {
	for from := 0; ; from++ {
		at := strings.Index(message[from:], oracleMark)
		if at < 0 {
			return -1
		}
		from += at
		if !quotedSource.MatchString(message[strings.LastIndex(message[:from], "\n")+1 : from]) {
			return from
		}
	}
}

var (
	oracleLine   = regexp.MustCompile("(?m)^" + oracleMark + ".*")
	quotedSource = regexp.MustCompile("[(,=]\\s*\\w?[\"'`]$|^\\s*\\w?[\"'`]$")
	// frame captures the file of a stack's frame, as "file:12" or as `"file", line 12`.
	frame = regexp.MustCompile(`([\w./@!+~-]+\.\w+)(?::\d|", line \d)`)
	// jvmFrame captures the package and the file of a frame such as "kv.Wal.sync(Wal.java:40)".
	jvmFrame = regexp.MustCompile(`((?:\w+\.)*)[\w$]+\.[\w$<>-]+\((\w+\.(?:java|kt|scala|groovy)):`)
	// installed matches where toolchains and package managers keep code, whose files may be named as the repository's.
	installed = regexp.MustCompile(
		`@v\d|/(go[\d.-]*|libexec)/src/|/(site-packages|node_modules|rustc|registry)/|/lib/python`)
)

// throughOwnCode reports whether a stack has a frame in the production code of the repository.
func throughOwnCode(head *source.Tree, trace string) bool {
	// A name alone would not do: every stack of JUnit's runs through its own Node.java.
	trace = jvmFrame.ReplaceAllStringFunc(trace, func(text string) string {
		match := jvmFrame.FindStringSubmatch(text)
		return " " + strings.ReplaceAll(match[1], ".", "/") + match[2] + ":"
	})
	seen := map[string]bool{}
	for _, match := range frame.FindAllStringSubmatch(trace, -1) {
		file := path.Clean(match[1])
		if seen[file] || installed.MatchString(file) {
			continue
		}
		seen[file] = true
		own := fileOf(head, file)
		if own != "" && head.Role(own).Ships() && !source.IsTestSupport(own) {
			return true
		}
	}
	return false
}

// fileOf finds a frame's file in the tree. A tool gives it from the root of the machine, or from that of a package.
func fileOf(head *source.Tree, file string) string {
	for rest, more := file, true; more; _, rest, more = strings.Cut(rest, "/") {
		if head.Has(rest) {
			return rest
		}
	}
	if found := quote.Resolve(head, file); len(found) > 0 {
		return found[0]
	}
	return ""
}

// clip keeps both ends of a long text, since tools put the cause at either.
func clip(text string) string {
	const start, end = 2500, 1500
	if len(text) <= start+end+len(clipMark) {
		return text
	}
	return strings.ToValidUTF8(text[:start], "") + clipMark + strings.ToValidUTF8(text[len(text)-end:], "")
}

const clipMark = "\n[…]\n"
