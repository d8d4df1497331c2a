package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/internal/service/github"
)

// A run belongs to a commit, so its external id says which pull request it is for.
func externalID(number int, what string) string { return fmt.Sprintf("pr-%d:%s", number, what) }

func isFor(number int, run github.CheckRun) bool {
	return strings.HasPrefix(run.ExternalID, externalID(number, ""))
}

func (p *pass) isOpen(run github.CheckRun) bool { return isFor(p.Number, run) && !run.Completed() }

func (p *pass) runsAt(ctx context.Context, commit string) ([]github.CheckRun, error) {
	if runs, known := p.runs[commit]; known {
		return runs, nil
	}
	runs, err := p.GitHub.CheckRuns(ctx, commit, report.CheckName)
	if err == nil {
		p.runs[commit] = runs
	}
	return runs, err
}

// verdictStands reports whether the last verdict is about the pull request as it is, as far as
// can be told without git, and no later run of this pull request hides it.
func (p *pass) verdictStands() bool {
	v, runs := p.rec.Verdict, p.runs[p.rec.Head]
	if !v.Posted || v.Head != p.rec.Head || v.Terms != p.terms || p.rec.Recheck || len(runs) == 0 {
		return false
	}
	return !slices.ContainsFunc(runs, p.isOpen) &&
		(!isFor(p.Number, runs[0]) || strings.HasPrefix(runs[0].ExternalID, externalID(p.Number, v.Digest)))
}

// verdictIsShown reports whether the newest run is that verdict itself, with no other's mixed in.
func (p *pass) verdictIsShown() bool {
	return p.verdictStands() && p.runs[p.rec.Head][0].ExternalID == externalID(p.Number, p.rec.Verdict.Digest)
}

// showProgress opens a run, unless one is open or the last verdict stands.
func (p *pass) showProgress(ctx context.Context) error {
	head := p.rec.Head
	runs, err := p.runsAt(ctx, head)
	if err != nil || p.verdictStands() {
		return err
	}
	if !slices.Contains(p.rec.Open, head) {
		p.rec.Open = append(p.rec.Open, head)
	}
	if slices.ContainsFunc(runs, p.isOpen) {
		return p.save(ctx)
	}
	check := report.InProgress()
	check.HeadSHA, check.ExternalID = head, externalID(p.Number, "pending")
	return errorOf(p.sendRun(ctx, github.CheckRun{}, check))
}

// conclude makes check the pull request's verdict and shows it.
func (p *pass) conclude(ctx context.Context, check github.CheckReport, subject record.Shown, sources string) error {
	check.HeadSHA = p.rec.Head
	v := record.Verdict{
		Head: p.rec.Head, Conclusion: check.Conclusion, Title: check.Title, Terms: p.terms, Sources: sources, Subject: subject,
		MergeBase: cmp.Or(p.work.mergeBase, p.rec.Verdict.MergeBase),
		Digest:    record.Digest(fmt.Sprint(check, subject.Binding)),
	}
	v.Posted = p.rec.Verdict.Posted && p.rec.Verdict.Digest == v.Digest
	p.rec.Verdict = v
	if err := p.save(ctx); err != nil {
		return err
	}
	run, err := p.showAmongPeers(ctx, check)
	if errors.Is(err, errPeerUndecided) {
		return p.tidyOtherCommits(ctx, github.Cancelled)
	}
	if err != nil {
		return err
	}
	p.rec.NoteShown(run.CompletedAt)
	if !v.Posted {
		if err := p.wakePeers(ctx, v.Head); err != nil {
			return err
		}
	}
	p.rec.Verdict.Posted, p.rec.Recheck = true, false
	p.rec.Open = slices.DeleteFunc(p.rec.Open, func(commit string) bool { return commit == v.Head })
	return p.tidyOtherCommits(ctx, check.Conclusion)
}

