package dossier

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/secret"
	"github.com/testplan/testplan/internal/take"
)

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

// pathSyntax matches a path that may end in lines, where its extension is that of code, a schema or a document.
var pathSyntax = func() string {
	extensions := append(language.Extensions(), ".proto", ".sql", ".lua", ".md")
	for i, extension := range extensions {
		extensions[i] = regexp.QuoteMeta(extension)
	}
	return `[\w.@/-]*\w(?:` + strings.Join(extensions, "|") + `)\b(?::\d+(?:-\d+)?)?(?:@base)?`
}()

// Ground masks secrets in a model's sentences, and corrects the paths in them. It returns the paths and
// `names` that the repository does not have, and takes their backticks away.
func (d *Dossier) Ground(ctx context.Context, texts []*string) []string {
	return slices.Concat(d.ground(ctx, texts)...)
}

// GroundNames is Ground for texts that are read alone. Each ends by saying what the repository does not have.
func (d *Dossier) GroundNames(ctx context.Context, texts []*string) {
	for i, unfound := range d.ground(ctx, texts) {
		if len(unfound) > 0 {
			*texts[i] += " (Not in the repository: " + strings.Join(unfound, ", ") + ".)"
		}
	}
}

// ground returns what was not found, for each text.
func (d *Dossier) ground(ctx context.Context, texts []*string) [][]string {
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
	isFound := func(name string) bool { return !slices.Contains(missing, name) }
	unfound := make([][]string, len(texts))
	for i, text := range texts {
		*text = mention.ReplaceAllStringFunc(*text, func(found string) string {
			bare := strings.Trim(found, "`")
			if namesFile(bare) {
				path, exists := d.groundPath(bare)
				if exists {
					return strings.Replace(found, bare, path, 1)
				}
				unfound[i] = addLabel(unfound[i], path)
				return path
			}
			absent := slices.DeleteFunc(namesIn(bare), isFound)
			if found == bare || len(absent) == 0 {
				return found
			}
			for _, name := range absent {
				unfound[i] = addLabel(unfound[i], name)
			}
			return bare
		})
	}
	return unfound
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
func (d *Dossier) groundPath(written string) (text string, exists bool) {
	cited := d.Citation(Cited{At: written})
	if lines := len(d.lines(cited.Path, cited.AtBase)); cited.Line > 0 && cited.Line <= lines {
		cited.EndLine = min(cited.EndLine, lines)
		return cited.Location(), true
	}
	path, _, _ := strings.Cut(strings.TrimSuffix(written, "@base"), ":")
	short := strings.TrimPrefix(path, "./")
	return path, len(d.resolve(short, false))+len(d.resolve(short, true)) > 0
}

// missingNames returns the names that are neither in the change nor anywhere at its head.
func (d *Dossier) missingNames(ctx context.Context, names []string) []string {
	names = slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(d.scope.Files, func(f diffscope.File) bool {
			return IsOwn(f.Path) && syntax.IndexWord(f.Patch, name) >= 0
		})
	})
	// The index of the code settles most names. A search of every file settles the few that are left.
	for _, tests := range []bool{false, true} {
		counts, _ := d.head.CountFiles(ctx, source.Query{Names: names, Tests: tests})
		names = slices.DeleteFunc(names, func(name string) bool { return counts[name] > 0 })
	}
	const maxSearches = 20
	searched := take.First(names, maxSearches)
	rest := slices.Clone(names[len(searched):])
	return append(slices.DeleteFunc(searched, func(name string) bool {
		hits, _ := d.head.Search(ctx, source.Search{Patterns: []string{name}, Words: true, MaxHits: 1, Keep: IsOwn})
		return len(hits) > 0
	}), rest...)
}

// Home returns the file that declares a harness or a test, or the folder of code that has its name, and otherwise "".
// Code is often named after the server or tool that it talks to, so a plain word counts only as a folder, and a
// method only in tests.
func (d *Dossier) Home(ctx context.Context, name string) string {
	name = strings.Trim(name, "`/ ")
	if reference.MatchString(name) && compound.MatchString(name) {
		for _, decl := range d.named(ctx, name, d.changedPaths()) {
			if decl.Owner == "" || decl.Test || source.RoleOf(decl.Path) == source.RoleTest {
				return decl.Path
			}
		}
		// The tests may be in a language that has no parser.
		keep := func(path string) bool { return source.RoleOf(path) == source.RoleTest && language.Of(path) == "" }
		hits, _ := d.head.Search(ctx, source.Search{Patterns: []string{name}, Words: true, MaxHits: 1, Keep: keep})
		if len(hits) > 0 {
			return hits[0].Path
		}
	}
	home := ""
	for _, file := range d.head.Paths() {
		before, _, found := strings.Cut("/"+file, "/"+name+"/")
		folder := strings.TrimPrefix(before+"/"+name, "/")
		if found && name != "" && !language.IsDeclarations(file) && (home == "" || len(folder) < len(home)) {
			home = folder
		}
	}
	return home
}
