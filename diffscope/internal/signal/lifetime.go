package signal

import (
	"slices"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

var lifetimeRules = []*Rule{
	{
		ID: "heartbeat-changed", Weight: strong, check: heartbeatChanged,
		Pitfalls: []string{"lease-expiry"},
		Why:      "A lease lapses under a live holder when its renewal stops, starts late or waits behind other work.",
	},
	{
		ID: "timer-changed", Weight: fair, check: timerChanged,
		Pitfalls: []string{"lease-expiry", "shutdown-cancellation"},
		Why: "A timer that is stopped early or not armed again never fires, " +
			"and one that is not stopped fires after its owner has gone.",
	},
	{
		ID: "cancel-removed", Weight: fair, check: cancelRemoved,
		Pitfalls: []string{"shutdown-cancellation", "resource-leak"},
		Why:      "Work that nothing cancels goes on after its caller has given up, and holds up shutdown.",
	},
	{
		ID: "close-removed", Weight: strong, check: closeRemoved,
		Pitfalls: []string{"resource-leak"},
		Why: "A file, connection or buffer that one path fails to release leaks once for every pass over " +
			"that path.",
	},
	{
		ID: "close-moved", Weight: fair, check: closeMoved,
		Pitfalls: []string{"shutdown-cancellation", "data-race"},
		Why:      "Teardown in another order releases something that a step or a task still uses.",
	},
	{
		ID: "close-skipped", Weight: fair, check: closeSkipped,
		Pitfalls: []string{"resource-leak", "deadlock"},
		Why:      "A new way out of a function misses the clean-up at its end.",
	},
	{
		ID: "ownership-changed", Weight: fair, check: ownershipChanged,
		Pitfalls: []string{"data-race", "resource-leak"},
		Why: "An object that is freed or recycled under other conditions may still be in use, " +
			"or may never be released.",
	},
}

var (
	heartbeats = words.Of("heartbeat* keepalive renew* ping")
	timers     = words.Of("timer ticker settimeout setinterval cleartimeout clearinterval afterfunc")
	cancels    = words.Of("cancel abort stop shutdown interrupt")
	closes     = words.Of("close fclose free release dispose destroy unref decref munmap unsubscribe")
	owners     = words.Of("recycle retain unref ref incref decref refcount free")
	stopping   = words.Of("done quit stop stopped stopping shutdown closed closing cancel* interrupted aborted")
)

func isHeartbeat(call *syntax.Node) bool { return acts(call) && heartbeats.In(spell(call)) }

func usesTimer(call *syntax.Node) bool {
	return !onlyReads(call) && (timers.In(call.Name) || acts(call) && timers.Ends(call.Target.LastName()))
}

func releases(call *syntax.Node) bool {
	closing := closes.Starts(call.Name) || closes.Ends(call.Name)
	return closing && acts(call) && !lockNames.Ends(call.Target.LastName())
}

func heartbeatChanged(s *site) {
	s.reportWeakened(isHeartbeat)
	s.reportMoved(isHeartbeat, acts)
	s.reportRelocated(isHeartbeat)
}

func timerChanged(s *site) {
	s.reportWeakened(usesTimer)
	s.reportMoved(usesTimer, acts)
	s.reportRelocated(usesTimer)
}

func cancelRemoved(s *site) {
	s.reportWeakened(func(call *syntax.Node) bool { return acts(call) && cancels.Starts(call.Name) })
	for _, arm := range s.removed(syntax.Case) {
		inKeptSelect := arm.Parent != nil && s.Twin(arm.Parent) != nil && arm.Parent.Name == "select"
		if inKeptSelect && stopping.Among(arm.Value) {
			s.report(arm, spell(arm), "the wait no longer ends on %s", arm)
		}
	}
	for _, loop := range s.reworded(syntax.Loop) {
		if word := stopping.Find(s.Twin(loop).Value); word != "" && !stopping.Among(loop.Tokens) {
			s.report(loop, word, "the loop no longer checks %s", code(word))
		}
	}
	for _, call := range s.reworded(syntax.Call) {
		head := codediff.Head(call)
		if (head.Has("Background") || head.Has("WithoutCancel")) && !s.Twin(call).Tokens.Has("Background") {
			s.report(call, spell(call), "%s now gets a context that its caller cannot cancel", call)
		}
	}
}

func closeRemoved(s *site) { s.reportWeakened(releases) }

func closeMoved(s *site) {
	teardown := func(call *syntax.Node) bool { return releases(call) || acts(call) && cancels.Starts(call.Name) }
	s.reportMoved(teardown, touchesSharedState)
	s.reportRelocated(teardown)
	for _, call := range s.kept(syntax.Call) {
		leftDefer := call.Enclosing(syntax.Defer) == nil && s.Twin(call).Enclosing(syntax.Defer) != nil
		if leftDefer && teardown(call) && s.surelyPaired(call) {
			s.report(call, spell(call), "%s no longer runs on every way out", call)
		}
	}
}

func closeSkipped(s *site) {
	if s.file.semantics.ReleasesOnExit {
		return
	}
	for _, exit := range slices.Concat(s.added(syntax.Return), s.added(syntax.Throw)) {
		branch := conditionOf(exit)
		if branch == nil || s.Twin(branch) != nil || findCall(branch.Body, releases) != nil {
			continue
		}
		for _, release := range s.kept(syntax.Call) {
			skipped := release.Parent == nil && precedes(exit, release) && exit.Enclosing(syntax.Closure) == nil
			if skipped && releases(release) && s.acquiredBefore(release, branch) {
				s.report(exit, spell(release), "leaving when %s skips %s", branch, release)
			}
		}
	}
}

// acquiredBefore reports whether what a call releases was assigned before a step, and is not what that step tests.
func (s *site) acquiredBefore(release, step *syntax.Node) bool {
	resource := release.Target.LastName()
	if len(release.Args) > 0 {
		resource = release.Args[0].LastName()
	}
	return !step.Value.Has(resource) && slices.ContainsFunc(s.New, func(assign *syntax.Node) bool {
		return assign.Kind == syntax.Assign && assign.Target.Has(resource) && assign.EndLine < step.Line-1
	})
}

func ownershipChanged(s *site) {
	counts := func(call *syntax.Node) bool { return !onlyReads(call) && owners.In(call.Name) }
	for _, call := range s.added(syntax.Call) {
		if counts(call) && s.gained(call) && !s.releasesOwn(call) {
			s.report(call, spell(call), "%s is now called here", call)
		}
	}
	for _, branch := range s.reworded(syntax.If) {
		call := findCall(branch.Body, counts)
		if call != nil && conditionOf(call) == branch && exitOf(branch.Body) == nil {
			s.report(branch, spell(call), "%s now runs when %s, where it ran when %s", call, branch, s.Twin(branch))
		}
	}
}

// releasesOwn reports whether a call frees a local of the function.
func (s *site) releasesOwn(call *syntax.Node) bool {
	object := call.Target
	if len(call.Args) > 0 {
		object = call.Args[0]
	}
	return len(object) == 1 && s.newLocals[object[0].Text]
}