// show makes the newest run on the head say check, unless isShown accepts it as it is. A completed
// run is never rewritten: it could not lose its annotations.
func (p *pass) show(ctx context.Context, check github.CheckReport, isShown func(github.CheckRun) bool) (github.CheckRun, error) {
	runs, err := p.runsAt(ctx, check.HeadSHA)
	if err != nil {
		return github.CheckRun{}, err
	}
	var newest github.CheckRun
	if len(runs) > 0 {
		newest = runs[0]
		if err := p.supersede(ctx, runs[1:], check.Conclusion); err != nil {
			return newest, err
		}
	}
	if newest.Completed() && newest.Conclusion == check.Conclusion && isShown(newest) {
		return newest, nil
	}
	if !p.isOpen(newest) {
		newest = github.CheckRun{}
	}
	if newest, err = p.sendRun(ctx, newest, check); err == nil {
		p.outcome.Conclusion = string(check.Conclusion)
	}
	return newest, err
}

// sendRun updates a run, or creates one in place of the zero value.
func (p *pass) sendRun(ctx context.Context, run github.CheckRun, check github.CheckReport) (sent github.CheckRun, err error) {
	known, wasKnown := p.runs[check.HeadSHA]
	delete(p.runs, check.HeadSHA) // after an error, only GitHub knows
	err = p.write(ctx, func() error {
		if run.ID == 0 {
			sent, err = p.GitHub.CreateCheckRun(ctx, check)
		} else {
			sent, err = p.GitHub.UpdateCheckRun(ctx, run, check)
		}
		return err
	})
	i := slices.IndexFunc(known, func(r github.CheckRun) bool { return r.ID == sent.ID })
	switch {
	case err != nil || !wasKnown:
	case run.ID == 0:
		p.runs[check.HeadSHA] = append([]github.CheckRun{sent}, known...)
	case i >= 0:
		p.runs[check.HeadSHA] = slices.Replace(slices.Clone(known), i, i+1, sent)
	}
	return sent, err
}

// supersede completes this pull request's open runs among runs.
func (p *pass) supersede(ctx context.Context, runs []github.CheckRun, conclusion github.Conclusion) error {
	for _, run := range runs {
		if !p.isOpen(run) {
			continue
		}
		check := report.Superseded(conclusion)
		check.HeadSHA, check.ExternalID = run.HeadSHA, externalID(p.Number, "superseded")
		// The client would start a new run sooner than drop an annotation from this one.
		run.Output.AnnotationsCount = 0
		if _, err := p.sendRun(ctx, run, check); err != nil {
			return err
		}
	}
	return nil
}

// tidyOtherCommits leaves no run open on a commit that is no longer the head. Such a run is
// cancelled, since nothing was judged there, unless only the bot's own commit came on top.
func (p *pass) tidyOtherCommits(ctx context.Context, final github.Conclusion) error {
	for _, commit := range slices.Clone(p.rec.Open) {
		if commit == p.rec.Head {
			continue
		}
		peers, err := p.Store.Peers(ctx, commit)
		if err != nil {
			return err
		}
		conclusion := github.Cancelled
		if len(peers) == 0 && p.leadsToHead(commit) {
			conclusion = final
		}
		runs, err := p.runsAt(ctx, commit)
		if err == nil {
			err = p.supersede(ctx, runs, conclusion)
		}
		if err != nil && !refused(err) {
			return err
		}
		p.rec.Open = slices.DeleteFunc(p.rec.Open, func(c string) bool { return c == commit })
	}
	for _, commit := range p.rec.Left {
		if err := p.wakePeers(ctx, commit); err != nil {
			return err
		}
	}
	p.rec.Left = nil
	return p.save(ctx)
}

// leadsToHead reports whether this pass's own commits alone lead from commit to the head.
func (p *pass) leadsToHead(commit string) bool {
	for commit != "" && commit != p.rec.Head {
		commit = p.built[commit]
	}
	return commit != ""
}

// recoverShown finds out whether a pass that was cut short had completed its check, which
// someone may since have approved.
func (p *pass) recoverShown(ctx context.Context) error {
	v := p.rec.Verdict
	if v.Posted || v.Head == "" {
		return nil
	}
	runs, err := p.runsAt(ctx, v.Head)
	for _, run := range runs {
		if run.Completed() && strings.HasPrefix(run.ExternalID, externalID(p.Number, v.Digest)) {
			p.rec.NoteShown(run.CompletedAt)
		}
	}
	if refused(err) {
		return nil
	}
	return err
}
