package prove

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
)

// OnDisk finds libraries in the folders that package managers fill: a Go module cache, cargo's
// registry/src, site-packages and node_modules.
type OnDisk struct {
	// Head says which versions are in use.
	Head *source.Tree
	// Folders is asked at each look-up, since the first run of a test fetches more.
	Folders func() []string
}

// Open implements [Libraries]. The name is a model's, so nothing outside the folders is reached.
func (d OnDisk) Open(from, name string) fs.FS {
	if !fs.ValidPath(name) || strings.HasPrefix(name, ".") || strings.ContainsAny(name, `*?[\`) {
		return nil
	}
	for _, folder := range d.Folders() {
		for _, candidate := range d.candidates(os.DirFS(folder), from, name) {
			if inside(folder, candidate) {
				return os.DirFS(filepath.Join(folder, candidate))
			}
		}
	}
	return nil
}

// inside reports whether a folder lies under root, with its links followed.
func inside(root, folder string) bool {
	opened, err := os.OpenRoot(root)
	if err != nil {
		return false
	}
	defer opened.Close()
	info, err := opened.Stat(folder)
	return err == nil && info.IsDir()
}

// candidates lists where a library may lie in a package manager's folder, likeliest first.
func (d OnDisk) candidates(folder fs.FS, from, name string) []string {
	switch language.Of(from) {
	case language.Go:
		return d.goPackage(from, name)
	case language.Rust:
		return d.crate(folder, from, name)
	case language.Python:
		name = strings.ReplaceAll(name, "-", "_")
		top, _, _ := strings.Cut(name, ".")
		return []string{strings.ReplaceAll(name, ".", "/"), top, strings.ToLower(top)}
	}
	return []string{name}
}

func (d OnDisk) goPackage(from, importPath string) []string {
	text, _ := d.Head.Read(nearestAbove(d.Head, from, "go.mod")) // Without one, nothing is required.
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
func (d OnDisk) crate(folder fs.FS, from, name string) []string {
	name, _, _ = strings.Cut(name, "::")
	// Code spells a crate's hyphens as underscores.
	anySpelling := strings.NewReplacer("_", `[_\-]`, "-", `[_\-]`)
	found, _ := fs.Glob(folder, "*/"+anySpelling.Replace(name)+"-[0-9]*")
	lock, _ := d.Head.Read(nearestAbove(d.Head, from, "Cargo.lock")) // Libraries often have none.
	version := func(dir string) string { return path.Base(dir)[len(name)+1:] }
	slices.SortFunc(found, func(a, b string) int { return semver.Compare("v"+version(b), "v"+version(a)) })
	for _, dir := range found {
		locked := regexp.QuoteMeta(path.Base(dir)[:len(name)]) + `"\s+version = "` + regexp.QuoteMeta(version(dir)) + `"`
		if regexp.MustCompile(`name = "` + locked).MatchString(lock) {
			return []string{dir}
		}
	}
	return found
}
