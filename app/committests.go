package app

import (
	"context"
	"slices"
	"strings"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/prove"
)

// commitTests carries out /testplan commit.
func (p *pass) commitTests(ctx context.Context, v *view) error {
	asked := &p.rec.TestCommit
	commit := testCommit{files: map[string][]byte{}, locally: "Copy the test from testplan's comment."}
	var ids, remarks []string
	var taken []proof.File
	for _, kept := range p.rec.Proofs {
		if !v.isAskedFor(kept, *asked) {
			continue
		}
		if why := v.whyNotCommit(kept, taken); why != "" {
			remarks = append(remarks, "The test of "+markdown.Text(kept.ID())+" was left out, because "+why+".")
			continue
		}
		file := kept.Test.File
		commit.files[file.Path], ids, taken = []byte(file.Content), append(ids, kept.ID()), append(taken, file)
	}
	commit.remark = strings.Join(remarks, " ")
	if len(ids) == 0 && commit.remark == "" {
		commit.remark = "The last check that you could have read has no such test. With no id, `/testplan commit` " +
			"takes the tests that reproduced a warning."
	}
	commit.message = "Add the test of " + strings.Join(ids, ", ") + "\n\nWritten by a model for testplan, and " +
		"committed at the request of " + asked.By + "."
	return p.commitAsked(ctx, v, &asked.AskedCommit, commit)
}

// whyNotCommit keeps out a test that would break the build, or take another's place.
func (v *view) whyNotCommit(kept record.Proof, taken []proof.File) string {
	file := kept.Test.File
	switch clash := prove.Clash(file, slices.Concat(prove.Beside(v.change.Head, file), taken)); {
	case v.holds(kept.Test):
	case clash != "":
		return markdown.Code(file.Path) + " " + markdown.Text(clash)
	case v.testIsBroken(kept):
		return "it does not run on the code as it is now"
	}
	return ""
}

// isAskedFor is false for a test that came after the command, which nobody has read.
func (v *view) isAskedFor(proof record.Proof, asked record.TestCommit) bool {
	w, _ := v.warning(proof.Warning)
	isNamed := func(id string) bool {
		if id == "" {
			return w.HasReproducingTest() || proof.Test.Outcome.IsCatch()
		}
		return id == proof.Warning || id == proof.Scenario
	}
	return slices.Contains(asked.Seen, proof.Test.Digest()) && slices.ContainsFunc(asked.Subjects, isNamed)
}

// holds reports whether the head has a test as it was written.
func (v *view) holds(test record.Test) bool {
	present, err := v.change.Head.Read(test.File.Path)
	return err == nil && present == test.File.Content
}
