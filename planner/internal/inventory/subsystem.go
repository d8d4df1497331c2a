package inventory

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
)

// Subsystem is a folder of production code or, in a folder that holds most of the system, a file.
type Subsystem struct {
	// Name is its path, without an extension.
	Name      string
	Lines     int
	Functions []*Function
	Files     []string
}

// A folder over crowdedShare of the code is split by file, and a part under smallShare joins the folder above.
const (
	crowdedShare = 0.25
	smallShare   = 0.01
)

// divide sorts production files and their functions into subsystems.
func (inv *Inventory) divide(files []*file) {
	lines, byFolder, total := map[*file]int{}, map[string]int{}, 0.0
	for _, f := range files {
		for _, function := range f.functions {
			if !function.isTestCode {
				lines[f] += function.Lines()
			}
		}
		byFolder[path.Dir(f.path)] += lines[f]
		total += float64(lines[f])
	}
	sizes := map[string]int{}
	for _, f := range files {
		key := path.Dir(f.path)
		if float64(byFolder[key]) > total*crowdedShare && lines[f] < byFolder[key] {
			key = subjectPath(f.path)
		}
		sizes[key] += lines[f]
	}
	inv.byKey = map[string]*Subsystem{}
	for len(sizes) > 0 {
		deepest := slices.MaxFunc(slices.Sorted(maps.Keys(sizes)), byDepth)
		if size := sizes[deepest]; float64(size) < total*smallShare && deepest != "." {
			sizes[path.Dir(deepest)] += size
		} else {
			inv.byKey[deepest] = &Subsystem{Name: deepest, Lines: size}
		}
		delete(sizes, deepest)
	}
	for _, f := range files {
		subsystem := inv.SubsystemOf(f.path)
		subsystem.Files = append(subsystem.Files, f.path)
		for _, function := range f.functions {
			if !function.isTestCode {
				function.Subsystem = subsystem
				subsystem.Functions = append(subsystem.Functions, function)
				inv.Functions = append(inv.Functions, function)
			}
		}
	}
	if top := inv.byKey["."]; top != nil {
		top.Name = "top level"
	}
	inv.Subsystems = slices.SortedFunc(maps.Values(inv.byKey), func(a, b *Subsystem) int {
		return cmp.Or(b.Lines-a.Lines, cmp.Compare(a.Name, b.Name))
	})
	inv.Subsystems = slices.DeleteFunc(inv.Subsystems, func(sub *Subsystem) bool { return sub.Lines == 0 })
}

// subjectPath is a file's path without its extension, and without what marks it as a test.
func subjectPath(file string) string {
	affix, _ := language.AffixOf(file, language.Of(file).Facts().Tests.Files)
	return path.Join(path.Dir(file), affix.Strip(language.Stem(file)))
}

func byDepth(a, b string) int { return depthOf(a) - depthOf(b) }

func depthOf(key string) int {
	if key == "." {
		return -1
	}
	return strings.Count(key, "/")
}

// SubsystemOf returns the subsystem that a file lies in or, as raft_paper_test.go is, is named after.
// It may be nil.
func (inv *Inventory) SubsystemOf(file string) *Subsystem {
	folder, stem := path.Split(subjectPath(file))
	for stem != "" {
		if found := inv.byKey[folder+stem]; found != nil {
			return found
		}
		stem = stem[:max(0, strings.LastIndexAny(stem, "_.-"))]
	}
	folder = path.Dir(file)
	for folder != "." && inv.byKey[folder] == nil {
		folder = path.Dir(folder)
	}
	return inv.byKey[folder]
}

// Uses lists the subsystems that this one calls, most called first.
func (s *Subsystem) Uses() []*Subsystem {
	calls := map[*Subsystem]int{}
	for _, f := range s.Functions {
		for _, callee := range f.callees {
			if callee.Subsystem != nil && callee.Subsystem != s {
				calls[callee.Subsystem]++
			}
		}
	}
	return mostCounted(calls)
}

func mostCounted(counts map[*Subsystem]int) []*Subsystem {
	return slices.SortedFunc(maps.Keys(counts), func(a, b *Subsystem) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a.Name, b.Name))
	})
}
