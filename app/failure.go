package app

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/testplan/testplan/app/internal/gate"
	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/service/github"
)

// runGuarded turns a panic into an error, so that no input can leave a check pending for good.
func (p *pass) runGuarded(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return p.run(ctx)
}

// publishFailure completes the check after an internal error. A verdict that still stands is
// left alone. Otherwise only a waiver, the label or the advisory level keeps it from failing.
func (p *pass) publishFailure(ctx context.Context, cause error) error {
	ctx, cancel := detach(ctx)
	defer cancel()
	if p.pr.Number == 0 {
		// The pull request could not be read, so only a run that is known to be open is completed.
		if !slices.Contains(p.rec.Open, p.rec.Head) {
			return nil
		}
		p.terms = record.Terms{Base: p.rec.Verdict.Terms.Base}
	}
	if p.rec.Head == "" {
		return nil
	}
	if last := p.rec.Verdict.Terms; !p.config.known {
		p.terms.Config, p.terms.Advisory = last.Config, last.Advisory && last.Base == p.terms.Base
	}
	if _, err := p.runsAt(ctx, p.rec.Head); err != nil || p.verdictStands() {
		return err
	}
	subject := record.Shown{Binding: p.unanalysed()}
	if last := p.rec.Verdict.Subject; subject.Binding.Covers(last.Binding) {
		subject = last // the commits are those last analysed, so grants hold or have lapsed as they did then
	}
	c := gate.Case{Level: p.levelWithoutAnalysis(ctx), Binding: subject.Binding, Labelled: p.terms.Labeller != "", InternalError: true}
	if p.pr.Number != 0 {
		c.Grants = p.rec.Grants
	}
	facts := p.facts(c)
	facts.Fault = p.publicText(cause)
	return p.conclude(ctx, report.Check(facts), subject, "")
}

// levelWithoutAnalysis finds the gate's level by whatever means still work, the last
// verdict's config among them. Where none does, it blocks.
func (p *pass) levelWithoutAnalysis(ctx context.Context) config.Level {
	if !p.config.known && p.readConfig(ctx) != nil && p.readConfigFromGit(ctx) != nil {
		if p.terms.Advisory {
			return config.Advisory
		}
		return config.Plan
	}
	if scope := p.work.scope; scope != nil && scope.Head == p.rec.Head {
		return p.config.LevelFor(p.terms.Base, riskyPaths(scope))
	}
	strictest := p.config.StrictestLevel(p.terms.Base)
	if len(p.config.Overrides) == 0 {
		return strictest
	}
	files, err := p.GitHub.Files(ctx, p.Number)
	if err != nil || len(files) >= github.MaxListedFiles || p.terms.Base == "" {
		return strictest
	}
	var paths []string
	for _, file := range files {
		if numberOf(file.Path) != p.Number {
			paths = append(paths, file.Path, file.OldPath)
		}
	}
	return p.config.LevelFor(p.terms.Base, slices.DeleteFunc(paths, func(path string) bool { return path == "" }))
}

func (p *pass) readConfigFromGit(ctx context.Context) error {
	p.work.close()
	ref := branchRef(p.GitHub.DefaultBranch)
	repo, tips, release, err := p.Fetch(ctx, []string{ref}, p.rec.Head)
	if err != nil {
		return err
	}
	defer release()
	p.config, err = asRepoConfig(config.Load(ctx, repo, tips[ref]))
	return err
}

// publicText is an error's first line, without secrets or the server's own paths.
func (p *pass) publicText(err error) string {
	text, _, _ := strings.Cut(err.Error(), "\n")
	if p.work.Repo != nil {
		text = strings.ReplaceAll(text, p.work.Dir(), "<repository>")
	}
	return llm.Mask(github.Redact(text))
}
