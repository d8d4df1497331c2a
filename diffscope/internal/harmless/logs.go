package harmless

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
)

// logCall is a call that writes to a log and whose result is not used.
type logCall struct {
	tokens syntax.Tokens
	end    int
	// kept is the call without its wording and its last bracket.
	kept syntax.Tokens
	// onlyText is set where the call has nothing but wording, so that it may come and go.
	onlyText bool
}

var specifier = regexp.MustCompile(`%(\([^)]*\))?[-+ #0-9.*$]*(hh|ll|[hlLqjzt])?.?`)

func findLogCalls(file *syntax.File) map[int]logCall {
	calls := map[int]logCall{}
	search := func(body []*syntax.Node) {
		for node := range syntax.Walk(body) {
			if node.Kind == syntax.Call && len(node.Args) > 0 && isLogCall(file.Language, node) &&
				(node.Parent == nil || !slices.Contains(node.Parent.Inner, node)) {
				calls[int(node.Tokens[0].Offset)] = newLogCall(file.Language, node)
			}
		}
	}
	for _, symbol := range file.Symbols {
		if symbol.Callable() {
			search(symbol.Body)
		}
	}
	search(file.TopLevel)
	return calls
}

func newLogCall(language syntax.Language, node *syntax.Node) logCall {
	last := len(node.Tokens) - 1
	call := logCall{tokens: node.Tokens, end: node.Tokens[last].End()}
	wording := map[int32]bool{}
	for _, arg := range node.Args {
		markWording(arg, wording)
	}
	inArgs := func(t syntax.Token) bool { return len(node.Args[0]) > 0 && t.Offset >= node.Args[0][0].Offset }
	call.onlyText = onlyPrints(language, node)
	for i, token := range node.Tokens[:last] {
		switch {
		case wording[token.Offset]:
			token.Text = liveParts(language, token.Text)
			if token.Text == "" {
				continue
			}
		case token.Text == "+" && language == syntax.Python: // which fails unless both sides are text
		case token.Text == "+" && (wording[node.Tokens[i-1].Offset] || wording[node.Tokens[i+1].Offset]),
			isTrailingComma(node.Tokens, i, ")"):
			continue
		}
		isLevel := language.Family() == syntax.C && len(node.Args[0]) == 1 &&
			token == node.Args[0][0] && levelWords.In(token.Text)
		call.onlyText = call.onlyText && (!inArgs(token) || token.Text == "," || isLevel)
		call.kept = append(call.kept, token)
	}
	return call
}

// markWording finds the literals of an argument that are only printed: those outside any brackets
// and conditions, and the key of a structured field.
func markWording(arg syntax.Tokens, wording map[int32]bool) {
	isField := len(arg) > 4 && loggers.Is(arg[0].Text) && fieldMakers.Is(arg[2].Text) && arg[3].Text == "("
	if isField && arg[4].Kind == syntax.String {
		wording[arg[4].Offset] = true
	}
	var literals []int32
	depth := 0
	if end := slices.IndexFunc(arg, func(t syntax.Token) bool { return t.Text == ";" }); end == 1 {
		arg = arg[:end] // the fields of Rust's slog follow
	}
	for i, token := range arg {
		switch {
		case strings.HasPrefix(token.Text, "`") && i > 0 && arg[i-1].Text != "+" && depth == 0:
			return // a tagged template is a call
		case token.Kind == syntax.String && depth == 0:
			literals = append(literals, token.Offset)
		case token.Kind != syntax.Punct && token.Kind != syntax.Keyword:
		case strings.Contains("([{", token.Text):
			depth++
		case strings.Contains(")]}", token.Text):
			depth--
		case depth == 0 && !slices.Contains([]string{"+", "%", ".", "this", "self"}, token.Text):
			return
		}
	}
	for _, offset := range literals {
		wording[offset] = true
	}
}

// liveParts returns the parts of a message that can run code or crash, as a literal, or nothing.
func liveParts(language syntax.Language, literal string) string {
	var live string
	if language.Family() == syntax.C || language == syntax.Python {
		live = strings.Join(specifier.FindAllString(literal, -1), "")
	}
	if language.Family() != syntax.Go && language != syntax.Java {
		live += placeholders(literal)
	}
	if live == "" {
		return ""
	}
	return literal[:strings.IndexAny(literal, "\"'`")+1] + live
}

func (b *builder) dropLog(call logCall) { b.logText = append(b.logText, call.tokens.Key()) }

func (b *builder) emitLog(call logCall) {
	b.dropLog(call)
	for i, token := range call.kept {
		// The tree is not walked here, so a name that may be a key keeps its spelling.
		if i+1 < len(call.kept) && (call.kept[i+1].Text == "=" || call.kept[i+1].Text == ":") {
			b.scopes.foreign[int(token.Offset)] = true
		}
		b.emit(token)
	}
}
