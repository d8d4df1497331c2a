package harmless

import (
	"regexp"

	"github.com/testplan/testplan/internal/code/syntax"
)

// directives matches, for each family, the comments that change what is built or run.
var directives = map[syntax.Language]*regexp.Regexp{
	syntax.Go:     regexp.MustCompile(`^(//(go:|export |extern |line |sys)|/\*line |//\s*\+\w)`),
	syntax.Python: regexp.MustCompile(`^#!|coding[:=]\s*[\w-]+|^#\s*(cython|distutils|pythran)\b`),
	syntax.JavaScript: regexp.MustCompile(
		`^#!|^///\s*<|@jsx|[@#]__(PURE|NO_SIDE_EFFECTS|INLINE)__|webpack[A-Z]|@vite-ignore|@ngInject|\B#(if|ifdef|else|endif)\b`),
	// Java reads these escapes before it looks for the end of a comment.
	syntax.Java: regexp.MustCompile(`(?i)\\u+00(0a|0d|2a|2f)`),
}

func isDirective(language syntax.Language, comment syntax.Token) bool {
	pattern := directives[language.Family()]
	return pattern != nil && pattern.MatchString(comment.Text)
}
