package store

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/webhook"
)

var roomy = Caps{PullRequest: 1000, RepositoryDay: 1000, InstallationDay: 1000, OutsiderDay: 1000}

func commanded(d webhook.Delivery, id int64, body string) webhook.Delivery {
	d.Command = webhook.CommentCommand(id, "kim", body, epoch.Add(time.Duration(id)*time.Second))
	return d
}

func (p *pass) commands() (bodies []string) {
	commands, err := p.Commands(p.f.Context())
	p.f.check(err)
	for _, command := range commands {
		bodies = append(bodies, command.Body)
	}
	return bodies
}

func (p *pass) reserves(caps Caps, tokens int) bool {
	_, err := p.Meter(caps).Reserve(p.f.Context(), tokens)
	if err != nil && !errors.Is(err, llm.ErrBudget) {
		p.f.Error(err)
	}
	return err == nil
}

// fill leaves a row in every table.
func (f *fixture) fill(installation int64) *pass {
	p := f.begin(commanded(about(installation, 1), 1, "/testplan waive no need"))
	f.check(p.Save(f.Context(), "head", []byte("record")))
	f.check(p.Replies().Put(f.Context(), "key", []byte("reply")))
	equal(f, p.reserves(roomy, 1000), true)
	return p
}

// rows counts an installation's rows in every table that has any, whichever tables there are.
func (f *fixture) rows(installation string) map[string]int {
	query := `SELECT name FROM sqlite_master WHERE type = 'table'`
	if f.isPostgres() {
		query = `SELECT tablename FROM pg_tables WHERE schemaname = current_schema()`
	}
	tables, err := collect(f.Context(), f.db, single[string],
		`WITH t (name) AS (`+query+`) SELECT name FROM t WHERE name NOT LIKE 'river%' AND name NOT LIKE 'sqlite%' AND name <> 'testplan'`)
	f.check(err)
	counts := map[string]int{}
	for _, table := range tables {
		if n := f.count(table + ` WHERE installation = ` + installation); n > 0 {
			counts[table] = n
		}
	}
	return counts
}

func TestCommandsRunOnceAndInOrder(t *testing.T) {
	withStore(t, func(f *fixture) {
		const odd = "/testplan note \x00 \xff '; DROP TABLE commands; --"
		p := f.begin(commanded(about(1, 1), 2, odd))
		f.deliver(commanded(about(1, 1), 1, "/testplan"), commanded(about(1, 1), 2, odd))
		equal(f, p.commands(), []string{"/testplan", odd})

		f.check(p.Save(f.Context(), "head", []byte("record"), "comment-1"))
		f.deliver(commanded(about(1, 1), 1, "/testplan"))
		equal(f, p.commands(), []string{odd})
	})
}

func TestInstallationsShareNothingOfOneRepository(t *testing.T) {
	withStore(t, func(f *fixture) {
		ctx := f.Context()
		f.fill(1)
		neighbour := f.begin(about(1, 2))
		peers, err := neighbour.Peers(ctx, "head")
		f.check(err)
		equal(f, peers, map[int][]byte{1: []byte("record")})
		reply, _, err := neighbour.Replies().Get(ctx, "key")
		f.check(err)
		equal(f, string(reply), "reply")
		equal(f, neighbour.reserves(roomy, 1), false)

		stranger := f.begin(about(2, 2))
		peers, peersErr := stranger.Peers(ctx, "head")
		record, recordErr := stranger.RecordOf(ctx, 1)
		_, found, replyErr := stranger.Replies().Get(ctx, "key")
		f.check(errors.Join(peersErr, recordErr, replyErr))
		if len(peers) > 0 || record != nil || found || !stranger.reserves(roomy, 1000) {
			f.Errorf("another installation sees the peers %v, the record %q, the reply (%v) or the spend", peers, record, found)
		}
	})
}

