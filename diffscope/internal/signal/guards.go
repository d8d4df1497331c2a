package signal

import (
	"slices"

	"github.com/testplan/testplan/internal/code/syntax"
)

var guardRules = []*Rule{
	{
		ID: "guard-removed", Weight: fair, Topical: true, check: guardRemoved,
		Pitfalls: []string{"error-swallowed"},
		Why:      "The case that the guard kept out now reaches code that was written without it in mind.",
	},
	{
		ID: "guard-loosened", Weight: fair, Topical: true, check: guardLoosened,
		Pitfalls: []string{"error-swallowed"},
		Why:      "Some of the cases that the condition kept out now get through.",
	},
	{
		ID: "guard-widened", Weight: fair, Topical: true, check: guardWidened,
		Pitfalls: []string{"starvation"},
		Why:      "Cases that used to be handled are now turned away or passed over.",
	},
	{
		ID: "boundary-changed", Weight: fair, Topical: true, check: boundaryChanged,
		Pitfalls: []string{"change-feed-gap"},
		Why:      "The two versions differ only at the edge of the range, where ordinary tests seldom land.",
	},
	{
		ID: "early-exit-added", Weight: weak, Topical: true, check: earlyExitAdded,
		Pitfalls: []string{"deadlock"},
		Why: "Whatever the rest of the function did for this case, such as replying or updating state, " +
			"no longer happens.",
	},
	{
		ID: "step-made-conditional", Weight: weak, Topical: true, check: stepMadeConditional,
		Pitfalls: []string{"replica-divergence"},
		Why:      "Later code may still count on a step that no longer always runs.",
	},
	{
		ID: "condition-changed", Weight: weak, Topical: true, check: conditionChanged,
		Pitfalls: []string{"error-swallowed"},
		Why:      "The inputs on which the old and the new condition disagree take a path that they never took.",
	},
}

var (
	comparisons = []string{"<", "<=", ">", ">=", "==", "!=", "===", "!=="}
	connectives = []string{"&&", "||", "!", "and", "or", "not"}
)

// lostGuards lists the removed ifs that kept a case out, and whose question is no longer asked.
func (s *site) lostGuards() []*syntax.Node {
	return slices.DeleteFunc(s.removed(syntax.If), func(branch *syntax.Node) bool {
		protected := exitOf(branch.Body) == nil && slices.ContainsFunc(branch.Body, func(step *syntax.Node) bool {
			return s.Twin(step) != nil && s.surelyPaired(step) && depth(s.Twin(step)) < depth(step)
		})
		wholeBlockGone := branch.Parent != nil && s.Twin(branch.Parent) == nil
		return exitOf(branch.Body) == nil && !protected || wholeBlockGone || checksError(branch.Value) ||
			s.checkedIn(s.New, branch.Value) || s.checksRemovedLocal(branch)
	})
}

// checksRemovedLocal reports whether a condition is about a local that has gone with it.
func (s *site) checksRemovedLocal(branch *syntax.Node) bool {
	gone := func(name string) bool { return branch.Value.Has(name) && !s.After.Tokens.Has(name) }
	return slices.ContainsFunc(s.Old, func(assign *syntax.Node) bool {
		removed := assign.Kind == syntax.Assign && s.Twin(assign) == nil && !within(assign, branch)
		return removed && len(assign.Target) <= 3 && slices.ContainsFunc(namesOf(assign.Target), gone)
	})
}

// newGuards lists the added ifs that leave early, for a reason other than a failed call.
func (s *site) newGuards() []*syntax.Node {
	return slices.DeleteFunc(s.added(syntax.If), func(branch *syntax.Node) bool {
		return exitOf(branch.Body) == nil || checksError(branch.Value) || s.checkedIn(s.Old, branch.Value)
	})
}

// checkedIn reports whether a step that one side alone has mentions all the names of a condition.
func (s *site) checkedIn(side []*syntax.Node, condition syntax.Tokens) bool {
	names := namesOf(condition)
	return slices.ContainsFunc(side, func(step *syntax.Node) bool {
		twin := s.Twin(step)
		return len(step.Value) > 0 && (twin == nil || !twin.Value.Equal(step.Value)) &&
			!slices.ContainsFunc(names, func(name string) bool { return !step.Value.Has(name) })
	})
}

func guardRemoved(s *site) {
	for _, branch := range s.lostGuards() {
		if exit := exitOf(branch.Body); exit != nil {
			s.report(branch, spell(branch), "%s no longer leads to %s", branch, exit)
		} else {
			s.report(branch, spell(branch), "%s no longer depends on %s", branch.Body[0], branch)
		}
	}
	for _, call := range s.lostCalls(isAssertion) {
		s.report(call, call.Tokens.String(), "%s is gone", call.Tokens)
	}
}

