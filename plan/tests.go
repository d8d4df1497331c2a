package plan

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/planid"
)

// Test names one test in the repository. A plan may give only its path, or only its name.
type Test struct {
	// Path is as the plan gives it, which should be from the repository's root.
	// Name is that of the function, or the title of the case.
	Path, Name string
}

// Tests returns the tests that run a scenario: all that Covered by names or, where it names none,
// each target file with the test that its skeleton declares. Those of its arms are left out.
func (s *Scenario) Tests() []Test {
	tests := readTests(s.CoveredBy)
	if len(tests) > 0 {
		return tests
	}
	for i, file := range s.TargetFiles {
		test := Test{Path: path.Clean(file)}
		if len(s.Skeletons) == len(s.TargetFiles) {
			test.Name, _ = language.FirstTest(file, s.Skeletons[i].Code)
		}
		tests = append(tests, test)
	}
	return tests
}

// text spells a test as the value of a Covered by field.
func (t Test) text() string {
	if t.Path != "" && t.Name != "" {
		return markdown.Code(t.Name) + " (" + markdown.Code(t.Path) + ")"
	}
	return markdown.Code(t.Path + t.Name)
}

var (
	// testFile captures a path and the name that may follow it, as in "test_wal.py::test_sync".
	testFile = regexp.MustCompile(`^([^:#]*[^:#.]\.[a-z][a-z0-9+]{0,4})(?:(?::L?|#L)\d[-–L\d]*|(?:::?|#) ?(.+))?$`)
	// bareWord is a title in quotation marks, or a word that could be a path or a name.
	bareWord = regexp.MustCompile(`"[^"]+"|“[^”]+”|[\pL\d_.][\pL\d_./:#+-]*[\pL\d_]`)
	// codeLike tells a name or a path from a word of a sentence.
	codeLike = regexp.MustCompile(`_|\p{Ll}[\p{Lu}\d]|\w\w\.\w`)
)

// readTests reads a Covered by field. Within a clause, names go with the path that follows them, as
// in "`TestA` and `TestB` in `a_test.go`", or with the one before them where a path comes first.
func readTests(text string) []Test {
	var tests []Test
	for _, clause := range clauses(text, endsSentence) {
		mentions := testMentions(clause)
		namesFirst := len(mentions) > 0 && mentions[0].Path == ""
		if namesFirst {
			slices.Reverse(mentions)
		}
		paired := withPathsBefore(mentions)
		if namesFirst {
			slices.Reverse(paired)
		}
		tests = append(tests, paired...)
	}
	return tests
}

// withPathsBefore gives each name that has no path the nearest one before it.
func withPathsBefore(mentions []Test) []Test {
	var tests []Test
	for _, mention := range mentions {
		last := len(tests) - 1
		switch {
		case mention.Path != "" || last < 0:
			tests = append(tests, mention)
		case tests[last].Name == "":
			tests[last].Name = mention.Name
		default:
			tests = append(tests, Test{Path: tests[last].Path, Name: mention.Name})
		}
	}
	return tests
}

// testMentions lists the paths and names in a clause. Outside code spans and quotation marks, only
// a word that looks like code and speaks of a test counts.
func testMentions(clause string) []Test {
	var mentions []Test
	for piece, isCode := range markdown.Spans(clause) {
		piece = markdown.Plain(piece)
		if isCode {
			mentions = append(mentions, testMention(piece))
			continue
		}
		for _, word := range bareWord.FindAllString(piece, -1) {
			title := strings.Trim(word, `"“”`)
			if title != word || codeLike.MatchString(word) && speaksOfTest.MatchString(word) {
				mentions = append(mentions, testMention(title))
			}
		}
	}
	return mentions
}

var speaksOfTest = regexp.MustCompile(`(?i)test|spec|^fuzz|^benchmark`)

func testMention(text string) Test {
	if match := testFile.FindStringSubmatch(text); match != nil {
		return Test{Path: path.Clean(match[1]), Name: match[2]}
	}
	return Test{Name: strings.TrimSuffix(text, "()")}
}

var fileName = regexp.MustCompile(`[^\s,;()\[\]"“”*]*[\pL\d_>]\.[A-Za-z][A-Za-z0-9+]{0,9}\b`)

// targetFiles returns the paths in a Target test file field, and none for "one per arm".
func targetFiles(text string) []string {
	var files []string
	for piece, isCode := range markdown.Spans(text) {
		if name := markdown.Plain(piece); isCode && (strings.ContainsAny(name, "./") || piece == text) {
			if id, _ := planid.Cut(name); !planid.IsArm(id) {
				files = append(files, name)
			}
		}
	}
	if files == nil {
		files = slices.DeleteFunc(fileName.FindAllString(markdown.Plain(text), -1), func(name string) bool {
			return name == "e.g" || name == "i.e" || strings.HasPrefix(name, "§")
		})
	}
	return slices.Compact(files)
}

func testFiles(text string) []string {
	return slices.DeleteFunc(targetFiles(text), func(name string) bool {
		return !strings.Contains(strings.ToLower(name), "test")
	})
}
