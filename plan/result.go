package plan

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
)

// Result is what one test did on a change and on its base. A plan spells it on one line:
//
//	**Recorded result:** <!-- change=1a2b file=3c4d --> reproduced. Test `TestSync` in `wal_test.go`
//	failed 3 of 3 runs on `9f8e7d6`, and 0 of 3 on base `5c4b3a2`. Message: `lost 7` Command: `go test`
//
// Anyone can edit the file, so no verdict may trust it.
type Result struct {
	Test Test
	// Outcome is one word, such as "reproduced" or "not-run".
	Outcome string
	// Head and Base are the short ids of the commits that it was seen on.
	Head, Base                                     string
	HeadFailures, HeadRuns, BaseFailures, BaseRuns int
	// Message is plain text. It is written as one line, and a long one is cut short.
	Message string
	// Command runs the test again.
	Command string
	// Control is set where a model wrote the test. It names the file's other test, which must pass on the change.
	Control string
	// Fingerprint is that of the change, and TestHash what HashTest gave for the test's file.
	Fingerprint, TestHash string
	// Line is where Parse found it.
	Line int
}

const (
	// shortSum is how much of a fingerprint or a file's hash is written.
	shortSum = 12
	// maxMessage is in characters.
	maxMessage = 400
)

// HashTest returns a Result's TestHash. A checkout that converts line ends leaves it alone.
func HashTest(file []byte) string {
	return hash(string(bytes.ReplaceAll(file, []byte("\r\n"), []byte("\n"))))[:shortSum]
}

// Stale reports whether the change or the test's file differs from the one that the result was seen on.
// What is empty, here or in the result, is not compared.
func (r Result) Stale(fingerprint string, testFile []byte) bool {
	codeChanged := fingerprint != "" && !strings.HasPrefix(fingerprint, r.Fingerprint)
	return codeChanged || len(testFile) > 0 && r.TestHash != "" && HashTest(testFile) != r.TestHash
}

// field spells a result with its label. All free text stands in code spans, where it cannot act as Markdown.
func (r Result) field() string {
	span := func(lead, text string) string {
		if strings.TrimSpace(text) == "" {
			return ""
		}
		return " " + lead + markdown.Code(text)
	}
	sum := func(text string) string { return oneWord(text[:min(len(text), shortSum)]) }
	message := []rune(oneLine(r.Message))
	if len(message) > maxMessage {
		message = append(message[:maxMessage-1], '…')
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s <!-- change=%s file=%s --> %s. Test%s%s", bold(LabelResult),
		sum(r.Fingerprint), sum(r.TestHash), oneWord(r.Outcome), span("", r.Test.Name), span("in ", r.Test.Path))
	if r.HeadRuns+r.BaseRuns == 0 {
		fmt.Fprintf(&out, " did not run%s%s.", span("on ", r.Head), span("or on base ", r.Base))
	} else {
		fmt.Fprintf(&out, " failed %d of %d runs%s, and %d of %d on base%s.",
			r.HeadFailures, r.HeadRuns, span("on ", r.Head), r.BaseFailures, r.BaseRuns, span("", r.Base))
	}
	out.WriteString(span("Control: ", r.Control))
	return out.String() + span("Message: ", string(message)) + span("Command: ", r.Command)
}

var (
	notInWord  = regexp.MustCompile(`[^\w-]|--+`)
	resultSums = regexp.MustCompile(`^change=(\S*)\s+file=(\S*)$`)
	// resultLead and resultCounts read the line without its code spans.
	resultLead   = regexp.MustCompile(`^[\s*]*([\w-]+)`)
	resultCounts = regexp.MustCompile(`failed (\d{1,9}) of (\d{1,9}) runs.* and (\d{1,9}) of (\d{1,9}) on base`)
)

func oneWord(text string) string { return notInWord.ReplaceAllString(text, "") }

// readResult knows each code span by the word before it.
func readResult(f *field) Result {
	r := Result{Line: f.line}
	after := map[string]*string{
		"test": &r.Test.Name, "in": &r.Test.Path, "on": &r.Head, "base": &r.Base,
		"control": &r.Control, "message": &r.Message, "command": &r.Command,
	}
	var prose, lastWord string
	for piece, isCode := range markdown.Spans(f.text()) {
		if !isCode {
			words := normal(piece)
			prose, lastWord = prose+piece, words[strings.LastIndex(words, " ")+1:]
		} else if slot := after[lastWord]; slot != nil {
			*slot = markdown.Plain(piece)
		}
	}
	if lead := resultLead.FindStringSubmatch(prose); lead != nil {
		r.Outcome = strings.ToLower(lead[1])
	}
	if counts := resultCounts.FindStringSubmatch(prose); counts != nil {
		for i, count := range []*int{&r.HeadFailures, &r.HeadRuns, &r.BaseFailures, &r.BaseRuns} {
			*count, _ = strconv.Atoi(counts[i+1]) // the pattern allows only digits
		}
	}
	for _, comment := range f.opener.Comments {
		if sums := resultSums.FindStringSubmatch(comment); sums != nil {
			r.Fingerprint, r.TestHash = sums[1], sums[2]
		}
	}
	return r
}
