package signal

import (
	"slices"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

var taskRules = []*Rule{
	{
		ID: "waitgroup-add-in-task", Weight: strong, check: waitGroupAddInTask,
		Pitfalls: []string{"shutdown-cancellation", "data-race"},
		Why:      "A task that registers itself can be missed by a waiter that gets there first.",
	},
	{
		ID: "store-after-cas", Weight: strong, check: storeAfterCAS,
		Pitfalls: []string{"lost-update", "data-race"},
		Why:      "A plain store overwrites whatever another task has swapped in since the comparison.",
	},
	{
		ID: "wakeup-removed", Weight: fair, check: wakeupRemoved,
		Pitfalls: []string{"deadlock"},
		Why:      "A waiter that is not woken on every path waits for ever on a quiet system.",
	},
	{
		ID: "flag-reset-changed", Weight: fair, check: flagResetChanged,
		Pitfalls: []string{"deadlock"},
		Why:      "A flag that gates progress must be cleared on every path, the failing ones too.",
	},
	{
		ID: "made-concurrent", Weight: fair, check: madeConcurrent,
		Pitfalls: []string{"data-race", "shutdown-cancellation"},
		Why:      "Work that used to finish before the next step now overlaps it, and can outlive its owner.",
	},
	{
		ID: "wait-removed", Weight: fair, check: waitRemoved,
		Pitfalls: []string{"shutdown-cancellation", "data-race"},
		Why:      "The code after a wait relies on the awaited work being over.",
	},
	{
		ID: "wait-added", Weight: fair, check: waitAdded,
		Pitfalls: []string{"deadlock", "head-of-line-block"},
		Why:      "A wait with no deadline hangs if the other side has stopped, or needs the thread that is waiting.",
	},
	{
		ID: "task-spawned", Weight: weak, check: taskSpawned,
		Pitfalls: []string{"resource-leak", "shutdown-cancellation"},
		Why:      "A new task needs a bound on how many run, and something that ends it at shutdown.",
	},
	{
		ID: "work-limit-removed", Weight: fair, check: workLimitRemoved,
		Pitfalls: []string{"starvation", "head-of-line-block"},
		Why:      "A loop that no longer yields or stops at a limit keeps everything else waiting under load.",
	},
}

var (
	spawners   = words.Of("spawn spawnblocking createtask ensurefuture runasync supplyasync pthreadcreate thread go")
	submitters = words.Of("submit execute")
	executors  = words.Of("executor pool workers")
	waitGroups = words.Of("wg waitgroup phaser")
	wakeups    = words.Of("signal broadcast notify notifyall wake wakeup countdown unpark")
	gates      = words.Of("inprogress progress busy running pending inflight active paused blocked")
	deadlines  = words.Of("timeout deadline timed ctx")
	yields     = words.Of("yield gosched yieldnow schedyield setimmediate")
	workLimits = words.Of("max limit budget quantum batch")
)

func spawns(step *syntax.Node) bool {
	return step.Kind == syntax.Spawn || step.Kind == syntax.Call &&
		(spawners.Is(step.Name) || submitters.Starts(step.Name) && executors.In(step.Target.LastName()))
}

// spawnerOf returns what starts the task that a step runs in, or nil.
func spawnerOf(step *syntax.Node) *syntax.Node {
	deferred := false
	for outer := step.Parent; outer != nil; outer = outer.Parent {
		deferred = deferred || outer.Kind == syntax.Closure
		if spawns(outer) && (deferred || outer.Kind == syntax.Spawn && step.Parent == outer) {
			return outer
		}
	}
	return nil
}

// countsTask reports whether a call tells a wait group of one more task.
func countsTask(call *syntax.Node) bool {
	adds := call.Kind == syntax.Call && (call.Name == "Add" || call.Name == "register")
	return adds && waitGroups.In(call.Target.LastName())
}

func waitGroupAddInTask(s *site) {
	for _, call := range s.New {
		if !countsTask(call) {
			continue
		}
		group, old := call.Target.String(), s.Twin(call)
		later := func(step *syntax.Node) bool { return spawns(step) && precedes(call, step) }
		switch {
		case slices.ContainsFunc(s.New, later):
		case spawnerOf(call) != nil && (old == nil || spawnerOf(old) == nil):
			s.report(call, group, "%s runs inside the task that it counts", call)
		case old == nil && call.Parent == nil && slices.ContainsFunc(s.New, func(done *syntax.Node) bool {
			return done.Name == "Done" && done.Target.Equal(call.Target) && done.Enclosing(syntax.Closure) == nil
		}):
			s.report(call, group,
				"%s and its `Done` are in one function, so the task is counted only once it runs", call)
		}
	}
}

var (
	swaps  = words.Of("compareandswap* compareandset* compareexchange* cas")
	stores = words.Of("store set lazyset")
)

// atomicOf names the variable that an atomic operation works on.
func atomicOf(call *syntax.Node) string {
	if len(call.Args) > 0 && len(call.Args[0]) > 1 && call.Args[0][0].Text == "&" {
		return call.Args[0][1:].String()
	}
	return call.Target.String()
}

func storeAfterCAS(s *site) {
	swapOf := func(steps []*syntax.Node, variable string) *syntax.Node {
		return findCall(steps, func(call *syntax.Node) bool {
			return swaps.Is(call.Name) && atomicOf(call) == variable
		})
	}
	for _, store := range s.New {
		if store.Kind != syntax.Call || !stores.Starts(store.Name) || atomicOf(store) == "" {
			continue
		}
		variable := atomicOf(store)
		swap := swapOf(s.After.Body, variable)
		switch {
		case swap != nil && precedes(swap, store) && (s.Twin(store) == nil || s.Twin(swap) == nil):
			s.report(store, variable, "%s follows %s without comparing again", store, swap)
		case swap == nil && s.Modified() && s.Twin(store) == nil && swapOf(s.Before.Body, variable) != nil:
			s.report(store, variable, "%s takes the place of %s", store, swapOf(s.Before.Body, variable))
		}
	}
}

func wakeupRemoved(s *site) {
	s.reportWeakened(func(call *syntax.Node) bool { return acts(call) && wakeups.In(call.Name) })
	if len(s.added(syntax.Send)) == 0 {
		for _, send := range s.removed(syntax.Send) {
			s.report(send, send.Target.String(), "nothing is sent on %s here any more", send.Target)
		}
	}
}

// clearedFlag names the gating flag that a step clears, or is empty.
func clearedFlag(step *syntax.Node) string {
	clearsField := step.Kind == syntax.Assign && step.Name == "=" && len(step.Target) > 1 && isFalse(step.Value)
	passesFalse := step.Kind == syntax.Call && len(step.Args) > 0 && isFalse(step.Args[0])
	switch {
	case clearsField && gates.In(step.Target.LastName()):
		return step.Target.String()
	case passesFalse && stores.Starts(step.Name) && gates.In(spell(step)):
		return spell(step)
	}
	return ""
}

func flagResetChanged(s *site) {
	if !s.Modified() {
		return
	}
	for _, old := range s.Old {
		flag, now := clearedFlag(old), s.Twin(old)
		switch {
		case flag == "":
		case now == nil && !s.wentElsewhere(old):
			s.report(old, flag, "%s is no longer cleared here", code(flag))
		case now != nil && s.displaced(now):
			s.report(now, flag, "%s is now cleared on other paths than before", code(flag))
		}
	}
}

// displaced reports whether a kept step has left its branch, loop or deferred block for another.
func (s *site) displaced(step *syntax.Node) bool {
	old := s.Twin(step)
	for _, kind := range []syntax.NodeKind{syntax.Defer, syntax.Loop, syntax.Case, syntax.Catch} {
		if (old.Enclosing(kind) == nil) != (step.Enclosing(kind) == nil) {
			return true
		}
	}
	return s.newCondition(step) != nil
}

func madeConcurrent(s *site) {
	for _, call := range s.kept(syntax.Call) {
		old := s.Twin(call)
		switch {
		case call.Name == "" || onlyReads(call) || !s.surelyPaired(call) || countsTask(call):
		case spawnerOf(call) != nil && spawnerOf(old) == nil:
			s.report(spawnerOf(call), spell(call), "%s now runs in a task of its own", call)
		case old.Parent != nil && old.Parent.Kind == syntax.Await && !isInner(call):
			s.report(call, spell(call), "%s is no longer awaited", call)
		}
	}
}

func waitsForTask(call *syntax.Node) bool {
	if waits.Is(call.Name) {
		return call.Name != "join" && call.Name != "Join" || len(call.Args) == 0
	}
	return acts(call) && waits.In(call.Name) && !stores.Starts(call.Name)
}

func waitRemoved(s *site) {
	for _, call := range s.lostCalls(waitsForTask) {
		s.report(call, spell(call), "%s is no longer waited for", call)
	}
}

func waitAdded(s *site) {
	for _, step := range slices.Concat(s.added(syntax.Call), s.added(syntax.Receive), s.added(syntax.Send)) {
		newWait := step.Kind == syntax.Call && waitsForTask(step) && s.oldCalls[step.Name] == 0
		waiting := newWait || step.Kind != syntax.Call && blocks(step)
		if waiting && !deadlines.Among(codediff.Head(step)) && spawnerOf(step) == nil {
			s.report(step, spell(step), "%s now blocks here, with no deadline", step)
		}
	}
}

func taskSpawned(s *site) {
	count := func(steps []*syntax.Node) int {
		return len(slices.DeleteFunc(slices.Clone(steps), func(step *syntax.Node) bool { return !spawns(step) }))
	}
	for _, step := range slices.Concat(s.added(syntax.Spawn), s.added(syntax.Call)) {
		if !spawns(step) || count(s.New) <= count(s.Old) {
			continue
		}
		work := findCall(slices.Concat(step.Inner, step.Body), func(call *syntax.Node) bool {
			return call.Name != "" && call.Enclosing(syntax.Defer) == nil && !lockNames.Ends(call.Name)
		})
		if work == nil {
			work = step
		}
		s.report(step, spell(work), "a new task runs %s", work)
	}
}

func workLimitRemoved(s *site) {
	for _, call := range s.lostCalls(func(call *syntax.Node) bool { return yields.Is(call.Name) }) {
		s.report(call, spell(call), "the loop no longer yields through %s", call)
	}
	for _, branch := range s.removed(syntax.If) {
		limit := workLimits.Find(branch.Value)
		exit := exitOf(branch.Body)
		if exit != nil && exit.Name == "break" && limit != "" && !s.After.Tokens.Has(limit) {
			s.report(branch, limit, "the loop no longer stops when %s", branch)
		}
	}
}
