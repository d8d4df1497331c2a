package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/planning/ledger"
	"github.com/testplan/testplan/internal/shell"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

// addGateFlag gives the check command its --gate, which takes the place of its usual run.
func addGateFlag(cmd *cobra.Command, flags *repoFlags, format *string) {
	asked := cmd.Flags().Bool("gate", false,
		"say whether the committed change passes its gate, with the plans that it adds or that you name")
	plainArgs, plainRun := cmd.Args, cmd.RunE
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if *asked {
			return nil
		}
		return plainArgs(cmd, args)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !*asked || findingFormats[*format] == nil {
			return plainRun(cmd, args)
		}
		local, err := judgeLocally(cmd.Context(), flags, args)
		if err != nil {
			return err
		}
		return local.print(cmd, *format)
	}
}

// localGate is the gate as far as it needs nothing from GitHub. It supposes that the approval will be given.
type localGate struct {
	gate.Case
	verdict  gate.Verdict
	scope    *diffscope.Scope
	settings gate.Settings
	problems []config.Problem
	losses   []ledger.Loss
	path     string
	// rulesAnswer is why the rules would draft no plan. It is set with Lighter.
	rulesAnswer string
	// passedOver is a plan that the change carries, and that was drafted for another.
	passedOver string
	// uncommitted leads from the current folder to a plan for the change that only the work tree has.
	uncommitted string
}

func judgeLocally(ctx context.Context, flags *repoFlags, named []string) (*localGate, error) {
	w, err := flags.open(ctx)
	if err != nil {
		return nil, err
	}
	defer w.close()
	opened, err := w.openChange(ctx, flags.base, flags.head)
	if err != nil {
		return nil, err
	}
	g := &localGate{scope: opened.Scope}
	g.Harmless = opened.Scope.Verdict == diffscope.VerdictSkip
	g.Level, err = w.gateLevel(ctx, flags.base, opened)
	if err != nil {
		return nil, err
	}
	if err := g.readSettings(ctx, opened); err != nil {
		return nil, err
	}
	if !g.Harmless {
		if err := g.choosePlan(ctx, opened, named); err != nil {
			return nil, err
		}
	}
	if !g.Harmless && !g.HasPlan {
		g.uncommitted = uncommittedPlan(opened)
		if err := g.askRules(ctx, opened); err != nil {
			return nil, err
		}
	}
	g.losses, err = ledger.LostCover(ctx, opened)
	if err != nil {
		return nil, fmt.Errorf("reading the merged plans: %w", err)
	}
	g.Grants = gate.Grants{{Kind: gate.Approval, For: g.Binding}}
	g.verdict = gate.Judge(g.Case)
	return g, nil
}

func (g *localGate) readSettings(ctx context.Context, opened *change.Change) (err error) {
	g.settings, err = gate.ChangedSettings(opened)
	if err != nil || !slices.ContainsFunc(g.settings.Paths, config.IsPath) {
		return err
	}
	_, err = config.Load(ctx, opened.Repo, opened.Range.Head)
	var invalid *config.Error
	if errors.As(err, &invalid) {
		g.BreaksConfig, g.problems = true, invalid.Problems
		return nil
	}
	return err
}

// askRules finds out, as `testplan draft` does without a model, whether lighter testing is enough.
func (g *localGate) askRules(ctx context.Context, opened *change.Change) error {
	if !g.Level.AcceptsLighter() {
		return nil
	}
	title, _, err := opened.Repo.Describe(ctx, opened.Range)
	if err != nil {
		return err
	}
	g.rulesAnswer, err = planner.LighterByRules(ctx, opened, title)
	g.Lighter = g.rulesAnswer != ""
	return err
}

func uncommittedPlan(opened *change.Change) string {
	if opened.Repo.WorkTree() == "" {
		return ""
	}
	file := earlierPlan(opened)
	if file == "" || opened.Head.Has(file) {
		return ""
	}
	return fromCurrentFolder(onDisk(opened.Repo, file))
}

