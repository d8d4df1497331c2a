package cli

import (
	"io"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/testplan/testplan/internal/planning/ledger"
	"github.com/testplan/testplan/internal/testkit/browser"
)

func TestTheStatusPageSortsAndFiltersInABrowser(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a browser")
	}
	const hostile = `<img src=x onerror="document.title='run'">`
	torn := &scenarioStatus{Plan: "wal-10.md", Name: "torn", State: ledger.Removed}
	crash := &scenarioStatus{Plan: "wal-9.md", Name: "crash", State: ledger.Written}
	order := &scenarioStatus{Plan: "wal-11.md", Name: "order", State: ledger.Missing, Warnings: []warningStatus{{Text: hostile}}}
	file := filepath.Join(t.TempDir(), "status.html")
	err := writeStatusPage(file, io.Discard, "store", &statusReport{
		Plans: 3, Scenarios: []*scenarioStatus{torn, crash, order},
		Claims: []claimStatus{
			{Text: "Entries are durable.", Scenarios: []*scenarioStatus{torn, crash}},
			{Text: "Entries keep their order.", Scenarios: []*scenarioStatus{order}},
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	tab := browser.Open(t)
	const visible = `[...document.querySelector("tbody").rows].filter((row) => row.checkVisibility())
		.map((row) => row.cells[1].firstChild.textContent)`
	for _, step := range []struct {
		name string
		do   chromedp.Action[chromedp.Void]
		want []string
	}{
		{"opening", chromedp.Navigate("file://" + file), []string{"torn", "crash", "order"}},
		{"sorting by plan", chromedp.Click("th:last-child button"), []string{"crash", "torn", "order"}},
		{"sorting back", chromedp.Click("th:last-child button"), []string{"order", "torn", "crash"}},
		{"asking for warnings", chromedp.Click("#warned"), []string{"order"}},
		{"asking for all", chromedp.Click("#warned"), []string{"order", "torn", "crash"}},
		{"searching", chromedp.SendKeys("#find", "DURABLE"), []string{"torn", "crash"}},
		{"choosing a state", chromedp.SendKeys("#state", "r"), []string{"torn"}},
	} {
		if err := chromedp.Do(tab, step.do); err != nil {
			t.Fatalf("%s: %v", step.name, err)
		}
		got, err := chromedp.Run(tab, chromedp.Evaluate[[]string](visible))
		if err != nil || !slices.Equal(got, step.want) {
			t.Fatalf("after %s the page shows %q (%v), want %q", step.name, got, err, step.want)
		}
	}
	images, err := chromedp.Run(tab, chromedp.Evaluate[int](`document.images.length`))
	if err != nil || images != 0 {
		t.Errorf("the page has %d images (%v), want a plan's text to stay text", images, err)
	}
}
