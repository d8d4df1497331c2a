package graph

import (
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
)

func (r *resolver) javaGlobal(o *outline, name string) meaning {
	if own := filter(o.named[name], isType); len(own) > 0 {
		return meaning{decls: own}
	}
	imported, byName := r.imported(o, name, func(i syntax.Import) meaning { return r.javaPath(o, i.Path) })
	if byName || imported.found() {
		return imported
	}
	found := r.javaClass(o.file.Package, name)
	for _, wildcard := range o.file.Imports {
		if wildcard.Name == "*" && !found.found() {
			found = r.javaClass(wildcard.Path, name)
		}
	}
	return found
}

// javaPath resolves a package followed by a class and perhaps its members. The class is the first name with a capital.
func (r *resolver) javaPath(o *outline, qualified string) meaning {
	names := strings.Split(qualified, ".")
	class := slices.IndexFunc(names, func(name string) bool { return name != strings.ToLower(name) })
	if class < 0 {
		return meaning{}
	}
	return r.follow(o.top(), r.javaClass(strings.Join(names[:class], "."), names[class]), names[class+1:])
}

func (r *resolver) javaClass(pkg, name string) meaning {
	for _, declarer := range r.declarers(syntax.Java, name, r.inTests) {
		if path.Base(declarer.Path) != name+".java" {
			continue
		}
		if o := r.outline(r.ctx, declarer.Path); o.file.Package == pkg {
			return meaning{decls: o.members("", name)}
		}
	}
	return meaning{}
}
