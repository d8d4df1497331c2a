package service_test

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/service/settings"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
)

func TestABoundThatIsReachedFailsTheCheckAndIsNamed(t *testing.T) {
	for variable, lower := range map[string]func(*settings.Settings){
		"TESTPLAN_GIT_TIMEOUT":         func(s *settings.Settings) { s.GitTimeout = time.Nanosecond },
		"TESTPLAN_MAX_REPOSITORY_SIZE": func(s *settings.Settings) { s.RepositoryBytes = 100 },
	} {
		t.Run(variable, func(t *testing.T) {
			w := start(t, harness.Options{Tune: with(lower)})
			run := w.Open(harmless(1)).WantCheck("failure", "Internal error", variable)
			if strings.Contains(run.Summary, w.Rig.Options.Settings.DataDir) {
				t.Errorf("the check shows the server's folder:\n%s", run.Summary)
			}
		})
	}
}

func TestAPassThatTakesTooLongFailsTheCheck(t *testing.T) {
	w := start(t, harness.Options{Tune: with(func(s *settings.Settings) { s.PassTimeout = 2 * time.Second })})
	w.GitHub.Intercept(hub.OpGit, hub.Always, func(hub.Call, func() hub.Reply) hub.Reply {
		<-t.Context().Done()
		return hub.Reply{}
	})
	w.Open(harmless(1)).WantCheck("failure", "TESTPLAN_PASS_TIMEOUT")
}

func TestADamagedOrLockedCacheMendsItself(t *testing.T) {
	for name, damage := range map[string]struct{ pattern, suffix string }{
		"packs": {"objects/pack/*.pack", ""}, "refs": {"refs/fetched/*/tip", ""}, "locks": {"refs/fetched/*/tip", ".lock"}, "HEAD": {"HEAD", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, harness.Options{})
			pr := w.Open(harmless(1))
			paths, _ := filepath.Glob(filepath.Join(filepath.Dir(w.filesWith("repositoryformatversion")[0]), damage.pattern))
			if len(paths) == 0 {
				t.Fatal("there is nothing to damage")
			}
			for _, path := range paths {
				w.check(os.RemoveAll(path + damage.suffix))
				w.check(os.WriteFile(path+damage.suffix, []byte(rand.Text()), 0o600))
			}
			pr.Commit(harness.Harmless(2))
			pr.WantCheck("success", "No plan needed")
		})
	}
}

func TestACacheWithNoRoomStillServes(t *testing.T) {
	w := start(t, harness.Options{Tune: with(func(s *settings.Settings) { s.CacheBytes = 1 })})
	_, repo := w.neighbour()
	w.Open(harmless(1)).WantCheck("success")
	w.Begin(repo, harmless(1)).WantCheck("success")
	if copies := w.filesWith("repositoryformatversion"); len(copies) > 1 {
		t.Errorf("the cache holds %q", copies)
	}
}
