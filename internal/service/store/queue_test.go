package store

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/testplan/testplan/webhook"
)

func TestDeliveriesDuringAPassCostOneMore(t *testing.T) {
	withStore(t, func(f *fixture) {
		first := about(1, 1)
		p := f.begin(first)
		equal(f, p.Delivery, first.ID)
		var senders sync.WaitGroup
		for range 20 {
			senders.Go(func() {
				if err := f.Receive(f.Context(), about(1, 1)); err != nil {
					f.Error(err)
				}
			})
		}
		senders.Wait()
		equal(f, f.admitted(), 1)
		p.finish(Result{})
		equal(f, f.drain(nil), map[Subject]int{pull(1): 1})

		f.deliver(first)
		equal(f, f.admitted(), 0)
	})
}

func TestABusyInstallationLeavesAWorkerToOthers(t *testing.T) {
	withStore(t, func(f *fixture) {
		for number := 1; number <= 10; number++ {
			f.deliver(about(1, number))
		}
		f.next()
		f.next()
		equal(f, f.begin(about(2, 1)).Installation, 2)

		// All three workers are now taken, and the installation has had its turns.
		group := about(1, 0)
		group.Kind, group.Head, group.Ref = webhook.MergeGroup, strings.Repeat("a", 40), "refs/heads/queue"
		equal(f, f.begin(group).Ref, group.Ref)
	})
}

func TestBusyInstallationsTakeTurns(t *testing.T) {
	withStore(t, func(f *fixture) {
		for number := 1; number <= 10; number++ {
			f.deliver(about(1, number), about(2, number))
		}
		f.deliver(about(3, 1))
		made, place := 0, 0
		f.drain(func(p *pass) {
			made++
			if p.Installation == 3 {
				place = made
			}
		})
		if made != 21 || place > 10 {
			f.Errorf("the third installation had pass %d of %d", place, made)
		}
	})
}

func TestPassesThatWaitForAModelStepAsideOrAwaitATurn(t *testing.T) {
	withStore(t, func(f *fixture) {
		var drafting []*pass
		for number := 1; number <= 6; number++ {
			p := f.begin(about(1, number))
			f.check(p.StepAside(f.Context()))
			drafting = append(drafting, p)
		}
		for number := 7; number <= 10; number++ {
			f.advance(time.Millisecond)
			p := f.begin(about(1, number))
			equal(f, errors.Is(p.StepAside(f.Context()), ErrNoTurn), true)
			p.finish(Result{Unfinished: true, AwaitsTurn: true})
		}
		f.advance(time.Millisecond)
		equal(f, f.admitted(), 6)

		// News of a pull request that awaits a turn gets a pass at once.
		f.begin(about(1, 10)).finish(Result{})

		drafting[0].finish(Result{})
		next := f.next()
		equal(f, next.Number, 7)
		equal(f, f.admitted(), 6)
		f.check(next.StepAside(f.Context()))

		for number := 1; number <= 3; number++ {
			f.check(f.begin(about(2, number)).StepAside(f.Context()))
		}
		equal(f, errors.Is(f.begin(about(2, 4)).StepAside(f.Context()), ErrNoRoom), true)
	})
}

func TestAnExpiredLeaseGoesToAnotherAndFencesTheFirst(t *testing.T) {
	withStore(t, func(f *fixture) {
		ctx, slow := f.Context(), f.begin(about(1, 1))
		f.advance(leaseTime - time.Second)
		f.check(slow.Renew(ctx))
		f.advance(leaseTime - time.Second)
		f.check(slow.Save(ctx, "head", []byte("first")))

		f.advance(time.Second)
		rescuer := f.next()
		equal(f, string(rescuer.Record), "first")
		f.check(rescuer.Save(ctx, "head", []byte("second")))
		rescuer.finish(Result{})

		for _, late := range []func() error{
			func() error { return slow.Held(ctx) },
			func() error { return slow.Renew(ctx) },
			func() error { return slow.Save(ctx, "head", []byte("late")) },
			func() error { return slow.Finish(ctx, Result{}) },
		} {
			if err := late(); !errors.Is(err, ErrLeaseLost) {
				f.Fatalf("got %v", err)
			}
			// The late worker may have written to GitHub, so each time there is a pass to repair that.
			equal(f, f.drain(func(p *pass) { equal(f, string(p.Record), "second") }), map[Subject]int{pull(1): 1})
		}
	})
}

func TestAPassThatPanicsIsMadeAgain(t *testing.T) {
	withStore(t, func(f *fixture) {
		doomed := f.begin(about(1, 1))
		doomed.panics = true
		doomed.end()
		f.passes.running.Wait()
		f.advance(leaseTime)
		equal(f, f.drain(nil), map[Subject]int{pull(1): 1})
	})
}

