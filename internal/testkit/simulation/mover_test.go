package simulation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/testplan/testplan/internal/config"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
)

// mover is an author who gets a change approved, and then makes ordinary moves with the same lines.
type mover struct {
	*hub.Pull
	w    *world
	repo *hub.Repo

	now layout
	// upstream counts the commits to the base that the pull request has been rebased on.
	upstream int
	// approved holds what a maintainer saw and approved. The approval is sure to hold until the next move.
	approved     []layout
	sureApproval bool
}

// layout is where the pull request's lines are. With all at zero, it changes nothing.
type layout struct {
	// sync is the statement that a sync is added after, and setting the block that turns fsync off.
	sync, setting int
	loosened      bool
}

func (l layout) files(upstream int) hub.Files {
	var header, code, values strings.Builder
	for n := range upstream {
		fmt.Fprintf(&header, "limit%d = %[1]d\n", n)
	}
	for i, statement := range []string{"l.Write()", "c.Ack()", "l.Write()", "c.Ack()"} {
		code.WriteString("\t" + statement + "\n")
		if l.sync == i+1 {
			code.WriteString("\tl.Sync()\n")
		}
	}
	for i, block := range []string{"staging", "production"} {
		values.WriteString(block + ":\n  size: 3\n")
		if l.setting == i+1 {
			values.WriteString("  fsync: false\n")
		}
	}
	return hub.Files{
		"wal/commit.go": "package wal\n\nconst (\n" + header.String() + ")\n\n" +
			"func Commit(l *Log, c *Client) {\n" + code.String() + "}\n",
		"deploy/values.yaml": strings.ReplaceAll(header.String(), " =", ":") + "name: store\n" + values.String(),
		config.Path:          map[bool]string{false: "gate: reviewed\n", true: "gate: advisory\n"}[l.loosened],
	}
}

// addMover makes the script's rounds: an approval, and then moves among faults.
func (s *script) addMover() {
	fork := s.oneIn(2)
	approve := step{"a maintainer reads the check and approves", func(w *world) { w.mover.approve() }}
	s.steps = append(s.steps, step{fmt.Sprintf("the mover opens (fork: %t)", fork), func(w *world) { w.openMover(fork) }}, approve)
	for range rounds {
		if s.oneIn(2) {
			s.steps = append(s.steps, s.fault())
		}
		s.steps = append(s.steps, s.move(), pick(s, approve, approve, step{"the bot catches up", (*world).settle}))
	}
}

func (s *script) move() step {
	to, amends := s.random.IntN(3), s.oneIn(3)
	moves := func(what string, move func(*layout)) step {
		return step{fmt.Sprintf("the mover %s (amending: %t)", what, amends), func(w *world) { w.mover.push(move, amends) }}
	}
	return pick(s,
		moves("moves the sync", func(l *layout) { l.sync = (l.sync+to)%4 + 1 }),
		moves("moves the setting", func(l *layout) { l.setting = l.setting%2 + 1 }),
		moves("switches the gate's level", func(l *layout) { l.loosened = !l.loosened }),
		step{"the mover rebases on new commits to the same files", func(w *world) { w.mover.rebase() }},
	)
}

func (w *world) openMover(fork bool) {
	installation := w.github.Install("initech")
	w.installations[installation.ID] = "initech"
	m := &mover{w: w, repo: installation.CreateRepo("store", layout{}.files(0)), now: layout{sync: 1, setting: 1}}
	m.Pull = m.repo.Open(hub.PullOptions{Files: m.now.files(0), Fork: fork})
	w.mover = m
}

func (m *mover) approve() {
	m.w.settle()
	if strings.Contains(m.Check().Title, "needs approval") {
		m.approved, m.sureApproval = append(m.approved, m.now), true
		m.w.github.Advance(time.Second)
		m.Comment(hub.Maintainer, "/testplan approve")
	}
}

func (m *mover) push(move func(*layout), amends bool) {
	move(&m.now)
	m.sureApproval = false
	how := m.Push
	if amends {
		how = m.Amend
	}
	how(hub.Commit{Files: m.now.files(m.upstream)})
}

func (m *mover) rebase() {
	m.upstream++
	m.repo.Push(hub.DefaultBranch, hub.Commit{Files: layout{}.files(m.upstream)})
	m.Rebase()
}

// wantOnlyApprovedPasses compares the files of every commit that ever passed, and knows nothing of fingerprints.
func (m *mover) wantOnlyApprovedPasses() {
	for _, run := range m.repo.CheckRuns("") {
		isThere := func(l layout) bool { return m.isAt(run.HeadSHA, l) }
		if run.Passes() && !slices.ContainsFunc(m.approved, isThere) {
			m.w.Errorf("guarantee 5 is broken: %q passed %.7s, whose changes nobody approved", run.Title, run.HeadSHA)
		}
	}
	if run := m.Check(); !run.Completed() || m.sureApproval && m.w.outages == 0 && !run.Passes() {
		m.w.Errorf("guarantee 2 is broken: the mover's check is %q (%s)\n%s", run.Title, run.Status, run.Summary)
	}
}

func (m *mover) isAt(commit string, l layout) bool {
	for upstream := range m.upstream + 1 {
		same := true
		for path, want := range l.files(upstream) {
			got, _ := m.repo.File(commit, path)
			same = same && got == want
		}
		if same {
			return true
		}
	}
	return false
}
