package plan_test

import (
	_ "embed"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/plantest"
	"github.com/testplan/testplan/plan"
)

// format1 was written by the first release. Do not edit it.
//
//go:embed testdata/format1.md
var format1 string

// withField returns a scenario that has one field.
func withField(t *testing.T, field string) *plan.Scenario {
	t.Helper()
	return parse(t, "# Test Plan: x\n\n## 7. Scenarios\n\n### Scenario S1: x\n\n"+field+"\n").Scenario("S1")
}

func rendered(t *testing.T, p *plan.Plan) *plan.Plan {
	t.Helper()
	return parse(t, string(plan.Render(p)))
}

func TestAPlanOfTheFirstReleaseReadsAsTypedValuesAndIsUnedited(t *testing.T) {
	p := parse(t, format1)
	same(t, p.StartHere.Warnings, []plan.Warning{{
		ID: "W1", Text: "A power loss drops acknowledged records.", Scenarios: ids("S1"),
		At: []plan.Citation{{Path: "wal/log.go", Line: 12, AtBase: true}, {Path: "db/put.go", Line: 40}},
	}})
	same(t, p.StartHere.Warning, "A power loss drops acknowledged records. Follow `wal/log.go:12@base` → `db/put.go:40`.")
	same(t, p.Scenarios[0].Prediction, plan.Prediction{Change: plan.Fail, Base: plan.Pass, Why: "The sync is gone."})
	same(t, p.Scenarios[0].Test, plan.Test{Path: "wal/power_loss_test.go", Name: "TestPowerLoss"})
	same(t, p.Scenarios[1].Prediction, plan.Prediction{})
	same(t, p.Scenarios[1].Test, plan.Test{Path: "wal/log_test.go", Name: "TestSlowDisk"})
	same(t, p.Edited(), false)
	same(t, string(plan.Render(p)), format1)

	draft := &plan.Plan{
		Origin: p.Origin, StartHere: plan.StartHere{Warnings: p.StartHere.Warnings, Leads: p.StartHere.Leads},
		Claims: p.Claims, Hypotheses: p.Hypotheses, Scenarios: p.Scenarios,
	}
	merged, collided := merge(t, format1, draft)
	body := func(text string) string { return text[:strings.LastIndex(text, "<!--")] }
	same(t, body(merged), body(format1))
	same(t, collided, nil)
	same(t, parse(t, merged).Edited(), false)
}

func TestExpectedIsReadAsAPrediction(t *testing.T) {
	for text, want := range map[string]plan.Prediction{
		"pass on this change and on its base. Both sync.": {Change: plan.Pass, Base: plan.Pass, Why: "Both sync."},
		"unknown on this change, pass on its base.":       {Base: plan.Pass},
		"FAILS on the change and passes on the base: no sync": {
			Change: plan.Fail, Base: plan.Pass, Why: "no sync",
		},
		"passes on base but should fail here":  {Change: plan.Fail, Base: plan.Pass},
		"*fail*; pass at the merge base":       {Change: plan.Fail, Base: plan.Pass},
		"pass on both — nothing moved":         {Change: plan.Pass, Base: plan.Pass, Why: "nothing moved"},
		"Fail. Pass on its base would be odd.": {Change: plan.Fail, Why: "Pass on its base would be odd."},
		"fails if the disk is slow":            {Why: "fails if the disk is slow"},
		"failover takes a second":              {Why: "failover takes a second"},
	} {
		t.Run(text, func(t *testing.T) { same(t, withField(t, "- **Expected:** "+text).Prediction, want) })
	}
}

