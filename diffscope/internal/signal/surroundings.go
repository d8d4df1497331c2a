package signal

import (
	"sync"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/syntax"
)

// surroundings is what the rest of a changed file says about an edit. Each part is worked out on first use.
type surroundings struct {
	semantics language.Semantics
	// newResultType holds the names of the functions, in any file, whose result type has changed.
	newResultType map[string]bool
	// functions holds the file's production functions by name.
	functions func() map[string][]*syntax.Symbol
	// names holds every identifier that the file still has.
	names func() map[string]bool
	// protection says, for Owner.field, how its users lock.
	protection func() map[string]*protection
}

// protection counts the methods that use a field under each lock, and under none.
type protection struct {
	under   map[string]int
	bare    int
	written bool
}

func surroundingsOf(edits []*codediff.Edit) map[*codediff.File]*surroundings {
	all, newResultType := map[*codediff.File]*surroundings{}, map[string]bool{}
	for _, edit := range edits {
		if edit.Modified() && !edit.Before.Type.Equal(edit.After.Type) {
			newResultType[edit.After.Name] = true
		}
		if all[edit.File] == nil {
			all[edit.File] = newSurroundings(edit.File, newResultType)
		}
	}
	return all
}

func newSurroundings(changed *codediff.File, newResultType map[string]bool) *surroundings {
	file := changed.After
	if file == nil {
		file = &syntax.File{}
	}
	s := &surroundings{semantics: changed.Language().Facts().Semantics, newResultType: newResultType}
	// The parser tells a C++ header from a C one, which the extension does not.
	if changed.After != nil {
		s.semantics = changed.After.Language.Facts().Semantics
	}
	s.functions = sync.OnceValue(func() map[string][]*syntax.Symbol {
		functions := map[string][]*syntax.Symbol{}
		for _, symbol := range file.Symbols {
			if symbol.Callable() && !symbol.Test {
				functions[symbol.Name] = append(functions[symbol.Name], symbol)
			}
		}
		return functions
	})
	s.names = sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		for _, token := range file.Tokens {
			if token.Kind == syntax.Ident {
				names[token.Text] = true
			}
		}
		return names
	})
	s.protection = sync.OnceValue(func() map[string]*protection { return s.protectionOfFields(file) })
	return s
}

// callee returns the function of this file that a call is sure to mean, or nil.
func (s *surroundings) callee(caller *syntax.Symbol, call *syntax.Node) *syntax.Symbol {
	if len(call.Target) > 0 && call.Target.Key() != caller.Receiver {
		return nil
	}
	for _, function := range s.functions()[call.Name] {
		if function != caller && (function.Owner == caller.Owner || function.Owner == "" && len(call.Target) == 0) {
			return function
		}
	}
	return nil
}

// reaches returns the call of a family that a call's callee makes, or nil.
func (s *surroundings) reaches(caller *syntax.Symbol, call *syntax.Node, family func(*syntax.Node) bool) *syntax.Node {
	if callee := s.callee(caller, call); callee != nil {
		return findCall(callee.Body, family)
	}
	return nil
}

func (s *surroundings) protectionOfFields(file *syntax.File) map[string]*protection {
	fields := map[string]*protection{}
	for _, method := range file.Symbols {
		if method.Kind != syntax.Method || method.Test || s.isConstructor(method) {
			continue
		}
		locks := traceLocks(method, s.semantics.Locking)
		if len(locks.taken) == 0 && !method.Public {
			continue // its callers may hold the lock
		}
		counted, locals := map[string]bool{}, codediff.Locals(method)
		for step := range syntax.Walk(method.Body) {
			for _, name := range ownFields(method, locals, step) {
				id := method.Owner + "." + name
				if fields[id] == nil {
					fields[id] = &protection{under: map[string]int{}}
				}
				fields[id].note(locks.held[step], writes(step, name), !counted[name])
				counted[name] = true
			}
		}
	}
	return fields
}

func (p *protection) note(held []lock, written, firstInMethod bool) {
	p.written = p.written || written && len(held) > 0
	if !firstInMethod {
		return
	}
	if len(held) == 0 {
		p.bare++
	}
	for _, l := range held {
		p.under[l.field()]++
	}
}

// usualLock names the lock under which the field is written and mostly used, with the count of methods that do so.
func (p *protection) usualLock() (name string, users int) {
	if p == nil || !p.written {
		return "", 0
	}
	for candidate, count := range p.under {
		if count > users || count == users && candidate < name {
			name, users = candidate, count
		}
	}
	if users < p.bare {
		return "", 0
	}
	return name, users
}

func (s *surroundings) isConstructor(method *syntax.Symbol) bool {
	return method.Name == method.Owner || method.Name == "init" || s.semantics.Constructors.Holds(method.Name)
}

// ownFields lists the fields of a method's own object that a step uses.
func ownFields(method *syntax.Symbol, locals map[string]bool, step *syntax.Node) []string {
	if step.Kind == syntax.Call && isInner(step) {
		return nil // the statement around it has the same tokens
	}
	var names []string
	head := codediff.Head(step)
	for i, token := range head {
		if token.Kind != syntax.Ident || i+1 < len(head) && head[i+1].Text == "(" || lockNames.Ends(token.Text) {
			continue
		}
		selected := i > 0 && (head[i-1].Text == "." || head[i-1].Text == "->")
		ofReceiver := selected && i > 1 && head[i-2].Text == method.Receiver
		if ofReceiver || !selected && method.Receiver == "this" && !locals[token.Text] {
			names = append(names, token.Text)
		}
	}
	return names
}

func writes(step *syntax.Node, field string) bool {
	return step.Kind == syntax.Assign && step.Name != ":=" && step.Target.LastName() == field ||
		step.Kind == syntax.Call && step.Target.LastName() == field && mutators.Is(step.Name)
}
