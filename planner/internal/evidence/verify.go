package evidence

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/llm"
)

// Verify finds a citation in a tree and corrects a near miss: a wrong line, a path that lacks
// its folders, or a quotation with a word or two astray. The result quotes one line exactly,
// and nothing that looks like a secret. Without a quotation, only the line must exist.
// A test plan is never a source.
func Verify(tree *source.Tree, c Citation) (Citation, bool) {
	file := wholePath(tree, c.Path)
	text, err := tree.Read(file)
	if err != nil || isPlan(file, text) {
		return c, false
	}
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	found := Citation{Path: file, Line: c.Line, AtBase: c.AtBase}
	if strings.TrimSpace(c.Quote) == "" {
		return found, c.Line >= 1 && c.Line <= len(lines)
	}
	at, ok := locate(lines, c.Quote, c.Line)
	if !ok {
		return c, false
	}
	found.Line, found.Quote = at.number, shortQuote(withoutSecret(at.text, lines[at.number-1]))
	return found, found.Quote != ""
}

// VerifyEither is Verify at the commit that the citation names and, for a quotation, then at the other.
func VerifyEither(head, base *source.Tree, c Citation) (Citation, bool) {
	trees := map[bool]*source.Tree{false: head, true: base}
	if found, ok := Verify(trees[c.AtBase], c); ok || c.Quote == "" {
		return found, ok
	}
	c.AtBase = !c.AtBase
	return Verify(trees[c.AtBase], c)
}

// wholePath adds the folders that a path lacks, where only one file can be meant.
func wholePath(tree *source.Tree, file string) string {
	file = strings.TrimPrefix(strings.TrimSpace(file), "./")
	if tree.Has(file) {
		return file
	}
	if matches := slices.DeleteFunc(tree.Paths(), func(p string) bool { return !strings.HasSuffix(p, "/"+file) }); len(matches) == 1 {
		return matches[0]
	}
	return file
}

// withoutSecret cuts a quotation off where its line starts to be masked.
func withoutSecret(quote, wholeLine string) string {
	masked := llm.Mask(wholeLine)
	for quote != "" && !strings.Contains(masked, quote) {
		quote = quote[:max(0, strings.LastIndexAny(quote, " \t"))]
	}
	return quote
}

// word is a word of a file, with its place.
type word struct {
	text             string
	line, start, end int
}

// locate returns the line that holds most of the quotation, and its part of it. Of several
// matches, the nearest to hint wins.
func locate(lines []string, quote string, hint int) (line, bool) {
	quote = strings.TrimSpace(quote)
	var exact line
	for i, l := range lines {
		if strings.Contains(l, quote) && (exact.number == 0 || distance(i+1, hint) < distance(exact.number, hint)) {
			exact = line{i + 1, quote}
		}
	}
	if exact.number > 0 {
		return exact, strings.ContainsFunc(quote, isWordRune)
	}
	match := closestRun(wordsOf(lines), wordsOf([]string{quote}), hint)
	var longest line
	for len(match) > 0 {
		n := len(match)
		if next := slices.IndexFunc(match, func(w word) bool { return w.line != match[0].line }); next > 0 {
			n = next
		}
		if text := lines[match[0].line-1][match[0].start:match[n-1].end]; len(text) > len(longest.text) {
			longest = line{match[0].line, text}
		}
		match = match[n:]
	}
	return longest, longest.number > 0
}

// closestRun finds the words of the file that the quotation means. One word in five may be
// wrong, but no negation: that would turn the sense around.
func closestRun(file, quote []word, hint int) []word {
	const longestQuote = 60
	quote = quote[:min(len(quote), longestQuote)]
	slack := len(quote) / 5
	var best []word
	bestShared := max(1, len(quote)-slack)
	for i := range file {
		if !slices.ContainsFunc(quote[:min(len(quote), slack+1)], func(w word) bool { return w.text == file[i].text }) {
			continue
		}
		shared, length := commonWordsInOrder(file[i:min(len(file), i+len(quote)+slack)], quote)
		run := file[i : i+length]
		if shared < bestShared || negations(run) != negations(quote) {
			continue
		}
		if best == nil || shared > bestShared || distance(run[0].line, hint) <= distance(best[0].line, hint) {
			best, bestShared = run, shared
		}
	}
	return best
}

// commonWordsInOrder returns the length of the longest common subsequence, and how much of window it spans.
func commonWordsInOrder(window, quote []word) (shared, length int) {
	row := make([]int, len(quote)+1)
	for i, w := range window {
		diagonal := 0
		for j, q := range quote {
			next := max(row[j], row[j+1])
			if w.text == q.text {
				next = diagonal + 1
			}
			diagonal, row[j+1] = row[j+1], next
		}
		if row[len(quote)] > shared {
			shared, length = row[len(quote)], i+1
		}
	}
	return shared, length
}

func negations(words []word) int {
	count := 0
	for _, w := range words {
		// "t" is what is left of "n't".
		if slices.Contains([]string{"not", "no", "never", "cannot", "t", "without"}, w.text) {
			count++
		}
	}
	return count
}

func wordsOf(lines []string) []word {
	var words []word
	for i, l := range lines {
		start := -1
		for at, r := range l + " " {
			switch inWord := isWordRune(r) || r == '_'; {
			case inWord && start < 0:
				start = at
			case !inWord && start >= 0:
				words = append(words, word{strings.ToLower(l[start:at]), i + 1, start, at})
				start = -1
			}
		}
	}
	return words
}

func distance(a, b int) int { return max(a-b, b-a) }
