package llm

import (
	"context"
	"time"
)

// RecordWaits makes a session note how long it would wait, and go on at once.
func (s *Session) RecordWaits(waits *[]time.Duration) {
	s.sleep = func(_ context.Context, wait time.Duration) error {
		*waits = append(*waits, wait)
		return nil
	}
}
