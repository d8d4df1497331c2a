package store

import "context"

// backlogAtOnce is how many pull requests of a backlog get their pass without waiting.
const backlogAtOnce = 20

// paceBacklog spreads out the passes that nobody is waiting for, newest first: the first checks of
// inherited pull requests, and those after a change of config. GitHub lets an installation create
// only so much in an hour, and a long backlog would use it all up while new pull requests wait.
// Any delivery about one makes it due at once.
func (tx *transaction) paceBacklog(ctx context.Context) error {
	const isBacklog = `installation = $1 AND number > 0 AND wanted > done AND job = 0
		AND (record IS NULL OR failures = 0) AND NOT aside AND priority = $2`
	pace := tx.store.options.BacklogPace.Milliseconds()
	due, err := collect(ctx, tx, (*Subject).columns, `
		SELECT installation, repository, number, merge_group FROM subjects
		WHERE `+isBacklog+` AND due_at <= $3 ORDER BY opened_at DESC, number DESC`,
		tx.installation, int(background), tx.now)
	if err != nil || pace == 0 || len(due) <= backlogAtOnce {
		return err
	}
	var last int64
	err = tx.QueryRowContext(ctx, `SELECT max(due_at) FROM subjects WHERE `+isBacklog,
		tx.installation, int(background)).Scan(&last)
	if err != nil {
		return err
	}
	for _, subject := range due[backlogAtOnce:] {
		last = max(last, tx.now) + pace
		_, err := tx.ExecContext(ctx, `UPDATE subjects SET due_at = $5 WHERE `+isSubject, subject.with(last)...)
		if err != nil {
			return err
		}
	}
	return nil
}
