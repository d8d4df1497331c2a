package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/testplan/testplan/webhook"
)

// Snapshot is what a sweep saw of a repository.
type Snapshot struct {
	// PullRequests are all the open ones.
	PullRequests []OpenPullRequest
	// MergeGroups are all those in the queue.
	MergeGroups []MergeGroup
	// Commands are those written since the last sweep, by pull request.
	Commands map[int][]webhook.Command
	// PlansChanged are the pull requests whose plan on the side branch has changed.
	PlansChanged []int
	Marks        Marks
	// ActiveAt is when something last happened in the repository.
	ActiveAt time.Time
}

// OpenPullRequest is an entry in GitHub's list of open pull requests.
type OpenPullRequest struct {
	Number     int
	Head, Base string
	OpenedAt   time.Time
	// Version changes whenever the pull request does. An empty one always counts as changed.
	Version string
	// Digest is what a pass that saw the same would give as Result.Digest.
	Digest    string
	UpdatedAt time.Time
}

// MergeGroup is a commit that a merge queue is testing, and the branch that it is on.
type MergeGroup struct{ Head, Ref string }

// RetriedBySweep is the number of failures in a row up to which a sweep retries a subject.
// Beyond it the fault is not an outage, and the subject waits out its backoff.
const RetriedBySweep = 20

// isOwedATry matches the pull requests and merge groups that every sweep asks a pass for.
var isOwedATry = fmt.Sprintf(
	`(number > 0 OR merge_group <> '') AND ((revisit AND head <> '') OR failures BETWEEN 1 AND %d)`, RetriedBySweep)

// Reconcile ends a repository's sweep: it asks for a pass on whatever the snapshot shows to have
// changed, and on whatever is owed another try.
func (l *Lease) Reconcile(ctx context.Context, snapshot Snapshot) error {
	return l.fenced(ctx, func(tx *transaction) error {
		for _, step := range []func(context.Context, *transaction, Snapshot) error{
			l.reconcilePullRequests, l.reconcileCommands, l.reconcileMergeGroups, l.reconcileBranches,
			l.noteSweep,
		} {
			if err := step(ctx, tx, snapshot); err != nil {
				return err
			}
		}
		if err := tx.wantWhere(ctx, l.Repository, cause{priority: background},
			`job = 0 AND `+isOwedATry); err != nil {
			return err
		}
		return tx.paceBacklog(ctx)
	})
}

// knownPullRequest is what the store had before the sweep.
type knownPullRequest struct {
	number                      int
	head, seenHead, seenVersion string
	pending                     bool
	settledDigest               string
	finishedAt                  int64
}

// hasSettled reports whether the last pass saw the pull request as it is. The bot's own comment moves
// the time of its last update, so that time need only be within the pass.
func (k *knownPullRequest) hasSettled(pull OpenPullRequest) bool {
	sameState := k.settledDigest != "" && k.settledDigest == pull.Digest && k.head == pull.Head
	return sameState && !k.pending && pull.Version != "" && millis(pull.UpdatedAt) <= k.finishedAt
}

func (k *knownPullRequest) columns() []any {
	return []any{&k.number, &k.head, &k.seenHead, &k.seenVersion, &k.pending, &k.settledDigest, &k.finishedAt}
}

