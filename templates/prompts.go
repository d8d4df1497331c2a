package templates

import (
	"embed"
	"io/fs"
)

//go:embed prompts
var prompts embed.FS

// Prompts holds prompts/*.tmpl, the instructions of each step of the model drafter.
func Prompts() fs.FS { return prompts }
