package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/planning/ledger"
)

func newScopeCommand() *cobra.Command {
	var flags repoFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "scope",
		Short: "Show what a change puts at risk, and whether it may need a plan",
		Long: `Show what a change puts at risk, and whether it may need a plan.

The change runs from the merge base to --head. Only commits are read, so work that is
not committed does not count. No model is called. The exit status is 0 whether or not
the change may need a plan. If it may, "testplan draft" decides.`,
		Example: `  testplan scope                            this branch against the default branch
  testplan scope --base v1.4.0 --head main
  testplan scope --json | jq -r .verdict`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			collectGarbageLessOften()
			w, err := flags.open(cmd.Context())
			if err != nil {
				return err
			}
			defer w.close()
			c, err := w.openChange(cmd.Context(), flags.base, flags.head)
			if err != nil {
				return err
			}
			losses, err := ledger.LostCover(cmd.Context(), c)
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			if asJSON {
				return printJSON(out, scopeSummary{c.Scope, c.BaseReason, losses})
			}
			_, err = io.WriteString(out, scopeReport(c.Scope, baseOf(c), losses, paletteFor(out)))
			return err
		},
	}
	flags.addChange(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the whole scope as JSON")
	return cmd
}

// scopeSummary is what --json prints.
type scopeSummary struct {
	*diffscope.Scope
	BaseReason string        `json:"base_reason"`
	LostCover  []ledger.Loss `json:"lost_cover,omitempty"`
}

// collectGarbageLessOften trades memory for time in a run that ends soon, unless the user has chosen with GOGC.
func collectGarbageLessOften() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
}

// scopeReport is the top of each list, short enough to read at a glance.
func scopeReport(scope *diffscope.Scope, base baseFields, losses []ledger.Loss, colors palette) string {
	report := &scopeWriter{colors: colors}
	if scope.Verdict == diffscope.VerdictSkip {
		fmt.Fprintln(report, colors.green("No plan is needed."), printable(scope.Reason))
		fmt.Fprintln(report, printable(scope.Advice))
	} else {
		fmt.Fprintln(report, colors.yellow("This change may need a plan."), printable(scope.Reason))
	}
	report.WriteString(base.baseLine())
	if len(scope.Pitfalls) > 0 {
		fmt.Fprintln(report, "Likeliest pitfalls:", strings.Join(scope.Pitfalls[:min(3, len(scope.Pitfalls))], ", "))
	}
	listTop(report, "Promises that lose their cover", losses, func(loss ledger.Loss) scopeRow {
		return scopeRow{cmp.Or(loss.Test, loss.Path) + " " + loss.Harm, loss.Plan + "  " + loss.Scenario, loss.Claim}
	})
	listTop(report, "Changed symbols, riskiest first", scope.Symbols, symbolRow)
	listTop(report, "Signals", scope.Signals, signalRow)
	listTop(report, "Surfaces", scope.Surfaces, surfaceRow)
	listTop(report, "Unchanged code to read", scope.Related, relatedRow)
	listTop(report, "Earlier fixes", scope.History, func(fix diffscope.PastFix) scopeRow {
		return scopeRow{name: fmt.Sprintf("%.10s", fix.Commit), where: fix.Subject}
	})
	listTop(report, "Tests that reach it", scope.Tests, func(test diffscope.Test) scopeRow {
		return scopeRow{name: test.Name, where: fmt.Sprintf("%s:%d", test.Path, test.Line)}
	})
	listTop(report, "Fault tools", scope.FaultTools, func(tool diffscope.FaultTool) scopeRow {
		return scopeRow{name: tool.Name, where: tool.Path + "  " + tool.Kind}
	})
	listTop(report, "Files", riskyFirst(scope.Files), fileRow)
	for _, limit := range scope.Limits {
		fmt.Fprintln(report, "\n"+colors.yellow("Limit:"), printable(limit))
	}
	if scope.Verdict == diffscope.VerdictPlan {
		fmt.Fprintln(report, "\nNext: `testplan draft` decides. It writes the plan, or says why none is needed.")
	}
	return report.String()
}

type scopeWriter struct {
	strings.Builder
	colors palette
}

// scopeRow is two columns, and a note on a line of its own.
type scopeRow struct{ name, where, note string }

func listTop[T any](report *scopeWriter, title string, items []T, describe func(T) scopeRow) {
	const shown, widestName = 5, 44
	if len(items) == 0 {
		return
	}
	var rows []scopeRow
	width := 0
	for _, item := range items[:min(shown, len(items))] {
		rows = append(rows, describe(item))
		width = max(width, min(len(rows[len(rows)-1].name), widestName))
	}
	heading := report.colors.bold(title)
	if len(items) > shown {
		heading += report.colors.dim(fmt.Sprintf(" (%d of %d; --json has all)", shown, len(items)))
	}
	fmt.Fprintf(report, "\n%s\n", heading)
	for _, row := range rows {
		fmt.Fprintf(report, "  %-*s  %s\n", width, printable(row.name), report.colors.dim(printable(row.where)))
		if row.note != "" {
			fmt.Fprintf(report, "      %s\n", printable(row.note))
		}
	}
}

func symbolRow(symbol diffscope.Symbol) scopeRow {
	row := scopeRow{
		name:  syntax.FullName(symbol.Owner, symbol.Name),
		where: fmt.Sprintf("%s:%d", symbol.Path, symbol.Line),
	}
	if symbol.Status != "modified" {
		row.where += "  " + symbol.Status
	}
	if len(symbol.ReachedFrom) > 1 {
		row.note = "reached from " + strings.Join(symbol.ReachedFrom, " > ")
	}
	return row
}

func signalRow(signal diffscope.Signal) scopeRow {
	row := scopeRow{name: signal.ID, where: fmt.Sprintf("%s:%d", signal.Path, signal.Line), note: signal.Detail}
	if signal.AtBase {
		row.where += "@base"
	}
	return row
}

func surfaceRow(surface diffscope.Surface) scopeRow {
	return scopeRow{name: surface.Kind + " " + surface.Name, where: surface.Path, note: surface.Change}
}

func relatedRow(related diffscope.Related) scopeRow {
	return scopeRow{
		name:  syntax.FullName(related.Owner, related.Name),
		where: fmt.Sprintf("%s:%d", related.Path, related.Line),
		note:  related.Why,
	}
}

func fileRow(file diffscope.File) scopeRow {
	row := scopeRow{name: file.Path}
	row.where = fmt.Sprintf("%s, %s, +%d -%d", file.Status, file.Kind, file.Added, file.Removed)
	if file.OldPath != "" {
		row.where += ", from " + file.OldPath
	}
	if file.Harmless != "" {
		row.where += "; harmless: " + file.Harmless
	}
	return row
}

func riskyFirst(files []diffscope.File) []diffscope.File {
	return slices.SortedStableFunc(slices.Values(files), func(a, b diffscope.File) int {
		return min(len(a.Harmless), 1) - min(len(b.Harmless), 1)
	})
}
