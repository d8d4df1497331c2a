package prove

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/testplan/testplan/internal/code/language"
)

// openLibrary opens the library that the new test would import under a name, or returns nil. The name
// is a model's and the folders hold untrusted files, so nothing outside them is reached.
func (e *evidence) openLibrary(folders []string, name string) *os.Root {
	if !fs.ValidPath(name) || strings.HasPrefix(name, ".") || strings.ContainsAny(name, `*?[\`) {
		return nil
	}
	for _, folder := range folders {
		if library := e.openWithin(folder, name); library != nil {
			return library
		}
	}
	return nil
}

func (e *evidence) openWithin(folder, name string) *os.Root {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil
	}
	defer root.Close()
	for _, candidate := range e.candidates(root.FS(), name) {
		if library, err := root.OpenRoot(candidate); err == nil {
			return library
		}
	}
	return nil
}

// candidates lists where a library may lie in a package manager's folder, likeliest first.
func (e *evidence) candidates(folder fs.FS, name string) []string {
	switch e.language {
	case language.Go:
		return e.goPackage(name)
	case language.Rust:
		return e.crate(folder, name)
	case language.Python:
		name = strings.ReplaceAll(name, "-", "_")
		top, _, _ := strings.Cut(name, ".")
		return []string{strings.ReplaceAll(name, ".", "/"), top, strings.ToLower(top)}
	}
	return []string{name}
}

func (e *evidence) goPackage(importPath string) []string {
	text, _ := e.head.Read(e.head.Nearest(e.anchor, "go.mod")) // Without one, nothing is required.
	parsed, err := modfile.ParseLax("go.mod", []byte(text), nil)
	if err != nil {
		return nil
	}
	var found []string
	for _, required := range parsed.Require {
		rest, isWithin := strings.CutPrefix(importPath+"/", required.Mod.Path+"/")
		if !isWithin && path.Base(required.Mod.Path) != importPath {
			continue
		}
		if !isWithin {
			rest = ""
		}
		if escaped, err := module.EscapePath(required.Mod.Path); err == nil {
			found = append(found, path.Join(escaped+"@"+required.Mod.Version, rest))
		}
	}
	return found
}

// crate prefers the locked version, and then the newest.
func (e *evidence) crate(folder fs.FS, name string) []string {
	name, _, _ = strings.Cut(name, "::")
	// Code spells a crate's hyphens as underscores.
	anySpelling := strings.NewReplacer("_", `[_\-]`, "-", `[_\-]`)
	found, _ := fs.Glob(folder, anySpelling.Replace(name)+"-[0-9]*")
	lock, _ := e.head.Read(e.head.Nearest(e.anchor, "Cargo.lock")) // Libraries often have none.
	version := func(dir string) string { return dir[len(name)+1:] }
	slices.SortFunc(found, func(a, b string) int { return semver.Compare("v"+version(b), "v"+version(a)) })
	for _, dir := range found {
		locked := regexp.QuoteMeta(dir[:len(name)]) + `"\s+version = "` + regexp.QuoteMeta(version(dir)) + `"`
		if regexp.MustCompile(`name = "` + locked).MatchString(lock) {
			return []string{dir}
		}
	}
	return found
}
