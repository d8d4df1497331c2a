package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/testplan/testplan/internal/proof/prove"
	"github.com/testplan/testplan/internal/proof/record"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

// subjects reads the plan, after drafting it where there is none, and says so if there is nothing to prove.
func (j *proveJob) subjects(ctx context.Context, request planner.Request) ([]prove.Subject, error) {
	if j.planFile == "" {
		if err := j.findOrDraft(ctx, request); err != nil || j.planFile == "" {
			return nil, err
		}
	}
	p, err := readPlan(j.planFile)
	if err != nil {
		return nil, err
	}
	isProved := false
	for _, w := range p.StartHere.Warnings {
		if w.State == plan.Reproduced && len(j.flags.scenarios) == 0 {
			isProved = true
			j.note("%s is reproduced already. `testplan run %s` runs its test again.", w.ID, j.planFile)
		}
	}
	subjects, err := prove.Subjects(p, j.flags.scenarios)
	const advice = "To have a scenario's test written, give --scenario S1."
	switch {
	case err != nil || len(subjects) > 0 || isProved:
	case p.Origin.Drafter == planner.DrafterRules:
		j.note("Rules drafted %s, so it has no warnings. `testplan draft` asks the model. %s", j.planFile, advice)
	default:
		j.note("%s has no warning to prove. %s", j.planFile, advice)
	}
	return subjects, err
}

// findOrDraft leaves planFile empty for a change that needs no plan.
func (j *proveJob) findOrDraft(ctx context.Context, request planner.Request) error {
	c := request.Change
	hasWorkTree := c.Repo.WorkTree() != ""
	if hasWorkTree {
		for file, p := range draftedPlans(c.Repo, c.Base.Has) {
			// Only a model gives warnings, so a plan that none has seen would pass for a clean change.
			isExamined := p.Origin.Drafter == planner.DrafterModel && !p.Origin.Fallback
			willDo := isExamined || len(j.flags.scenarios) > 0
			if willDo && p.Mode != plan.ProjectWide && c.HasFingerprint(p.Origin.Fingerprint) {
				j.planFile = onDisk(c.Repo, file)
				return nil
			}
		}
	}
	out := ""
	if j.flags.out != "" || !hasWorkTree {
		folder, err := j.keptFolder()
		if err != nil {
			return err
		}
		out = filepath.Join(cmp.Or(j.flags.out, folder), fmt.Sprintf("plan-%.7s.md", c.Range.Head))
	}
	j.session.show("drafting the plan")
	request.Progress = j.session.progress.show
	written, err := draftTo(ctx, out, request)
	if err != nil {
		return err
	}
	j.drafting = written.Usage
	switch {
	case written.file == "":
		j.note("This change needs no plan, so there is no warning to prove.")
		return nil
	case written.Fallback != nil:
		// Rules make no warnings, so going on would report a clean change that nothing has examined.
		return fmt.Errorf("rules drafted %s, so it has no warnings to prove: %w", written.file, written.Fallback)
	}
	j.planFile = cmp.Or(out, onDisk(c.Repo, written.file))
	j.note("Drafted %s.", written.file)
	return nil
}

func (j *proveJob) note(format string, args ...any) {
	j.session.progress.clear()
	fmt.Fprintln(j.session.stderr, printable(fmt.Sprintf(format, args...)))
}

// record writes the results into the plan as it is on disk, which may have been edited meanwhile.
func (j *proveJob) record() error {
	if len(j.states) == 0 {
		return nil
	}
	current, err := readPlan(j.planFile)
	if err != nil {
		return err
	}
	c := j.session.change
	seen := record.Seen{Range: c.Range, Fingerprint: c.Scope.Fingerprint}
	next, err := current.Record(prove.ForPlan(current, seen, j.states))
	if err == nil {
		err = replaceFile(j.planFile, next.Source())
	}
	if err != nil {
		return fmt.Errorf("recording the results in %s: %w", j.planFile, err)
	}
	j.note("Recorded the results in %s.", fromCurrentFolder(j.planFile))
	return nil
}
