package plan_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/testkit/plantest"
	"github.com/testplan/testplan/plan"
)

func parse(t testing.TB, text string) *plan.Plan {
	t.Helper()
	p, err := plan.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

var anywhere = cmp.Options{cmpopts.IgnoreTypes(plan.Place{}), cmpopts.IgnoreUnexported(plan.Plan{}), cmpopts.EquateEmpty()}

// asShown compares texts by what a reader sees of them.
var asShown = cmp.Comparer(func(a, b string) bool {
	return strings.ReplaceAll(markdown.Plain(a), "**", "") == strings.ReplaceAll(markdown.Plain(b), "**", "")
})

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, anywhere); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func ids(text string) []string { return strings.Fields(text) }

func TestParseReadsEveryField(t *testing.T) {
	p := parse(t, plantest.Change)
	same(t, []string{p.Slug, p.Date, string(p.Mode), p.Author, p.Status}, ids("batched-acks-with-tenant-quotas 2026-03-02 change-scoped model draft"))
	same(t, []int{len(p.Claims), len(p.Hypotheses), len(p.Pitfalls), len(p.Categories), len(p.Techniques), len(p.Environment), len(p.Scenarios), len(p.Adequacy), len(p.Aspects)},
		[]int{6, 4, 16, 8, 3, 2, 4, 4, 2})
	same(t, p.Claims[0], plan.Claim{
		ID: "C1", Text: "An acknowledged message survives the loss of one broker", Categories: ids("durability"),
		Sources: []plan.Citation{{Path: "README.md", Line: 3, Quote: "survives the loss of one broker"}},
	})
	same(t, p.Claims[5], plan.Claim{
		ID: "C6", Text: "`ack=leader|quorum` can be changed without a restart", Categories: ids("operational"), SourceNote: "the design notes", Inferred: true,
	})
	same(t, p.MissingClaims, []plan.MissingClaim{{ID: "M1", Text: "A batch never mixes tenants", Evidence: "`broker/ack.go:5`", Action: "Document it"}})
	same(t, p.Hypotheses[3], plan.Hypothesis{
		ID: "H4", Title: "A large batch holds the writer while small tenants wait", Claims: ids("C5 C2"),
		Because: "batches are written in the order of arrival", Subsystem: "quotas",
	})
	same(t, p.Pitfalls[6], plan.PitfallVerdict{Pitfalls: []string{"Crash-recovery divergence"}, Applies: plan.Yes, Hypotheses: ids("H1 H2")})
	same(t, p.Categories[5], plan.CategoryCoverage{Category: "upgrade / rollback", NotApplicable: true, Note: "no format changes"})
	same(t, p.Scenarios[0], plan.Scenario{
		ID: "S1", Name: "acked_messages_survive_power_loss", Falsifies: ids("C1 C3"), Closes: ids("H1"), Technique: "crash testing",
		Workload: "eight publishers send numbered messages at 200 a second", Faults: "every 10 s, cut the leader's power and drop its unsynced writes",
		Oracle: "the ids read back are a superset of the ids acknowledged, in each publisher's order", Observability: "the client history and the segment files",
		Smoke: "3 nodes, 1 min, 5 faults, 1 seed", Hardening: "5 nodes, 20 min, 100 faults, 10 seeds", Release: "8 h over 50 seeds",
		Test:        plan.Test{Path: "broker/auto_s1_power_loss_test.go", Name: "TestAckedMessagesSurvivePowerLoss"},
		TargetFiles: ids("broker/auto_s1_power_loss_test.go"), Language: "Go",
		Skeletons: []plan.Skeleton{{Code: "// AUTO-GENERATED from docs/testing-plans/batched-acks-with-tenant-quotas.md, scenario S1\npackage broker\n\n" +
			"func TestAckedMessagesSurvivePowerLoss(t *testing.T) {\n\t// TODO workload, faults, oracle\n}\n"}},
		Model: &plan.ModelBlock{
			Model: "log", History: "every default field, recorded in process", Checker: "no-lost-ack and prefix / order",
			Nemesis: "power loss; the restarted broker reports a truncated segment", Ambiguous: "a timeout is unknown, and each retry is an operation of its own",
			Reduction: "bisect the faults, then class the failure as SUT, harness, checker or environment",
		},
	})
	same(t, p.Scenario("S3").Surfaces, &plan.SurfaceBlock{
		Surfaces: "gRPC stream, HTTP poll, archive export", Operations: "publish, subscribe and export", Adversarial: "the tenants `acme`, `acme2` and `ACME`",
		PositiveControls: "each tenant reads its own messages", NegativeControls: "a read of the other tenant's topic is denied and moves no counter",
		DelayedPaths: "redelivery and compaction", Observability: "metric labels and the audit log", Arms: "S3/grpc, S3/http, S3/export",
	})
	same(t, []string{p.Scenario("S3/grpc").Model.Model, p.Scenario("S3/http").TargetFiles[0], p.Scenario("S3/export").Status}, ids("queue gateway/auto_s3_http_test.go NOT-RUN"))
	same(t, p.NotCovered, []string{"Client libraries and TLS."})
}

