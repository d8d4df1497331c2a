package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/testplan/testplan/internal/planning/ledger"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/plan"
)

// statusReport is the JSON of `testplan status`, from which its text and its page are written too.
type statusReport struct {
	Head      string            `json:"head"`
	Plans     int               `json:"plans"`
	Scenarios []*scenarioStatus `json:"scenarios"`
	Claims    []claimStatus     `json:"claims"`
	// Warnings are those that name no scenario.
	Warnings   []warningStatus  `json:"warnings,omitempty"`
	Unreadable []unreadablePlan `json:"unreadable,omitempty"`
}

type claimStatus struct {
	// Text is empty for the scenarios that name no claim.
	Text   string `json:"text"`
	Source string `json:"source,omitempty"`
	// Guards counts the scenarios whose tests are written.
	Guards    int               `json:"guards"`
	Scenarios []*scenarioStatus `json:"scenarios"`
}

type scenarioStatus struct {
	Plan string `json:"plan"`
	ID   string `json:"id"`
	Name string `json:"name"`
	// Claims holds ids, which mean something only within the plan.
	Claims []string `json:"claims"`
	// Test is the path of the test's file, or the test's name where the plan gives no path.
	Test     string          `json:"test"`
	TestName string          `json:"test_name,omitempty"`
	State    ledger.State    `json:"state"`
	Note     string          `json:"note,omitempty"`
	Outcome  string          `json:"outcome"`
	SeenOn   string          `json:"seen_on,omitempty"`
	Warnings []warningStatus `json:"warnings,omitempty"`
}

type warningStatus struct {
	Plan string `json:"plan"`
	ID   string `json:"id"`
	// State is "dismissed", "not confirmed", "open" or "reproduced".
	State string `json:"state"`
	Text  string `json:"text"`
	Note  string `json:"note,omitempty"`
}

type unreadablePlan struct {
	Path  string `json:"path"`
	Error string `json:"error"`
}

func newStatusReport(sum *ledger.Ledger, head string) *statusReport {
	report := &statusReport{Head: head, Plans: len(sum.Plans), Scenarios: []*scenarioStatus{}, Claims: []claimStatus{}}
	described := map[*ledger.Scenario]*scenarioStatus{}
	for _, s := range sum.Scenarios {
		described[s] = describeScenario(s)
		report.Scenarios = append(report.Scenarios, described[s])
	}
	for _, c := range sum.Claims() {
		claim := claimStatus{Text: markdown.Plain(c.Text), Guards: c.Guards(), Scenarios: []*scenarioStatus{}}
		if len(c.Sources) > 0 && !c.Inferred {
			claim.Source = c.Sources[0].Path
		}
		for _, s := range c.Scenarios {
			claim.Scenarios = append(claim.Scenarios, described[s])
		}
		report.Claims = append(report.Claims, claim)
	}
	for _, p := range sum.Plans {
		report.Warnings = append(report.Warnings, describeWarnings(p, p.LooseWarnings())...)
	}
	for _, file := range sum.Unreadable {
		report.Unreadable = append(report.Unreadable, unreadablePlan{file.Path, file.Err.Error()})
	}
	return report
}

func describeScenario(s *ledger.Scenario) *scenarioStatus {
	status := &scenarioStatus{
		Plan: s.Plan.Path, ID: s.ID, Name: s.Name, Claims: []string{},
		Test: cmp.Or(s.Test.Path, s.Test.Name), TestName: s.Test.Name,
		State: s.State, Note: markdown.Plain(s.Note), Warnings: describeWarnings(s.Plan, s.Warnings),
	}
	if s.Result != nil {
		status.Outcome, status.SeenOn = s.Result.Outcome, s.Result.Head
	}
	for _, claim := range s.Claims {
		status.Claims = append(status.Claims, claim.ID)
	}
	return status
}

// describeWarnings leaves out those that were fixed.
func describeWarnings(p ledger.Plan, warnings []plan.Warning) []warningStatus {
	var described []warningStatus
	for _, w := range warnings {
		if w.State != plan.Fixed {
			described = append(described, warningStatus{
				Plan: p.Path, ID: w.ID, State: cmp.Or(string(w.State), "open"),
				Text: markdown.Plain(w.Text), Note: markdown.Plain(w.Note),
			})
		}
	}
	return described
}

