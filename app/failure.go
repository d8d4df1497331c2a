package app

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/secret"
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
		if !slices.Contains(p.rec.OpenRuns, p.rec.Head) {
			return nil
		}
		last := p.rec.Verdict.Conditions
		p.conditions = record.Conditions{Base: last.Base, Trunk: last.Trunk}
	}
	if p.rec.Head == "" {
		return nil
	}
	if last := p.rec.Verdict.Conditions; !p.config.known {
		p.conditions.ConfigID = last.ConfigID
		p.conditions.Advisory = last.Advisory && last.Target() == p.conditions.Target()
	}
	if _, err := p.check.runs.at(ctx, p.rec.Head); err != nil || p.check.verdictStands(p.conditions) {
		return err
	}
	fault := p.work.publicText(cause)
	subject := record.ShownCheck{Binding: p.unanalysed()}
	if last := p.rec.Verdict.Subject; subject.Binding.Covers(last.Binding) {
		// The commits are those last analysed, so grants hold or have lapsed as they did then.
		subject = last
	}
	c := gate.Case{
		Level: p.levelWithoutAnalysis(ctx), Binding: subject.Binding,
		Labelled: p.conditions.LabelledBy != "", InternalError: true,
	}
	c.Strictest = p.config.StrictestLevel(p.conditions.Target())
	if p.pr.Number != 0 {
		c.Grants = p.rec.Grants
	}
	facts := p.judge(c)
	facts.Fault = fault
	return p.conclude(ctx, facts, subject, "")
}

// levelWithoutAnalysis finds the gate's level by whatever means still work, the last
// verdict's config among them. Where none does, it blocks.
func (p *pass) levelWithoutAnalysis(ctx context.Context) config.Level {
	p.recoverConfig(ctx)
	if !p.config.known {
		if p.conditions.Advisory {
			return config.Advisory
		}
		return config.Plan
	}
	if scope := p.work.scope; scope != nil && scope.Head == p.rec.Head {
		return p.config.LevelForChange(p.conditions.Target(), scope)
	}
	strictest := p.config.StrictestLevel(p.conditions.Target())
	if len(p.config.Overrides) == 0 {
		return strictest
	}
	files, err := p.GitHub.Files(ctx, p.Number)
	if err != nil || len(files) >= github.MaxListedFiles || p.conditions.Target() == "" {
		return strictest
	}
	var paths []string
	for _, file := range files {
		if gate.PullNumberOf(file.Path) != p.Number {
			paths = append(paths, file.Path, file.OldPath)
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == "" })
	return p.config.LevelFor(p.conditions.Target(), paths)
}

// recoverConfig tries the API and then git for a config that has not been read. It may stay unknown.
func (p *pass) recoverConfig(ctx context.Context) {
	if p.config.known {
		return
	}
	if err := p.readConfig(ctx); err != nil {
		p.config, _ = p.work.configOfBranch(ctx, p.GitHub.DefaultBranch, p.rec.Head)
	}
}

// publicText is an error's first line, without secrets or the server's own paths.
func (w *workspace) publicText(err error) string {
	text, _, _ := strings.Cut(err.Error(), "\n")
	if w.Repo != nil {
		text = strings.ReplaceAll(text, w.Dir(), "<repository>")
	}
	return secret.Mask(github.Redact(text))
}
