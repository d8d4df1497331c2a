package syntax

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax/cst"
	"github.com/testplan/testplan/internal/code/words"
)

// treeReader turns a tree-sitter tree into a File.
type treeReader struct {
	file *File
}

// place is what a declaration inherits from those around it.
type place struct {
	owner  string
	supers []string
	// public is the visibility of a member that states none.
	public bool
	test   bool
}

func readTree(file *File, root cst.Node) {
	r := treeReader{file}
	if file.Language.Family() != C {
		r.leaves(root, &lineCounter{source: file.Source})
	}
	r.errors(root)
	r.findLocals(root, cst.Node{})
	grammars[file.Language].read(r, root, place{})
	// Users rely on source order, and a name can follow the body that it names, as in a typedef.
	slices.SortStableFunc(file.Symbols, func(a, b *Symbol) int { return int(a.Tokens[0].Offset - b.Tokens[0].Offset) })
}

// KindOf gives the class of a node that is one token, and false for a node that holds several.
func KindOf(n cst.Node) (TokenKind, bool) {
	kind := n.Type()
	switch {
	case !n.Named():
		if IsWordByte(kind[0]) {
			return Keyword, n.Leaf()
		}
		return Punct, n.Leaf()
	case n.IsComment():
		return Comment, true
	case n.Is("string", "string_literal", "raw_string_literal", "template_string",
		"char_literal", "character_literal", "regex", "jsx_text"):
		return String, true
	case n.Is("lifetime", "label"):
		return Keyword, true
	case !n.Leaf() || n.Start() == n.End():
		return Punct, false
	case strings.Contains(kind, "identifier") || kind == "self" || kind == "this":
		return Ident, true
	case words.IsDigit(n.Text()[0]):
		return Number, true
	case IsWordByte(n.Text()[0]):
		return Keyword, true
	}
	return Punct, true
}

func (r treeReader) leaves(n cst.Node, lines *lineCounter) {
	kind, single := KindOf(n)
	switch {
	case !single:
		for child := range n.Children() {
			r.leaves(child, lines)
		}
	case kind == Comment:
		r.file.Comments = append(r.file.Comments, lines.token(kind, n.Start(), n.End()))
	case n.Start() < n.End() && n.Type() != "line_continuation":
		r.file.Tokens = append(r.file.Tokens, lines.token(kind, n.Start(), n.End()))
	}
}

func (r treeReader) errors(root cst.Node) {
	lines := lineCounter{source: r.file.Source}
	for n := range root.Descendants() {
		if n.Broken() {
			r.file.Unparsed = append(r.file.Unparsed, Tokens{lines.token(Punct, n.Start(), n.End())}.Lines())
		}
	}
}

func (r treeReader) tokens(n cst.Node) Tokens {
	if !n.Exists() {
		return nil
	}
	return r.file.Tokens.Between(n.Start(), n.End())
}

// add records a symbol whose declaration runs from the offset start to the end of n.
func (r treeReader) add(kind SymbolKind, name cst.Node, start int, n cst.Node, at place) *Symbol {
	tokens, named := r.file.Tokens.Between(start, n.End()), r.tokens(name)
	if kind == Function && at.owner != "" {
		kind = Method
	}
	symbol := &Symbol{
		Name: named.String(), Owner: at.owner, Kind: kind, Tokens: tokens, Public: at.public, Test: at.test,
	}
	if len(named) > 0 && len(tokens) > 0 {
		symbol.Lines = Lines{int(named[0].Line), tokens.Lines().EndLine}
		symbol.Doc = r.file.docAbove(tokens)
		r.file.Symbols = append(r.file.Symbols, symbol)
	}
	return symbol
}

func (r treeReader) setValue(symbol *Symbol, declared, value cst.Node) {
	symbol.Type, symbol.Value, symbol.Body = r.typeTokens(declared), r.tokens(value), r.nodes(value)
}

// typeTokens drops the colon that TypeScript counts as part of a type.
func (r treeReader) typeTokens(n cst.Node) Tokens {
	if n.Type() == "type_annotation" {
		n = n.First()
	}
	return r.tokens(n)
}

// modifiers returns the modifier keywords among the tokens from n's start to name.
func (r treeReader) modifiers(n, name cst.Node) []string {
	const known = "abstract async const constexpr extern final mut mutable native override private protected public " +
		"readonly static synchronized transient unsafe virtual volatile"
	var found []string
	for _, token := range r.file.Tokens.Between(n.Start(), name.Start()) {
		if token.Kind != String && token.Kind != Punct && IndexWord(known, token.Text) >= 0 {
			found = append(found, token.Text)
		}
	}
	return found
}

// typeNames returns the plain name of each type in a list of supertypes.
func (r treeReader) typeNames(lists ...cst.Node) []string {
	var names []string
	for _, list := range lists {
		depth, tokens := 0, r.tokens(list)
		for i, token := range tokens {
			if token.Kind == Punct {
				depth += strings.Count(token.Text, "<") + strings.Count(token.Text, "[")
				depth -= strings.Count(token.Text, ">") + strings.Count(token.Text, "]")
			}
			qualifies := i+1 < len(tokens) && (tokens[i+1].Selects() || tokens[i+1].Text == "=")
			if token.Kind == Ident && depth == 0 && !qualifies {
				names = append(names, token.Text)
			}
		}
	}
	return names
}

func (r treeReader) addImport(imported Import, n cst.Node) {
	imported.Line = r.tokens(n).Lines().Line
	r.file.Imports = append(r.file.Imports, imported)
}

func unquote(literal string) string {
	return strings.Trim(strings.TrimLeft(literal, "rRuUbB"), "\"'`<>")
}
