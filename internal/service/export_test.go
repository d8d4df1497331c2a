package service

import "context"

// SweepOnSchedule does what the timer does once the sweep's interval has passed.
func (s *Service) SweepOnSchedule(ctx context.Context) error {
	return s.store.WantSweep(ctx, s.settings.SweepInterval)
}
