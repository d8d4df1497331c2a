package skeleton

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/words"
)

// nameWords splits a name into words that make an identifier in any language.
func nameWords(name string) []string {
	parts := words.Split(strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return ' '
		}
		return r
	}, name))
	// A single word may be a keyword.
	if len(parts) < 2 || unicode.IsDigit(rune(parts[0][0])) {
		parts = append([]string{"scenario"}, parts...)
	}
	return parts
}

func snake(name string) string { return strings.Join(nameWords(name), "_") }

func camel(name string) string {
	var joined strings.Builder
	for _, word := range nameWords(name) {
		joined.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return joined.String()
}

// fillName puts a name into a form from the language table.
func fillName(form, name string) string {
	return strings.NewReplacer("{snake}", snake(name), "{Camel}", camel(name)).Replace(form)
}

// folderAffixes mark a test only within a test folder.
var folderAffixes = []language.Affix{{Prefix: "test_"}, {Prefix: "test-"}}

// affixOf returns what marks the name of a test file.
func affixOf(test string) (language.Affix, bool) {
	return language.AffixOf(test, slices.Concat(language.Of(test).Facts().Tests.Files, folderAffixes))
}

// beside returns a path in the folder of an existing test, named in its manner.
func beside(test, name string) string {
	affix, _ := affixOf(test)
	return path.Join(path.Dir(test), affix.Add(snake(name))+path.Ext(test))
}
