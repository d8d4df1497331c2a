// Package secret masks keys, tokens and passwords in text that is bound for a model, a plan or a log.
package secret

import (
	"regexp"
	"strings"
	"unicode"
)

// Masked stands in the place of a secret.
const Masked = "[masked]"

var (
	// vendorKey matches credentials that announce themselves by a prefix.
	vendorKey = regexp.MustCompile(`\b(?:` + strings.Join([]string{
		`gh[pousr]_[A-Za-z0-9._-]{19,}[A-Za-z0-9_-]`,
		`github_pat_\w{20,}`,
		`glpat-[\w-]{20,}`,
		`sk-(?:proj|ant|svcacct|admin)-[\w-]{16,}`,
		`sk-[A-Za-z0-9]{20,}[\w-]*`,
		`[sr]k_(?:live|test)_[A-Za-z0-9]{16,}`,
		`(?:AKIA|ASIA)[A-Z0-9]{16}`,
		`AIza[\w-]{35}`,
		`xox[abeprs]-[A-Za-z0-9-]{10,}`,
		`(?:hf|npm)_[A-Za-z0-9]{30,}`,
		`eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}`,
		`hooks\.slack\.com/services/[A-Za-z0-9/]{20,}`,
	}, "|") + `)`)

	// In each of these the first group is the secret.
	urlPassword = regexp.MustCompile(`://[^\s/:@"'\x60]*:([^\s/@"'\x60$%{<\[][^\s/@"'\x60]{2,})@`)
	authHeader  = regexp.MustCompile(`\b(?:Bearer|Basic) ([A-Za-z0-9+/._~-]{20,}=*)`)
	assignment  = regexp.MustCompile(`(?i)(?:secret|token|passw(?:or)?d|credential|` +
		`(?:api|access|account|private|signing)[_-]?key)` +
		`\w*["']?(?: string)?\s{0,8}(?::=|=>|[:=])[ \t]*(?:\\?["'\x60])?([A-Za-z0-9+/_!#-]{12,}=*)(?:[^\w.(\[]|$)`)

	privateKey = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]*-----|\z)`)
	// keyLine is a whole line of a PEM body, as seen where a hunk starts below the header.
	keyLine   = regexp.MustCompile(`(?m)(?:^|[ \t|"])([A-Za-z0-9+/]{64,76})(?:\\n)?["',+ ]*\r?$`)
	base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{20,}=*`)
)

// Mask replaces what looks like a key, a token or a password. Lines keep their numbers.
func Mask(text string) string {
	text = privateKey.ReplaceAllStringFunc(text, func(block string) string {
		return base64Run.ReplaceAllStringFunc(block, func(run string) string {
			// A header with no end may be a mention in code, and names after it must survive.
			if strings.HasSuffix(block, "-----") || looksRandom(run) {
				return Masked
			}
			return run
		})
	})
	text = vendorKey.ReplaceAllLiteralString(text, Masked)
	text = maskGroup(text, urlPassword, func(string) bool { return true })
	text = maskGroup(text, authHeader, looksRandom)
	text = maskGroup(text, assignment, looksRandom)
	return maskGroup(text, keyLine, func(line string) bool {
		return looksRandom(line) && line != strings.ToLower(line)
	})
}

func maskGroup(text string, pattern *regexp.Regexp, isSecret func(string) bool) string {
	var out strings.Builder
	done := 0
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		if start, end := match[2], match[3]; isSecret(text[start:end]) {
			out.WriteString(text[done:start] + Masked)
			done = end
		}
	}
	return out.String() + text[done:]
}

// looksRandom tells a generated value from a name, which has few digits and keeps them together.
func looksRandom(value string) bool {
	digits, runs, inRun := 0, 0, false
	for _, r := range value {
		isDigit := unicode.IsDigit(r)
		if isDigit {
			digits++
			if !inRun {
				runs++
			}
		}
		inRun = isDigit
	}
	hasLetter := strings.ContainsFunc(value, unicode.IsLetter)
	return hasLetter && (runs >= 2 || digits >= 4 || len(value) >= 40 && !strings.ContainsAny(value, "_-"))
}
