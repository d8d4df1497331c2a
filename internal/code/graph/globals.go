package graph

import (
	"path"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

type globalKey struct {
	file, name string
	onlyTypes  bool
}

// global resolves a name at the top level of a file: its own declarations, its imports and its package.
func (r *resolver) global(file, name string, onlyTypes bool) meaning {
	return remember(r, r.globals, globalKey{file, name, onlyTypes}, func() meaning {
		o := r.outline(r.ctx, file)
		switch o.file.Language.Family() {
		case syntax.Go:
			return r.goGlobal(o, name)
		case syntax.Rust:
			return r.rustGlobal(o, name)
		case syntax.Java:
			return r.javaGlobal(o, name)
		case syntax.Python:
			return r.pythonGlobal(o, name)
		case syntax.JavaScript:
			return r.scriptGlobal(o, name)
		case syntax.C:
			return r.cGlobal(o, name, onlyTypes)
		}
		return meaning{}
	})
}

// inModule resolves a name that a module or package offers.
func (r *resolver) inModule(in Decl, module, name string) meaning {
	switch in.family() {
	case syntax.Go:
		return r.inGoPackage(module, name)
	case syntax.Python:
		return r.inPythonModule(module, name)
	case syntax.JavaScript:
		return r.scriptExport(module, name)
	}
	return r.global(module, name, false)
}

// imported resolves a name through a file's imports: those of that name, and else the wildcards.
// The function gives the meaning of an import's path.
func (r *resolver) imported(o *outline, name string, resolve func(syntax.Import) meaning) (m meaning, byName bool) {
	for _, imported := range o.file.Imports {
		if imported.Name != name {
			continue
		}
		m, byName = resolve(imported), true
		if m.found() {
			break
		}
	}
	for _, imported := range o.file.Imports {
		if imported.Name == "*" && !byName && !m.found() {
			m = r.follow(o.top(), resolve(imported), []string{name})
		}
	}
	return m, byName
}

// top stands for the top level of the file, outside any symbol.
func (o *outline) top() Decl { return Decl{&syntax.Symbol{}, o.path, o.file} }

// declarers lists the files that seem to declare a name, in production code and, if asked, in tests.
func (r *resolver) declarers(family syntax.Language, name string, tests bool) []source.Declarer {
	found := r.tree.Declarers(r.ctx, family, false, name)
	if tests {
		return slices.Concat(found, r.tree.Declarers(r.ctx, family, true, name))
	}
	return found
}

var (
	goModuleName = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)
	crateName    = regexp.MustCompile(`(?ms)^\[package\].*?^name\s*=\s*"([^"]+)"`)
)

// namedFolders maps the name that each manifest declares to the manifest's folder.
func namedFolders(tree *source.Tree, manifest string, name *regexp.Regexp) map[string]string {
	folders := map[string]string{}
	for _, entry := range tree.Entries() {
		if path.Base(entry.Path) != manifest {
			continue
		}
		text, _ := tree.Read(entry.Path) // a manifest that cannot be read names nothing
		if match := name.FindStringSubmatch(text); match != nil && folders[match[1]] == "" {
			folders[match[1]] = path.Dir(entry.Path)
		}
	}
	return folders
}

// firstFile returns the first of the paths that is a file, or "".
func (g *Graph) firstFile(paths ...string) string {
	if i := slices.IndexFunc(paths, g.tree.Has); i >= 0 {
		return paths[i]
	}
	return ""
}

// hasFolder reports whether any file lies under a folder.
func (g *Graph) hasFolder(folder string) bool {
	entries := g.tree.Entries()
	at, _ := sort.Find(len(entries), func(i int) int { return strings.Compare(folder+"/", entries[i].Path) })
	return at < len(entries) && strings.HasPrefix(entries[at].Path, folder+"/")
}

// foldersAbove lists the folders that hold a file, from its own up to the root.
func foldersAbove(file string) []string {
	folders := []string{path.Dir(file)}
	for last := folders[0]; last != "." && last != "/"; last = folders[len(folders)-1] {
		folders = append(folders, path.Dir(last))
	}
	return folders
}
