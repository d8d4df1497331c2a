package demo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/service/names"
	"github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness/rig"
	"github.com/testplan/testplan/plan"
)

// script is what the pull request's author does.
type script struct {
	change fakegithub.PullOptions
	// fix is nil where none is pushed.
	fix *fakegithub.Commit
}

// stage has people act on the pull request, and notes what the bot does in turn.
type stage struct {
	story
	bot  *rig.Rig
	repo *fakegithub.Repo
	pull *fakegithub.Pull

	mu      sync.Mutex
	results []proof.Report
}

func (s *stage) noteResult(result proof.Report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.results = append(s.results, result)
}

func (s *stage) play(ctx context.Context, script script, proves bool) error {
	from, detail := "the branch "+script.change.Branch, "#1 "+script.change.Title
	if script.change.Fork {
		from = "a fork"
	}
	if s.isExample {
		detail += "\n" + script.change.Body
	}
	s.pull = s.repo.Open(script.change)
	err := s.watch(ctx, fmt.Sprintf("A pull request is opened on %s, from %s", s.repo.FullName(), from), detail)
	if err == nil && proves {
		err = s.askForProof(ctx, "It has a test written for each warning.")
	}
	if err != nil || script.fix == nil {
		return err
	}
	fix := *script.fix
	if found := rig.PlanAt(s.repo, s.pull.Head(), s.pull.Number); fix.Tree != "" && found.Path != "" {
		fix.Files = fakegithub.Files{found.Path: found.Text}
	}
	s.pull.Push(fix)
	if err := s.watch(ctx, "The author pushes a fix", fix.Message); err != nil || !proves || !script.change.Fork {
		return err
	}
	return s.askForProof(ctx, "A fork's new code runs only once a maintainer has read it.")
}

// askForProof does nothing unless a warning is open.
func (s *stage) askForProof(ctx context.Context, why string) error {
	if !strings.Contains(s.scenes[len(s.scenes)-1].comment, "[!WARNING]") {
		return nil
	}
	s.bot.GitHub.Advance(5 * time.Minute) // A maintainer takes a while to read the check.
	s.pull.Comment(fakegithub.Maintainer, "/testplan prove")
	return s.watch(ctx, "A maintainer comments /testplan prove", why)
}

// watch waits for the bot, and adds what it has done since the last scene to a new one.
func (s *stage) watch(ctx context.Context, heading, detail string) error {
	if err := s.bot.Settle(ctx); err != nil {
		return err
	}
	now := scene{
		heading: heading, detail: detail, check: s.pull.Check(), branch: s.pull.Branch, commits: s.pull.BotCommits(),
	}
	if !now.check.Completed() {
		return errors.New("the bot could not complete its check; its warnings are above")
	}
	if summaries := rig.Summaries(s.pull); len(summaries) > 0 {
		now.comment = summaries[0].Body
	}
	if len(now.commits) == 0 && s.repo.Branches()[names.SideBranch] != "" {
		now.branch, now.commits = names.SideBranch, s.repo.Log(names.SideBranch)
	}
	now.results = s.allResults()
	for _, earlier := range s.scenes {
		now.results = now.results[len(earlier.results):]
		now.commits = slices.DeleteFunc(now.commits, func(c fakegithub.CommitInfo) bool {
			isSame := func(told fakegithub.CommitInfo) bool { return told.SHA == c.SHA }
			return slices.ContainsFunc(earlier.commits, isSame)
		})
	}
	s.scenes = append(s.scenes, now)
	return nil
}

func (s *stage) allResults() []proof.Report {
	s.mu.Lock()
	defer s.mu.Unlock()
	return append([]proof.Report{}, s.results...)
}

func (s *stage) lastState() Result {
	last := s.scenes[len(s.scenes)-1]
	run := last.check
	result := Result{
		Check:   Check{Name: run.Name, Conclusion: run.Conclusion, HeadSHA: run.HeadSHA, Title: run.Title},
		HeadSHA: s.pull.Head(), Commits: len(s.pull.BotCommits()), Comment: last.comment, Results: s.allResults(),
		story: s.story,
	}
	if last.branch == names.SideBranch {
		found := rig.PlanAt(s.repo, names.SideBranch, s.pull.Number)
		result.PlanPath, result.Plan = found.Path, found.Text
	} else {
		result.PlanPath, result.Plan = planInPull(s.pull)
	}
	return result
}

// planInPull returns the plan that the pull request wrote last: the bot's, or else its author's.
func planInPull(pull *fakegithub.Pull) (planPath, text string) {
	for _, commit := range slices.Backward(pull.Commits()) {
		for _, changed := range slices.Sorted(maps.Keys(commit.Changes)) {
			if path.Dir(changed) != plan.Dir {
				continue
			}
			text, _ := pull.File(changed)
			if _, err := plan.Parse([]byte(text)); err == nil {
				return changed, text
			}
		}
	}
	return "", ""
}
