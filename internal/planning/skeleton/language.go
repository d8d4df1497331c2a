package skeleton

import (
	"path"
	"strings"
)

// language is how one language's tests are placed and framed.
type language struct {
	name, template string
	// place proposes the path of a test of the code in anchor.
	place func(p *Placer, anchor, name string) string
	// describe fills in what the frame of a test at that path needs. It may be nil.
	describe func(p *Placer, file string, f *frame)
}

func languageOf(file string) (language, bool) {
	switch path.Ext(file) {
	case ".go":
		return language{"Go", "go", placeGo, describeGo}, true
	case ".rs":
		return language{"Rust", "rust", placeRust, describeRust}, true
	case ".py":
		return language{"Python", "python", placePython, describePython}, true
	case ".java":
		return language{"Java", "java", placeJava, describeJava}, true
	case ".ts", ".tsx", ".mts", ".cts":
		return language{"TypeScript", "script", placeScript, describeScript}, true
	case ".js", ".jsx", ".mjs", ".cjs":
		return language{"JavaScript", "script", placeScript, describeScript}, true
	case ".c":
		return language{"C", "c", placeProgram, nil}, true
	case ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx":
		return language{"C++", "cpp", placeCPP, describeCPP}, true
	}
	return language{}, false
}

func isLanguage(file, name string) bool {
	language, _ := languageOf(file)
	return language.name == name
}

// affix is what marks a file's name as a test's.
type affix struct{ prefix, suffix string }

func affixOf(file string) (affix, bool) {
	name := stem(file)
	for _, a := range []affix{
		{"", "_test"}, {"", ".test"}, {"", ".spec"}, {"", "-test"}, {"", "_unittest"},
		{"test_", ""}, {"test-", ""}, {"", "Test"}, {"", "Tests"},
	} {
		if strings.HasPrefix(name, a.prefix) && strings.HasSuffix(name, a.suffix) {
			return a, true
		}
	}
	return affix{}, false
}

func (a affix) strip(name string) string {
	return strings.TrimSuffix(strings.TrimPrefix(name, a.prefix), a.suffix)
}

// beside returns a path in the folder of an existing test, named in its manner.
func beside(test, name string) string {
	a, _ := affixOf(test)
	return path.Join(path.Dir(test), a.prefix+name+a.suffix+path.Ext(test))
}
