// Package templates embeds the data that plans are made from.
package templates

import (
	"embed"
	"io/fs"
)

//go:embed catalog references
var catalog embed.FS

// Catalog holds catalog/*.yml, the pitfalls and their vocabulary, and references/*.md, the
// pages that plans cite.
func Catalog() fs.FS { return catalog }
