package signal

import (
	"slices"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

var errorRules = []*Rule{
	{
		ID: "error-dropped", Weight: strong, check: errorDropped,
		Pitfalls: []string{"error-swallowed"},
		Why:      "The caller goes on as if a step had worked when it has failed.",
	},
	{
		ID: "error-made-conditional", Weight: strong, check: errorMadeConditional,
		Pitfalls: []string{"error-swallowed"},
		Why:      "The failures that the new condition leaves out now pass for success.",
	},
	{
		ID: "error-added", Weight: weak, Topical: true, check: errorAdded,
		Pitfalls: []string{"error-swallowed"},
		Why:      "Unchanged callers may take a new kind of failure for one that they know.",
	},
	{
		ID: "assertion-added", Weight: weak, Topical: true, check: assertionAdded,
		Pitfalls: []string{"crash-recovery"},
		Why:      "A state that is rare but legal, as after a restart or a failover, now stops the process.",
	},
	{
		ID: "backoff-removed", Weight: strong, check: backoffRemoved,
		Pitfalls: []string{"retry-storm"},
		Why:      "Retries without a pause or a limit multiply the load on whatever is already failing.",
	},
	{
		ID: "token-minted-in-retry", Weight: strong, check: tokenMintedInRetry,
		Pitfalls: []string{"idempotency-cold-cache", "id-collision"},
		Why:      "Each attempt carries a new identity, so the receiver cannot tell a retry from a new request.",
	},
	{
		ID: "retry-added", Weight: fair, check: retryAdded,
		Pitfalls: []string{"retry-storm", "idempotency-cold-cache"},
		Why:      "An attempt that failed may still have taken effect, and many clients retry at the same moment.",
	},
}

var (
	pauses   = words.Of("sleep usleep backoff jitter delay")
	retries  = words.Of("retry retries retrying attempt attempts tries reconnect*")
	minters  = words.Of("uuid randomuuid ulid nanoid newid nextid generateid nonce newtoken")
	failures = words.Of("err error errorf exception")
)

// fails reports whether a step hands a failure to the caller.
func fails(step *syntax.Node) bool {
	if step.Kind == syntax.Return && len(step.Args) > 0 {
		return failures.Among(step.Args[len(step.Args)-1])
	}
	return step.Kind == syntax.Throw || isFatal(step)
}

func passesFailureOn(block []*syntax.Node) bool {
	for step := range syntax.Walk(block) {
		if fails(step) {
			return true
		}
	}
	return false
}

func errorDropped(s *site) {
	for _, call := range s.kept(syntax.Call) {
		dropped := resultChecked(s.Twin(call)) && resultIgnored(call)
		if dropped && call.Name != "" && s.surelyPaired(call) && s.sameResults(call) {
			s.report(call, spell(call), "the failure of %s is now ignored", call)
		}
	}
	for _, handler := range slices.Concat(s.kept(syntax.If), s.kept(syntax.Catch)) {
		old := s.Twin(handler)
		handlesFailure := handler.Kind == syntax.Catch || checksError(handler.Value)
		passedItOn := passesFailureOn(old.Body) && exitOf(old.Body) != nil
		if handlesFailure && passedItOn && swallows(handler) && s.sameCause(old, handler) {
			s.report(handler, spell(handler), "the failure caught by %s is no longer passed on", handler)
		}
	}
	for _, handler := range s.added(syntax.Catch) {
		call := findCall(handler.Parent.Body, func(call *syntax.Node) bool {
			return s.Twin(call) != nil && s.Twin(call).Enclosing(syntax.Try) == nil
		})
		if call != nil && swallows(handler) {
			s.report(handler, spell(call), "a failure of %s is now caught and not passed on", call)
		}
	}
}

// sameResults is false where the callee itself has stopped returning an error.
func (s *site) sameResults(call *syntax.Node) bool {
	return isInner(call) || !s.file.newResultType[call.Name]
}

// sameCause reports whether two handlers follow the same call. Handlers read alike, so they may be paired by chance.
func (s *site) sameCause(before, after *syntax.Node) bool {
	cause := func(steps []*syntax.Node, handler *syntax.Node) (name string) {
		for _, step := range steps {
			if step.Kind == syntax.Call && step.Line <= handler.Line {
				name = step.Name
			}
		}
		return name
	}
	return cause(s.Old, before) == cause(s.New, after)
}

// swallows reports whether a handler at most logs what it has caught.
func swallows(handler *syntax.Node) bool {
	for step := range syntax.Walk(handler.Body) {
		works := step.Kind == syntax.Assign || step.Kind == syntax.Send || acts(step) && !codediff.Observes(step)
		if works || fails(step) {
			return false
		}
	}
	return len(handler.Else) == 0
}

func resultChecked(call *syntax.Node) bool {
	if !isInner(call) {
		return false
	}
	user := call.Parent
	return user.Name == "?" || user.Kind == syntax.Assign && errorNames.Is(user.Target.LastName()) ||
		user.Kind == syntax.If && passesFailureOn(user.Body) && errorNames.Among(user.Value)
}

func resultIgnored(call *syntax.Node) bool {
	if !isInner(call) {
		return call.Parent == nil || call.Parent.Kind != syntax.Closure
	}
	user := call.Parent
	return user.Kind == syntax.Assign && len(user.Target) > 0 && user.Target[len(user.Target)-1].Text == "_" ||
		user.Kind == syntax.Call && (user.Name == "ok" || user.Name == "unwrap_or_default")
}

func errorMadeConditional(s *site) {
	for _, branch := range s.reworded(syntax.If) {
		old := s.Twin(branch)
		extra := extraTerm(branch.Value, old.Value, "&&")
		if extra != nil && passesFailureOn(branch.Body) && errorNames.Among(old.Value) {
			s.report(branch, extra.String(), "the failure behind %s is now passed on only if %s", old, extra)
		}
	}
	for _, exit := range slices.Concat(s.kept(syntax.Return), s.kept(syntax.Throw)) {
		if !fails(exit) || exit.Name == "?" {
			continue
		}
		branch, handler := s.newCondition(exit), s.Twin(s.Twin(exit).Parent)
		inSameHandler := branch != nil && handler != nil && branch.Parent == handler
		if inSameHandler && len(branch.Else) == 0 && exitOf(handler.Body) == nil {
			s.report(branch, spell(branch), "%s now happens only if %s", exit, branch)
		}
	}
}

func errorAdded(s *site) {
	for _, exit := range slices.Concat(s.added(syntax.Throw), s.added(syntax.Return)) {
		value := exit.Value
		if len(exit.Args) > 0 {
			value = exit.Args[len(exit.Args)-1]
		}
		for _, token := range value {
			specific := token.Kind == syntax.Ident && failures.In(token.Text) && len(words.Split(token.Text)) > 1
			unknown := specific && !s.oldWords[token.Text] && !s.newLocals[token.Text]
			if unknown && exit.Name != "?" {
				s.report(exit, token.Text, "callers can now get %s", code(token.Text))
			}
		}
	}
}

func assertionAdded(s *site) {
	for _, call := range s.added(syntax.Call) {
		branch := conditionOf(call)
		switch {
		case !s.gained(call):
		case isAssertion(call) && len(call.Args) > 0:
			s.report(call, call.Args[0].String(), "%s is now asserted", call.Tokens)
		case isFatal(call) && branch != nil && !checksError(branch.Value):
			s.report(call, spell(branch), "the process now stops when %s", branch)
		}
	}
}

// retryAround returns the loop or the retrying helper that repeats a step, or nil.
func retryAround(step *syntax.Node) *syntax.Node {
	inClosure := false
	for outer := step.Parent; outer != nil; step, outer = outer, outer.Parent {
		inClosure = inClosure || outer.Kind == syntax.Closure
		if outer.Kind == syntax.Call && inClosure && retries.In(spell(outer)) {
			return outer
		}
		if outer.Kind != syntax.Loop {
			continue
		}
		countsAttempts := !isInner(step) && (retries.Among(outer.Value) || retries.Among(outer.Target))
		endless := len(outer.Target) == 0 && len(outer.Value) <= 1
		if countsAttempts || endless && retries.Among(outer.Tokens) {
			return outer
		}
	}
	return nil
}

func backoffRemoved(s *site) {
	for _, call := range s.lostCalls(named(pauses)) {
		if loop := call.Enclosing(syntax.Loop); loop != nil && s.Twin(loop) != nil || retries.In(s.After.Name) {
			s.report(call, spell(call), "the next attempt no longer waits for %s", call)
		}
	}
	for _, guard := range s.removed(syntax.If) {
		if word := retries.Find(guard.Value); word != "" && exitOf(guard.Body) != nil && !s.After.Tokens.Has(word) {
			s.report(guard, word, "attempts no longer end when %s", guard)
		}
	}
}

func tokenMintedInRetry(s *site) {
	for _, call := range s.New {
		if call.Kind != syntax.Call || !minters.In(spell(call)) {
			continue
		}
		old := s.Twin(call)
		newlyRetried := retryAround(call) != nil && (old == nil || retryAround(old) == nil)
		if newlyRetried || old == nil && retries.In(s.After.Name) {
			s.report(call, spell(call), "%s runs again on every attempt", call)
		}
	}
}

func retryAdded(s *site) {
	for _, call := range s.kept(syntax.Call) {
		retry := retryAround(call)
		if retry != nil && s.Twin(retry) == nil && retryAround(s.Twin(call)) == nil && !onlyReads(call) {
			s.report(retry, spell(call), "%s is now retried", call)
		}
	}
	for _, call := range s.added(syntax.Call) {
		if acts(call) && retries.Starts(call.Name) && s.oldCalls[call.Name] == 0 {
			s.report(call, spell(call), "%s is now called here", call)
		}
	}
}
