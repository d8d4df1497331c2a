package store

import (
	"context"
	"fmt"
)

// Subject is something that gets passes. With Number it is a pull request, and with MergeGroup,
// a commit id, a merge group. With neither it is the sweep of a repository, of an installation
// or, when all is zero, of the App.
type Subject struct {
	Installation int64  `json:"installation,omitzero"`
	Repository   int64  `json:"repository,omitzero"`
	Number       int    `json:"number,omitzero"`
	MergeGroup   string `json:"merge_group,omitzero"`
}

// IsSweep reports whether the subject is neither a pull request nor a merge group.
func (s Subject) IsSweep() bool { return s.Number == 0 && s.MergeGroup == "" }

// PullRequest returns a pull request of the same repository.
func (s Subject) PullRequest(number int) Subject {
	return Subject{Installation: s.Installation, Repository: s.Repository, Number: number}
}

// isSubject matches the row whose key is the first four arguments.
const isSubject = `installation = $1 AND repository = $2 AND number = $3 AND merge_group = $4`

// with returns the subject's key followed by more arguments.
func (s Subject) with(more ...any) []any {
	return append([]any{s.Installation, s.Repository, s.Number, s.MergeGroup}, more...)
}

func (s *Subject) columns() []any {
	return []any{&s.Installation, &s.Repository, &s.Number, &s.MergeGroup}
}

// priority orders an installation's due subjects, lowest first.
type priority int

const (
	// urgent is for merge groups, whose queue takes silence for failure.
	urgent priority = iota
	// prompt is for what someone is waiting for.
	prompt
	// background is for a backlog, which may be long.
	background
)

// cause is why a pass is wanted.
type cause struct {
	priority priority
	delivery string
}

// bump is the assignments that ask for a pass at once. It takes the placeholders of the
// time, the priority and the delivery.
func bump(now, priority, delivery string) string {
	return fmt.Sprintf(`
		wanted = wanted + 1,
		aside = aside AND job <> 0,
		wanted_at = CASE WHEN wanted > done THEN wanted_at ELSE %[1]s END,
		due_at = CASE WHEN wanted > done AND due_at < %[1]s THEN due_at ELSE %[1]s END,
		priority = CASE WHEN wanted > done AND priority < %[2]s THEN priority ELSE %[2]s END,
		delivery = CASE WHEN wanted > done AND %[3]s = '' THEN delivery ELSE %[3]s END`, now, priority, delivery)
}

// want asks for a pass on a subject, whose row it makes if need be.
func (tx *transaction) want(ctx context.Context, subject Subject, why cause) error {
	update := `UPDATE subjects SET ` + bump("$5", "$6", "$7") + ` WHERE ` + isSubject
	args := subject.with(tx.now, int(why.priority), why.delivery)
	if found, err := exec(ctx, tx, update, args...); found || err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `
		INSERT INTO subjects
			(installation, repository, number, merge_group, wanted, wanted_at, due_at, priority, delivery)
		VALUES ($1, $2, $3, $4, 1, $5, $5, $6, $7)`, args...)
	return err
}

// wantWhere asks for a pass on those of a repository's subjects that meet a condition,
// whose arguments start at $6.
func (tx *transaction) wantWhere(
	ctx context.Context, repository int64, why cause, condition string, args ...any,
) error {
	_, err := tx.ExecContext(ctx, `
		UPDATE subjects SET `+bump("$3", "$4", "$5")+`
		WHERE installation = $1 AND repository = $2 AND (`+condition+`)`,
		append([]any{tx.installation, repository, tx.now, int(why.priority), why.delivery}, args...)...)
	return err
}

// isOpen matches the pull requests that are open as far as the store knows.
const isOpen = `number > 0 AND (head <> '' OR wanted > done)`

// Wake asks for a pass on a subject.
func (s *Store) Wake(ctx context.Context, subject Subject) error {
	return s.write(ctx, subject.Installation, func(tx *transaction) error {
		return tx.want(ctx, subject, cause{priority: prompt})
	})
}
