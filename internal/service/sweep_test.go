package service_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/config"
	hub "github.com/testplan/testplan/internal/fakegithub"
	"github.com/testplan/testplan/internal/harness"
)

func TestTheSweepMakesUpForEveryKindOfDelivery(t *testing.T) {
	w := start(t, harness.Options{})
	w.GitHub.OnDelivery(hub.Every(hub.Drop))
	_, repo := w.neighbour()
	pr := w.Begin(repo, harmless(1))
	w.Sweep()
	pr.WantCheck("success", "No plan needed")

	pr.Push(hub.Commit{Files: harness.Risky(1)})
	w.Sweep()
	pr.WantCheck("success", "Plan ready")

	repo.Push(hub.DefaultBranch, hub.Commit{Files: hub.Files{config.Path: "gate: reviewed\n"}})
	w.Sweep()
	pr.WantCheck("failure", "needs approval")

	pr.Say(hub.Maintainer, "/testplan approve")
	w.Sweep()
	pr.WantCheck("success")

	group := pr.Enqueue()
	w.Sweep()
	if run := repo.Check(group.Head); !run.Passes() {
		t.Errorf("the merge group's check is %+v", run)
	}
}

func TestTheSweepTakesNoEditedCommentForACommand(t *testing.T) {
	w := start(t, harness.Options{Config: "gate: reviewed"})
	pr := w.Open(risky(1))
	w.GitHub.OnDelivery(hub.Every(hub.Drop))
	id := pr.Say(hub.Maintainer, "Looks good.")
	w.GitHub.Advance(time.Second)
	pr.EditComment(id, "/testplan waive put in the maintainer's mouth")
	w.Sweep()
	pr.WantCheck("failure", "needs approval")
}

func TestAPartOfTheSweepThatFailsDoesNotBlindTheRest(t *testing.T) {
	w := start(t, harness.Options{})
	w.GitHub.OnDelivery(hub.Every(hub.Drop))
	w.GitHub.Intercept(hub.OpListRepoComments, hub.Always, hub.Fail(http.StatusInternalServerError))
	pr := w.Begin(w.Repo, harmless(1))
	w.Sweep()
	pr.WantCheck("success", "No plan needed")
}

func TestAListThatMissesAnInstallationDeletesNothing(t *testing.T) {
	w := start(t, harness.Options{Config: "gate: reviewed"})
	pr := w.Open(risky(1))
	pr.Say(hub.Maintainer, "/testplan waive it is a prototype")
	w.GitHub.Intercept(hub.OpListInstallations, 1, func(hub.Call, func() hub.Reply) hub.Reply {
		return hub.Reply{Status: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: []byte("[]")}
	})
	w.Sweep()
	pr.Commit(harness.Harmless(1))
	pr.WantCheck("success", "Waived")
}
