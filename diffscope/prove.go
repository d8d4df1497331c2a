package diffscope

import (
	"context"
	"errors"
	"path"
	"strings"

	"github.com/testplan/testplan/diffscope/internal/diff"
	"github.com/testplan/testplan/diffscope/internal/harmless"
	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

// examineCode parses both sides of a file, and looks for a proof that they do the same.
func (a *analysis) examineCode(ctx context.Context, f *changedFile) {
	paths, texts := [2]string{f.Old.Path, f.New.Path}, [2]string{f.oldText, f.newText}
	var files [2]*syntax.File
	var forms [2]*harmless.Form
	var failures [2]error
	parallel.Each(2, func(i int) {
		if paths[i] == "" {
			return
		}
		var tree syntax.Concrete
		files[i], tree, failures[i] = a.head.Parser().ParseConcrete(ctx, paths[i], texts[i])
		if failures[i] == nil {
			forms[i] = harmless.Reduce(ctx, a.head, paths[i], files[i], tree)
		}
	})
	if err := errors.Join(failures[:]...); err != nil {
		f.shallow = notParsed
		if errors.Is(err, syntax.ErrNoParser) && !syntax.TreeSitter {
			f.shallow = noCgo
		}
		return
	}
	f.before, f.after = files[0], files[1]
	if f.after != nil {
		a.head.Keep(f.New.Path, f.after)
	}
	before, after := forms[0], forms[1]
	if before != nil && !before.Parsed(diff.Numbers(f.patch.Removed)) ||
		after != nil && !after.Parsed(diff.Numbers(f.patch.Added)) {
		f.shallow = notParsed
		return
	}
	f.hashTokens(before, after)
	f.prove(ctx, a.head, before, after)
}

func (f *changedFile) prove(ctx context.Context, head *source.Tree, before, after *harmless.Form) {
	switch {
	case before == nil && after.Inert() != "":
		f.harmless = []string{after.Inert()}
	case after == nil && before.Inert() != "":
		f.harmless, f.weakensTests = []string{before.Inert()}, before.Tests() != ""
	case f.inPlace() && len(f.after.Unparsed) <= len(f.before.Unparsed):
		f.weakensTests = weakensTests(f.Path(), before.Tests(), after.Tests())
		if proof := harmless.Compare(ctx, head, before, after); proof != nil {
			f.harmless, f.releases = proof.Reasons, proof.Releases
			if len(proof.Renames) > 0 {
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

var (
	// These files have the comments of a shell.
	settingsExtensions = words.Of(".conf .ini .cfg .properties .toml .yml .yaml")
	scriptExtensions   = words.Of(".sh .bash .mk .cmake .bzl .bazel")
	scriptNames        = words.Of("makefile gnumakefile cmakelists.txt dockerfile* containerfile* requirements*")
	// These have the comments of C.
	schemaExtensions = words.Of(".proto .fbs .thrift")
)

// examineText judges a file that is in none of the parsed languages.
func (a *analysis) examineText(f *changedFile) {
	extension := path.Ext(f.Path())
	name := strings.ToLower(path.Base(f.Path()))
	isData := f.role == source.RoleConfig || f.role == source.RoleDependency
	isSettings := isData && settingsExtensions.Holds(extension) ||
		scriptExtensions.Holds(extension) || scriptNames.Holds(name)
	switch {
	case f.inPlace() && isSettings && harmless.SameSettings(f.oldText, f.newText):
		f.harmless = []string{harmless.Comments}
	case f.role == source.RoleDependency || f.role == source.RoleDeployment || f.role == source.RoleBuild:
		a.examineVersions(f)
	case f.inPlace() && schemaExtensions.Holds(extension) && harmless.SameSchema(f.oldText, f.newText):
		f.harmless = []string{harmless.Comments}
	case f.role == source.RoleSource:
		f.shallow = noParser
	}
}
