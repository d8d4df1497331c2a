package source

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/git"
)

const (
	defaultMaxHits = 200
	maxHitText     = 400
)

// Search asks for lines of text, in files of any kind.
type Search struct {
	// Patterns are fixed strings, or extended regular expressions with Regexp. Any one may match.
	Patterns                  []string
	Regexp, IgnoreCase, Words bool
	// Under keeps the search to these files and folders.
	Under []string
	// Keep, where set, says which files count.
	Keep func(path string) bool
	// MaxHits bounds the result; zero means 200. MaxPerFile bounds each file's share; zero means no bound.
	MaxHits, MaxPerFile int
}

// Hit is a line that a Search found. Text is cut at 400 bytes.
type Hit struct {
	Path string
	Line int
	Text string
}

// Search runs one `git grep` over the commit, which costs as much as reading every file that Under allows.
// For identifiers in code, Mentions is much cheaper.
func (t *Tree) Search(ctx context.Context, search Search) ([]Hit, error) {
	var hits []Hit
	err := t.grep(ctx, search, nil, func(hit Hit) bool {
		if search.Keep == nil || search.Keep(hit.Path) {
			hits = append(hits, hit)
		}
		return len(hits) < cmp.Or(search.MaxHits, defaultMaxHits)
	})
	return hits, err
}

func (s Search) arguments(commit string, extra []string) []string {
	args := []string{"grep", "-z", "--line-number", "--no-column", "--text", "--no-textconv", "--fixed-strings"}
	args = append(args, extra...)
	options := map[string]bool{"--extended-regexp": s.Regexp, "--ignore-case": s.IgnoreCase, "--word-regexp": s.Words}
	for option, on := range options {
		if on {
			args = append(args, option)
		}
	}
	if s.MaxPerFile > 0 {
		args = append(args, "--max-count="+strconv.Itoa(s.MaxPerFile))
	}
	return append(append(args, "-f", "-", commit, "--"), s.Under...)
}

// grep streams hits to found until it returns false.
func (t *Tree) grep(ctx context.Context, search Search, extra []string, found func(Hit) bool) error {
	if len(search.Patterns) == 0 {
		return nil
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	var stderr bytes.Buffer
	cmd := t.repo.Command(running, search.arguments(t.commit, extra)...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(search.Patterns, "\n")), &stderr
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("running git: %w", err)
	}
	finished := t.readHits(out, found)
	if !finished {
		stop()
	}
	var exit *exec.ExitError
	// Status 1 means that nothing matched.
	if err := cmd.Wait(); running.Err() == nil && errors.As(err, &exit) && exit.ExitCode() != 1 {
		return &git.Error{ExitCode: exit.ExitCode(), Stderr: stderr.String()}
	}
	return ctx.Err()
}

func (t *Tree) readHits(out io.Reader, found func(Hit) bool) (finished bool) {
	records := bufio.NewReaderSize(out, 64<<10)
	for {
		path, _ := records.ReadString(0)
		number, _ := records.ReadString(0)
		text, err := records.ReadString('\n')
		if err != nil {
			return true
		}
		if strings.Contains(text, "\x00") {
			continue // a binary file
		}
		line, _ := strconv.Atoi(strings.TrimSuffix(number, "\x00"))
		path = strings.TrimPrefix(strings.TrimSuffix(path, "\x00"), t.commit+":")
		text = strings.TrimRight(text[:min(len(text), maxHitText)], "\r\n")
		if !found(Hit{Path: path, Line: line, Text: strings.Clone(text)}) {
			return false
		}
	}
}
