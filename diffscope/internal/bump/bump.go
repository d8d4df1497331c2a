// Package bump tells whether a change to a manifest, a lock file or a deployment file only moves versions.
package bump

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Bump is one entry that moved. From is empty for one that came, and To for one that went.
type Bump struct {
	Name, From, To string
	// Risk says what is wrong with the step, such as "a downgrade". It is empty for a safe one.
	Risk string
	// Own is set for the project's own version, and Development for a dependency of its tests or tools.
	Own, Development bool
}

// entry is a version that a file asks for or locks.
type entry struct {
	name, version string
	// source is all else that says what is fetched and how it is used.
	source        string
	hashes, needs []string
	// optional is set where the entry may come or go, as it only follows others.
	own, development, optional bool
}

// listing is what a file says: its entries, and whatever else can reach production.
type listing struct {
	entries []entry
	rest    []string
}

// Read returns the entries that moved. It is false where the file changed in another way that can matter.
// A lock file's manifest is read through open.
func Read(file, before, after string, open func(file string) string) ([]Bump, bool) {
	f := formatOf(file)
	old, oldOK := f.list(before)
	now, newOK := f.list(after)
	if !oldOK || !newOK {
		return nil, false
	}
	if f.manifest != "" {
		explainLock(old.entries, now.entries, f.declared(file, open))
	}
	bumps := compare(old.entries, now.entries)
	// With no entry to explain it, a change to a lock file is one of what depends on what.
	return bumps, slices.Equal(old.rest, now.rest) && (len(bumps) > 0 || f.manifest == "")
}

// compare pairs the entries of each name in order, once those that both sides have are set aside.
func compare(old, now []entry) (bumps []Bump) {
	gone, come := changed(old, now), changed(now, old)
	names := slices.Concat(slices.Collect(maps.Keys(gone)), slices.Collect(maps.Keys(come)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		for i := range max(len(gone[name]), len(come[name])) {
			bumps = append(bumps, judge(at(gone[name], i), at(come[name], i)))
		}
	}
	return bumps
}

// at repeats the last entry, since several versions may merge into one, or one split into several.
func at(entries []entry, i int) entry {
	if len(entries) == 0 {
		return entry{}
	}
	return entries[min(i, len(entries)-1)]
}

// changed lists by name the entries that the other side lacks.
func changed(entries, others []entry) map[string][]entry {
	key := func(e entry) [4]string {
		return [4]string{e.name, e.version, e.source, strings.Join(e.hashes, " ")}
	}
	has, lacking := map[[4]string]bool{}, map[string][]entry{}
	for _, e := range others {
		has[key(e)] = true
	}
	for _, e := range entries {
		if !has[key(e)] {
			lacking[e.name] = append(lacking[e.name], e)
		}
	}
	return lacking
}

func judge(old, now entry) Bump {
	b := Bump{Name: cmp.Or(now.name, old.name), From: old.version, To: now.version, Own: old.own && now.own}
	b.Development = (old.development || b.From == "") && (now.development || b.To == "")
	switch {
	case old.optional && b.To == "", now.optional && b.From == "":
	case b.From == "" || b.To == "":
		b.Risk = "which no other step explains"
	case old.source != now.source:
		b.Risk, b.Own = "from another source or on other terms", false
	case b.From == b.To:
		b.Risk = "with other content"
	case !b.Own:
		b.Risk = riskOf(b.Name, b.From, b.To)
	}
	return b
}

var (
	digest = regexp.MustCompile(`@?sha256:\w+`)
	// release matches a version's numbers, and then its mark as a pre-release or as a final one.
	release = regexp.MustCompile(`(?i)(\d+(?:\.\d+)*)(?:([-._]?(?:alpha|beta|rc|cr|dev|pre|preview|snapshot|next|` +
		`canary|nightly|ea)(?:\b|\d)[\w.]*|[-.]?[abm]\d+\b|-(?:0\.)?\d{14}-\w+|-0\b|-[a-z]+\.\d[\w.]*)|` +
		`[-.](?:final|release|ga|post\d+))?`)
)

// riskOf compares two versions, tags or ranges number by number.
func riskOf(name, from, to string) string {
	from, to = digest.ReplaceAllString(from, ""), digest.ReplaceAllString(to, "")
	old, now := release.FindAllStringSubmatch(from, -1), release.FindAllStringSubmatch(to, -1)
	// The Go project's own modules stay below version 1, and keep their promises all the same.
	stable := strings.HasPrefix(name, "golang.org/x/")
	for i := range min(len(old), len(now)) {
		was, is := numbers(old[i][1]), numbers(now[i][1])
		switch order := slices.Compare(was, is); {
		case now[i][2] != "":
			return "a pre-release"
		case order > 0:
			return "a downgrade"
		case was[0] != is[0], !stable && was[0] == 0 && (was[1] != is[1] || was[1] == 0 && order != 0):
			return "a major version"
		}
	}
	if release.ReplaceAllString(from, "0") != release.ReplaceAllString(to, "0") {
		return "another range or variant"
	}
	return ""
}

func numbers(version string) []int {
	parts := make([]int, 5)
	for i, part := range strings.SplitN(version, ".", len(parts)) {
		parts[i], _ = strconv.Atoi(part) // what is no number counts as zero
	}
	return parts
}
