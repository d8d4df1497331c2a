package service_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/service/settings"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
)

func TestATokenCoversOneRepositoryOrOnlyMetadata(t *testing.T) {
	w := start(t, harness.Options{Stopped: true})
	asked := make(chan []byte, 100)
	w.GitHub.Intercept(hub.OpCreateToken, hub.Always, func(call hub.Call, serve func() hub.Reply) hub.Reply {
		asked <- call.Body
		return serve()
	})
	w.Start()
	w.Begin(w.Installation.CreateRepo("queue", harness.Base()), harmless(1)).WantCheck("success")
	w.Open(harmless(1))
	if len(asked) < 3 {
		t.Errorf("%d tokens for an installation and its two repositories", len(asked))
	}
	for len(asked) > 0 {
		var scope struct {
			Repositories []int64 `json:"repository_ids"`
			Permissions  map[string]string
		}
		w.check(json.Unmarshal(<-asked, &scope))
		if len(scope.Repositories) != 1 && !maps.Equal(scope.Permissions, map[string]string{"metadata": "read"}) {
			t.Errorf("a token for %+v", scope)
		}
	}
}

func TestARepositoryThatChangesInstallationBringsNothingAlong(t *testing.T) {
	w := start(t, harness.Options{Model: true, Config: "commit: never\ngate: reviewed"})
	pr := w.Open(risky(1))
	pr.Say(hub.Maintainer, "/testplan waive it is a prototype")
	pr.WantCheck("success", "Waived")

	w.Installation.Uninstall()
	w.GitHub.Install("acme").Add(w.Repo)
	pr.Commit(harness.Harmless(1))
	pr.WantCheck("failure", "needs approval")
}

func TestOneInstallationsSpendIsNotAnothers(t *testing.T) {
	w := start(t, harness.Options{Model: true, Tune: with(func(s *settings.Settings) { s.Spend.Day = 30_000 })})
	_, repo := w.neighbour()
	const byModel = "Drafted by `stand-in`"
	pr := w.Open(risky(1))
	pr.WantCheck("success", byModel)
	for n := 2; strings.Contains(pr.Check().Summary, byModel); n++ {
		pr = w.Open(risky(n))
		if n > 10 {
			t.Fatal("the cap was never reached")
		}
	}
	// The change is one that the first installation has a cached reply for.
	drafts := w.Model.Drafts()
	w.Begin(repo, risky(1)).WantCheck("success", byModel)
	if w.Model.Drafts() != drafts+1 {
		t.Error("the model was not asked")
	}
}

func TestAStuckInstallationDoesNotStarveAnother(t *testing.T) {
	for name, stall := range map[string]func(release <-chan struct{}, serve func() hub.Reply, call hub.Call) hub.Reply{
		"hanging": func(release <-chan struct{}, serve func() hub.Reply, _ hub.Call) hub.Reply { <-release; return serve() },
		"rate limited": func(_ <-chan struct{}, serve func() hub.Reply, call hub.Call) hub.Reply {
			return hub.PrimaryLimit(time.Hour)(call, serve)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, harness.Options{})
			_, repo := w.neighbour()
			w.GitHub.Intercept(hub.OpGetPull, hub.Always, func(call hub.Call, serve func() hub.Reply) hub.Reply {
				if call.Installation != w.Installation.ID {
					return serve()
				}
				return stall(t.Context().Done(), serve, call)
			})
			concluded := make(chan struct{}, 10)
			w.GitHub.Intercept(hub.OpUpdateCheckRun, hub.Always, func(_ hub.Call, serve func() hub.Reply) hub.Reply {
				defer func() { concluded <- struct{}{} }()
				return serve()
			})
			for n := range 2 * w.Rig.Options.Settings.Workers {
				w.Begin(w.Repo, harmless(n))
			}
			pr := w.Begin(repo, harmless(1))
			w.Await(concluded)
			// No request of the first has timed out, so the second did not just wait its turn.
			if !pr.Check().Passes() || strings.Contains(w.Log(), "result=failed") {
				t.Errorf("the check is %q", pr.Check().Title)
			}
		})
	}
}

func TestRemovalDeletesAnInstallationsData(t *testing.T) {
	for name, fate := range map[string]hub.Fate{"delivered": hub.Deliver, "found by the sweep": hub.Drop} {
		t.Run(name, func(t *testing.T) {
			w := start(t, harness.Options{})
			leaving, repo := w.neighbour()
			const note = "Our unreleased product is a toaster."
			w.Begin(repo, risky(1)).Say(hub.Maintainer, "/testplan note "+note)
			w.Open(harmless(1))
			traces := func() []string {
				w.Stop()
				return w.filesWith(note, "globex")
			}
			copies := func() int { return len(w.filesWith("repositoryformatversion")) }
			if len(traces()) == 0 || copies() != 2 {
				t.Fatal("there is nothing to delete")
			}
			w.Start()
			w.GitHub.OnDelivery(hub.Every(fate))
			leaving.Uninstall()
			if w.Settle(); fate == hub.Drop {
				w.Sweep()
			}
			if strings.Contains(w.metrics(), fmt.Sprintf(`installation="%d"`, leaving.ID)) {
				t.Error("its metrics are left")
			}
			if left := traces(); len(left) > 0 || copies() != 1 {
				t.Errorf("its words are left in %q, and the cache has %d copies", left, copies())
			}
		})
	}
}

// filesWith lists the files in the data folder that hold any of the words.
func (w *world) filesWith(words ...string) (paths []string) {
	w.check(filepath.WalkDir(w.Rig.Options.Settings.DataDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		for _, word := range words {
			if bytes.Contains(content, []byte(word)) {
				paths = append(paths, path)
			}
		}
		return err
	}))
	return paths
}

func TestOwnersOffTheAllowListAreNotServed(t *testing.T) {
	w := start(t, harness.Options{Tune: with(func(s *settings.Settings) { s.Owners = []string{"acme"} })})
	stranger, repo := w.neighbour()
	w.Begin(repo, harmless(1))
	w.Open(harmless(1)).WantCheck("success")
	w.Sweep()
	for _, call := range w.GitHub.Calls() {
		if call.Installation == stranger.ID || call.Method == http.MethodPost && strings.Contains(call.Path, fmt.Sprint("/", stranger.ID, "/")) {
			t.Errorf("%s %s", call.Method, call.Path)
		}
	}
}