// shiftOf returns the term by which a reworded condition has come to hold more often, or less often.
func (s *site) shiftOf(branch *syntax.Node) (term syntax.Tokens, moreOften bool, phrase string) {
	before, after := s.Twin(branch).Value, branch.Value
	if term := extraTerm(after, before, "||"); term != nil {
		return term, true, "is now also taken when"
	}
	if term := extraTerm(before, after, "&&"); term != nil {
		return term, true, "no longer requires"
	}
	if term := extraTerm(after, before, "&&"); term != nil {
		return term, false, "now also requires"
	}
	return extraTerm(before, after, "||"), false, "is no longer taken when"
}

// reportShifts reports the conditions that let more cases, or fewer, through to the work that they protect.
func (s *site) reportShifts(more bool) {
	for _, branch := range s.reworded(syntax.If) {
		term, moreOften, phrase := s.shiftOf(branch)
		if term == nil {
			continue
		}
		letsMoreThrough := moreOften != (exitOf(branch.Body) != nil)
		if letsMoreThrough == more && (more || !checksPresence(term)) {
			s.report(branch, term.String(), "the branch on %s %s %s", s.Twin(branch), phrase, term)
		}
	}
}

func guardLoosened(s *site) { s.reportShifts(true) }
func guardWidened(s *site)  { s.reportShifts(false) }

func boundaryChanged(s *site) {
	for _, branch := range slices.Concat(s.reworded(syntax.If), s.reworded(syntax.Loop), s.reworded(syntax.Return)) {
		old := s.Twin(branch)
		byOne := offByOne(old.Value, branch.Value) || offByOne(branch.Value, old.Value)
		if byOne || movesEdge(old.Value, branch.Value) {
			s.report(branch, branch.Value.String(), "%s was %s", branch.Value, old.Value)
		}
	}
}

// movesEdge reports whether two conditions differ in one comparison, and are not plain opposites.
func movesEdge(before, after syntax.Tokens) bool {
	at, ok := soleDifference(before, after)
	if !ok {
		return false
	}
	was, is := before[at].Text, after[at].Text
	return slices.Contains(comparisons, was) && slices.Contains(comparisons, is) && !flipsEquality(was, is)
}

// offByOne reports whether longer is shorter with a "+ 1" or a "- 1" put in.
func offByOne(shorter, longer syntax.Tokens) bool {
	if len(longer) != len(shorter)+2 {
		return false
	}
	for i := range len(longer) - 1 {
		byOne := (longer[i].Text == "+" || longer[i].Text == "-") && longer[i+1].Text == "1"
		if byOne && longer[:i].Equal(shorter[:i]) && longer[i+2:].Equal(shorter[i:]) {
			return true
		}
	}
	return false
}

func earlyExitAdded(s *site) {
	for _, branch := range s.newGuards() {
		if checksPresence(branch.Value) || branch.Parent != nil && s.Twin(branch.Parent) == nil {
			continue
		}
		at := slices.IndexFunc(s.New, func(step *syntax.Node) bool {
			follows := step.Line > branch.EndLine && (branch.Parent == nil || within(step, branch.Parent))
			matters := s.Twin(step) != nil && touchesSharedState(step) && step.Name != ":="
			return follows && matters && !repeatedIn(branch, step)
		})
		if at >= 0 {
			s.report(branch, spell(branch), "when %s, %s now skips %s", branch, exitOf(branch.Body), s.New[at])
		}
	}
}

// repeatedIn reports whether a branch takes a step itself before it leaves.
func repeatedIn(branch, step *syntax.Node) bool {
	return slices.ContainsFunc(branch.Body, func(own *syntax.Node) bool { return sameTokens(own, step) })
}

func stepMadeConditional(s *site) {
	for _, step := range s.New {
		if !touchesSharedState(step) || s.Twin(step) == nil {
			continue
		}
		branch := s.newCondition(step)
		if branch != nil && !checksError(branch.Value) && !checksOwnTarget(branch, step) {
			s.report(branch, spell(branch), "%s now depends on %s", step, branch)
		}
	}
}

// checksOwnTarget reports whether a branch only makes sure that the object of a call is there.
func checksOwnTarget(branch, step *syntax.Node) bool {
	return step.Kind == syntax.Call && checksPresence(branch.Value) && sameNames(branch.Value, step.Target)
}

func conditionChanged(s *site) {
	for _, branch := range slices.Concat(s.reworded(syntax.If), s.reworded(syntax.Loop)) {
		old := s.Twin(branch)
		term, _, _ := s.shiftOf(branch)
		bothDecide := len(branch.Target) == 0 && len(branch.Value) > 0 && len(old.Value) > 0
		onFailure := checksError(branch.Value) || checksError(old.Value)
		if term == nil && bothDecide && !onFailure && !slices.Equal(operators(old.Value), operators(branch.Value)) {
			s.report(branch, spell(branch), "%s was %s", branch, old)
		}
	}
}

// operators lists a condition's logic, which stays the same when only the way to reach a value changes.
func operators(condition syntax.Tokens) []string {
	var all []string
	for _, token := range condition {
		isOperator := slices.Contains(comparisons, token.Text) || slices.Contains(connectives, token.Text)
		if isOperator || token.Kind == syntax.Number {
			all = append(all, token.Text)
		}
	}
	return all
}