func TestParseReadsOtherStyles(t *testing.T) {
	p := parse(t, plantest.Project)
	same(t, []string{p.Slug, string(p.Mode)}, ids("tally-release-validation project-wide"))
	same(t, []int{len(p.Claims), len(p.Inventory), len(p.Hypotheses), len(p.Coverage), len(p.Techniques), len(p.Scenarios)}, []int{5, 2, 5, 5, 5, 3})
	same(t, p.Claims[2].Categories, ids("idempotency"))
	same(t, []bool{p.Claims[1].Inferred, p.Claims[2].Inferred}, []bool{false, true})
	same(t, p.Environment[0], plan.Requirement{Name: "Rust", Version: "1.85", Scenarios: ids("S1 S2 S3"), Install: "rustup"})
	s := p.Scenario("S2")
	same(t, slices.Concat(s.Falsifies, s.Closes), ids("C2 C3 H2 H3"))
	same(t, []string{s.Faults, s.Hardening, s.Language, s.Model.Checker},
		[]string{"Kill: a follower, then the leader. Storage: tear the log's last block.", "500 crashes, 20 seeds", "Rust", "exactly-once and no-lost-ack."})

	arm := parse(t, plantest.Terse).Scenario("S1/sdk")
	same(t, []string{arm.TargetFiles[0], arm.Oracle, arm.Model.Checker}, []string{"tests/auto/test_s1_sdk.py", "the pages joined equal the model's", "monotonic-read"})
}

func TestEachThingHasItsLine(t *testing.T) {
	for _, spelling := range plantest.Spellings() {
		if spelling.Name == "UTF-16" {
			continue
		}
		text := spelling.Apply(plantest.Change)
		lines := strings.Split(strings.ToLower(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)), "\n")
		p := parse(t, text)
		s := p.Scenario("S1")
		for want, line := range map[string]int{
			"test plan": p.Line, "c3": p.Claims[2].Line, "h2": p.Hypotheses[1].Line, "subsystem": p.Hypotheses[1].LineOf(plan.LabelSubsystem),
			"lost acks": p.Pitfalls[4].Line, "benchmarks": p.Techniques[2].Line, "s1": s.Line, "oracle": s.LineOf(plan.LabelOracle),
			"release": s.LineOf(plan.LabelRelease), "checker": s.Model.LineOf(plan.LabelChecker), "s3/http": p.Scenario("S3/http").Line,
			"negative": p.Scenario("S3").Surfaces.LineOf(plan.LabelNegativeControls),
		} {
			if !strings.Contains(strings.ReplaceAll(lines[line-1], "-", ""), want) {
				t.Errorf("%s: line %d is %q, and has no %q", spelling.Name, line, lines[line-1], want)
			}
		}
	}
}

func TestEverySpellingHasTheSameScenariosAndKeepsItsBytes(t *testing.T) {
	want := parse(t, plantest.Change)
	for _, spelling := range plantest.Spellings() {
		text := spelling.Apply(plantest.Change)
		got := parse(t, text)
		if string(got.Source()) != text {
			t.Errorf("%s: the bytes changed", spelling.Name)
		}
		loosely := cmp.Comparer(func(a, b string) bool { return strings.EqualFold(markdown.Plain(a), markdown.Plain(b)) })
		if diff := cmp.Diff(want.Scenarios, got.Scenarios, anywhere, loosely, cmpopts.IgnoreFields(plan.SurfaceBlock{}, "Arms")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", spelling.Name, diff)
		}
	}
}

