package graph

import (
	"path"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
)

// A Python module is known by its path without the extension, so a package is its folder.

func (r *resolver) pythonGlobal(o *outline, name string) meaning {
	if own := o.members("", name); len(own) > 0 {
		return meaning{decls: own}
	}
	imported, _ := r.imported(o, name, func(i syntax.Import) meaning { return r.pythonImport(o, i) })
	return imported
}

func (r *resolver) pythonImport(o *outline, imported syntax.Import) meaning {
	relative := strings.TrimLeft(imported.Path, ".")
	names := strings.Split(relative, ".")
	last := len(names) - 1
	switch {
	case names[last] == "*":
		names = names[:last]
	case imported.Name == names[0] && imported.Name != names[last]:
		names = names[:1] // `import a.b` binds a
	}
	if dots := len(imported.Path) - len(relative); dots > 0 {
		return r.follow(o.top(), meaning{module: path.Join(o.path, strings.Repeat("../", dots))}, names)
	}
	for _, folder := range foldersAbove(o.path) {
		if len(names) == 0 || folder != "." && r.tree.Has(folder+"/__init__.py") {
			continue // an absolute import starts outside any package
		}
		for _, root := range []string{folder, path.Join(folder, "src"), path.Join(folder, "lib")} {
			if module := path.Join(root, names[0]); r.isPythonModule(module) {
				return r.follow(o.top(), meaning{module: module}, names[1:])
			}
		}
	}
	return meaning{}
}

func (r *resolver) isPythonModule(module string) bool {
	return r.tree.Has(module+".py") || r.hasFolder(module)
}

func (r *resolver) inPythonModule(module, name string) meaning {
	if child := path.Join(module, name); r.isPythonModule(child) {
		return meaning{module: child}
	}
	if file := r.firstFile(module+".py", path.Join(module, "__init__.py")); file != "" {
		return r.global(file, name, false)
	}
	return meaning{}
}
