// Package record is what the bot remembers of a pull request, and how commands and commits change
// that. It reads and writes nothing. Its JSON is stored, so no key may change its meaning.
package record

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/testplan/testplan/internal/digest"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/service/actions"
)

// version is the format that is written. It goes up when an older testplan would misread a record.
const version = 2

// Record is what the bot remembers of a pull request, stored as JSON. An intention is saved
// before its effect, and GitHub is then asked whether the effect took place.
type Record struct {
	Version int    `json:"version"`
	Head    string `json:"head,omitempty"`
	// BacklogHead is the head that the pull request had when the bot found it already open. Such a
	// pull request gets a check and no draft. A push or a command clears the field.
	BacklogHead string `json:"dormant,omitempty"`
	// LastActivity is the time of the last push or draft. No unasked draft starts before DraftAfter.
	LastActivity time.Time `json:"busy,omitzero"`
	DraftAfter   time.Time `json:"calm,omitzero"`

	Plan Plan `json:"plan,omitzero"`
	// Asked is set for good by the first /testplan.
	Asked   bool     `json:"asked,omitempty"`
	Request Request  `json:"request,omitzero"`
	Notes   []string `json:"notes,omitempty"`
	// Recheck is set by a command, by a proof or by a model that is back, until a check has answered it.
	Recheck    bool        `json:"recheck,omitempty"`
	Scaffold   AskedCommit `json:"scaffold,omitzero"`
	TestCommit TestCommit  `json:"test_commit,omitzero"`
	Grants     gate.Grants `json:"grants,omitempty"`
	// Warnings are all that the bot has raised, the closed ones too.
	Warnings []gate.Warning `json:"warnings,omitempty"`
	Examined Examined       `json:"examined,omitzero"`
	Outbox   []Answer       `json:"outbox,omitempty"`

	ProofRequests []ProofRequest `json:"proof_requests,omitempty"`
	Proofs        []Proof        `json:"proofs,omitempty"`
	// UnwantedRuns are those of attempts that were stopped, until they have been cancelled.
	UnwantedRuns []actions.Run `json:"unwanted_runs,omitempty"`

	// AnswersToStrangers counts the answers given to people other than the author who have no write access.
	AnswersToStrangers int `json:"answered,omitempty"`

	// Former is set for a record that began in format 1.
	Former FormerFingerprint `json:"former,omitzero"`
	// FirstCommits are those that the pull request is filed under, to be found when another merges them.
	FirstCommits []string `json:"first_commits,omitempty"`

	Verdict Verdict `json:"verdict,omitzero"`
	// ShownChecks lists the completed checks that a grant can bind to, oldest first.
	ShownChecks []ShownCheck `json:"shown,omitempty"`
	// OpenRuns lists the commits that may have an unfinished check run.
	OpenRuns []string `json:"open,omitempty"`
	// FormerHeads lists commits whose other pull requests have yet to hear that this one has moved on.
	FormerHeads []string `json:"left,omitempty"`
	// CommentDigest is that of the comment which should be there. Commented is set once one may be.
	CommentDigest string `json:"comment,omitempty"`
	Commented     bool   `json:"commented,omitempty"`
}

// Request is a draft that someone asked for, until it is delivered.
type Request struct {
	Stage Stage `json:"stage"`
	// Fresh is set by /testplan, and not by a note.
	Fresh    bool `json:"fresh,omitempty"`
	ByWriter bool `json:"by_writer,omitempty"`
}

// Stage is how far a request has got.
type Stage string

// The stages, in order.
const (
	Unasked Stage = ""
	Wanted  Stage = "wanted"
	Drafted Stage = "drafted"
)

// Verdict is this pull request's own result, whatever others on its commit make of the check.
type Verdict struct {
	Head       string          `json:"head"`
	Conclusion gate.Conclusion `json:"conclusion"`
	Title      string          `json:"title"`
	// Digest is that of the whole check, and starts the run's external id.
	Digest string `json:"digest"`
	// Conditions and GitDigest are what it rests on: from GitHub's API, and from git.
	Conditions Conditions `json:"terms"`
	GitDigest  string     `json:"sources,omitempty"`
	// Subject is what was judged.
	Subject ShownCheck `json:"subject"`
	// Posted is set once the check shows the verdict.
	Posted bool `json:"posted,omitempty"`
	// MergeBase tells the pull request's own commits from its base's, as git cannot once it is merged.
	MergeBase string `json:"merge_base,omitempty"`
}

