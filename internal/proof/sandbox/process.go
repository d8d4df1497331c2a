package sandbox

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"
)

// supervise runs cmd until it ends, runs out of time or is cancelled, and then ends all that it started.
// Outside a sandbox that takes a sweeper, which is nil otherwise.
func supervise(ctx context.Context, cmd *exec.Cmd, timeout time.Duration, strays *sweeper) (Exit, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return Exit{}, err
	}
	defer reader.Close()
	cmd.Stdout, cmd.Stderr = writer, writer
	start := time.Now()
	if err := errors.Join(startGroup(cmd), writer.Close()); err != nil {
		return Exit{}, err
	}
	strays.follow(cmd.Process)
	var output ends
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(&output, reader) // it ends at the deadline below, if a stray holds the pipe
	}()

	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	stop := context.AfterFunc(limited, func() { killGroup(cmd.Process) })
	_ = cmd.Wait() // ProcessState says how it ended
	exit := Exit{Code: exitCode(cmd.ProcessState), TimedOut: !stop(), Took: time.Since(start)}
	killGroup(cmd.Process)
	strays.sweep()
	_ = reader.SetReadDeadline(time.Now().Add(2 * time.Second))
	<-drained
	exit.Output = output.bytes()
	return exit, ctx.Err()
}

// endSize is how much is kept of each end of a command's output.
const endSize = 64 << 10

// ends keeps the start and the end of what is written to it.
type ends struct {
	start, end []byte
	cut        bool
}

func (e *ends) Write(data []byte) (int, error) {
	room := min(len(data), endSize-len(e.start))
	e.start, e.end = append(e.start, data[:room]...), append(e.end, data[room:]...)
	if len(e.end) > 2*endSize {
		e.end, e.cut = append(e.end[:0], e.end[len(e.end)-endSize:]...), true
	}
	return len(data), nil
}

func (e *ends) bytes() []byte {
	if e.cut {
		return slices.Concat(e.start, []byte("\n[…]\n"), e.end)
	}
	return slices.Concat(e.start, e.end)
}
