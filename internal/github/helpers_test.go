package github

import (
	"errors"
	"testing"

	"github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/fakegithub/contract"
)

// fixture is the client, and the stand-in's side of the repository that it talks to.
type fixture struct {
	app  *App
	repo *Repo

	gh           *fakegithub.Server
	installation *fakegithub.Installation
	remote       *fakegithub.Repo
	pull         *fakegithub.Pull
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	t.Parallel()
	f := fixture{gh: contract.Start(t)}
	f.installation = f.gh.Install("acme")
	f.remote = f.installation.CreateRepo("store", fakegithub.Files{"README.md": "store\n"})
	f.pull = f.remote.Open(fakegithub.PullOptions{Title: "Add a log", Files: fakegithub.Files{"log.go": "package log\n"}})
	f.app = must(New(Options{URL: f.gh.URL, AppID: f.gh.App().ID, PrivateKey: f.gh.App().PrivateKey}))(t)
	f.repo = must(f.app.OpenRepo(t.Context(), f.installation.ID, f.remote.ID))(t)
	return f
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func errOf[T any](_ T, err error) error { return err }

func wantErr(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got error %v, want %v", got, want)
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
