// Package parallel runs work on other goroutines and carries their panics back to the one that waits.
// A panic on a bare goroutine ends the process, where a service should only fail one pull request.
package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Group is a set of goroutines. The zero value is ready.
type Group struct {
	running  sync.WaitGroup
	failure  atomic.Pointer[error]
	panicked atomic.Pointer[carried]
}

// carried is a panic with the stack on which it began, which the waiter's own stack does not show.
type carried struct {
	cause any
	stack []byte
}

func (c *carried) Error() string { return fmt.Sprintf("%v\n\n%s", c.cause, c.stack) }

// Go starts work on a new goroutine.
func (g *Group) Go(work func() error) {
	g.running.Go(func() {
		defer g.catch()
		if err := work(); err != nil {
			g.failure.CompareAndSwap(nil, &err)
		}
	})
}

func (g *Group) catch() {
	switch cause := recover().(type) {
	case nil:
	case *carried:
		g.panicked.CompareAndSwap(nil, cause)
	default:
		g.panicked.CompareAndSwap(nil, &carried{cause, debug.Stack()})
	}
}

// Wait waits for all the work and returns its first error. If any of it panicked, Wait panics.
func (g *Group) Wait() error {
	g.running.Wait()
	if cause := g.panicked.Load(); cause != nil {
		panic(cause)
	}
	if err := g.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Each calls work for each index below n, on every processor, and waits. If work panics, Each panics.
func Each(n int, work func(i int)) {
	if n == 1 {
		work(0)
		return
	}
	var next atomic.Int64
	var workers Group
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() error {
			for {
				i := int(next.Add(1)) - 1
				if i >= n {
					return nil
				}
				work(i)
			}
		})
	}
	_ = workers.Wait() // the workers return no error
}

// Do runs the steps side by side and waits. If a step panics, Do panics.
func Do(steps ...func()) {
	var group Group
	for _, step := range steps {
		group.Go(func() error {
			step()
			return nil
		})
	}
	_ = group.Wait() // the steps return no error
}

// Try runs work on this goroutine and returns its error, or its panic as an error with the stack.
func Try(work func() error) error {
	var group Group
	err := func() error {
		defer group.catch()
		return work()
	}()
	if cause := group.panicked.Load(); cause != nil {
		return fmt.Errorf("panic: %w", cause)
	}
	return err
}
