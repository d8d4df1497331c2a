package bump

import (
	"maps"
	"regexp"
	"slices"
)

var (
	tomlLock = regexp.MustCompile(`(?m)^name = "([^"]+)"\r?\nversion = "([^"]+)"`)
	npmLock  = regexp.MustCompile(`"(?:[^"]*node_modules/)?([^"]+)": \{\s*"version": "([^"]+)"`)

	// lockFormats matches each name and version of a lock file. A checksum file has no pattern.
	lockFormats = map[string]*regexp.Regexp{
		"go.sum": nil, "go.work.sum": nil,
		"cargo.lock": tomlLock, "poetry.lock": tomlLock, "uv.lock": tomlLock, "pdm.lock": tomlLock,
		"package-lock.json": npmLock, "npm-shrinkwrap.json": npmLock,
		"yarn.lock":       regexp.MustCompile(`(?m)^"?(@?[^@\s"]+)@.*:\r?\n +version:? "?([^"\s]+)`),
		"pnpm-lock.yaml":  regexp.MustCompile(`(?m)^  '?/?(@?[^@\s']+)@(\d[^(':\s]*)`),
		"bun.lock":        regexp.MustCompile(`\["(@?[^@"]+)@(\d[^"]*)"`),
		"pipfile.lock":    regexp.MustCompile(`"([\w.-]+)": \{[^{}]*"version": "==([^"]+)"`),
		"gradle.lockfile": regexp.MustCompile(`(?m)^([^:\s#]+:[^:\s]+):([^=\s]+)=`),
	}
)

func compareLocks(pattern *regexp.Regexp, before, after string) []Bump {
	if pattern == nil {
		return nil
	}
	read := func(text string) map[string][]string {
		versions := map[string][]string{}
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			versions[match[1]] = append(versions[match[1]], match[2])
		}
		return versions
	}
	bumps := compareVersions(read(before), read(after))
	for i := range bumps {
		// Among several bumps, one that jumps a major version was most likely chosen by another dependency.
		bumps[i].Major = bumps[i].Major && len(bumps) == 1
	}
	return bumps
}

// compareVersions lists the names that both sides have, and that have a version now which they had not.
func compareVersions(old, now map[string][]string) []Bump {
	var bumps []Bump
	for _, name := range slices.Sorted(maps.Keys(now)) {
		at := slices.IndexFunc(now[name], func(version string) bool { return !slices.Contains(old[name], version) })
		if at >= 0 && len(old[name]) > 0 {
			from, to := old[name][min(at, len(old[name])-1)], now[name][at]
			bumps = append(bumps, Bump{Name: name, From: from, To: to, Major: isMajor(from, to, false)})
		}
	}
	return bumps
}
