package cst

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"
)

const (
	childArgument = "--testplan-parser-child"
	maxRecords    = 1 << 23
	// maxTimeouts keeps a change made of files that hang the parser from holding a worker for hours.
	maxTimeouts = 3
)

// Why a file has no tree.
var (
	ErrCrashed    = errors.New("the parser crashed")
	ErrTimedOut   = errors.New("the parser ran out of time")
	ErrTooComplex = errors.New("the code is nested too deeply or is too large to parse")
)

// deadlineFor allows about twenty times what a file of that size takes.
func deadlineFor(size int) time.Duration {
	return 10*time.Second + time.Duration(size)*(8*time.Second)/(1<<20)
}

// Pool runs parsers as they are needed and keeps them for the next file. It starts one for each
// call in progress. The zero value is ready, and is safe for concurrent use.
type Pool struct {
	// command and deadline are replaced by tests.
	command  func() (*exec.Cmd, error)
	deadline func(size int) time.Duration

	mu       sync.Mutex
	idle     []*child
	closed   bool
	timeouts int
	words    [grammarCount]*vocabulary
}

// Parse returns the root of source's tree. A child that crashes or hangs is ended, and costs only this file.
func (p *Pool) Parse(ctx context.Context, grammar Grammar, source string) (Node, error) {
	worker, words, err := p.take(grammar)
	if err != nil {
		return Node{}, err
	}
	deadline := deadlineFor
	if p.deadline != nil {
		deadline = p.deadline
	}
	ctx, cancel := context.WithTimeoutCause(ctx, deadline(len(source)), ErrTimedOut)
	defer cancel()
	spare := context.AfterFunc(ctx, worker.kill)
	data, err := worker.ask(grammar, source)
	if !spare() {
		err = context.Cause(ctx)
	}
	var root Node
	if err == nil {
		root, err = decode(data, source, words)
	}
	p.release(worker, err)
	return root, err
}

// Close ends the children.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, worker := range p.idle {
		worker.end()
	}
	p.idle, p.closed = nil, true
}

func (p *Pool) take(grammar Grammar) (*child, *vocabulary, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timeouts >= maxTimeouts {
		return nil, nil, fmt.Errorf("%w on %d other files", ErrTimedOut, p.timeouts)
	}
	if p.words[grammar] == nil {
		p.words[grammar] = loadVocabulary(grammar)
	}
	if last := len(p.idle) - 1; last >= 0 {
		worker := p.idle[last]
		p.idle = p.idle[:last]
		return worker, p.words[grammar], nil
	}
	command := ownCommand
	if p.command != nil {
		command = p.command
	}
	worker, err := startChild(command)
	if err != nil {
		return nil, nil, fmt.Errorf("starting the parser: %w", err)
	}
	return worker, p.words[grammar], nil
}

func (p *Pool) release(worker *child, outcome error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if errors.Is(outcome, ErrTimedOut) {
		p.timeouts++
	}
	if outcome != nil || p.closed {
		worker.end()
		return
	}
	p.idle = append(p.idle, worker)
}

// ownCommand runs this program again.
func ownCommand() (*exec.Cmd, error) {
	if runtime.GOOS == "linux" {
		// This is still the running program after an upgrade has replaced its file.
		return exec.Command("/proc/self/exe", childArgument), nil
	}
	program, err := os.Executable()
	return exec.Command(program, childArgument), err
}

type child struct {
	cmd      *exec.Cmd
	requests io.Writer
	replies  io.Reader
}

func startChild(command func() (*exec.Cmd, error)) (*child, error) {
	cmd, err := command()
	if err != nil {
		return nil, err
	}
	// Nothing of the parent's environment is passed on, since that holds the keys.
	cmd.Env = []string{"GOMAXPROCS=1", "GOTRACEBACK=none"}
	worker := &child{cmd: cmd}
	worker.requests, err = cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	worker.replies, err = cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return worker, cmd.Start()
}

// ask sends the grammar, a length and the source, and gets a count and that many records.
func (c *child) ask(grammar Grammar, source string) ([]byte, error) {
	request := binary.NativeEndian.AppendUint32([]byte{byte(grammar)}, uint32(len(source)))
	if _, err := c.requests.Write(append(request, source...)); err != nil {
		return nil, ErrCrashed
	}
	var count uint32
	if err := binary.Read(c.replies, binary.NativeEndian, &count); err != nil || count > maxRecords {
		return nil, ErrCrashed
	}
	data := make([]byte, int(count)*recordSize)
	if _, err := io.ReadFull(c.replies, data); err != nil {
		return nil, ErrCrashed
	}
	return data, nil
}

func (c *child) kill() { _ = c.cmd.Process.Kill() } // it may have ended already

func (c *child) end() {
	c.kill()
	_ = c.cmd.Wait() // it reports the kill
}
