package app

import (
	"context"
	"fmt"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/github"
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
		Base: pr.Base.Ref, Draft: pr.Draft, Labelled: pr.HasLabel(names.SkipLabel),
		ConfigID: p.config.blobID, Advisory: p.config.neverBlocks(pr.Base.Ref),
	}
	p.noteHead(pr.Head.SHA)
	if p.conditions.Labelled {
		p.conditions.LabelledBy, err = writerWhoLabelled(ctx, p.GitHub, p.Number)
	}
	return err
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

// writerWhoLabelled returns who put the skip label on, or nobody if that person lacks write access,
// as one with the triage role does.
func writerWhoLabelled(ctx context.Context, repo *github.Repo, number int) (string, error) {
	labeling, err := repo.LabeledBy(ctx, number, names.SkipLabel)
	if err != nil {
		return "", err
	}
	if labeling.By.Login == "" {
		// The list of events can trail the label. Drafting now could spell out what is to stay unsaid.
		return "", fmt.Errorf("GitHub does not say yet who put the %s label on", names.SkipLabel)
	}
	canWrite, err := repo.CanWrite(ctx, labeling.By.Login)
	if !canWrite {
		return "", err
	}
	return labeling.By.Login, err
}

func (p *pass) readConfig(ctx context.Context) error {
	read, err := configFromAPI(ctx, p.GitHub)
	if err != nil {
		return err
	}
	p.config = read
	p.conditions.ConfigID, p.conditions.Advisory = read.blobID, read.neverBlocks(p.conditions.Base)
	return nil
}
