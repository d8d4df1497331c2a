package simulation

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/service/names"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/internal/testkit/harness/rig"
	"github.com/testplan/testplan/plan"
)

// The oracle looks only at GitHub, and knows the right results from what the script did.

func (w *world) wantGuarantees() {
	for _, p := range w.pulls {
		p.wantCommandsAnswered()
		p.wantRightCheck()
		p.wantNoWrongPass()
		p.wantNothingDoubled()
		p.wantNothingLost()
	}
	if w.mover != nil {
		w.mover.wantOnlyApprovedPasses()
	}
	if w.prover != nil {
		w.prover.wantTrueResults()
		w.prover.wantNothingUnasked()
	}
	w.wantIsolation()
}

func (p *pull) broke(guarantee int, format string, args ...any) {
	p.w.Helper()
	p.w.Errorf("guarantee %d is broken on %s#%d: %s", guarantee, p.repo.FullName(), p.Number, fmt.Sprintf(format, args...))
}

func (p *pull) wantCommandsAnswered() {
	for i, id := range p.commands {
		if len(p.Reactions(id)) == 0 {
			p.broke(1, "command %d got no reaction", i)
		}
	}
	helps := slices.DeleteFunc(p.Comments(), func(c hub.Comment) bool {
		return !rig.IsAnswer(c) || !strings.Contains(c.Body, "/testplan note")
	})
	if len(helps) != p.helps {
		p.broke(1, "%d requests for help got %d answers", p.helps, len(helps))
	}
	if p.group != "" && p.repo.Check(p.group).Conclusion != p.Check().Conclusion {
		p.broke(1, "its merge group's check is %q, and its own %q", p.repo.Check(p.group).Conclusion, p.Check().Conclusion)
	}
}

func (p *pull) wantRightCheck() {
	const waived = "success: Waived"
	want := []string{"success: Plan ready"}
	switch {
	case p.revision == 0 && p.drafts > 0:
		want = []string{"success: Plan drafted on request"}
	case p.revision == 0:
		want = []string{"success: No plan needed"}
	case p.sureWaiver && p.w.outages == 0:
		want = []string{waived}
	case p.w.script.needsApproval:
		want = []string{"failure: The plan needs approval"}
	}
	if p.waived[p.revision] {
		want = append(want, waived)
	}
	run := p.Check()
	got := run.Conclusion + ": " + run.Title
	if !slices.ContainsFunc(want, func(start string) bool { return strings.HasPrefix(got, start) }) {
		p.broke(2, "the head's check is %q (%s), want one of %q\n%s", got, run.Status, want, run.Summary)
	}
	if p.revision != 0 && !strings.HasPrefix(got, waived) && !strings.Contains(p.newestPlan(), p.w.fingerprint(p.revision)) {
		p.broke(2, "no plan is for the code at the head")
	}
}

// newestPlan is the plan for the head's code, on whichever branch that is, or else the pull request's.
func (p *pull) newestPlan() string {
	own := rig.PlanAt(p.repo, p.Head(), p.Number).Text
	if want := p.w.fingerprint(p.revision); !strings.Contains(own, want) {
		if side := rig.PlanAt(p.repo, names.SideBranch, p.Number).Text; strings.Contains(side, want) {
			return side
		}
	}
	return own
}

// wantNoWrongPass looks at every run that there has been, on any commit.
func (p *pull) wantNoWrongPass() {
	for _, run := range p.repo.CheckRuns("") {
		switch {
		case !strings.HasPrefix(run.ExternalID, names.ExternalID(p.Number, "")):
		case !run.Completed():
			p.broke(2, "a run on %.7s is still %s", run.HeadSHA, run.Status)
		case run.Passes() && p.w.script.needsApproval:
			if revision := p.revisionAt(run.HeadSHA); revision != 0 && !p.waived[revision] {
				p.broke(2, "%q passed %.7s, which nobody waived", run.Title, run.HeadSHA)
			}
		}
	}
}

