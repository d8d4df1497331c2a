package diffscope

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/mod/modfile"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
)

var embedding = regexp.MustCompile(`^\s*//go:embed (.+)|^[^#]*\binclude_(?:str|bytes)!\("([^"]+)"`)

// findEmbedded takes back the text files that are compiled into the program, whatever they look like.
func (a *analysis) findEmbedded(ctx context.Context) {
	suspects := slices.DeleteFunc(slices.Clone(a.files), func(f *changedFile) bool {
		isText := f.role == source.RoleDocs && !isManual(f.Path()) ||
			f.role == source.RoleExample && language.Of(f.Path()) == ""
		return !isText || a.ignores(f.Path())
	})
	if len(suspects) == 0 {
		return
	}
	hits, err := a.head.Search(ctx, source.Search{
		Patterns: []string{"go:embed", "include_str!", "include_bytes!"}, MaxHits: 2000,
		Keep: func(file string) bool { return language.Of(file) != "" && a.head.Role(file).Ships() },
	})
	for _, f := range suspects {
		if err != nil || slices.ContainsFunc(hits, func(hit source.Hit) bool { return embeds(hit, f.Path()) }) {
			f.role, f.harmless = source.RoleConfig, nil
		}
	}
}

// isManual knows the top-level documents and their folders. A manual that a program prints is still a manual.
func isManual(file string) bool {
	if top, _, nested := strings.Cut(file, "/"); nested {
		return source.RoleOf(top+"/x.txt") == source.RoleDocs
	}
	return source.RoleOf(language.Stem(file)) == source.RoleDocs
}

func embeds(hit source.Hit, file string) bool {
	match := embedding.FindStringSubmatch(hit.Text)
	return match != nil && slices.ContainsFunc(strings.Fields(match[1]+match[2]), func(glob string) bool {
		glob = path.Join(path.Dir(hit.Path), strings.TrimPrefix(strings.Trim(glob, "\"`"), "all:"))
		return doublestar.ValidatePattern(glob) && covers(glob, file)
	})
}

// testSupport matches the paths of code that serves tests without lying among them.
var testSupport = regexp.MustCompile(`test|mock|fake|bench`)

// findImported takes back the Go packages that production code imports, whatever their folder is called.
func (a *analysis) findImported(ctx context.Context) {
	suspects := map[string][]*changedFile{}
	for _, f := range a.files {
		file := f.Path()
		if !f.role.Ships() && language.Of(file) == language.Go && !language.IsTestFile(file) && !a.ignores(file) {
			if imported := a.importPath(path.Dir(file)); imported != "" {
				suspects[`"`+imported+`"`] = append(suspects[`"`+imported+`"`], f)
			}
		}
	}
	if len(suspects) == 0 {
		return
	}
	hits, err := a.head.Search(ctx, source.Search{
		Patterns: slices.Sorted(maps.Keys(suspects)), MaxHits: 2000,
		Keep: func(file string) bool {
			ships := a.head.Role(file).Ships() && !testSupport.MatchString(file)
			return language.Of(file) == language.Go && ships && !a.ignores(file)
		},
	})
	for imported, files := range suspects {
		imports := func(hit source.Hit) bool { return strings.Contains(hit.Text, imported) }
		if err != nil || slices.ContainsFunc(hits, imports) {
			for _, f := range files {
				f.role, f.harmless = source.RoleSource, nil
			}
		}
	}
}

// importPath is what Go code calls a folder, or empty outside any module.
func (a *analysis) importPath(folder string) string {
	for root, below := folder, ""; ; root, below = path.Dir(root), path.Join(path.Base(root), below) {
		if manifest := path.Join(root, "go.mod"); a.head.Has(manifest) {
			text, _ := a.head.Read(manifest) // unread, it names no module
			return path.Join(modfile.ModulePath([]byte(text)), below)
		}
		if root == "." {
			return ""
		}
	}
}
