package store

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
)

// passJob carries a subject through River.
type passJob struct{ Subject }

func (passJob) Kind() string { return "pass" }

const (
	// jobLifetime is how long River keeps a finished job, which nothing reads.
	jobLifetime = time.Minute
	// Merge groups have workers of their own, as their passes are short and their queue is waiting.
	mergeGroupQueue   = "merge_groups"
	mergeGroupWorkers = 2
)

func (s *Store) newQueue() (*river.Client[*sql.Tx], error) {
	config := &river.Config{
		Logger:      slog.New(troubleOnly{s.options.Log.Handler()}),
		MaxAttempts: 1,
		// Leases and the worker bound a pass. These two only let River forget a dead replica's jobs.
		JobTimeout:                  24 * time.Hour,
		RescueStuckJobsAfter:        25 * time.Hour,
		CompletedJobRetentionPeriod: jobLifetime,
		CancelledJobRetentionPeriod: jobLifetime,
		DiscardedJobRetentionPeriod: jobLifetime,

		Workers: river.NewWorkers(),
		Queues: map[string]river.QueueConfig{
			river.QueueDefault: {MaxWorkers: s.options.Workers},
			mergeGroupQueue:    {MaxWorkers: mergeGroupWorkers},
		},
		FetchCooldown:     min(10*time.Millisecond, s.options.Poll),
		FetchPollInterval: s.options.Poll,
	}
	river.AddWorker(config.Workers, river.WorkFunc(s.work))
	return river.NewClient(s.driver, config)
}

// troubleOnly drops River's routine lines, which come every few seconds and name no pass.
type troubleOnly struct{ slog.Handler }

func (h troubleOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

// isActive matches the subjects whose installation may be called upon at the time $1.
const isActive = `NOT EXISTS (
	SELECT 1 FROM installations i
	WHERE i.installation = subjects.installation AND (i.suspended OR i.paused_until > $1))`

// admit makes jobs for the installation's due subjects, up to its share. Each goes to the back
// of River's queue, so busy installations take turns. A subject that is aside and has no job
// awaits a turn at the model, and those have a share of their own.
func (tx *transaction) admit(ctx context.Context) error {
	var working, aside int
	err := tx.QueryRowContext(ctx, `
		SELECT count(*) FILTER (WHERE NOT aside), count(*) FILTER (WHERE aside)
		FROM subjects WHERE installation = $1 AND wanted > done AND job <> 0`, tx.installation).Scan(&working, &aside)
	if err != nil {
		return err
	}
	if free := tx.store.options.Share - working; free >= 0 {
		// A merge group may take one turn over the share, so that it never waits for other passes.
		if err := tx.enqueue(ctx, `NOT aside`, lowestAdmitted(free), max(free, 1)); err != nil {
			return err
		}
	}
	if free := tx.store.options.modelTurns() - aside; free > 0 {
		return tx.enqueue(ctx, `aside`, background, free)
	}
	return nil
}

// enqueue makes jobs for the first few due subjects that meet a condition.
func (tx *transaction) enqueue(ctx context.Context, condition string, lowest priority, most int) error {
	due, err := collect(ctx, tx, (*Subject).columns, `
		SELECT installation, repository, number, merge_group FROM subjects
		WHERE installation = $2 AND wanted > done AND job = 0 AND due_at <= $1 AND priority <= $3
			AND `+condition+` AND `+isActive+`
		ORDER BY priority, due_at LIMIT $4`, tx.now, tx.installation, int(lowest), most)
	if err != nil {
		return err
	}
	for _, subject := range due {
		inserted, err := tx.store.queue.InsertTx(ctx, tx.sqlTx, passJob{subject}, queuePlace(subject))
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `UPDATE subjects SET job = $5, expires_at = $6 WHERE `+isSubject,
			subject.with(inserted.Job.ID, tx.expiry())...); err != nil {
			return err
		}
	}
	return nil
}

func lowestAdmitted(freeTurns int) priority {
	if freeTurns == 0 {
		return urgent
	}
	return background
}

func queuePlace(subject Subject) *river.InsertOpts {
	if subject.MergeGroup != "" {
		return &river.InsertOpts{Queue: mergeGroupQueue}
	}
	return nil
}

