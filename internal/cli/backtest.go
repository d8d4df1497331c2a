package cli

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/testplan/testplan/internal/cli/backtest"
	"github.com/testplan/testplan/internal/config"
)

func newBacktestCommand() *cobra.Command {
	var (
		flags        repoFlags
		last         int
		asJSON, each bool
	)
	cmd := &cobra.Command{
		Use:   "backtest",
		Short: "Replay merged changes to see how often a plan would be needed",
		Long: `Replay the last merged changes of a clone, and report how many would be skipped and why,
the commonest pitfalls, the hottest files, what plans would cost, and paths worth ignoring.

A merge commit, a squashed commit and a rebased series each count as one change. Nothing is
written. No model is asked, so a change in which the rules see no known risk counts as
skipped. An uncommitted edit of the config applies, so you can try a setting on your history.`,
		Example: `  testplan backtest --last 200
  testplan backtest --last 20 --each    with each change's verdict`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if last < 1 {
				return fmt.Errorf("--last must be 1 or more, not %d", last)
			}
			ctx := cmd.Context()
			w, err := flags.open(ctx)
			if err != nil {
				return err
			}
			defer w.close()
			status := newProgress(cmd.ErrOrStderr())
			report, err := backtest.Run(ctx, backtest.Request{
				Repo: w.repo, Head: flags.head, Last: last, Options: w.config.ChangeOptions(), Progress: status.show,
			})
			status.clear()
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), report)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), backtestText(report, each, paletteFor(cmd.OutOrStdout())))
			return err
		},
	}
	flags.addRepo(cmd)
	cmd.Flags().StringVar(&flags.head, "head", "", "replay the history of `REV` (default: the default branch)")
	cmd.Flags().IntVar(&last, "last", 200, "replay the last `N` changes")
	cmd.Flags().BoolVar(&each, "each", false, "list each change with its verdict")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report, with each change, as JSON")
	return cmd
}

func backtestText(r *backtest.Report, each bool, colors palette) string {
	var out strings.Builder
	for _, c := range r.Changes {
		if each || c.Verdict == "error" {
			fmt.Fprintf(&out, "%-5s %.10s %s\n", c.Verdict, c.Head, printable(c.Title))
			fmt.Fprintf(&out, "      %s\n", colors.dim(printable(c.Reason)))
		}
	}
	if out.Len() > 0 {
		out.WriteString("\n")
	}
	share := func(n int) string { return fmt.Sprintf("%d (%.0f%%)", n, 100*float64(n)/float64(r.Total)) }
	days := english.Plural(int(math.Round(r.Estimate.Days)), "day", "")
	fmt.Fprintf(&out, "Changes replayed: %d, over %s. Need a plan: %s. Skipped: %s.",
		r.Total, days, colors.bold(share(r.Planned)), share(r.Skipped))
	if r.Lighter > 0 {
		fmt.Fprintf(&out, " Of those, %s skipped because the rules see no known risk, which is no all-clear.",
			english.Plural(r.Lighter, "is", "are"))
	}
	if r.Failed > 0 {
		fmt.Fprintf(&out, " Could not be analysed: %d.", r.Failed)
	}
	out.WriteString("\n")
	list := func(title string, counts []backtest.Count) {
		const mostShown = 10
		if len(counts) > 0 {
			fmt.Fprintf(&out, "\n%s\n", colors.bold(title))
		}
		for _, count := range counts[:min(len(counts), mostShown)] {
			fmt.Fprintf(&out, "%5d  %s\n", count.Changes, printable(count.Name))
		}
		if more := len(counts) - mostShown; more > 0 {
			fmt.Fprintf(&out, "       and %d more, which --json lists\n", more)
		}
	}
	list("Skipped, as they touch only", r.SkipReasons)
	list("Commonest pitfalls", r.Pitfalls)
	list("Hottest files", r.HotFiles)
	list(fmt.Sprintf("Worth adding to ignore in %s (plans spared: %d)", config.Path, r.Spared), r.WorthIgnoring)
	if r.Planned > 0 {
		fmt.Fprintf(&out, "\n%s\n%s", colors.bold("Estimated cost, at one draft a change"), costText(r.Estimate))
	}
	return out.String()
}

func costText(e backtest.Estimate) string {
	text := fmt.Sprintf("  A plan: %s by rules (mean of %d), and %s with a model.\n",
		humanize.Bytes(uint64(e.BytesPerPlan)), e.Samples, tokensText(e.TokensPerPlan))
	switch {
	case e.TokensPerYear == 0:
		return text + "  A year: unknown, since these changes span less than a week.\n"
	case e.PlansPerYear == 0:
		return text + "  A year: less than one plan.\n"
	}
	return text + fmt.Sprintf("  A year: %s, %s, and %s.\n", english.Plural(e.PlansPerYear, "plan", ""),
		humanize.Bytes(uint64(e.PlansPerYear*e.BytesPerPlan)), tokensText(e.PlansPerYear*e.TokensPerPlan))
}

// tokensText picks the unit in which an estimate does not round to nothing.
func tokensText(tokens int) string {
	switch {
	case tokens >= 999_500:
		return fmt.Sprintf("%.1f million tokens", float64(tokens)/1e6)
	case tokens >= 1000:
		return fmt.Sprintf("%.0f thousand tokens", float64(tokens)/1e3)
	}
	return english.Plural(tokens, "token", "")
}
