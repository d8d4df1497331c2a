package config

import (
	"fmt"
	"strings"
)

// Error is an invalid config.
type Error struct{ Problems []Problem }

// Problem is one mistake. Its message is plain text.
type Problem struct {
	Line    int
	Message string
}

func (e *Error) Error() string {
	lines := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		lines[i] = fmt.Sprintf("%s:%d: %s", Path, p.Line, p.Message)
	}
	return strings.Join(lines, "\n")
}

func invalid(line int, message string) error {
	return &Error{Problems: []Problem{{Line: line, Message: message}}}
}
