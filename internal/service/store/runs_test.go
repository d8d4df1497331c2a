package store

import (
	"fmt"
	"testing"
	"time"
)

func TestRunsAreCappedForAPullRequestAndForADay(t *testing.T) {
	withStore(t, func(f *fixture) {
		first, second := f.begin(about(1, 1)), f.begin(about(1, 2))
		count := func(p *pass, nonce string) string {
			return fmt.Sprint(p.CountRun(f.Context(), nonce, RunCaps{PullRequest: 2, InstallationDay: 3}))
		}
		const allowed = "<nil>"
		equal(f, count(first, "a")+count(first, "b")+count(first, "b"), allowed+allowed+allowed)
		equal(f, count(first, "c"), "2 runs for this pull request")
		equal(f, count(second, "d"), allowed)
		equal(f, count(second, "e"), "3 runs a day for this installation")
		equal(f, count(f.begin(about(2, 1)), "e"), allowed)

		f.elapsed.Add(int64(24 * time.Hour))
		equal(f, count(second, "e"), allowed)
		equal(f, count(first, "c"), "2 runs for this pull request")
	})
}
