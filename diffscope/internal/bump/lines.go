package bump

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// A format's patterns each match one line, with a group called version and, where the line has it, one called name.
type format struct {
	patterns []*regexp.Regexp
	// owner names the dependency of a line from the lines above it. It is empty for the project itself.
	owner              func(above []string) (name string, known bool)
	zeroBreaks, images bool
	// tables, where set, finds the headings of the file. Dependencies stand only under some of them.
	tables *regexp.Regexp
}

const (
	version = `(?P<version>[~^=<>]*\s?v?\d[\w.+*-]*)`
	tag     = `(?P<version>sha256:[0-9a-f]+|\w[\w.+-]*(?:@sha256:[0-9a-f]+)?)`
)

func patterns(sources ...string) []*regexp.Regexp {
	compiled := make([]*regexp.Regexp, len(sources))
	for i, source := range sources {
		compiled[i] = regexp.MustCompile(source)
	}
	return compiled
}

const requirement = `(?P<name>[A-Za-z][\w.-]*)(?:\[[\w,-]+\])?\s*(?:[=~>]=)` + version

var (
	tomlLines = patterns(`^version\s*=\s*["']`+version, `^\s*["']`+requirement,
		`^(?P<name>[\w-]+)\s*=\s*(?:\{.*\bversion\s*=\s*)?"`+version+`"`)
	cargoFormat = format{patterns: tomlLines, owner: tomlOwner, zeroBreaks: true, tables: tomlTable}
	tomlFormat  = format{patterns: tomlLines, owner: tomlOwner, tables: tomlTable}
	npmFormat   = format{
		patterns: patterns(`^ {0,4}\t?"version":\s*"`+version, `^\s*"(?P<name>[^"]+)":\s*"`+version+`"`),
		owner:    itself, zeroBreaks: true, tables: jsonTable,
	}
	mavenFormat = format{
		patterns: patterns(`<version>`+version+`<`, `<(?P<name>[\w.-]+)[.-]version>`+version+`<`), owner: mavenOwner,
	}
	gradleFormat = format{
		patterns: patterns(`^version\s*=?\s*["']?`+version, `["'](?P<name>[\w.-]+:[\w.-]+):`+version),
		owner:    itself,
	}
	pipFormat = format{
		patterns: patterns(`^`+requirement, `^\s*version\s*=\s*["']?`+version+`["']?,?$`),
		owner:    itself,
	}
	toolchainFormat = format{
		patterns: patterns(`^(?:channel\s*=\s*")?` + version),
		owner:    func([]string) (string, bool) { return "the toolchain", true },
	}
	cmakeFormat = format{patterns: patterns(`(?i)^\s*project\s*\(.*\bVERSION\s+` + version), owner: itself}
	chartFormat = format{patterns: patterns(`^\s*(?:version|appVersion):\s*["']?` + version), owner: chartOwner}
	imageFormat = format{
		patterns: patterns(
			`(?i)^\s*(?:FROM\s+(?:--\S+\s+)?|(?:- )?image:\s*["']?)(?P<name>(?:[\w.:-]+/)*[\w.-]+)[:@]`+tag,
			`^\s*(?:tag|newTag):\s*["']?`+tag),
		owner: imageOwner, images: true,
	}
)

func formatOf(name string) format {
	switch {
	case name == ".go-version" || strings.HasPrefix(name, "rust-toolchain"):
		return toolchainFormat
	case name == "cargo.toml":
		return cargoFormat
	case path.Ext(name) == ".toml" || name == "pipfile":
		return tomlFormat
	case name == "package.json":
		return npmFormat
	case name == "pom.xml":
		return mavenFormat
	case strings.Contains(name, "gradle"):
		return gradleFormat
	case name == "cmakelists.txt":
		return cmakeFormat
	case path.Ext(name) == ".txt" || strings.HasPrefix(name, "setup."):
		return pipFormat
	case name == "chart.yaml":
		return chartFormat
	}
	return imageFormat
}

// compareLines needs the same lines on both sides, each as it was or with another version in it.
func compareLines(name, before, after string) ([]Bump, bool) {
	old, now := linesWithoutHashes(before), linesWithoutHashes(after)
	if len(old) != len(now) {
		return nil, false
	}
	var bumps []Bump
	for i := range now {
		if old[i] == now[i] {
			continue
		}
		bump, ok := formatOf(name).compare(old[i], now[i], now[:i])
		if !ok {
			return nil, false
		}
		bump.Development = inDevelopment(now[:i+1]) || development.MatchString(name)
		if !slices.Contains(bumps, bump) {
			bumps = append(bumps, bump)
		}
	}
	return bumps, len(bumps) > 0
}

