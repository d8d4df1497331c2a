package templates

import "embed"

// Skeletons holds the frame of a test in each language, under skeletons/.
//
//go:embed skeletons
var Skeletons embed.FS
