// Package bump tells whether a change to a manifest, a lock file or a deployment file only moves version numbers.
package bump

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Bump is one version that moved.
type Bump struct {
	// Name is the dependency or image. It is empty for the project's own version.
	Name     string
	From, To string
	// Major is set where the new version may break its users.
	Major bool
	// Development is set for a dependency of the tests or the tools.
	Development bool
}

// Read returns the versions that moved. It is false where the file changed in any other way.
func Read(file, before, after string) ([]Bump, bool) {
	name := strings.ToLower(path.Base(file))
	if pattern, locked := lockFormats[name]; locked {
		bumps := compareLocks(pattern, before, after)
		// With no version to explain it, a change is one of source or of content.
		withoutVersions := func(text string) string { return lockedVersion.ReplaceAllString(text, "") }
		return bumps, pattern == nil || len(bumps) > 0 || withoutVersions(before) == withoutVersions(after)
	}
	if before == "" || after == "" {
		return nil, false
	}
	if name == "go.mod" {
		return compareGoModules(before, after)
	}
	return compareLines(name, before, after)
}

var (
	// releaseParts is what differs between releases of one thing: numbers, hashes and stages.
	releaseParts = regexp.MustCompile(
		`(?i)@?sha256:\w+|g?[0-9a-f]{7,}|alpha|beta|rc|dev|post|pre|snapshot|final|release|\d[abmr]?\d|\d|[-+._v\s]`)
	numbers = regexp.MustCompile(`\d+`)
)

// sameVariant is false where more than the release differs, as from ^1.2 to >=1.2, or from 15-bookworm to 15-alpine.
func sameVariant(from, to string) bool {
	return releaseParts.ReplaceAllString(from, "") == releaseParts.ReplaceAllString(to, "")
}

// isMajor follows semantic versioning. Where zeroBreaks, as with Cargo and npm, 0.3 to 0.4 is major too.
func isMajor(from, to string, zeroBreaks bool) bool {
	from, _, _ = strings.Cut(from, "sha256:")
	to, _, _ = strings.Cut(to, "sha256:")
	old, now := numbers.FindAllString(from, 2), numbers.FindAllString(to, 2)
	if len(old) == 0 || len(now) == 0 {
		return from != to
	}
	return old[0] != now[0] || zeroBreaks && old[0] == "0" && !slices.Equal(old, now)
}
