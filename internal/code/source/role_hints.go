package source

import (
	"path"
	"regexp"

	"github.com/testplan/testplan/internal/code/words"
)

// These hints are good enough to describe a project. They are no part of RoleOf, since a skip must not rest on them.
var (
	testSupport   = regexp.MustCompile(`(^|/)(testing(_\w+)?\.go$|(fake|mock)\w*/)`)
	generatedMark = regexp.MustCompile(`(?i)code generated .* do not edit|@generated|auto-?generated (by|file)`)
	scriptedTests = words.Of(".tcl .feature .bats .t .rb .clj .lua .exs .kt .scala .groovy .php .cs")
)

// IsTestSupport reports whether a file is named like a test helper or a double. Such files lie among
// production code, since the tests of other packages import them.
func IsTestSupport(file string) bool { return testSupport.MatchString(file) }

// SaysGenerated reports whether a file's first lines say that a tool wrote it.
func SaysGenerated(text string) bool { return generatedMark.MatchString(text[:min(len(text), 1024)]) }

// IsScriptedTest reports whether a file is a test in a language that is not in the table.
func IsScriptedTest(file string) bool {
	return !isCode(file) && scriptedTests.Holds(path.Ext(file)) && RoleOf(file) == RoleTest
}
