package backtest

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/testkit/gittest"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func day(n int) time.Time { return epoch.AddDate(0, 0, n) }

// landAt commits files with the given dates, which gittest has no way to set.
func landAt(t *testing.T, repo *gittest.Repo, written, landed time.Time, message string, files gittest.Files) {
	t.Helper()
	repo.Write(files)
	repo.Git("add", "--all")
	cmd := repo.Open().Command(t.Context(), "--work-tree", repo.Dir, "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--quiet", "-m", message)
	cmd.Env = append(cmd.Env, "GIT_AUTHOR_DATE="+written.Format(time.RFC3339), "GIT_COMMITTER_DATE="+landed.Format(time.RFC3339))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func code(n int) gittest.Files {
	return gittest.Files{"store.go": fmt.Sprintf("package store\n\nfunc Quorum() int { return %d }\n", n)}
}

func TestReplayOfAMixedHistory(t *testing.T) {
	repo := gittest.New(t)
	start := code(1)
	start["deploy/values.yaml"] = "timeout: 5s\n"
	landAt(t, repo, day(0), day(0), "Start", start)
	// A rebased series, of which only the first commit touches code.
	landAt(t, repo, day(1), day(10), "Raise the quorum", code(2))
	landAt(t, repo, day(2), day(10), "Say so", gittest.Files{"README.md": "two\n"})
	// Two squashed pull requests from one merge queue.
	landAt(t, repo, day(11), day(20), "Fix a typo (#2)", gittest.Files{"README.md": "Two\n"})
	landAt(t, repo, day(12), day(20), "Wait longer (#3)", gittest.Files{"deploy/values.yaml": "timeout: 9s\n"})
	// Two commits pushed in the same second.
	landAt(t, repo, day(30), day(30), "Add a test", gittest.Files{"a_test.go": "package store\n"})
	landAt(t, repo, day(30), day(30), "Add another", gittest.Files{"b.go": "package store\n\nfunc B() { b() }\n"})
	repo.Git("checkout", "--quiet", "-b", "topic", "HEAD~2")
	landAt(t, repo, day(31), day(31), "Try", code(3))
	landAt(t, repo, day(32), day(32), "Try again", code(4))
	repo.Git("checkout", "--quiet", "main")
	repo.Git("merge", "--quiet", "--no-ff", "--no-commit", "topic")
	landAt(t, repo, day(83), day(83), "Merge pull request #4 from a/topic\n\nRaise it again", nil)

	before := repo.Git("count-objects", "-v")
	request := Request{Repo: repo.Open(), Last: 200, Progress: func(string, int, int) {}}
	report, err := Run(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range report.Changes {
		got = append(got, fmt.Sprint(c.Verdict, " ", c.Commits, " ", c.Title))
	}
	want := []string{"plan 1 Raise it again", "skip 1 Add another", "skip 1 Add a test", "plan 1 Wait longer (#3)", "skip 1 Fix a typo (#2)", "plan 2 Raise the quorum"}
	if !slices.Equal(got, want) {
		t.Fatalf("got  %q\nwant %q", got, want)
	}
	if got := fmt.Sprint(report.SkipReasons, report.HotFiles[0], report.WorthIgnoring, report.Spared); got != "[{code in which the rules see no known risk 1} {docs 1} {tests 1}] {store.go 2} [{deploy/values.yaml 1}] 1" {
		t.Errorf("got %s", got)
	}
	// Five intervals in 73 days are 25 changes a year, half of which need a plan.
	e := report.Estimate
	if e.Days != 73 || e.PlansPerYear != 13 || e.TokensPerYear != e.TokensPerPlan*25/2 {
		t.Errorf("got %+v, want 73 days, 13 plans a year and the tokens of 12.5", e)
	}
	if e.Samples != 3 || e.BytesPerPlan < 2000 || e.MegabytesPerYear == 0 {
		t.Errorf("got %+v, want the sizes of 3 sample plans", e)
	}
	if repo.Git("count-objects", "-v") != before || repo.Git("status", "--porcelain") != "" {
		t.Error("the replay wrote to the repository")
	}

	request.Last, request.Options.Ignore = 4, []string{report.WorthIgnoring[0].Name}
	report, err = Run(t.Context(), request)
	if err != nil || report.Total != 4 || report.Planned != 1 || report.Spared != 0 {
		t.Errorf("with the suggested glob: %+v, %v", report, err)
	}
}
