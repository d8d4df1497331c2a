package harmless

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
)

// logCall is a call that writes to a log and whose result is not used.
type logCall struct {
	tokens syntax.Tokens
	// wording holds the offsets of the literals that make up its message.
	wording []int32
}

func (c logCall) end() int { return c.tokens[len(c.tokens)-1].End() }

var specifier = regexp.MustCompile(`%(\([^)]*\))?[-+ #0-9.*$\[\]]*(hh|ll|[hlLqjzt])?.?`)

// findLogCalls maps each call to the offset where it starts.
func (l loggerFinder) findLogCalls(ctx context.Context) map[int]logCall {
	calls, used := map[int]logCall{}, map[*syntax.Node]bool{}
	bodies := slices.Clone(l.file.TopLevel)
	for _, symbol := range l.file.Symbols {
		if symbol.Callable() {
			bodies = append(bodies, symbol.Body...)
		}
	}
	for node := range syntax.Walk(bodies) {
		for _, inner := range node.Inner {
			used[inner] = true
		}
		if node.Kind == syntax.Call && len(node.Args) > 0 && !used[node] && l.logs(ctx, node) {
			calls[int(node.Tokens[0].Offset)] = logCall{node.Tokens, message(node.Args)}
		}
	}
	return calls
}

// message finds the literals of the first argument that is text: those outside any brackets and conditions.
func message(args []syntax.Tokens) (literals []int32) {
	for _, arg := range args {
		depth := 0
		for i, token := range arg {
			depth += token.Nesting()
			isOperator := (token.Kind == syntax.Punct || token.Kind == syntax.Keyword) && token.Nesting() == 0 &&
				!slices.Contains([]string{"+", "%", ".", "this", "self"}, token.Text)
			isTagged := strings.HasPrefix(token.Text, "`") && i > 0 && arg[i-1].Text != "+"
			if depth == 0 && token.Text == ";" {
				break // the fields of Rust's slog follow
			} else if depth == 0 && (isOperator || isTagged) {
				literals = nil
				break
			} else if depth == 0 && token.Kind == syntax.String {
				literals = append(literals, token.Offset)
			}
		}
		if literals != nil {
			break
		}
	}
	return literals
}

// streamedLog reads the statement that tokens start with, if it is like LOG(INFO) << "text" << n;
func streamedLog(tokens syntax.Tokens) (call logCall, ok bool) {
	if !slices.Contains([]string{"LOG", "DLOG", "VLOG", "DVLOG", "PLOG"}, tokens[0].Text) {
		return call, false
	}
	for i, depth := 1, 0; i < len(tokens) && depth >= 0; i++ {
		depth += tokens[i].Nesting()
		switch {
		case depth != 0:
		case tokens[i].Text == ";":
			return logCall{tokens[:i+1], call.wording}, call.wording != nil
		case tokens[i].Text == "," || tokens[i].Text == "?":
			return call, false // what follows may be another stream
		case tokens[i].Kind == syntax.String && (tokens[i-1].Text == "<<" || tokens[i-1].Kind == syntax.String):
			call.wording = append(call.wording, tokens[i].Offset)
		}
	}
	return call, false
}

// emitLog keeps all of a call but its last token and its words. What they format stays, as it can run code or crash.
func (b *builder) emitLog(call logCall) {
	b.logText = append(b.logText, call.tokens.Key())
	isWording := func(i int) bool { return slices.Contains(call.wording, call.tokens[i].Offset) }
	for i := 0; i < len(call.tokens)-1; i++ {
		token, next := call.tokens[i], call.tokens[i+1].Text
		if isWording(i) {
			text := token.Text
			for isWording(i+1) || call.tokens[i+1].Text == "+" && isWording(i+2) {
				i++
				text += call.tokens[i].Text
			}
			opener := strings.ReplaceAll(text[:strings.IndexAny(text, "\"'`")+1], "'", `"`)
			token.Text = opener + strings.Join(specifier.FindAllString(text, -1), "") + placeholders(text)
		} else if next == "=" || next == ":" {
			b.scopes.foreign[int(token.Offset)] = true // it may be a key, so it keeps its spelling
		}
		if !isTrailingComma(call.tokens, i, ")") {
			b.emit(token)
		}
	}
}
