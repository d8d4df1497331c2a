package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/service/names"
)

// check keeps the pull request's check in step with the verdict in its record.
type check struct {
	*journal
	runs   checkRuns
	number int
	// ownCommits maps a head to the commit that this pass put on top of it.
	ownCommits map[string]string
}

func newCheck(j *journal, repo *github.Repo, number int) *check {
	return &check{
		journal: j, number: number, ownCommits: map[string]string{},
		runs: checkRuns{journal: j, github: repo, number: number, known: map[string][]github.CheckRun{}},
	}
}

// noteOwnCommit takes in a commit that the bot has just made, which can have no runs yet.
func (c *check) noteOwnCommit(parent, commit string) {
	c.ownCommits[parent], c.runs.known[commit] = commit, nil
}

// verdictID is the external id of a run that shows the verdict. It is the start of the id of one
// that also shows another pull request's.
func (c *check) verdictID() string { return names.ExternalID(c.number, c.rec.Verdict.Digest) }

// verdictStands reports whether the last verdict is about the pull request as it is, as far as
// can be told without git, and no later run of this pull request hides it.
func (c *check) verdictStands(now record.Conditions) bool {
	v, runs := c.rec.Verdict, c.runs.known[c.rec.Head]
	if !v.Posted || v.Head != c.rec.Head || v.Conditions != now || c.rec.Recheck || len(runs) == 0 {
		return false
	}
	hidden := isFor(c.number, runs[0]) && !strings.HasPrefix(runs[0].ExternalID, c.verdictID())
	return !hidden && !slices.ContainsFunc(runs, c.runs.isOpen)
}

// showsOwnVerdict reports whether the verdict stands and the newest run shows it, with no other's mixed in.
func (c *check) showsOwnVerdict(now record.Conditions) bool {
	return c.verdictStands(now) && c.runs.known[c.rec.Head][0].ExternalID == c.verdictID()
}

// showProgress opens a run, unless one is open or the last verdict stands.
func (c *check) showProgress(ctx context.Context, now record.Conditions) error {
	head := c.rec.Head
	runs, err := c.runs.at(ctx, head)
	if err != nil || c.verdictStands(now) {
		return err
	}
	if !slices.Contains(c.rec.OpenRuns, head) {
		c.rec.OpenRuns = append(c.rec.OpenRuns, head)
	}
	if slices.ContainsFunc(runs, c.runs.isOpen) {
		return c.save(ctx)
	}
	content := report.InProgress()
	content.HeadSHA, content.ExternalID = head, names.ExternalID(c.number, "pending")
	return errorOf(c.runs.send(ctx, github.CheckRun{}, content))
}

// noteDrafting lets a waiver bind to the open run, if there is one.
func (c *check) noteDrafting(ctx context.Context, subject gate.Binding) error {
	runs := c.runs.known[c.rec.Head]
	if i := slices.IndexFunc(runs, c.runs.isOpen); i >= 0 && !runs[i].StartedAt.IsZero() {
		c.rec.NoteDrafting(subject, runs[i].StartedAt)
	}
	return c.save(ctx)
}

// conclude saves a verdict, and then shows content, which is its check.
func (c *check) conclude(ctx context.Context, v record.Verdict, content github.CheckReport) error {
	content.HeadSHA = v.Head
	v.Digest = record.Digest(fmt.Sprint(content, v.Subject.Binding))
	v.Posted = c.rec.Verdict.Posted && c.rec.Verdict.Digest == v.Digest
	c.rec.Verdict = v
	if err := c.save(ctx); err != nil {
		return err
	}
	run, err := c.showAmongPeers(ctx, content)
	if errors.Is(err, errPeerUndecided) {
		return c.leaveOldHeads(ctx, github.Cancelled)
	}
	if err != nil {
		return err
	}
	c.rec.NoteShown(run.CompletedAt)
	if !v.Posted {
		if err := c.wakePeers(ctx, v.Head); err != nil {
			return err
		}
	}
	c.rec.Verdict.Posted, c.rec.Recheck = true, false
	c.noteFinished(v.Head)
	return c.leaveOldHeads(ctx, content.Conclusion)
}

func (c *check) noteFinished(commit string) {
	c.rec.OpenRuns = slices.DeleteFunc(c.rec.OpenRuns, func(open string) bool { return open == commit })
}

// leaveOldHeads completes the runs on commits that are not the head, and wakes the other pull requests
// there. Such a run is cancelled, since nothing was judged, unless only the bot's own commits came on
// top of it. It then takes the head's conclusion.
func (c *check) leaveOldHeads(ctx context.Context, headConclusion github.Conclusion) error {
	for _, commit := range slices.Clone(c.rec.OpenRuns) {
		if commit == c.rec.Head {
			continue
		}
		peers, err := c.store.Peers(ctx, commit)
		if err != nil {
			return err
		}
		conclusion := github.Cancelled
		if len(peers) == 0 && c.leadsToHead(commit) {
			conclusion = headConclusion
		}
		runs, err := c.runs.at(ctx, commit)
		if err == nil {
			err = c.runs.supersede(ctx, runs, conclusion)
		}
		if err != nil && !isRefusal(err) {
			return err
		}
		c.noteFinished(commit)
	}
	for _, commit := range c.rec.FormerHeads {
		if err := c.wakePeers(ctx, commit); err != nil {
			return err
		}
	}
	c.rec.FormerHeads = nil
	return c.save(ctx)
}

// leadsToHead reports whether this pass's own commits alone lead from commit to the head.
func (c *check) leadsToHead(commit string) bool {
	for commit != "" && commit != c.rec.Head {
		commit = c.ownCommits[commit]
	}
	return commit != ""
}

// recoverShown finds out whether a pass that was cut short had completed its check, which
// someone may since have approved.
func (c *check) recoverShown(ctx context.Context) error {
	v := c.rec.Verdict
	if v.Posted || v.Head == "" {
		return nil
	}
	runs, err := c.runs.at(ctx, v.Head)
	for _, run := range runs {
		if run.Completed() && strings.HasPrefix(run.ExternalID, c.verdictID()) {
			c.rec.NoteShown(run.CompletedAt)
		}
	}
	if isRefusal(err) {
		return nil
	}
	return err
}