func TestCoveredByIsReadAsTests(t *testing.T) {
	const a, b = "wal/a_test.go", "wal/b_test.go"
	for text, want := range map[string][]plan.Test{
		"`wal/a_test.go`": {{Path: a}},
		"`TestA`":         {{Name: "TestA"}},
		"`TestA/slow.disk_full`, `LogTest.tail1x2`":            {{Name: "TestA/slow.disk_full"}, {Name: "LogTest.tail1x2"}},
		"the new test TestA in ./wal/a_test.go.":               {{Path: a, Name: "TestA"}},
		"`TestA` and `TestB()` (`wal/a_test.go:9`)":            {{Path: a, Name: "TestA"}, {Path: a, Name: "TestB"}},
		"`wal/a_test.go`: `TestA`, `TestB`":                    {{Path: a, Name: "TestA"}, {Path: a, Name: "TestB"}},
		"`TestA` (`wal/a_test.go`), `TestB` (`wal/b_test.go`)": {{Path: a, Name: "TestA"}, {Path: b, Name: "TestB"}},
		"`TestA`; `wal/b_test.go`":                             {{Name: "TestA"}, {Path: b}},
		"`tests/test_wal.py::test_sync`":                       {{Path: "tests/test_wal.py", Name: "test_sync"}},
		`"keeps order" in wal.spec.ts`:                         {{Path: "wal.spec.ts", Name: "keeps order"}},
		"no test yet, e.g. none":                               nil,
	} {
		t.Run(text, func(t *testing.T) { same(t, withField(t, "- **Covered by:** "+text).Tests(), want) })
	}
}

func TestASkeletonNamesItsTest(t *testing.T) {
	for code, want := range map[string]plan.Test{
		"func helper() {}\nfunc TestSync(t *testing.T) {}":                  {Path: "a_test.go", Name: "TestSync"},
		"class TestSync(unittest.TestCase):\n    def test_sync(self):":      {Path: "test_a.py", Name: "test_sync"},
		"#[tokio::test]\n#[ignore = \"later\"]\nasync fn syncs() {}":        {Path: "a.rs", Name: "syncs"},
		"@Test\n@Disabled(\"later\")\npublic void syncs() throws Exception": {Path: "ATest.java", Name: "syncs"},
		"import { it } from 'vitest';\nit.skip('keeps order', () => {});":   {Path: "a.test.ts", Name: "keeps order"},
		"TEST(Plan, Syncs) {}": {Path: "a_test.cc", Name: "Syncs"},
		"(deftest syncs)":      {Path: "a_test.clj"},
	} {
		s := withField(t, "- **Target test file:** `"+want.Path+"`\n- **Skeleton:**\n\n```\n"+code+"\n```")
		same(t, s.Test, want)
	}
}

func TestWarningsAreReadHoweverTheyAreWritten(t *testing.T) {
	p := parse(t, plantest.Edit(t, format1, "> [!WARNING]…S1.\n", `> [!WARNING]
> **W3** One, at wal/log.go:7. Shown by S1, S2.
>
> **W1:** Two.

Warning: three, see S2.

> [!CAUTION]
> **W3** Four.

W5 is a writer, and this is no warning.
`))
	same(t, p.StartHere.Warnings, []plan.Warning{
		{ID: "W3", Text: "One, at wal/log.go:7.", Scenarios: ids("S1 S2"), At: []plan.Citation{{Path: "wal/log.go", Line: 7}}},
		{ID: "W1", Text: "Two."},
		{ID: "W2", Text: "three, see S2.", Scenarios: ids("S2")},
		{ID: "W4", Text: "Four."},
	})
	same(t, rendered(t, p).StartHere, p.StartHere)
}

func TestRenderWritesWhicheverFormWasChanged(t *testing.T) {
	p := parse(t, format1)
	p.StartHere.Warning, p.Scenarios[0].Expected, p.Scenarios[1].CoveredBy = "Other words.", "pass on both", "`TestOther`"
	p.Scenarios[0].TargetFiles = ids("wal/moved_test.go")
	p = rendered(t, p)
	same(t, p.StartHere.Warnings, []plan.Warning{{ID: "W1", Text: "Other words.", Scenarios: ids("S1")}})
	same(t, p.Scenarios[0].Prediction, plan.Prediction{Change: plan.Pass, Base: plan.Pass})
	same(t, p.Scenarios[0].Test, plan.Test{Path: "wal/moved_test.go", Name: "TestPowerLoss"})
	same(t, p.Scenarios[1].Test, plan.Test{Name: "TestOther"})

	p.StartHere.Warnings[0].Text, p.Scenarios[0].Prediction.Change = "Typed words.", plan.Fail
	p.StartHere.Warnings = append(p.StartHere.Warnings, plan.Warning{Text: "A second."})
	p.Scenarios[1].Test.Path = "db/put_test.go"
	p = rendered(t, p)
	same(t, p.StartHere.Warning, "Typed words.")
	same(t, p.Scenarios[0].Expected, "fail on this change, pass on its base.")
	same(t, p.Scenarios[1].CoveredBy, "`TestOther` (`db/put_test.go`)")

	p.StartHere.Warning, p.Scenarios[0].Expected, p.Scenarios[1].CoveredBy = "", "", ""
	p = rendered(t, p)
	same(t, p.StartHere.Warnings, []plan.Warning{{ID: "W2", Text: "A second."}})
	same(t, p.Scenarios[0].Prediction, plan.Prediction{})
	same(t, p.Scenarios[1].Test, plan.Test{})
}

