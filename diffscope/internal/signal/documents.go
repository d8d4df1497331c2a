package signal

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

var (
	documentFormats = words.Of("json ujson orjson simplejson yaml msgpack pickle cbor bson")
	documentCalls   = words.Of("dump* load* stringify parse marshal* unmarshal* packb unpackb")
	documentCodecs  = words.Phrases("to json, from json, as json, serialize, deserialize")
	printingCalls   = words.Of("print* echo log debug* info* warn* error* exception")
)

// keyRenamed reports a function that reads or writes a document under a new key, and knows the old one no more.
// A dictionary has no declared fields, so its string keys are all that shows of the format.
func (s *site) keyRenamed() {
	if !documentCodecs.Ends(s.After.Name) && !slices.ContainsFunc(s.New, convertsDocument) {
		return
	}
	lost, gained := keysOnlyIn(s.Before.Tokens, s.After.Tokens), keysOnlyIn(s.After.Tokens, s.Before.Tokens)
	if len(lost) > 0 && len(gained) > 0 {
		s.reportAt(int(gained[0].Line), false, gained[0].Text, "the document gains the key %s and loses %s",
			gained[:1], lost[:1])
	}
}

func convertsDocument(step *syntax.Node) bool {
	if step.Kind != syntax.Call || !documentFormats.Is(step.Target.LastName()) || !documentCalls.In(step.Name) {
		return false
	}
	outer := step.Enclosing(syntax.Call)
	return outer == nil || !printingCalls.Starts(outer.Name)
}

// keysOnlyIn returns the strings that code uses as keys, and that other does not hold in any kind of quotes.
func keysOnlyIn(code, other syntax.Tokens) syntax.Tokens {
	held := map[string]bool{}
	for _, token := range other {
		if token.Kind == syntax.String {
			held[unquoted(token)] = true
		}
	}
	var keys syntax.Tokens
	for i := 2; i+1 < len(code); i++ {
		before, after := code[i-1].Text, code[i+1].Text
		isEntry := (before == "{" || before == ",") && after == ":"
		isIndex := before == "[" && after == "]" && (code[i-2].Kind == syntax.Ident || code[i-2].Nesting() < 0)
		isLookUp := before == "(" && code[i-2].Text == "get"
		if code[i].Kind == syntax.String && (isEntry || isIndex || isLookUp) && !held[unquoted(code[i])] {
			keys = append(keys, code[i])
		}
	}
	return keys
}

func unquoted(token syntax.Token) string { return strings.Trim(token.Text, `"'`) }
