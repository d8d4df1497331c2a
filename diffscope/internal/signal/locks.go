package signal

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

var lockRules = []*Rule{
	{
		ID: "lock-taken-twice", Weight: strong, check: lockTakenTwice,
		Pitfalls: []string{"deadlock"},
		Why:      "A lock that is not reentrant blocks for ever when its holder asks for it again.",
	},
	{
		ID: "lock-not-released", Weight: strong, check: lockNotReleased,
		Pitfalls: []string{"deadlock"},
		Why:      "A path that returns with a lock still held blocks every later user of that lock.",
	},
	{
		ID: "field-outside-lock", Weight: strong, check: fieldOutsideLock,
		Pitfalls: []string{"data-race"},
		Why:      "A field that others write under a lock can change in the middle of an access made without it.",
	},
	{
		ID: "lock-across-io", Weight: strong, check: lockAcrossIO,
		Pitfalls: []string{"head-of-line-block", "deadlock"},
		Why:      "Everyone who needs a lock waits for as long as its holder waits for a disk, a peer or another task.",
	},
	{
		ID: "lock-removed", Weight: fair, check: lockRemoved,
		Pitfalls: []string{"data-race", "lost-update"},
		Why:      "Code that a lock used to keep apart can now interleave.",
	},
	{
		ID: "lock-weakened", Weight: fair, check: lockWeakened,
		Pitfalls: []string{"data-race", "lost-update"},
		Why:      "A shared lock admits several holders at once, so any write under it is a race.",
	},
	{
		ID: "lock-scope-narrowed", Weight: fair, check: lockScopeNarrowed,
		Pitfalls: []string{"data-race", "lost-update"},
		Why:      "What was checked under a lock may no longer be true when a step outside it acts.",
	},
	{
		ID: "lock-nested", Weight: fair, check: lockNested,
		Pitfalls: []string{"deadlock"},
		Why:      "Two locks held together deadlock against any path that takes them in the other order.",
	},
	{
		ID: "lock-scope-widened", Weight: weak, check: lockScopeWidened,
		Pitfalls: []string{"deadlock", "head-of-line-block"},
		Why:      "A call that now runs under a lock holds up its other users, and hangs if it needs that lock itself.",
	},
}

var (
	mutators = words.Of("add put remove clear append push pop insert erase pushback popfront delete update")
	slowWork = words.Of(`fsync fdatasync syncall syncdata sleep usleep dial recv readat writeat pread pwrite
		readfile writefile readall readfull readexact writeall roundtrip urlopen blockon`)
	transfers  = words.Of("read write sync flush send fetch connect request query force load upload download")
	ioSubjects = words.Of(`file files fd disk conn connection socket sock wal storage transport rpc http db
		pipe channel stream`)
	waits = words.Of("wait await join")
)

// blocks reports whether a step waits for a disk, the network or another task.
func blocks(step *syntax.Node) bool {
	switch step.Kind {
	case syntax.Send, syntax.Receive:
		return !inSelect(step)
	case syntax.Call:
		if slowWork.Ends(step.Name) || slowWork.Is(step.Name) || step.Name == "Sync" {
			return true
		}
		moves := transfers.Starts(step.Name) && len(step.Args) > 0
		return moves && (ioSubjects.In(step.Name) || ioSubjects.Ends(step.Target.LastName()))
	}
	return false
}

// inSelect reports whether a channel operation is one of several that are waited for together.
func inSelect(step *syntax.Node) bool {
	for ; isInner(step); step = step.Parent {
		if step.Parent.Kind == syntax.Case {
			return true
		}
	}
	return false
}

// newlyUnder lists the locks that a step runs under and did not before.
func (s *site) newlyUnder(step *syntax.Node) []lock {
	old := s.Twin(step)
	return slices.DeleteFunc(slices.Clone(s.is.held[step]), func(l lock) bool {
		return old != nil && (s.was.holds(old, l.name) || len(s.was.held[old]) >= len(s.is.held[step]))
	})
}

func lockTakenTwice(s *site) {
	if s.file.semantics.ReentrantLocks || s.After == nil {
		return
	}
	for _, taken := range s.is.taken {
		if hasLock(s.newlyUnder(taken.at), taken.name) && !taken.isRecursive() {
			s.report(taken.at, taken.name, "%s is taken while it is already held", code(taken.name))
		}
	}
	for _, call := range s.New {
		if call.Kind != syntax.Call || len(s.newlyUnder(call)) == 0 {
			continue
		}
		callee := s.file.callee(s.After, call)
		// Only a callee's first lock counts: one that starts by releasing expects to be called with it.
		inner := traceLocks(callee, s.file.semantics.Locking).taken
		if len(inner) == 0 || releasesFirst(callee, inner[0]) {
			continue
		}
		name := strings.Replace(inner[0].name, callee.Receiver, s.After.Receiver, 1)
		if hasLock(s.newlyUnder(call), name) && !inner[0].isRecursive() && conditionOf(inner[0].at) == nil {
			s.report(call, name, "%s is called with %s held, and takes it again", call, code(name))
		}
	}
}

func releasesFirst(function *syntax.Symbol, taken lock) bool {
	return taken.at.Enclosing(syntax.Closure) != nil || findCall(function.Body, func(call *syntax.Node) bool {
		return unlockMethods.Ends(call.Name) && precedes(call, taken.at)
	}) != nil
}

