package cli

import (
	"io"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/cli/backtest"
)

func TestBacktestTextSuitsSmallAndLargeFigures(t *testing.T) {
	for _, c := range []struct {
		lighter, plansPerYear int
		skipped, year         string
	}{
		{1, 0, "1 is", "less than one plan"},
		{1, 1, "1 is", "1 plan, 12 kB, and 30 thousand tokens"},
		{10, 400, "10 are", "400 plans, 4.8 MB, and 12.0 million tokens"},
	} {
		estimate := backtest.Estimate{
			Days: 400, BytesPerPlan: 12_000, TokensPerPlan: 30_000,
			PlansPerYear: c.plansPerYear, TokensPerYear: max(9000, c.plansPerYear*30_000),
		}
		report := &backtest.Report{Total: 11, Planned: 1, Skipped: 10, Lighter: c.lighter, Estimate: estimate}
		got := backtestText(report, false, paletteFor(io.Discard))
		skipped := "Of those, " + c.skipped + " skipped because the rules see no known risk"
		if !strings.Contains(got, skipped) || !strings.Contains(got, "A year: "+c.year+".\n") {
			t.Errorf("want %q and %q in\n%s", skipped, c.year, got)
		}
	}
}
