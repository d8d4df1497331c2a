package record

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/testplan/testplan/app/internal/command"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/service/names"
)

const (
	maxNotes  = 30
	maxGrants = 100
	// maxAnswersToStrangers keeps a stranger from filling the conversation through the bot.
	maxAnswersToStrangers = 10
)

const noCheckYet = "No check had finished when you wrote this. Read its result, then comment again."

// Sender is who wrote a command, and in what circumstances.
type Sender struct {
	Key string
	// CommentID is zero for a button.
	CommentID int64
	Author    string
	Written   time.Time

	CanWrite, IsAuthor bool
	Closed, Labelled   bool
}

// Answer is what is owed for a command: a reaction, a reply, or both.
type Answer struct {
	Key       string   `json:"key"`
	CommentID int64    `json:"comment_id,omitempty"`
	Reaction  Reaction `json:"reaction,omitempty"`
	To        string   `json:"to,omitempty"`
	Text      string   `json:"text,omitempty"`
}

// Reaction acknowledges a command. The values are GitHub's.
type Reaction string

// The reactions.
const (
	Accepted    Reaction = "+1"
	NotAccepted Reaction = "confused"
)

// AskedCommit is a command to commit code that has yet to be carried out.
type AskedCommit struct {
	Key string `json:"key"`
	By  string `json:"by"`
	// Sent is set once a commit may exist.
	Sent bool `json:"sent,omitempty"`
}

// TestCommit is a /testplan commit.
type TestCommit struct {
	AskedCommit
	// Subjects holds the ids that it names. The empty one stands for every warning that a test reproduced.
	Subjects []string `json:"subjects"`
	// Seen holds the digests of the tests that its writer could have read.
	Seen []string `json:"seen"`
}

// TakeCommands carries out the commands of one comment, and queues its acknowledgement.
func (r *Record) TakeCommands(commands []command.Command, from Sender) {
	reply := Answer{Key: from.Key, CommentID: from.CommentID, To: from.Author, Reaction: Accepted}
	var lines []string
	for _, c := range commands {
		if c.Verb == command.Help {
			lines = append(lines, command.HelpText)
			continue
		}
		refusal := from.refusal(c)
		if refusal == "" {
			refusal = r.apply(c, from)
		}
		if refusal != "" {
			lines, reply.Reaction = append(lines, refusal), NotAccepted
			continue
		}
		r.Recheck, r.BacklogHead = true, ""
	}
	stranger := !from.CanWrite && !from.IsAuthor
	if len(lines) > 0 && (!stranger || r.AnswersToStrangers < maxAnswersToStrangers) {
		reply.Text = strings.Join(slices.Compact(lines), "\n\n")
		if stranger {
			r.AnswersToStrangers++
		}
	}
	r.Outbox = append(r.Outbox, reply)
}

func (s Sender) refusal(c command.Command) string {
	name := "`/testplan " + string(c.Verb) + "`"
	if c.Verb == command.Draft {
		name = "`/testplan`"
	}
	switch {
	case c.Mistake != "":
		return c.Mistake
	case c.Verb.NeedsWriteAccess() && !s.CanWrite:
		return name + " needs write access to this repository."
	case !s.CanWrite && !s.IsAuthor:
		return name + " is for this pull request's author, and for people with write access."
	case c.Verb == command.Approve && s.IsAuthor:
		return "A plan is approved by someone other than the pull request's author."
	case s.Closed:
		return "This pull request is closed."
	case s.Labelled && c.Verb != command.Check:
		return "Nothing is drafted or published while the `" + names.SkipLabel + "` label is on."
	default:
		return ""
	}
}

// apply changes the record as a command asks, or returns why it does not.
func (r *Record) apply(c command.Command, from Sender) (refusal string) {
	switch c.Verb {
	case command.Draft:
		r.Asked, r.Plan.RemovalExcused = true, true
		r.want(true, from)
	case command.Note:
		if len(r.Notes) >= maxNotes {
			return fmt.Sprintf(
				"This pull request already has %d notes. Edit the plan instead: edits are kept.", maxNotes)
		}
		r.Notes = append(r.Notes, c.Text)
		if r.Plan.Text != "" {
			r.want(false, from)
		}
	case command.Scaffold:
		r.Scaffold = AskedCommit{Key: from.Key, By: from.Author}
	case command.Prove, command.Commit:
		return r.askForTests(c, from)
	case command.Approve:
		return r.grant(gate.Grant{Kind: gate.Approval, By: from.Author, Reason: c.Text}, from.Written)
	case command.Dismiss:
		return r.dismiss(c.Warning, gate.Dismissal{By: from.Author, Reason: c.Text}, from.Written)
	case command.Waive:
		waiver := gate.Grant{Kind: gate.Waiver, Scenario: c.Scenario, By: from.Author, Reason: c.Text}
		refusal = r.grant(waiver, from.Written)
		if refusal == "" && c.Scenario == "" && r.Request.Stage == Wanted {
			r.Request = Request{} // The new plan would end the waiver.
		}
		return refusal
	}
	return ""
}