func TestWindows1252IsRead(t *testing.T) {
	text := strings.NewReplacer("§", "\xA7", "“", "\x93", "”", "\x94", "—", "\x97", "≤", "<=", "C1, C3", "C1\x96C3").Replace(plantest.Change)
	p := parse(t, text)
	same(t, p.Scenario("S1").Falsifies, ids("C1 C2 C3"))
	same(t, p.Claims[0].Sources[0].Quote, "survives the loss of one broker")
	same(t, p.Scenario("S1").Model.Model, "log")
}

func TestRenderThenParseIsTheIdentity(t *testing.T) {
	derived := cmp.Options{
		cmpopts.IgnoreFields(plan.Scenario{}, "Expected", "Test"), cmpopts.IgnoreFields(plan.StartHere{}, "Warning", "Warned"),
	}
	for seed := range plantest.Rounds(200) {
		want := plantest.Random(seed, 1+int(seed%4))
		if seed%2 == 0 {
			want.Origin = plan.Origin{Drafter: "model", Fingerprint: "a b--> c", Fallback: seed%4 == 0}
		}
		text := plan.Render(want)
		got := parse(t, string(text))
		if diff := cmp.Diff(want, got, anywhere, asShown, derived); diff != "" {
			t.Fatalf("seed %d (-rendered +parsed):\n%s", seed, diff)
		}
		if again := plan.Render(got); !bytes.Equal(again, text) {
			t.Fatalf("seed %d renders differently a second time:\n%s", seed, cmp.Diff(string(text), string(again)))
		}
	}
}

func TestWhatIsNoPlanIsRefused(t *testing.T) {
	for _, text := range []string{
		"", "\n\n", "just words", "# Test Plan: empty", "\x89PNG\r\n\x1a\n\x00\x00", `{"scenarios": []}`,
		"# Courier\n\n## Architecture\n\nBrokers.\n\n## Scope\n\nSmall.\n\n## Environment\n\nLinux.\n",
		"# How to write a plan\n\n`````md\n" + plantest.Change + "`````\n",
	} {
		if _, err := plan.Parse([]byte(text)); !errors.Is(err, plan.ErrNotPlan) {
			t.Errorf("%.40q: got %v", text, err)
		}
	}
}

