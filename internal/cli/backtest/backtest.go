// Package backtest replays a branch's merged changes, to show how often testplan would have asked
// for a plan there and at what cost. It uses no model and writes nothing.
package backtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/planner"
)

// Request names the history to replay.
type Request struct {
	Repo *git.Repo
	// Head is the branch's tip. It defaults to the default branch, or else to HEAD.
	Head    string
	Last    int
	Options change.Options
	// Progress is called from several goroutines.
	Progress func(step string, done, total int)
}

// Change is a merged change and its verdict.
type Change struct {
	Base   string    `json:"base"`
	Head   string    `json:"head"`
	Title  string    `json:"title"`
	Landed time.Time `json:"landed"`
	// Commits counts those on the branch's own line: one, but for a rebased series.
	Commits int `json:"commits"`
	// Verdict is plan, skip, or error where the change could not be analysed. Reason says why.
	Verdict string `json:"verdict"`
	Reason  string `json:"reason"`
	// Lighter is set on a skip that is the rules' judgement, and no proof.
	Lighter bool `json:"lighter,omitempty"`

	// What the report needs of the scope, which is too large to keep.
	harmless string
	risky    []diffscope.File
	pitfalls []string
	tokens   int
}

const verdictError = "error"

// Run replays the changes. One that cannot be analysed is reported as such, and stops nothing.
func Run(ctx context.Context, request Request) (*Report, error) {
	if request.Last < 1 {
		return nil, fmt.Errorf("cannot replay %d changes; give a number from 1 up", request.Last)
	}
	_, defaultTip := request.Repo.DefaultBranch(ctx)
	tip, err := request.Repo.Resolve(ctx, cmp.Or(request.Head, defaultTip, "HEAD"))
	if err != nil {
		return nil, err
	}
	changes, err := mergedChanges(ctx, request.Repo, tip, request.Last)
	if err != nil {
		return nil, err
	}
	if len(changes) == 0 {
		return nil, errors.New("the branch has one commit, so there is no change to replay; " +
			"if the clone is shallow, run `git fetch --unshallow`")
	}
	var done atomic.Int64
	parallel.Each(len(changes), func(i int) {
		if ctx.Err() == nil {
			request.judge(ctx, &changes[i])
			request.Progress("replaying changes", int(done.Add(1)), len(changes))
		}
	})
	report := summarise(changes)
	if report.Failed == len(changes) && ctx.Err() == nil {
		return nil, fmt.Errorf("no change could be analysed: %s", changes[0].Reason)
	}
	report.Estimate = estimate(changes, request.samplePlans(ctx, changes))
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return report, nil
}

// withChange opens a merged change for the length of use.
func (r Request) withChange(ctx context.Context, c *Change, verdictOnly bool, use func(*change.Change) error) error {
	// Each change has a git process of its own, so that changes do not queue for one.
	repo, err := r.Repo.Hold(ctx)
	if err != nil {
		return err
	}
	defer repo.Close()
	r.Options.VerdictOnly = verdictOnly
	opened, err := change.Open(ctx, repo, git.Range{Base: c.Base, Head: c.Head}, r.Options)
	if err != nil {
		return err
	}
	defer opened.Close()
	return use(opened)
}

func (r Request) judge(ctx context.Context, c *Change) {
	err := r.withChange(ctx, c, true, func(opened *change.Change) error { return c.record(ctx, opened) })
	if err != nil {
		c.Verdict, c.Reason = verdictError, err.Error()
	}
}

func (c *Change) record(ctx context.Context, opened *change.Change) error {
	scope := opened.Scope
	c.Verdict, c.Reason = string(scope.Verdict), scope.Reason
	if scope.Verdict == diffscope.VerdictSkip {
		c.harmless = harmlessKinds(scope)
		return nil
	}
	lighter, err := planner.LighterByRules(ctx, opened, c.Title)
	if err != nil {
		return err
	}
	if lighter != "" {
		c.Verdict, c.Reason, c.Lighter = string(diffscope.VerdictSkip), lighter, true
		c.harmless = "code in which the rules see no known risk"
		return nil
	}
	const likeliest = 3
	c.pitfalls, c.tokens = scope.Pitfalls[:min(len(scope.Pitfalls), likeliest)], planner.EstimateTokens(scope)
	for _, file := range scope.Files {
		if file.Harmless == "" {
			c.risky = append(c.risky, diffscope.File{Path: file.Path, Kind: file.Kind})
		}
	}
	return nil
}

// samplePlans drafts, in memory and by rules, a few plans spread over the history, and returns their sizes.
func (r Request) samplePlans(ctx context.Context, changes []Change) []int {
	const most = 5
	planned := withVerdict(changes, string(diffscope.VerdictPlan))
	samples := min(most, len(planned))
	var sizes []int
	for i := range samples {
		r.Progress("drafting sample plans", i, samples)
		c := planned[i*len(planned)/samples]
		// Where one sample fails, the others serve.
		_ = r.withChange(ctx, c, false, func(opened *change.Change) error {
			result, err := planner.Draft(ctx, planner.Request{Change: opened, Title: c.Title})
			if err == nil && result.Plan != nil {
				sizes = append(sizes, len(result.Markdown))
			}
			return err
		})
	}
	return sizes
}

func withVerdict(changes []Change, verdict string) []*Change {
	var found []*Change
	for i := range changes {
		if changes[i].Verdict == verdict {
			found = append(found, &changes[i])
		}
	}
	return found
}