func lockNotReleased(s *site) {
	unlocks := func(call *syntax.Node) bool { return unlockMethods.Ends(call.Name) || call.Name == "release" }
	for _, exit := range s.New {
		if exit.Kind != syntax.Return || exit.Parent == nil {
			continue
		}
		for _, l := range s.is.held[exit] {
			old := s.Twin(exit)
			wasHeld := old != nil && slices.ContainsFunc(s.was.held[old], func(l lock) bool { return l.manual })
			later := func(call *syntax.Node) bool { return unlocks(call) && precedes(exit, call) }
			missesRelease := findCall(s.After.Body, later) != nil && findCall(exit.Parent.Body, unlocks) == nil
			if l.manual && !wasHeld && missesRelease && !releasesFirst(s.After, l) {
				s.report(exit, l.name, "%s leaves with %s still held", exit, code(l.name))
			}
		}
	}
}

func fieldOutsideLock(s *site) {
	isMethod := s.After != nil && s.After.Kind == syntax.Method
	if !isMethod || s.file.isConstructor(s.After) || s.file.semantics.LocksOwnData {
		return
	}
	mentionsLock := strings.Contains(strings.ToLower(s.After.Name+s.After.Doc), "lock")
	if len(s.is.taken) == 0 && (!s.After.Public || mentionsLock) {
		return // its callers may hold the lock
	}
	for _, step := range s.New {
		old := s.Twin(step)
		if len(s.is.held[step]) > 0 || step.Enclosing(syntax.Closure) != nil && step.Enclosing(syntax.Spawn) == nil {
			continue
		}
		for _, field := range ownFields(s.After, s.newLocals, step) {
			if old != nil && len(s.was.held[old]) == 0 && codediff.Head(old).Has(field) {
				continue
			}
			if name, users := s.file.protection()[s.After.Owner+"."+field].usualLock(); name != "" {
				methods := codediff.Count(users, "method")
				s.report(step, field, "%s is used without %s, which guards it in %s", code(field), code(name), methods)
			}
		}
	}
}

func lockAcrossIO(s *site) {
	for _, step := range s.New {
		locks := s.newlyUnder(step)
		if len(locks) == 0 || !s.Modified() {
			continue
		}
		if name := locks[0].name; blocks(step) {
			s.report(step, name, "%s now runs with %s held", step, code(name))
		} else if step.Kind == syntax.Call && s.Twin(step) != nil {
			if slow := s.file.reaches(s.After, step, blocks); slow != nil {
				s.report(step, name, "%s, which calls %s, now runs with %s held", step, slow, code(name))
			}
		}
	}
}

func lockRemoved(s *site) {
	if !s.Modified() || len(s.is.taken) >= len(s.was.taken) {
		return
	}
	for _, taken := range s.was.taken {
		if !hasLock(s.is.taken, taken.name) && !s.wentElsewhere(taken.at) && !s.removedWithItsWork(taken) {
			s.reportAt(taken.at.Line, true, taken.name, "%s is no longer taken", code(taken.name))
		}
	}
}

// removedWithItsWork reports whether every step under a lock has gone too, and nothing has come in their place.
func (s *site) removedWithItsWork(taken lock) bool {
	stays := func(step *syntax.Node) bool { return s.was.holds(step, taken.name) && s.Twin(step) != nil }
	writes := func(d codediff.Delta) bool { return d.New != nil }
	return !slices.ContainsFunc(s.Old, stays) && !slices.ContainsFunc(s.Deltas, writes)
}

func (s *site) wentElsewhere(step *syntax.Node) bool {
	return slices.ContainsFunc(s.Deltas, func(d codediff.Delta) bool { return d.Old == step && d.Elsewhere != nil })
}

func lockWeakened(s *site) {
	exclusive := func(locks []lock, name string) bool {
		return slices.ContainsFunc(locks, func(l lock) bool { return l.name == name && !l.shared })
	}
	for _, taken := range s.is.taken {
		if taken.shared && exclusive(s.was.taken, taken.name) && !exclusive(s.is.taken, taken.name) {
			s.report(taken.at, taken.name, "%s is now taken for reading, where it was exclusive", code(taken.name))
		}
	}
}

// touchesSharedState reports whether a step can touch shared state.
func touchesSharedState(step *syntax.Node) bool {
	return acts(step) && !lockNames.Ends(step.Name) && !unlockMethods.Ends(step.Name) ||
		step.Kind == syntax.Assign && (step.Name != ":=" && len(step.Target) > 1 || len(step.Value) > 2)
}

func lockScopeNarrowed(s *site) {
	for _, step := range s.New {
		old := s.Twin(step)
		for _, l := range s.was.held[old] {
			leftIt := hasLock(s.is.taken, l.name) && !s.is.holds(step, l.name)
			if leftIt && touchesSharedState(step) && s.surelyPaired(step) {
				s.report(step, l.name, "%s now runs outside %s", step, code(l.name))
			}
		}
	}
}

func lockScopeWidened(s *site) {
	for _, call := range s.kept(syntax.Call) {
		locks := s.newlyUnder(call)
		if len(locks) > 0 && call.Name != "" && !onlyReads(call) && len(call.Args) > 0 && s.surelyPaired(call) {
			s.report(call, locks[0].name, "%s now runs with %s held", call, code(locks[0].name))
		}
	}
}

func lockNested(s *site) {
	for _, inner := range s.is.taken {
		for _, outer := range s.newlyUnder(inner.at) {
			known := slices.ContainsFunc(s.was.taken, func(l lock) bool {
				return l.name == inner.name && s.was.holds(l.at, outer.name)
			})
			if outer.name != inner.name && !known {
				s.report(inner.at, inner.name, "%s is now taken while %s is held", code(inner.name), code(outer.name))
			}
		}
	}
}
