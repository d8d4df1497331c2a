package fakegithub

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Edit changes the title and the description.
func (p *Pull) Edit(title, body string) {
	defer p.repo.s.lock()()
	changes := object{"title": object{"from": p.title}, "body": object{"from": p.body}}
	p.title, p.body = title, body
	p.announce("edited", p.Author, object{"changes": changes})
}

// Retarget changes the base branch. As on GitHub, that is an edit and no synchronize.
func (p *Pull) Retarget(base string) {
	defer p.repo.s.lock()()
	changes := object{"base": object{"ref": object{"from": p.base}, "sha": object{"from": p.baseSHA}}}
	p.base, p.baseSHA = base, p.repo.mustResolve("refs/heads/"+base)
	p.announce("edited", p.Author, object{"changes": changes})
}

// MarkReady ends a pull request's time as a draft.
func (p *Pull) MarkReady() {
	defer p.repo.s.lock()()
	p.draft = false
	p.announce("ready_for_review", p.Author, nil)
}

// MarkDraft turns the pull request into a draft.
func (p *Pull) MarkDraft() {
	defer p.repo.s.lock()()
	p.draft = true
	p.announce("converted_to_draft", p.Author, nil)
}

// Close closes the pull request unmerged.
func (p *Pull) Close() {
	defer p.repo.s.lock()()
	p.repo.s.check(p.close(p.Author))
}

func (p *Pull) close(by string) error {
	if !p.isOpen() {
		return nil
	}
	if err := p.dequeue(); err != nil {
		return err
	}
	p.closedAt = p.repo.s.now()
	p.repo.open--
	p.announce("closed", by, nil)
	return nil
}

// Reopen opens a closed pull request again, with whatever was pushed meanwhile.
func (p *Pull) Reopen() {
	defer p.repo.s.lock()()
	if p.isOpen() || p.mergeSHA != "" || p.source().branches[p.Branch] == "" || p.repo.branches[p.base] == "" {
		p.repo.s.fatalf("#%d cannot be reopened", p.Number)
	}
	p.closedAt, p.head = time.Time{}, p.tip()
	p.repo.open++
	p.repo.s.check(p.publishHead())
	p.announce("reopened", p.Author, nil)
}

// Merge merges the pull request, whatever its checks say.
func (p *Pull) Merge() {
	defer p.repo.s.lock()()
	if !p.isOpen() {
		p.repo.s.fatalf("#%d is closed", p.Number)
	}
	p.baseSHA = p.baseTip()
	p.mergeSHA = p.merge(p.baseSHA, p.head, p.mergeMessage())
	p.repo.s.check(p.repo.move(p.base, p.mergeSHA, Maintainer))
	p.repo.s.check(p.close(Maintainer))
}

func (p *Pull) mergeMessage() string {
	return fmt.Sprintf("Merge pull request #%d from %s/%s\n\n%s", p.Number, p.source().owner, p.Branch, p.title)
}

type labelEvent struct {
	id                  int64
	action, label, user string
	at                  time.Time
}

// Label puts a label on the pull request. It does not ask whether login may.
func (p *Pull) Label(login, label string) {
	defer p.repo.s.lock()()
	if !slices.Contains(p.labels, label) {
		p.labels = append(p.labels, label)
		p.recordLabel("labeled", login, label)
	}
}

// Unlabel takes a label off.
func (p *Pull) Unlabel(login, label string) {
	defer p.repo.s.lock()()
	if i := slices.Index(p.labels, label); i >= 0 {
		p.labels = slices.Delete(p.labels, i, i+1)
		p.recordLabel("unlabeled", login, label)
	}
}

func (p *Pull) recordLabel(action, login, label string) {
	s := p.repo.s
	event := labelEvent{id: s.newID(), action: action, label: label, user: login, at: s.now()}
	p.labelEvents = append(p.labelEvents, event)
	p.announce(action, login, object{"label": p.repo.labelJSON(label)})
}

// Verdict is the state of a review.
type Verdict string

// The verdicts that a review can have.
const (
	Approved         Verdict = "APPROVED"
	ChangesRequested Verdict = "CHANGES_REQUESTED"
	Commented        Verdict = "COMMENTED"
	dismissed        Verdict = "DISMISSED"
)

type review struct {
	id        int64
	user, sha string
	verdict   Verdict
	at        time.Time
}

// Review submits a review of the head.
func (p *Pull) Review(login string, verdict Verdict) {
	defer p.repo.s.lock()()
	r := &review{id: p.repo.s.newID(), user: login, sha: p.head, verdict: verdict, at: p.repo.s.now()}
	p.reviews = append(p.reviews, r)
	p.announceReview("submitted", login, r)
}

// DismissReviews dismisses a person's approvals and requests for changes.
func (p *Pull) DismissReviews(login string) {
	defer p.repo.s.lock()()
	for _, r := range p.reviews {
		if r.user == login && (r.verdict == Approved || r.verdict == ChangesRequested) {
			r.verdict = dismissed
			p.announceReview("dismissed", Maintainer, r)
		}
	}
}

func (p *Pull) announceReview(action, sender string, r *review) {
	p.updatedAt = p.repo.s.now()
	fields := p.reviewJSON(r)
	// Webhooks spell the state in lower case, and the REST API in upper.
	fields["state"] = strings.ToLower(string(r.verdict))
	p.repo.announce("pull_request_review", sender, object{"action": action, "review": fields, "pull_request": p.json()})
}