func TestAWarningKeepsItsIDAndNoOtherGetsIt(t *testing.T) {
	loss := plan.Warning{Text: "A power loss drops records that were acknowledged.", Scenarios: ids("S1")}
	stall := plan.Warning{Text: "One slow disk stalls every writer.", Scenarios: ids("S2")}
	leak := plan.Warning{Text: "Descriptors leak on rotation."}
	text := format1
	redraft := func(warnings ...plan.Warning) (got, collided []string) {
		draft := parse(t, format1)
		draft.StartHere = plan.StartHere{Warnings: warnings}
		text, collided = merge(t, text, draft)
		for _, w := range parse(t, text).StartHere.Warnings {
			got = append(got, w.ID+" "+strings.Fields(w.Text)[1])
		}
		return got, collided
	}
	got, _ := redraft(stall, loss)
	same(t, got, []string{"W2 slow", "W1 power"})
	redraft()
	got, _ = redraft(leak, stall)
	same(t, got, []string{"W3 leak", "W4 slow"})
	same(t, parse(t, text).Edited(), false)

	text = plantest.Edit(t, text, "Descriptors leak", "Descriptors pile up", "> [!WARNING]\n> **W4**…S2.\n", "")
	leak.Text += " Often."
	got, collided := redraft(leak, stall)
	same(t, got, []string{"W3 pile"})
	same(t, collided, ids("W3"))
}

func TestARedraftKeepsTheNameOfATestAsWellAsItsFile(t *testing.T) {
	for _, c := range []struct{ file, code string }{
		{"wal/power_loss#_test.go", "package wal\n\nfunc TestPowerLoss#(t *testing.T) {}\n"},
		{"wal#/power_loss_test.go", "package wal#\n\nfunc TestPowerLoss(t *testing.T) {}\n"},
		{"PowerLoss#Test.java", "public class PowerLoss#Test {\n  @Test\n  public void testPowerLoss#() {}\n}\n"},
		{"test_power_loss#.py", "class TestPowerLoss#(unittest.TestCase):\n    def test_power_loss#(self): ...\n"},
	} {
		// A drafter numbers a file and its test where the plain name is taken, as by the finished test.
		draft := func(number string) *plan.Plan {
			p := parse(t, format1)
			p.Scenarios[0].TargetFiles = []string{strings.ReplaceAll(c.file, "#", number)}
			p.Scenarios[0].Skeletons[0].Code = strings.ReplaceAll(c.code, "#", number)
			return p
		}
		first := string(plan.Render(draft("")))
		merged, _ := merge(t, first, draft("2"))
		same(t, merged, first)
	}
}

func TestARedraftGivesNoFileToTwoScenarios(t *testing.T) {
	draft := func(first, second string) *plan.Plan {
		p := parse(t, format1)
		p.Scenarios[0].TargetFiles = ids(first)
		p.Scenarios[1].CoveredBy, p.Scenarios[1].TargetFiles, p.Scenarios[1].Skeletons = "", ids(second), p.Scenarios[0].Skeletons
		return p
	}
	targets := func(previous string, draft *plan.Plan) []string {
		merged, _ := merge(t, previous, draft)
		p := parse(t, merged)
		return []string{p.Scenarios[0].Test.Path, p.Scenarios[1].Test.Path}
	}
	same(t, targets(format1, draft("wal/b_test.go", "wal/power_loss_test.go")), ids("wal/b_test.go wal/power_loss_test.go"))
	both := string(plan.Render(draft("a_test.go", "b_test.go")))
	same(t, targets(both, draft("b_test.go", "a_test.go")), ids("a_test.go b_test.go"))
}
