package github

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"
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
	ID          int64       `json:"id"`
	Name        string      `json:"name"`
	HeadSHA     string      `json:"head_sha"`
	ExternalID  string      `json:"external_id"`
	HTMLURL     string      `json:"html_url"`
	Status      string      `json:"status"`
	Conclusion  Conclusion  `json:"conclusion"`
	StartedAt   time.Time   `json:"started_at"`
	CompletedAt time.Time   `json:"completed_at"`
	Output      CheckOutput `json:"output"`
}

// CheckOutput is the text of a check run.
type CheckOutput struct {
	Title            string `json:"title"`
	Summary          string `json:"summary"`
	Text             string `json:"text"`
	AnnotationsCount int    `json:"annotations_count"`
}

// Completed reports whether the run has its conclusion.
func (c CheckRun) Completed() bool { return c.Status == statusCompleted }

// CheckRuns lists all of one App's runs of a name on a commit, newest first. Only the newest
// counts for a required check.
func (r *Repo) CheckRuns(ctx context.Context, sha, name string) ([]CheckRun, error) {
	type page struct {
		CheckRuns []CheckRun `json:"check_runs"`
	}
	from := r.at("commits/{ref}/check-runs", sha).
		with("check_name", name).with("app_id", number(r.app.id)).with("filter", "all")
	runs, err := listIn(ctx, r.caller, from, func(p page) []CheckRun { return p.CheckRuns })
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
	stored, err := list[Annotation](ctx, r.caller, r.at("check-runs/{check_run_id}/annotations", number(run.ID)))
	if err != nil {
		return CheckRun{}, err
	}
	if missing, ok := without(report.Annotations, stored); ok {
		report.Annotations = missing
		return r.sendReport(ctx, run, report)
	}
	return r.replaceRun(ctx, run, report)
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
	for _, body := range report.requests() {
		method, to := http.MethodPatch, r.at("check-runs/{check_run_id}", number(run.ID))
		if run.ID == 0 {
			method, to, body.HeadSHA = http.MethodPost, r.at("check-runs"), report.HeadSHA
		}
		if run.Completed() {
			body.Status, body.Conclusion = statusCompleted, report.Conclusion
		}
		var written CheckRun
		if err := r.caller.write(ctx, method, to, body, &written); err != nil {
			return run, err
		}
		run = written
	}
	return run, nil
}
