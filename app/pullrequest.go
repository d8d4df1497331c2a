package app

import (
	"context"
	"fmt"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/service/names"
)

// readPullRequest learns the pull request's present state. It is called again after a draft,
// which takes long enough for anything to have happened.
func (p *pass) readPullRequest(ctx context.Context) error {
	pr, err := p.GitHub.PullRequest(ctx, p.Number)
	if err != nil {
		return err
	}
	if firstLook := p.pr.Number == 0 && len(p.Record) == 0; firstLook && p.Backlog {
		p.rec.BacklogHead = pr.Head.SHA
	}
	p.pr, p.work.upToDate = pr, false
	if !pr.IsOpen() {
		p.rec.MoveTo("")
		return nil
	}
	p.conditions = record.Conditions{
		Base: pr.Base.Ref, Trunk: pr.Trunk, Draft: pr.Draft, Labelled: pr.HasLabel(names.SkipLabel),
		ConfigID: p.config.blobID, Advisory: p.config.neverBlocks(pr.Target()),
	}
	p.noteHead(pr.Head.SHA)
	if p.conditions.Labelled {
		return p.readLabeller(ctx)
	}
	return nil
}

// fetchCommits brings the workspace up to date, and takes git's word for the head.
func (p *pass) fetchCommits(ctx context.Context) error {
	if p.work.upToDate {
		return nil
	}
	err := p.work.update(ctx, p.pr, p.rec.Head)
	p.noteHead(p.work.head)
	return err
}

// noteHead takes in a head that someone else may have pushed.
func (p *pass) noteHead(head string) {
	if head != p.rec.Head {
		p.rec.NotePush(p.Now(), p.Quiet)
		p.rec.MoveTo(head)
	}
	if !p.Backlog || head != p.rec.BacklogHead {
		p.rec.BacklogHead = ""
	}
	p.conditions.Backlog = p.rec.BacklogHead != ""
}

// readLabeller learns who put the skip label on. It counts only from someone with write access,
// which one with the triage role lacks.
func (p *pass) readLabeller(ctx context.Context) error {
	labeling, err := p.GitHub.LabeledBy(ctx, p.Number, names.SkipLabel)
	switch {
	case err != nil:
		return err
	case labeling.At.IsZero():
		// The list of events can trail the label. Drafting now could spell out what is to stay unsaid.
		return fmt.Errorf("GitHub does not say yet who put the %s label on", names.SkipLabel)
	case labeling.By.Login == "":
		p.conditions.LabellerGone = true
		return nil
	}
	canWrite, err := p.GitHub.CanWrite(ctx, labeling.By.Login)
	if canWrite {
		p.conditions.LabelledBy = labeling.By.Login
	}
	return err
}

func (p *pass) readConfig(ctx context.Context) error {
	read, err := configFromAPI(ctx, p.GitHub)
	if err != nil {
		return err
	}
	p.config = read
	p.conditions.ConfigID, p.conditions.Advisory = read.blobID, read.neverBlocks(p.conditions.Target())
	return nil
}
