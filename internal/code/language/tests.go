package language

import (
	"path"
	"strings"
)

// Tests is how a language's usual frameworks name, declare, skip and check tests.
type Tests struct {
	// Files mark the name of a test file wherever it lies, and the first is the most usual.
	Files []Affix
	// NotFiles matches the paths that have such a name by chance.
	NotFiles Pattern
	// OtherFiles matches the paths that are tests by a framework's layout.
	OtherFiles Pattern
	// Inline is set where tests may lie in the file that they test.
	Inline bool
	// BesideCode is set where a package's tests always lie in its own folder.
	BesideCode bool
	// Programs is set where a test file may be a program, whose main function is the test.
	Programs bool

	// A function is a test case if Attribute matches one of its attributes, Opener its first word, or
	// Name its name, unless NotCase matches its name or an attribute.
	Attribute, Opener, Name, NotCase Pattern
	// NameNeedsSignature is set where a function that is a test by its name takes no arguments of its own.
	NameNeedsSignature bool
	// The test framework calls a function, be it a case or a benchmark, if Called matches its name and
	// CalledWith the type of its one argument.
	Called, CalledWith Pattern
	// Declaration matches the start of a test case in text that has not been parsed. Its one group is the name.
	Declaration Pattern
	// SetUp matches the name or an attribute of a method that is run, unasked, before the tests of its class.
	// PackageSetUp matches the name of a function that is run before all the tests of its package.
	SetUp, PackageSetUp Pattern

	// Skip matches an attribute, a statement or the start of a declaration that turns a test off.
	Skip Pattern
	// SkipGroup matches a call that turns off the tests within it, and SkipFile a statement that turns off a file's.
	SkipGroup, SkipFile Pattern
	// FileMark names the variable whose marks apply to all the tests of its file.
	FileMark string
	// Only matches a call that turns off the tests of its file that are not within it.
	Only Pattern
	// NeedsAttribute matches the import of a framework that runs no test without its Attribute.
	NeedsAttribute Pattern
	// MaySkip matches what turns tests off only on some condition.
	MaySkip Pattern
	// BuildCondition matches, in text that has not been parsed, what keeps a file out of some builds.
	// NeverBuilt matches what keeps it out of all.
	BuildCondition, NeverBuilt Pattern
	// Assertion matches an assertion, and Failure other code that fails a test on a wrong result.
	Assertion, Failure Pattern
	// Handle matches the type of a test's argument through which any function that is given it can fail the test.
	Handle Pattern
}

// Affix is what a file's name, without its extension, starts and ends with.
type Affix struct{ Prefix, Suffix string }

func suffixes(all ...string) []Affix {
	affixes := make([]Affix, len(all))
	for i, suffix := range all {
		affixes[i].Suffix = suffix
	}
	return affixes
}

// AffixOf returns the first of the affixes that a file's name has.
func AffixOf(file string, affixes []Affix) (Affix, bool) {
	name := Stem(file)
	for _, affix := range affixes {
		if strings.HasPrefix(name, affix.Prefix) && strings.HasSuffix(name, affix.Suffix) {
			return affix, true
		}
	}
	return Affix{}, false
}

// Add puts the affix on a name.
func (a Affix) Add(name string) string { return a.Prefix + name + a.Suffix }

// Strip takes the affix off a name.
func (a Affix) Strip(name string) string {
	return strings.TrimSuffix(strings.TrimPrefix(name, a.Prefix), a.Suffix)
}

// Stem is a file's name without its folder and extension.
func Stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// IsTestFile reports whether a file is named as its language names tests. source.RoleOf knows test folders too.
func IsTestFile(file string) bool {
	tests := &Of(file).Facts().Tests
	_, named := AffixOf(file, tests.Files)
	return named && !tests.NotFiles.Matches(file) || tests.OtherFiles.Matches(file)
}

// FirstTest returns the name of the first test in a file's code, and its offset, with no parser.
// The name is empty where there is none.
func FirstTest(file, code string) (name string, offset int) {
	return Of(file).Facts().Tests.Declaration.firstGroup(code)
}

// namedAssertion matches a call that is named like an assertion, which means the same in every language.
const namedAssertion = `(\b|_)(?i:assert|expect|require|verify)([A-Z_]\w*)? (! )?\(`

// These are the usual names where a language has no one convention.
var (
	testFiles      = suffixes("_test", ".test", ".spec", "-test", "_tests", "_unittest", "_fuzzer")
	benchmarkFiles = suffixes("_bench", "_benchmark", ".bench")
)
