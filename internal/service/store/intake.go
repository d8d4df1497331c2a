package store

import (
	"context"
	"database/sql"
	"sync"

	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/webhook"
)

// intake stores the deliveries that arrive together in one SQLite transaction. SQLite has one
// writer, so a burst would otherwise queue for a sync to disk each.
type intake struct {
	// turn admits the one caller that stores all that are waiting.
	turn    chan struct{}
	mu      sync.Mutex
	waiting []arrival
}

type arrival struct {
	delivery webhook.Delivery
	stored   chan bool
}

// receiveTogether reports whether the delivery is stored. If not, another may be at fault.
func (s *Store) receiveTogether(ctx context.Context, d webhook.Delivery) bool {
	in, own := &s.intake, arrival{delivery: d, stored: make(chan bool, 1)}
	in.mu.Lock()
	in.waiting = append(in.waiting, own)
	in.mu.Unlock()
	for {
		select {
		case stored := <-own.stored:
			return stored
		case in.turn <- struct{}{}:
			if len(own.stored) == 0 {
				s.storeWaiting(ctx)
			}
			<-in.turn
		}
	}
}

func (s *Store) storeWaiting(ctx context.Context) {
	// The batch is taken as late as can be, since the connection may be long in coming.
	take := sync.OnceValue(func() []arrival {
		s.intake.mu.Lock()
		defer s.intake.mu.Unlock()
		batch := s.intake.waiting
		s.intake.waiting = nil
		return batch
	})
	// A panic must not keep the turn, or leave the batch's callers waiting.
	err := parallel.Try(func() error {
		return s.transact(ctx, 0, func(shared *transaction) error { return shared.receiveAll(ctx, take()) })
	})
	for _, a := range take() {
		a.stored <- err == nil
	}
}

// receiveAll stores deliveries of any installations, each through its own view of the transaction.
func (tx *transaction) receiveAll(ctx context.Context, batch []arrival) error {
	tx.querier = preparingTx{tx: tx.sqlTx, statements: map[string]*sql.Stmt{}}
	parts := map[int64]*transaction{}
	for _, a := range batch {
		part := *tx
		part.installation, parts[a.delivery.Installation] = a.delivery.Installation, &part
		if err := part.receiveOnce(ctx, a.delivery); err != nil {
			return err
		}
	}
	for _, part := range parts {
		if err := part.admit(ctx); err != nil {
			return err
		}
	}
	return nil
}
