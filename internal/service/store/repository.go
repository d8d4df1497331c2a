package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/testplan/testplan/webhook"
)

// Repository is a repository of one installation. Only its ID is permanent.
type Repository struct {
	ID          int64
	Owner, Name string
	Archived    bool
	// Listing changes with what GitHub's list of repositories shows of the activity in this one.
	Listing string

	// ServedSince is when both the installation and this database first covered it.
	ServedSince time.Time
	// Marks are where its last sweep left off.
	Marks Marks
}

// Marks are what a sweep remembers of a repository.
type Marks struct {
	// CommentsRead is the time of the newest comment seen.
	CommentsRead     time.Time
	DefaultBranchTip string
	ConfigVersion    string
	SideBranchTip    string
}

func (r Repository) inherits(openedAt int64, pushed bool) bool {
	return !pushed && openedAt < millis(r.ServedSince)
}

func (tx *transaction) repository(ctx context.Context, id int64) (Repository, error) {
	r := Repository{ID: id}
	var since, commentsRead int64
	err := tx.QueryRowContext(ctx, `
		SELECT owner, name, archived, served_since, comments_read, default_tip, config_version, side_tip
		FROM repositories WHERE installation = $1 AND repository = $2`, tx.installation, id).
		Scan(&r.Owner, &r.Name, &r.Archived, &since, &commentsRead,
			&r.Marks.DefaultBranchTip, &r.Marks.ConfigVersion, &r.Marks.SideBranchTip)
	r.ServedSince, r.Marks.CommentsRead = time.UnixMilli(since), time.UnixMilli(commentsRead)
	return r, err
}

// Repositories returns the repositories of all installations.
func (s *Store) Repositories(ctx context.Context) ([]Subject, error) {
	return collect(ctx, s.db, (*Subject).columns, `SELECT installation, repository, 0, '' FROM repositories`)
}

func (tx *transaction) putRepository(ctx context.Context, r Repository) error {
	_, err := tx.ExecContext(ctx, `
		INSERT INTO repositories (installation, repository, owner, name, archived, first_seen, served_since)
		VALUES ($1, $2, $3, $4, $5, $6, (SELECT served_since FROM installations WHERE installation = $1))
		ON CONFLICT (installation, repository) DO UPDATE
		SET owner = $3, name = $4, archived = $5`,
		tx.installation, r.ID, r.Owner, r.Name, r.Archived, tx.now)
	return err
}

// noteRepository takes a repository's name from a delivery. It moves first_seen up to now, as the
// repository may have been added back since a running sweep found it gone.
func (tx *transaction) noteRepository(ctx context.Context, d webhook.Delivery) error {
	if _, err := tx.ExecContext(ctx,
		`UPDATE repositories SET first_seen = $3, active_at = $3 WHERE installation = $1 AND repository = $2`,
		tx.installation, d.RepositoryID, tx.now); err != nil {
		return err
	}
	r, err := tx.repository(ctx, d.RepositoryID)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		err = tx.addInstallation(ctx)
	case err == nil && r.Owner == d.Owner && r.Name == d.Repository && !r.Archived:
		return nil
	case err == nil:
		// Either the repository has changed or the delivery is late. GitHub's list will say which.
		err = tx.want(ctx, Subject{Installation: tx.installation}, cause{priority: prompt, delivery: d.ID})
	}
	if err != nil {
		return err
	}
	r.Owner, r.Name = d.Owner, d.Repository
	return tx.putRepository(ctx, r)
}

// SetRepositories ends an installation's sweep with GitHub's list of its repositories.
// Those whose turn has come are swept. The data of those that it no longer covers is deleted,
// unless they are undecided or have had a delivery since the sweep began.
func (l *Lease) SetRepositories(ctx context.Context, repositories []Repository, undecided ...int64) error {
	return l.fenced(ctx, func(tx *transaction) error {
		listed := map[int64]bool{}
		for _, r := range repositories {
			listed[r.ID] = true
			if err := tx.putRepository(ctx, r); err != nil {
				return err
			}
		}
		if err := tx.wantDueSweeps(ctx, repositories); err != nil {
			return err
		}
		known, err := collect(ctx, tx, single[int64],
			`SELECT repository FROM repositories WHERE installation = $1 AND first_seen < $2`,
			l.Installation, l.claimedAt)
		if err != nil {
			return err
		}
		for _, id := range known {
			if !listed[id] && !slices.Contains(undecided, id) {
				if err := tx.deleteRepository(ctx, id); err != nil {
					return err
				}
			}
		}
		// A repository that turns up later was not covered when this list was read.
		_, err = tx.ExecContext(ctx, `UPDATE installations SET served_since = $2 WHERE installation = $1 AND listed`,
			l.Installation, wholeSecond(l.claimedAt))
		return err
	})
}

// deleteRepository keeps its spend, or removing and adding it would reset the day's cap.
func (tx *transaction) deleteRepository(ctx context.Context, id int64) error {
	for _, table := range []string{"repositories", "subjects", "commands", "replies", "lineage"} {
		if _, err := tx.ExecContext(ctx,
			`DELETE FROM `+table+` WHERE installation = $1 AND repository = $2`, tx.installation, id); err != nil {
			return err
		}
	}
	return nil
}