func (p *pull) revisionAt(commit string) int {
	code, _ := p.repo.File(commit, harness.LogPath)
	for revision := p.revisions; revision > 0; revision-- {
		if code == harness.Risky(revision)[harness.LogPath] {
			return revision
		}
	}
	return 0
}

func (p *pull) wantNothingDoubled() {
	if comments := rig.Summaries(p.Pull); len(comments) > 1 || len(comments) == 0 && p.revision != 0 && len(p.waived) == 0 {
		p.broke(2, "it has %d comments", len(comments))
	}
	commits := p.BotCommits()
	// A model that is back from an outage replaces the rules' plan.
	if reasons := p.pushes + p.drafts + p.w.outages; len(commits) > reasons {
		p.broke(2, "%d commits by the bot for %d reasons", len(commits), reasons)
	}
	if _, exists := p.repo.Branches()[names.SideBranch]; exists {
		commits = append(commits, p.repo.Log(names.SideBranch)...)
	}
	for _, commit := range commits {
		if len(commit.Changes) == 0 {
			p.broke(2, "the bot's commit %.7s repeats what was there", commit.SHA)
		}
	}
}

func (p *pull) wantNothingLost() {
	if !slices.ContainsFunc(p.Commits(), func(c hub.CommitInfo) bool { return c.SHA == p.lastPushed }) {
		p.broke(3, "the author's commit %.7s is gone", p.lastPushed)
	}
	for _, commit := range p.BotCommits() {
		for path := range commit.Changes {
			if !strings.HasPrefix(path, plan.Dir+"/") {
				p.broke(3, "the bot changed %s", path)
			}
		}
	}
	if len(p.edits) == 0 {
		return
	}
	own, newest := rig.PlanAt(p.repo, p.Head(), p.Number).Text, p.newestPlan()
	for _, words := range p.edits {
		if !strings.Contains(own, words) || !strings.Contains(newest, words) {
			p.broke(3, "the edit %q is gone from the plan", words)
		}
	}
}

func (w *world) wantIsolation() {
	shown := []string{w.log()}
	for _, call := range w.github.Calls() {
		shown = append(shown, call.Path)
		for id, owner := range w.installations {
			if call.Installation != 0 && call.Installation != id && strings.Contains(call.Path, "/"+owner+"/") {
				w.Errorf("guarantee 4 is broken: %s was asked for with another installation's token", call.Path)
			}
		}
	}
	for _, p := range w.pulls {
		written := fmt.Sprint(p.repo.CheckRuns(""), p.Comments())
		shown = append(shown, written)
		for _, other := range w.repos {
			if other != p.repo && strings.Contains(written, other.FullName()) {
				p.broke(4, "it was told of %s", other.FullName())
			}
		}
	}
	all := strings.Join(shown, "\n")
	if slices.ContainsFunc(w.github.Tokens(), func(token string) bool { return strings.Contains(all, token) }) {
		w.Error("guarantee 4 is broken: a token shows in the log, a URL, a check or a comment")
	}
}

// wantNothingLeftToDo has a sweep find nothing to put right. After an outage it would rightly ask the model again.
func (w *world) wantNothingLeftToDo() {
	if w.outages > 0 || w.Failed() {
		return
	}
	before := len(w.github.Calls(writes...))
	w.check(w.rig.Sweep(w.ctx))
	if late := w.github.Calls(writes...)[before:]; len(late) > 0 {
		w.Errorf("guarantee 2 is broken: the service was at rest, and a sweep still wrote %+v", late)
	}
}

var fingerprints sync.Map

// fingerprint is what the state comment of a plan for a revision must hold.
func (w *world) fingerprint(revision int) string {
	if known, found := fingerprints.Load(revision); found {
		return known.(string)
	}
	repo := gittest.New(w.T)
	base := repo.Commit("Base", harness.Base())
	head := repo.Commit("Change", harness.Risky(revision))
	scope, err := diffscope.Analyze(w.ctx, diffscope.Request{Dir: repo.Dir, Base: base, Head: head})
	w.check(err)
	fingerprints.Store(revision, scope.Fingerprint)
	return scope.Fingerprint
}
