package app

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/service/github"
)

// readPullRequest learns the pull request's present state. It is called again after a draft,
// which takes long enough for anything to have happened.
func (p *pass) readPullRequest(ctx context.Context) error {
	pr, err := p.GitHub.PullRequest(ctx, p.Number)
	if err != nil {
		return err
	}
	if p.pr.Number == 0 && len(p.Record) == 0 && p.Backlog {
		p.rec.Dormant = pr.Head.SHA
	}
	p.pr, p.work.fetched = pr, false
	if !pr.IsOpen() {
		p.rec.MoveTo("")
		return nil
	}
	p.terms = record.Terms{Base: pr.Base.Ref, Config: p.terms.Config, Draft: pr.Draft, Labelled: pr.HasLabel(report.SkipLabel)}
	p.terms.Advisory = p.config.neverBlocks(pr.Base.Ref)
	p.noteHead(pr.Head.SHA)
	return p.readLabeller(ctx)
}

// noteHead takes in a head that someone else may have pushed.
func (p *pass) noteHead(head string) {
	if head != p.rec.Head {
		p.rec.NotePush(p.Now(), p.Quiet)
		p.rec.MoveTo(head)
	}
	if !p.Backlog || head != p.rec.Dormant {
		p.rec.Dormant = ""
	}
	p.terms.Dormant = p.rec.Dormant != ""
}

// readLabeller is needed because the triage role can put labels on.
func (p *pass) readLabeller(ctx context.Context) error {
	if !p.terms.Labelled {
		return nil
	}
	labeling, err := p.GitHub.LabeledBy(ctx, p.Number, report.SkipLabel)
	if err != nil {
		return err
	}
	if labeling.By.Login == "" {
		// The list of events can trail the label. Drafting now could spell out what is to stay unsaid.
		return fmt.Errorf("GitHub does not say yet who put the %s label on", report.SkipLabel)
	}
	canWrite, err := p.GitHub.CanWrite(ctx, labeling.By.Login)
	if canWrite {
		p.terms.Labeller = labeling.By.Login
	}
	return err
}

// repoConfig is the default branch's config. With problems, it holds what could be read of it.
type repoConfig struct {
	config.Config
	known    bool
	problems []config.Problem
}

func (c repoConfig) neverBlocks(base string) bool {
	return c.known && c.StrictestLevel(base) == config.Advisory
}

// readConfig asks GitHub and not git, so that the gate's level is known when a fetch fails.
func (p *pass) readConfig(ctx context.Context) error {
	file, err := p.GitHub.File(ctx, p.GitHub.DefaultBranch, config.Path)
	switch {
	case errors.Is(err, github.ErrNotFound):
		p.config = repoConfig{Config: config.Default(), known: true}
	case errors.Is(err, github.ErrNotFile):
		problem := config.Problem{Line: 1, Message: "this must be an ordinary file of at most 1 MB"}
		p.config, file.ID = repoConfig{Config: config.Default(), known: true, problems: []config.Problem{problem}}, "invalid"
	case err != nil:
		return fmt.Errorf("reading %s: %w", config.Path, err)
	default:
		if p.config, err = asRepoConfig(config.Parse(file.Content)); err != nil {
			return err
		}
		if len(p.config.problems) > 0 && advisoryLine.Match(file.Content) {
			p.config.Gate = config.Advisory
		}
	}
	p.terms.Config, p.terms.Advisory = file.ID, p.config.neverBlocks(p.terms.Base)
	return nil
}

// advisoryLine keeps an advisory gate from blocking when its file is not even YAML.
var advisoryLine = regexp.MustCompile(`(?m)^gate:[ \t]*["']?advisory\b`)

// asRepoConfig tells an invalid config from one that could not be read.
func asRepoConfig(parsed config.Config, err error) (repoConfig, error) {
	var invalid *config.Error
	if errors.As(err, &invalid) {
		return repoConfig{Config: parsed, known: true, problems: invalid.Problems}, nil
	}
	return repoConfig{Config: parsed, known: err == nil}, err
}
