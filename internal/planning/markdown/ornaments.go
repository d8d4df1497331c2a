package markdown

import (
	"regexp"
	"strings"
)

var (
	emptyAnchor = regexp.MustCompile(`(?i)(^|[^\\])<(?:a|span) (?:name|id)=[^<>]*(?:/>|>\s*</(?:a|span)>)`)
	// headingOrnament is an anchor in any of its spellings, or an emoji by its name or as itself.
	headingOrnament = regexp.MustCompile(`(?i)(^|[^\\])</?(?:a|span)(?: [^<>]*)?>|\{ ?#[\w.:-]+ ?\}|` +
		`(^|\s):[a-z][a-z0-9_+-]*:(\s|$)|` +
		`[\x{2300}-\x{27BF}\x{2B00}-\x{2BFF}\x{1F000}-\x{1FAFF}\x{2139}\x{FE0F}\x{200D}\x{20E3}]+`)
	selfLink = regexp.MustCompile(`(^|[^\\])\[([^\[\]]*)\]\(#[^()]*\)`)
	// needlessEscape matches an escaped backslash too, so that what follows one is left alone.
	needlessEscape = regexp.MustCompile(`\\[\\.,:;()/?!+=%'"-]`)
)

// bareHeading is a heading without anchors and emoji.
func bareHeading(title string) string {
	return strings.TrimSpace(MapProse(selfLink.ReplaceAllString(title, "$1$2"), func(prose string) string {
		return headingOrnament.ReplaceAllString(prose, "$1$2")
	}))
}

// withoutOrnaments drops what editors and converters add and a reader never sees: empty anchors,
// and backslashes before punctuation that is no markup.
func withoutOrnaments(line string) string {
	if !strings.ContainsAny(line, `<\`) {
		return line
	}
	return strings.TrimSpace(MapProse(line, func(prose string) string {
		prose = emptyAnchor.ReplaceAllString(prose, "$1")
		return needlessEscape.ReplaceAllStringFunc(prose, func(escape string) string {
			if escape == `\\` {
				return escape
			}
			return escape[1:]
		})
	}))
}
