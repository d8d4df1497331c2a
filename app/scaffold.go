package app

import (
	"context"
	"errors"

	"github.com/testplan/testplan/app/internal/clone"
	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/skeleton"
	"github.com/testplan/testplan/plan"
)

func (p *pass) scaffold(ctx context.Context, v *view) error {
	remark, err := p.commitSkeletons(ctx, v)
	if errors.Is(err, github.ErrStaleHead) {
		return p.readPullRequest(ctx)
	}
	if err != nil {
		return err
	}
	if asked := p.rec.Scaffold; remark != "" {
		answer := record.Answer{Key: asked.Key + "/scaffold", To: asked.By, Text: remark}
		p.rec.Outbox = append(p.rec.Outbox, answer)
	}
	p.rec.Scaffold = record.Scaffold{}
	p.comments.sendAnswers(ctx)
	return p.save(ctx)
}

// commitSkeletons returns a remark where it could not do all that was asked.
func (p *pass) commitSkeletons(ctx context.Context, v *view) (remark string, err error) {
	// The commit names its command, as the files are no sign of it: someone may have removed them since.
	mark := "Testplan-Command: " + p.rec.Scaffold.Key
	var landed bool
	if p.rec.Scaffold.Sent {
		landed, err = p.work.HasMessageLine(ctx, p.work.mergeBase, p.rec.Head, mark)
		if err != nil {
			return "", err
		}
	}
	if v.judged == nil || v.judged.parsed == nil {
		return "There is no plan to take skeletons from.", nil
	}
	locally := " With the plan in your clone, " + markdown.Code("testplan scaffold "+v.judged.path) + " writes them."
	if v.Fork || v.FromDefault || v.Commit == config.CommitNever {
		return "testplan does not commit to this branch." + locally, nil
	}
	files, leftOut, err := p.work.missingSkeletons(ctx, v.judged.parsed)
	if leftOut {
		remark = "Some skeletons were left out: their targets are not test files, or lie behind a link."
	}
	switch {
	case err != nil:
		return "", err
	case landed, len(files) == 0 && (leftOut || p.rec.Scaffold.Sent):
		return remark, nil
	case len(files) == 0:
		return "Every target test file is already there, so nothing was committed.", nil
	}
	if why, err := p.objectionToAnyCommit(ctx); why != "" || err != nil {
		return "testplan does not commit to this branch, because " + report.WhyOffBranch(why) + "." + locally, err
	}
	p.rec.Scaffold.Sent = true
	err = p.commitOnHead(ctx, github.Change{
		Message: "Add the test plan's skeletons\n\nEach skips until its TODO regions are filled in.\n\n" + mark,
		Write:   files,
	})
	if isRefusal(err) {
		return "This branch refused the commit." + locally, nil
	}
	return remark, err
}

// missingSkeletons returns the skeletons whose targets are free, and whether any had to be left out.
func (w *workspace) missingSkeletons(
	ctx context.Context, parsed *plan.Plan,
) (files map[string][]byte, leftOut bool, err error) {
	all, badTargets := skeleton.Files(parsed)
	files, leftOut = map[string][]byte{}, badTargets != nil
	for _, file := range all {
		occupant, err := w.OccupantOf(ctx, w.head, file.Path)
		switch {
		case err != nil:
			return nil, false, err
		case occupant == clone.OrdinaryFile:
		case occupant == clone.Blocked:
			leftOut = true
		default:
			files[file.Path] = file.Content
		}
	}
	return files, leftOut, nil
}
