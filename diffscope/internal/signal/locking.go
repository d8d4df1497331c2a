package signal

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

var (
	lockMethods   = words.Of("lock rlock lockinterruptibly lockshared")
	unlockMethods = words.Of("unlock runlock unlockshared")
	lockFunctions = words.Of("lock rdlock wrlock")
	lockNames     = words.Of("lock rlock mu mtx mutex rwlock cond condition")
	guardTypes    = words.Of("lockguard uniquelock scopedlock sharedlock mutexlock")
	guardMethods  = words.Of("lock read write upgradable_read")
	unwrappers    = words.Of("unwrap expect")
)

// lock is one taking of a lock.
type lock struct {
	// name is the lock as the code spells it, and guard the variable that holds it, if any.
	name, guard string
	shared      bool
	// manual is set while the lock waits for a call that releases it.
	manual bool
	at     *syntax.Node
}

// field is the lock's name without the object that owns it.
func (l lock) field() string { return l.name[strings.LastIndexAny(l.name, ".>")+1:] }

// isRecursive reports whether the call that takes the lock is named for one that may be taken again.
func (l lock) isRecursive() bool { return strings.Contains(l.at.Name, "recur") }

// locking says which locks a function takes, and which of them it holds at each step.
type locking struct {
	taken []lock
	held  map[*syntax.Node][]lock
}

func (l locking) holds(step *syntax.Node, name string) bool { return hasLock(l.held[step], name) }

func hasLock(locks []lock, name string) bool {
	return slices.ContainsFunc(locks, func(l lock) bool { return l.name == name })
}

// lockTracer follows locks through one function by its block structure alone.
type lockTracer struct {
	locking
	symbol *syntax.Symbol
	style  language.Locking
}

func traceLocks(symbol *syntax.Symbol, style language.Locking) locking {
	if symbol == nil {
		return locking{}
	}
	t := &lockTracer{locking{held: map[*syntax.Node][]lock{}}, symbol, style}
	if slices.Contains(symbol.Modifiers, "synchronized") {
		t.taken = []lock{{name: "this", at: &syntax.Node{Lines: symbol.Lines, Tokens: symbol.Tokens}}}
	}
	t.block(symbol.Body, t.taken)
	return t.locking
}

// block returns the locks that are held after the steps. It never changes held in place.
func (t *lockTracer) block(steps []*syntax.Node, held []lock) []lock {
	for _, step := range steps {
		held = t.step(step, held)
	}
	return held
}

func (t *lockTracer) step(step *syntax.Node, held []lock) []lock {
	if len(held) > 0 {
		t.held[step] = held
	}
	switch step.Kind {
	case syntax.Closure, syntax.Spawn:
		t.block(step.Body, nil)
		return held
	case syntax.Defer:
		return markDeferred(held, t.block(step.Body, held))
	}
	inside := t.block(step.Inner, held)
	if taken, ok := t.acquisition(step); ok {
		t.taken = append(t.taken, taken)
		inside = append(slices.Clip(inside), taken)
	}
	if name := t.release(step); name != "" {
		return slices.DeleteFunc(slices.Clone(inside), func(l lock) bool { return l.name == name || l.guard == name })
	}
	guards := t.style == language.LockGuards
	if guards && step.Kind == syntax.If && !step.Value.Has("let") {
		inside = held // a plain condition drops its temporaries before the branch
	}
	if step.Kind == syntax.Try {
		return t.try(step, inside)
	}
	after := t.block(step.Body, inside)
	otherwise := t.block(step.Else, inside)
	switch {
	case len(step.Body) > 0 && exitOf(step.Body) == nil && step.Kind != syntax.Case:
		return heldInBoth(held, after)
	case len(step.Else) > 0 && exitOf(step.Else) == nil:
		return heldInBoth(held, otherwise)
	case len(step.Body) > 0 || guards && !isInner(step) && !keepsGuard(step):
		return held
	case guards && step.Kind == syntax.Assign && len(inside) > len(held):
		inside = slices.Clone(inside)
		inside[len(inside)-1].guard = step.Target.LastName()
	}
	return inside
}