func TestAFenceThatIsNeverClosedIsNamed(t *testing.T) {
	for _, s := range parse(t, plantest.Change).ScenariosAndArms() {
		for _, skeleton := range s.Skeletons {
			lines := strings.Split(plantest.Change, "\n")
			closer := skeleton.Line + slices.Index(lines[skeleton.Line:], "```")
			_, err := plan.Parse([]byte(strings.Join(slices.Delete(lines, closer, closer+1), "\n")))
			if syntax := new(plan.SyntaxError); !errors.As(err, &syntax) || syntax.Line != skeleton.Line {
				t.Errorf("the fence of %s, at line %d: got %v", s.ID, skeleton.Line, err)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("a plan at the size limit is slow to parse")
	}
	list := func(depth int) string {
		var out strings.Builder
		for i := range depth {
			fmt.Fprintf(&out, "%*s- a\n", 2*i, "")
		}
		return out.String()
	}
	room := plan.MaxSize - len(plantest.Change)
	for _, c := range []struct{ allowed, refused, says string }{
		{strings.Repeat(" ", room), strings.Repeat(" ", room+1), "8 MiB"},
		{list(100), list(101), "100 deep"},
		{strings.Repeat("> ", 100) + "a", strings.Repeat("> ", 101) + "a", "100 deep"},
		{strings.Repeat("- ", 100) + "a", strings.Repeat("- ", 101) + "a", "100 deep"},
		{strings.Repeat("C1-C101 ", 1000), strings.Repeat("C1-C101 ", 1001), "100000 ids"},
	} {
		parse(t, plantest.Change+c.allowed)
		if _, err := plan.Parse([]byte(plantest.Change + c.refused)); !errors.Is(err, plan.ErrTooLarge) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%.20q: got %v, want a refusal that says %q", c.refused, err, c.says)
		}
	}
}

func TestReplaceLeavesOtherBytesAlone(t *testing.T) {
	for _, c := range []struct{ id, old, replacement string }{
		{"C2", "| C2 | A publish…\n", "| C2 | Replies are prompt | Liveness | | no |\n"},
		{"M1", "| M1 |…\n", "| M1 | Batches are bounded | | |\n"},
		{"H4", "H4. **…quotas\n", "H4. **Small tenants wait**\n- Could falsify: C5\n"},
		{"S2", "### Scenario S2…fairness claim falsified)\n", "### Scenario S2: renamed\n\n- **Closes:** H2\n"},
		{"S3", "### Scenario S3…NOT-RUN\n", ""},
	} {
		for _, spelling := range plantest.Spellings() {
			if !slices.Contains([]string{"CRLF", "CR", "BOM", "UTF-16", "front matter", "a section of the team's own"}, spelling.Name) {
				continue
			}
			replaced, err := parse(t, spelling.Apply(plantest.Change)).Replace(c.id, c.replacement)
			if err != nil {
				t.Fatal(err)
			}
			if want := spelling.Apply(plantest.Edit(t, plantest.Change, c.old, c.replacement)); string(replaced.Source()) != want {
				t.Errorf("%s with %s (-want +got):\n%.600s", c.id, spelling.Name, cmp.Diff(want, string(replaced.Source())))
			}
		}
	}
	if _, err := parse(t, plantest.Change).Replace("S9", "x"); err == nil || !strings.Contains(err.Error(), "no S9") {
		t.Errorf("replacing what is not there: %v", err)
	}
}

func TestCitations(t *testing.T) {
	var got []string
	passage := plan.Passage{Line: 7, Text: "See wal/log.go:12-14, `docs/a b.md:3@base` “a “good” \\*word”,\n" +
		"pkg/\\_\\_init\\_\\_.py#L4-L5 (\"why\"), but not http://example.com:80, 10:30 or v1.2."}
	for _, c := range passage.Citations() {
		got = append(got, fmt.Sprint(c.PlanLine, " ", c.Location(), " ", c.Quote))
	}
	same(t, got, []string{"7 wal/log.go:12-14 ", "7 docs/a b.md:3@base a “good” *word", "8 pkg/__init__.py:4-5 why"})
}

func FuzzParse(f *testing.F) {
	for _, text := range plantest.Plans(f) {
		f.Add([]byte(text))
	}
	f.Add([]byte("# Test Plan: x\n## 1b. Claims\n|ID|\n|-|\n|C1|\n## 4. Hypotheses\nH1. a\nPitfalls: lease y\n## 7. Scenarios\n### S1\n**§7.M** as S1\n|Arm|Oracle|\n|-|-|\n|a|b|\n```"))
	f.Fuzz(readAnything)
}

func TestScrambledPlansAreRead(t *testing.T) {
	for text := range plantest.Scrambled(plantest.Rounds(100)) {
		readAnything(t, []byte(text))
	}
}

func readAnything(t *testing.T, source []byte) {
	p, err := plan.Parse(source)
	if syntax := new(plan.SyntaxError); errors.Is(err, plan.ErrNotPlan) || errors.Is(err, plan.ErrTooLarge) || errors.As(err, &syntax) {
		return
	} else if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(p.Source(), source) {
		t.Error("the bytes changed")
	}
	if again := parse(t, string(plan.Render(p))); len(again.Scenarios) != len(p.Scenarios) {
		t.Errorf("%d scenarios were rendered as %d", len(p.Scenarios), len(again.Scenarios))
	}
	if _, _, err := plan.Merge(source, plantest.Random(1, 1)); err != nil {
		t.Error(err)
	}
}

func TestLetterOfACaseOpensTheValue(t *testing.T) {
	for field, want := range map[string]string{
		"**Faults:** (a) kill it, (b) pause it": "(a) kill it, (b) pause it",
		"**Faults** (on one node): kill it":     "kill it",
	} {
		p := parse(t, "# Test Plan: x\n\n## 7. Scenarios\n\n### Scenario S1: x\n\n- "+field+"\n")
		same(t, p.Scenarios[0].Faults, want)
	}
}
