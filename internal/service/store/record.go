package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/testplan/testplan/webhook"
)

// Save stores a pull request's record and marks commands as done, all or nothing.
// head is the commit that the record speaks of, or empty once the pull request is closed.
func (l *Lease) Save(ctx context.Context, head string, record []byte, doneKeys ...string) error {
	l.Head = head
	return l.fenced(ctx, func(tx *transaction) error {
		for _, key := range doneKeys {
			// The key stays, so that the command is never run again. Its text has no further use.
			if _, err := tx.ExecContext(ctx, `UPDATE commands SET done = TRUE, body = NULL
				WHERE installation = $1 AND repository = $2 AND number = $3 AND key = $4`,
				l.Installation, l.Repository, l.Number, key); err != nil {
				return err
			}
		}
		_, err := tx.ExecContext(ctx, `UPDATE subjects SET head = $5, record = $6 WHERE `+isSubject,
			l.with(head, record)...)
		return err
	})
}

// Commands returns the pull request's commands that are not done, oldest first.
func (l *Lease) Commands(ctx context.Context) ([]webhook.Command, error) {
	type row struct {
		webhook.Command
		written int64
	}
	rows, err := collect(ctx, l.store.db,
		func(r *row) []any { return []any{&r.Key, &r.CommentID, &r.Author, &r.Body, &r.written} }, `
		SELECT key, comment, author, body, written_at FROM commands
		WHERE installation = $1 AND repository = $2 AND number = $3 AND NOT done
		ORDER BY written_at, comment, key`, l.Installation, l.Repository, l.Number)
	var commands []webhook.Command
	for _, r := range rows {
		r.Written = time.UnixMilli(r.written).UTC()
		commands = append(commands, r.Command)
	}
	return commands, err
}

// addCommand reports whether the command is new.
func (tx *transaction) addCommand(ctx context.Context, pull Subject, command webhook.Command) (bool, error) {
	written := millis(command.Written)
	if written == 0 {
		written = tx.now
	}
	return exec(ctx, tx, `
		INSERT INTO commands (installation, repository, number, key, comment, author, body, written_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING`,
		pull.Installation, pull.Repository, pull.Number,
		command.Key, command.CommentID, command.Author, []byte(command.Body), written)
}

// Peers returns, by number, the records of the repository's other pull requests at a head.
func (l *Lease) Peers(ctx context.Context, head string) (map[int][]byte, error) {
	type row struct {
		number int
		record []byte
	}
	rows, err := collect(ctx, l.store.db, func(r *row) []any { return []any{&r.number, &r.record} }, `
		SELECT number, record FROM subjects
		WHERE installation = $1 AND repository = $2 AND head = $3 AND head <> '' AND number <> $4`,
		l.Installation, l.Repository, head, l.Number)
	peers := make(map[int][]byte, len(rows))
	for _, r := range rows {
		peers[r.number] = r.record
	}
	return peers, err
}

// RecordOf returns the record of a pull request in the same repository, or nil.
func (l *Lease) RecordOf(ctx context.Context, number int) ([]byte, error) {
	var record []byte
	err := l.store.db.QueryRowContext(ctx, `SELECT record FROM subjects WHERE `+isSubject,
		l.PullRequest(number).with()...).Scan(&record)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return record, err
}

// Wake asks for a pass on a pull request in the same repository. It works after the lease is lost.
func (l *Lease) Wake(ctx context.Context, number int) error {
	return l.store.write(ctx, l.Installation, func(tx *transaction) error {
		if _, err := tx.repository(ctx, l.Repository); err != nil {
			return err
		}
		return tx.want(ctx, l.PullRequest(number), cause{priority: prompt, delivery: l.Delivery})
	})
}
