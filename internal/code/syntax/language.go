package syntax

import (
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
