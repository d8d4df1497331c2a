package harmless

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
)

// SameSchema reports whether two schemas with the comments of C differ only in comments and layout.
func SameSchema(before, after string) bool {
	old, now := syntax.LexC(before), syntax.LexC(after)
	// Some generators take struct tags from comments.
	return old.Tokens.Equal(now.Tokens) && len(old.Unparsed)+len(now.Unparsed) == 0 &&
		!strings.Contains(old.Comments.Key()+now.Comments.Key(), "tags:") &&
		!strings.Contains(before+after, "@inject")
}

var (
	remark = regexp.MustCompile(`^ *(#+( .*[^\\\s])?)?\s*$`)
	// obeyed matches the comments that some tool reads.
	obeyed = regexp.MustCompile(`(?i)^\s*#(!|\s*(syntax|escape|check)\s*=|.*(\{\{|\{%|\$\{|init info|chkconfig:))`)
	// longValue matches a line after which a hash may be text.
	longValue = regexp.MustCompile(`"""|'''|<<|\[=*\[\s|^define |[:-] +([&!]\S* +)*[|>][-+0-9]*\s*(#.*)?$`)
)

// SameSettings reports whether two files with the comments of a shell differ only in comments and blank lines.
func SameSettings(before, after string) bool { return slices.Equal(settings(before), settings(after)) }

func settings(text string) (lines []string) {
	var verbatim, continued bool
	first, _, _ := strings.Cut(text, "\n")
	if obeyed.MatchString(first) {
		lines = append(lines, first) // it counts only there
	}
	for line := range strings.SplitSeq(text, "\n") {
		isRemark := remark.MatchString(line) && !obeyed.MatchString(line)
		if verbatim || continued || !isRemark {
			lines = append(lines, line)
			opensQuote := strings.Count(line, `"`)%2+strings.Count(line, "'")%2 > 0
			verbatim = verbatim || opensQuote || longValue.MatchString(line) || strings.Contains(line, "INIT INFO")
		}
		continued = strings.HasSuffix(strings.TrimSpace(line), `\`)
	}
	return lines
}
