package github

import (
	"net/http"
	"testing"

	"github.com/testplan/testplan/internal/testkit/fakegithub"
)

func TestAStackedPullRequestTargetsItsTrunk(t *testing.T) {
	f := newFixture(t)
	upper := f.remote.Open(fakegithub.PullOptions{Base: f.pull.Branch, Files: fakegithub.Files{"b": "b"}})
	chained := must(f.repo.PullRequest(t.Context(), upper.Number))(t)
	wantEqual(t, "the target outside a stack", chained.Target(), f.pull.Branch)

	f.remote.Stack(f.pull, upper)
	stacked := must(f.repo.PullRequest(t.Context(), upper.Number))(t)
	wantEqual(t, "the target", stacked.Target(), fakegithub.DefaultBranch)
	wantEqual(t, "the digest stays", stacked.Digest() == chained.Digest(), false)

	built := must(f.repo.OpenPullRequestsInto(t.Context(), f.pull.Branch))(t)
	wantEqual(t, "pull requests built on the lower", len(built), 1)
	wantEqual(t, "the listed digest", built[0].Digest(), stacked.Digest())
}

func TestTheLastPusherIsNeverTheApp(t *testing.T) {
	f := newFixture(t)
	head := f.pull.Push(fakegithub.Commit{Author: "reviewer", Files: fakegithub.Files{"b": "b"}})
	plan := Change{Branch: f.pull.Branch, Parent: head, Message: "Add", Write: map[string][]byte{"c": []byte("c")}}
	must(f.repo.Commit(t.Context(), plan))(t)
	f.remote.Push(fakegithub.DefaultBranch, fakegithub.Commit{Files: fakegithub.Files{"d": "d"}})
	wantEqual(t, "the pusher", must(f.repo.LastPusher(t.Context(), f.pull.Branch))(t).Login, "reviewer")
}

func TestALabelFromADeletedAccountHasATimeAndNoActor(t *testing.T) {
	f := newFixture(t)
	f.pull.Label(fakegithub.Ghost, "skip")
	labeling := must(f.repo.LabeledBy(t.Context(), f.pull.Number, "skip"))(t)
	if labeling.At.IsZero() || labeling.By != (User{}) {
		t.Errorf("got %+v", labeling)
	}
}

func TestAHiddenBotAccountStillSignsOff(t *testing.T) {
	f := newFixture(t)
	f.gh.Intercept(fakegithub.OpGetUser, 1, fakegithub.Fail(http.StatusNotFound))
	name, email, err := f.repo.Identity(t.Context())
	wantErr(t, err, nil)
	wantEqual(t, "the identity", name+" "+email, "testplan[bot] testplan[bot]@users.noreply.127.0.0.1")
}
