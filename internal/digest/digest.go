// Package digest gives a text a name that is short and is the same in every release.
package digest

import (
	"crypto/sha256"
	"fmt"
)

// Of returns the text's SHA-256 as 64 hexadecimal digits.
func Of(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