// try runs a finally block last, though what it releases is safe from the start.
func (t *lockTracer) try(step *syntax.Node, held []lock) []lock {
	after := held
	for _, clause := range step.Else {
		remaining := t.block(clause.Body, held)
		if clause.Kind == syntax.Defer {
			after = remaining
		}
	}
	return heldInBoth(after, t.block(step.Body, markDeferred(held, after)))
}

// markDeferred marks the locks that deferred code releases.
func markDeferred(held, remaining []lock) []lock {
	held = slices.Clone(held)
	for i := range held {
		held[i].manual = held[i].manual && hasLock(remaining, held[i].name)
	}
	return held
}

func heldInBoth(a, b []lock) []lock {
	return slices.DeleteFunc(slices.Clone(a), func(l lock) bool { return !hasLock(b, l.name) })
}

// keepsGuard reports whether a statement binds a guard, and not something read through one.
func keepsGuard(step *syntax.Node) bool {
	binds := step.Kind == syntax.Assign && step.Name == ":=" && step.Target.Key() != "_"
	if !binds || len(step.Value) == 0 || step.Value[0].Text == "*" {
		return false
	}
	for len(step.Inner) > 0 {
		step = step.Inner[0]
		if step.Kind == syntax.Call && !unwrappers.Is(step.Name) {
			return returnsGuard(step)
		}
	}
	return false
}

func returnsGuard(call *syntax.Node) bool {
	return len(call.Args) == 0 && len(call.Target) > 0 && guardMethods.Holds(call.Name)
}

// acquisition returns the lock that a step takes, if it takes one.
func (t *lockTracer) acquisition(step *syntax.Node) (lock, bool) {
	byArgument := t.style == language.LockFunctions || t.style == language.LockDeclarations
	switch {
	case step.Kind == syntax.With:
		locks := step.Name == "synchronized" || lockNames.Ends(step.Value.LastName())
		return lock{name: step.Value.String(), at: step}, locks
	case step.Kind == syntax.Assign && byArgument && step.Name == ":=":
		declaration := t.symbol.Tokens.Within(syntax.Lines{Line: step.Line, EndLine: step.Line})
		guarded := slices.ContainsFunc(declaration, func(token syntax.Token) bool { return guardTypes.Is(token.Text) })
		if !guarded {
			break
		}
		return lock{name: lockName(step.Value), guard: step.Target.LastName(), at: step}, true
	case step.Kind != syntax.Call:
	case t.style == language.LockGuards:
		return lock{name: step.Target.String(), shared: step.Name == "read", at: step}, returnsGuard(step)
	case len(step.Target) > 0 && len(step.Args) == 0:
		locks := lockMethods.Is(step.Name) || step.Name == "acquire" && lockNames.Ends(step.Target.LastName())
		shared := step.Name == "RLock" || step.Name == "lock_shared"
		return lock{name: step.Target.String(), shared: shared, manual: true, at: step}, locks
	case len(step.Args) == 1 && byArgument && lockFunctions.Ends(step.Name) && !isInner(step):
		// Where guards are declared, what looks like a call is a macro that declares one.
		shared, manual := strings.HasSuffix(step.Name, "rdlock"), t.style == language.LockFunctions
		return lock{name: lockName(step.Args[0]), shared: shared, manual: manual, at: step}, true
	}
	return lock{}, false
}

// release names the lock or guard that a step lets go.
func (t *lockTracer) release(step *syntax.Node) string {
	switch {
	case step.Kind != syntax.Call:
	case len(step.Args) == 0 && (unlockMethods.Is(step.Name) || step.Name == "release"):
		return step.Target.String()
	case len(step.Args) == 1 && (unlockMethods.Ends(step.Name) || step.Name == "drop"):
		return lockName(step.Args[0])
	}
	return ""
}

func lockName(tokens syntax.Tokens) string {
	name, _, _ := strings.Cut(unwrap(tokens).String(), ",")
	return strings.Trim(name, "&*{} ")
}
