package harmless

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/syntax/cst"
)

// treeBuilder writes out the shape of the tree with its tokens, so indentation, inferred
// semicolons and precedence are all in the form.
type treeBuilder struct {
	*builder
	language syntax.Language
}

var builtInAttribute = regexp.MustCompile(
	`^#\[(inline|cold|cfg|allow|warn|deny|expect|doc|must_use|track_caller|deprecated)\b`)

func (b *builder) reduceTree(root cst.Node) {
	treeBuilder{b, b.file.Language.Family()}.children(root)
}

func (b treeBuilder) tokens(n cst.Node) syntax.Tokens {
	return b.file.Tokens.Between(n.Start(), n.End())
}

func (b treeBuilder) visit(n cst.Node) {
	tokens := b.tokens(n)
	if len(tokens) == 0 || n.IsComment() {
		return
	}
	b.scopes.noteTree(b.language, n)
	call, logs := b.logs[n.Start()]
	switch _, single := syntax.KindOf(n); {
	case single:
		b.leaf(n, tokens[0])
	case logs && call.end() == n.End() && n.Type() != "expression_statement" && n.Type() != "block":
		b.emitLog(call)
	case b.isRemark(n, tokens):
		b.remarks = append(b.remarks, n.Text())
	case b.isBareParameter(n):
		name := n.First()
		for !name.Leaf() {
			name = name.First()
		}
		b.visit(name)
	case b.onlyGroups(n):
		b.visit(n.First())
	default:
		b.passComments(n.Start())
		b.mark(markOpen+n.Type(), tokens[0])
		b.children(n)
		b.mark(markEnd, b.atoms[len(b.atoms)-1].Token)
	}
}

func (b treeBuilder) children(parent cst.Node) {
	opening := len(b.atoms)
	var attributes []cst.Node
	passed := parent.Start()
	for n := range parent.Children() {
		// A grammar can match text without a node for it, as Rust's does the comma of $(…),*.
		between := strings.Trim(b.file.Source[min(passed, n.Start()):n.Start()], " \t\r\n\\")
		if between != "" && len(b.atoms) > 0 {
			b.mark("\n"+between, b.atoms[len(b.atoms)-1].Token)
		}
		passed = n.End()
		switch {
		case n.IsComment():
			continue
		case n.Type() == "inner_attribute_item" && syntax.IsRustTestAttribute(n.Text()):
			b.tests = append(b.tests, b.file.Tokens.Between(n.Start(), parent.End()).Key())
			return
		case n.Type() == "attribute_item":
			attributes = append(attributes, n)
			continue
		case n.Named() && slices.ContainsFunc(attributes, isTestAttribute):
			b.tests = append(b.tests, b.file.Tokens.Between(attributes[0].Start(), n.End()).Key())
		case len(attributes) > 0 || !b.poolImport(n, opening):
			if slices.ContainsFunc(attributes, isMacroAttribute) {
				b.scopes.rewritten[n.Start()] = true
			}
			b.visitAll(append(attributes, n))
		}
		attributes = attributes[:0]
	}
	b.visitAll(attributes)
}

func isTestAttribute(n cst.Node) bool  { return syntax.IsRustTestAttribute(n.Text()) }
func isMacroAttribute(n cst.Node) bool { return !builtInAttribute.MatchString(n.Text()) }

func (b treeBuilder) visitAll(nodes []cst.Node) {
	for _, n := range nodes {
		b.visit(n)
	}
}

func (b treeBuilder) leaf(n cst.Node, token syntax.Token) {
	switch {
	case token.Text == ";" && b.language == syntax.JavaScript && !n.Parent().Is("empty_statement", "for_statement"):
		return
	case token.Text == ";" && n.Parent().Is("class_body", "interface_body"):
		return
	case token.Text == "," && b.isOptionalComma(n):
		return
	case token.Kind == syntax.String && (b.language == syntax.Python || b.language == syntax.JavaScript):
		token.Text = requote(token.Text)
	}
	b.emit(token)
}

// isOptionalComma knows the commas that formatters add and remove. That of (a,) makes a tuple.
func (b treeBuilder) isOptionalComma(comma cst.Node) bool {
	list := comma.Parent()
	endsWhereClause := list.Type() == "where_clause" && comma.End() == list.End()
	if endsWhereClause || list.Is("match_arm", "interface_body", "object_type") {
		return true
	}
	tokens := b.tokens(list)
	last := len(tokens) - 2
	if last < 0 || int(tokens[last].Offset) != comma.Start() || !isTrailingComma(tokens, last, ")]}>") {
		return false
	}
	if list.Type() == "token_tree" {
		before := b.file.Tokens.Between(0, list.Start())
		opener := before[len(before)-1]
		return tokens[0].Text != "(" || opener.Kind == syntax.Ident || opener.Text == "!"
	}
	return !list.Is("tuple_pattern", "tuple_type", "subscript") ||
		len(list.Parts()) > 1+strings.Count(list.Type(), "subscript")
}

// requote spells 'a' as "a".
func requote(literal string) string {
	prefix, rest, single := strings.Cut(literal, "'")
	text, closed := strings.CutSuffix(rest, "'")
	hasPlainPrefix := len(prefix) <= 2 && !strings.ContainsAny(prefix, "\"`/")
	if single && closed && hasPlainPrefix && !strings.ContainsAny(text, `'"`) {
		return prefix + `"` + text + `"`
	}
	return literal
}

var lintAttribute = regexp.MustCompile(
	`^(#!?\[(allow|warn|deny|expect|doc|must_use)\b|@(Override|SuppressWarnings)\b|` +
		// A lint setting that is all that a cfg_attr with a simple condition holds.
		`#!?\[cfg_attr\((not\()?\w+(\s*=\s*"[^"]*")?\)?,\s*(allow|warn|deny|expect)\([\w:,\s]*\)\)\]$)`)

// isRemark knows what is a comment in all but syntax: docstrings, and advice to linters.
func (b treeBuilder) isRemark(n cst.Node, tokens syntax.Tokens) bool {
	if b.language == syntax.Python {
		isDocstring := n.Type() == "expression_statement" && len(tokens) == 1 && tokens[0].Kind == syntax.String
		return isDocstring && !b.readsDocs && !interpolates(syntax.Python, tokens[0].Text)
	}
	return n.Is("attribute_item", "inner_attribute_item", "annotation", "marker_annotation") &&
		lintAttribute.MatchString(n.Text()) && (!b.readsDocs || !tokens.Has("doc"))
}

// isBareParameter knows the (x) of an arrow function, which may be written x.
func (b treeBuilder) isBareParameter(n cst.Node) bool {
	if n.Type() != "formal_parameters" || n.Parent().Type() != "arrow_function" {
		return false
	}
	tokens := b.tokens(n)
	return len(tokens) == 3 && tokens[1].Kind == syntax.Ident &&
		len(n.Parts()) == 1 && n.First().Text() == tokens[1].Text
}

// onlyGroups knows the brackets that say nothing which the tree does not.
func (b treeBuilder) onlyGroups(n cst.Node) bool {
	switch n.Type() {
	case "parenthesized_expression":
		return len(n.Parts()) == 1 && n.Role() != "function" && !strings.Contains(n.Text(), "?.") &&
			(n.Parent().Type() != "expression_statement" || n.First().Type() != "string") // bare, it is a directive
	case "block":
		parts := n.Parts()
		return b.language == syntax.Rust && n.Parent().Is("match_arm", "closure_expression") && len(parts) == 1 &&
			!strings.HasSuffix(parts[0].Text(), ";")
	}
	return false
}
