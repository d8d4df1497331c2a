package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Error is an invalid config.
type Error struct{ Problems []Problem }

// Problem is one mistake. Its message is plain text.
type Problem struct {
	// Path is the file that Find read. Parse leaves it empty.
	Path    string
	Line    int
	Message string
	// IsDoubt marks a likely mistake that leaves the config usable as it is written.
	IsDoubt bool
}

// OnlyDoubts reports whether a config with these problems can be used. Doubts refuse an edit, but
// not the config that a repository already runs on, which an upgrade must leave working.
func OnlyDoubts(problems []Problem) bool {
	return !slices.ContainsFunc(problems, func(p Problem) bool { return !p.IsDoubt })
}

// File is the path to show.
func (p Problem) File() string { return cmp.Or(p.Path, Path) }

func (e *Error) Error() string {
	lines := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		lines[i] = fmt.Sprintf("%s:%d: %s", p.File(), p.Line, p.Message)
	}
	return strings.Join(lines, "\n")
}

func invalid(line int, message string) error {
	return &Error{Problems: []Problem{{Line: line, Message: message}}}
}
