package actions

import (
	"context"
	"errors"
	"path"

	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/service/names"
)

var workflowFile = path.Base(names.ProveWorkflow)

// ErrNoWorkflow is the NoResult of a repository that has not committed the workflow.
var ErrNoWorkflow = noResult("The default branch has no %s. Copy it from testplan's deploy/actions folder.",
	names.ProveWorkflow)

var errNoPermission = noResult("The App lacks the permission Actions: write in this installation. " +
	"Grant it in the App's settings, and accept it in the installation's.")

// Ready returns a *NoResult that says what is missing or unsafe, unless the repository can run tests.
// Asking first spares a model the writing of a test that cannot be run.
func (c *Client) Ready(ctx context.Context) error {
	if _, err := c.checkDefaultBranch(ctx); err != nil || c.Count == nil {
		return err
	}
	return c.Count(ctx, "")
}

// checkDefaultBranch returns the commit whose workflow it found safe.
func (c *Client) checkDefaultBranch(ctx context.Context) (commit string, err error) {
	workflow, err := c.Repo.Actions().Workflow(ctx, workflowFile)
	switch {
	case errors.Is(err, github.ErrNotFound):
		return "", ErrNoWorkflow
	case err != nil:
		return "", forGood(err)
	case workflow.OnEnterpriseServer:
		return "", noResult("Enterprise Server cannot keep a run away from the default branch's caches, " +
			"so tests are not run there.")
	case workflow.State != "active":
		return "", noResult("The workflow %s is disabled. Enable it in the repository's Actions tab.", workflowFile)
	}
	commit, err = c.Repo.BranchTip(ctx, c.Repo.DefaultBranch)
	if err != nil {
		return "", err
	}
	return commit, c.checkFile(ctx, commit)
}

func (c *Client) checkFile(ctx context.Context, commit string) error {
	file, err := c.Repo.File(ctx, commit, names.ProveWorkflow)
	if errors.Is(err, github.ErrNotFound) || errors.Is(err, github.ErrNotFile) {
		return ErrNoWorkflow
	}
	if err != nil {
		return err
	}
	if err := CheckWorkflow(file.Content); err != nil {
		return noResult("%s is not safe to run a pull request's code with: %v.", names.ProveWorkflow, err)
	}
	return nil
}

// forGood turns an error that asking again cannot mend into a NoResult.
func forGood(err error) error {
	failed, answered := errors.AsType[*github.Error](err)
	switch {
	case errors.Is(err, github.ErrNoActions):
		return errNoPermission
	case answered && (errors.Is(err, github.ErrRefused) || errors.Is(err, github.ErrNotFound)):
		return noResult("GitHub refused a request about the run: %.200s.", failed.Message)
	}
	return err
}
