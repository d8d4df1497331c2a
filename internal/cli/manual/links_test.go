package manual

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var project = os.DirFS("../../..")

// filesEndingIn returns the project's files by path, without fixtures or the plans that it keeps.
func filesEndingIn(t *testing.T, suffix string) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case slices.Contains([]string{".git", "dist", "testdata", "testing-plans", "templates"}, entry.Name()):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case strings.HasSuffix(name, suffix):
			content, err := fs.ReadFile(project, name)
			files[name] = string(content)
			return err
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

var (
	code        = regexp.MustCompile("(?ms)^ *```.*?^ *```+$|`[^`\n]*`")
	localLink   = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

func anchors(page string) (found []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		found = append(found, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return found
}

func TestLinksResolve(t *testing.T) {
	pages := filesEndingIn(t, ".md")
	for name, page := range pages {
		for _, link := range localLink.FindAllStringSubmatch(code.ReplaceAllString(page, ""), -1) {
			target := name
			if link[1] != "" {
				target = path.Join(path.Dir(name), link[1])
			}
			if _, err := fs.Stat(project, target); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, target)
			} else if link[2] != "" && !slices.Contains(anchors(pages[target]), link[2]) {
				t.Errorf("%s links to #%s, which %s lacks", name, link[2], target)
			}
		}
	}
}

func joined(files map[string]string, keep func(name string) bool) string {
	var all strings.Builder
	for name, content := range files {
		if keep(name) {
			all.WriteString(content)
		}
	}
	return all.String()
}

func TestTheDocsAndTheCodeNameTheSameThings(t *testing.T) {
	everything := func(string) bool { return true }
	sources := filesEndingIn(t, ".go")
	docs := joined(filesEndingIn(t, ".md"), everything)
	// The sample workflows have variables of their own.
	allCode := joined(sources, everything) + joined(filesEndingIn(t, ".yml"), everything)

	variableOrTest := regexp.MustCompile(`\b(?:TESTPLAN_[A-Z_]+[A-Z]\b|(?:Test|Benchmark|Fuzz)[A-Z]\w+)`)
	for _, name := range variableOrTest.FindAllString(docs, -1) {
		if !strings.Contains(allCode, name) {
			t.Errorf("the docs name %s, which the code does not", name)
		}
	}
	product := joined(sources, func(name string) bool { return !strings.HasSuffix(name, "_test.go") })
	for _, match := range regexp.MustCompile(`"(TESTPLAN_[A-Z_]+[A-Z])"`).FindAllStringSubmatch(product, -1) {
		if !strings.Contains(docs, match[1]) {
			t.Errorf("no doc names %s", match[1])
		}
	}
}
