// Package shipped finds the files that are named like tests, examples or documents, and that production uses.
package shipped

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

// Among returns the suspects that production code imports, embeds or compiles, itself or through other such files.
// On an error it returns them all.
func Among(ctx context.Context, tree *source.Tree, suspects []string, ignores func(string) bool) []string {
	suspects = slices.DeleteFunc(slices.Clone(suspects), neverShips)
	if len(suspects) == 0 {
		return nil
	}
	clues := cluesTo(suspects)
	users, err := possibleUsers(ctx, tree, suspects, clues)
	if err != nil {
		return suspects
	}
	s := search{tree: tree, aside: setAside(tree, suspects), reached: map[string]bool{}}
	for _, user := range users {
		if !ignores(user) && !servesTests(tree, user) {
			s.follow(user, clues)
		}
	}
	return slices.DeleteFunc(suspects, func(file string) bool { return !s.reached[file] })
}

// neverShips knows Go's tests, and the notices at the top, which stay notices where a program prints them.
func neverShips(file string) bool {
	return !strings.Contains(file, "/") && isNotice(file) || strings.HasSuffix(file, "_test.go")
}

func isNotice(file string) bool {
	return source.RoleOf(language.Stem(path.Base(file))) == source.RoleDocs
}

func folderShips(folder string) bool { return source.RoleOf(folder + "/a.txt").Ships() }

// cluesTo lists words of which a line must have one to lead to a suspect: of its name, or of a folder that hides it.
func cluesTo(suspects []string) []string {
	clues := map[string]bool{"embed": true, "include_dir": true}
	for _, file := range suspects {
		name := language.Stem(path.Base(file))
		for dir := path.Dir(file); dir != "." && !folderShips(dir); dir = path.Dir(dir) {
			name = path.Base(dir)
		}
		for _, part := range []string{name, language.Stem(path.Base(file))} {
			words := strings.FieldsFunc(part, func(r rune) bool { return r < 0x80 && !syntax.IsWordByte(byte(r)) })
			if len(words) > 0 {
				clues[slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) })] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(clues))
}

// otherLanguages are not parsed, and are those of products more often than of the scripts around one.
var otherLanguages = words.Of(".rb .php .cs .fs .kt .scala .clj .ex .erl .swift .dart .lua .zig .hs .ml")

// possibleUsers lists the production files that have a clue, and those that no index covers.
func possibleUsers(ctx context.Context, tree *source.Tree, suspects, clues []string) ([]string, error) {
	holders, err := tree.Mentions(ctx, source.Query{Names: clues})
	users, unparsed := slices.Concat(slices.Collect(maps.Values(holders))...), map[string]bool{}
	for _, file := range suspects {
		name := "a" + path.Ext(file)
		unparsed[path.Ext(file)] = name != "a" && language.Of(name) == "" && source.RoleOf(name) == source.RoleSource
	}
	hasData := slices.ContainsFunc(suspects, func(file string) bool { return language.Of(file) == "" })
	for _, file := range tree.Paths() {
		mayUse := unparsed[path.Ext(file)] || hasData && otherLanguages.Holds(path.Ext(file)) || packagerOf(file) != nil
		if mayUse && tree.Role(file).Ships() {
			users = append(users, file)
		}
	}
	slices.Sort(users)
	return slices.Compact(users), err
}

var helperWords = words.Of("test tests testing testutil* testhelper* mock* fake* bench*")

// servesTests reports whether a file helps tests or developers without lying among the tests.
func servesTests(tree *source.Tree, file string) bool {
	text, _ := tree.Read(file) // unread, it refers to nothing
	return helperWords.In(path.Dir(file)) || source.IsTestSupport(file) || tree.IsTestModule(file) ||
		language.Of(file) == language.Go && strings.Contains(text, "\t\"testing\"\n")
}

// setAside lists the files that do not ship by their role, under each path by which code may name them.
func setAside(tree *source.Tree, suspects []string) map[string][]string {
	aside := map[string][]string{}
	for _, file := range slices.Concat(tree.Paths(), suspects) {
		if tree.Role(file).Ships() && !slices.Contains(suspects, file) || neverShips(file) {
			continue
		}
		stem := strings.TrimSuffix(file, path.Ext(file))
		aside[file], aside[module+stem] = []string{file}, append(aside[module+stem], file)
		if language.Of(file) == language.Go || slices.Contains([]string{"index", "__init__", "mod"}, path.Base(stem)) {
			aside[module+path.Dir(file)] = append(aside[module+path.Dir(file)], file)
		}
		// A loader finds a text that lies among the code from a root of its own, such as a folder of templates.
		if tree.Role(file) == source.RoleDocs && folderShips(path.Dir(file)) && !isNotice(file) {
			for end, more := file, true; more; _, end, more = strings.Cut(end, "/") {
				aside[ending+end] = append(aside[ending+end], file)
			}
		}
	}
	return aside
}

type search struct {
	tree    *source.Tree
	aside   map[string][]string
	reached map[string]bool
}

// follow marks what a file refers to on the lines that have a clue, or on any line if there are none.
func (s *search) follow(user string, clues []string) {
	text, _ := s.tree.Read(user) // unread, it refers to nothing
	for _, reference := range s.references(user, text, clues) {
		files := s.aside[reference]
		if glob, isGlob := strings.CutPrefix(reference, everything); isGlob && doublestar.ValidatePattern(glob) {
			for key := range s.aside {
				if doublestar.MatchUnvalidated(glob, key) || doublestar.MatchUnvalidated(glob+"/**", key) {
					files = append(files, key)
				}
			}
		}
		for _, file := range files {
			isForeign := strings.HasPrefix(reference, module) &&
				language.Of(file).Family() != language.Of(user).Family()
			if !s.reached[file] && !isForeign {
				s.reached[file] = true
				if language.Of(file) != "" || path.Ext(file) == path.Ext(user) {
					s.follow(file, nil)
				}
			}
		}
	}
}
