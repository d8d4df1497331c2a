// Package shell spells text so that a POSIX shell takes it as it is.
package shell

import (
	"regexp"
	"strings"
)

// Quote makes text one literal word.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

var plainWord = regexp.MustCompile(`^[\w./:@=,+-]+$`)

// Words spells a command's arguments for people to read, with quotes only around those that need them.
func Words(args ...string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg
		if !plainWord.MatchString(arg) {
			words[i] = Quote(arg)
		}
	}
	return strings.Join(words, " ")
}
