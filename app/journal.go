package app

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/github"
)

// journal is the pull request's record during a pass. Every part that writes to GitHub does so through it.
type journal struct {
	store Store
	rec   record.Record
	// saved is the record as the store has it.
	saved []byte
	// doneCommands holds the keys of commands that the record reflects and the store has yet to mark as done.
	doneCommands []string
}

// save stores the record, if it has changed, and marks commands as done.
func (j *journal) save(ctx context.Context) error {
	data, err := json.Marshal(j.rec)
	if err != nil {
		return err
	}
	if len(j.doneCommands) == 0 && bytes.Equal(data, j.saved) {
		return nil
	}
	if err := j.store.Save(ctx, j.rec.Head, data, j.doneCommands...); err != nil {
		return fmt.Errorf("saving the pull request's record: %w", err)
	}
	j.saved, j.doneCommands = data, nil
	return nil
}

// saveAndHold saves the record, and fails if the lease is lost even where there was nothing to save.
func (j *journal) saveAndHold(ctx context.Context) error {
	if err := j.save(ctx); err != nil {
		return err
	}
	return j.store.Held(ctx)
}

// write saves the record, and then changes something on GitHub. GitHub cannot refuse a worker that
// has lost its lease, so the lease is checked before and after: a late write then gets another pass
// to correct it.
func (j *journal) write(ctx context.Context, send func() error) error {
	if err := j.saveAndHold(ctx); err != nil {
		return err
	}
	err := send()
	// Losing the lease cancels ctx, and the write may have gone through all the same.
	detached, cancel := detach(ctx)
	defer cancel()
	if lost := j.store.Held(detached); lost != nil {
		return lost
	}
	return err
}

// detach gives work that must follow a cancelled job a short while of its own.
func detach(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 20*time.Second)
}

// isRefusal reports whether a write failed in a way that repeating it cannot mend.
func isRefusal(err error) bool {
	return errors.Is(err, github.ErrRefused) || errors.Is(err, github.ErrNotFound)
}

func errorOf[T any](_ T, err error) error { return err }