func TestRemovalDeletesOneInstallationForGood(t *testing.T) {
	withStore(t, func(f *fixture) {
		late, _ := f.fill(1), f.fill(2)
		kept := f.rows("2")
		equal(f, len(kept), 7)
		f.deliver(webhook.Delivery{Kind: webhook.Uninstalled, Installation: 1})

		ctx := f.Context()
		for _, err := range []error{late.Save(ctx, "head", nil), late.Replies().Put(ctx, "key", nil), late.Wake(ctx, 2)} {
			if err == nil {
				f.Error("a late write succeeded")
			}
		}
		equal(f, f.rows("1"), map[string]int{})

		// A list that was read before the installation was first seen says nothing about it.
		f.check(f.DeleteInstallation(ctx, 2, f.time()))
		equal(f, f.rows("2"), kept)
		f.check(f.DeleteInstallation(ctx, 2, f.time().Add(time.Second)))
		equal(f, f.rows("2"), map[string]int{})
	})
}

func TestEachCapHolds(t *testing.T) {
	withStore(t, func(f *fixture) {
		p := f.begin(about(1, 1))
		equal(f, p.reserves(Caps{PullRequest: 60, RepositoryDay: 60, InstallationDay: 60, Outsider: true, OutsiderDay: 60}, 60), true)
		for _, lower := range []func(*Caps){
			func(c *Caps) { c.PullRequest = 60 },
			func(c *Caps) { c.RepositoryDay = 60 },
			func(c *Caps) { c.InstallationDay = 60 },
			func(c *Caps) { c.Outsider, c.OutsiderDay = true, 60 },
		} {
			caps := roomy
			lower(&caps)
			equal(f, p.reserves(caps, 1), false)
		}
		// The outsiders' cap does not hold back a member.
		equal(f, p.reserves(Caps{PullRequest: 100, RepositoryDay: 100, InstallationDay: 100, OutsiderDay: 60}, 40), true)

		f.elapsed.Add(int64(24 * time.Hour))
		equal(f, p.reserves(Caps{PullRequest: 100, RepositoryDay: 100, InstallationDay: 100}, 1), false)
		equal(f, p.reserves(Caps{PullRequest: 200, RepositoryDay: 100, InstallationDay: 100}, 100), true)
	})
}

func TestAReservationStaysSpentUntilItIsSettled(t *testing.T) {
	withStore(t, func(f *fixture) {
		p := f.begin(about(1, 1))
		settle, err := p.Meter(roomy).Reserve(f.Context(), 900)
		f.check(err)
		equal(f, p.reserves(roomy, 200), false)
		f.check(settle(f.Context(), llm.Usage{InputTokens: 80, OutputTokens: 20}))

		var granted atomic.Int32
		var callers sync.WaitGroup
		for range 20 {
			callers.Go(func() {
				if p.reserves(roomy, 100) {
					granted.Add(1)
				}
			})
		}
		callers.Wait()
		equal(f, granted.Load(), 9)

		f.restart()
		f.advance(leaseTime)
		equal(f, f.next().reserves(roomy, 1), false)
	})
}

func TestRetention(t *testing.T) {
	withStore(t, func(f *fixture) {
		const retention = 7 * 24 * time.Hour
		prune := func(after time.Duration) map[string]int {
			f.advance(after)
			f.check(f.Prune(f.Context(), retention))
			return f.rows("1")
		}
		f.fill(1).finish(Result{})
		equal(f, len(prune(retention)), 7)
		open := map[string]int{"installations": 1, "repositories": 1, "subjects": 1, "commands": 1, "spend": 1}
		equal(f, prune(time.Second), open)
		equal(f, prune(2*closedRetention), open)

		closing := f.begin(about(1, 1))
		f.check(closing.Save(f.Context(), "", []byte("closed")))
		closing.finish(Result{})
		equal(f, prune(closedRetention), open)
		equal(f, prune(time.Second), map[string]int{"installations": 1, "repositories": 1})
	})
}
