package survey

import (
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/syntax"
)

// link joins each function to those that it calls. A name that is too ambiguous links to nothing,
// since a wrong link would pass untested code off as tested.
func link(functions []*Function) {
	byName := map[string][]*Function{}
	for _, f := range functions {
		if !f.isCase {
			byName[f.Name] = append(byName[f.Name], f)
		}
	}
	for _, caller := range functions {
		for _, m := range caller.mentions {
			for _, callee := range resolve(caller, m, byName[m.name]) {
				if callee != caller && !slices.Contains(caller.callees, callee) {
					caller.callees, callee.callers = append(caller.callees, callee), append(callee.callers, caller)
				}
			}
		}
	}
}

func resolve(caller *Function, m mention, named []*Function) []*Function {
	if len(named) == 0 {
		return nil
	}
	language, folder := syntax.LanguageOf(caller.Path), path.Dir(caller.Path)
	named = filter(named, func(f *Function) bool {
		hidden := language == syntax.Go && !f.Public && path.Dir(f.Path) != folder
		return !hidden && (caller.isTestCode || !f.isTestCode) && syntax.LanguageOf(f.Path).Family() == language.Family()
	})
	bare, own := m.qualifier == "", m.qualifier != "" && (m.qualifier == caller.receiver || m.qualifier == "Self")
	// Go and Rust call a method only on a value or a type.
	if bare && (language == syntax.Go || language == syntax.Rust) {
		named = filter(named, func(f *Function) bool { return f.Owner == "" })
	}
	const mostAmbiguous = 3
	for _, fits := range []func(*Function) bool{
		func(f *Function) bool { return own && f.Owner == caller.Owner && path.Dir(f.Path) == folder },
		func(f *Function) bool { return bare && f.Path == caller.Path },
		func(f *Function) bool { return bare && path.Dir(f.Path) == folder },
		func(f *Function) bool { return !bare && strings.EqualFold(m.qualifier, f.Owner) },
		func(f *Function) bool { return f.Owner == "" && m.qualifier == path.Base(path.Dir(f.Path)) },
		func(f *Function) bool {
			return m.called && !bare && f.Owner != "" && stemOf(f.Path) == stemOf(caller.Path)
		},
		func(f *Function) bool { return m.called && !bare && f.Owner != "" && path.Dir(f.Path) == folder },
		func(f *Function) bool { return isCompound(m.name) && (language != syntax.Go || !bare && f.Owner != "") },
		func(f *Function) bool { return m.called && language != syntax.Go && len(named) <= mostAmbiguous },
	} {
		if found := filter(named, fits); len(found) > mostAmbiguous {
			return nil
		} else if len(found) > 0 {
			return found
		}
	}
	return nil
}

// stemOf is a file's path without its extension or test suffix.
func stemOf(file string) string {
	return strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), "_test")
}

// Reaching returns the tests that get to a function, each with the number of calls on the way.
func Reaching(target *Function) map[*Test]int {
	const mostCalls = 6
	tests := map[*Test]int{}
	walk(target, mostCalls, func(f *Function) []*Function { return f.callers }, func(f *Function, calls int) {
		if f.test != nil {
			tests[f.test] = calls
		}
	})
	return tests
}

// walk visits each function within a number of steps of start once, nearest first.
func walk(start *Function, steps int, next func(*Function) []*Function, visit func(f *Function, steps int)) {
	seen := map[*Function]bool{start: true}
	for step, level := 0, []*Function{start}; len(level) > 0; step++ {
		var further []*Function
		for _, f := range level {
			visit(f, step)
			if step == steps {
				continue
			}
			for _, other := range next(f) {
				if !seen[other] {
					seen[other], further = true, append(further, other)
				}
			}
		}
		level = further
	}
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
