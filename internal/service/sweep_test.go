package service_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/config"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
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
	w := startEvenIfShort(t, harness.Options{})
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
	w.GitHub.Intercept(hub.OpListInstallations, 1, answer("[]"))
	w.Sweep()
	pr.Commit(harness.Harmless(1))
	pr.WantCheck("success", "Waived")
}

func answer(body string) hub.Interceptor {
	return func(hub.Call, func() hub.Reply) hub.Reply {
		return hub.Reply{Status: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: []byte(body)}
	}
}

func TestASweepThatSawARepositoryRemovedKeepsWhatCameAfter(t *testing.T) {
	w := start(t, harness.Options{Config: "gate: reviewed"})
	pr := w.Open(risky(1))

	lookUps := make(chan hub.Held, 1)
	// The sweep lists the repositories, then looks for the missing one. That reply is slow to come back.
	w.GitHub.Intercept(hub.OpListRepositories, 1, func(_ hub.Call, serve func() hub.Reply) hub.Reply {
		defer func() { lookUps <- w.GitHub.HoldReply(hub.OpListRepositories) }()
		return serve()
	})
	w.Installation.Remove(w.Repo)
	lookUp := <-lookUps
	defer lookUp.Release()
	w.Await(lookUp.Arrived)

	// Only the pull request's own deliveries arrive, so no later sweep makes up for them.
	w.GitHub.OnDelivery(hub.Every(hub.Drop))
	w.Installation.Add(w.Repo)
	w.GitHub.OnDelivery(nil)
	pr.Push(hub.Commit{Files: harness.Harmless(1)})
	w.GitHub.Advance(time.Second)
	pr.Comment(hub.Maintainer, "/testplan waive it is a prototype")
	_, err := w.GitHub.Flush(t.Context())
	w.check(err)
	lookUp.Release()

	pr.WantCheck("success", "Waived")
	pr.Commit(harness.Harmless(2))
	pr.WantCheck("success", "Waived")
	if pr.Summary() == "" {
		t.Error("there is no comment")
	}
}

func TestAnInstallationThatCannotBeLookedUpHidesNoOther(t *testing.T) {
	w := start(t, harness.Options{Config: "gate: reviewed"})
	waived := w.Open(risky(1))
	waived.Say(hub.Maintainer, "/testplan waive it is a prototype")
	w.GitHub.OnDelivery(hub.Every(hub.Drop))
	_, repo := w.neighbour()
	pr := w.Begin(repo, harmless(1))
	w.GitHub.Intercept(hub.OpGetInstallation, hub.Always, hub.Fail(http.StatusBadGateway))
	w.GitHub.Intercept(hub.OpListInstallations, hub.Always, func(_ hub.Call, serve func() hub.Reply) hub.Reply {
		var all []json.RawMessage
		if err := json.Unmarshal(serve().Body, &all); err != nil || len(all) != 2 {
			t.Errorf("the list of installations is %s: %v", all, err)
			return hub.Reply{}
		}
		all = slices.DeleteFunc(all, func(entry json.RawMessage) bool { return bytes.Contains(entry, []byte(`"acme"`)) })
		return answer("["+string(all[0])+"]")(hub.Call{}, nil)
	})
	w.Sweep()
	pr.WantCheck("success", "No plan needed")
	if len(w.GitHub.Calls(hub.OpGetInstallation)) == 0 {
		t.Error("no look-up failed")
	}

	w.GitHub.OnDelivery(nil)
	waived.Commit(harness.Harmless(1))
	waived.WantCheck("success", "Waived")
}

func TestARepositoryThatCannotBeLookedUpHidesNoOther(t *testing.T) {
	w := start(t, harness.Options{})
	gone := w.Installation.CreateRepo("gone", harness.Base())
	w.Settle()
	w.GitHub.OnDelivery(hub.Every(hub.Drop))
	w.Installation.Remove(gone)
	pr := w.Begin(w.Repo, harmless(1))
	w.GitHub.Intercept(hub.OpListRepositories, hub.Always, func(call hub.Call, serve func() hub.Reply) hub.Reply {
		reply := serve()
		if bytes.Contains(reply.Body, []byte(`"total_count":0`)) {
			return hub.Fail(http.StatusBadGateway)(call, nil)
		}
		return reply
	})
	w.Sweep()
	pr.WantCheck("success", "No plan needed")
	if !strings.Contains(w.Log(), "502") {
		t.Error("no look-up failed")
	}
}
