package graph

import (
	"path"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
)

func (r *resolver) rustGlobal(o *outline, name string) meaning {
	switch name {
	case "self":
		return meaning{module: o.path}
	case "super":
		return meaning{module: r.rustParent(o.path)}
	case "crate":
		return meaning{module: r.crateRoot(o.path)}
	}
	if own := o.members("", name); len(own) > 0 {
		return meaning{decls: narrow(own, func(d Decl) bool { return !d.Test })}
	}
	folder := rustFolder(o.path)
	if child := r.firstFile(path.Join(folder, name+".rs"), path.Join(folder, name, "mod.rs")); child != "" {
		return meaning{module: child}
	}
	for crate, folder := range r.crates() {
		if len(crate) == len(name) && strings.ReplaceAll(crate, "-", "_") == name {
			return meaning{module: r.firstFile(path.Join(folder, "src/lib.rs"), path.Join(folder, "lib.rs"))}
		}
	}
	imported, _ := r.imported(o, name, func(use syntax.Import) meaning {
		names := strings.Split(strings.TrimSuffix(use.Path, "::*"), "::")
		return r.follow(o.top(), r.global(o.path, names[0], false), names[1:])
	})
	return imported
}

// rustFolder is where the files of a module's submodules lie.
func rustFolder(file string) string {
	switch path.Base(file) {
	case "lib.rs", "main.rs", "mod.rs":
		return path.Dir(file)
	}
	return strings.TrimSuffix(file, ".rs")
}

func (r *resolver) rustParent(file string) string {
	folder := path.Dir(rustFolder(file))
	in := func(name string) string { return path.Join(folder, name) }
	return r.firstFile(in("mod.rs"), folder+".rs", in("lib.rs"), in("main.rs"))
}

func (r *resolver) crateRoot(file string) string {
	for _, folder := range foldersAbove(file) {
		if root := r.firstFile(path.Join(folder, "lib.rs"), path.Join(folder, "main.rs")); root != "" {
			return root
		}
	}
	return file
}
