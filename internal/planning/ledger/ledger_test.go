package ledger_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/planning/ledger"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/plan"
)

const (
	durable = "An acknowledged entry is durable."
	wal     = "package wal\n\nfunc Append() error { return sync() }\n\nfunc Trim() int { return 1 }\n"
	checks  = "\tif Append() != nil {\n\t\tt.Fatal(1)\n\t}\n\tif Trim() != 1 {\n\t\tt.Fatal(2)\n\t}\n"
)

func goTest(name, body string) string {
	return fmt.Sprintf("package wal\n\nimport \"testing\"\n\nfunc %s(t *testing.T) {\n%s}\n", name, body)
}

// scenario has its target at wal/<name>_test.go.
func scenario(id, name string) plan.Scenario {
	return plan.Scenario{
		ID: id, Name: name, Falsifies: []string{"C1"}, Language: "go",
		TargetFiles: []string{"wal/" + name + "_test.go"},
		Skeletons:   []plan.Skeleton{{Code: goTest("Test_"+name, "")}},
	}
}

func planOf(claim, about string, scenarios ...plan.Scenario) string {
	return string(plan.Render(&plan.Plan{
		Slug: "wal", Mode: plan.ChangeScoped, Scope: "It changes " + about + ".",
		Claims: []plan.Claim{{ID: "C1", Text: claim, Categories: []string{"durability"}}}, Scenarios: scenarios,
	}))
}

