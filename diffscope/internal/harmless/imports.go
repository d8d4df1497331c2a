package harmless

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/syntax/cst"
)

// binding is an import whose order among its neighbours does not matter.
type binding struct {
	syntax.Import
	// at counts the atoms before it, so that it cannot move past other code unseen.
	at int
	// from is the module of a Python from-import.
	from string
	// erased is set for an import of TypeScript types, which loads nothing.
	erased bool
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
	erased := b.file.Language == syntax.TypeScript && b.tokens(n)[1].Text == "type"
	for _, imported := range imports {
		imported.Line = b.tokens(n).Lines().Line
		b.imports = append(b.imports, binding{imported, at, n.Field("module_name").Text(), erased})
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

// sameImports reports whether every name that is used still comes from the same place, and the same code is loaded.
func sameImports(ctx context.Context, project *source.Tree, before, after *Form) bool {
	matters := func(b binding) bool { return !before.isUnused(b) || before.passesOn(ctx, project, b) }
	// Nobody adds an import without using it, unless loading it has an effect or brings methods into scope.
	mattersIfAdded := func(b binding) bool { return after.file.Language != syntax.Java || !after.isUnused(b) }
	return !slices.ContainsFunc(before.importsBeyond(after), matters) &&
		!slices.ContainsFunc(after.importsBeyond(before), mattersIfAdded) &&
		slices.Equal(before.rebindings(), after.rebindings()) && sameLoads(project, before, after)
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
	if b.Name == "" || b.Name == "*" || b.Name == "_" {
		return false
	}
	switch f.file.Language.Family() {
	case syntax.Go:
		return false // it would not compile
	case syntax.Rust:
		if !strings.Contains(b.Path, "::") {
			return false // to name a crate alone links it
		}
		if strings.HasPrefix(b.Path, "std::") && slices.Contains(rustPrelude, b.Name) {
			return true
		}
	case syntax.JavaScript:
		if b.Name == "React" || b.Name == "h" {
			return false // JSX uses them unseen
		}
	case syntax.Python:
		comments := f.file.Comments.Within(syntax.Lines{Line: b.Line, EndLine: b.Line})
		if len(comments) > 0 || path.Base(f.path) == "__init__.py" || f.readsNames() {
			return false
		}
	}
	return !f.uses(b.Name)
}

func (f *Form) uses(name string) bool {
	return slices.ContainsFunc(f.atoms, func(a atom) bool {
		return a.Kind != syntax.Punct && syntax.IndexWord(a.Text, name) >= 0
	})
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
	if len(changes) == 0 && !sameLoads(nil, before, after) {
		return []string{fmt.Sprint(after.loads(nil))}
	}
	return changes
}
