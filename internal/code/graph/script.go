package graph

import (
	"path"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
)

// This file resolves the modules of JavaScript and TypeScript.

func (r *resolver) scriptGlobal(o *outline, name string) meaning {
	imported, byName := r.imported(o, name, func(i syntax.Import) meaning { return r.scriptImport(o, i) })
	if byName {
		return imported
	}
	return meaning{decls: o.members("", name)}
}

func (r *resolver) scriptImport(o *outline, imported syntax.Import) meaning {
	module := r.scriptFile(o.path, imported.Path)
	if module == "" {
		return meaning{}
	}
	if imported.Export != "*" && imported.Export != "default" {
		return r.scriptExport(module, imported.Export)
	}
	// What a module exports as a whole usually has the name that it is imported by.
	own := r.outline(r.ctx, module)
	for _, symbol := range own.file.Symbols {
		isDefault := imported.Export == "default" && symbol.Tokens[:min(2, len(symbol.Tokens))].Has("default")
		if symbol.Owner == "" && (isDefault || symbol.Name == imported.Name) {
			return meaning{decls: []Decl{{symbol, module, own.file}}}
		}
	}
	return meaning{module: module}
}

// scriptFile returns the file that a relative import, or one from an alias such as @/ for src/, names.
func (r *resolver) scriptFile(from, module string) string {
	stems := []string{path.Join(path.Dir(from), module)}
	if !strings.HasPrefix(module, ".") {
		stems = nil
		for _, folder := range foldersAbove(from) {
			if alias, rest, _ := strings.Cut(module, "/"); alias == "@" || alias == "~" || alias == "src" {
				stems = append(stems, path.Join(folder, "src", rest))
			}
		}
	}
	for _, stem := range stems {
		// TypeScript imports a.ts as a.js.
		for _, base := range []string{strings.TrimSuffix(stem, ".js"), path.Join(stem, "index")} {
			if file := r.firstFile(base+".ts", base+".tsx", base+".js", base+".jsx", base+".mjs", base); file != "" {
				return file
			}
		}
	}
	return ""
}

// scriptExport finds what a module exports. An index file may pass on what one file under its folder declares.
func (r *resolver) scriptExport(module, name string) meaning {
	named := r.global(module, name, false)
	if named.found() || !strings.HasPrefix(path.Base(module), "index.") {
		return named
	}
	folder, _ := path.Split(module)
	for _, declarer := range r.declarers(syntax.JavaScript, name, false) {
		if strings.HasPrefix(declarer.Path, folder) {
			top := r.outline(r.ctx, declarer.Path).members("", name)
			named.decls = append(named.decls, filter(top, func(d Decl) bool { return d.Public })...)
		}
	}
	if len(named.decls) > 1 {
		return meaning{}
	}
	return named
}
