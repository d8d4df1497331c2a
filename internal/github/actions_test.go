package github

import (
	"net/http"
	"testing"

	"github.com/testplan/testplan/internal/testkit/fakegithub"
)

func TestOnlyTheActionsTokenCanUseActions(t *testing.T) {
	f := newFixture(t)
	f.remote.Push(fakegithub.DefaultBranch, fakegithub.Commit{Files: fakegithub.Files{".github/workflows/a.yml": "name: a"}})
	wantErr(t, errOf(f.repo.Actions().Workflow(t.Context(), "a.yml")), ErrNoActions)

	f.installation.EnableActions()
	f.gh.ExpireTokens()
	wantEqual(t, "the state", must(f.repo.Actions().Workflow(t.Context(), "a.yml"))(t).State, "active")
	wantErr(t, errOf(f.repo.Actions().repo.PullRequest(t.Context(), f.pull.Number)), ErrRefused)

	must(f.repo.CreateComment(t.Context(), f.pull.Number, "The usual token keeps its other permissions."))(t)
	address := f.app.host.API + "/" + f.repo.address("actions/workflows/a.yml")
	req := must(http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil))(t)
	req.Header.Set("Authorization", "Bearer "+must(f.repo.GitToken(t.Context(), ""))(t))
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	wantEqual(t, "the status for git's token", resp.StatusCode, http.StatusForbidden)
}
