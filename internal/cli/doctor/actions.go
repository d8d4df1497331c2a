package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/testplan/testplan/internal/cli/setup"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/service/actions"
	"github.com/testplan/testplan/internal/service/names"
)

// maxExamined bounds how many of an installation's repositories are looked into.
const maxExamined = 20

// checkActions only warns, as running tests in Actions is optional.
func checkActions(
	ctx context.Context, app *github.App, self github.Registration, served []github.Installation, report func(Result),
) {
	if self.Permissions[setup.ActionsPermission] != "write" {
		report(Result{Name: "actions", Status: OK, Detail: "off; to prove warnings in Actions, " +
			"give the App actions: write and the " + setup.ActionsEvent + " event"})
		return
	}
	if !slices.Contains(self.Events, setup.ActionsEvent) {
		const fix = `Subscribe under "Permissions & events" in the App's settings.`
		report(Result{"actions", Warning, "not subscribed to " + setup.ActionsEvent + ", so results come late", fix})
	}
	for _, i := range served {
		if i.Permissions[setup.ActionsPermission] != "write" {
			fix := "Accept the App's new permissions: " + i.HTMLURL
			report(Result{"actions", Warning, i.Account.Login + " lacks actions: write, so no tests are run", fix})
		} else if err := checkWorkflows(ctx, app, i, report); err != nil {
			report(Result{"actions", Warning, i.Account.Login + " could not be examined: " + err.Error(), "Try again."})
		}
	}
}

// checkWorkflows looks into the repositories that were last pushed to, as one that has just been given
// the workflow is among them.
func checkWorkflows(ctx context.Context, app *github.App, i github.Installation, report func(Result)) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	listed, err := app.Repositories(ctx, i.ID)
	if err != nil {
		return err
	}
	slices.SortStableFunc(listed, func(a, b github.Repository) int { return b.PushedAt.Compare(a.PushedAt) })
	listed = listed[:min(len(listed), maxExamined)]
	withWorkflow := 0
	for _, each := range listed {
		repo, err := app.OpenRepo(ctx, i.ID, each.ID)
		if err == nil {
			err = (&actions.Client{Repo: repo}).Ready(ctx)
		}
		_, unfit := errors.AsType[*actions.NoResult](err)
		switch {
		case errors.Is(err, actions.ErrNoWorkflow):
			continue
		case unfit:
			report(Result{"actions", Warning, each.FullName + ": " + err.Error(), "See docs/actions.md."})
		case err != nil:
			return err
		default:
			report(Result{Name: "actions", Status: OK, Detail: each.FullName + " can run tests"})
		}
		withWorkflow++
	}
	if withWorkflow == 0 {
		detail := fmt.Sprintf("no repository of %s has the workflow, of the %d that were last pushed to",
			i.Account.Login, len(listed))
		const fix = "Copy deploy/actions/testplan-prove.yml to " + names.ProveWorkflow + "."
		report(Result{"actions", Warning, detail, fix})
	}
	return nil
}
