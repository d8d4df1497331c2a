package evidence

import (
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
)

// maxCodeBytes bounds the code whose comments are read.
const maxCodeBytes = 2 << 20

// codeAround lists production code, nearest first: the changed files, those of related code,
// and the rest of the riskiest symbol's folder.
func codeAround(tree *source.Tree, scope *diffscope.Scope) []string {
	var files []string
	add := func(file string) {
		if language.Of(file) != "" && source.RoleOf(file) == source.RoleSource && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	for _, symbol := range scope.Symbols {
		add(symbol.Path)
	}
	for _, file := range scope.Files {
		add(file.Path)
	}
	for _, related := range scope.Related {
		add(related.Path)
	}
	if len(files) > 0 {
		for _, file := range tree.Paths() {
			if path.Dir(file) == path.Dir(files[0]) {
				add(file)
			}
		}
	}
	return files
}

// eachFile reads files until maxCodeBytes are used up.
func eachFile(tree *source.Tree, files []string, use func(file, text string)) {
	room := maxCodeBytes
	for _, file := range files {
		if text, err := tree.Read(file); err == nil {
			use(file, text)
			room -= len(text)
			if room < 0 {
				return
			}
		}
	}
}

func commentsAround(tree *source.Tree, scope *diffscope.Scope) []sentence {
	var all []sentence
	eachFile(tree, codeAround(tree, scope), func(file, text string) { all = append(all, commentsOf(file, text)...) })
	return all
}

// commentsOf reads the comments that have lines of their own. It needs no parser, so every build finds the same.
func commentsOf(file, code string) []sentence {
	return commentsIn(file, code, language.Of(file).Facts().Comments)
}

func commentsIn(file, code string, style language.Comments) []sentence {
	comments := paragraphs{path: file}
	if style.Line == "" {
		return nil
	}
	inBlock, blockStart := false, 0
	for i, l := range strings.Split(code, "\n") {
		l = strings.TrimSpace(l)
		switch {
		case inBlock || style.Open != "" && strings.HasPrefix(l, style.Open):
			if !inBlock {
				l = l[len(style.Open):]
			}
			text, _, closed := strings.Cut(l, style.Close)
			inBlock = !closed
			comments.add(i+1, withoutTags(strings.TrimLeft(text, "*!")))
		case strings.HasPrefix(l, style.Line):
			comments.add(i+1, strings.TrimLeft(l, style.Line+"!"))
		default:
			comments.end()
			// A comment of several paragraphs belongs as a whole to the line below it.
			for ; blockStart < len(comments.sentences); blockStart++ {
				comments.sentences[blockStart].blockEnd = i
			}
		}
	}
	comments.end()
	return comments.sentences
}

// withoutTags blanks lines such as "@param x" and ":returns:".
func withoutTags(text string) string {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "@") || strings.HasPrefix(text, ":") {
		return ""
	}
	return text
}