// linesWithoutHashes leaves out the pinned hashes, which follow their versions.
func linesWithoutHashes(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(strings.TrimSpace(line), "--hash=") {
			lines = append(lines, strings.TrimRight(line, " \r\n"))
		}
	}
	return lines
}

// settings are keys that look like dependencies and choose a language or a platform.
var settings = strings.Fields(`
	edition resolver rust-version opt-level lto python requires-python node java javac jdk source target release`)

func (f format) compare(old, now string, above []string) (Bump, bool) {
	for _, pattern := range f.patterns {
		was, is := pattern.FindStringSubmatchIndex(old), pattern.FindStringSubmatchIndex(now)
		if was == nil || is == nil {
			continue
		}
		at := 2 * pattern.SubexpIndex("version")
		bump := Bump{From: old[was[at]:was[at+1]], To: now[is[at]:is[at+1]]}
		var known bool
		if named := 2 * pattern.SubexpIndex("name"); named > 0 {
			bump.Name = now[is[named]:is[named+1]]
			known = f.images || !slices.Contains(settings, bump.Name)
			if f.tables != nil {
				table, _ := nearest(above, f.tables)
				known = known && dependencyTable.MatchString(table)
			}
		} else {
			bump.Name, known = f.owner(above)
		}
		if strings.HasPrefix(now, "appVersion") {
			bump.Name = "the chart's application" // the tag of its image, unless values say otherwise
		}
		if localPath.MatchString(now) {
			bump.Name = "" // another package of the same project
		}
		bump.Major = bump.Name != "" && isMajor(bump.From, bump.To, f.zeroBreaks)
		sameAround := old[:was[at]] == now[:is[at]] && old[was[at+1]:] == now[is[at+1]:]
		return bump, known && sameAround && (bump.Major || sameVariant(bump.From, bump.To))
	}
	return Bump{}, false
}

var (
	localPath       = regexp.MustCompile(`\bpath\s*=`)
	dependencyTable = regexp.MustCompile(`(?i)dependenc|packages|overrides|resolutions|` +
		`^(project|build-system|versions|libraries|plugins|tool\.uv|patch\..*|tool\.hatch\.envs\..*)$`)
	tomlTable   = regexp.MustCompile(`^\[+([^\]]+)\]`)
	jsonTable   = regexp.MustCompile(`^\s*"(\w+)":\s*\{`)
	mavenBlock  = regexp.MustCompile(`<(project|parent|dependency|plugin|extension|path)[ >]`)
	artifact    = regexp.MustCompile(`<artifactId>([^<]+)<`)
	chartEntry  = regexp.MustCompile(`^\s*- name:\s*["']?([\w.-]+)|^()\w+:\s*\S`)
	imageSource = regexp.MustCompile(`^\s*(?:- )?(?:repository|name|newName|image):\s*["']?([\w./:-]+)`)
	development = regexp.MustCompile(`(?i)(^|[^a-z])(dev|tests?|docs?|lint)([^a-z]|dependencies|implementation|$)`)
)

// nearest returns the first group of the last line that matches.
func nearest(lines []string, pattern *regexp.Regexp) (string, bool) {
	for _, line := range slices.Backward(lines) {
		if match := pattern.FindStringSubmatch(line); match != nil {
			return match[1], true
		}
	}
	return "", false
}

func itself([]string) (string, bool) { return "", true }

func tomlOwner(above []string) (string, bool) {
	table, _ := nearest(above, tomlTable)
	if _, name, found := strings.Cut(table, "dependencies."); found {
		return name, true
	}
	return "", slices.Contains([]string{"package", "workspace.package", "project", "tool.poetry"}, table)
}

func mavenOwner(above []string) (string, bool) {
	if block, _ := nearest(above, mavenBlock); block == "project" {
		return "", true
	}
	return nearest(above, artifact)
}

func chartOwner(above []string) (string, bool) {
	name, _ := nearest(above, chartEntry)
	return name, true
}

func imageOwner(above []string) (string, bool) {
	return nearest(above[max(0, len(above)-4):], imageSource)
}

// inDevelopment reports whether the last line is in a table of the dependencies of tests and tools.
func inDevelopment(lines []string) bool {
	table, found := nearest(lines, tomlTable)
	if !found {
		table, _ = nearest(lines, jsonTable)
	}
	return development.MatchString(table) && !strings.Contains(table, "not(") ||
		strings.HasPrefix(strings.TrimSpace(lines[len(lines)-1]), "testImplementation")
}
