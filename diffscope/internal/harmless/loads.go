package harmless

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// load is a module that an import runs, with the number of those before it that may have an effect.
type load struct {
	module string
	after  int
	inert  bool
}

// loads lists what a Python or JavaScript file runs by importing it, in order and each module once.
func (f *Form) loads(project *source.Tree) (loads []load) {
	family, effects := f.file.Language.Family(), 0
	for _, b := range f.imports {
		module, _, _ := strings.Cut(b.Path, "\x00")
		if family == syntax.Python && b.from != "" && !isModule(project, b.Path) {
			module = b.from
		}
		isLoaded := slices.ContainsFunc(loads, func(l load) bool { return l.module == module })
		if isLoaded || family != syntax.Python && family != syntax.JavaScript || b.erased {
			continue
		}
		root, _, _ := strings.Cut(strings.ReplaceAll(module, "/", "."), ".")
		inert := strings.HasPrefix(root, "node:") || slices.Contains(family.Facts().InertModules, root)
		// A package has its submodule as an attribute only once that is loaded.
		isAttribute := family == syntax.Python && root != module && f.uses(root)
		loads = append(loads, load{module, effects, inert && !isAttribute})
		if !loads[len(loads)-1].inert {
			effects++
		}
	}
	return loads
}

// sameLoads lets only inert modules go, or change places with each other. Any other may patch what comes after it.
func sameLoads(project *source.Tree, before, after *Form) bool {
	old, now := before.loads(project), after.loads(project)
	return !slices.ContainsFunc(now, func(l load) bool { return !slices.Contains(old, l) }) &&
		!slices.ContainsFunc(old, func(l load) bool { return !l.inert && !slices.Contains(now, l) })
}

// isModule reports whether a dotted name may be a Python file or package of the project.
func isModule(project *source.Tree, name string) bool {
	file := "/" + strings.ReplaceAll(strings.TrimLeft(name, "."), ".", "/")
	return project != nil && slices.ContainsFunc(project.Paths(), func(other string) bool {
		return strings.HasSuffix("/"+other, file+".py") || strings.Contains("/"+other, file+"/")
	})
}

// passesOn reports whether another Python module may take an imported name from this one.
func (f *Form) passesOn(ctx context.Context, project *source.Tree, b binding) bool {
	if f.file.Language != syntax.Python {
		return false
	}
	module := language.Stem(path.Base(f.path))
	takes := regexp.MustCompile(strings.NewReplacer("MODULE", regexp.QuoteMeta(module), "NAME", b.Name).Replace(
		`\bMODULE(\.NAME\b| import (\*|(\([^)]*|(.*\\\n)*.*)\bNAME\b)| as (?s:.*)\.NAME\b)`))
	holders, err := project.Mentions(ctx, source.Query{Names: []string{module}, Language: syntax.Python})
	return err != nil || slices.ContainsFunc(holders[module], func(holder string) bool {
		text, err := project.Read(holder)
		return err != nil || takes.MatchString(text)
	})
}
