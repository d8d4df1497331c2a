package app

import (
	"context"
	"slices"
	"strings"

	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/service/names"
)

// checkRuns reads and writes the runs of the bot's check, and remembers them for the length of a pass.
type checkRuns struct {
	journal *journal
	github  *github.Repo
	number  int
	// known holds the runs by commit, newest first. Those of other pull requests on the commit are among them.
	known map[string][]github.CheckRun
	// lastConclusion is that of the last verdict which was sent.
	lastConclusion github.Conclusion
}

// isFor reports whether a run is a pull request's own.
func isFor(number int, run github.CheckRun) bool {
	return strings.HasPrefix(run.ExternalID, names.ExternalID(number, ""))
}

// isOpen reports whether a run is this pull request's, and unfinished.
func (r *checkRuns) isOpen(run github.CheckRun) bool { return isFor(r.number, run) && !run.Completed() }

// at returns a commit's runs, newest first.
func (r *checkRuns) at(ctx context.Context, commit string) ([]github.CheckRun, error) {
	if runs, known := r.known[commit]; known {
		return runs, nil
	}
	runs, err := r.github.CheckRuns(ctx, commit, names.Check)
	if err == nil {
		r.known[commit] = runs
	}
	return runs, err
}

// forget has the next call of at ask GitHub.
func (r *checkRuns) forget(commit string) { delete(r.known, commit) }

// show makes the newest run on a commit say content, unless isShown accepts that run as it is.
// A completed run is never rewritten, because GitHub would keep its annotations.
func (r *checkRuns) show(
	ctx context.Context, content github.CheckReport, isShown func(github.CheckRun) bool,
) (github.CheckRun, error) {
	runs, err := r.at(ctx, content.HeadSHA)
	if err != nil {
		return github.CheckRun{}, err
	}
	var newest github.CheckRun
	if len(runs) > 0 {
		newest = runs[0]
		if err := r.supersede(ctx, runs[1:], content.Conclusion); err != nil {
			return newest, err
		}
	}
	if newest.Completed() && newest.Conclusion == content.Conclusion && isShown(newest) {
		return newest, nil
	}
	if !r.isOpen(newest) {
		newest = github.CheckRun{}
	}
	sent, err := r.send(ctx, newest, content)
	if err == nil {
		r.lastConclusion = content.Conclusion
	}
	return sent, err
}

// send updates a run, or creates one in place of the zero value.
func (r *checkRuns) send(
	ctx context.Context, run github.CheckRun, content github.CheckReport,
) (sent github.CheckRun, err error) {
	commit := content.HeadSHA
	known, wasKnown := r.known[commit]
	r.forget(commit) // After an error, only GitHub knows.
	err = r.journal.write(ctx, func() error {
		if run.ID == 0 {
			sent, err = r.github.CreateCheckRun(ctx, content)
		} else {
			sent, err = r.github.UpdateCheckRun(ctx, run, content)
		}
		return err
	})
	i := slices.IndexFunc(known, func(old github.CheckRun) bool { return old.ID == sent.ID })
	switch {
	case err != nil || !wasKnown:
	case run.ID == 0:
		r.known[commit] = append([]github.CheckRun{sent}, known...)
	case i >= 0:
		r.known[commit] = slices.Replace(slices.Clone(known), i, i+1, sent)
	}
	return sent, err
}

// supersede completes this pull request's open runs among runs.
func (r *checkRuns) supersede(ctx context.Context, runs []github.CheckRun, conclusion github.Conclusion) error {
	for _, run := range runs {
		if !r.isOpen(run) {
			continue
		}
		content := report.Superseded(conclusion)
		content.HeadSHA, content.ExternalID = run.HeadSHA, names.ExternalID(r.number, "superseded")
		// The client would start a new run sooner than drop an annotation from this one.
		run.Output.AnnotationsCount = 0
		if _, err := r.send(ctx, run, content); err != nil {
			return err
		}
	}
	return nil
}