func TestAPanicWhileStoringBlocksNoDelivery(t *testing.T) {
	t.Parallel()
	var broken atomic.Bool
	store, err := Open(t.Context(), Options{Location: Location{Dir: t.TempDir()}, Workers: 1, Now: func() time.Time {
		if broken.Swap(false) {
			panic("a fault in the transaction")
		}
		return epoch
	}})
	if err != nil {
		t.Fatal(err)
	}
	f := &fixture{T: t, Store: store}
	defer f.Close()
	broken.Store(true)
	f.deliver(about(1, 1), about(1, 2))
	equal(f, f.count("deliveries"), 2)
}

func TestWorkOutlivesACrash(t *testing.T) {
	withStore(t, func(f *fixture) {
		f.begin(about(1, 1))
		f.restart()
		if f.isPostgres() {
			// Only time tells a dead replica from a live one.
			f.advance(leaseTime)
		}
		equal(f, f.next().Subject, pull(1))
	})
}

func TestAPassThatKeepsKillingItsProcessIsHeldBack(t *testing.T) {
	if testing.Short() {
		t.Skip("restarts the store many times")
	}
	withStore(t, func(f *fixture) {
		f.deliver(about(1, 1))
		for range suspectAfter + 1 {
			f.next().end()
			f.advance(leaseTime)
		}
		equal(f, f.admitted(), 0)
		f.advance(suspectWait)
		equal(f, f.next().Failures, suspectAfter+1)
	})
}

func TestARetryWaitsUnlessSomethingHappens(t *testing.T) {
	withStore(t, func(f *fixture) {
		failure := Result{Unfinished: true, Failed: true, Wait: time.Minute}
		f.begin(about(1, 1)).finish(failure)
		f.advance(time.Minute - time.Second)
		equal(f, f.admitted(), 0)
		f.advance(time.Second)
		f.next().finish(failure)
		f.begin(about(1, 1)).finish(failure)

		backlog, err := f.Backlog(f.Context())
		f.check(err)
		equal(f, backlog, Backlog{Waiting: 1, Failing: 1, Stuck: 1})

		f.begin(about(1, 1)).finish(Result{})
		equal(f, f.begin(about(1, 1)).Failures, 0)
	})
}

func TestARateLimitPausesOneInstallation(t *testing.T) {
	withStore(t, func(f *fixture) {
		f.begin(about(1, 1)).finish(Result{Unfinished: true, Wait: time.Hour, Pause: time.Hour})
		f.deliver(about(1, 2), about(2, 1))
		equal(f, f.drain(nil), map[Subject]int{{Installation: 2, Repository: 1, Number: 1}: 1})
		f.advance(time.Hour)
		equal(f, f.drain(nil), map[Subject]int{pull(1): 1, pull(2): 1})
	})
}

func TestASuspendedInstallationKeepsItsWork(t *testing.T) {
	withStore(t, func(f *fixture) {
		f.check(f.SetInstallation(f.Context(), Installation{ID: 1, Suspended: true}))
		f.deliver(about(1, 1))
		equal(f, f.admitted(), 0)
		f.check(f.SetInstallation(f.Context(), Installation{ID: 1}))
		equal(f, f.drain(nil), map[Subject]int{pull(1): 1, {Installation: 1}: 1})
	})
}

func TestOneSweepIsAskedForInEachInterval(t *testing.T) {
	withStore(t, func(f *fixture) {
		for _, step := range []struct {
			after  time.Duration
			sweeps int
		}{{0, 1}, {59 * time.Second, 0}, {time.Second, 1}} {
			f.advance(step.after)
			f.check(f.WantSweep(f.Context(), time.Minute))
			equal(f, len(f.drain(nil)), step.sweeps)
		}
	})
}

func TestDeliveriesThatArriveTogetherStandOrFallAlone(t *testing.T) {
	if testing.Short() {
		t.Skip("stores a burst of deliveries")
	}
	withStore(t, func(f *fixture) {
		errs := make([]error, 60)
		var senders sync.WaitGroup
		for i := range errs {
			d := about(int64(1+i%3), 1+i)
			if i == 30 {
				d.Kind = "unknown"
			}
			senders.Go(func() { errs[i] = f.Receive(f.Context(), d) })
		}
		senders.Wait()
		for i, err := range errs {
			equal(f, err != nil, i == 30)
		}
		equal(f, f.count(`deliveries`), len(errs)-1)
		equal(f, len(f.drain(nil)), len(errs)-1)
	})
}
