package simulation

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
)

// script is all that a seed decides.
type script struct {
	seed uint64
	// needsApproval sets the gate to reviewed, under which a risky change fails until it is waived.
	needsApproval, model bool
	steps                []step

	random *rand.Rand
	pulls  int
}

type step struct {
	name string
	run  func(*world)
}

const rounds = 4

// newScript makes rounds in which something breaks, a person acts, and the bot is then left to
// finish, left behind, or stopped at one of its requests while more happens. One seed in four
// is the mover's, and one the prover's.
func newScript(seed uint64) *script {
	s := &script{seed: seed, random: rand.New(rand.NewPCG(seed, 0))}
	s.needsApproval, s.model = s.oneIn(2), s.oneIn(2)
	switch seed % 4 {
	case 0:
		s.addMover()
		return s
	case 1:
		s.addProver()
		return s
	}
	for range rounds {
		for range s.random.IntN(3) {
			s.steps = append(s.steps, s.fault())
		}
		action := s.action()
		switch s.random.IntN(5) {
		case 0:
			s.steps = append(s.steps, action)
		case 1, 2:
			s.steps = append(s.steps, action, step{"the bot catches up", (*world).settle})
		default:
			s.steps = append(s.steps, s.race(action))
		}
	}
	if s.oneIn(5) {
		s.steps = append(s.steps, step{"faults stop", (*world).endFaults}, s.fault(), s.fault(),
			s.onPull("joins the merge queue", (*pull).enqueue))
	}
	return s
}

func (s *script) oneIn(n int) bool { return s.random.IntN(n) == 0 }

func pick[T any](s *script, from ...T) T { return from[s.random.IntN(len(from))] }

var (
	writes = []hub.Op{hub.OpCreateCheckRun, hub.OpUpdateCheckRun, hub.OpCommit, hub.OpCreateComment, hub.OpEditComment}
	others = []hub.Op{
		hub.AnyOp, hub.OpGit, hub.OpGit, hub.OpGetPull, hub.OpGetFile, hub.OpListCheckRuns, hub.OpListComments,
		hub.OpListReviews, hub.OpGetPermission, hub.OpCreateToken, hub.OpCreateRef, hub.OpReact,
	}
)

func (s *script) anyOp() hub.Op { return pick(s, pick(s, writes, others)...) }

func (s *script) fault() step {
	switch s.random.IntN(12) {
	case 0, 1, 2:
		status := pick(s, http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable)
		return s.intercept(s.anyOp(), fmt.Sprint("answers ", status), hub.Fail(status))
	case 3:
		return s.intercept(pick(s, writes...), "takes effect and answers 502", hub.FailAfterEffect(http.StatusBadGateway))
	case 4, 5:
		return s.intercept(s.anyOp(), "loses its reply", hub.LoseReply)
	case 6:
		op, limit := s.anyOp(), pick(s, hub.PrimaryLimit(time.Second), hub.SecondaryLimit(http.StatusTooManyRequests, time.Second))
		return step{fmt.Sprintf("%q is rate limited", op), func(w *world) { w.intercept(op, 1, limit) }}
	case 7:
		return step{"tokens expire", func(w *world) { w.github.ExpireTokens() }}
	case 8:
		return step{"the model goes down", (*world).breakModel}
	default:
		fates := make([]hub.Fate, 1+s.random.IntN(4))
		for i := range fates {
			fates[i] = pick(s, hub.Drop, hub.Drop, hub.Duplicate, hub.Delay)
		}
		return step{fmt.Sprint("deliveries meet the fates ", fates), func(w *world) { w.setFates(fates) }}
	}
}

func (s *script) intercept(op hub.Op, what string, fault hub.Interceptor) step {
	times := 1 + s.random.IntN(3)
	return step{fmt.Sprintf("%q %s, %d times", op, what, times), func(w *world) { w.intercept(op, times, fault) }}
}

func (s *script) action() step {
	if s.pulls == 0 || s.pulls == 1 && s.oneIn(8) {
		s.pulls++
		owner, fork, harmless := pick(s, "acme", "globex"), s.oneIn(5), s.oneIn(6)
		return step{fmt.Sprintf("a pull request opens in %s (fork: %t, harmless: %t)", owner, fork, harmless),
			func(w *world) { w.open(owner, fork, harmless) }}
	}
	switch s.random.IntN(14) {
	case 0, 1, 2:
		return s.onPull("gets new code", func(p *pull) { p.push(p.Push, p.newCode()) })
	case 3:
		return s.onPull("gets new docs", func(p *pull) { p.push(p.Push, p.newDocs()) })
	case 4:
		return s.onPull("has its code reverted", func(p *pull) { p.push(p.Push, p.oldCode()) })
	case 5:
		return s.onPull("is amended with new code", func(p *pull) { p.push(p.Amend, p.newCode()) })
	case 6:
		return s.onPull("is force-pushed with new docs", func(p *pull) { p.push(p.PushWithoutPulling, p.newDocs()) })
	case 7, 8, 9:
		return s.onPull("has its plan edited", (*pull).editPlan)
	case 10:
		return s.onPull("gets /testplan", (*pull).askForDraft)
	case 11:
		return s.onPull("gets /testplan help", (*pull).askForHelp)
	case 12:
		return s.onPull("is closed and reopened", func(p *pull) { p.Close(); p.Reopen() })
	default:
		return s.onPull("is waived", (*pull).waive)
	}
}

func (s *script) onPull(what string, act func(*pull)) step {
	i := s.random.IntN(s.pulls)
	return step{fmt.Sprintf("pull request %d %s", i, what), func(w *world) { act(w.pulls[i]) }}
}

func (s *script) race(first step) step {
	op, afterEffect := pick(s, hub.OpGit, hub.OpListReviews, hub.OpCommit, hub.OpCommit, pick(s, writes...), pick(s, writes...)), s.oneIn(2)
	second := step{"the service is cut off and restarted", (*world).stop}
	if !s.oneIn(4) {
		second = s.action()
	}
	return step{
		fmt.Sprintf("%s; at %q (after its effect: %t) %s", first.name, op, afterEffect, second.name),
		func(w *world) { w.race(op, afterEffect, first.run, second.run) },
	}
}
