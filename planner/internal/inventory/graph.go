package inventory

import (
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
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

// shareImports tells each function what the files of its folder import.
func shareImports(files []*file) {
	byFolder := map[string]map[string]bool{}
	for _, f := range filter(files, func(f *file) bool { return f != nil }) {
		folder := path.Dir(f.path)
		if byFolder[folder] == nil {
			byFolder[folder] = map[string]bool{}
		}
		for _, name := range f.imports {
			byFolder[folder][name] = true
		}
		for _, function := range f.functions {
			function.imports = byFolder[folder]
		}
	}
}

// libraryNames are methods of standard libraries, which a call most likely means.
var libraryNames = strings.Fields(`new default from into len is_empty push pop get get_mut set add put insert remove contains contains_key
	clear clone iter iter_mut into_iter next map filter extend drain take append first last min max fmt eq cmp hash drop unwrap expect
	to_string as_ref size length toString equals hashCode isEmpty close read write open join split format keys values items update
	String Error Len Lock Unlock RLock RUnlock Done Wait Add Load Store Err`)

func resolve(caller *Function, m mention, named []*Function) []*Function {
	if len(named) == 0 {
		return nil
	}
	language, folder := syntax.LanguageOf(caller.Path), path.Dir(caller.Path)
	named = filter(named, func(f *Function) bool {
		home := path.Dir(f.Path)
		hidden := language == syntax.Go && home != folder && (!f.Public || home != "." && !caller.imports[path.Base(home)])
		return !hidden && (caller.isTestCode || !f.isTestCode) && syntax.LanguageOf(f.Path).Family() == language.Family()
	})
	bare, own := m.qualifier == "", m.qualifier != "" && (m.qualifier == caller.receiver || m.qualifier == "Self")
	// Go and Rust call a method only on a value or a type.
	if bare && (language == syntax.Go || language == syntax.Rust) {
		named = filter(named, func(f *Function) bool { return f.Owner == "" })
	}
	// A method of some other type or package shares only its name with those here.
	foreign := language == syntax.Go && caller.imports[m.qualifier] && !isCompound(m.name) || slices.Contains(libraryNames, m.name) ||
		language == syntax.Rust && !bare && !own && m.qualifier[0] >= 'A' && m.qualifier[0] <= 'Z'
	guess := m.called && !bare && !foreign
	const mostAmbiguous = 3
	for _, fits := range []func(*Function) bool{
		func(f *Function) bool { return own && f.Owner == caller.Owner && path.Dir(f.Path) == folder },
		func(f *Function) bool { return bare && f.Path == caller.Path },
		func(f *Function) bool { return bare && path.Dir(f.Path) == folder },
		func(f *Function) bool { return !bare && strings.EqualFold(m.qualifier, f.Owner) },
		func(f *Function) bool { return f.Owner == "" && m.qualifier == path.Base(path.Dir(f.Path)) },
		func(f *Function) bool {
			return guess && f.Owner != "" && stemOf(f.Path) == stemOf(caller.Path)
		},
		func(f *Function) bool { return guess && f.Owner != "" && path.Dir(f.Path) == folder },
		func(f *Function) bool {
			return !foreign && isCompound(m.name) && (language != syntax.Go || !bare && f.Owner != "")
		},
		func(*Function) bool {
			return m.called && !foreign && (language != syntax.Go || !bare) && len(named) <= mostAmbiguous
		},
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
	const mostCalls = 12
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
