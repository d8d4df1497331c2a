package syntax

import (
	"iter"

	"github.com/testplan/testplan/internal/code/language"
)

// Language is a language of the table.
type Language = language.Language

// The languages that have a grammar reader.
const (
	Go         = language.Go
	Rust       = language.Rust
	Java       = language.Java
	Python     = language.Python
	TypeScript = language.TypeScript
	JavaScript = language.JavaScript
	C          = language.C
	CPP        = language.CPP
)

// LanguageOf is language.Of.
func LanguageOf(file string) Language { return language.Of(file) }

// Identifiers yields the text of each identifier.
func (ts Tokens) Identifiers() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, token := range ts {
			if token.Kind == Ident && !yield(token.Text) {
				return
			}
		}
	}
}
