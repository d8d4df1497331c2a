package quote

import (
	"errors"
	"path"
	"regexp"
	"strings"
	"unicode"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/git"
)

// Checker judges the citations that people write, at one commit. It forgives what Verify would
// correct in form: spacing, case, punctuation, line breaks and comment marks. It forgives no wrong
// word, since it cannot correct one. A plan may cite thousands of places, so it remembers its work,
// and is not for concurrent use.
type Checker struct {
	tree *source.Tree
	// byName has the paths with each last element, those of links and submodules too.
	byName              map[string][]string
	folders, extensions map[string]bool
	// letters has the text of each file that was searched, without all that is forgiven.
	letters map[string]string
}

// NewChecker returns a Checker for a tree.
func NewChecker(tree *source.Tree) *Checker {
	c := &Checker{
		tree: tree, byName: map[string][]string{}, letters: map[string]string{},
		folders: map[string]bool{}, extensions: map[string]bool{},
	}
	for _, entry := range tree.Entries() {
		name := path.Base(entry.Path)
		c.byName[name] = append(c.byName[name], entry.Path)
		c.extensions[path.Ext(name)] = true
		for dir := path.Dir(entry.Path); !c.folders[dir]; dir = path.Dir(dir) {
			c.folders[dir] = true
		}
	}
	return c
}

// HasFile reports whether a path, whole or without its leading folders, could mean a file.
func (c *Checker) HasFile(file string) bool { return len(c.resolve(file)) > 0 }

// HasFolder reports whether a whole path is that of a folder.
func (c *Checker) HasFolder(dir string) bool { return c.folders[dir] }

// HasExtension reports whether any file has an extension, such as ".go".
func (c *Checker) HasExtension(extension string) bool { return c.extensions[extension] }

func (c *Checker) resolve(file string) []string { return meantBy(file, c.byName[path.Base(file)]) }

// Holds reports whether a file that the path could mean has the quotation, which may be empty.
// What cannot be searched, such as a link or a very large file, gets the benefit of the doubt.
func (c *Checker) Holds(file, quotation string) (bool, error) {
	for _, whole := range c.resolve(file) {
		if quotation == "" || !c.tree.Has(whole) {
			return true, nil
		}
		text, err := c.lettersOf(whole)
		if errors.Is(err, git.ErrTooLarge) {
			return true, nil
		}
		if err != nil {
			return false, err
		}
		if holdsInOrder(text, elision.Split(quotation, -1)) {
			return true, nil
		}
	}
	return false, nil
}

func (c *Checker) lettersOf(file string) (string, error) {
	if text, known := c.letters[file]; known {
		return text, nil
	}
	text, err := c.tree.Read(file)
	if err != nil {
		return "", err
	}
	c.letters[file] = letters(decoded(text))
	return c.letters[file], nil
}

// In reports whether a file's text has a quotation, forgiving what a Checker does.
func In(text, quotation string) bool {
	return holdsInOrder(letters(decoded(text)), elision.Split(quotation, -1))
}

// elision is what a writer puts in a quotation that the file does not have.
var elision = regexp.MustCompile(`…|\.\.\.|\[[^\[\]]*\]`)

func holdsInOrder(text string, pieces []string) bool {
	for _, piece := range pieces {
		_, after, found := strings.Cut(text, letters(piece))
		if !found {
			return false
		}
		text = after
	}
	return true
}

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if !words.IsWordRune(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}