// choosePlan takes the best of the plans that may be about the change.
func (g *localGate) choosePlan(ctx context.Context, opened *change.Change, named []string) error {
	texts, err := candidatePlans(opened, named)
	if err != nil {
		return err
	}
	var chosen *plan.Plan
	for _, file := range slices.Sorted(maps.Keys(texts)) {
		parsed, err := plan.Parse(texts[file])
		if errors.Is(err, plan.ErrNotPlan) {
			continue
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		if gate.IsForAnotherChange(file, parsed, opened.Base.Has(file), opened) {
			if parsed.Mode != plan.ProjectWide {
				g.passedOver = file
			}
			continue
		}
		request := checks.Request{Path: file, Markdown: texts[file], Parsed: parsed, Change: opened}
		findings, err := checks.Run(ctx, request)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		if chosen == nil || gate.ComparePlans(findings, g.Findings) < 0 {
			chosen, g.path, g.HasPlan, g.Findings = parsed, file, true, findings
		}
	}
	if chosen == nil {
		return nil
	}
	for _, w := range chosen.StartHere.Warnings {
		if gate.Blocks(w.State) {
			g.OpenWarnings = append(g.OpenWarnings, w.ID)
		}
	}
	if g.Level != config.Tests {
		return nil
	}
	g.Tests, err = ledger.RequiredTests(ctx, opened, chosen)
	return err
}

// candidatePlans reads the named files and folders from disk, or else the change's own plans from its head.
// The keys are paths within the repository, for the files that lie in it.
func candidatePlans(opened *change.Change, named []string) (map[string][]byte, error) {
	texts := map[string][]byte{}
	for _, file := range opened.Scope.Files {
		isPlan := strings.HasPrefix(file.Path, plan.Dir+"/") && strings.EqualFold(path.Ext(file.Path), ".md")
		if len(named) == 0 && isPlan && opened.Head.Has(file.Path) {
			text, err := opened.Head.Read(file.Path)
			if err != nil {
				return nil, err
			}
			texts[file.Path] = []byte(text)
		}
	}
	for _, name := range named {
		files := []string{name}
		if entries, err := os.ReadDir(name); err == nil {
			files = nil
			for _, entry := range entries {
				if entry.Type().IsRegular() && strings.EqualFold(filepath.Ext(entry.Name()), ".md") {
					files = append(files, filepath.Join(name, entry.Name()))
				}
			}
		}
		for _, file := range files {
			text, err := readPlanFile(file)
			if err != nil {
				return nil, err
			}
			absolute, _ := filepath.Abs(file) // Without it, the file is taken to lie outside the repository.
			resolved, _ := filepath.EvalSymlinks(absolute)
			inTree := pathInWorkTree(opened.Repo, resolved)
			if !filepath.IsLocal(inTree) {
				inTree = filepath.Base(file)
			}
			texts[inTree] = text
		}
	}
	return texts, nil
}

// print writes the findings in a format, and the verdict where it does not spoil that format.
func (g *localGate) print(cmd *cobra.Command, format string) error {
	out := cmd.OutOrStdout()
	if format != "text" || len(g.Findings) > 0 {
		if err := findingFormats[format](out, checkResult{plans: 1, findings: g.Findings}); err != nil {
			return err
		}
	}
	if format == "json" || format == "sarif" {
		out = cmd.ErrOrStderr()
	}
	for _, line := range g.lines() {
		if _, err := io.WriteString(out, printable(line)+"\n"); err != nil {
			return err
		}
	}
	if g.verdict.Conclusion == gate.Failure {
		return errFindings
	}
	return nil
}

func (g *localGate) lines() []string {
	outcome := map[gate.Conclusion]string{gate.Success: "passes", gate.Neutral: "does not block", gate.Failure: "fails"}
	missing := "no plan is about this change. `testplan draft` writes one."
	if g.uncommitted != "" {
		missing = "no committed plan is about this change."
	}
	why := map[gate.Reason]string{
		gate.NotNeeded:    "no plan is needed. " + g.scope.Reason,
		gate.Lighter:      "the rules answer that no plan is needed. " + g.rulesAnswer,
		gate.BreaksConfig: "the change makes the config invalid.",
		gate.Missing:      missing,
		gate.Warned:       g.path + " has open warnings: " + strings.Join(g.OpenWarnings, ", ") + ".",
		gate.Stale:        g.path + " is out of date.",
		gate.Faulty:       g.path + " has self-check errors.",
		gate.Untested:     g.path + " has tests still to write.",
	}[g.verdict.Reason]
	lines := []string{
		fmt.Sprintf("Gate `%s` %s: %s", g.Level, outcome[g.verdict.Conclusion], cmp.Or(why, g.path+" is ready.")),
	}
	if g.uncommitted != "" {
		lines = append(lines, fmt.Sprintf("%s is not committed. Commit it, or name it: `%s`.",
			g.uncommitted, shell.Words("testplan", "check", "--gate", g.uncommitted)))
	}
	if g.passedOver != "" && g.verdict.Reason == gate.Missing {
		lines = append(lines, g.passedOver+" was drafted for another change, or for another version of this one.")
	}
	if g.verdict.Reason == gate.Lighter {
		lines = append(lines, "No model was asked. If the bot has one, it may draft a plan all the same.")
	}
	for _, p := range g.problems {
		lines = append(lines, fmt.Sprintf("  %s:%d: %s", p.File(), p.Line, p.Message))
	}
	for _, test := range g.verdict.MissingTests {
		lines = append(lines, "  "+test.Scenario+": "+test.Lack(test.Target)+".")
	}
	for _, loss := range g.losses {
		lines = append(lines, fmt.Sprintf("A promise loses its test: “%s” (%s of %s). %s %s.",
			loss.Claim, loss.Scenario, loss.Plan, cmp.Or(loss.Test, loss.Path), loss.Harm))
	}
	if len(g.settings.Paths) > 0 {
		lines = append(lines, "It changes testplan's own settings: "+strings.Join(g.settings.Paths, ", ")+".")
	}
	if g.Level == config.Warnings && !g.Harmless {
		lines = append(lines, "On GitHub the bot goes by its own record of warnings, which cannot be seen from here.")
	}
	if g.Level.AtLeast(config.Reviewed) && (!g.Harmless || len(g.settings.Paths) > 0) {
		lines = append(lines, "On GitHub it also needs `/testplan approve`, which cannot be seen from here.")
	}
	return lines
}
