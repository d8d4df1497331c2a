package inventory

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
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

func (s *Inventory) divide(files []*file) {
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
			key = stemOf(f.path)
		}
		sizes[key] += lines[f]
	}
	s.byKey = map[string]*Subsystem{}
	for len(sizes) > 0 {
		deepest := slices.MaxFunc(slices.Sorted(maps.Keys(sizes)), func(a, b string) int { return depthOf(a) - depthOf(b) })
		if size := sizes[deepest]; float64(size) < total*smallShare && deepest != "." {
			sizes[path.Dir(deepest)] += size
		} else {
			s.byKey[deepest] = &Subsystem{Name: deepest, Lines: size}
		}
		delete(sizes, deepest)
	}
	for _, f := range files {
		subsystem := s.SubsystemOf(f.path)
		subsystem.Files = append(subsystem.Files, f.path)
		for _, function := range f.functions {
			if !function.isTestCode {
				function.Subsystem = subsystem
				subsystem.Functions, s.Functions = append(subsystem.Functions, function), append(s.Functions, function)
			}
		}
	}
	if top := s.byKey["."]; top != nil {
		top.Name = "top level"
	}
	s.Subsystems = filter(slices.Collect(maps.Values(s.byKey)), func(sub *Subsystem) bool { return sub.Lines > 0 })
	slices.SortFunc(s.Subsystems, func(a, b *Subsystem) int { return cmp.Or(b.Lines-a.Lines, cmp.Compare(a.Name, b.Name)) })
}

func depthOf(key string) int {
	if key == "." {
		return -1
	}
	return strings.Count(key, "/")
}

// SubsystemOf returns the subsystem that a file lies in or, as raft_paper_test.go is, is named after. It may be nil.
func (s *Inventory) SubsystemOf(file string) *Subsystem {
	folder, stem := path.Split(stemOf(file))
	for stem != "" {
		if found := s.byKey[folder+stem]; found != nil {
			return found
		}
		stem = stem[:max(0, strings.LastIndexAny(stem, "_.-"))]
	}
	for folder = path.Dir(file); folder != "." && s.byKey[folder] == nil; {
		folder = path.Dir(folder)
	}
	return s.byKey[folder]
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
	return slices.SortedFunc(maps.Keys(counts), func(a, b *Subsystem) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a.Name, b.Name)) })
}
