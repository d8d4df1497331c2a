package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

// draftSummary is what --json prints.
type draftSummary struct {
	Verdict diffscope.Verdict `json:"verdict"`
	baseFields
	// Reason says why no plan was written.
	Reason string `json:"reason,omitempty"`
	// BlastRadius is set where lighter testing is enough.
	BlastRadius string `json:"blast_radius,omitempty"`
	Path        string `json:"path"`
	Drafter     string `json:"drafter"`
	Fallback    string `json:"fallback,omitempty"`
	// Warning is the text of the first of Warnings, if that is open.
	Warning   string            `json:"warning,omitempty"`
	Warnings  []warningSummary  `json:"warnings"`
	Claims    []claimSummary    `json:"claims"`
	Scenarios []scenarioSummary `json:"scenarios"`
	Findings  []checks.Finding  `json:"findings"`
	Usage     llm.Usage         `json:"usage"`
	// Coverage counts a project-wide plan's hypotheses by verdict, and Gaps compares them with the previous plan's.
	Coverage map[string]int      `json:"coverage,omitzero"`
	Gaps     *planner.GapChanges `json:"gaps,omitempty"`
}

type warningSummary struct {
	ID        string   `json:"id"`
	Text      string   `json:"text"`
	Scenarios []string `json:"scenarios"`
	// At lists the lines that lead to the failure, as path:line.
	At    []string `json:"at"`
	State string   `json:"state"`
	Note  string   `json:"note,omitempty"`
}

type claimSummary struct {
	ID       string `json:"id"`
	Text     string `json:"text"`
	Category string `json:"category"`
	// Categories has all of them, and Category the first.
	Categories []string `json:"categories"`
	Inferred   bool     `json:"inferred"`
	Path       string   `json:"path"`
	Line       int      `json:"line"`
	Quote      string   `json:"quote"`
	At         string   `json:"at"`
}

// scenarioSummary gives a scenario that has arms the test of its first arm, and lists them all.
type scenarioSummary struct {
	ID       string            `json:"id"`
	Name     string            `json:"name"`
	Target   string            `json:"target_test_file"`
	Language string            `json:"language"`
	Skeleton string            `json:"skeleton"`
	Arms     []scenarioSummary `json:"arms,omitempty"`
}

func (f *draftFlags) report(d drafted, stdout, stderr io.Writer) error {
	summary := summarise(d)
	switch {
	case d.Kept:
		fmt.Fprintf(stderr, "The plan is left as it was: %s. To have rules replace it, unset TESTPLAN_MODEL "+
			"and give --fresh.\n", printable(summary.Fallback))
	case d.Fallback != nil && d.Plan == nil:
		fmt.Fprintf(stderr, "Rules judged this change: %s.\n", printable(summary.Fallback))
	case d.Fallback != nil && d.Drafter == planner.DrafterModel:
		fmt.Fprintf(stderr, "Rules brought the model's text up to date: %s.\n", printable(summary.Fallback))
	case d.Fallback != nil:
		fmt.Fprintf(stderr, "Rules drafted this plan: %s.\n", printable(summary.Fallback))
	case d.Unfinished != nil:
		fmt.Fprintf(stderr, "The model reviewed only some subsystems: %s. "+
			"Draft again to go on; its replies so far are cached.\n", printable(d.Unfinished.Error()))
	}
	for _, collision := range d.Collisions {
		fmt.Fprintf(stderr, "Your edit of %s is kept, though the new draft changes it too.\n",
			printable(collision.Block))
	}
	for _, finding := range d.Findings {
		fmt.Fprintf(stderr, "%s:%d: %s: %s [%s]\n", printable(cmp.Or(d.file, finding.Path)), finding.Line,
			finding.Severity, printable(finding.Message), finding.Rule)
	}
	var err error
	switch {
	case f.asJSON:
		err = printJSON(stdout, summary)
	case d.Plan == nil && f.out == standardOutput:
		_, err = io.WriteString(stderr, noPlan(d, summary))
	case d.Plan == nil:
		_, err = io.WriteString(stdout, noPlan(d, summary))
	case f.out == standardOutput:
		fmt.Fprint(stderr, d.base.baseLine())
		_, err = stdout.Write(d.Markdown)
	default:
		_, err = io.WriteString(stdout, planDigest(d, paletteFor(stdout)))
	}
	return err
}

func noPlan(d drafted, summary draftSummary) string {
	text := "No plan is needed. " + printable(summary.Reason) + "\n"
	if summary.BlastRadius != "" {
		text += "Blast radius: " + printable(summary.BlastRadius) + "\n"
	}
	if d.Lighter != "" {
		text += "This is a judgement, not a proof. Give --force to draft a plan all the same.\n"
	}
	return text + d.base.baseLine()
}