func (l *Lease) reconcilePullRequests(ctx context.Context, tx *transaction, snapshot Snapshot) error {
	rows, err := collect(ctx, tx, (*knownPullRequest).columns, `
		SELECT number, head, seen_head, seen_version, wanted > done, coalesce(settled_digest, ''), finished_at
		FROM subjects WHERE installation = $1 AND repository = $2 AND `+isOpen, l.Installation, l.Repository)
	if err != nil {
		return err
	}
	known := make(map[int]knownPullRequest, len(rows))
	for _, row := range rows {
		// The side branch can come and go between two sweeps. Without it, a marked digest matches none.
		if snapshot.Marks.SideBranchTip != "" {
			row.settledDigest = strings.TrimSuffix(row.settledDigest, sideMark)
		}
		known[row.number] = row
	}
	for _, pull := range snapshot.PullRequests {
		if err := l.reconcilePullRequest(ctx, tx, pull, known[pull.Number]); err != nil {
			return err
		}
		delete(known, pull.Number)
	}
	for _, closed := range known {
		if !closed.pending {
			if err := tx.want(ctx, l.PullRequest(closed.number), cause{priority: background}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *Lease) reconcilePullRequest(
	ctx context.Context, tx *transaction, pull OpenPullRequest, known knownPullRequest,
) error {
	if pull.Version != "" && pull.Version == known.seenVersion && (known.pending || pull.Head == known.head) {
		return nil
	}
	lastHead := cmp.Or(known.seenHead, known.head)
	pushed := lastHead != "" && lastHead != pull.Head
	why := cause{priority: background}
	if pull.Head != known.head && !l.Repo.inherits(millis(pull.OpenedAt), pushed) {
		why.priority = prompt
	}
	subject := l.PullRequest(pull.Number)
	if !known.hasSettled(pull) {
		if err := tx.want(ctx, subject, why); err != nil {
			return err
		}
	}
	_, err := tx.ExecContext(ctx, `
		UPDATE subjects SET seen_head = $5, seen_version = $6, ref = $7, opened_at = $8, pushed = pushed OR $9
		WHERE `+isSubject,
		subject.with(pull.Head, pull.Version, pull.Base, millis(pull.OpenedAt), pushed)...)
	return err
}

func (l *Lease) reconcileCommands(ctx context.Context, tx *transaction, snapshot Snapshot) error {
	for number, commands := range snapshot.Commands {
		for _, command := range commands {
			if command.Written.Before(l.Repo.ServedSince) {
				continue
			}
			isNew, err := tx.addCommand(ctx, l.PullRequest(number), command)
			if err == nil && isNew {
				err = tx.want(ctx, l.PullRequest(number), cause{priority: prompt})
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *Lease) reconcileMergeGroups(ctx context.Context, tx *transaction, snapshot Snapshot) error {
	known, err := collect(ctx, tx, single[string],
		`SELECT merge_group FROM subjects WHERE installation = $1 AND repository = $2 AND merge_group <> ''`,
		l.Installation, l.Repository)
	if err != nil {
		return err
	}
	for _, group := range snapshot.MergeGroups {
		if at := slices.Index(known, group.Head); at >= 0 {
			known = slices.Delete(known, at, at+1)
		} else if err := tx.wantMergeGroup(ctx, l.Repository, group, ""); err != nil {
			return err
		}
	}
	// The rest have left the queue. One that keeps failing is given up; the others await retention.
	for _, head := range known {
		gone := Subject{Installation: l.Installation, Repository: l.Repository, MergeGroup: head}
		if _, err := tx.ExecContext(ctx, `DELETE FROM subjects WHERE `+isSubject+` AND job = 0 AND failures > $5`,
			gone.with(RetriedBySweep)...); err != nil {
			return err
		}
	}
	return nil
}

func (l *Lease) reconcileBranches(ctx context.Context, tx *transaction, snapshot Snapshot) error {
	marks, before := snapshot.Marks, l.Repo.Marks
	if marks.ConfigVersion != before.ConfigVersion {
		if err := tx.wantWhere(ctx, l.Repository, cause{priority: background},
			isOpen+` AND settled_config IS DISTINCT FROM $6`, marks.ConfigVersion); err != nil {
			return err
		}
	}
	for _, number := range snapshot.PlansChanged {
		why := cause{priority: prompt, delivery: l.Delivery}
		if err := tx.wantWhere(ctx, l.Repository, why, isOpen+` AND number = $6`, number); err != nil {
			return err
		}
	}
	// If the repository was backdated meanwhile, its comments must be read from the new start.
	_, err := tx.ExecContext(ctx, `
		UPDATE repositories SET config_version = $3, side_tip = $4, default_tip = $7,
			comments_read = CASE WHEN served_since = $5 THEN $6 ELSE comments_read END
		WHERE installation = $1 AND repository = $2`,
		l.Installation, l.Repository, marks.ConfigVersion, marks.SideBranchTip,
		millis(l.Repo.ServedSince), millis(marks.CommentsRead), marks.DefaultBranchTip)
	return err
}
