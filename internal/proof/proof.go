// Package proof says what it means to run a test on a change and on its base, and what the results show.
// It runs nothing, so the service can link it.
package proof

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"
	"time"
)

// The bounds of a Request that leaves them out.
const (
	DefaultTimes   = 3
	DefaultTimeout = 5 * time.Minute
)

// Runner runs tests on the two commits of one change.
type Runner interface {
	// Run returns one result for each test, in the request's order. Whatever goes wrong with a test,
	// its build or its toolchain is in the result. An error means that the runner itself could not go on.
	Run(ctx context.Context, request Request) ([]Result, error)
}

// Side is one of a change's two commits.
type Side string

// The sides.
const (
	Head Side = "head"
	Base Side = "base"
)

// Test names one test case.
type Test struct {
	Path string `json:"path"`
	// Name is that of the test's function, or its title. An empty name stands for all the tests of the file.
	Name string `json:"name,omitempty"`
	// Owner is the class or suite around the test. It may be left out where the name is enough.
	Owner string `json:"owner,omitempty"`
}

func (t Test) String() string {
	switch {
	case t.Name == "":
		return t.Path
	case t.Owner == "":
		return t.Path + " " + t.Name
	}
	return t.Path + " " + t.Owner + "." + t.Name
}

// File is laid over a commit, in place of any file at its path.
type File struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// IsTreePath reports whether a file may be laid at a path: one inside the repository, and outside any .git folder.
func IsTreePath(path string) bool {
	path = strings.ToValidUTF8(path, "_") // Git allows names that io/fs does not.
	inGit := slices.Contains(strings.Split(strings.ToLower(path), "/"), ".git")
	return fs.ValidPath(path) && path != "." && !inGit && !strings.Contains(path, "\x00")
}

// Request asks for tests to be run. Nothing that it lays over a commit is there for the next request.
type Request struct {
	Tests []Test `json:"tests"`
	// Files are laid over both sides.
	Files []File `json:"files,omitempty"`
	// Fix is laid over the change only, and BaseFiles over the base only, both after Files.
	Fix       []File `json:"fix,omitempty"`
	BaseFiles []File `json:"base_files,omitempty"`
	// Only keeps the request to one side. Empty means both.
	Only Side `json:"only,omitempty"`
	// Race asks for the race detector, where the tool has one.
	Race bool `json:"race,omitempty"`
	// Times is how often each test runs on each side, and Timeout bounds one run of one test.
	Times   int           `json:"times,omitempty"`
	Timeout time.Duration `json:"timeout,omitempty"`
}

// WithDefaults fills in the bounds that the request leaves out.
func (r Request) WithDefaults() Request {
	r.Times, r.Timeout = cmp.Or(r.Times, DefaultTimes), cmp.Or(r.Timeout, DefaultTimeout)
	return r
}

// Sides lists the sides to run on, the change first.
func (r Request) Sides() []Side {
	if r.Only != "" {
		return []Side{r.Only}
	}
	return []Side{Head, Base}
}

// Overlay returns the files to lay over a side, by path.
func (r Request) Overlay(side Side) map[string]string {
	own := r.Fix
	if side == Base {
		own = r.BaseFiles
	}
	overlay := map[string]string{}
	for _, files := range [][]File{r.Files, own} {
		for _, file := range files {
			overlay[file.Path] = file.Content
		}
	}
	return overlay
}
