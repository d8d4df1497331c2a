//go:build !cgo

package cst

// Available reports whether this build has tree-sitter.
const Available = false

func loadVocabulary(Grammar) *vocabulary { return &vocabulary{} }
