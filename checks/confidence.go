package checks

import (
	"regexp"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/plan"
)

var aspectTable = Rule{
	ID: "aspect-table", Severity: Error,
	Summary: "The confidence statement lacks its per-aspect table, though a boundary or fairness claim needs one.",
	Doc: "One paragraph hides which arms are well tested. The table is needed once a scenario falsifies a " +
		"fairness claim, or a boundary claim with several arms. For a boundary claim with no arms it is a " +
		"warning.",
	Fix: "Add a table to §7d with Aspect, Arms and Confidence.",
	check: func(p *pass) {
		if len(p.Aspects) > 0 || p.lacking[plan.SectionConfidence] {
			return
		}
		claim, sure := "", false
		for i := range p.Scenarios {
			s := &p.Scenarios[i]
			if found := p.claimOf(s, catalog.NeedsSurfaces); found != "" && !sure {
				claim, sure = found, len(armIDs(s)) > 1 || p.claimOf(s, isFairness) != ""
			}
		}
		if claim != "" {
			p.reportIf(sure, p.lineOf(plan.SectionConfidence), "",
				"§7d has no per-aspect table, which %s needs. "+
					"Add one after the paragraph, with Aspect, Arms and Confidence.", claim)
		}
	},
}

var undisclosedSurface = Rule{
	ID: "undisclosed-surface", Severity: Error,
	Summary: "An arm of a boundary scenario is NOT-RUN or PARTIAL-surface, and the confidence statement does not " +
		"name it.",
	Doc: "§7d must name the arm by its id or its surface, and say that it is untested. The finding is only a warning " +
		"if §7d names the arm without saying so, or if the claim is about fairness.",
	Fix:   "Say in §7d that the surface is untested, and for which claim.",
	check: checkDisclosure,
}

var (
	notInFull = regexp.MustCompile(`\b(?:not run|partial)`)
	untested  = regexp.MustCompile(`\b(?:not|no|none|never|un(?:tested|covered|verified|exercised|known|run)` +
		`|partial\w*|partly|deferred|skipped|only|except|gaps?|blocked|missing)\b`)
	sentence = regexp.MustCompile(`\.\s`)
)

func checkDisclosure(p *pass) {
	if p.lacking[plan.SectionConfidence] {
		return
	}
	// Both sets hold each word and each pair of words of §7d, so that an arm is found without a search.
	// disclosed has only those of sentences that admit a gap, or that stand under a lead-in which does.
	named, disclosed := map[string]bool{}, map[string]bool{}
	leadIn := false
	for _, passage := range p.passages(plan.SectionConfidence) {
		for _, text := range sentence.Split(passage.Text, -1) {
			list, admits := strings.Fields(plainWords(text)), leadIn || untested.MatchString(plainWords(text))
			for i := range list {
				for _, phrase := range []string{list[i], strings.Join(list[i:min(i+2, len(list))], " ")} {
					phrase = strings.TrimSuffix(phrase, "s")
					named[phrase], disclosed[phrase] = true, disclosed[phrase] || admits
				}
			}
		}
		if end := strings.TrimRight(passage.Text, "*_"); passage.Frame || strings.HasSuffix(end, ":") {
			leadIn = untested.MatchString(plainWords(end))
		}
	}
	for i := range p.Scenarios {
		s := &p.Scenarios[i]
		boundary := p.claimOf(s, isBoundary) != ""
		for _, arm := range s.Arms {
			name := strings.Fields(plainWords(arm.ID[len(s.ID):]))
			surface := strings.TrimSuffix(strings.Join(name[:min(2, len(name))], " "), "s")
			if !notInFull.MatchString(plainWords(arm.Status)) || disclosed[surface] {
				continue
			}
			p.reportIf(boundary && !named[surface], arm.LineOf(plan.LabelStatus), arm.ID,
				"Arm %s has the status %s, but §7d does not say that its surface is untested. "+
					"Name %[1]s there as untested.", arm.ID, quoted(arm.Status))
		}
	}
}
