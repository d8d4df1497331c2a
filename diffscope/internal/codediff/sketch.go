package codediff

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
)

const (
	maxSketchedLines = 2000
	maxSketchedWidth = 400
)

var (
	sketchToken = regexp.MustCompile(`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\]){0,80}'|\w+|&&|\|\||->|::|[=!<>~+\-|&:]=|\S`)
	sketchNoise = regexp.MustCompile(`^\s*(//|/\*|\* |\*/|\*$|#|--|%)`)
	// definitionLine matches a function that a keyword opens, or one in the style of C and Java.
	definitionLine = regexp.MustCompile(
		`^\s*(?:[\w()]+ )*(?:fn|def|defp|function|fun|func|sub|proc) (?:[\w.]+[.:])?(\w+)|` +
			`^(?: {0,4}|\t)(?:[\w<>\[\],:*&]+ )+[*&]*(?:\w+::)*(\w+)\([^;]*$`)
	statementWords = strings.Fields("if elif elseif elsif else for while switch catch return new throw await match")
	selectors      = []string{".", "->", "::", ":"}
)

// sketch stands in for a parser. It reads only the changed lines, one step a line, and gives
// each to the nearest line above that looks like the start of a function.
func sketch(oldText string, removed []int, newText string, added []int) (before, after []*syntax.Symbol) {
	oldFunctions, newFunctions := sketchFunctions(oldText, removed), sketchFunctions(newText, added)
	return changedFunctions(oldFunctions, newFunctions), changedFunctions(newFunctions, oldFunctions)
}

// changedFunctions keeps the functions that have a changed line on either side.
func changedFunctions(side, other []*syntax.Symbol) []*syntax.Symbol {
	changed := map[string]bool{}
	for _, function := range other {
		changed[function.Name] = changed[function.Name] || len(function.Tokens) > 0
	}
	unchanged := func(f *syntax.Symbol) bool { return len(f.Tokens) == 0 && !changed[f.Name] }
	return slices.DeleteFunc(slices.Clone(side), unchanged)
}

func sketchFunctions(text string, changed []int) []*syntax.Symbol {
	if text == "" {
		return nil
	}
	changed = changed[:min(len(changed), maxSketchedLines)]
	functions := []*syntax.Symbol{{Kind: syntax.Function, Lines: syntax.Lines{Line: 1}}}
	number := 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimRight(line[:min(len(line), maxSketchedWidth)], "\r\n")
		name := definedName(line)
		if name != "" {
			lines := syntax.Lines{Line: number}
			functions = append(functions, &syntax.Symbol{Name: name, Kind: syntax.Function, Lines: lines})
		}
		function := functions[len(functions)-1]
		function.EndLine = number
		if _, ok := slices.BinarySearch(changed, number); ok && !sketchNoise.MatchString(line) {
			tokens := sketchTokens(line, number)
			function.Tokens = append(function.Tokens, tokens...)
			if name == "" {
				function.Body = append(function.Body, sketchSteps(tokens)...)
			}
		}
	}
	return functions
}

func definedName(line string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	mayDefine := strings.Contains(line, "(") || first == "def"
	if !mayDefine || slices.Contains(statementWords, first) || sketchNoise.MatchString(line) {
		return ""
	}
	if match := definitionLine.FindStringSubmatch(line); match != nil {
		return match[1] + match[2]
	}
	return ""
}

func sketchTokens(line string, number int) syntax.Tokens {
	var tokens syntax.Tokens
	for _, at := range sketchToken.FindAllStringIndex(line, -1) {
		token := syntax.Token{Text: line[at[0]:at[1]], Offset: int32(at[0]), Line: int32(number)}
		switch first := token.Text[0]; {
		case slices.Contains(statementWords, token.Text):
			token.Kind = syntax.Keyword
		case first == '"' || first == '\'':
			token.Kind = syntax.String
		case '0' <= first && first <= '9':
			token.Kind = syntax.Number
		case syntax.IsWordByte(first):
			token.Kind = syntax.Ident
		}
		tokens = append(tokens, token)
	}
	return tokens
}

// sketchSteps finds a line's condition or assignment, and its calls.
func sketchSteps(tokens syntax.Tokens) []*syntax.Node {
	for len(tokens) > 0 && slices.Contains([]string{";", "{", ":", "then", "do"}, tokens[len(tokens)-1].Text) {
		tokens = tokens[:len(tokens)-1]
	}
	var nodes []*syntax.Node
	add := func(node *syntax.Node) {
		node.Lines = node.Tokens.Lines()
		nodes = append(nodes, node)
	}
	for i, token := range tokens {
		switch {
		case token.Kind == syntax.Keyword && strings.HasSuffix(token.Text, "if"):
			add(&syntax.Node{Kind: syntax.If, Tokens: tokens, Value: tokens[i+1:]})
		case token.Text == "=" && len(nodes) == 0:
			add(&syntax.Node{Kind: syntax.Assign, Name: "=", Tokens: tokens, Target: tokens[:i], Value: tokens[i+1:]})
		case token.Kind == syntax.Ident && i+1 < len(tokens) && tokens[i+1].Text == "(":
			start := i
			for start >= 2 && slices.Contains(selectors, tokens[start-1].Text) && tokens[start-2].Kind == syntax.Ident {
				start -= 2
			}
			add(&syntax.Node{
				Kind: syntax.Call, Name: token.Text, Tokens: tokens[start:],
				Target: tokens[start:max(start, i-1)], Args: []syntax.Tokens{tokens[i+2:]},
			})
		}
	}
	return nodes
}
