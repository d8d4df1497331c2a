package checks

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize/english"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
)

// plainWords is text in lower case, with one space between its runs of letters and digits.
// Unlike words.Split it keeps "gRPC" whole, since it is for prose and not for identifiers.
func plainWords(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), isSeparator), " ")
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func wordCount(text string) int { return len(strings.FieldsFunc(text, isSeparator)) }

// hasPhrase reports whether text has the phrase as whole words. Both come from plainWords.
func hasPhrase(text, phrase string) bool {
	return phrase != "" && strings.Contains(" "+text+" ", " "+phrase+" ")
}

// anyOf matches any of several patterns, as whole words.
func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`\b(?:` + strings.Join(patterns, "|") + `)\b`)
}

var (
	putOff = regexp.MustCompile(`^(?:tbd|tbc|tba|todo|to do|fixme|xxx|to be (?:determined|decided|defined|done` +
		`|confirmed|written|filled(?: in)?))\b`)
	nothing = regexp.MustCompile(`^(?:none|n a|na|not applicable|nil|null|nothing|empty)` +
		`(?: yet| needed| required| planned| defined)?$`)
	template = regexp.MustCompile(`^\\?<[^<>]*>$|^\{\{.*\}\}$`)
)

// unfilled reports whether a value is empty, or only stands in for one.
func unfilled(value string) bool {
	const longestStandIn = 80
	if len(value) > longestStandIn {
		return false
	}
	plain := plainWords(value)
	return plain == "" || putOff.MatchString(plain) || template.MatchString(value)
}

// saysNothing is unfilled for a field to which "none" is no answer.
func saysNothing(value string) bool {
	return unfilled(value) || len(value) < 30 && nothing.MatchString(plainWords(value))
}

// series joins names as a sentence would, and cuts a long list short.
func series(names []string) string {
	const most = 16
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return english.WordSeries(names, "and")
}

// quoted shows a value in a message.
func quoted(value string) string {
	const most = 60
	text := []rune(strings.Join(strings.Fields(markdown.Plain(value)), " "))
	if len(text) > most {
		text = append(text[:most-1], '…')
	}
	return `"` + string(text) + `"`
}

// field is a label and its value.
type field struct {
	label plan.Label
	value string
}

// describeAbsent names the fields that are absent or unfilled, and returns the line to report them at.
func describeAbsent(owner plan.Place, labels []plan.Label) (description string, line int) {
	names := make([]string, len(labels))
	for i, label := range labels {
		names[i] = `"` + string(label) + `"`
	}
	if len(labels) == 1 {
		return names[0], owner.LineOf(labels[0])
	}
	return series(names), owner.Line
}
