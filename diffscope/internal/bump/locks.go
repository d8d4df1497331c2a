package bump

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/document"
)

var (
	yarnField = regexp.MustCompile(`(?m)^( +\S*[^:\s]) `)
	yarnAlias = regexp.MustCompile(`(?m)^("[^"]+"|[^\s,"]+), .*:\r?$`)
	// lockKey finds a name, and perhaps a version, in a key such as node_modules/a or @scope/a@1.2.3.
	lockKey = regexp.MustCompile(`^(?:.*node_modules/|/)?(@?[^@]*)(?:@([^(]+))?`)
	// ofRelease matches what names one release in the address of a registry's archive.
	ofRelease  = regexp.MustCompile(`(\.tgz)#\w+$|(zipball)/\w+$`)
	repository = regexp.MustCompile(`\bgit[+:@ ]|\.git#|codeload|file:|link:|\b(path|directory) `)
	host       = regexp.MustCompile(`//[^/\s]+`)
)

// parseYarn reads the first format of yarn.lock too, which is YAML without some colons.
func parseYarn(text string) (*document.Node, error) {
	return document.YAML(yarnField.ReplaceAllString(yarnAlias.ReplaceAllString(text, "$1:"), "$1: "))
}

// lockedIn finds the packages at and under a node: whatever has a version, in a field or in its key.
func lockedIn(n *document.Node, development bool) (entries []entry) {
	development = development || n.Key == "develop" || n.Key == "packages-dev" || n.Text("dev") == "true"
	key := lockKey.FindStringSubmatch(n.Key)
	if n.Text("") != "" && len(n.Children) > 2 { // Bun lists a name@version, its registry, its needs and its hash.
		key = lockKey.FindStringSubmatch(n.Text(""))
	}
	e := entry{name: cmp.Or(n.Text("name"), key[1]), development: development}
	e.version = cmp.Or(n.Text("version"), n.Text("resolved"), key[2], n.Text("ref"))
	for _, child := range n.Children {
		switch child.Key {
		case "source", "dist", "resolved", "resolution", "repository", "git", "ref", "index", "description":
			e.addSource(child)
		case "checksum", "integrity", "contentHash", "hashes", "files", "sdist":
			e.hashes = append(e.hashes, child.Facts()...)
		case "dependencies", "optionalDependencies", "require", "requires":
			for _, need := range child.Children {
				name, _, _ := strings.Cut(cmp.Or(need.Key, need.Text("name"), need.Value), " ")
				e.needs = append(e.needs, name)
			}
		}
		// A range or a dependency's fields are no package, but the first format of npm nests its packages.
		isListed := e.name != "" && e.version != "" && n.Key+n.Text("lockfileVersion") == ""
		isEdges := isListed && !strings.HasPrefix(child.Key, "package")
		if len(child.Children) > 0 && !isEdges && !slices.Contains(notPackages, child.Key) {
			entries = append(entries, lockedIn(child, development)...)
		}
	}
	// The project itself is the root of npm's lock file, and has a local source in that of uv.
	e.own = n.Key == "" && e.hashes == nil && n.Text("lockfileVersion") != "" || strings.HasSuffix(e.source, " : .")
	if e.version == "" || e.name == "" && !e.own {
		return entries
	}
	return append(entries, e)
}

var notPackages = []string{"importers", "workspaces", "metadata", "__metadata", "_meta", "engines"}

func (e *entry) addSource(field *document.Node) {
	for _, fact := range field.Facts() {
		switch {
		case fact == "description : "+field.Value:
		case strings.Contains(fact, "integrity : "), strings.Contains(fact, "sha256 : "),
			strings.Contains(fact, "reference : ") && !strings.HasPrefix(e.version, "dev-") && field.Text("type") != "":
			e.hashes = append(e.hashes, fact)
		default:
			e.source += " " + strings.ReplaceAll(ofRelease.ReplaceAllString(fact, "$1$2"), e.version, "")
		}
	}
}

// declared lists the entries of a lock file's manifest.
func (f format) declared(lock string, open func(string) string) []entry {
	manifest := path.Join(path.Dir(lock), f.manifest)
	l, _ := formatOf(manifest).list(open(manifest)) // without one, nothing is known to be for development
	return l.entries
}

// explainLock marks what only development needs, and what comes or goes with another entry that moves.
func explainLock(old, now, declared []entry) {
	needs, hosts := map[string][]string{}, map[string]bool{"": true}
	for _, e := range slices.Concat(old, now) {
		needs[e.name] = append(needs[e.name], e.needs...)
	}
	for _, e := range old {
		hosts[host.FindString(e.source)] = true
	}
	var tools, shipped, moved []string
	for _, e := range declared {
		switch {
		case e.own:
			delete(needs, e.name)
		case e.development:
			tools = append(tools, e.name)
		default:
			shipped = append(shipped, e.name)
		}
	}
	forTools := reach(needs, tools)
	others := slices.DeleteFunc(slices.Collect(maps.Keys(needs)), func(name string) bool { return forTools[name] })
	ships, gone := reach(needs, append(shipped, others...)), changed(old, now)
	for name := range changed(now, old) {
		if gone[name] != nil {
			moved = append(moved, name)
		}
	}
	follows := reach(needs, moved)
	for _, side := range [][]entry{old, now} {
		for i, e := range side {
			side[i].development = e.development || forTools[e.name] && !ships[e.name]
			side[i].optional = follows[e.name] && hosts[host.FindString(e.source)] && !repository.MatchString(e.source)
		}
	}
}

func reach(needs map[string][]string, from []string) map[string]bool {
	reached := map[string]bool{}
	for ; len(from) > 0; from = from[1:] {
		if !reached[from[0]] {
			reached[from[0]], from = true, append(from, needs[from[0]]...)
		}
	}
	return reached
}
