package store

import (
	"context"
	"fmt"

	"github.com/testplan/testplan/webhook"
)

// Receive stores a delivery and the work that it asks for, all or nothing.
// A delivery that is already stored changes nothing.
func (s *Store) Receive(ctx context.Context, d webhook.Delivery) error {
	switch d.Kind {
	case webhook.Uninstalled:
		return s.locked(ctx, d.Installation, func(tx *transaction) error { return tx.deleteInstallation(ctx) })
	case webhook.Installation:
		// Only GitHub's list says whether the installation is suspended now. Asking twice is harmless.
		if err := s.Wake(ctx, Subject{}); err != nil {
			return err
		}
	}
	if !s.isPostgres() && s.receiveTogether(ctx, d) {
		return nil
	}
	return s.write(ctx, d.Installation, func(tx *transaction) error { return tx.receiveOnce(ctx, d) })
}

func (tx *transaction) receiveOnce(ctx context.Context, d webhook.Delivery) error {
	isNew, err := exec(ctx, tx,
		`INSERT INTO deliveries (installation, id, received_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		d.Installation, d.ID, tx.now)
	if err != nil || !isNew {
		return err
	}
	return tx.receive(ctx, d)
}

func (tx *transaction) receive(ctx context.Context, d webhook.Delivery) error {
	why := cause{priority: prompt, delivery: d.ID}
	if d.Kind == webhook.Installation {
		if err := tx.addInstallation(ctx); err != nil {
			return err
		}
		return tx.want(ctx, Subject{Installation: d.Installation}, why)
	}
	if err := tx.noteRepository(ctx, d); err != nil {
		return err
	}
	repository := Subject{Installation: d.Installation, Repository: d.RepositoryID}
	switch d.Kind {
	case webhook.PullRequest:
		return tx.receivePullRequest(ctx, repository.PullRequest(d.Number), d)
	case webhook.Commit:
		return tx.receiveCommit(ctx, repository, d)
	case webhook.MergeGroup:
		return tx.wantMergeGroup(ctx, d.RepositoryID, MergeGroup{Head: d.Head, Ref: d.Ref}, d.ID)
	case webhook.OpenPullRequests:
		why.priority = background
		if err := tx.wantWhere(ctx, d.RepositoryID, why, isOpen+` AND ($6 = '' OR ref = $6)`, d.Base); err != nil {
			return err
		}
		return tx.paceBacklog(ctx)
	case webhook.SideBranch:
		return tx.want(ctx, repository, why)
	}
	return fmt.Errorf("a delivery of the unknown kind %q", d.Kind)
}

func (tx *transaction) receivePullRequest(ctx context.Context, pull Subject, d webhook.Delivery) error {
	if d.Command != nil {
		if _, err := tx.addCommand(ctx, pull, *d.Command); err != nil {
			return err
		}
	}
	if err := tx.want(ctx, pull, cause{priority: prompt, delivery: d.ID}); err != nil {
		return err
	}
	// What the sweep last saw is void: the pull request could change back to it unannounced.
	_, err := tx.ExecContext(ctx, `
		UPDATE subjects SET seen_version = '', pushed = pushed OR $5,
			opened_at = CASE WHEN opened_at > 0 THEN opened_at ELSE $6 END,
			ref = CASE WHEN $7 = '' THEN ref ELSE $7 END
		WHERE `+isSubject, pull.with(d.Pushed, millis(d.OpenedAt), d.Base)...)
	return err
}

func (tx *transaction) receiveCommit(ctx context.Context, repository Subject, d webhook.Delivery) error {
	numbers, err := collect(ctx, tx, single[int],
		`SELECT number FROM subjects WHERE installation = $1 AND repository = $2 AND head = $3`,
		d.Installation, d.RepositoryID, d.Head)
	if err != nil {
		return err
	}
	for _, number := range numbers {
		if err := tx.receivePullRequest(ctx, repository.PullRequest(number), d); err != nil {
			return err
		}
	}
	if len(numbers) == 0 {
		// The commit may be the head of a pull request that this database has never seen.
		if err := tx.want(ctx, repository, cause{priority: prompt, delivery: d.ID}); err != nil {
			return err
		}
	}
	return tx.wantWhere(ctx, d.RepositoryID, cause{priority: urgent, delivery: d.ID}, `merge_group = $6`, d.Head)
}

func (tx *transaction) wantMergeGroup(ctx context.Context, repository int64, group MergeGroup, delivery string) error {
	subject := Subject{Installation: tx.installation, Repository: repository, MergeGroup: group.Head}
	if err := tx.want(ctx, subject, cause{priority: urgent, delivery: delivery}); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `UPDATE subjects SET ref = $5 WHERE `+isSubject, subject.with(group.Ref)...)
	return err
}
