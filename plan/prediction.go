package plan

import (
	"cmp"
	"regexp"
	"strings"
)

// Outcome is what a test is predicted to do on one commit. The zero value means that the plan does not say.
type Outcome string

// The outcomes that a plan can predict.
const (
	Pass Outcome = "pass"
	Fail Outcome = "fail"
)

// unknownOutcome is how a plan spells the zero Outcome.
const unknownOutcome = "unknown"

// Prediction is a scenario's expected result on the change and on its base.
type Prediction struct {
	Change, Base Outcome
	// Why is the rest of the Expected field, and all of it where no outcome can be read.
	Why string
}

// text spells a prediction as the value of an Expected field.
func (p Prediction) text() string {
	if p == (Prediction{}) {
		return ""
	}
	change, base := string(cmp.Or(p.Change, unknownOutcome)), string(cmp.Or(p.Base, unknownOutcome))
	outcomes := change + " on this change, " + base + " on its base."
	if change == base {
		outcomes = change + " on this change and on its base."
	}
	return joinNonEmpty(" ", outcomes, p.Why)
}

const commitWords = `(?:(?:this|the|its) )?(?:change|head|branch|PR|pull request|(?:merge )?base|both(?: commits)?)\b`

var (
	// outcomeClause captures an outcome and the commits that it is for. Where it names none, it must
	// end there: "fails if the disk is slow" predicts nothing.
	outcomeClause = regexp.MustCompile(`^(?i)[ ,;]*(?:(?:and|but|it|should|will|expected to) )*` +
		"[*`]*(pass|fail|unknown)(?:e?s)?[*`]*" +
		`(?:((?: here| (?:on|at|with) ` + commitWords + `)(?: and (?:on )?` + commitWords + `)?)|($|[.,;:]| [-–—(]))`)
	beforeReason = regexp.MustCompile(`^ ?[-–—.,;:]?(?: |$)`)
)

// readPrediction reads the outcomes that an Expected field starts with.
func readPrediction(text string) Prediction {
	var p Prediction
	rest := text
	for range 2 {
		match := outcomeClause.FindStringSubmatch(head(rest))
		// An outcome for no commit is that of the change, and only comes first.
		if match == nil || match[2] == "" && rest != text {
			break
		}
		p.set(Outcome(strings.ToLower(match[1])), strings.ToLower(match[2]))
		rest = rest[len(match[0])-len(match[3]):]
	}
	p.Why = strings.TrimPrefix(rest, beforeReason.FindString(rest))
	return p
}

func (p *Prediction) set(outcome Outcome, commits string) {
	if outcome == unknownOutcome {
		outcome = ""
	}
	onBoth := strings.Contains(commits, "both") || strings.Contains(commits, " and ")
	onBase := strings.Contains(commits, "base")
	if onBoth || onBase {
		p.Base = outcome
	}
	if onBoth || !onBase {
		p.Change = outcome
	}
}
