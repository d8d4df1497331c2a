package simulation

import (
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/service"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/internal/testkit/harness/rig"
	"github.com/testplan/testplan/internal/testkit/llmtest"
)

// patience is how long a seed may take on a loaded machine before it counts as stuck.
const patience = 3 * time.Minute

// world is the stand-in, the service, and what the oracle needs to know of what was done to them.
type world struct {
	*testing.T
	script *script
	ctx    context.Context
	github *hub.Server
	rig    *rig.Rig
	model  *llmtest.Server

	repos         map[string]*hub.Repo
	installations map[int64]string
	pulls         []*pull
	mover         *mover
	prover        *prover

	story   []string
	logPath string
	repairs []func()
	stopped bool
	outages int
	// respond is the model while it is up, and elapsed how far the service's clock is ahead.
	respond func(llmtest.Call) llmtest.Response
	elapsed atomic.Int64
	// dropped is set while a delivery is owed a sweep. Without it, the service has to manage with none.
	dropped atomic.Bool
}

func newWorld(t *testing.T, s *script) *world {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	w := &world{T: t, script: s, ctx: ctx, repos: map[string]*hub.Repo{}, installations: map[int64]string{}}
	dir := t.TempDir()
	var err error
	w.github, err = hub.Start(hub.Options{Dir: t.TempDir(), Fatal: func(err error) { t.Fatal(err) }})
	w.check(err)
	t.Cleanup(w.github.Close)

	w.logPath = filepath.Join(dir, "log")
	log, err := os.Create(w.logPath)
	w.check(err)
	w.rig = rig.New(w.github, dir)
	options := &w.rig.Options
	options.Settings.LogFormat, options.Settings.DrainTimeout = "text", time.Millisecond
	options.Log = service.NewLog(log, options.Settings)
	options.Now = func() time.Time { return time.Now().Add(time.Duration(w.elapsed.Load())) }
	if s.model {
		w.model, w.respond = llmtest.New(t), llmtest.Answer
		options.Model = w.model.Model()
	}
	t.Cleanup(func() { w.end(); log.Close() })
	w.check(w.rig.Start(ctx))
	return w
}

func (w *world) end() {
	if err := w.rig.Close(); err != nil {
		w.Error(err)
	}
	if w.Failed() {
		w.Logf("seed %d failed; run it again with: go test ./internal/testkit/simulation -run TestSeeds -first %[1]d -seeds 1 -count 5\n"+
			"needs approval: %t, model: %t\n%s\n\n%s", w.script.seed, w.script.needsApproval, w.script.model, strings.Join(w.story, "\n"), w.log())
	}
}

func (w *world) log() string {
	text, _ := os.ReadFile(w.logPath)
	return string(text)
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// repo installs the App for an owner when first needed.
func (w *world) repo(owner string) *hub.Repo {
	if w.repos[owner] == nil {
		files := harness.Base()
		if w.script.needsApproval {
			files[config.Path] = "gate: reviewed\n"
		}
		installation := w.github.Install(owner)
		w.repos[owner], w.installations[installation.ID] = installation.CreateRepo("store", files), owner
	}
	return w.repos[owner]
}

func (w *world) intercept(op hub.Op, times int, fault hub.Interceptor) {
	w.repairs = append(w.repairs, w.github.Intercept(op, times, fault))
}

func (w *world) breakModel() {
	if w.model != nil {
		w.outages++
		w.model.Fail(http.StatusServiceUnavailable)
		w.repairs = append(w.repairs, func() { w.model.Respond(w.respond) })
	}
}

// setFates gives the next deliveries their fates.
func (w *world) setFates(fates []hub.Fate) {
	w.github.OnDelivery(func(hub.Delivery) hub.Fate {
		if len(fates) == 0 {
			return hub.Deliver
		}
		fate := fates[0]
		fates = fates[1:]
		if fate == hub.Drop {
			w.dropped.Store(true)
		}
		return fate
	})
}

func (w *world) settle() { w.check(w.rig.Settle(w.ctx)) }

func (w *world) stop() {
	w.check(w.rig.Stop())
	w.stopped = true
	w.dropped.Store(true)
}

// race takes the second step while the first has the bot at a request, or after it if it makes none.
func (w *world) race(op hub.Op, afterEffect bool, first, second func(*world)) {
	arrived, served := make(chan struct{}), make(chan struct{})
	held, release := context.WithCancel(w.ctx)
	defer release()
	remove := w.github.Intercept(op, 1, func(_ hub.Call, serve func() hub.Reply) hub.Reply {
		defer close(served)
		wait := func() { close(arrived); <-held.Done() }
		if afterEffect {
			defer wait()
		} else {
			wait()
		}
		return serve()
	})
	first(w)
	settling, giveUp := context.WithCancel(w.ctx)
	settled := make(chan struct{})
	go func() { _ = w.rig.Settle(settling); close(settled) }() // A stuck service fails the next settle.
	caught := false
	select {
	case <-arrived:
		caught = true
	case <-settled:
	}
	remove()
	giveUp()
	<-settled
	second(w)
	release()
	if caught {
		<-served
	}
	if w.stopped {
		w.stopped = false
		w.check(w.rig.Start(w.ctx))
	}
}

// endFaults ends every fault, sends the delayed deliveries in any order, and lets the service finish.
func (w *world) endFaults() {
	for _, repair := range w.repairs {
		repair()
	}
	w.github.OnDelivery(nil)
	late := w.github.TakeDelayed()
	rand.New(rand.NewPCG(w.script.seed, 1)).Shuffle(len(late), func(i, j int) { late[i], late[j] = late[j], late[i] })
	w.github.Send(late...)
	if w.dropped.Swap(false) {
		w.check(w.rig.Sweep(w.ctx))
	}
	w.settle()
	for w.isRetrying() {
		time.Sleep(w.rig.Options.Tick)
		w.settle()
	}
	w.settle()
	for slices.ContainsFunc(w.pulls, (*pull).awaitsModel) {
		time.Sleep(time.Second)
		w.check(w.rig.Sweep(w.ctx))
	}
}

// awaitsModel reports whether the model's own text has gone stale during an outage, which only
// the model can mend. A sweep asks it again after a wait.
func (p *pull) awaitsModel() bool {
	run := p.Check()
	return strings.Contains(run.Title, "out of date") && strings.Contains(run.Summary, "was unavailable")
}

// isRetrying reports whether there are passes that settle does not wait for.
func (w *world) isRetrying() bool {
	resp, err := http.Get(w.rig.URL + "/metrics")
	w.check(err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	w.check(err)
	return !strings.Contains(string(text), "\ntestplan_queue_failing 0\n")
}