func open(t testing.TB, repo *gittest.Repo, base, head string) *change.Change {
	t.Helper()
	opener := change.Open
	if base == "" {
		opener = change.OpenTrees
	}
	c, err := opener(t.Context(), repo.Open(), git.Range{Base: base, Head: head}, change.Options{VerdictOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func TestEachTestHasItsState(t *testing.T) {
	declined, covered := scenario("S4", "declined"), scenario("S8", "covered")
	declined.Declined, covered.CoveredBy = "It needs three hosts.", "`TestOwn`"
	outside := scenario("S9", "outside")
	outside.TargetFiles = []string{"../outside_test.go"}
	repo := gittest.New(t)
	repo.Commit("Plan", gittest.Files{
		"wal/wal.go": wal, plan.Dir + "/README.md": "Plans live here.\n",
		plan.Dir + "/wal-1.md": planOf(durable, "`wal/wal.go`", scenario("S1", "kept"), scenario("S2", "never"),
			scenario("S3", "deleted"), declined, scenario("S5", "skipped"), scenario("S6", "moved"),
			scenario("S7", "stub"), covered, outside),
		"wal/own_test.go": goTest("TestOwn", checks), "wal/stub_test.go": goTest("Test_stub", ""),
	})
	written := gittest.Files{}
	for _, name := range []string{"kept", "deleted", "skipped", "moved"} {
		written["wal/"+name+"_test.go"] = goTest("Test_"+name, checks)
	}
	repo.Commit("Write the tests", written)
	repo.Git("rm", "wal/deleted_test.go", "wal/own_test.go")
	repo.Git("mv", "wal/moved_test.go", "wal/elsewhere_test.go")
	head := repo.Commit("Tidy", gittest.Files{"wal/skipped_test.go": goTest("Test_skipped", "\tt.Skip()\n"+checks)})

	sum, err := ledger.Read(t.Context(), open(t, repo, "", head).Pair)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range sum.Scenarios {
		got = append(got, strings.TrimSpace(fmt.Sprintln(s.Name, s.State, s.Test.Path, s.Note)))
	}
	want := []string{
		"kept written wal/kept_test.go",
		"never missing wal/never_test.go",
		"deleted removed wal/deleted_test.go",
		"declined declined wal/declined_test.go It needs three hosts.",
		"skipped removed wal/skipped_test.go it is skipped",
		"moved written wal/elsewhere_test.go",
		"stub missing wal/stub_test.go it checks nothing",
		"covered removed",
		"outside missing ../outside_test.go",
	}
	if diff := cmp.Diff(want, got); diff != "" || len(sum.Unreadable) > 0 {
		t.Errorf("unreadable: %v; scenarios (-want +got):\n%s", sum.Unreadable, diff)
	}
}

func TestLastResultIsThatOfTheTestShown(t *testing.T) {
	s := scenario("S1", "kept")
	s.Results = []plan.Result{
		{Test: plan.Test{Path: "wal/kept_test.go", Name: "Test_kept"}, Outcome: "reproduced", Head: "1111111", Base: "2222222"},
		{Test: plan.Test{Path: "wal/other_test.go", Name: "TestOther"}, Outcome: "passes", Head: "1111111", Base: "2222222"},
	}
	repo := gittest.New(t)
	head := repo.Commit("Plan", gittest.Files{
		plan.Dir + "/wal-1.md": planOf(durable, "`wal/wal.go`", s), "wal/kept_test.go": goTest("Test_kept", checks),
	})
	sum, err := ledger.Read(t.Context(), open(t, repo, "", head).Pair)
	if err != nil {
		t.Fatal(err)
	}
	if got := sum.Scenarios[0].Result; got == nil || got.Outcome != "reproduced" {
		t.Errorf("got %+v", got)
	}
}

func TestFollowAgreesWithRead(t *testing.T) {
	const file, other = "wal/guard_test.go", "\nfunc TestOther(t *testing.T) { t.Fail() }\n"
	guard, rest := goTest("Test_guard", checks), "package wal\n"+other
	for name, test := range map[string]struct {
		files gittest.Files
		want  plan.Test
	}{
		"moved": {gittest.Files{"wal/x_test.go": guard}, plan.Test{Path: "wal/x_test.go", Name: "Test_guard"}},
		"moved from beside another": {
			gittest.Files{file: rest, "wal/x_test.go": guard}, plan.Test{Path: "wal/x_test.go", Name: "Test_guard"},
		},
		"renamed":                   {gittest.Files{file: goTest("TestMine", checks)}, plan.Test{Path: file, Name: "TestMine"}},
		"in a file that Go ignores": {files: gittest.Files{"wal/_x_test.go": guard}},
		"in a hidden folder":        {files: gittest.Files{"wal/.old/x_test.go": guard}},
		"among test data":           {files: gittest.Files{"wal/testdata/x_test.go": guard}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const planPath = plan.Dir + "/wal-1.md"
			covered := plan.Scenario{ID: "S2", Name: "covered", CoveredBy: "`Test_guard` (`" + file + "`)"}
			repo := gittest.New(t)
			repo.Commit("Start", gittest.Files{file: guard, planPath: planOf(durable, "x", scenario("S1", "guard"), covered)})
			repo.Git("rm", file)
			trees := open(t, repo, "", repo.Commit("Tidy", test.files)).Pair
			sum, err := ledger.Read(t.Context(), trees)
			if err != nil {
				t.Fatal(err)
			}
			for _, s := range sum.Scenarios {
				now, isWritten, err := ledger.Follow(
					t.Context(), trees, planPath, plan.Test{Path: file, Name: "Test_guard"}, s.ID == "S1")
				if err != nil || now != s.Test || isWritten != (s.State == ledger.Written) {
					t.Errorf("%s is %s as %v, and Follow gives %v, %t (%v)", s.ID, s.State, s.Test, now, isWritten, err)
				}
				if isWritten != (test.want != plan.Test{}) || isWritten && now != test.want {
					t.Errorf("%s is %s as %v, want %v", s.ID, s.State, now, test.want)
				}
			}
		})
	}
}

func TestOnlyATestsOwnCommentsLeaveItUnfinished(t *testing.T) {
	const region = "// TODO oracle: read it back\n"
	repo := gittest.New(t)
	head := repo.Commit("Plan", gittest.Files{
		plan.Dir + "/wal-1.md": planOf(durable, "x", scenario("S1", "fixture"), scenario("S2", "beside"), scenario("S3", "own")),
		"wal/fixture_test.go":  goTest("Test_fixture", "parse(`\n"+region+"`)\n"+checks),
		"wal/beside_test.go":   goTest("Test_beside", checks) + "func TestLater(t *testing.T) {\n" + region + "}\n",
		"wal/own_test.go":      goTest("Test_own", checks+region),
	})
	sum, err := ledger.Read(t.Context(), open(t, repo, "", head).Pair)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []ledger.State{ledger.Written, ledger.Written, ledger.Missing} {
		if s := sum.Scenarios[i]; s.State != want {
			t.Errorf("%s is %s, want %s", s.Name, s.State, want)
		}
	}
}

func TestPlansThatMakeOnePromiseShareAClaim(t *testing.T) {
	repo := gittest.New(t)
	head := repo.Commit("Plans", gittest.Files{
		plan.Dir + "/a-1.md": planOf(durable, "x", scenario("S1", "first")),
		plan.Dir + "/b-2.md": planOf("an *acknowledged* entry is durable", "x", scenario("S1", "second")),
		plan.Dir + "/c-3.md": planOf("Trimming keeps the tail.", "x", scenario("S1", "third")),
		"wal/first_test.go":  goTest("Test_first", checks),
	})
	sum, err := ledger.Read(t.Context(), open(t, repo, "", head).Pair)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, claim := range sum.Claims() {
		got = append(got, fmt.Sprintf("%s %d of %d", claim.Text, claim.Guards(), len(claim.Scenarios)))
	}
	if diff := cmp.Diff([]string{durable + " 1 of 2", "Trimming keeps the tail. 0 of 1"}, got); diff != "" {
		t.Errorf("claims (-want +got):\n%s", diff)
	}
}

func TestLostCover(t *testing.T) {
	const file, ignored = "wal/guard_test.go", "is moved to where Go does not run it"
	oneCheck := "\tif Append() != nil {\n\t\tt.Fatal(1)\n\t}\n"
	for name, test := range map[string]struct {
		remove []string
		write  gittest.Files
		harm   string
	}{
		"deleted":               {remove: []string{file}, harm: "is deleted"},
		"deleted with its plan": {remove: []string{file, plan.Dir}, harm: "is deleted"},
		"skipped":               {write: gittest.Files{file: goTest("Test_guard", "\tt.Skip()\n"+checks)}, harm: "is skipped"},
		"gutted":                {write: gittest.Files{file: goTest("Test_guard", "\t_ = Append()\n")}, harm: "checks nothing any more"},
		"half gutted":           {write: gittest.Files{file: goTest("Test_guard", oneCheck)}, harm: "loses 1 of its 2 checks"},
		"moved":                 {remove: []string{file}, write: gittest.Files{"wal/other_test.go": goTest("Test_guard", checks)}},
		"renamed":               {write: gittest.Files{file: goTest("TestBetterName", checks)}},
		"strengthened":          {write: gittest.Files{file: goTest("Test_guard", checks+oneCheck)}},
		"another test deleted":  {remove: []string{"wal/plain_test.go"}},
		"skipped on a condition": {
			write: gittest.Files{file: goTest("Test_guard", "\tif testing.Short() {\n\t\tt.Skip()\n\t}\n"+checks)},
			harm:  "is left out of some runs",
		},
		"put behind a build tag": {
			write: gittest.Files{file: "//go:build slow\n\n" + goTest("Test_guard", checks)}, harm: "is left out of some runs",
		},
		"wrapped in a dead branch": {
			write: gittest.Files{file: goTest("Test_guard", "if false {\n"+checks+"}\n")}, harm: "checks nothing any more",
		},
		"returning halfway": {
			write: gittest.Files{file: goTest("Test_guard", oneCheck+"return\n"+oneCheck)}, harm: "loses 1 of its 2 checks",
		},
		"returning on a condition": {
			write: gittest.Files{file: goTest("Test_guard", "if onCI {\nreturn\n}\n"+checks)}, harm: "is left out of some runs",
		},
		"commented out beside a new test": {
			write: gittest.Files{file: goTest("TestOpen", "t.Error(Open())\n") + "/*" + goTest("Test_guard", checks) + "*/"},
			harm:  "is deleted",
		},
		"half gutted beside a new test": {
			write: gittest.Files{file: goTest("Test_guard", oneCheck) + "func TestOpen(t *testing.T) { t.Error(Open()) }"},
			harm:  "loses 1 of its 2 checks",
		},
		"renamed to what is no test": {write: gittest.Files{file: goTest("xTest_guard", checks)}, harm: "is deleted"},
		"in a file that is no test": {
			remove: []string{file}, write: gittest.Files{file + ".off": goTest("Test_guard", checks)}, harm: "is deleted",
		},
		"in a file that Go ignores": {
			remove: []string{file}, write: gittest.Files{"wal/_x_test.go": goTest("Test_guard", checks)}, harm: ignored,
		},
		"among test data": {
			remove: []string{file}, write: gittest.Files{"wal/testdata/a/x_test.go": goTest("Test_guard", checks)}, harm: ignored,
		},
		"in a module of its own": {
			remove: []string{file}, write: gittest.Files{"_e2e/go.mod": "module e2e\n", "_e2e/x_test.go": goTest("Test_guard", checks)},
		},
		"in a file for one platform": {
			remove: []string{file}, write: gittest.Files{"wal/x_plan9_test.go": goTest("Test_guard", checks)},
			harm: "is left out of some runs",
		},
		"renamed and half gutted": {write: gittest.Files{file: goTest("TestBetterName", oneCheck)}, harm: "loses 1 of its 2 checks"},
		"checks moved to a helper": {write: gittest.Files{
			file: goTest("Test_guard", "\trun(t)\n") + "\nfunc run(t *testing.T) {\n" + checks + "}\n",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t)
			base := repo.Commit("Start", gittest.Files{
				"wal/wal.go": wal, file: goTest("Test_guard", checks), "wal/plain_test.go": goTest("TestPlain", oneCheck),
				plan.Dir + "/wal-1.md": planOf(durable, "`wal/wal.go`", scenario("S1", "guard")),
			})
			if test.remove != nil {
				repo.Git(append([]string{"rm", "-r"}, test.remove...)...)
			}
			got, err := ledger.LostCover(t.Context(), open(t, repo, base, repo.Commit("Change", test.write)))
			var want []ledger.Loss
			if test.harm != "" {
				want = []ledger.Loss{{
					Claim: durable, Plan: plan.Dir + "/wal-1.md", Scenario: "S1", Path: file, Test: "Test_guard", Harm: test.harm,
				}}
			}
			if diff := cmp.Diff(want, got); diff != "" || err != nil {
				t.Errorf("error %v; losses (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestLostCoverFollowsATestThatLeftItsSkeletonBehind(t *testing.T) {
	const file, neighbour = "wal/guard_test.go", "\nfunc TestOther(t *testing.T) { t.Fail() }\n"
	const oneCheck = "\tif Append() != nil {\n\t\tt.Fatal(1)\n\t}\n"
	for name, test := range map[string]struct{ path, base, head, want string }{
		"it has a neighbour": {file, goTest("Test_guard", checks) + neighbour, "package wal\n" + neighbour, "Test_guard is deleted"},
		"it was renamed":     {file, goTest("TestMine", checks), goTest("TestMine", oneCheck), "TestMine loses 1 of its 2 checks"},
		"it was moved":       {"wal/all_test.go", goTest("Test_guard", checks), goTest("Test_guard", "\tt.Skip()\n"), "Test_guard is skipped"},
	} {
		repo := gittest.New(t)
		base := repo.Commit("Start", gittest.Files{
			test.path: test.base, plan.Dir + "/wal-1.md": planOf(durable, "`wal/wal.go`", scenario("S1", "guard")),
		})
		got, err := ledger.LostCover(t.Context(), open(t, repo, base, repo.Commit("Change", gittest.Files{test.path: test.head})))
		if err != nil || len(got) != 1 || got[0].Test+" "+got[0].Harm != test.want || got[0].Path != test.path {
			t.Errorf("%s: got %+v (%v), want %q", name, got, err, test.want)
		}
	}
}

func TestLostCoverSeesAConditionAroundTheTest(t *testing.T) {
	const pyTest = "class TestLog:\n    def test_guard(self):\n        assert append()\n"
	guard := goTest("Test_guard", checks)
	for _, test := range []struct{ path, name, base, head string }{
		{"wal/guard_test.go", "Test_guard", "//go:build linux\n\n" + guard, "//go:build linux && slow\n\n" + guard},
		{"tests/test_log.py", "test_guard", pyTest, "@pytest.mark.skipif(CI)\n" + pyTest},
		{"tests/test_log.py", "test_guard", pyTest, "pytestmark = pytest.mark.skipif(CI)\n" + pyTest},
	} {
		if !syntax.TreeSitter && strings.HasSuffix(test.path, ".py") {
			continue
		}
		s := plan.Scenario{ID: "S1", Name: "guard", Falsifies: []string{"C1"}, CoveredBy: "`" + test.name + "`"}
		repo := gittest.New(t)
		base := repo.Commit("Start", gittest.Files{test.path: test.base, plan.Dir + "/wal-1.md": planOf(durable, "x", s)})
		head := repo.Commit("Change", gittest.Files{test.path: test.head})
		got, err := ledger.LostCover(t.Context(), open(t, repo, base, head))
		if err != nil || len(got) != 1 || got[0].Harm != "is left out of some runs" {
			t.Errorf("got %+v (%v) for:\n%s", got, err, test.head)
		}
	}
}

// changeAmongPlans changes Append, after one plan about it and then many about other code were merged.
func changeAmongPlans(t testing.TB, others int) (repo *gittest.Repo, base, head string) {
	repo = gittest.New(t)
	repo.Commit("Start", gittest.Files{
		"wal/wal.go":           wal,
		plan.Dir + "/old-1.md": planOf(durable, "`Append` in `wal/wal.go`", scenario("S1", "guard")),
	})
	later := gittest.Files{}
	for i := range others {
		later[fmt.Sprintf("%s/other-%d.md", plan.Dir, i+2)] = planOf(fmt.Sprint("Trimming is safe, ", i),
			"`Trim` in `wal/wal.go`, and `AppendAll`", scenario("S1", "trim"))
	}
	base = repo.Commit("More plans", later)
	return repo, base, repo.Commit("Change", gittest.Files{"wal/wal.go": strings.Replace(wal, "sync()", "nil", 1)})
}

func TestNearFindsThePlansAboutTheSameCodeHoweverOld(t *testing.T) {
	for _, others := range []int{3, 120} {
		repo, base, head := changeAmongPlans(t, others)
		near, err := ledger.Near(t.Context(), open(t, repo, base, head))
		if err != nil {
			t.Fatal(err)
		}
		if len(near.Plans) != 1 || near.Plans[0].Path != plan.Dir+"/old-1.md" {
			t.Errorf("among %d other plans: got %v, want old-1.md alone", others, near.Plans)
		}
	}
}

func BenchmarkNear(b *testing.B) {
	for _, plans := range []int{20, 2000} {
		b.Run(fmt.Sprint(plans), func(b *testing.B) {
			repo, base, head := changeAmongPlans(b, plans)
			for b.Loop() {
				if _, err := ledger.Near(b.Context(), open(b, repo, base, head)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
