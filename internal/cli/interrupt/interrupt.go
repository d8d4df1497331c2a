// Package interrupt turns the signals that end a command into a request for a clean stop.
package interrupt

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// Context ends on Ctrl-C, on SIGTERM or when the terminal closes. After that, either of the first two
// ends the process at once. A hang-up never does, since a closing terminal may send several.
func Context() (context.Context, context.CancelFunc) {
	ctx, release := context.Background(), func() {}
	if !signal.Ignored(syscall.SIGHUP) { // It is ignored under nohup.
		ctx, release = signal.NotifyContext(ctx, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, func() {
		stop()
		release()
	}
}
