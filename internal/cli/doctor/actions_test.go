package doctor

import (
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/deploy"
	"github.com/testplan/testplan/internal/cli/setup"
	"github.com/testplan/testplan/internal/service/names"
	"github.com/testplan/testplan/internal/testkit/fakegithub"
)

func TestEachStepOfTurningActionsOnIsNamed(t *testing.T) {
	d := newDeployment(t)
	repo := d.installation.CreateRepo("store", fakegithub.Files{"README.md": "store"})
	commit := func(workflow string) func() {
		files := fakegithub.Files{names.ProveWorkflow: workflow}
		return func() { repo.Push(fakegithub.DefaultBranch, fakegithub.Commit{Files: files}) }
	}
	manifest, err := setup.NewManifest("testplan", "https://testplan.example.com", false)
	if err != nil {
		t.Fatal(err)
	}
	manifest.AskForActions()
	for _, step := range []struct {
		take   func()
		status Status
		detail string
	}{
		{func() {}, OK, "off; "},
		{func() { d.hub.SetAccess(manifest.Permissions, nil) }, Warning, "not subscribed to workflow_run"},
		{func() { d.hub.SetAccess(manifest.Permissions, manifest.Events) }, Warning, "example lacks actions: write"},
		{func() { d.installation.Grant("actions", "write") }, Warning, "no repository of example has the workflow"},
		{commit(strings.Replace(deploy.ProveWorkflow, "cache-mode: none", "", 1)), Warning, "must set cache-mode"},
		{commit(deploy.ProveWorkflow), OK, "example/store can run tests"},
	} {
		step.take()
		results := d.examine()
		first := results[slices.IndexFunc(results, func(r Result) bool { return r.Name == "actions" })]
		if first.Status != step.status || !strings.Contains(first.Detail, step.detail) {
			t.Errorf("got %+v, want %q", first, step.detail)
		}
	}
}
