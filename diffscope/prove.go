package diffscope

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/testplan/testplan/diffscope/internal/diff"
	"github.com/testplan/testplan/diffscope/internal/harmless"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// examineCode parses both sides of a file, and looks for a proof that they do the same.
func (a *analysis) examineCode(ctx context.Context, f *changedFile) {
	paths, texts := [2]string{f.Old.Path, f.New.Path}, [2]string{f.oldText, f.newText}
	var files [2]*syntax.File
	var forms [2]*harmless.Form
	var failures [2]error
	source.InParallel(2, func(i int) {
		var tree syntax.Concrete
		if paths[i] == "" {
			return
		}
		if files[i], tree, failures[i] = a.head.Parser().ParseConcrete(ctx, paths[i], texts[i]); failures[i] == nil {
			forms[i] = harmless.Reduce(paths[i], files[i], tree)
		}
	})
	if err := errors.Join(failures[:]...); err != nil {
		if f.shallow = notParsed; errors.Is(err, syntax.ErrNoParser) && !syntax.TreeSitter {
			f.shallow = noCgo
		}
		return
	}
	if f.before, f.after = files[0], files[1]; f.after != nil {
		a.head.Keep(f.New.Path, f.after)
	}
	before, after := forms[0], forms[1]
	if before != nil && !before.Parsed(diff.Numbers(f.patch.Removed)) || after != nil && !after.Parsed(diff.Numbers(f.patch.Added)) {
		f.shallow = notParsed
		return
	}
	f.essence = f.codeEssence(before, after)
	f.prove(before, after)
}

func (f *changedFile) prove(before, after *harmless.Form) {
	switch {
	case before == nil && after.Inert() != "":
		f.harmless = []string{after.Inert()}
	case after == nil && before.Inert() != "":
		f.harmless, f.weakensTests = []string{before.Inert()}, before.Tests() != ""
	case f.inPlace() && len(f.after.Unparsed) <= len(f.before.Unparsed):
		f.weakensTests = weakens(before.Tests(), after.Tests())
		if proof := harmless.Compare(before, after); proof != nil {
			if f.harmless = proof.Reasons; len(proof.Renames) > 0 {
				f.renamed = &harmless.Renamed{Before: before, After: after, Renames: proof.Renames}
			}
		}
	}
}

func (a *analysis) confirmRenames(ctx context.Context) {
	var renamed []harmless.Renamed
	for _, f := range a.files {
		if f.renamed != nil {
			renamed = append(renamed, *f.renamed)
		}
	}
	private := harmless.Private(ctx, renamed, a.base, a.head)
	for _, f := range a.files {
		if f.renamed != nil && !private {
			f.harmless = nil
		}
		f.renamed = nil
	}
}

// examineText judges a file that is in none of the parsed languages.
func (a *analysis) examineText(f *changedFile) {
	extension := path.Ext(f.Path())
	isSettings := slices.Contains([]string{".conf", ".ini", ".cfg", ".properties", ".toml", ".yml", ".yaml"}, extension)
	switch {
	case harmless.IsVersionFile(f.Path(), f.oldText, f.newText) && f.inPlace():
		f.harmless = []string{harmless.OwnVersion}
	case f.role == source.RoleDependency && (extension == ".toml" || extension == ".txt") && f.inPlace() && harmless.SameSettings(f.oldText, f.newText):
		f.harmless = []string{harmless.Comments}
	case f.role == source.RoleDependency || f.role == source.RoleDeployment || f.role == source.RoleBuild:
		a.examineVersions(f)
	case f.inPlace() && slices.Contains([]string{".proto", ".fbs", ".thrift"}, extension) && harmless.SameSchema(f.oldText, f.newText),
		f.inPlace() && isSettings && f.role == source.RoleConfig && harmless.SameSettings(f.oldText, f.newText):
		f.harmless = []string{harmless.Comments}
	case f.role == source.RoleSource:
		f.shallow = noParser
	}
}
