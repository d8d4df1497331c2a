package llm

import "github.com/testplan/testplan/internal/secret"

// Mask is secret.Mask, until its callers have moved.
func Mask(text string) string { return secret.Mask(text) }
