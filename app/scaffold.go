package app

import (
	"context"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/skeleton"
)

// scaffold carries out /testplan scaffold.
func (p *pass) scaffold(ctx context.Context, v *view) error {
	commit := testCommit{
		files:   map[string][]byte{},
		message: "Add the test plan's skeletons\n\nEach skips until its TODO regions are filled in.",
	}
	if v.judged == nil || v.judged.parsed == nil {
		commit.remark = "There is no plan to take skeletons from."
		return p.commitAsked(ctx, v, &p.rec.Scaffold, commit)
	}
	command := markdown.Code("testplan scaffold " + v.judged.path)
	commit.locally = "With the plan in your clone, " + command + " writes them."
	files, badTargets := skeleton.Files(v.judged.parsed)
	if badTargets != nil {
		commit.remark = "Some skeletons were left out, because their targets are not test files."
	}
	for _, file := range files {
		if skeleton.WhyNotOwed(v.judged.parsed, file) == "" {
			commit.files[file.Path] = file.Content
		}
	}
	return p.commitAsked(ctx, v, &p.rec.Scaffold, commit)
}
