// Package e2e follows pull requests through the real service, against the GitHub stand-in.
package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/internal/testkit/harness/rig"
	"github.com/testplan/testplan/plan"
)

type world struct {
	*harness.Harness
	t *testing.T
}

// start skips under -short, since a story takes about a second.
func start(t *testing.T, options harness.Options) *world {
	t.Helper()
	if testing.Short() {
		t.Skip("-short runs only the main stories")
	}
	return startEvenIfShort(t, options)
}

// startEvenIfShort runs the test in parallel with the others, and holds its end to the guarantees:
// no run is left pending on any commit, and no pull request has two comments.
func startEvenIfShort(t *testing.T, options harness.Options) *world {
	t.Helper()
	t.Parallel()
	w := &world{harness.New(t, options), t}
	t.Cleanup(func() {
		for _, run := range w.Repo.CheckRuns("") {
			if !run.Completed() {
				t.Errorf("a run on %s is still %s", run.HeadSHA, run.Status)
			}
		}
		for _, pr := range w.Repo.Pulls() {
			if comments := rig.Summaries(pr); len(comments) > 1 {
				t.Errorf("#%d has %d comments", pr.Number, len(comments))
			}
		}
	})
	return w
}

func risky(n int) hub.PullOptions { return hub.PullOptions{Files: harness.Risky(n)} }

func forked(n int) hub.PullOptions { return hub.PullOptions{Files: harness.Risky(n), Fork: true} }

func harmless() hub.PullOptions { return hub.PullOptions{Files: harness.Harmless(0)} }

func revision(n int) hub.Commit { return hub.Commit{Files: harness.Risky(n)} }

func docs(name string) hub.Commit {
	return hub.Commit{Files: hub.Files{"docs/" + name + ".md": "Text.\n"}}
}

// reverted leaves a pull request with nothing that needs a plan.
func reverted() hub.Commit { return hub.Commit{Files: harness.Base()} }

// lease is risky code that has nothing to do with the log.
const lease = `package lease

import "time"

type Lease struct{ expiry int64 }

func (l *Lease) Held() bool { return time.Now().UnixMilli() < l.expiry }
`

const (
	handEdit    = "Use the cluster from the March incident."
	vagueOracle = "The logs look fine."
)

var (
	workloadField = regexp.MustCompile(`\*\*Workload.*`)
	oracleField   = regexp.MustCompile(`\*\*Oracle.*`)
	stateComment  = regexp.MustCompile(`(?s)<!-- testplan.*?-->`)
)

func withWorkloadEdit(text string) string {
	return replaceFirst(text, workloadField, "**Workload:** "+handEdit)
}

func withVagueOracle(text string) string {
	return replaceFirst(text, oracleField, "**Oracle:** "+vagueOracle)
}

func withoutState(text string) string { return replaceFirst(text, stateComment, "") }

func replaceFirst(text string, pattern *regexp.Regexp, replacement string) string {
	at := pattern.FindStringIndex(text)
	if at == nil {
		panic(fmt.Sprintf("no %s in the plan:\n%s", pattern, text))
	}
	return text[:at[0]] + replacement + text[at[1]:]
}

func lineOf(text, part string) int {
	before, _, _ := strings.Cut(text, part)
	return strings.Count(before, "\n") + 1
}

func (w *world) push(pr harness.Pull, commit hub.Commit) {
	w.t.Helper()
	pr.Push(commit)
	w.Settle()
}

// sweepUntil is for work that the bot puts off, as after an outage or a rate limit.
func (w *world) sweepUntil(done func() bool) {
	w.t.Helper()
	w.until(func() bool {
		w.Sweep()
		return done()
	})
}

// until is for what the bot does without coming to rest.
func (w *world) until(done func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatal("the bot never did it")
		}
	}
}

func (w *world) editPlan(pr harness.Pull, edit func(string) string) {
	w.t.Helper()
	path, text := w.wantPlan(pr.Plan())
	pr.Commit(hub.Files{path: edit(text)})
}

func (w *world) wantPlan(found rig.Plan) (path, text string) {
	w.t.Helper()
	if found.Path == "" {
		w.t.Fatal("there is no plan")
	}
	return found.Path, found.Text
}

func (w *world) scenarios(pr harness.Pull) []plan.Scenario {
	w.t.Helper()
	parsed, err := plan.Parse([]byte(pr.Plan().Text))
	if err != nil {
		w.t.Fatal(err)
	}
	return parsed.Scenarios
}

func (w *world) wantText(text string, phrases ...string) {
	w.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			w.t.Errorf("no %q in:\n%s", phrase, text)
		}
	}
}

func (w *world) wantNo(text string, phrases ...string) {
	w.t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			w.t.Errorf("%q in:\n%s", phrase, text)
		}
	}
}

func (w *world) wantDrafts(want int) {
	w.t.Helper()
	if got := w.Model.Drafts(); got != want {
		w.t.Errorf("the model drafted %d times, want %d", got, want)
	}
}

// wantComments counts answers to commands too.
func (w *world) wantComments(pr harness.Pull, want int) {
	w.t.Helper()
	if got := pr.BotComments(); len(got) != want {
		w.t.Errorf("#%d has %d comments by the bot, want %d: %+v", pr.Number, len(got), want, got)
	}
}

func (w *world) wantReaction(pr harness.Pull, comment int64, want string) {
	w.t.Helper()
	if got := strings.Join(pr.Reactions(comment), " "); got != want {
		w.t.Errorf("comment %d has the reactions %q, want %q", comment, got, want)
	}
}
