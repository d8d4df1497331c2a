package skeleton

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Tree is the files of one commit.
type Tree struct {
	Paths []string
	// Read returns nil for a file that cannot be read.
	Read func(path string) []byte
}

// Placer gives the scenarios of one plan their target files.
type Placer struct {
	head Tree
	// own is the head's files, without those of other projects and of fixtures.
	own []string
	// Paths are compared in lower case, as some file systems do.
	atBase, atHead, given map[string]bool
}

var foreignDir = regexp.MustCompile(`(^|/)(vendor|node_modules|deps|third[_-]?party|testdata|fixtures)/`)

// isForeign reports whether a file lies where no test may be put.
func isForeign(file string) bool { return foreignDir.MatchString(file) || checkTarget(file) != nil }

// NewPlacer returns a Placer for a change whose merge base has the given paths.
func NewPlacer(head Tree, basePaths []string) *Placer {
	return &Placer{
		head:   head,
		own:    slices.DeleteFunc(slices.Clone(head.Paths), isForeign),
		atBase: lowerSet(basePaths),
		atHead: lowerSet(head.Paths),
		given:  map[string]bool{},
	}
}

// Place returns a new target for the scenario of that name, whose subject lies in the file anchor.
func (p *Placer) Place(anchor, name string) Target {
	anchor = p.codeNear(anchor)
	language, _ := languageOf(anchor)
	for attempt, numbered := 2, name; ; attempt++ {
		if file := language.place(p, anchor, numbered); !p.declares(file, numbered) {
			if target, ok := p.Keep(file); ok {
				return target
			}
		}
		numbered = name + "_" + strconv.Itoa(attempt)
	}
}

// Keep returns the target at a path that an earlier draft chose, if that is still free.
func (p *Placer) Keep(file string) (Target, bool) {
	language, known := languageOf(file)
	if !known || checkTarget(file) != nil || !p.free(file) {
		return Target{}, false
	}
	p.given[strings.ToLower(file)] = true
	// The file's name is unique in its folder, so a test named after it collides with no other plan's.
	name := stem(file)
	if affix, ok := affixOf(file); ok {
		name = affix.strip(name)
	}
	target := Target{Path: file, Language: language.name, template: language.template}
	target.frame = frame{Stem: stem(file), Snake: snake(name), Camel: camel(name)}
	if language.describe != nil {
		language.describe(p, file, &target.frame)
	}
	return target, true
}

// declares reports whether another file of a Go package has a test of that name, which would not compile twice.
func (p *Placer) declares(file, name string) bool {
	declaration := []byte("func Test" + camel(name) + "(")
	return path.Ext(file) == ".go" && slices.ContainsFunc(p.own, func(other string) bool {
		sibling := other != file && strings.HasSuffix(other, "_test.go") && path.Dir(other) == path.Dir(file)
		return sibling && bytes.Contains(p.head.Read(other), declaration)
	})
}

// free allows a file that the change itself has scaffolded, so that a target survives a redraft.
func (p *Placer) free(file string) bool {
	key := strings.ToLower(file)
	if p.given[key] || p.atBase[key] {
		return false
	}
	return !p.atHead[key] || bytes.Contains(p.head.Read(file), []byte("AUTO-GENERATED"))
}

// codeNear returns anchor where it is code. For a schema, a migration or another language it
// returns the nearest code, and in a repository with none a Python file, which needs no build.
func (p *Placer) codeNear(anchor string) string {
	if path.Ext(anchor) == ".h" {
		near := p.nearest(anchor, func(file string) bool { return isLanguage(file, "C") || isLanguage(file, "C++") })
		return strings.TrimSuffix(anchor, ".h") + path.Ext(cmp.Or(near, ".c"))
	}
	isCode := func(file string) bool { _, ok := languageOf(file); return ok }
	if isCode(anchor) && !isForeign(anchor) {
		return anchor
	}
	return cmp.Or(p.nearest(anchor, isCode), "main.py")
}

// nearest returns the file that fits and shares most folders with anchor. Among equals, one
// named after anchor wins, and then the shallowest.
func (p *Placer) nearest(anchor string, fits func(file string) bool) string {
	best, bestScore := "", 0
	for _, file := range p.own {
		if !fits(file) {
			continue
		}
		score := 1000*sharedFolders(anchor, file) - strings.Count(file, "/")
		if strings.Contains(path.Base(file), stem(anchor)) {
			score += 100
		}
		if best == "" || score > bestScore {
			best, bestScore = file, score
		}
	}
	return best
}

// nearestTest returns the test in anchor's language that shows the conventions around anchor.
func (p *Placer) nearestTest(anchor string) string {
	language, _ := languageOf(anchor)
	return p.nearest(anchor, func(file string) bool {
		if !isLanguage(file, language.name) {
			return false
		}
		_, named := affixOf(file)
		return named
	})
}

// above lists the files of that name in file's folder and in those above it, nearest first.
func (p *Placer) above(file, name string) []string {
	var found []string
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if candidate := path.Join(dir, name); p.atHead[strings.ToLower(candidate)] {
			found = append(found, candidate)
		}
		if dir == path.Dir(dir) {
			return found
		}
	}
}

func (p *Placer) text(file string) string {
	if file == "" {
		return ""
	}
	return string(p.head.Read(file))
}

func sharedFolders(a, b string) int {
	shared := 0
	for i := 0; i < len(a) && i < len(b) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			shared++
		}
	}
	return shared
}

func lowerSet(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, file := range paths {
		set[strings.ToLower(file)] = true
	}
	return set
}
