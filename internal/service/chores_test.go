package service

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"
)

func TestAChoreThatPanicsIsLoggedAndRunsAgain(t *testing.T) {
	var log strings.Builder
	s := &Service{log: slog.New(slog.NewTextHandler(&log, nil))}
	ctx, stop := context.WithCancel(t.Context())
	runs := 0
	s.every(ctx, time.Millisecond, "tidy", func(context.Context) error {
		runs++
		if runs == 1 {
			panic("a fault in the chore")
		}
		stop()
		return nil
	})
	s.chores.Wait()
	if runs < 2 || !strings.Contains(log.String(), "a fault in the chore") {
		t.Errorf("the chore ran %d times, and the log is %q", runs, log.String())
	}
}
