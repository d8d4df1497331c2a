// Package quote compares citations with the files that they cite. A drafter uses Parse and Verify to
// turn what a model wrote into a true citation, and the self-check uses a Checker to judge the
// citations of a plan. A Checker accepts whatever Verify returns.
package quote

import (
	"strings"
	"unicode/utf8"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/secret"
	"github.com/testplan/testplan/plan"
)

// MaxLength is the most bytes that a drafted quotation has.
const MaxLength = 80

// Verify finds a citation in a tree and corrects a near miss: a wrong line, a path that lacks
// its folders, or a quotation with a word or two astray. The result is of one line, quotes it
// exactly, and holds nothing that looks like a secret. Without a quotation, only the line must
// exist. A test plan is never a source, and a nil tree holds nothing.
func Verify(tree *source.Tree, c plan.Citation) (plan.Citation, bool) {
	files := Resolve(tree, c.Path)
	if len(files) != 1 {
		return c, false
	}
	text, err := tree.Read(files[0])
	if err != nil || IsPlan(files[0], text) {
		return c, false
	}
	lines := strings.Split(strings.TrimSuffix(decoded(text), "\n"), "\n")
	found := plan.Citation{Path: files[0], Line: c.Line, AtBase: c.AtBase}
	if strings.TrimSpace(c.Quote) == "" {
		return found, c.Line >= 1 && c.Line <= len(lines)
	}
	at, ok := locate(lines, c.Quote, c.Line)
	if !ok {
		return c, false
	}
	found.Line, found.Quote = at.line, Shorten(withoutSecret(at.text, lines[at.line-1]))
	return found, found.Quote != ""
}

// decoded reads a file in another encoding, or with only CR for line ends, as the claims file is read.
func decoded(text string) string {
	if utf8.ValidString(text) && strings.Contains(text, "\n") {
		return text
	}
	lines, err := markdown.Lines([]byte(text))
	if err != nil {
		return text
	}
	return strings.Join(lines, "\n")
}

// VerifyEither is Verify at the commit that the citation names and, for a quotation, then at the
// other. The base may be nil.
func VerifyEither(head, base *source.Tree, c plan.Citation) (plan.Citation, bool) {
	named, other := head, base
	if c.AtBase {
		named, other = base, head
	}
	found, ok := Verify(named, c)
	if ok || c.Quote == "" {
		return found, ok
	}
	c.AtBase = !c.AtBase
	return Verify(other, c)
}

// IsPlan reports whether a file is a test plan, which repeats promises and makes none.
func IsPlan(file, text string) bool {
	const titleWithin = 2048
	return strings.HasPrefix(file, plan.Dir+"/") || strings.Contains(text[:min(len(text), titleWithin)], "# Test Plan:")
}

// Shorten cuts a quotation to MaxLength, between words where it can.
func Shorten(text string) string {
	text = strings.TrimSpace(text)
	if len(text) <= MaxLength {
		return text
	}
	end := strings.LastIndexAny(text[:MaxLength+1], " \t")
	if end < MaxLength/2 {
		end = MaxLength
		for end > 0 && !utf8.RuneStart(text[end]) {
			end--
		}
	}
	return strings.TrimSpace(text[:end])
}

// withoutSecret cuts a quotation off where its line starts to be masked.
func withoutSecret(quotation, wholeLine string) string {
	masked := secret.Mask(wholeLine)
	for quotation != "" && !strings.Contains(masked, quotation) {
		quotation = quotation[:max(0, strings.LastIndexAny(quotation, " \t"))]
	}
	return quotation
}
