// Package app brings a pull request from what is true on GitHub now to what should be true:
// its plan, its comment and its check run. Events are only hints to call Reconcile, which
// may be repeated, or cut short at any step, without harm.
//
// The entry points take types from this module's internal packages: they are for its server.
package app

import (
	"context"
	"time"

	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/service/actions"
)

// Job is one look at one pull request, under a lease.
type Job struct {
	Number int
	GitHub *github.Repo
	Fetch  Fetch
	Store  Store
	// Model returns a cached and metered model. Where it is nil or returns nil, rules draft.
	Model func(Allowance) *llm.Model
	// Record is what the last pass saved. It is empty at the first.
	Record []byte
	// Commands are those not yet saved as done, oldest first.
	Commands []Command
	// Actions runs tests in the repository's own Actions. Where it is nil, none are run.
	Actions *actions.Client
	// OnTest hears what came of each test that was run. It may be nil.
	OnTest func(proof.Report)
	// Lineage may be nil. A merge then wakes no other pull request.
	Lineage Lineage
	// Backlog is set for a pull request that is older than the installation or the
	// database, until a push to it is delivered.
	Backlog bool
	// Quiet is how long a run of pushes must pause before the plan is drafted again.
	Quiet time.Duration
	// Now is the clock. It defaults to time.Now.
	Now func() time.Time
}

// Fetch brings refs, given by full name, and one commit into a local repository. The tips leave
// out refs that do not exist. The repository may be used until release is called, and a pass may
// fetch again before it does so.
type Fetch func(
	ctx context.Context, refs []string, commit string,
) (repo *git.Repo, tips map[string]string, release func(), err error)

// Store keeps one pull request's record.
type Store interface {
	// Save stores the record, files it under head (empty once closed) and marks commands
	// as done, all or nothing. It fails if the lease is lost.
	Save(ctx context.Context, head string, record []byte, doneKeys ...string) error
	// Held fails if the lease is lost, having asked for another pass.
	Held(ctx context.Context) error
	// Peers returns the records of the other pull requests filed under head, by number.
	Peers(ctx context.Context, head string) (map[int][]byte, error)
	// Wake asks for a pass over another pull request of the repository.
	Wake(ctx context.Context, number int) error
}

// Lineage finds the pull requests that have commits in common. Those that do also share a first
// commit: one whose parents are all in the base branch.
type Lineage interface {
	// FileUnder replaces the first commits that the pull request is filed under.
	FileUnder(ctx context.Context, commits []string) error
	// WakeFiledUnder asks for a pass over the repository's other pull requests that are filed under any of them.
	WakeFiledUnder(ctx context.Context, commits []string) error
}

// Command is a comment that may hold commands, or a button on the check put as such a comment.
type Command struct {
	Key string
	// CommentID is zero for a button.
	CommentID int64
	Author    string
	Body      string
	Written   time.Time
}

// Allowance says which caps a draft's spend counts against.
type Allowance struct {
	// Trusted is set where the author, or whoever asked for the draft, has write access.
	Trusted bool
	// PullRequestTokens and DailyTokens are the repository's own caps, or zero where it sets none.
	// They may only lower the operator's.
	PullRequestTokens, DailyTokens int
}

// Outcome is what a pass did. It is valid beside an error too.
type Outcome struct {
	// Conclusion is that of the check run which this pass completed, if it completed one.
	Conclusion string
	// Again asks for another pass after that long.
	Again time.Duration
	// Revisit asks the sweep for another pass: rules stood in for a model that was down.
	Revisit bool
	Drafted bool
	Usage   llm.Usage
	// Seen and ConfigID are the digest of the pull request and the id of the config that the pass went by.
	Seen, ConfigID string
	// OnSideBranch is set where the plan is kept there.
	OnSideBranch bool
}

// MergeGroup is a commit that a merge queue wants checked.
type MergeGroup struct {
	GitHub  *github.Repo
	HeadSHA string
	HeadRef string
	// Record returns a pull request's record, or nothing where there is none.
	Record func(ctx context.Context, number int) ([]byte, error)
	// Wake asks for a pass over a pull request.
	Wake func(ctx context.Context, number int) error
}
