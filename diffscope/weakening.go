package diffscope

import (
	"regexp"

	"github.com/testplan/testplan/internal/code/language"
)

// These spellings serve the languages that are not in the table.
var (
	anyAssertion = regexp.MustCompile(`(?i)\b(assert\w*|expect\w*|should[._]\w+)\s?[!(.{ ]`)
	anyTestCase  = regexp.MustCompile(`@Test\b|\bdef test|\b(it|test) ?[({"]`)
	anySkip      = regexp.MustCompile(`@(Ignore|Disabled)\b|\bx(it|describe)\b`)
)

// testCounts says how much a stretch of test code tests.
type testCounts struct{ cases, assertions, skips int }

func countTests(file, code string) testCounts {
	if language.Of(file) == "" {
		count := func(pattern *regexp.Regexp) int { return len(pattern.FindAllStringIndex(code, -1)) }
		return testCounts{cases: count(anyTestCase), assertions: count(anyAssertion), skips: count(anySkip)}
	}
	tests := &language.Of(file).Facts().Tests
	skips := tests.Skip.Count(code) + tests.SkipGroup.Count(code) + tests.MaySkip.Count(code) + tests.Only.Count(code)
	return testCounts{
		cases:      tests.Declaration.Count(code),
		assertions: tests.Assertion.Count(code),
		skips:      skips,
	}
}

// weakensTests reports whether a file's test code has lost tests or assertions, or skips more than it did.
func weakensTests(file, before, after string) bool {
	old, now := countTests(file, before), countTests(file, after)
	return now.assertions < old.assertions || now.cases < old.cases || now.skips > old.skips && now.cases == old.cases
}
