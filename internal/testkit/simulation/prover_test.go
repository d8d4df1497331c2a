package simulation

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/testplan/testplan/deploy"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/service/names"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/plan"
)

// prover is a pull request whose warning is proved in Actions, while its author fixes and breaks the code.
type prover struct {
	*hub.Pull
	w    *world
	repo *hub.Repo
	fork bool

	revision int
	// seen holds the commits that had a check when a maintainer asked for a proof.
	seen []string
	// nextRun is the fate of the next run, if it has one.
	nextRun atomic.Pointer[hub.RunFate]
}

// addProver makes rounds that each start a run and spoil it. The mishaps take turns, so a few seeds meet them all.
func (s *script) addProver() {
	s.model = true
	fork, auto := s.oneIn(3), s.oneIn(2)
	s.steps = append(s.steps, step{
		fmt.Sprintf("the prover opens (fork: %t, auto: %t)", fork, auto), func(w *world) { w.openProver(fork, auto) },
	})
	for round := range uint64(rounds) {
		if s.oneIn(3) {
			s.steps = append(s.steps, s.fault())
		}
		mended := s.oneIn(2)
		ask := step{fmt.Sprintf("the author pushes (mended: %t), and a maintainer asks for a proof", mended), func(w *world) {
			w.prover.push(mended)
			if fork {
				w.settle()
			}
			w.prover.ask()
		}}
		mishap := mishaps[(s.seed/4*rounds+round)%uint64(len(mishaps))]
		s.steps = append(s.steps,
			step{ask.name + "; " + mishap.name, func(w *world) { mishap.during(w, ask.run) }},
			step{"the bot catches up", (*world).settle})
	}
}

type mishap struct {
	name   string
	during func(w *world, ask func(*world))
}

func runEnds(fate hub.RunFate) func(*world, func(*world)) {
	return func(w *world, ask func(*world)) {
		w.prover.nextRun.Store(&fate)
		ask(w)
	}
}

func dispatchMeets(fault hub.Interceptor) func(*world, func(*world)) {
	return func(w *world, ask func(*world)) {
		w.intercept(hub.OpDispatch, 1, fault)
		ask(w)
	}
}

var mishaps = []mishap{
	{"the service is cut off once the dispatch has taken effect", func(w *world, ask func(*world)) {
		w.race(hub.OpDispatch, true, ask, (*world).stop)
	}},
	{"the dispatch loses its reply", dispatchMeets(hub.LoseReply)},
	{"the run is cancelled", runEnds(hub.RunFate{Conclusion: "cancelled"})},
	{"the author pushes in mid-run", func(w *world, ask func(*world)) {
		w.race(hub.OpDispatch, true, ask, func(w *world) { w.prover.push(false) })
	}},
	{"workflow_run is never delivered", func(w *world, ask func(*world)) {
		w.github.OnDelivery(func(d hub.Delivery) hub.Fate {
			return map[bool]hub.Fate{true: hub.Drop, false: hub.Deliver}[d.Event == "workflow_run"]
		})
		ask(w)
	}},
	{"the run never starts", runEnds(hub.RunFate{Queued: true})},
	{"the artifacts have expired", runEnds(hub.RunFate{Expired: true})},
	{"the artifacts are malformed", runEnds(hub.RunFate{Tamper: func(_ string, zip []byte) []byte { return zip[:len(zip)/2] }})},
	{"the dispatch never arrives", dispatchMeets(hub.Fail(http.StatusBadGateway))},
	{"the service is cut off as it reads the result", func(w *world, ask func(*world)) {
		w.race(hub.OpStorage, false, ask, (*world).stop)
	}},
}

