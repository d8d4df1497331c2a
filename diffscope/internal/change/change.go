// Package change forwards to codediff until its importers have moved.
package change

import "github.com/testplan/testplan/diffscope/internal/codediff"

// Aliases of codediff's types.
type (
	File  = codediff.File
	Edit  = codediff.Edit
	Delta = codediff.Delta
)

// Aliases of codediff's functions.
var (
	Edits    = codediff.Edits
	Observes = codediff.Observes
	Head     = codediff.Head
	Declares = codediff.Declares
)
