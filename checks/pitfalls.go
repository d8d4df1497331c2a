package checks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/testplan/testplan/plan"
)

var pitfallWalk = Rule{
	ID: "pitfall-walk", Severity: Error,
	Summary: "One of the sixteen pitfalls has no verdict, or one that applies has no hypothesis.",
	Doc: "For each of the sixteen required pitfalls, §4 says whether it applies: y, n or maybe (or ✅, ❌ or ❓). Name " +
		"the pitfall by its id or its name, in a table, a list or a sentence. Several may share a line. The " +
		"catalog's other pitfalls are optional. Every pitfall that is marked y must name a hypothesis, or point to " +
		"another pitfall that does.",
	Fix:   "Add the pitfall with its verdict. For a y, name the hypothesis or write one.",
	check: checkPitfallWalk,
}

var allOthers = regexp.MustCompile(`^(?:(?:all|the|every) )+(?:others?|rest|remaining)\b` +
	`|^(?:others|remaining|everything else)\b`)

func checkPitfallWalk(p *pass) {
	if p.lacking[plan.SectionHypotheses] {
		return
	}
	line := p.lineOf(plan.SectionHypotheses)
	walked := map[string]bool{}
	blank := map[string]int{} // the line of each pitfall that is named with no verdict
	unknownNames, restWalked := 0, false
	linked, inProse := map[string]bool{}, p.pitfallsInProse()
	for _, pitfall := range p.catalog.Pitfalls {
		linked[pitfall.ID] = p.hypothesisNames(pitfall.ID)
	}
	tested := map[string]bool{}
	for _, v := range p.Pitfalls {
		if len(v.Hypotheses) > 0 {
			for _, id := range p.pitfallsNamed(v.Pitfalls) {
				tested[id] = true
			}
		}
	}
	for i, v := range p.Pitfalls {
		ids := p.pitfallsNamed(v.Pitfalls)
		for _, id := range ids {
			if v.Applies == "" {
				blank[id] = v.Line
			} else {
				walked[id], line = true, v.Line
			}
		}
		if len(ids) == 0 && v.Applies != "" {
			unknownNames++
			restWalked = restWalked || allOthers.MatchString(plainWords(strings.Join(v.Pitfalls, " ")))
		}
		if v.Applies == plan.Yes && len(v.Hypotheses) == 0 && len(v.Pitfalls) > 0 && !p.sharesHypothesis(i, tested) {
			p.reportIf(len(ids) > 0 && !linked[ids[0]], v.Line, "",
				"The pitfall %s applies, but names no hypothesis. Add the id of one, or change the verdict.",
				quoted(series(v.Pitfalls)))
		}
	}
	var absent []string
	for _, pitfall := range p.catalog.Pitfalls {
		switch {
		case !pitfall.Core || walked[pitfall.ID] || restWalked:
		case blank[pitfall.ID] > 0 && !inProse[pitfall.ID]:
			p.report(blank[pitfall.ID], "", "The pitfall %s has no verdict. Write y, n or maybe.", pitfall.ID)
		default:
			absent = append(absent, pitfall.ID)
		}
	}
	switch {
	case len(absent) == 0:
	case !slices.ContainsFunc(absent, func(id string) bool { return !inProse[id] }):
		p.warn(line, "", "No verdict could be read for %s. Write y, n or maybe after each name.", series(absent))
	case len(walked) == 0 && unknownNames < len(absent):
		p.report(line, "", "§4 has no pitfall walk. Add a table with y, n or maybe, and a reason, for %s.",
			series(absent))
	default:
		// Verdicts under names that the catalog does not know may be these very ones.
		p.reportIf(unknownNames < len(absent), line, "",
			"The pitfall walk leaves out %s. Add %s by that id, with y, n or maybe and a reason.",
			series(absent), english.PluralWord(len(absent), "it", "each"))
	}
}

// These match a reason that plainWords has reduced.
var (
	seeOther = regexp.MustCompile(`\b(?:see|same as|as for|covered (?:by|under|with)|folded into) (.+)`)
	seeAbove = regexp.MustCompile(`^(?:ditto|(?:see|as|same as) above)\b`)
)

// sharesHypothesis reports whether a verdict points to another one that has a hypothesis.
func (p *pass) sharesHypothesis(verdict int, tested map[string]bool) bool {
	reason := plainWords(p.Pitfalls[verdict].Reason)
	if seeAbove.MatchString(reason) {
		return verdict > 0 && p.Pitfalls[verdict-1].Applies == plan.Yes
	}
	other := seeOther.FindStringSubmatch(reason)
	return other != nil && slices.ContainsFunc(p.pitfallsNamed(other[1:]), func(id string) bool { return tested[id] })
}

// pitfallsInProse has the pitfalls that a sentence of §4 names among others, whatever it says of them.
func (p *pass) pitfallsInProse() map[string]bool {
	const fewest, longest = 3, 4000
	named := map[string]bool{}
	for _, passage := range p.passages(plan.SectionHypotheses) {
		text := passage.Text
		if strings.ContainsAny(text, ",;") && len(text) < longest && !strings.Contains(text, " | ") {
			if ids := p.pitfallsNamed([]string{text}); len(ids) >= fewest {
				for _, id := range ids {
					named[id] = true
				}
			}
		}
	}
	return named
}

// pitfallsNamed returns the ids of the pitfalls that names stand for.
func (p *pass) pitfallsNamed(names []string) []string {
	var ids []string
	for _, name := range names {
		name = plainWords(name)
		// An exact id means no other pitfall, whatever words it shares with one.
		if pitfall, exact := p.catalog.Pitfall(strings.ReplaceAll(name, " ", "-")); exact {
			ids = append(ids, pitfall.ID)
			continue
		}
		spaced := " " + name
		opensWord := func(alias string) bool { return strings.Contains(spaced, " "+alias) }
		for _, pitfall := range p.catalog.Pitfalls {
			if opensWord(strings.ReplaceAll(pitfall.ID, "-", " ")) || slices.ContainsFunc(pitfall.Aliases, opensWord) {
				ids = append(ids, pitfall.ID)
			}
		}
	}
	return ids
}

// hypothesisNames reports whether some hypothesis names the pitfall.
func (p *pass) hypothesisNames(pitfall string) bool {
	return slices.ContainsFunc(p.Hypotheses, func(h plan.Hypothesis) bool {
		inReason := strings.Contains(h.Because, "pitfall") && strings.Contains(h.Because, pitfall)
		return inReason || strings.Contains(h.Title, pitfall)
	})
}
