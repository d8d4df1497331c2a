package store

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"github.com/testplan/testplan/internal/code/parallel"
)

// asidePerTurn is how many passes may step aside for each worker, and for each of an installation's turns.
const asidePerTurn = 3

// passes are those that this process is making.
type passes struct {
	// ctx ends when a shutdown has waited long enough.
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	// aside holds a token for each pass that has stepped aside.
	aside chan struct{}
}

func newPasses(workers int) *passes {
	p := &passes{aside: make(chan struct{}, asidePerTurn*workers)}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p
}

// work occupies one of River's workers until the pass ends or steps aside.
func (s *Store) work(ctx context.Context, job *river.Job[passJob]) error {
	lease, err := s.claim(ctx, job.Args.Subject, job.ID)
	if lease == nil {
		return err
	}
	free := make(chan struct{})
	lease.freeWorker = sync.OnceFunc(func() { close(free) })
	s.passes.running.Go(func() {
		defer lease.freeWorker()
		err := parallel.Try(func() error {
			s.options.Work(s.passes.ctx, lease)
			return nil
		})
		if err != nil {
			s.options.Log.Error("a pass will be made again once its lease expires", "error", err)
		}
		if lease.aside {
			<-s.passes.aside
		}
	})
	<-free
	return nil
}

// The reasons for which a pass may not step aside. It should then end, and so free its worker.
var (
	// ErrNoTurn reports that the installation has all the drafts that it may. See Result.AwaitsTurn.
	ErrNoTurn = errors.New("the installation's other drafts are waiting for the model")
	// ErrNoRoom reports that this process has all the drafts that it may.
	ErrNoRoom = errors.New("this replica's other drafts are waiting for the model")
)

// StepAside is for a pass that is about to wait for a model. It keeps the lease, and leaves its
// worker and its installation's turn to the next pass.
func (l *Lease) StepAside(ctx context.Context) error {
	if l.aside {
		return nil
	}
	var hasRoom bool
	err := l.fenced(ctx, func(tx *transaction) error {
		hasTurn, err := exec(ctx, tx,
			`UPDATE subjects SET aside = TRUE WHERE `+isSubject+` AND (aside OR $5 > (`+countAside+`))`,
			l.with(l.store.options.modelTurns())...)
		if err != nil || !hasTurn {
			return cmp.Or(err, ErrNoTurn)
		}
		select {
		case l.store.passes.aside <- struct{}{}:
			hasRoom = true
			return nil
		default:
			return ErrNoRoom
		}
	})
	switch {
	case err == nil:
		l.aside = true
		l.freeWorker()
	case hasRoom:
		<-l.store.passes.aside
	}
	return err
}

// countAside counts the passes of the installation $1 that have a turn at the model.
const countAside = `SELECT count(*) FROM subjects WHERE installation = $1 AND wanted > done AND job <> 0 AND aside`

// modelTurns is how many of one installation's passes may wait for a model at once.
func (o Options) modelTurns() int { return asidePerTurn * o.Share }

// Start begins to make passes.
func (s *Store) Start(ctx context.Context) error {
	if !s.isPostgres() {
		// This process has the database to itself, so whoever holds a lease is dead.
		if _, err := s.db.ExecContext(ctx, `UPDATE subjects SET expires_at = 0 WHERE job <> 0`); err != nil {
			return err
		}
	}
	return s.queue.Start(context.WithoutCancel(ctx))
}

// Stop takes no more work and waits for running passes, which it cancels after Options.Drain.
func (s *Store) Stop(ctx context.Context) error {
	defer time.AfterFunc(s.options.Drain, s.passes.cancel).Stop()
	defer s.passes.cancel()
	if err := s.queue.Stop(ctx); err != nil {
		return err
	}
	ended := make(chan struct{})
	go func() { s.passes.running.Wait(); close(ended) }()
	select {
	case <-ended:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