func (w *world) openProver(fork, auto bool) {
	files := harness.Base()
	files[names.ProveWorkflow] = deploy.ProveWorkflow
	files[config.Path] = "gate: warnings\nprove: " + map[bool]string{true: "auto", false: "on-command"}[auto] + harness.ScriptedTests
	installation := w.github.Install("hooli")
	installation.EnableActions()
	w.installations[installation.ID] = "hooli"
	p := &prover{w: w, repo: installation.CreateRepo("store", files), fork: fork}
	w.prover, w.respond = p, harness.Prove
	w.model.Respond(w.respond)

	// Time passes only while the service waits for a run that is not coming.
	w.github.OnRun(func(hub.WorkflowRun) (fate hub.RunFate) {
		if next := p.nextRun.Swap(nil); next != nil {
			fate = *next
		}
		if fate.Queued {
			w.elapsed.Add(int64(time.Hour))
		}
		return fate
	})
	w.github.Intercept(hub.OpListRuns, hub.Always, func(_ hub.Call, serve func() hub.Reply) hub.Reply {
		w.elapsed.Add(int64(time.Minute))
		return serve()
	})
	w.repairs = append(w.repairs, func() { p.nextRun.Store(nil) })
	p.Pull = p.repo.Open(hub.PullOptions{Files: harness.Risky(0), Fork: fork})
	w.settle()
}

func (p *prover) push(mended bool) {
	p.revision++
	files := harness.Risky(p.revision)
	if mended {
		files = harness.Mended(p.revision)
	}
	p.Push(hub.Commit{Files: files})
}

func (p *prover) ask() {
	if p.Check().Completed() {
		p.seen = append(p.seen, p.Head())
	}
	p.w.github.Advance(2 * time.Minute)
	p.Comment(hub.Maintainer, "/testplan prove")
}

func (p *prover) isBrokenAt(commit string) bool {
	code, _ := p.repo.File(commit, harness.LogPath)
	return strings.Contains(code, "go l.file.Sync()")
}

func (p *prover) broke(format string, args ...any) {
	p.w.Helper()
	p.w.Errorf("guarantee 6 is broken: "+format, args...)
}

// wantTrueResults also has a maintainer ask once more if need be, which must then settle the warning.
func (p *prover) wantTrueResults() {
	const caught = "fails 3 of 3 here, passes 3 of 3 on the base"
	if run := p.Check(); strings.Contains(run.Summary, "[Actions]") {
		p.broke("the service is at rest, and its check says that a test is under way:\n%s", run.Summary)
	}
	if !strings.Contains(p.Check().Summary, "3 of 3 here") {
		p.ask()
		p.w.settle()
	}
	if run, broken := p.Check(), p.isBrokenAt(p.Head()); run.Passes() == broken || strings.Contains(run.Summary, caught) != broken {
		p.broke("the head is broken: %t, and its check is %q\n%s", broken, run.Conclusion, run.Summary)
	}
	for _, run := range p.repo.CheckRuns("") {
		switch broken := p.isBrokenAt(run.HeadSHA); {
		case !run.Completed():
			p.broke("a check on %.7s is still %s", run.HeadSHA, run.Status)
		case broken && (run.Passes() || strings.Contains(run.Summary, "passes 3 of 3 here")),
			!broken && strings.Contains(run.Summary, caught):
			p.broke("%.7s is broken: %t, and a check said %q\n%s", run.HeadSHA, broken, run.Title, run.Summary)
		}
	}
}

func (p *prover) wantNothingUnasked() {
	dispatched := map[string]bool{}
	for _, run := range p.repo.WorkflowRuns() {
		if dispatched[run.Title] {
			p.broke("%q was dispatched twice", run.Title)
		}
		dispatched[run.Title] = true
		if p.fork && !slices.Contains(p.seen, run.Inputs["head"]) {
			p.broke("the fork's %.7s ran, and no maintainer had asked for that", run.Inputs["head"])
		}
	}
	for _, commit := range p.BotCommits() {
		for path := range commit.Changes {
			if !strings.HasPrefix(path, plan.Dir+"/") {
				p.broke("the bot committed %s", path)
			}
		}
	}
}
