package language

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Pattern is a regular expression that is compiled on its first use. The zero value matches nothing.
type Pattern struct{ compiled func() *regexp.Regexp }

// pattern matches any of the alternatives. A space in one stands for any white space or none, so that
// it matches code however that is laid out.
func pattern(alternatives ...string) Pattern {
	return Pattern{sync.OnceValue(func() *regexp.Regexp {
		expression := "(?:" + strings.Join(alternatives, ")|(?:") + ")"
		return regexp.MustCompile(strings.ReplaceAll(expression, " ", `\s*`))
	})}
}

// Matches reports whether the pattern occurs in text.
func (p Pattern) Matches(text string) bool {
	return p.compiled != nil && p.compiled().MatchString(text)
}

// IsZero reports whether the pattern is the one that matches nothing.
func (p Pattern) IsZero() bool { return p.compiled == nil }

// Find returns the first text that the pattern matches, or nothing.
func (p Pattern) Find(text string) string {
	if p.compiled == nil {
		return ""
	}
	return p.compiled().FindString(text)
}

// MatchesAny reports whether the pattern occurs in one of the texts.
func (p Pattern) MatchesAny(texts []string) bool { return slices.ContainsFunc(texts, p.Matches) }

// Count says how often the pattern occurs in text.
func (p Pattern) Count(text string) int {
	if p.compiled == nil {
		return 0
	}
	return len(p.compiled().FindAllStringIndex(text, -1))
}

func (p Pattern) firstGroup(text string) (group string, offset int) {
	if p.compiled == nil {
		return "", 0
	}
	for _, at := range p.compiled().FindAllStringSubmatchIndex(text, -1) {
		if len(at) > 2 && at[2] >= 0 {
			return text[at[2]:at[3]], at[2]
		}
	}
	return "", 0
}
