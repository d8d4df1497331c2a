package evidence

import (
	"context"
	"regexp"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

var (
	// commitment matches the verb by which a sentence promises something. A word such as "guarantee" or
	// "atomically" is not enough, since advice, headings and notes on the implementation have it too.
	commitment = regexp.MustCompile(`(?i)\b(` +
		`(is|are) (guaranteed|never|always|atomic|durable|idempotent|linearizable|safe for concurrent|thread.safe)|` +
		`(is|are) \w+ed atomically|ensures|makes sure|guarantees (that|an?|the|every|each|all|no)|` +
		`(will|must) (never|always|not|only)|won't|can only|never \w+s|survives|returns once|` +
		`only (after|once|if|when)|(exactly|at most|at least) once|at most (one|1))\b`)
	// subordinate matches the start of a sentence that gives advice, or whose commitment is only a reason or an aim.
	subordinate = regexp.MustCompile(
		`(?i)\b(so|because|since|which|where|whether|what|though|although|unlike|like)\b|` +
			`^(to|as|for|by|using|use|used|see|do|make)\b|\([^)]*$|\bby $`)
	// inCondition matches a start that ends within a condition, as "Waits until the write" does.
	inCondition = regexp.MustCompile(`(?i)\b(if|when|once|until)\b[^,]*$`)
	// clause matches a start with a subject and a verb, as "only if" needs. "Append returns" is one, by the
	// ending of its verb. "Active" and "Takes effect" are not.
	clause = regexp.MustCompile(`^\S+ (\w+s |\S+ \S+ )`)
	// settingLabel matches the name that opens an entry in a list of settings, which is often no sentence.
	settingLabel = regexp.MustCompile("^(\\S+|`[^`]+`): ")
	// hedgeWords make a sentence advice or a possibility.
	hedgeWords = words.Phrases(`should, would, could, need, needs, necessary, important, recommend*, useful,
		generally, typically, usually, sometimes, chance, idea, solution, aims, e g`)
	// pointingWords refer to something that only the text around the sentence names.
	pointingWords = words.Phrases(`this, these, those, that case, such, similarly, the latter, the former, following`)
	// proposalWords name the documents that say what might be built, and how other systems do it.
	proposalWords = words.Phrases(`rfc, rfcs, proposal*, draft*`)
)

// isPromise reports whether a whole sentence commits the system to something, and can be read by itself.
func isPromise(text string) bool {
	at := commitment.FindStringIndex(text)
	if at == nil || !strings.HasSuffix(text, ".") || settingLabel.MatchString(text) {
		return false
	}
	start, verb := text[:at[0]], strings.ToLower(text[at[0]:at[1]])
	isState := strings.HasPrefix(verb, "is ") || strings.HasPrefix(verb, "are ")
	lacksClause := start == "" || strings.HasPrefix(verb, "only ") && !clause.MatchString(start)
	if lacksClause || subordinate.MatchString(start) || isState && inCondition.MatchString(start) {
		return false
	}
	wording := words.TextOf(text)
	return !wording.Has(hedgeWords) && !wording.Has(pointingWords)
}

// speaksToUsers reports whether a sentence stands in a manual, or in the comment of something public.
func (l lead) speaksToUsers(ctx context.Context, tree *source.Tree) bool {
	file := "/" + l.Source.Path
	if strings.Contains(file, "/.") || strings.Contains(file, "/internal/") {
		return false
	}
	if l.Origin != OriginComment {
		return !proposalWords.In(file)
	}
	parsed, err := tree.Parse(ctx, l.Source.Path)
	if err != nil || len(parsed.Tokens) == 0 || l.blockEnd < int(parsed.Tokens[0].Line) {
		return true // It heads its file, or nothing can be told of it.
	}
	documented := documentedBy(parsed, l)
	return documented != nil && documented.Public && !parsed.HasPrivateOwner(documented)
}

// documentedBy returns the symbol that a comment stands on or, for a docstring, in. It may be nil.
func documentedBy(file *syntax.File, l lead) *syntax.Symbol {
	var around *syntax.Symbol
	for _, symbol := range file.Symbols {
		switch {
		case symbol.Contains(l.Source.Line) && file.Language.Facts().Comments.DocFollows:
			around = symbol
		case around == nil && symbol.Line > l.Source.Line:
			return symbol
		}
	}
	return around
}