// Conditions is all that bears on a verdict and can change while the commits stay as they are.
type Conditions struct {
	Base string `json:"base"`
	// Trunk is the branch that the pull request's stack merges into, if it is in one.
	Trunk string `json:"trunk,omitempty"`
	// ConfigID is the id of the config's blob.
	ConfigID string `json:"config,omitempty"`
	// Advisory is set where that config blocks no change to the Target.
	Advisory bool `json:"advisory,omitempty"`
	// Draft is set for a draft pull request.
	Draft bool `json:"draft,omitempty"`
	// Backlog is set while the record has a BacklogHead.
	Backlog bool `json:"dormant,omitempty"`
	// Labelled is set while the skip label is on, and LabelledBy only if that person has write access.
	Labelled   bool   `json:"labelled,omitempty"`
	LabelledBy string `json:"labeller,omitempty"`
	// LabellerGone is set where that person's account has been deleted, so that their access is unknown.
	LabellerGone bool `json:"labeller_gone,omitempty"`
}

// Target is the branch whose level applies.
func (c Conditions) Target() string { return cmp.Or(c.Trunk, c.Base) }

// ShownCheck is what a check showed, from when it was completed.
type ShownCheck struct {
	At        time.Time    `json:"at,omitzero"`
	Binding   gate.Binding `json:"binding"`
	Scenarios []string     `json:"scenarios,omitempty"`
	// Warnings holds, by the id of each, the digest of the code that it cited.
	Warnings map[string]string `json:"warnings,omitempty"`
	// Tests holds the digests of the tests that it told of.
	Tests []string `json:"tests,omitempty"`
	// Drafting is set for a check that was waiting for a draft. Only a waiver of the whole gate binds to it.
	Drafting bool `json:"drafting,omitempty"`
}

// Decode reads a stored record. No data is the record of a pull request that is new to the bot.
func Decode(data []byte) (Record, error) {
	rec := Record{Version: version}
	if len(data) == 0 {
		return rec, nil
	}
	// The version is judged first, since a field of another format may not decode.
	err := json.Unmarshal(data, &rec)
	switch {
	case rec.Version > version:
		return Record{}, fmt.Errorf(
			"the pull request's record has format %d, and this testplan reads up to format %d: upgrade testplan",
			rec.Version, version)
	case err != nil:
		return Record{}, fmt.Errorf("reading the pull request's record: %w", err)
	case rec.Version < 1:
		return Record{}, fmt.Errorf("the pull request's record has format %d, which no testplan writes", rec.Version)
	case rec.Version == 1:
		rec.upgrade()
	}
	return rec, nil
}

// MoveTo notes the pull request's head, which is empty once it is closed.
func (r *Record) MoveTo(head string) {
	if r.Head != head && r.Head != "" {
		r.FormerHeads = append(r.FormerHeads, r.Head)
	}
	r.Head = head
}

// NotePush holds back the next draft where this push follows closely on another, or on a draft.
func (r *Record) NotePush(now time.Time, quiet time.Duration) {
	if now.Before(r.LastActivity.Add(quiet)) {
		r.DraftAfter = now.Add(quiet)
	}
	r.LastActivity = now
}

// HasUnfinishedWork reports whether a command, a check run, a proof or a retry of the model is waiting.
func (r *Record) HasUnfinishedWork(now time.Time) bool {
	commandWaits := r.Request.Stage != Unasked || r.Scaffold.Key != "" || r.TestCommit.Key != ""
	proofWaits := len(r.ProofRequests) > 0 || slices.ContainsFunc(r.Proofs, Proof.AwaitsProver)
	retryAt := r.Plan.LastDraft.RetryAt
	retryIsDue := !retryAt.IsZero() && !now.Before(retryAt)
	return commandWaits || proofWaits || retryIsDue || len(r.OpenRuns) > 0 || len(r.FormerHeads) > 0
}

// Digest identifies a text. The empty text has the empty digest.
func Digest(text string) string {
	if text == "" {
		return ""
	}
	return digest.Of(text)[:24]
}

// lastOf bounds a list that only grows.
func lastOf[S ~[]E, E any](list S, most int) S { return list[max(len(list)-most, 0):] }