// Totals is the report in a few sentences.
func (r *statusReport) Totals() string {
	if r.Plans == 0 {
		return fmt.Sprintf("Commit %.12s has no plan in %s.", r.Head, plan.Dir)
	}
	tests := map[ledger.State]int{}
	for _, s := range r.Scenarios {
		tests[s.State]++
	}
	return fmt.Sprintf("%s Tests: %d written, %d missing, %d removed, %d declined.", r.claimTotals(),
		tests[ledger.Written], tests[ledger.Missing], tests[ledger.Removed], tests[ledger.Declined])
}

func (r *statusReport) claimTotals() string {
	claims, tested, failing := 0, 0, 0
	for _, claim := range r.Claims {
		if claim.Text == "" {
			continue
		}
		claims++
		tested += min(claim.Guards, 1)
		if slices.ContainsFunc(claim.Scenarios, (*scenarioStatus).Failed) {
			failing++
		}
	}
	totals := fmt.Sprintf("Of %s from %s, %s a written test.", english.Plural(claims, "claim", ""),
		english.Plural(r.Plans, "plan", ""), english.Plural(tested, "has", "have"))
	switch {
	case failing > 0:
		return totals + fmt.Sprintf(" For %d of those, a test failed when last run.", failing)
	case tested > 0:
		return totals + " None is recorded as failing."
	}
	return totals
}

// Failed reports a written test that failed every time on the commit where it was last run.
func (s *scenarioStatus) Failed() bool {
	outcome := proof.Outcome(s.Outcome)
	return s.State == ledger.Written && (outcome.IsCatch() || outcome == proof.Preexisting)
}

// Title names the claim, or the scenarios that have none.
func (c claimStatus) Title() string { return cmp.Or(c.Text, "Scenarios that name no claim") }

// Where names the test and its file.
func (s *scenarioStatus) Where() string {
	if s.TestName == "" || s.TestName == s.Test {
		return s.Test
	}
	return s.TestName + " in " + s.Test
}

// Result is the last recorded outcome and the commit that it was seen on, or nothing.
func (s *scenarioStatus) Result() string {
	if s.SeenOn == "" {
		return s.Outcome
	}
	return s.Outcome + " on " + s.SeenOn
}

// Summary says what became of the warning, and then what it predicted.
func (w warningStatus) Summary() string {
	lead := map[string]string{
		string(plan.Dismissed):    "was dismissed",
		string(plan.NotConfirmed): "was not confirmed by its test",
		string(plan.Reproduced):   "is open, and was reproduced",
	}[w.State]
	summary := "Warning " + w.ID + " " + cmp.Or(lead, "is open")
	if w.Note != "" {
		summary += " (" + strings.TrimSuffix(w.Note, ".") + ")"
	}
	return summary + ": " + w.Text
}

func (r *statusReport) print(w io.Writer) {
	colours := paletteFor(w)
	paint := map[ledger.State]func(string) string{
		ledger.Written: colours.green, ledger.Missing: colours.yellow,
		ledger.Removed: colours.red, ledger.Declined: colours.dim,
	}
	detail := func(lead, text string) {
		if text != "" {
			fmt.Fprintf(w, "%12s%s%s\n", "", lead, printable(text))
		}
	}
	for _, claim := range r.Claims {
		fmt.Fprintln(w, colours.bold("Claim: "+printable(claim.Title())))
		if len(claim.Scenarios) == 0 {
			fmt.Fprintln(w, "  No scenario tests it.")
		}
		for _, s := range claim.Scenarios {
			fmt.Fprintf(w, "  %s  %s %s\n", paint[s.State](fmt.Sprintf("%-8s", s.State)),
				printable(s.ID+" "+s.Name), colours.dim("("+printable(s.Plan)+")"))
			detail("Test: ", s.Where())
			detail("Why: ", s.Note)
			detail("Last result: ", s.Result())
			for _, warning := range s.Warnings {
				detail("", warning.Summary())
			}
		}
		fmt.Fprintln(w)
	}
	if len(r.Warnings) > 0 {
		fmt.Fprintln(w, colours.bold("Warnings that name no scenario"))
		for _, warning := range r.Warnings {
			fmt.Fprintf(w, "  %s %s\n", printable(warning.Summary()), colours.dim("("+printable(warning.Plan)+")"))
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w, r.Totals())
}
