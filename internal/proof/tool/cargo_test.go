package tool

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/proof"
)

func TestRustNamesPickTheirOwnTests(t *testing.T) {
	listed := strings.Fields("same one::same two::same tests::log tests::rows::case_1 log::a log::t::a log::t::u::b")
	for test, want := range map[proof.Test]string{
		{Path: "src/lib.rs", Name: "same"}:                 "same",
		{Path: "src/lib.rs", Name: "same", Owner: "two"}:   "two::same",
		{Path: "src/lib.rs", Name: "same", Owner: "gone"}:  "",
		{Path: "src/lib.rs", Name: "log", Owner: "tests"}:  "tests::log",
		{Path: "src/lib.rs", Name: "rows", Owner: "tests"}: "tests::rows::case_1",
		{Path: "src/log.rs", Name: "a"}:                    "log::a",
		{Path: "src/log.rs", Name: "b"}:                    "log::t::u::b",
		{Path: "src/log.rs"}:                               "log::a log::t::a log::t::u::b",
		{Path: "src/lib.rs"}:                               strings.Join(listed, " "),
	} {
		var got []string
		for _, pattern := range rustNames(test, test.Path, "src/lib.rs") {
			isOther := func(name string) bool { return !regexp.MustCompile(pattern + "$").MatchString(name) }
			if got = slices.DeleteFunc(slices.Clone(listed), isOther); len(got) > 0 {
				break
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", test, got, want)
		}
	}
}

func TestWholeCrateRootLeavesOutTheTestsOfItsOtherFiles(t *testing.T) {
	const root = "mod disk;\npub mod log;\n#[cfg(test)]\nmod tests {}\n"
	j := job{Test: proof.Test{Path: "src/lib.rs"}, overlay: map[string]string{"src/lib.rs": root}}
	if got := withoutOtherFiles(j, "."); !strings.Contains(got, "(disk|log)::") {
		t.Errorf("got %q", got)
	}
	if j.Name = "a"; withoutOtherFiles(j, ".") != "" {
		t.Error("a named test is filtered")
	}
}
