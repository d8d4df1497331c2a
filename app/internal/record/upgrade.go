package record

import (
	"slices"

	"github.com/testplan/testplan/internal/planning/gate"
)

// FormerFingerprint pairs a fingerprint of format 1, which left out where each edit lies, with the
// present one of the same change. A plan that was drafted for the one is not drafted again for the other.
type FormerFingerprint struct {
	Head string `json:"head"`
	Base string `json:"base"`
	Was  string `json:"was"`
	// Is stays empty until that head has been analysed again.
	Is string `json:"is,omitempty"`
}

// upgrade brings a record from format 1. The grants that held at its last analysis are pinned to that head.
func (r *Record) upgrade() {
	r.Version = version
	last := r.Verdict.Subject.Binding
	for _, shown := range slices.Backward(r.ShownChecks) {
		if !last.Analysed {
			last = shown.Binding
		}
	}
	if !last.Analysed {
		return
	}
	r.Former = FormerFingerprint{Head: last.Head, Base: last.Base, Was: last.Fingerprint}
	for _, b := range r.bindings() {
		if b.Analysed && b.Fingerprint == last.Fingerprint {
			b.Head, b.Base, b.Pinned = last.Head, last.Base, true
		}
	}
}

func (r *Record) bindings() []*gate.Binding {
	all := []*gate.Binding{&r.Verdict.Subject.Binding}
	for i := range r.Grants {
		all = append(all, &r.Grants[i].For)
	}
	for i := range r.ShownChecks {
		all = append(all, &r.ShownChecks[i].Binding)
	}
	return all
}

// NoteFingerprint takes in the analysis of the head against a base branch.
func (r *Record) NoteFingerprint(base, fingerprint string) {
	if former := &r.Former; former.Head == r.Head && former.Base == base && former.Is == "" {
		former.Is = fingerprint
		r.Plan.LastDraft.Fingerprint = former.Present(r.Plan.LastDraft.Fingerprint)
	}
}

// Present returns the present form of a fingerprint, where that is known.
func (f FormerFingerprint) Present(fingerprint string) string {
	if f.Is != "" && fingerprint == f.Was {
		return f.Is
	}
	return fingerprint
}

// MoveToOwnCommit notes a head that the bot has made. That is no push, so what is pinned follows it.
func (r *Record) MoveToOwnCommit(head string) {
	for _, b := range r.bindings() {
		if b.Pinned && b.Head == r.Head {
			b.Head = head
		}
	}
	r.MoveTo(head)
}
