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

// examineVersions passes a file in which only versions moved, until confirmVersions has judged each.
func (a *analysis) examineVersions(f *changedFile) {
	if name := path.Base(f.Path()); name == "go.sum" || name == "go.work.sum" {
		if bump.SameChecksums(f.oldText, f.newText) {
			f.harmless = []string{dependencyVersions}
		}
		return
	}
	if !f.inPlace() {
		return
	}
	bumps, onlyVersions := bump.Read(f.Path(), f.oldText, f.newText, a.readAtHead)
	f.bumps = bumps
	switch {
	case onlyVersions && len(bumps) > 0:
		f.harmless = []string{dependencyVersions}
	case onlyVersions && f.role == source.RoleDependency:
		f.harmless = []string{roleNames[source.RoleTooling]}
	}
}

// readAtHead takes a file that cannot be read for an empty one.
func (a *analysis) readAtHead(file string) string {
	text, _ := a.head.Read(file)
	return text
}

// confirmVersions judges each step, once it is known which are releases of the project's own packages.
func (a *analysis) confirmVersions() {
	released, numbers := map[bump.Bump]bool{}, map[string]string{}
	for _, f := range a.files {
		for _, b := range f.bumps {
			if b.Own {
				released[bump.Bump{Name: b.Name, To: b.To}], numbers[b.From] = true, b.To
			}
		}
	}
	for _, f := range a.files {
		listsMembers := path.Base(f.Path()) == "Cargo.lock" || path.Base(f.Path()) == "Gemfile.lock"
		for i, b := range f.bumps {
			// The members of a Cargo workspace take its version, which has no name. Neither has that of a gem.
			to := strings.TrimLeft(b.To, "^~=")
			inherits := released[bump.Bump{To: to}] && numbers[b.From] == to && listsMembers
			f.bumps[i].Own = b.Own || b.From != b.To && (released[bump.Bump{Name: b.Name, To: to}] || inherits)
		}
		f.critical = slices.ContainsFunc(f.bumps, a.isCritical)
		if slices.ContainsFunc(f.bumps, func(b bump.Bump) bool { return a.objection(b) != "" }) {
			f.harmless = nil
		} else if len(f.bumps) > 0 && !f.needsPlan() && !slices.ContainsFunc(f.bumps, isDependency) {
			f.harmless = []string{harmless.OwnVersion}
		}
		for from, to := range f.releases {
			if numbers[from] != to && !a.holdsOwnVersion(f) {
				f.harmless = nil
			}
		}
	}
}

func isDependency(b bump.Bump) bool { return !b.Own }

// holdsOwnVersion reports whether a Python manifest takes the project's version from a file.
func (a *analysis) holdsOwnVersion(f *changedFile) bool {
	module := strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(f.Path(), "src/"), ".py"), "/__init__")
	manifests := a.readAtHead("pyproject.toml") + a.readAtHead("setup.cfg") + a.readAtHead("setup.py")
	module = strings.ReplaceAll(module, "/", ".")
	return strings.Contains(manifests, f.Path()) || strings.Contains(manifests, module+".__version__") ||
		strings.Contains(manifests, module+" import __version__")
}

func (a *analysis) isCritical(b bump.Bump) bool {
	namesIt := func(glob string) bool { return namesDependency(glob, b.Name) }
	return !b.Own && slices.ContainsFunc(a.request.CriticalDependencies, namesIt)
}

// objection says why a bump needs a plan, or is empty.
func (a *analysis) objection(b bump.Bump) string {
	switch {
	case b.Own:
	case a.isCritical(b):
		return describeStep(b) + ", and config lists it as critical"
	case b.Risk != "" && !b.Development:
		return describeStep(b) + ", " + b.Risk
	}
	return ""
}

func describeStep(b bump.Bump) string {
	switch {
	case b.From == "":
		return fmt.Sprintf("%s is added at %s", b.Name, b.To)
	case b.To == "":
		return b.Name + " is removed"
	case b.From == b.To:
		return fmt.Sprintf("%s stays at %s", b.Name, b.To)
	}
	return fmt.Sprintf("%s moves from %s to %s", b.Name, b.From, b.To)
}

// spelling evens out the ways in which registries let one name be written.
var spelling = strings.NewReplacer("_", "-", ".", "-", ":", "/", "docker.io/", "", "library/", "")

// namesDependency matches a glob with a name, its group, or its last parts, by which an image or artifact is known.
func namesDependency(glob, name string) bool {
	glob, name = spelling.Replace(strings.ToLower(glob)), spelling.Replace(strings.ToLower(name))
	if group, isBOM := strings.CutSuffix(name, "-bom"); isBOM && path.Dir(group) == path.Dir(glob) {
		return true // a bill of materials sets the versions of its group
	}
	for found := doublestar.ValidatePattern(glob); found; _, name, found = strings.Cut(name, "/") {
		if covers(glob, name) {
			return true
		}
	}
	return false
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
			if !seen[b.Name] && !b.Own {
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
		vendor, moved := path.Join(path.Dir(manifest.Path()), "vendor")+"/", map[string]bool{"modules.txt": true}
		for _, b := range manifest.bumps {
			moved[b.Name] = true
		}
		for _, f := range a.files {
			inside, vendored := strings.CutPrefix(f.Path(), vendor)
			for vendored && inside != "." && !moved[inside] {
				inside = path.Dir(inside)
			}
			if vendored && moved[inside] {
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
		text.WriteString(" " + describeStep(b))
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
