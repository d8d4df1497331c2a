package diffscope

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/testplan/testplan/diffscope/internal/diff"
	"github.com/testplan/testplan/diffscope/internal/shipped"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
)

const ignoredByConfig = "ignored by config"

// assignRoles sets aside the files that cannot reach production. Both sides count, so moving
// code into a test folder is not harmless.
func (a *analysis) assignRoles(ctx context.Context) {
	for _, f := range a.files {
		oldRole, newRole := roleIn(a.base, f.Old.Path), roleIn(a.head, f.New.Path)
		oldMatters := f.Old.Path != "" && f.Status != diff.Copied && !a.ignores(f.Old.Path)
		newMatters := f.New.Path != "" && !a.ignores(f.New.Path)
		f.role = newRole
		if f.New.Path == "" || oldMatters && oldRole.Ships() && !newRole.Ships() {
			f.role = oldRole
		}
		switch {
		case !oldMatters && !newMatters:
			f.harmless = []string{ignoredByConfig}
		case (!oldMatters || !oldRole.Ships()) && (!newMatters || !newRole.Ships()):
			f.harmless = []string{roleNames[f.role]}
		}
	}
	a.takeBackShipped(ctx)
}

var roleNames = map[source.Role]string{
	source.RoleTest: "tests", source.RoleBenchmark: "benchmarks", source.RoleExample: "examples",
	source.RoleDocs: "docs", source.RoleWebsite: "website", source.RoleCI: "CI", source.RoleTooling: "tool settings",
}

func roleIn(tree *source.Tree, file string) source.Role {
	if file == "" {
		return ""
	}
	role := tree.Role(file)
	if role == source.RoleSource && tree.IsTestModule(file) {
		return source.RoleTest
	}
	return role
}

func (a *analysis) ignores(file string) bool {
	return slices.ContainsFunc(a.request.Ignore, func(glob string) bool { return covers(glob, file) })
}

// covers reports whether a glob matches a file or a folder above it.
func covers(glob, file string) bool {
	glob = strings.TrimSuffix(glob, "/")
	for ; file != "." && file != "/"; file = path.Dir(file) {
		if doublestar.MatchUnvalidated(glob, file) {
			return true
		}
	}
	return false
}

// takeBackShipped finds the files that production code imports, embeds or compiles, whatever they are called.
func (a *analysis) takeBackShipped(ctx context.Context) {
	suspects := map[string]*changedFile{}
	for _, f := range a.files {
		if !f.role.Ships() && !a.ignores(f.Path()) {
			suspects[f.Path()] = f
		}
	}
	for _, file := range shipped.Among(ctx, a.head, slices.Sorted(maps.Keys(suspects)), a.ignores) {
		f := suspects[file]
		f.role, f.harmless = source.RoleConfig, nil
		if language.Of(file) != "" {
			f.role = source.RoleSource
		}
	}
}
