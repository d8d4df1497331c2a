package quote

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/words"
)

// word is a word of a file, with its place. Identifiers stay whole, since a quotation copies them.
type word struct {
	text             string
	line, start, end int
}

// excerpt is a part of one line of a file.
type excerpt struct {
	line int
	text string
}

// locate returns the line that holds most of the quotation, and its part of it. Of several
// matches, the nearest to hint wins.
func locate(lines []string, quote string, hint int) (excerpt, bool) {
	quote = strings.TrimSpace(quote)
	var exact excerpt
	for i, l := range lines {
		if strings.Contains(l, quote) && (exact.line == 0 || distance(i+1, hint) < distance(exact.line, hint)) {
			exact = excerpt{i + 1, quote}
		}
	}
	if exact.line > 0 {
		return exact, strings.ContainsFunc(quote, words.IsWordRune)
	}
	match := closestRun(wordsOf(lines), wordsOf([]string{quote}), hint)
	var longest excerpt
	for len(match) > 0 {
		n := len(match)
		if next := slices.IndexFunc(match, func(w word) bool { return w.line != match[0].line }); next > 0 {
			n = next
		}
		text := lines[match[0].line-1][match[0].start:match[n-1].end]
		if len(text) > len(longest.text) {
			longest = excerpt{match[0].line, text}
		}
		match = match[n:]
	}
	return longest, longest.line > 0
}

// closestRun finds the words of the file that the quotation means. One word in five may be
// wrong, but no negation: that would turn the sense around.
func closestRun(file, quote []word, hint int) []word {
	const longestQuote = 60
	quote = quote[:min(len(quote), longestQuote)]
	slack := len(quote) / 5
	openers := quote[:min(len(quote), slack+1)] // a match starts with one of these
	var best []word
	bestShared := max(1, len(quote)-slack)
	for i := range file {
		if !slices.ContainsFunc(openers, func(w word) bool { return w.text == file[i].text }) {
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

func negations(found []word) int {
	count := 0
	for _, w := range found {
		// "t" is what is left of "n't".
		if slices.Contains([]string{"not", "no", "never", "cannot", "t", "without"}, w.text) {
			count++
		}
	}
	return count
}

func wordsOf(lines []string) []word {
	var found []word
	for i, l := range lines {
		start := -1
		for at, r := range l + " " {
			inWord := words.IsWordRune(r) || r == '_'
			switch {
			case inWord && start < 0:
				start = at
			case !inWord && start >= 0:
				found = append(found, word{strings.ToLower(l[start:at]), i + 1, start, at})
				start = -1
			}
		}
	}
	return found
}

func distance(a, b int) int { return max(a-b, b-a) }
