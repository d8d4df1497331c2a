package store

import (
	"context"
	"math"
	"time"
)

// A repository is swept at least quietRatio times in a span as long as it has been quiet, and at
// least once in longestSweepPeriod.
const (
	quietRatio         = 4
	longestSweepPeriod = 3 * time.Hour
)

// sweepSchedule says when a repository is swept. An ETag ends with its token, within the hour, so
// sweeping every repository every time would spend the rate limit on those where nothing happens.
type sweepSchedule struct {
	repository        int64
	listing           string
	activeAt, sweptAt int64
	owesATry          bool
}

func (s *sweepSchedule) columns() []any {
	return []any{&s.repository, &s.listing, &s.activeAt, &s.sweptAt, &s.owesATry}
}

// isDue reports whether the repository's turn has come, where sweeps are an interval apart.
func (s *sweepSchedule) isDue(now int64, interval time.Duration) bool {
	longest := min((now-s.activeAt)/quietRatio, longestSweepPeriod.Milliseconds())
	period := interval.Milliseconds()
	if s.sweptAt == 0 || s.owesATry || period == 0 || 2*period > longest {
		return true
	}
	for 2*period <= longest {
		period *= 2
	}
	// Each repository has its own moment in the period, so those swept together do not return together.
	_, phase := math.Modf(float64(s.repository) * math.Phi)
	offset := int64(phase * float64(period))
	return (now+offset)/period != (s.sweptAt+offset)/period
}

// wantDueSweeps asks for a sweep of the listed repositories whose turn has come, or whose listing has changed.
func (tx *transaction) wantDueSweeps(ctx context.Context, listed []Repository) error {
	rows, err := collect(ctx, tx, (*sweepSchedule).columns, `
		SELECT repository, listing, active_at, swept_at,
			repository IN (SELECT repository FROM subjects WHERE installation = $1 AND `+isOwedATry+`)
		FROM repositories WHERE installation = $1`, tx.installation)
	if err != nil {
		return err
	}
	schedules := make(map[int64]sweepSchedule, len(rows))
	for _, row := range rows {
		schedules[row.repository] = row
	}
	for _, r := range listed {
		schedule := schedules[r.ID]
		if schedule.listing != r.Listing {
			schedule.sweptAt = 0
			if _, err := tx.ExecContext(ctx,
				`UPDATE repositories SET listing = $3, swept_at = 0 WHERE installation = $1 AND repository = $2`,
				tx.installation, r.ID, r.Listing); err != nil {
				return err
			}
		}
		if r.Archived || !schedule.isDue(tx.now, tx.store.options.SweepInterval) {
			continue
		}
		sweep := Subject{Installation: tx.installation, Repository: r.ID}
		if err := tx.want(ctx, sweep, cause{priority: background}); err != nil {
			return err
		}
	}
	return nil
}

// wantFullSweep asks for a sweep of all the installation's repositories, however quiet.
func (tx *transaction) wantFullSweep(ctx context.Context) error {
	_, err := tx.ExecContext(ctx, `UPDATE repositories SET swept_at = 0 WHERE installation = $1`, tx.installation)
	if err != nil {
		return err
	}
	return tx.want(ctx, Subject{Installation: tx.installation}, cause{priority: prompt})
}

func (l *Lease) noteSweep(ctx context.Context, tx *transaction, snapshot Snapshot) error {
	_, err := tx.ExecContext(ctx, `
		UPDATE repositories SET swept_at = $3, active_at = CASE WHEN active_at < $4 THEN $4 ELSE active_at END
		WHERE installation = $1 AND repository = $2`,
		l.Installation, l.Repository, tx.now, millis(snapshot.ActiveAt))
	return err
}
