package plan

import (
	"regexp"
	"strings"

	"github.com/testplan/testplan/internal/planning/planid"
)

const verdictWords = `not applicable|does not apply|do not apply|n/a|maybe|possibly|partly|partially|applies` +
	`|applicable|yes|no|y|n`

var (
	leadingVerdict = regexp.MustCompile(`^(?i)[^\pL]*(` + verdictWords + `|m|partial|likely|unlikely|probably|perhaps` +
		`|marginal)(?:$|[^\pL/'’-])`)
	// In prose, "no" is a verdict only where it is set off from the words around it.
	proseVerdict = regexp.MustCompile(`(?i)(?:^|[\s(*:=])(` + verdictWords + `)[*_]*(?:$|[.,;:)]|\s+` +
		`(?:[-–—(→]|(?:because|since|as|here)\b|to an?\b|to th|H-?\d))`)
	walkLead = regexp.MustCompile(`^(?i)[^:.;]*pitfall[^:;]{0,80}?[:.][*_]*(?:\s|$)`)
)

func readVerdict(text string) Applies {
	word := ""
	if match := leadingVerdict.FindStringSubmatch(head(text)); match != nil {
		word = strings.ToLower(match[1])
	}
	switch {
	case word == "" && strings.ContainsAny(text, yesMarks), strings.HasPrefix(word, "y"):
		return Yes
	case word == "applies", word == "applicable":
		return Yes
	case word == "" && strings.ContainsAny(text, noMarks), strings.HasPrefix(word, "n"), strings.HasPrefix(word, "do"):
		return No
	case word != "", strings.ContainsAny(text, maybeMarks):
		return Maybe
	}
	return ""
}

func readWalkRow(r row) PitfallVerdict {
	name := max(0, r.column("pitfall", "failure"))
	if name == 0 && strings.Trim(r.at(0), "#Pp0123456789.") == "" {
		name = 1
	}
	verdict := r.column("appl", "verdict", "y n", "relevan")
	if verdict < 0 || verdict == name {
		verdict = name + 1
	}
	v := PitfallVerdict{Place: r.Place, Pitfalls: splitNames(r.at(name)), Applies: readVerdict(r.at(verdict))}
	rest := joinNonEmpty("; ", mapped(r.cells[min(len(r.cells), max(name, verdict)+1):], oneLine)...)
	v.Hypotheses, v.Reason = cutIDs(rest, "H")
	if v.Hypotheses == nil {
		v.Hypotheses = planid.List(r.text(), "H")
	}
	return v
}

func splitNames(text string) []string {
	var names []string
	for name := range strings.SplitSeq(text, ",") {
		name = strings.Trim(plainName(name), separators+";*")
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}

// readWalkText reads "stale reads: y (H1); clock skew n" and "Not applicable: clock skew, lease expiry".
func readWalkText(text string, line int) []PitfallVerdict {
	text = text[len(walkLead.FindString(head(text))):]
	if strings.ContainsAny(text, verdictMarks) {
		text = spellMarks(text)
	}
	var verdicts []PitfallVerdict
	var shared Applies
	for _, clause := range clauses(text, endsWalkClause) {
		v := PitfallVerdict{Place: Place{Line: line}, Applies: shared, Hypotheses: planid.List(clause, "H")}
		names := clause
		if at := proseVerdict.FindStringSubmatchIndex(clause); at != nil {
			names, v.Applies = clause[:at[2]], readVerdict(clause[at[2]:at[3]])
			v.Reason, shared = strings.Trim(clause[at[3]:], separators+";*("), ""
			if normal(names) == "" {
				names, v.Reason, shared = v.Reason, "", v.Applies
			}
		} else if name, rest, found := strings.Cut(clause, ":"); found && shared == "" {
			names, v.Applies, v.Reason = name, readVerdict(rest), strings.TrimSpace(rest)
		} else if last := len(verdicts) - 1; last >= 0 && shared == "" {
			verdicts[last].Hypotheses = append(verdicts[last].Hypotheses, v.Hypotheses...)
			continue
		}
		v.Pitfalls = splitNames(strings.TrimRight(names, " ("))
		if v.Pitfalls != nil {
			verdicts = append(verdicts, v)
		}
	}
	return verdicts
}

func endsWalkClause(text string, i int) bool {
	return endsSentence(text, i) || text[i] == ',' && i > 0 && text[i-1] == ')'
}

// The symbols that a pitfall walk may have for its verdicts.
const (
	yesMarks     = "✓✔✅"
	noMarks      = "✗✘❌✖➖⛔🚫"
	maybeMarks   = "❓❔⚠🤔🟡"
	verdictMarks = yesMarks + noMarks + maybeMarks
)

var (
	verdictMark = regexp.MustCompile(`[` + verdictMarks + `]\x{FE0F}?`)
	markLegend  = regexp.MustCompile(`^(?:(?:` + verdictWords + `|n a|does not|legend|key|means|and) ?)*$`)
	markedNames = regexp.MustCompile(`[:(→]|\s[-–—]\s|\.\s|$`)
)

// spellMarks rewrites "✅ stale read: H1" and "stale read ✅ H1" as "stale read: y — H1". A legend says nothing.
func spellMarks(text string) string {
	pieces, marks := verdictMark.Split(text, -1), verdictMark.FindAllString(text, -1)
	switch {
	case markLegend.MatchString(normal(text)):
		return ""
	case normal(pieces[0]) != "" && strings.Trim(pieces[0], "0123456789. ") != "":
		return verdictMark.ReplaceAllStringFunc(text, func(mark string) string {
			return ": " + string(readVerdict(mark)) + " — "
		})
	}
	var out strings.Builder
	for i, piece := range pieces[1:] {
		// A verdict in words outranks the mark, which may only tick the pitfall off.
		if !proseVerdict.MatchString(piece) {
			end := markedNames.FindStringIndex(piece)[0]
			names := strings.ReplaceAll(piece[:end], ";", ",")
			piece = names + ": " + string(readVerdict(marks[i])) + " — " + piece[end:]
		}
		out.WriteString(piece + "; ")
	}
	return out.String()
}
