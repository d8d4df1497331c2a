package skeleton

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/plan"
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
	// own is the head's code and tests, without those of other projects and of fixtures.
	own []string
	// Paths are compared in lower case, as some file systems do.
	atBase, atHead, given map[string]bool
}

// foreignFolders hold other projects' code or the input of tests, at any depth.
var foreignFolders = words.Of("vendor node_modules deps third_party third-party thirdparty testdata fixtures")

// isForeign reports whether a file lies where no test may be put.
func isForeign(file string) bool {
	switch source.RoleOf(file) {
	case source.RoleSource, source.RoleGenerated, source.RoleTest:
		return checkPath(file) != nil || slices.ContainsFunc(strings.Split(path.Dir(file), "/"), foreignFolders.Holds)
	}
	return true
}

// NewPlacer returns a Placer that avoids basePaths: the files of the merge base, and the targets of its plans.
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
// If it borrows the set-up of a test in the file start, the target lies in that test's folder, where the same
// helpers and code are within reach. A scenario that continues an earlier one gets its target back in plan.Merge.
func (p *Placer) Place(anchor, start, name string) Target {
	anchor = p.codeNear(anchor)
	if start != "" && hasSkeleton(start) && !isForeign(start) {
		anchor = start
	}
	place := conventionsOf(anchor).place
	for attempt, numbered := 2, name; ; attempt++ {
		file := place(p, anchor, numbered)
		if CheckTarget(file) != nil {
			file = path.Join("tests", path.Base(file))
		}
		if p.free(file) && !p.declaredBeside(file) {
			return p.take(file)
		}
		numbered = name + "_" + strconv.Itoa(attempt)
	}
}

func (p *Placer) take(file string) Target {
	p.given[strings.ToLower(file)] = true
	f := frameOf(file)
	if describe := conventionsOf(file).describe; describe != nil {
		describe(p, file, &f)
	}
	facts := language.Of(file).Facts()
	return Target{
		Path: file, Test: plan.Test{Path: file, Name: f.Test}, Language: facts.Name,
		template: facts.Skeleton.Template, frame: f,
	}
}

// frameOf names a test after its file. That name is unique in its folder, so no other plan's test has it.
func frameOf(file string) frame {
	affix, _ := affixOf(file)
	stem := language.Stem(file)
	name := affix.Strip(stem)
	test := fillName(language.Of(file).Facts().Skeleton.Test, name)
	return frame{Test: test, Stem: stem, Snake: snake(name), Camel: camel(name)}
}

// declaredBeside reports whether another test file of the package has a test of the name that file's would have.
// The two would not compile together.
func (p *Placer) declaredBeside(file string) bool {
	if !language.Of(file).Facts().Tests.BesideCode {
		return false
	}
	declaration := []byte(" " + frameOf(file).Test + "(")
	return slices.ContainsFunc(p.own, func(other string) bool {
		sibling := other != file && path.Dir(other) == path.Dir(file) && language.IsTestFile(other)
		return sibling && bytes.Contains(p.head.Read(other), declaration)
	})
}

// free allows a file that the change itself has scaffolded, since that is the same scenario's test.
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
	if !hasSkeleton(anchor) || isForeign(anchor) {
		anchor = cmp.Or(p.nearest(anchor, hasSkeleton), "main.py")
	}
	if !language.IsDeclarations(anchor) {
		return anchor
	}
	// A header takes the extension of the code around it, which for a C header may be C++.
	lang := language.Of(anchor)
	near := cmp.Or(p.nearest(anchor, func(file string) bool {
		other := language.Of(file)
		return path.Ext(file) != path.Ext(anchor) && (other == lang || other.Family() == lang)
	}), anchor)
	extension := path.Ext(near)
	if language.IsDeclarations(near) {
		extension = language.Of(near).Facts().Extensions[0]
	}
	return strings.TrimSuffix(anchor, path.Ext(anchor)) + extension
}

func hasSkeleton(file string) bool { return language.Of(file).Facts().Skeleton.Template != "" }

// nearest returns the file that fits and shares most folders with anchor. Among equals, one
// named after anchor wins, and then the shallowest.
func (p *Placer) nearest(anchor string, fits func(file string) bool) string {
	best, bestScore := "", 0
	for _, file := range p.own {
		if !fits(file) {
			continue
		}
		score := 1000*sharedFolders(anchor, file) - strings.Count(file, "/")
		if strings.Contains(path.Base(file), language.Stem(anchor)) {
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
	return p.nearest(anchor, func(file string) bool {
		if language.Of(file) != language.Of(anchor) || language.IsDeclarations(file) {
			return false
		}
		_, named := affixOf(file)
		return named && source.RoleOf(file) == source.RoleTest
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
