package model

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/secret"
	"github.com/testplan/testplan/planner/internal/dossier"
)

// absent follows a name that a reader would otherwise go looking for.
const absent = " (not in the repository)"

var (
	// mention is a code span, or a path outside one.
	mention = regexp.MustCompile("`[^`\n]+`|" + pathSyntax)
	isPath  = regexp.MustCompile(`^` + pathSyntax + `$`)
	// surelyPath tells a file from a field, as in conn.h, or a product, as in Node.js.
	surelyPath = regexp.MustCompile(`[/:]|\.(go|rs|py|java|proto|cpp|cxx)$`)

	word = regexp.MustCompile(`\b[A-Za-z_]\w{2,}`)
	// reference is a span that is nothing but a name, perhaps qualified or called.
	reference = regexp.MustCompile(`^\w+((\.|::|->)\w+)*(\(\))?$`)
	// compound is a word that only a programmer would write.
	compound = regexp.MustCompile(`[a-z][A-Z]|\w_\w`)
)

const pathSyntax = `[\w.@/-]*\w\.(?:go|rs|py|java|ts|js|c|h|cc|cpp|cxx|hpp|hxx|proto|sql|lua|md)\b(?::\d+(?:-\d+)?)?(?:@base)?`

// groundNames masks secrets in a model's sentences, corrects the paths in them, and marks each path
// and `name` that the repository does not have.
func (d *Drafter) groundNames(ctx context.Context, texts []*string) {
	names := map[string]bool{}
	for _, text := range texts {
		*text = secret.Mask(*text)
		for _, found := range mention.FindAllString(*text, -1) {
			for _, name := range namesIn(strings.Trim(found, "`")) {
				names[name] = true
			}
		}
	}
	missing := d.missingNames(ctx, slices.Sorted(maps.Keys(names)))
	for _, text := range texts {
		*text = mention.ReplaceAllStringFunc(*text, func(found string) string {
			bare := strings.Trim(found, "`")
			if namesFile(bare) {
				path, exists := d.groundPath(bare)
				if found = strings.Replace(found, bare, path, 1); !exists {
					return path + absent
				}
			}
			if found != bare && slices.ContainsFunc(namesIn(bare), func(name string) bool { return slices.Contains(missing, name) }) {
				return strings.Trim(found, "`") + absent
			}
			return found
		})
	}
}

func namesFile(text string) bool {
	return isPath.MatchString(text) && surelyPath.MatchString(text) && !strings.HasPrefix(text, "/")
}

// namesIn returns the names that a span presents as existing. In an expression, plain words may be
// a test's own variables.
func namesIn(span string) []string {
	if namesFile(span) {
		return nil
	}
	return slices.DeleteFunc(word.FindAllString(span, -1), func(name string) bool {
		return !reference.MatchString(span) && !compound.MatchString(name)
	})
}

// groundPath returns a path as it should be written: in full where it has a line, and without a
// line that cannot be right.
func (d *Drafter) groundPath(written string) (text string, exists bool) {
	cited := d.citation(citation{At: written})
	if cited.Line > 0 {
		content, err := d.tree(cited.AtBase).Read(cited.Path)
		if err == nil && cited.Line <= strings.Count(strings.TrimSuffix(content, "\n"), "\n")+1 {
			return cited.Location(), true
		}
	}
	path, _, _ := strings.Cut(strings.TrimSuffix(written, "@base"), ":")
	return path, len(d.resolve(path, false))+len(d.resolve(path, true)) > 0
}

// missingNames returns the names that are neither in the change nor anywhere at its head.
func (d *Drafter) missingNames(ctx context.Context, names []string) []string {
	names = slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(d.Scope.Files, func(f diffscope.File) bool {
			return dossier.IsOwn(f.Path) && syntax.IndexWord(f.Patch, name) >= 0
		})
	})
	// The index of the code settles most names. A search of every file settles the few that are left.
	for _, tests := range []bool{false, true} {
		counts, _ := d.Head.CountFiles(ctx, source.Query{Names: names, Tests: tests})
		names = slices.DeleteFunc(names, func(name string) bool { return counts[name] > 0 })
	}
	const maxSearches = 20
	searched, rest := split(names, maxSearches)
	return append(slices.DeleteFunc(searched, func(name string) bool {
		hits, _ := d.Head.Search(ctx, source.Search{Patterns: []string{name}, Words: true, MaxHits: 1, Keep: dossier.IsOwn})
		return len(hits) > 0
	}), rest...)
}