// planDigest is the plan's "Start here", for a terminal.
func planDigest(d drafted, colors palette) string {
	var out strings.Builder
	by := "by rules"
	if d.Drafter == planner.DrafterModel {
		by = "by a model"
	}
	if !d.Kept {
		fmt.Fprintf(&out, "Wrote %s, drafted %s.\n", colors.bold(printable(d.file)), by)
	}
	out.WriteString(d.base.baseLine())
	writeCoverage(&out, d)
	for _, w := range d.Plan.StartHere.Warnings {
		lead, text := colors.red(w.ID+" Predicted failure:"), w.Text
		if !w.IsOpen() {
			lead, text = colors.dim(w.ID+" is "+w.State.String()+":"), cmp.Or(w.Note, w.Text)
		}
		fmt.Fprintf(&out, "\n%s %s\n", lead, printable(markdown.Plain(text)))
	}
	for _, lead := range d.Plan.StartHere.Leads {
		if s := d.Plan.Scenario(lead.Scenario); s != nil {
			heading := colors.bold(s.ID + " " + printable(s.Name))
			fmt.Fprintf(&out, "\n%s  %s\n", heading, colors.dim(printable(lead.At.Location())))
			fmt.Fprintf(&out, "   %s\n", printable(markdown.Plain(lead.Trigger)))
			if s.CoveredBy != "" {
				fmt.Fprintf(&out, "   Covered by %s\n", printable(markdown.Plain(s.CoveredBy)))
			}
		}
	}
	if d.Usage.Calls > 0 {
		fmt.Fprintf(&out, "\nModel use: %d calls, %d tokens in, %d out.\n",
			d.Usage.Calls, d.Usage.InputTokens, d.Usage.OutputTokens)
	}
	isOwed := func(s plan.Scenario) bool { return s.CoveredBy == "" && s.Declined == "" }
	if slices.ContainsFunc(d.Plan.Scenarios, isOwed) {
		fmt.Fprintf(&out, "\nNext: `%s` writes the plan's test files.\n", printable(d.scaffold))
	}
	return out.String()
}

func summarise(d drafted) draftSummary {
	summary := draftSummary{
		Verdict: diffscope.VerdictPlan, Path: d.file, Drafter: cmp.Or(d.Drafter, planner.DrafterRules), Usage: d.Usage,
		Warnings: []warningSummary{}, Claims: []claimSummary{}, Scenarios: []scenarioSummary{},
		Findings: append([]checks.Finding{}, d.Findings...),
	}
	summary.baseFields = d.base
	if d.Fallback != nil {
		summary.Fallback = d.Fallback.Error()
	}
	if d.Plan == nil {
		summary.Verdict = diffscope.VerdictSkip
		summary.Reason = cmp.Or(markdown.Plain(d.Lighter), strings.TrimSpace(d.scope.Reason+" "+d.scope.Advice))
		summary.BlastRadius = markdown.Plain(d.BlastRadius)
		return summary
	}
	if d.Plan.Mode == plan.ProjectWide {
		summary.Coverage, summary.Gaps = countVerdicts(d.Plan), d.Gaps
	}
	for _, w := range d.Plan.StartHere.Warnings {
		summary.Warnings = append(summary.Warnings, summariseWarning(w))
	}
	if warnings := d.Plan.StartHere.Warnings; len(warnings) > 0 && warnings[0].IsOpen() {
		summary.Warning = markdown.Plain(d.Plan.StartHere.Warning)
	}
	for _, claim := range d.Plan.Claims {
		summary.Claims = append(summary.Claims, summariseClaim(claim))
	}
	for _, scenario := range d.Plan.Scenarios {
		summary.Scenarios = append(summary.Scenarios, summariseScenario(scenario))
	}
	return summary
}

func summariseWarning(w plan.Warning) warningSummary {
	summary := warningSummary{
		ID: w.ID, Text: markdown.Plain(w.Text), Scenarios: append([]string{}, w.Scenarios...), At: []string{},
		State: w.State.String(), Note: markdown.Plain(w.Note),
	}
	for _, at := range w.At {
		summary.At = append(summary.At, at.Location())
	}
	return summary
}

func summariseClaim(claim plan.Claim) claimSummary {
	source := firstOrZero(claim.Sources)
	summary := claimSummary{
		ID: claim.ID, Text: markdown.Plain(claim.Text),
		Category: firstOrZero(claim.Categories), Categories: append([]string{}, claim.Categories...),
		Inferred: claim.Inferred, Path: source.Path, Line: source.Line, Quote: source.Quote, At: "head",
	}
	if source.AtBase {
		summary.At = "base"
	}
	return summary
}

func summariseScenario(s plan.Scenario) scenarioSummary {
	summary := scenarioSummary{ID: s.ID, Name: s.Name}
	for _, arm := range s.Arms {
		arm.Name = cmp.Or(arm.Name, s.Name)
		summary.Arms = append(summary.Arms, summariseScenario(arm))
	}
	if len(s.Skeletons) == 0 && len(s.Arms) > 0 {
		s = s.Arms[0]
	}
	summary.Target, summary.Language = firstOrZero(s.TargetFiles), s.Language
	summary.Skeleton = firstOrZero(s.Skeletons).Code
	return summary
}

func firstOrZero[T any](items []T) (first T) {
	if len(items) > 0 {
		first = items[0]
	}
	return first
}
