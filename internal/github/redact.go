package github

import (
	"regexp"
)

// tokenPattern matches an installation token of any length, alone or in git's Basic
// credentials, where the prefix is the base64 form of "x-access-token:".
var tokenPattern = regexp.MustCompile(`ghs_[A-Za-z0-9._-]{36,}|eC1hY2Nlc3MtdG9rZW46[A-Za-z0-9+/]+=*`)

// Redact hides installation tokens in text that is bound for a log or a check.
func Redact(text string) string { return tokenPattern.ReplaceAllLiteralString(text, "[token]") }
