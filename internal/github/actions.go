package github

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v60/github"
)

// ErrNoActions reports an installation that has not granted the App write access to Actions.
var ErrNoActions = errors.New("the installation lacks the permission actions: write")

// Actions is a client for one repository's Actions. Its token can do nothing else, and no other
// token of the App can do this.
type Actions struct{ repo *Repo }

// Actions makes no request. Any of its calls may fail with ErrNoActions.
func (r *Repo) Actions() Actions {
	own, s := *r, r.caller.scope
	s.actions = true
	own.caller = r.app.asInstallation(s)
	return Actions{repo: &own}
}

// Workflow is what GitHub says of a workflow's file.
type Workflow struct {
	// State is "active", or says how the workflow was disabled.
	State string
	// OnEnterpriseServer is set unless the server is one that GitHub runs.
	OnEnterpriseServer bool
}

// Workflow looks a workflow up by the name of its file.
func (a Actions) Workflow(ctx context.Context, file string) (Workflow, error) {
	r := a.repo
	ctx = r.begin(ctx, "GET", "actions/workflows/{workflow_id}")
	found, resp, err := r.client.Actions.GetWorkflowByFileName(ctx, r.owner, r.name, file)
	if err != nil {
		return Workflow{}, explain(ctx, err)
	}
	version := resp.Header.Get("X-GitHub-Enterprise-Version")
	return Workflow{State: found.GetState(), OnEnterpriseServer: strings.ContainsAny(version, "0123456789")}, nil
}

// Dispatch starts a workflow on the default branch. The run's id is zero where GitHub does not give it.
// A dispatch that GitHub finds fault with is ErrRefused.
func (a Actions) Dispatch(ctx context.Context, file string, inputs map[string]string) (id int64, err error) {
	r := a.repo
	ctx = r.begin(ctx, "POST", "actions/workflows/{workflow_id}/dispatches")
	// The request is raw because go-github cannot ask for the run's id.
	type started struct {
		ID int64 `json:"workflow_run_id"`
	}
	body := map[string]any{"ref": r.DefaultBranch, "inputs": inputs, "return_run_details": true}
	address := r.address("actions/workflows/" + escapeSegment(file) + "/dispatches")
	run, _, err := raw[started](ctx, r.client, http.MethodPost, address, body)
	return run.ID, reclassify(explain(ctx, err), ErrRefused)
}

// WorkflowRun is one run of a workflow, at its latest attempt.
type WorkflowRun struct {
	ID    int64
	Title string
	URL   string
	// Commit is the one whose workflow file runs.
	Commit             string
	Status, Conclusion string
}

// Completed reports whether the run has its conclusion.
func (w WorkflowRun) Completed() bool { return w.Status == statusCompleted }

func workflowRunOf(w *gogithub.WorkflowRun) WorkflowRun {
	return WorkflowRun{
		ID: w.GetID(), Title: w.GetDisplayTitle(), URL: w.GetHTMLURL(), Commit: w.GetHeadSHA(),
		Status: w.GetStatus(), Conclusion: w.GetConclusion(),
	}
}

// Run returns one run, or ErrNotFound once it is deleted.
func (a Actions) Run(ctx context.Context, id int64) (WorkflowRun, error) {
	r := a.repo
	ctx = r.begin(ctx, "GET", "actions/runs/{run_id}")
	found, _, err := r.client.Actions.GetWorkflowRunByID(ctx, r.owner, r.name, id)
	return workflowRunOf(found), explain(ctx, err)
}

// OwnRuns lists the runs of a workflow that the App has dispatched since a time, newest first.
func (a Actions) OwnRuns(ctx context.Context, file string, since time.Time) ([]WorkflowRun, error) {
	r := a.repo
	self, err := r.app.Self(ctx)
	if err != nil {
		return nil, err
	}
	ctx = r.begin(ctx, "GET", "actions/workflows/{workflow_id}/runs")
	return allPages(ctx, func(page gogithub.ListOptions) ([]WorkflowRun, *gogithub.Response, error) {
		dispatched := &gogithub.ListWorkflowRunsOptions{Event: "workflow_dispatch", ListOptions: page}
		list, resp, err := r.client.Actions.ListWorkflowRunsByFileName(ctx, r.owner, r.name, file, dispatched)
		if err != nil {
			return nil, nil, err
		}
		var own []WorkflowRun
		for _, run := range list.WorkflowRuns {
			if run.GetCreatedAt().Before(since) {
				// All later pages are older still.
				return own, &gogithub.Response{Response: &http.Response{}}, nil
			}
			if run.GetActor().GetLogin() == self.BotLogin() {
				own = append(own, workflowRunOf(run))
			}
		}
		return own, resp, nil
	})
}

// Cancel asks for a run to stop. One that has ended, or is deleted, is no error.
func (a Actions) Cancel(ctx context.Context, id int64) error {
	r := a.repo
	ctx = r.begin(ctx, "POST", "actions/runs/{run_id}/cancel")
	_, err := r.client.Actions.CancelWorkflowRunByID(ctx, r.owner, r.name, id)
	_, accepted := errors.AsType[*gogithub.AcceptedError](err)
	failed, answered := errors.AsType[*Error](err)
	if accepted || answered && failed.Status == http.StatusConflict || errors.Is(err, ErrNotFound) {
		return nil
	}
	return explain(ctx, err)
}
