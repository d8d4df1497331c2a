package plan

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
)

// WarningState is what has become of a warning. Anyone can edit the file, so no verdict may trust it.
type WarningState string

// The states of a warning. A plan writes NotTried only where a note says why.
const (
	NotTried     WarningState = ""
	Reproduced   WarningState = "reproduced"
	NotConfirmed WarningState = "not confirmed"
	Fixed        WarningState = "fixed"
	Dismissed    WarningState = "dismissed"
)

const notTried = "not tried"

// String returns the state in words.
func (s WarningState) String() string { return cmp.Or(string(s), notTried) }

// IsOpen reports whether a warning is neither fixed nor dismissed.
func (w Warning) IsOpen() bool { return w.State != Fixed && w.State != Dismissed }

// stateLead captures the state that opens the end of a warning. Wrapping may put a quote's mark between its words.
var stateLead = regexp.MustCompile(`(?i)[\s>]*(?:\*\*|__)State(?::\*\*|\*\*:|:__)[\s>]*` +
	`(not[\s>]+tried|reproduced|not[\s>]+confirmed|fixed|dismissed)\b[ .,:;–—-]*`)

func (w Warning) hasState() bool { return w.State != NotTried || w.Note != "" }

// stateText is what ends the warning, with the space before it.
func (w Warning) stateText() string {
	if !w.hasState() {
		return ""
	}
	return strings.TrimRight(" **State:** "+markdown.Text(w.State.String())+". "+withoutBold(w.Note), " ")
}

// cutState splits a warning's text from the state that ends it.
func cutState(text string) (rest string, state WarningState, note string) {
	all := stateLead.FindAllStringSubmatchIndex(text, -1)
	for _, at := range all {
		if inCode := strings.Count(text[:at[0]], "`")%2 == 1; !inCode {
			words := strings.TrimPrefix(normal(text[at[2]:at[3]]), notTried)
			return text[:at[0]], WarningState(words), text[at[1]:]
		}
	}
	return text, NotTried, ""
}

// withoutState keeps a drafter's prose from passing for a state.
func withoutState(text string) string {
	return stateLead.ReplaceAllStringFunc(text, func(lead string) string { return without(lead, "*_") + " " })
}