// askForTests binds a command to the last check that its writer could have read.
func (r *Record) askForTests(c command.Command, from Sender) (refusal string) {
	seen, ok := r.shownAt(from.Written, false)
	switch {
	case !ok:
		return noCheckYet
	case c.Verb == command.Commit:
		r.TestCommit = TestCommit{
			AskedCommit: AskedCommit{Key: from.Key + "/commit", By: from.Author},
			Subjects:    lastOf(append(r.TestCommit.Subjects, c.Subject), maxProofs), Seen: seen.Tests,
		}
	default:
		// A push to a fork can be timed to slip in just before the comment.
		read, ok := r.shownAt(from.Written.Add(-noticeOfPush), false)
		if !ok {
			read = r.ShownChecks[0]
		}
		request := ProofRequest{Key: from.Key, By: from.Author, Subject: c.Subject, Head: read.Binding.Head}
		r.ProofRequests = lastOf(append(r.ProofRequests, request), maxProofs)
	}
	return ""
}

// AskForPlanCommit lets what a writer's command has changed in the plan reach the branch, however many
// commits the bot has made there unasked.
func (r *Record) AskForPlanCommit() {
	if r.Plan.OnBranch != "" && r.Request.Stage == Unasked {
		r.Request = Request{Stage: Drafted, ByWriter: true}
	}
}

// RebindPlan has the grants and checks of one version of the plan hold for another.
func (r *Record) RebindPlan(before, after string) {
	for _, b := range r.bindings() {
		if b.Plan == before {
			b.Plan = after
		}
	}
}

func (r *Record) want(fresh bool, from Sender) {
	r.Request = Request{Stage: Wanted, Fresh: fresh || r.Request.Fresh, ByWriter: from.CanWrite || r.Request.ByWriter}
}

// grant binds an approval or a waiver to what its writer could have read: the last check
// completed before the comment.
func (r *Record) grant(g gate.Grant, written time.Time) (refusal string) {
	seen, ok := r.shownAt(written, g.Kind == gate.Waiver && g.Scenario == "")
	switch {
	case !ok:
		return noCheckYet
	case g.Kind == gate.Approval && seen.Binding.Plan == "" && seen.Binding.Settings == "":
		return "The last check had no plan to approve."
	case g.Scenario != "" && !slices.Contains(seen.Scenarios, g.Scenario):
		return "The plan, as last checked, has no scenario " + markdown.Code(g.Scenario) + "."
	}
	g.For = seen.Binding
	r.Grants = slices.DeleteFunc(r.Grants, func(old gate.Grant) bool {
		return old.Kind == g.Kind && old.Scenario == g.Scenario && old.By == g.By && old.For.Covers(g.For)
	})
	r.Grants = lastOf(append(r.Grants, g), maxGrants)
	return ""
}

// shownAt compares whole seconds, which is all that GitHub's times have. A check of the
// comment's own second may have come after it, and nobody had time to read it.
func (r *Record) shownAt(when time.Time, orDrafting bool) (ShownCheck, bool) {
	for _, s := range slices.Backward(r.ShownChecks) {
		if s.At.Unix() < when.Unix() && (orDrafting || !s.Drafting) {
			return s, true
		}
	}
	return ShownCheck{}, false
}

// NoteShown remembers that the verdict could be read from that time on.
func (r *Record) NoteShown(at time.Time) { r.noteShown(r.Verdict.Subject, at) }

// noticeOfPush is how long a push must have been showing before a waiver that awaits no verdict covers it,
// or a command runs it.
const noticeOfPush = time.Minute

// NoteDrafting remembers that a check has been waiting for a draft since that time, so that a waiver
// need not wait too. One that is written just after a push may be meant for the head before it.
func (r *Record) NoteDrafting(subject gate.Binding, since time.Time) {
	if len(r.ShownChecks) > 0 {
		since = since.Add(noticeOfPush)
	}
	r.noteShown(ShownCheck{Binding: subject, Drafting: true}, since)
}

func (r *Record) noteShown(check ShownCheck, at time.Time) {
	const remembered = 50
	if n := len(r.ShownChecks); n > 0 {
		last := r.ShownChecks[n-1]
		showsTheSame := !last.Drafting && maps.Equal(last.Warnings, check.Warnings) &&
			slices.Equal(last.Tests, check.Tests)
		if last.Binding == check.Binding && (check.Drafting || showsTheSame) {
			return
		}
	}
	check.At = at
	r.ShownChecks = lastOf(append(r.ShownChecks, check), remembered)
}
