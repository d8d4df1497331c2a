package source

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/syntax"
)

// Query asks for the files that have some names.
type Query struct {
	// Names are plain identifiers, without receiver or class.
	Names []string
	// Language keeps the look-up to one family of languages. Empty means all.
	Language syntax.Language
	// Tests looks in test code in place of production code.
	Tests bool
	// Near holds paths. A look-up that parses takes the files close to them first.
	Near []string
	// MaxFiles bounds the files that a look-up parses. Zero means 40.
	MaxFiles int
}

// CountFiles says how many files mention each name. It parses nothing, so it is a cheap way to drop common names.
func (t *Tree) CountFiles(ctx context.Context, query Query) (map[string]int, error) {
	holders, err := t.Mentions(ctx, query)
	counts := make(map[string]int, len(holders))
	for name, paths := range holders {
		counts[name] = len(paths)
	}
	return counts, err
}

// Excerpt parses the wanted parts of a file, or more where the whole is at hand or costs little more.
func (t *Tree) Excerpt(ctx context.Context, path string, wanted syntax.Wanted) (*syntax.File, error) {
	const smallFile = 4 << 10
	if file, ok := t.parsed.peek(path); ok {
		return file, nil
	}
	text, err := t.Read(path)
	if err != nil || len(text) <= smallFile {
		return t.Parse(ctx, path)
	}
	part := syntax.Excerpt(language.Of(path), text, wanted)
	if len(part) > len(text)*3/4 {
		return t.Parse(ctx, path)
	}
	file, err := t.parser.Parse(ctx, path, part)
	// The cutting goes by brackets, and can be misled. Macros leave errors in much C that was cut rightly.
	if err == nil && len(file.Unparsed) > 0 && file.Language.Family() != language.C {
		return t.Parse(ctx, path)
	}
	return file, err
}

// SortByNearness puts first the paths that lie closest to one of near.
func SortByNearness(paths, near []string) {
	distances := make(map[string]int, len(paths))
	for _, path := range paths {
		for i, other := range near {
			if d := Distance(path, other); i == 0 || d < distances[path] {
				distances[path] = d
			}
		}
	}
	slices.SortFunc(paths, func(a, b string) int {
		return cmp.Or(cmp.Compare(distances[a], distances[b]), cmp.Compare(a, b))
	})
}

// Distance is 0 from a file to itself, 1 within a folder, and one more for each folder up or down.
func Distance(a, b string) int {
	if a == b {
		return 0
	}
	shared := 0
	for i := 0; i < len(a) && i < len(b) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			shared = i + 1
		}
	}
	return 1 + strings.Count(a[shared:], "/") + strings.Count(b[shared:], "/")
}

// Nearest returns the first file with one of the names in the folder of file, or in the nearest folder above
// it that has one. It returns "" where there is none.
func (t *Tree) Nearest(file string, names ...string) string {
	for folder := path.Dir(file); ; folder = path.Dir(folder) {
		for _, name := range names {
			if candidate := path.Join(folder, name); t.Has(candidate) {
				return candidate
			}
		}
		if folder == path.Dir(folder) {
			return ""
		}
	}
}
