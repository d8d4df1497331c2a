package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	gogithub "github.com/google/go-github/v60/github"
)

// Conclusion is the result of a completed check run.
type Conclusion string

// Success and Neutral both satisfy a required check.
const (
	Success        Conclusion = "success"
	Neutral        Conclusion = "neutral"
	Failure        Conclusion = "failure"
	ActionRequired Conclusion = "action_required"
	Cancelled      Conclusion = "cancelled"
)

// CheckRun is a check run as GitHub holds it.
type CheckRun struct {
	ID          int64
	Name        string
	HeadSHA     string
	ExternalID  string
	Status      string
	Conclusion  Conclusion
	StartedAt   time.Time
	CompletedAt time.Time
	Output      CheckOutput
}

// CheckOutput is what is read back of all that a check run shows.
type CheckOutput struct {
	Title            string
	AnnotationsCount int
}

func checkRunOf(c *gogithub.CheckRun) CheckRun {
	return CheckRun{
		ID: c.GetID(), Name: c.GetName(), HeadSHA: c.GetHeadSHA(), ExternalID: c.GetExternalID(),
		Status: c.GetStatus(), Conclusion: Conclusion(c.GetConclusion()),
		StartedAt: c.GetStartedAt().Time, CompletedAt: c.GetCompletedAt().Time,
		Output: CheckOutput{Title: c.GetOutput().GetTitle(), AnnotationsCount: c.GetOutput().GetAnnotationsCount()},
	}
}

// Completed reports whether the run has its conclusion.
func (c CheckRun) Completed() bool { return c.Status == statusCompleted }

// CheckRuns lists all of one App's runs of a name on a commit, newest first. Only the newest
// counts for a required check.
func (r *Repo) CheckRuns(ctx context.Context, sha, name string) ([]CheckRun, error) {
	ctx = r.begin(ctx, "GET", "commits/{ref}/check-runs")
	runs, err := allPages(ctx, func(page gogithub.ListOptions) ([]CheckRun, *gogithub.Response, error) {
		own := &gogithub.ListCheckRunsOptions{CheckName: &name, AppID: &r.app.id, Filter: new("all"), ListOptions: page}
		list, resp, err := r.client.Checks.ListCheckRunsForRef(ctx, r.owner, r.name, sha, own)
		if list == nil {
			return nil, resp, err
		}
		return convert(list.CheckRuns, checkRunOf), resp, err
	})
	slices.SortFunc(runs, func(a, b CheckRun) int { return cmp.Compare(b.ID, a.ID) })
	return runs, err
}

// CreateCheckRun starts a run that shows the report. It stays in progress until its last
// annotation is stored, so an error leaves at most an unfinished run for UpdateCheckRun.
func (r *Repo) CreateCheckRun(ctx context.Context, report CheckReport) (CheckRun, error) {
	return r.sendReport(ctx, CheckRun{}, report.fitted())
}

// UpdateCheckRun makes an unfinished run show the report, and returns the run that shows it.
// Given a run as CheckRuns last listed it, a second attempt repeats no annotation.
//
// A run cannot be reopened or lose an annotation, so where the report needs either, a new run
// of the same name takes its place.
func (r *Repo) UpdateCheckRun(ctx context.Context, run CheckRun, report CheckReport) (CheckRun, error) {
	report.Name, report.HeadSHA = run.Name, run.HeadSHA
	report = report.fitted()
	if run.Completed() && report.Conclusion == "" {
		return r.sendReport(ctx, CheckRun{}, report)
	}
	if run.Output.AnnotationsCount == 0 {
		return r.sendReport(ctx, run, report)
	}
	stored, err := r.annotations(ctx, run.ID)
	if err != nil {
		return CheckRun{}, err
	}
	if missing, ok := without(report.Annotations, stored); ok {
		report.Annotations = missing
		return r.sendReport(ctx, run, report)
	}
	return r.replaceRun(ctx, run, report)
}

func (r *Repo) annotations(ctx context.Context, run int64) ([]Annotation, error) {
	ctx = r.begin(ctx, "GET", "check-runs/{check_run_id}/annotations")
	return allPages(ctx, func(page gogithub.ListOptions) ([]Annotation, *gogithub.Response, error) {
		found, resp, err := r.client.Checks.ListCheckRunAnnotations(ctx, r.owner, r.name, run, &page)
		return convert(found, annotationOf), resp, err
	})
}

// replaceRun creates the new run first: until then, the old one holds the gate.
func (r *Repo) replaceRun(ctx context.Context, old CheckRun, report CheckReport) (CheckRun, error) {
	run, err := r.sendReport(ctx, CheckRun{}, report)
	if err != nil || old.Completed() {
		return run, err
	}
	report.Annotations, report.Conclusion = nil, cmp.Or(report.Conclusion, Cancelled)
	_, err = r.sendReport(ctx, old, report)
	return run, err
}

// without returns wanted less stored, and whether all that is stored is wanted.
func without(wanted, stored []Annotation) ([]Annotation, bool) {
	wanted = slices.Clone(wanted)
	for _, annotation := range stored {
		i := slices.Index(wanted, annotation)
		if i < 0 {
			return nil, false
		}
		wanted = slices.Delete(wanted, i, i+1)
	}
	return wanted, true
}

// sendReport writes a report to a run, creating it if it has no id.
func (r *Repo) sendReport(ctx context.Context, run CheckRun, report CheckReport) (CheckRun, error) {
	for _, request := range report.requests() {
		if run.Completed() {
			request.Status, request.Conclusion = new(statusCompleted), optional(string(report.Conclusion))
		}
		var written CheckRun
		var err error
		if run.ID == 0 {
			written, err = r.createRun(ctx, report.HeadSHA, request)
		} else {
			written, err = r.updateRun(ctx, run.ID, request)
		}
		if err != nil {
			return run, err
		}
		run = written
	}
	return run, nil
}

func (r *Repo) createRun(ctx context.Context, sha string, first gogithub.UpdateCheckRunOptions) (CheckRun, error) {
	ctx = r.begin(ctx, "POST", "check-runs")
	created, _, err := r.client.Checks.CreateCheckRun(ctx, r.owner, r.name, gogithub.CreateCheckRunOptions{
		Name: first.Name, HeadSHA: sha, ExternalID: first.ExternalID, DetailsURL: first.DetailsURL,
		Status: first.Status, Conclusion: first.Conclusion, Output: first.Output, Actions: first.Actions,
	})
	return checkRunOf(created), explain(ctx, err)
}

// updateRun makes a raw request, because go-github leaves out an empty list of buttons and the
// old ones would stay.
func (r *Repo) updateRun(ctx context.Context, id int64, update gogithub.UpdateCheckRunOptions) (CheckRun, error) {
	ctx = r.begin(ctx, "PATCH", "check-runs/{check_run_id}")
	body := struct {
		gogithub.UpdateCheckRunOptions
		Actions []*gogithub.CheckRunAction `json:"actions"`
	}{update, append([]*gogithub.CheckRunAction{}, update.Actions...)}
	address := r.address(fmt.Sprintf("check-runs/%d", id))
	updated, _, err := raw[*gogithub.CheckRun](ctx, r.client, http.MethodPatch, address, body)
	return checkRunOf(updated), explain(ctx, err)
}
