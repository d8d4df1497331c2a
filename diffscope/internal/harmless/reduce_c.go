package harmless

import (
	"regexp"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/syntax/cst"
)

// reduceC goes by tokens, which are right even where macros defeat the grammar. Layout matters
// only to the preprocessor.
func (b *builder) reduceC(root cst.Node) {
	for n := range root.Descendants() {
		b.scopes.noteC(n)
	}
	b.pinMacroNames(root)
	tokens, resume, inDirective := b.file.Tokens, 0, false
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		if int(t.Offset) < resume {
			continue
		}
		if (inDirective || t.Text == "#") && (i == 0 || b.breaksLine(tokens[i-1], t)) {
			if inDirective {
				b.mark(markEnd, tokens[i-1])
			}
			inDirective = t.Text == "#"
			if inDirective && isSystemInclude(tokens[i:]) {
				// Only the system's own headers are sure to work in any order.
				header := syntax.Import{Path: tokens[i+2].Text, Line: int(t.Line)}
				b.imports = append(b.imports, binding{Import: header, at: len(b.atoms)})
				i, inDirective = i+2, false
				continue
			} else if inDirective {
				b.mark(markOpen, t)
			}
		}
		call, logs := b.logs[int(t.Offset)]
		if !logs {
			call, logs = streamedLog(tokens[i:])
		}
		if logs && !inDirective {
			b.emitLog(call)
			resume = call.end() - 1
			continue
		}
		if inDirective && t.Text == "(" && i > 1 && tokens[i-2].Text == "define" && tokens[i-1].End() == int(t.Offset) {
			b.mark(markOpen, t) // a macro with parameters
		}
		if !isTrailingComma(tokens, i, "}") {
			b.emit(t)
		}
	}
	if inDirective {
		b.mark(markEnd, tokens[len(tokens)-1])
	}
}

// pinMacroNames keeps the spelling of the names that the file's macros use unseen, or turn into text.
func (b *builder) pinMacroNames(root cst.Node) {
	used, spelling := map[string]bool{}, map[string]bool{}
	for n := range root.Descendants() {
		if !n.Is("preproc_def", "preproc_function_def") {
			continue
		}
		value, parameters := n.Field("value"), n.Field("parameters").Text()
		for _, t := range b.file.Tokens.Between(value.Start(), value.End()) {
			if t.Text == "#" || t.Text == "##" {
				spelling[n.Field("name").Text()] = true
			} else if t.Kind == syntax.Ident && syntax.IndexWord(parameters, t.Text) < 0 {
				used[t.Text] = true
			}
		}
	}
	spelledUntil := 0
	for i, t := range b.file.Tokens {
		if spelling[t.Text] {
			spelledUntil = max(spelledUntil, i+1+b.file.Tokens[i+1:].Bracketed())
		}
		if b.scopes.declared[int(t.Offset)] != nil && used[t.Text] || i < spelledUntil {
			b.scopes.pinned[int(t.Offset)] = true
		}
	}
}

// systemHeader leaves out the headers of libraries, as far as their names show it.
var systemHeader = regexp.MustCompile(`^<((sys|arpa|netinet)/)?[a-z_]+(\.h)?>$`)

func isSystemInclude(tokens syntax.Tokens) bool {
	return len(tokens) > 2 && tokens[1].Text == "include" && systemHeader.MatchString(tokens[2].Text) &&
		!strings.Contains(tokens[2].Text, "config") && !strings.HasPrefix(tokens[2].Text, "<win")
}

// breaksLine reports whether a line ends between two tokens, outside comments and with no backslash.
func (b *builder) breaksLine(left, right syntax.Token) bool {
	comments := b.file.Comments.Between(left.End(), int(right.Offset))
	for at := left.End(); at < int(right.Offset); at++ {
		switch rest := b.file.Source[at:]; {
		case len(comments) > 0 && int(comments[0].Offset) == at:
			at, comments = comments[0].End()-1, comments[1:]
		case rest[0] == '\n':
			return true
		default:
			at += max(syntax.SpliceLength(rest)-1, 0)
		}
	}
	return false
}

func (s *scopes) noteC(n cst.Node) {
	if n.Role() != "declarator" {
		return
	}
	name, declaration := syntax.CName(n), n.Parent()
	if name.Type() != "identifier" || name.Parent().Type() == "function_declarator" {
		return
	}
	switch scope := declaration.Parent(); {
	case declaration.Is("parameter_declaration", "optional_parameter_declaration"):
		owner := scope.Parent()
		for strings.HasSuffix(owner.Type(), "_declarator") {
			owner = owner.Parent()
		}
		if owner.Type() != "function_definition" {
			owner = scope
		}
		s.declareNode(name, owner, name.End())
	case declaration.Type() == "declaration" && scope.Is("compound_statement", "for_statement") &&
		!strings.HasPrefix(declaration.Text(), "extern"):
		s.declareNode(name, scope, name.End())
	}
}
