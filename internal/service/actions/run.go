// Package actions runs tests in a repository's own GitHub Actions, so that the service runs no code.
//
// Prepare turns a request into a Run, which the caller stores. Client.Advance takes it one step on
// each time that it is called, and holds nothing between calls.
package actions

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/tool"
	"github.com/testplan/testplan/internal/service/names"
)

// Run is one run of the workflow, from before it is dispatched. It is stored as JSON.
type Run struct {
	Nonce string `json:"nonce"`
	// Head and Base are the commits that are tested.
	Head  string `json:"head"`
	Base  string `json:"base"`
	Times int    `json:"times"`
	Tests []Test `json:"tests"`
	// Work is the workflow's input of that name. It is dropped once GitHub is known to have it.
	Work string `json:"work,omitempty"`

	// Sends counts the dispatches that may have reached GitHub, and SentAt is the time of the last.
	Sends  int       `json:"sends,omitempty"`
	SentAt time.Time `json:"sent_at,omitzero"`
	// Checked is the commit at which the workflow's file was found safe.
	Checked string `json:"checked,omitempty"`
	// ID and URL are set once GitHub has given them.
	ID  int64  `json:"id,omitempty"`
	URL string `json:"url,omitempty"`
}

// Test is one test of a Run. Each side that was asked for has a recipe or a refusal.
type Test struct {
	proof.Test
	// Recipes are kept, without their scripts, for reading the reports.
	Recipes  map[proof.Side]tool.Recipe `json:"recipes,omitempty"`
	Refusals map[proof.Side]proof.Run   `json:"refusals,omitempty"`
}

// Commit is one side of a change. A source.Tree will do for its files.
type Commit struct {
	ID    string
	Files tool.Files
}

// Change is a pull request's head and its merge base.
type Change struct {
	Number     int
	Head, Base Commit
}

// NoResult says, in a plain sentence for the pull request's check, why a run could not be made or
// showed nothing. Trying the same run again will not help. Any other error may pass.
type NoResult struct {
	Reason string
	// Lasting is set where a new run would fare no better, and the repository can do nothing about it.
	Lasting bool
}

func (n *NoResult) Error() string { return n.Reason }

func noResult(format string, args ...any) error {
	return &NoResult{Reason: fmt.Sprintf(format, args...)}
}

func isNoResult(err error) bool {
	_, ok := errors.AsType[*NoResult](err)
	return ok
}

var commitID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// Prepare works out what the workflow must run for a request. It makes no call to GitHub.
func Prepare(change Change, request proof.Request, with proof.Settings) (*Run, error) {
	if !commitID.MatchString(change.Head.ID) || !commitID.MatchString(change.Base.ID) {
		return nil, fmt.Errorf("%q and %q are not both full commit ids", change.Head.ID, change.Base.ID)
	}
	request = request.WithDefaults()
	run := &Run{Nonce: names.NewNonce(change.Number), Head: change.Head.ID, Base: change.Base.ID, Times: request.Times}
	for _, test := range request.Tests {
		run.Tests = append(run.Tests, Test{
			Test: test, Recipes: map[proof.Side]tool.Recipe{}, Refusals: map[proof.Side]proof.Run{},
		})
	}
	files := map[proof.Side]tool.Files{proof.Head: change.Head.Files, proof.Base: change.Base.Files}
	work := newBundle()
	for _, side := range request.Sides() {
		if err := work.lay(side, request.Overlay(side), files[side]); err != nil {
			return nil, err
		}
		for i, test := range run.Tests {
			recipe, err := tool.For(files[side], side, test.Test, request, with)
			if err != nil {
				test.Refusals[side] = tool.Refusal(err)
				continue
			}
			work.addTest(side, i, recipe, request.Times)
			recipe.Scripts = nil
			test.Recipes[side] = recipe
		}
	}
	var err error
	run.Work, err = work.encode()
	if err != nil {
		return nil, err
	}
	return run, nil
}

// sides lists those on which there is anything to run.
func (r *Run) sides() (sides []proof.Side) {
	for _, side := range []proof.Side{proof.Head, proof.Base} {
		runsThere := func(test Test) bool {
			_, ok := test.Recipes[side]
			return ok
		}
		if slices.ContainsFunc(r.Tests, runsThere) {
			sides = append(sides, side)
		}
	}
	return sides
}

func (r *Run) commit(side proof.Side) string {
	if side == proof.Base {
		return r.Base
	}
	return r.Head
}

// inputNames are the workflow's inputs.
var inputNames = []string{"base", "head", "nonce", "sides", "work"}

func (r *Run) inputs() (map[string]string, error) {
	sides, err := json.Marshal(r.sides())
	return map[string]string{
		"base": r.Base, "head": r.Head, "nonce": r.Nonce, "sides": string(sides), "work": r.Work,
	}, err
}
