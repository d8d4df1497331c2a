package syntax

import (
	"context"
	"errors"
)

// ErrNoParser reports a language that this build cannot parse.
var ErrNoParser = errors.New("no parser for this language")

// Parser parses files. The zero value is ready, and is safe for concurrent use.
type Parser struct{}

// Parse parses source in the language that path names. Syntax errors are in File.Unparsed.
func (p *Parser) Parse(_ context.Context, path, source string) (*File, error) {
	if LanguageOf(path) == Go {
		return parseGo(source), nil
	}
	return nil, ErrNoParser
}

// Close ends the parser's child processes.
func (p *Parser) Close() {}