func (tx *transaction) expiry() int64 { return tx.now + tx.store.options.Lease.Milliseconds() }

// Dispatch queues the subjects whose wait is over or whose lease has expired.
// Every replica calls it on a short interval.
func (s *Store) Dispatch(ctx context.Context) error {
	installations, err := collect(ctx, s.db, single[int64], `
		SELECT installation FROM subjects WHERE wanted > done AND `+isActive+`
		GROUP BY installation
		HAVING count(*) FILTER (WHERE job <> 0 AND expires_at <= $1) > 0
		    OR (count(*) FILTER (WHERE job = 0 AND due_at <= $1 AND NOT aside) > 0
		        AND count(*) FILTER (WHERE job <> 0 AND NOT aside) < $2)
		    OR (count(*) FILTER (WHERE job = 0 AND due_at <= $1 AND aside) > 0
		        AND count(*) FILTER (WHERE job <> 0 AND aside) < $3)`,
		s.now(), s.options.Share, s.options.modelTurns())
	for _, installation := range installations {
		err = errors.Join(err, s.write(ctx, installation, func(tx *transaction) error { return tx.expireLeases(ctx) }))
	}
	return err
}

// A subject that has failed suspectAfter times in a row waits for suspectWait when its lease expires.
const (
	suspectAfter = 10
	suspectWait  = 5 * time.Minute
)

func (tx *transaction) expireLeases(ctx context.Context) error {
	const isExpired = `installation = $1 AND wanted > done AND job <> 0 AND expires_at <= $2`
	// A job that is still waiting for a worker is late, not lost.
	if _, err := tx.ExecContext(ctx, `UPDATE subjects SET expires_at = $3 WHERE `+isExpired+`
		AND EXISTS (SELECT 1 FROM river_job WHERE river_job.id = subjects.job AND river_job.state = 'available')`,
		tx.installation, tx.now, tx.expiry()); err != nil {
		return err
	}
	// A pass that keeps taking its process down with it must leave the others time to work.
	_, err := tx.ExecContext(ctx, `
		UPDATE subjects SET job = 0, running = FALSE, aside = FALSE,
			failures = failures + CASE WHEN running THEN 1 ELSE 0 END,
			due_at = CASE WHEN running AND failures >= $3 THEN $4 ELSE due_at END
		WHERE `+isExpired, tx.installation, tx.now, suspectAfter, tx.now+suspectWait.Milliseconds())
	return err
}

// Backlog describes the work that is not done, across all replicas.
type Backlog struct {
	Running int
	// Due subjects wait for a worker or a turn.
	Due int
	// Waiting subjects wait for a time: a quiet moment, a retry, the end of a rate limit.
	Waiting int
	// Failing subjects are those, in any of these states, whose last passes all failed.
	Failing int
	// Stuck subjects are both failing and waiting.
	Stuck int
	// Age is how long the oldest due subject has been due.
	Age time.Duration
}

// failingAfter is how many failures in a row count as more than a brief fault.
const failingAfter = 3

// Backlog counts the work that is not done. It leaves suspended installations out.
func (s *Store) Backlog(ctx context.Context) (Backlog, error) {
	var (
		b      Backlog
		oldest int64
		now    = s.now()
	)
	err := s.db.QueryRowContext(ctx, `
		SELECT count(*) FILTER (WHERE running),
		       count(*) FILTER (WHERE NOT running AND ready_at <= $1),
		       count(*) FILTER (WHERE NOT running AND ready_at > $1),
		       count(*) FILTER (WHERE failures >= $2),
		       count(*) FILTER (WHERE failures >= $2 AND NOT running AND due_at > $1),
		       coalesce(min(ready_at) FILTER (WHERE NOT running AND ready_at <= $1), $1)
		FROM (SELECT running, failures, due_at,
		             CASE WHEN paused_until > due_at THEN paused_until ELSE due_at END AS ready_at
		      FROM subjects LEFT JOIN installations USING (installation)
		      WHERE wanted > done AND NOT coalesce(suspended, FALSE)) AS pending`, now, failingAfter).
		Scan(&b.Running, &b.Due, &b.Waiting, &b.Failing, &b.Stuck, &oldest)
	b.Age = time.Duration(now-oldest) * time.Millisecond
	return b, err
}
