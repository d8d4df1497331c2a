package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"
)

// supervise runs cmd until it ends, runs out of time or is cancelled, and then ends all that it started.
// Outside a sandbox, a process can leave its group, so those are marked in their environment and looked for.
func supervise(ctx context.Context, cmd *exec.Cmd, timeout time.Duration, markStrays bool) (Exit, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return Exit{}, err
	}
	defer reader.Close()
	mark := "TESTPLAN_STEP=" + rand.Text()
	if markStrays {
		cmd.Env = append(cmd.Env, mark)
	}
	cmd.Stdout, cmd.Stderr = writer, writer
	start := time.Now()
	if err := errors.Join(startGroup(cmd), writer.Close()); err != nil {
		return Exit{}, err
	}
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
	if markStrays {
		killMarked(mark)
	}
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
