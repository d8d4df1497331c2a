package harmless

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
)

// scopes ties each use of a local variable to its declaration. The form then has the variable's
// number and not its name, so a rename changes nothing unless it changes what some name refers to.
type scopes struct {
	declarations []declaration
	variables    map[variableKey]*variable
	// declared has the variable of each declaring token, by offset.
	declared map[int]*variable
	// foreign marks the names that are no variable, such as a keyword argument's.
	foreign map[int]bool
	// pinned marks the names whose spelling matters there, such as a field's shorthand.
	pinned map[int]bool
	// open remembers which functions and macro calls can reach their variables by name.
	open map[int]bool
	// rewritten marks the Rust items, by offset, that pass through a macro which may read their parameters' names.
	rewritten map[int]bool
	// indexed names the Go types whose literals have values for keys, and not fields.
	indexed map[string]bool
}

type variableKey struct {
	name  string
	scope int
}

type variable struct{ number string }

// declaration makes a name mean a variable over a range of bytes.
type declaration struct {
	name     string
	from, to int
	variable *variable
}

func newScopes() scopes {
	return scopes{
		variables: map[variableKey]*variable{}, declared: map[int]*variable{},
		foreign: map[int]bool{}, pinned: map[int]bool{}, open: map[int]bool{},
		rewritten: map[int]bool{}, indexed: map[string]bool{},
	}
}

// declare records the token at an offset. A name declared twice in one scope is one variable.
func (s *scopes) declare(name string, at, scope, from, to int) {
	key := variableKey{name, scope}
	if s.variables[key] == nil {
		s.variables[key] = &variable{}
		s.declarations = append(s.declarations, declaration{name, from, to, s.variables[key]})
	}
	s.declared[at] = s.variables[key]
}

// resolver walks the atoms with the declarations that are in force.
type resolver struct {
	pending []declaration
	visible map[string][]declaration
	count   int
}

func (r *resolver) lookup(name string, at int) *variable {
	for ; len(r.pending) > 0 && r.pending[0].from <= at; r.pending = r.pending[1:] {
		r.visible[r.pending[0].name] = append(r.visible[r.pending[0].name], r.pending[0])
	}
	for stack := r.visible[name]; len(stack) > 0; stack = r.visible[name] {
		if innermost := stack[len(stack)-1]; at < innermost.to {
			return innermost.variable
		}
		r.visible[name] = stack[:len(stack)-1]
	}
	return nil
}

func (r *resolver) number(v *variable) string {
	if v == nil {
		return ""
	}
	if v.number == "" {
		r.count++
		v.number = "\n$" + strconv.Itoa(r.count)
	}
	return v.number
}

func (s *scopes) resolve(form *Form) {
	slices.SortStableFunc(s.declarations, func(a, b declaration) int { return cmp.Or(a.from-b.from, b.to-a.to) })
	r := resolver{pending: s.declarations, visible: map[string][]declaration{}}
	packages := form.goPackages()
	for i := range form.atoms {
		a, at := &form.atoms[i], int(form.atoms[i].Offset)
		switch {
		case a.Kind == syntax.String && interpolates(form.file.Language, a.Text):
			a.meaning = a.Text
			for word := range strings.FieldsFuncSeq(placeholders(a.Text), isNotWord) {
				a.meaning += r.number(r.lookup(word, at))
			}
		case a.Kind == syntax.Ident && s.foreign[at] && s.pinned[at]:
			a.meaning = a.Text
		case a.Kind != syntax.Ident || s.foreign[at] || i > 0 && isSelector(form.atoms[i-1].Text):
		default:
			a.meaning = r.number(cmp.Or(s.declared[at], r.lookup(a.Text, at)))
			if s.pinned[at] {
				a.meaning = a.Text + a.meaning
			} else if a.meaning == "" && i+1 < len(form.atoms) && form.atoms[i+1].Text == "." {
				a.meaning = packages[a.Text]
			}
		}
	}
}

func isSelector(text string) bool { return text == "." || text == "->" || text == "::" || text == "?." }

func isNotWord(r rune) bool { return r < 0x80 && !syntax.IsWordByte(byte(r)) }

// interpolates reports whether a string literal can hold code.
func interpolates(language syntax.Language, literal string) bool {
	switch language.Family() {
	case syntax.Python:
		return strings.ContainsAny(literal[:max(0, strings.IndexAny(literal, `"'`))], "fFtT")
	case syntax.JavaScript:
		return strings.HasPrefix(literal, "`")
	}
	return language == syntax.Rust && strings.Contains(literal, "{")
}

// placeholders returns what a literal has in braces. Where braces or quotes nest, it returns all from there on.
func placeholders(literal string) string {
	var kept strings.Builder
	for {
		open := strings.IndexByte(literal, '{')
		if open < 0 {
			return kept.String()
		}
		length := strings.IndexAny(literal[open+1:], "{}\"'`/") + 2
		if length < 2 || literal[open+length-1] != '}' {
			return kept.String() + literal[open:]
		}
		kept.WriteString(literal[open : open+length])
		literal = literal[open+length:]
	}
}
