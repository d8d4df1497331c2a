package diffscope

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/diffscope/internal/diff"
	"github.com/testplan/testplan/diffscope/internal/harmless"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
)

// conclude lists the files, and gives the verdict with its reason.
func (a *analysis) conclude(ctx context.Context, scope *Scope) {
	a.passVendored()
	var risky []*changedFile
	var reasons []string
	for _, f := range a.files {
		scope.Files = append(scope.Files, f.listed())
		scope.WeakensTests = scope.WeakensTests || f.weakensTests
		reasons = append(reasons, f.harmless...)
		if f.needsPlan() {
			risky = append(risky, f)
		}
	}
	scope.Fingerprint, scope.FormerFingerprint = a.fingerprints()
	scope.Limits = describeLimits(risky)
	if len(risky) > 0 {
		scope.Verdict, scope.Reason = VerdictPlan, a.whyPlan(risky)
		return
	}
	reasons = slices.Compact(slices.Sorted(slices.Values(reasons)))
	scope.Verdict, scope.Advice = VerdictSkip, advise(reasons, scope.WeakensTests)
	scope.Reason = "The change touches only " + listAll(reasons) + "." + a.describeBumps(ctx)
	switch {
	case len(reasons) == 0:
		scope.Reason = "Nothing differs from the merge base."
	case scope.WeakensTests:
		scope.Reason = "The change deletes or weakens tests. " + strings.Replace(scope.Reason, "The change", "It", 1)
	}
	scope.Reason = strings.Replace(scope.Reason, ignoredByConfig, "paths that config ignores", 1)
}

func (f *changedFile) listed() File {
	file := File{
		Path: f.Path(), Status: string(f.Status), Kind: string(f.role), Language: string(language.Of(f.Path())),
		Harmless: strings.Join(f.harmless, ", "), Critical: f.critical,
		Added: len(f.patch.Added), Removed: len(f.patch.Removed), Patch: f.patch.Text,
	}
	if f.Status == diff.Renamed || f.Status == diff.Copied {
		file.OldPath = f.Old.Path
	}
	return file
}

var shippingNames = map[source.Role]string{
	source.RoleSource: "production code", source.RoleGenerated: "generated code", source.RoleVendored: "vendored code",
	source.RoleSchema: "a schema", source.RoleConfig: "shipped data or settings", source.RoleBuild: "the build",
	source.RoleDependency: "more than the versions of dependencies", source.RoleDeployment: "the deployment",
}

func (a *analysis) whyPlan(risky []*changedFile) string {
	lead := risky[max(0, slices.IndexFunc(risky, func(f *changedFile) bool { return f.role == source.RoleSource }))]
	if lead.role != source.RoleSource {
		for _, b := range a.bumps() {
			if objection := a.objection(b); objection != "" {
				return "The dependency " + objection + "."
			}
		}
	}
	var paths []string
	for _, f := range risky {
		if f.role == lead.role {
			paths = append(paths, f.Path())
		}
	}
	return fmt.Sprintf("It changes %s: %s.", cmp.Or(shippingNames[lead.role], "production code"), listSome(paths))
}

// advise gives the most demanding of the lighter kinds of testing that the reasons call for.
func advise(reasons []string, weakened bool) string {
	touches := func(kinds ...string) bool {
		return slices.ContainsFunc(kinds, func(reason string) bool { return slices.Contains(reasons, reason) })
	}
	switch {
	case weakened:
		return "Check that some other test still pins what the deleted or weakened ones did."
	case touches(dependencyVersions):
		return "Read the dependency's release notes, and run the integration tests of the code that uses it."
	case touches(harmless.LogText):
		return "Run the existing tests, and check that no alert or script matches the old log text."
	case touches(harmless.LocalNames, harmless.PrivateNames, harmless.Imports, harmless.OwnVersion):
		return "A build and the existing unit tests are enough."
	case touches(roleNames[source.RoleTest], harmless.InlineTests):
		return "Run the changed tests several times, and see each new one fail once on purpose."
	case touches(roleNames[source.RoleCI], roleNames[source.RoleTooling]):
		return "Watch one run of the changed pipeline or tool."
	case touches(roleNames[source.RoleExample], roleNames[source.RoleBenchmark]):
		return "Build and run what changed, once."
	case touches(roleNames[source.RoleDocs], roleNames[source.RoleWebsite], harmless.Comments):
		return "Read the new text against the code, and check its links."
	}
	return "A build is enough."
}

func describeLimits(risky []*changedFile) []string {
	paths := map[string][]string{}
	for _, f := range risky {
		if f.shallow != "" {
			paths[f.shallow] = append(paths[f.shallow], f.Path())
		}
	}
	var limits []string
	for _, why := range slices.Sorted(maps.Keys(paths)) {
		count := codediff.Count(len(paths[why]), "file")
		limits = append(limits, fmt.Sprintf("%s %s: %s.", count, why, listSome(paths[why])))
	}
	return limits
}

func listAll(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

func listSome(items []string) string {
	const most = 3
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return listAll(items)
}
