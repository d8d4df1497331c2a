package tool

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/proof"
)

// junitCase is a testcase element.
type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Status  string        `xml:"status,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	// Surefire writes these for a test that passed only when it was tried again.
	FlakyFailure *junitProblem `xml:"flakyFailure"`
	FlakyError   *junitProblem `xml:"flakyError"`
	Output       string        `xml:"system-out"`
}

type junitProblem struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// Tools copy control characters into their reports, though XML forbids them.
var notXML = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(0*(27|[0-8])|x0*(1[bB]|[0-8]));`)

// junitCases returns the cases of one or more JUnit documents, as far as they can be read.
func junitCases(report []byte) []junitCase {
	clean := notXML.ReplaceAll(colour.ReplaceAll(bytes.ToValidUTF8(report, nil), nil), nil)
	decoder := xml.NewDecoder(bytes.NewReader(clean))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	var cases []junitCase
	for {
		token, err := decoder.Token()
		if err != nil {
			return cases
		}
		start, ok := token.(xml.StartElement)
		var c junitCase
		if ok && start.Name.Local == "testcase" && decoder.DecodeElement(&c, &start) == nil {
			cases = append(cases, c)
		}
	}
}

func (c junitCase) problem() *junitProblem {
	return cmp.Or(c.Failure, c.Error, c.FlakyFailure, c.FlakyError)
}

func (c junitCase) run() proof.Run {
	run := proof.Run{Status: proof.Passed}
	switch problem := c.problem(); {
	case problem != nil:
		kind := cmp.Or(problem.Type, firstLine(problem.Message))
		run = thrown(kind, cmp.Or(problem.Message, firstLine(problem.Text)), problem.Text)
	case c.Skipped != nil:
		run = proof.Run{Status: proof.Skipped, Message: c.Skipped.Message}
	case slices.Contains([]string{"notrun", "disabled", "skipped"}, c.Status):
		run.Status = proof.Skipped
	}
	run.Output = c.Output
	return named(strings.TrimPrefix(c.Class+"."+c.Name, "."), run)
}

// is reports whether the case is the test, or the test with one set of parameters.
func (c junitCase) is(test proof.Test) bool {
	full := c.Class + "." + c.Name
	name := regexp.MustCompile(`(^|[.:/ ])` + regexp.QuoteMeta(test.Name) + `($|[/\[({ ])`)
	return name.MatchString(full) && strings.Contains(full, test.Owner)
}
