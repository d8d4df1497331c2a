package diffscope

import "regexp"

var (
	testCheck = regexp.MustCompile(`(?i)\b(assert\w*|(require|should)\s?[._]\s?\w+|expect\w*|t\s?\.\s?(Fatal|Error)f?|(CHK|CHECK)_?\w*)\s?[!(.{ ]`)
	testCase  = regexp.MustCompile(`\bfunc (Test|Fuzz)|\bdef test|# ?\[ ?(\w+ ?:: ?)?test\b|@(Parameterized)?Test\b|\b(it|test) ?[({"]|\bTEST(_[FP])?\(`)
	testSkip  = regexp.MustCompile(`\.Skip(f|Now)?\(|# ?\[ ?ignore\b|@(Ignore|Disabled)\b|\b(mark|unittest|pytest)\.(skip|xfail)|` +
		`\b(it|test|describe)\.(skip|only)\b|\bx(it|describe)\(|\bDISABLED_|GTEST_SKIP`)
)

// weakens reports whether test code has lost tests or assertions, or skips more than it did.
func weakens(before, after string) bool {
	growth := func(pattern *regexp.Regexp) int {
		return len(pattern.FindAllStringIndex(after, -1)) - len(pattern.FindAllStringIndex(before, -1))
	}
	return growth(testCheck) < 0 || growth(testCase) < 0 || growth(testSkip) > 0 && growth(testCase) == 0
}
