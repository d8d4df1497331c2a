package diffscope

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/testplan/testplan/diffscope/internal/bump"
	"github.com/testplan/testplan/diffscope/internal/harmless"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
)

const dependencyVersions = "dependency versions"

// examineVersions passes a file in which only versions moved, none of them major or critical.
func (a *analysis) examineVersions(f *changedFile) {
	bumps, onlyVersions := bump.Read(f.Path(), f.oldText, f.newText)
	if manifest, locked := bump.ManifestOf(f.Path()); locked {
		text, _ := a.head.Read(manifest) // without one, nothing is known to be asked for
		bump.ApplyManifest(bumps, manifest, text)
	}
	f.bumps = bumps
	needsPlan := func(b bump.Bump) bool { return a.objection(b) != "" }
	if !onlyVersions || !f.inPlace() || slices.ContainsFunc(bumps, needsPlan) {
		return
	}
	f.harmless = []string{dependencyVersions}
	if len(bumps) > 0 && !slices.ContainsFunc(bumps, func(b bump.Bump) bool { return b.Name != "" }) {
		f.harmless = []string{harmless.OwnVersion}
	}
}

// objection says why a bump needs a plan, or is empty.
func (a *analysis) objection(b bump.Bump) string {
	critical := slices.ContainsFunc(a.request.CriticalDependencies, func(glob string) bool {
		// An image or an artifact is also known by the last part of its name.
		short := b.Name[strings.LastIndexAny(b.Name, "/:")+1:]
		return b.Name != "" && doublestar.ValidatePattern(glob) &&
			(covers(glob, b.Name) || covers(glob, short) || strings.HasSuffix(glob, ":"+b.Name))
	})
	switch {
	case critical:
		return fmt.Sprintf("%s moves from %s to %s, and config lists it as critical", b.Name, b.From, b.To)
	case b.Major && !b.Development:
		return fmt.Sprintf("%s moves from %s to %s, a major version", b.Name, b.From, b.To)
	}
	return ""
}

// bumps lists each dependency that moved once, those of manifests before those of lock files.
func (a *analysis) bumps() []bump.Bump {
	var all []bump.Bump
	isLock := func(f *changedFile) int {
		return min(1, strings.Count(strings.ToLower(path.Base(f.Path())), "lock"))
	}
	locksLast := func(x, y *changedFile) int { return isLock(x) - isLock(y) }
	seen := map[string]bool{"": true}
	for _, f := range slices.SortedStableFunc(slices.Values(a.files), locksLast) {
		for _, b := range f.bumps {
			if !seen[b.Name] {
				seen[b.Name] = true
				all = append(all, b)
			}
		}
	}
	return all
}

// passVendored lets a Go module's vendored copy follow its harmless bump.
func (a *analysis) passVendored() {
	for _, manifest := range a.files {
		if path.Base(manifest.Path()) != "go.mod" || manifest.needsPlan() || len(manifest.bumps) == 0 {
			continue
		}
		vendor := path.Join(path.Dir(manifest.Path()), "vendor") + "/"
		for _, f := range a.files {
			inside, vendored := strings.CutPrefix(f.Path(), vendor)
			holdsFile := func(b bump.Bump) bool { return strings.HasPrefix(inside, b.Name+"/") }
			if vendored && (inside == "modules.txt" || slices.ContainsFunc(manifest.bumps, holdsFile)) {
				f.harmless = []string{dependencyVersions}
			}
		}
	}
}

// describeBumps names the first few dependencies that moved, and what imports each.
func (a *analysis) describeBumps(ctx context.Context) string {
	const most = 3
	var text strings.Builder
	bumps := a.bumps()
	for _, b := range bumps[:min(len(bumps), most)] {
		fmt.Fprintf(&text, " %s moves from %s to %s", b.Name, b.From, b.To)
		if users := a.importers(ctx, b.Name); len(users) > 0 {
			fmt.Fprintf(&text, ", and is imported by %s.", listSome(users))
		} else {
			text.WriteString("; no production code imports it by that name.")
		}
	}
	if len(bumps) > most {
		fmt.Fprintf(&text, " %d more move too.", len(bumps)-most)
	}
	return text.String()
}

func (a *analysis) importers(ctx context.Context, name string) []string {
	group, _, _ := strings.Cut(name, ":")
	hits, _ := a.head.Search(ctx, source.Search{ // the note does without them
		Patterns: []string{group, strings.ReplaceAll(group, "-", "_")},
		Words:    true, IgnoreCase: true, MaxPerFile: 3, MaxHits: 3000,
		Keep: func(file string) bool { return language.Of(file) != "" && a.head.Role(file) == source.RoleSource },
	})
	var files []string
	for _, hit := range hits {
		if language.Of(hit.Path).Facts().Import.Matches(hit.Text) {
			files = append(files, hit.Path)
		}
	}
	return slices.Compact(files)
}
