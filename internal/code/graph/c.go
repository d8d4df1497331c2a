package graph

import (
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// C and C++ link by name across a whole program, so a name means its nearest definition that is not static.

// maxDefiners bounds the files that are parsed to find one definition.
const maxDefiners = 3

func (r *resolver) cGlobal(o *outline, name string, onlyTypes bool) meaning {
	found := cDefinitions(o, name, onlyTypes)
	if len(found) > 0 && !isOpaque(found[0]) {
		return meaning{decls: found}
	}
	var paths []string
	for _, declarer := range r.declarers(syntax.C, name, r.inTests) {
		if declarer.Owner == "" && declarer.Path != o.path {
			paths = append(paths, declarer.Path)
		}
	}
	source.SortByNearness(paths, []string{o.path})
	// A definition beside a header that the file includes beats one that is only near.
	paths = preferring(paths, func(file string) bool {
		return slices.ContainsFunc(o.file.Imports, func(i syntax.Import) bool { return stem(i.Path) == stem(file) })
	})
	for _, file := range atMost(paths, maxDefiners) {
		visible := filter(cDefinitions(r.outline(r.ctx, file), name, onlyTypes), func(d Decl) bool {
			return language.IsDeclarations(file) || d.Public && (d.Callable() || d.Kind == syntax.Variable)
		})
		if len(visible) > 0 && !isOpaque(visible[0]) {
			return meaning{decls: visible}
		}
		found = append(found, visible...)
	}
	return meaning{decls: found[:min(len(found), 1)]}
}

// cDefinitions returns what a file defines under a name, for use without a qualifier.
func cDefinitions(o *outline, name string, onlyTypes bool) []Decl {
	defined := filter(o.named[name], func(d Decl) bool {
		isVisible := d.Owner == "" || d.Kind == syntax.Constant
		isDeclaration := d.Abstract && d.Callable() || slices.Contains(d.Modifiers, "extern") && !d.Callable()
		return isVisible && !isDeclaration && (!onlyTypes || isType(d))
	})
	return narrow(defined, func(d Decl) bool { return !isOpaque(d) })
}

// isOpaque recognises `typedef struct log log`, whose members are declared somewhere else.
func isOpaque(d Decl) bool { return isType(d) && d.Type.LastName() == d.Name }

// inNamespace resolves a name after the qualifier of a namespace, which the declaring file must open.
func (r *resolver) inNamespace(in Decl, namespace, name string, onlyTypes bool) meaning {
	if namespace == "std" {
		return meaning{}
	}
	return meaning{decls: filter(r.global(in.Path, name, onlyTypes).decls, func(d Decl) bool {
		for i, token := range d.File.Tokens {
			if token.Text == "namespace" && d.File.Tokens[i:].Within(d.File.Tokens[i:i+1].Lines()).Has(namespace) {
				return true
			}
		}
		return false
	})}
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
