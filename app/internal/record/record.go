// Package record is what the bot remembers of a pull request, and how commands and commits change
// that. It reads and writes nothing. Its JSON is stored, so no key may change its meaning.
package record

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"github.com/testplan/testplan/app/internal/gate"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/internal/service/github"
)

const version = 1

// Record is what the bot remembers of a pull request, stored as JSON. An intention is saved
// before its effect, and GitHub is then asked whether the effect took place.
type Record struct {
	Version int    `json:"version"`
	Head    string `json:"head,omitempty"`
	// Dormant is the head at which a backlog pull request was found, until a push or a command.
	Dormant string `json:"dormant,omitempty"`
	// Busy is the time of the last push or draft, and no unasked draft starts before Calm.
	Busy time.Time `json:"busy,omitzero"`
	Calm time.Time `json:"calm,omitzero"`

	Plan Plan `json:"plan,omitzero"`
	// Asked is set for good by the first /testplan.
	Asked   bool     `json:"asked,omitempty"`
	Request Request  `json:"request,omitzero"`
	Notes   []string `json:"notes,omitempty"`
	// Recheck is set by a command or by a model that is back, until a check has answered it.
	Recheck  bool        `json:"recheck,omitempty"`
	Scaffold Scaffold    `json:"scaffold,omitzero"`
	Grants   gate.Grants `json:"grants,omitempty"`
	Outbox   []Answer    `json:"outbox,omitempty"`
	// Answered counts the answers given to people other than the author who have no write access.
	Answered int `json:"answered,omitempty"`

	Verdict Verdict `json:"verdict,omitzero"`
	// Shown lists the completed checks that a grant can bind to, oldest first.
	Shown []Shown `json:"shown,omitempty"`
	// Open lists commits that may have an unfinished run, and Left those whose other pull
	// requests have yet to hear that this one is gone.
	Open []string `json:"open,omitempty"`
	Left []string `json:"left,omitempty"`
	// Comment is the digest of the comment that should be there. Commented is set once one may be.
	Comment   string `json:"comment,omitempty"`
	Commented bool   `json:"commented,omitempty"`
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
	Head       string            `json:"head"`
	Conclusion github.Conclusion `json:"conclusion"`
	Title      string            `json:"title"`
	// Digest is that of the whole check, and starts the run's external id.
	Digest string `json:"digest"`
	// Terms and Sources are what it rests on: from GitHub's API, and from git.
	Terms   Terms  `json:"terms"`
	Sources string `json:"sources,omitempty"`
	Subject Shown  `json:"subject"`
	Posted  bool   `json:"posted,omitempty"`
	// MergeBase tells the pull request's own commits from its base's, as git cannot once it is merged.
	MergeBase string `json:"merge_base,omitempty"`
}

// Terms is all that bears on a verdict and can change while the commits stay as they are.
type Terms struct {
	Base string `json:"base"`
	// Config is the id of the config's blob.
	Config string `json:"config,omitempty"`
	// Advisory is set where that config blocks no change to Base.
	Advisory bool `json:"advisory,omitempty"`
	Draft    bool `json:"draft,omitempty"`
	Dormant  bool `json:"dormant,omitempty"`
	// Labelled is set while the skip label is on, and Labeller only if that person has write access.
	Labelled bool   `json:"labelled,omitempty"`
	Labeller string `json:"labeller,omitempty"`
}

// Shown is what a check showed, from when it was completed.
type Shown struct {
	At        time.Time    `json:"at,omitzero"`
	Binding   gate.Binding `json:"binding"`
	Scenarios []string     `json:"scenarios,omitempty"`
}

// LastDraft is the outcome of the last call to the planner.
type LastDraft struct {
	report.Draft
	Fingerprint string `json:"fingerprint,omitempty"`
	// Lighter is the model's answer that the change with that fingerprint needs no plan.
	Lighter string `json:"lighter,omitempty"`
	// Outages counts the attempts in a row that found the model down. The next is due at Retry.
	Outages int       `json:"outages,omitempty"`
	Retry   time.Time `json:"retry,omitzero"`
}

// Decode reads a stored record. No data is the record of a pull request that is new to the bot.
func Decode(data []byte) (Record, error) {
	rec := Record{Version: version}
	if len(data) == 0 {
		return rec, nil
	}
	if err := json.Unmarshal(data, &rec); err != nil {
		return Record{}, fmt.Errorf("reading the pull request's record: %w", err)
	}
	if rec.Version != version {
		return Record{}, fmt.Errorf("the pull request's record has format %d, and this testplan reads format %d", rec.Version, version)
	}
	return rec, nil
}

// MoveTo notes the pull request's head, which is empty once it is closed.
func (r *Record) MoveTo(head string) {
	if r.Head != head && r.Head != "" {
		r.Left = append(r.Left, r.Head)
	}
	r.Head = head
}

// NotePush holds back the next draft where this push follows closely on another, or on a draft.
func (r *Record) NotePush(now time.Time, quiet time.Duration) {
	if now.Before(r.Busy.Add(quiet)) {
		r.Calm = now.Add(quiet)
	}
	r.Busy = now
}

// Digest identifies a text. The empty text has the empty digest.
func Digest(text string) string {
	if text == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// lastOf bounds a list that only grows.
func lastOf[S ~[]E, E any](list S, most int) S { return list[max(len(list)-most, 0):] }
