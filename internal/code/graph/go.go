package graph

import (
	"path"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
)

func (r *resolver) goGlobal(o *outline, name string) meaning {
	folderOf := func(i syntax.Import) meaning { return meaning{module: r.goFolder(i.Path)} }
	imported, byName := r.imported(o, name, folderOf)
	if byName || imported.found() {
		return imported
	}
	if own := o.members("", name); len(own) > 0 {
		return meaning{decls: own}
	}
	return r.inGoPackage(path.Dir(o.path), name)
}

// goFolder returns the folder of an imported package, or "" for one from outside.
func (r *resolver) goFolder(imported string) string {
	modules := r.goModules()
	for prefix := imported; prefix != "." && prefix != "/"; prefix = path.Dir(prefix) {
		if folder, ok := modules[prefix]; ok {
			return path.Join(folder, imported[len(prefix):])
		}
	}
	// Without a go.mod, the end of the path is all that there is to go by.
	for rest, more := imported, len(modules) == 0; more; {
		_, rest, more = strings.Cut(rest, "/")
		if more && r.hasFolder(rest) {
			return rest
		}
	}
	return ""
}

func (r *resolver) inGoPackage(folder, name string) meaning {
	var decls []Decl
	for _, declarer := range r.declarers(syntax.Go, name, r.inTests) {
		if declarer.Owner == "" && path.Dir(declarer.Path) == folder {
			decls = append(decls, r.outline(r.ctx, declarer.Path).members("", name)...)
		}
	}
	return meaning{decls: decls}
}
