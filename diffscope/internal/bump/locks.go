package bump

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	tomlLock = regexp.MustCompile(`(?m)^name = "([^"]+)"\r?\nversion = "([^"]+)"`)
	// lockedVersion also finds the project's own version, which no format counts as a dependency.
	lockedVersion = regexp.MustCompile(`(?m)^\s*"?version"?\s*[:=].*$`)
	ownName       = regexp.MustCompile(`^name\s*=\s*"([^"]+)"`)
	npmLock       = regexp.MustCompile(`"(?:[^"]*node_modules/)?([^"]+)": \{\s*"version": "([^"]+)"`)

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
	return compareVersions(read(before), read(after))
}

// ManifestOf names the manifest beside a lock file. It is false for any other file.
func ManifestOf(file string) (string, bool) {
	name := strings.ToLower(path.Base(file))
	manifest := "package.json"
	switch name {
	case "cargo.lock":
		manifest = "Cargo.toml"
	case "poetry.lock", "uv.lock", "pdm.lock":
		manifest = "pyproject.toml"
	case "pipfile.lock":
		manifest = "Pipfile"
	case "gradle.lockfile":
		manifest = "build.gradle"
	}
	return path.Join(path.Dir(file), manifest), lockFormats[name] != nil
}

// ApplyManifest says what the major bumps of a lock file are to the project, from the text of its manifest.
func ApplyManifest(bumps []Bump, manifest, text string) {
	lines, format := linesWithoutHashes(text), formatOf(strings.ToLower(path.Base(manifest)))
	declared, development, own := map[string]bool{}, map[string]bool{}, ""
	for i, line := range lines {
		if match := ownName.FindStringSubmatch(line); match != nil && own == "" {
			own = match[1]
		}
		if b, ok := format.compare(line, line, lines[:i]); ok && inDevelopment(lines[:i+1]) {
			development[strings.ToLower(b.Name)] = true
		} else if ok {
			declared[strings.ToLower(b.Name)] = true
		}
	}
	for i := range bumps {
		switch b := &bumps[i]; {
		case b.Name == own:
			b.Name, b.Major = "", false
		case !declared[strings.ToLower(b.Name)]:
			// Among several bumps, one that the project does not ask for was chosen by another dependency.
			b.Major, b.Development = b.Major && len(bumps) == 1, development[strings.ToLower(b.Name)]
		}
	}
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
