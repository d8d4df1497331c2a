package tool

import (
	"fmt"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/testplan/testplan/internal/proof"
)

// job is one test in the files that a side will have.
type job struct {
	proof.Test
	commit  Files
	overlay map[string]string
	race    bool
	timeout time.Duration
}

func (j job) has(file string) bool {
	_, laid := j.overlay[file]
	return laid || j.commit.Has(file)
}

// read returns nothing for a file that cannot be read. The tool will say what is wrong with it.
func (j job) read(file string) string {
	if text, laid := j.overlay[file]; laid {
		return text
	}
	text, _ := j.commit.Read(file)
	return text
}

// nearest returns the closest folder at or above dir that holds one of the named files.
func (j job) nearest(dir string, names ...string) (string, bool) {
	for _, folder := range upwards(dir) {
		for _, name := range names {
			if j.has(path.Join(folder, name)) {
				return folder, true
			}
		}
	}
	return ".", false
}

// project returns the closest folder at or above the test that holds one of the named manifests.
func (j job) project(names ...string) (string, error) {
	dir, ok := j.nearest(path.Dir(j.Path), names...)
	if !ok {
		return "", fmt.Errorf("%w: there is no %s at or above %s; add one, or %s",
			ErrNoProject, strings.Join(names, " or "), j.Path, giveCommand)
	}
	return dir, nil
}

// upwards lists dir and the folders above it, ending with ".".
func upwards(dir string) []string {
	folders := []string{dir}
	for dir != path.Dir(dir) {
		dir = path.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
}

// within returns a path from dir, which must be the path itself or a folder above it.
func within(dir, file string) string {
	if dir == file {
		return "."
	}
	return strings.TrimPrefix(file, dir+"/")
}

// nestings yields the name of each declaration after those of the ones around it. The pattern captures its
// indentation and its name.
func nestings(declaration *regexp.Regexp, text string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		var indents []int
		var names []string
		for _, match := range declaration.FindAllStringSubmatch(text, -1) {
			depth, _ := slices.BinarySearch(indents, len(match[1]))
			indents, names = append(indents[:depth], len(match[1])), append(names[:depth], match[2])
			if !yield(names) {
				return
			}
		}
	}
}
