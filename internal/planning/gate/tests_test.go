package gate

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/plan"
)

func goTests(code string) string { return "package wal\n\nimport \"testing\"\n\n" + code + "\n" }

const oldTest = "func TestOld(t *testing.T) { t.Error(1) }\n"

// changedFiles commits before and then after, and returns the test files of that change.
func changedFiles(t *testing.T, before, after gittest.Files) []TestFile {
	t.Helper()
	repo := gittest.New(t)
	commits := git.Range{Base: repo.Commit("Base", before), Head: repo.Commit("Change", after)}
	opened, err := change.Open(t.Context(), repo.Open(), commits, change.Options{VerdictOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	files, err := ChangedTestFiles(t.Context(), opened)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func target(id, file string) plan.Scenario { return plan.Scenario{ID: id, TargetFiles: []string{file}} }

func covered(id, by string) plan.Scenario {
	return plan.Scenario{ID: id, TargetFiles: []string{"absent_test.go"}, CoveredBy: by}
}

func TestRequiredTests(t *testing.T) {
	changed := changedFiles(t,
		gittest.Files{"store.go": "package wal\n", "old_test.go": goTests(""), "new_test.go": goTests(oldTest)},
		gittest.Files{
			"store.go":     "package wal\n\nvar size int\n",
			"new_test.go":  goTests(oldTest + "func TestCrash(t *testing.T) { t.Error(1) }"),
			"todo_test.go": goTests("func TestLater(t *testing.T) {\n// TODO(oracle)\n}"),
		})
	p := &plan.Plan{
		StartHere: plan.StartHere{Warnings: []plan.Warning{
			{Scenarios: []string{"S5", "S6"}}, {Scenarios: []string{"S7", "S8/api"}},
		}},
		Scenarios: []plan.Scenario{
			target("S1", "./new_test.go"), target("S2", "todo_test.go"), target("S3", "old_test.go"),
			target("S4", "later_test.go"), target("S5", "store.go"),
			covered("S6", "`TestCrash` in new_test.go"), covered("S7", "`TestOld`"),
			{ID: "S8", Arms: []plan.Scenario{target("S8/api", "new_test.go"), {ID: "S8/admin"}}},
		},
	}
	want := []Test{
		{"S1", "new_test.go", Written}, {"S2", "todo_test.go", Unfinished}, {"S3", "old_test.go", Absent},
		{"S5", "store.go", Absent}, {"S6", "new_test.go", Written}, {"S7", "absent_test.go", Absent},
		{"S8/api", "new_test.go", Written}, {"S8/admin", "", Absent},
	}
	if diff := cmp.Diff(want, RequiredTests(p, changed)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestCoveredByTakesAPathOrAName(t *testing.T) {
	changed := changedFiles(t,
		gittest.Files{
			"wal/log.go":       "package wal\n",
			"wal/old_test.go":  goTests("func TestUntouched(t *testing.T) { t.Error(1) }"),
			"wal/log_test.go":  goTests(oldTest + "func TestEdited(t *testing.T) { t.Error(1) }"),
			"test/wal_test.rb": "def test_old_sync\nend\n",
		},
		gittest.Files{
			"wal/log.go":            "package wal\n\nfunc TestInProduct() {}\n",
			"wal/log_test.go":       goTests(oldTest + "func TestEdited(t *testing.T) { t.Error(2) }"),
			"wal/slow_disk_test.go": goTests("func TestAppendOnSlowDisk(t *testing.T) { t.Error(1) }"),
			"wal/prose_test.go": goTests("// TestInComment is to come.\n/*\nfunc TestInBlock(t *testing.T) { t.Error(1) }\n*/\n" +
				"var name = \"TestInString\""),
			"tests/test_wal.py": "class TestWal:\n    def test_sync(self):\n        assert sync()\n",
			"test/wal.test.js":  "it('keeps an acked write', () => { expect(read()).toBe(1) })\n",
			"src/wal.rs":        "pub fn sync() {}\n#[cfg(test)]\nmod tests {\n#[test]\nfn torn_tail() { assert!(ok()); }\n}\n",
			"test/wal_test.rb":  "def test_old_sync\nend\ndef test_torn_write\n  assert ok\nend\n",
		})
	for coveredBy, want := range map[string]TestState{
		"`wal/slow_disk_test.go`":                          Written,
		"`slow_disk_test.go`":                              Written,
		"`TestAppendOnSlowDisk`":                           Written,
		"`TestAppendOnSlowDisk/full`":                      Written,
		"`TestAppendOnSlowDisk` (`wal/slow_disk_test.go`)": Written,
		"`TestEdited`":                                     Written,
		"`tests/test_wal.py::TestWal::test_sync`":          Written,
		"`TestWal`":                                        Written,
		"`keeps an acked write`":                           Written,
		"`torn_tail`":                                      Written,
		"`test_torn_write`":                                Written,

		"`TestAppendOnSlowDisk` in `wal/log_test.go`": Absent,
		"`disk_test.go`":    Absent,
		"`wal/old_test.go`": Absent,
		"`wal/log.go`":      Absent,
		"`TestAppend`":      Absent,
		"`TestOld`":         Absent,
		"`TestUntouched`":   Absent,
		"`TestInProduct`":   Absent,
		"`TestInComment`":   Absent,
		"`TestInBlock`":     Absent,
		"`TestInString`":    Absent,
		"`test_old_sync`":   Absent,
		"none yet":          Absent,
	} {
		p := &plan.Plan{Scenarios: []plan.Scenario{covered("S1", coveredBy)}}
		if got := RequiredTests(p, changed)[0].State; got != want {
			t.Errorf("Covered by %s: the test is %s, want %s", coveredBy, got, want)
		}
	}
}

func TestOneArmsTestDoesNotCoverAnother(t *testing.T) {
	written := []source.Test{{Checks: true}}
	api := TestFile{Path: "api_test.go", State: Written, cases: written}
	both := TestFile{Path: "both_test.go", State: Written, cases: written}
	admin := TestFile{Path: "admin_test.go", State: Unfinished}
	p := &plan.Plan{Scenarios: []plan.Scenario{{
		ID: "S1", CoveredBy: "`api_test.go`, `admin_test.go`, `both_test.go`",
		Arms: []plan.Scenario{target("S1/api", api.Path), target("S1/admin", admin.Path)},
	}}}
	for name, test := range map[string]struct {
		files []TestFile
		want  []Test
	}{
		"a skeleton":        {[]TestFile{api, admin}, []Test{{"S1/admin", admin.Path, Unfinished}}},
		"no file":           {[]TestFile{api}, []Test{{"S1/admin", admin.Path, Absent}}},
		"one test for both": {[]TestFile{both}, []Test{}},
	} {
		if diff := cmp.Diff(test.want, missingTests(RequiredTests(p, test.files), nil)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestATestIsWrittenOnlyIfItRunsAndChecks(t *testing.T) {
	cases := map[string]struct {
		text string
		want TestState
	}{
		"newline_test.go": {"\n", Absent},
		"package_test.go": {"package wal\n", Absent},
		"helper_test.go":  {goTests("func helper(t *testing.T) { t.Error(1) }"), Absent},
		"old_test.go":     {goTests(oldTest + "// More to come.\n"), Absent},
		"empty_test.go":   {goTests("func TestA(t *testing.T) {}"), Unchecked},
		"logs_test.go":    {goTests("func TestA(t *testing.T) { t.Log(sync()) }"), Unchecked},
		"skip_test.go":    {goTests("func TestA(t *testing.T) {\nt.Skip(\"later\")\nt.Error(1)\n}"), Skipped},
		"short_test.go":   {goTests("func TestA(t *testing.T) {\nif testing.Short() { t.Skip() }\nt.Error(1)\n}"), Written},
		"test/blank.rb":   {"\n# assert later\n", Absent},
		"test/empty.rb":   {"def test_a\nend\n", Unchecked},
		"test/skip.rb":    {"def test_a\n  skip\n  assert ok\nend\n", Skipped},
		"test/whole.rb":   {"def test_a\n  assert ok\nend\n", Written},
	}
	after := gittest.Files{}
	for path, c := range cases {
		after[path] = c.text
	}
	changed := changedFiles(t, gittest.Files{"old_test.go": goTests(oldTest)}, after)
	for path, c := range cases {
		for _, scenario := range []plan.Scenario{target("S1", path), covered("S1", "`"+path+"`")} {
			if got := TestsOf(scenario, changed)[0].State; got != c.want {
				t.Errorf("%s, covered by %q: the test is %s, want %s", path, scenario.CoveredBy, got, c.want)
			}
		}
	}
}

func TestOnOneCommitAnyTestCounts(t *testing.T) {
	repo := gittest.New(t)
	commit := repo.Commit("Base", gittest.Files{
		"wal/log_test.go":  goTests(oldTest + "func TestLater(t *testing.T) { t.Skip() }"),
		"wal/disk_test.go": goTests("func TestDisk(t *testing.T) { t.Error(1) }"),
		"wal/name_test.go": goTests("func TestByName(t *testing.T) { t.Error(1) }"),
	})
	tree, err := source.Open(t.Context(), repo.Open(), commit)
	if err != nil {
		t.Fatal(err)
	}
	defer tree.Close()
	scaffolded := target("S5", "wal/log_test.go")
	scaffolded.Skeletons = []plan.Skeleton{{Code: goTests("func TestLater(t *testing.T) {}")}}
	p := &plan.Plan{Scenarios: []plan.Scenario{
		target("S1", "wal/log_test.go"), covered("S2", "`disk_test.go`"), covered("S3", "`TestByName`"),
		covered("S4", "`TestGone`"), scaffolded,
	}}
	files, err := TestFilesAt(t.Context(), tree, p)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []TestState{Written, Written, Written, Absent, Skipped} {
		if got := TestsOf(p.Scenarios[i], files)[0]; got.State != want {
			t.Errorf("%+v, want %s", got, want)
		}
	}
}
