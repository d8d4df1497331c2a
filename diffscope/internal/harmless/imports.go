package harmless

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/syntax/cst"
)

// binding is an import whose order among its neighbours does not matter.
type binding struct {
	syntax.Import
	// at counts the atoms before it, so that it cannot move past other code unseen.
	at int
}

// poolImport takes a statement out of the atoms if it only binds names. One that is there for
// its effect, or that a module passes on, stays code.
func (b treeBuilder) poolImport(n cst.Node, scopeStart int) bool {
	var imports []syntax.Import
	at, isTopLevel := len(b.atoms), n.Parent().Type() == "module"
	switch {
	case b.language == syntax.Java && n.Type() == "import_declaration":
		imports = []syntax.Import{syntax.JavaImport(n)}
	case b.language == syntax.Rust && n.Type() == "use_declaration" && !n.Child("visibility_modifier").Exists():
		imports, at = syntax.RustUses(n), scopeStart
	case b.language == syntax.Python && n.Is("import_statement", "import_from_statement") && isTopLevel:
		imports = syntax.PythonImports(n)
	case b.language == syntax.JavaScript && n.Type() == "import_statement" && !n.Child("import_attribute").Exists():
		// A decorator can read an imported class at run time, unless only its type is imported.
		if !b.tokens(n).Has("type") || !b.file.Tokens.Has("@") {
			imports = syntax.ScriptImports(n)
		}
	}
	runsOnImport := b.language == syntax.Python || b.language == syntax.JavaScript
	bindsNoName := func(i syntax.Import) bool { return i.Name == "" || i.Name == "*" }
	if len(imports) == 0 || runsOnImport && slices.ContainsFunc(imports, bindsNoName) {
		return false
	}
	for _, imported := range imports {
		imported.Line = b.tokens(n).Lines().Line
		b.imports = append(b.imports, binding{imported, at})
	}
	return true
}

// goPackages maps each qualifier to its package, so that an alias may change and a package may not.
func (f *Form) goPackages() map[string]string {
	packages := map[string]string{}
	if f.file.Language == syntax.Go {
		for _, imported := range f.imports {
			packages[imported.Name] = "\n" + imported.Path
		}
	}
	return packages
}

func (f *Form) identity(b binding) binding {
	b.Line = 0
	if f.file.Language == syntax.Go && b.Name != "" && b.Name != "*" {
		b.Name = "named"
	}
	return b
}

// importsBeyond lists the imports that other lacks.
func (f *Form) importsBeyond(other *Form) []binding {
	has := map[binding]bool{}
	for _, b := range other.imports {
		has[other.identity(b)] = true
	}
	return slices.DeleteFunc(slices.Clone(f.imports), func(b binding) bool { return has[f.identity(b)] })
}

// sameImports reports whether every name that the code uses still comes from the same place.
func sameImports(before, after *Form) bool {
	// Nobody adds an import without using it, unless loading it has an effect or brings methods into scope.
	mayAdd := after.file.Language == syntax.Go || after.file.Language == syntax.Java
	mattersIfAdded := func(b binding) bool { return !mayAdd || !after.isUnused(b) }
	return !slices.ContainsFunc(before.importsBeyond(after), func(b binding) bool { return !before.isUnused(b) }) &&
		!slices.ContainsFunc(after.importsBeyond(before), mattersIfAdded) &&
		slices.Equal(before.rebindings(), after.rebindings())
}

// rebindings lists, in order, the Python imports that bind a name which another binds too. The last one wins.
func (f *Form) rebindings() []string {
	first := map[string]string{}
	var rebindings []string
	for _, b := range f.imports {
		first[b.Name] = cmp.Or(first[b.Name], b.Path)
		if f.file.Language == syntax.Python && first[b.Name] != b.Path && !strings.HasPrefix(b.Path, b.Name) {
			rebindings = append(rebindings, first[b.Name], b.Path)
		}
	}
	return rebindings
}

var rustPrelude = strings.Fields(`Box Vec String ToString ToOwned Option Some None Ok Err Clone Copy Default Drop
	From Into AsRef AsMut Iterator IntoIterator Extend Send Sync Sized Eq PartialEq Ord PartialOrd drop`)

// isUnused reports whether the file would do the same without an import.
func (f *Form) isUnused(b binding) bool {
	if b.Name == "" || b.Name == "*" {
		return false
	}
	switch f.file.Language.Family() {
	case syntax.Go:
		// The name is a guess from the path, and a use in a log call shows that the guess is right.
		used := slices.ContainsFunc(f.atoms, func(a atom) bool { return a.meaning == "\n"+b.Path })
		mentions := func(text string) bool { return syntax.IndexWord(text, b.Name) >= 0 }
		return !used && slices.ContainsFunc(f.logText, mentions)
	case syntax.Rust:
		if strings.HasPrefix(b.Path, "std::") && slices.Contains(rustPrelude, b.Name) {
			return true
		}
	case syntax.JavaScript:
		if b.Name == "React" || b.Name == "h" {
			return false // JSX uses them unseen
		}
	case syntax.Python:
		if f.importsForEffect(b) {
			return false
		}
	}
	return !slices.ContainsFunc(f.atoms, func(a atom) bool {
		return a.Kind != syntax.Punct && syntax.IndexWord(a.Text, b.Name) >= 0
	})
}

// importsForEffect knows the ways in which Python marks an unused import as meant.
func (f *Form) importsForEffect(b binding) bool {
	comments := f.file.Comments.Within(syntax.Lines{Line: b.Line, EndLine: b.Line}).Key()
	isMarked := strings.Contains(comments, "noqa") || strings.Contains(comments, "unused")
	return isMarked || path.Base(f.path) == "__init__.py" ||
		strings.HasPrefix(b.Path, b.Name+".") || strings.TrimLeft(b.Path, ".") == b.Name && b.Path != b.Name
}

// ImportChanges spells the imports that only one side has, for a fingerprint.
func ImportChanges(before, after *Form) []string {
	var changes []string
	for sign, sides := range map[string][2]*Form{"-": {before, after}, "+": {after, before}} {
		for _, b := range sides[0].imports {
			same := func(other binding) bool { return other.Name == b.Name && other.Path == b.Path }
			if !slices.ContainsFunc(sides[1].imports, same) && (sign == "+" || !sides[0].isUnused(b)) {
				changes = append(changes, sign+b.Name+" "+b.Path)
			}
		}
	}
	slices.Sort(changes)
	return changes
}
