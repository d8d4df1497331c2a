package plan_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testplan/testplan/internal/testkit/plantest"
	"github.com/testplan/testplan/plan"
)

func generated(p *plan.Plan) *plan.Plan {
	p.Origin = plan.Origin{Drafter: "model", Fingerprint: "f1"}
	return p
}

// drafted is the sample plan as a drafter would return it, after some edits.
func drafted(t *testing.T, edits ...string) *plan.Plan {
	return generated(parse(t, plantest.Edit(t, plantest.Change, edits...)))
}

func merge(t *testing.T, previous string, draft *plan.Plan) (text string, collided []string) {
	t.Helper()
	merged, collisions, err := plan.Merge([]byte(previous), draft)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range collisions {
		collided = append(collided, c.Block)
	}
	return string(merged), collided
}

func TestMerge(t *testing.T) {
	const h2, s2 = "H2. **A failed…acknowledgement\n", "### Scenario S2…### Scenario S3"
	for _, c := range []struct {
		name                 string
		person, draft        []string
		has, lacks, collided []string
	}{
		{name: "the draft replaces what nobody edited", draft: []string{"200 a second", "900 a second"}, has: []string{"900 a second"}, lacks: []string{"200 a second"}},
		{name: "edits to different blocks", person: []string{"200 a second", "250 a second"}, draft: []string{"fills a batch", "fills two batches"},
			has: []string{"250 a second", "fills two batches"}},
		{name: "both edit one scenario", person: []string{"200 a second", "250 a second"}, draft: []string{"every 10 s", "every 5 s"},
			has: []string{"250 a second", "every 10 s"}, lacks: []string{"every 5 s"}, collided: ids("S1")},
		{name: "both edit one paragraph", person: []string{"Tenants own topics.", "Teams own topics."}, draft: []string{"by tenant.", "by topic."},
			has: []string{"Teams own"}, lacks: []string{"by topic."}, collided: []string{"2. SUT model"}},
		{name: "both make the same edit", person: []string{"200 a second", "250 a second"}, draft: []string{"200 a second", "250 a second"}, has: []string{"250 a second"}},
		{name: "a deleted scenario stays deleted", person: []string{s2, "### Scenario S3"}, lacks: []string{"fills a batch"}},
		{name: "and so when the draft changes it", person: []string{s2, "### Scenario S3"}, draft: []string{"fills a batch", "fills two batches"},
			lacks: []string{"fills "}, collided: ids("S2")},
		{name: "a deleted row stays deleted", person: []string{"| Benchmarks |…\n", ""}, lacks: []string{"Slow starvation"}},
		{name: "a deleted item stays deleted", person: []string{"- A gateway…\n", ""}, draft: []string{"Three brokers", "Five brokers"},
			has: []string{"Five brokers"}, lacks: []string{"A gateway checks"}},
		{name: "the draft drops what nobody edited", draft: []string{h2, "", s2, "### Scenario S3"}, lacks: []string{"wakes the waiters", "fills a batch"}},
		{name: "an edit keeps what it refers to", person: []string{"fills a batch", "fills my batch"}, draft: []string{h2, "", s2, "### Scenario S3"},
			has: []string{"fills my batch", "wakes the waiters"}, collided: ids("S2")},
		{name: "a person's own section and notes", person: []string{"## 9.", "## Rollout\n\nAsk   Kim.\n\n<!-- private -->\n\n## 9."},
			draft: []string{"and TLS", "and DNS"}, has: []string{"## Rollout\n\nAsk   Kim.\n\n<!-- private -->\n", "and DNS"}},
		{name: "a person's claim keeps its number", person: []string{"restart | operational | the design notes | yes |\n", "restart | operational | the design notes | yes |\n| C7 | Mine | safety | | no |\n"},
			draft: []string{"\n## 1c.", "| C7 | Exports finish overnight | Liveness | | no |\n\n## 1c.", "C6 is not", "C7 is not"},
			has:   []string{"| C7 | Mine |", "| C8 | Exports finish", "C8 is not exercised"}},
		{name: "a scenario keeps its file", draft: []string{"power_loss_test.go", "renamed_test.go"}, has: []string{"power_loss_test.go"}, lacks: []string{"renamed_test"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			draft := drafted(t, c.draft...)
			got, collided := merge(t, plantest.Edit(t, string(plan.Render(drafted(t))), c.person...), draft)
			same(t, collided, c.collided)
			for _, text := range slices.Concat(c.has, c.lacks) {
				if want := slices.Contains(c.has, text); strings.Contains(got, text) != want {
					t.Errorf("want %q to be there: %v", text, want)
				}
			}
			if again, _ := merge(t, got, draft); again != got {
				t.Errorf("the same draft changes the plan again:\n%s", cmp.Diff(got, again))
			}
		})
	}
}

func TestMergeOfAnUnchangedDraftChangesNoByte(t *testing.T) {
	rendered := string(plan.Render(drafted(t)))
	edited := plantest.Edit(t, rendered, "200 a second", "250   a second  ", "\n## 9.", "\n\n\nA note.\n\n\n## 9.")
	for _, spelling := range plantest.Spellings() {
		if slices.Contains([]string{"CRLF", "BOM", "UTF-16", "front matter", "star bullets", "wrapped at 80", "rules between sections"}, spelling.Name) {
			previous := spelling.Apply(edited)
			if got, collided := merge(t, previous, drafted(t)); got != previous || collided != nil {
				t.Errorf("%s: %v\n%.900s", spelling.Name, collided, cmp.Diff(previous, got))
			}
		}
	}
}

func TestMergeKeepsAllOfAPlanThatAPersonWrote(t *testing.T) {
	for name, text := range plantest.Plans(t) {
		got, _ := merge(t, text, generated(plantest.Random(1, 2)))
		for line := range strings.Lines(text) {
			if !strings.Contains(got, line) {
				t.Errorf("%s lost %q", name, line)
			}
		}
		before, after := parse(t, text), parse(t, got)
		same(t, []int{len(after.Claims), len(after.Hypotheses), len(after.Scenarios)}, []int{len(before.Claims) + 2, len(before.Hypotheses) + 2, len(before.Scenarios) + 2})
		for _, s := range before.Scenarios {
			same(t, *after.Scenario(s.ID), s)
		}
	}
	if _, _, err := plan.Merge([]byte("# Notes\n"), drafted(t)); !errors.Is(err, plan.ErrNotPlan) {
		t.Errorf("merging into what is no plan: %v", err)
	}
}

// reversed numbers a rendered plan's claims, hypotheses and scenarios from the other end, as a new draft might.
func reversed(t *testing.T, p *plan.Plan) *plan.Plan {
	var pairs []string
	for n := range len(p.Claims) {
		for _, letter := range "CHS" {
			pairs = append(pairs, fmt.Sprintf("%c%d", letter, n+1), fmt.Sprintf("%c%d", letter, len(p.Claims)-n))
		}
	}
	return generated(parse(t, strings.NewReplacer(pairs...).Replace(string(plan.Render(p)))))
}

func TestMergeKeepsEveryEditAndEveryID(t *testing.T) {
	for seed := range plantest.Rounds(40) {
		random, first := rand.New(rand.NewPCG(seed, 2)), generated(plantest.Random(seed, 4))
		lines := strings.Split(string(plan.Render(first)), "\n")
		var edits []string
		for len(edits) < 6 {
			i, mark := random.IntN(len(lines)), fmt.Sprintf("edit%d", len(edits))
			switch line := lines[i]; {
			case strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "//"):
				lines[i] += " " + mark
			case strings.HasPrefix(line, "| ") && !strings.HasPrefix(lines[i+1], "|---"):
				lines[i] = strings.TrimSuffix(line, "|") + mark + " |"
			case strings.HasPrefix(line, "## ") && lines[i+1] == "":
				lines[i] += "\n\nA note called " + mark + "."
			default:
				continue
			}
			edits = append(edits, mark)
		}
		text := strings.Join(lines, "\n")
		for round := range 3 {
			next := plantest.Random(seed, 4)
			for i := range next.Scenarios {
				next.Scenarios[i].Faults += fmt.Sprint(" in round ", round)
				next.Hypotheses[i].Because += fmt.Sprint(" in round ", round)
				next.Adequacy[i].Why += fmt.Sprint(" in round ", round)
			}
			var collided []string
			text, collided = merge(t, text, reversed(t, next))
			got := parse(t, text)
			for _, mark := range edits {
				if strings.Count(text, mark) != 1 {
					t.Fatalf("seed %d, round %d: %s is there %d times", seed, round, mark, strings.Count(text, mark))
				}
			}
			same(t, []int{len(got.Claims), len(got.Hypotheses), len(got.Scenarios)}, []int{4, 4, 4})
			for i, want := range first.Scenarios {
				s := got.Scenario(want.ID)
				same(t, slices.Concat([]string{s.Name, got.Claims[i].ID}, s.Falsifies, s.Closes), slices.Concat([]string{want.Name, first.Claims[i].ID}, want.Falsifies, want.Closes))
				if strings.Contains(s.Faults, fmt.Sprint("round ", round)) == slices.Contains(collided, s.ID) {
					t.Errorf("seed %d, round %d: %s is either redrafted or a collision, but has %q with %v", seed, round, s.ID, s.Faults, collided)
				}
			}
		}
	}
}

func TestTheNumberOfADeletedScenarioIsNotUsedAgain(t *testing.T) {
	const s4 = "### Scenario S4…## 7b."
	text := plantest.Edit(t, string(plan.Render(drafted(t))), s4, "## 7b.")
	draft := drafted(t, s4, "### Scenario S4: exports_resume\n\n- **Workload:** stop an export\n\n## 7b.")
	for range 2 {
		text, _ = merge(t, text, draft)
		if s := parse(t, text).Scenario("S5"); s == nil || s.Name != "exports_resume" {
			t.Fatalf("S5 is %v", s)
		}
	}
}

func TestADeletionOutlastsADraftThatLeavesTheBlockOut(t *testing.T) {
	const s2 = "### Scenario S2…### Scenario S3"
	text := plantest.Edit(t, string(plan.Render(drafted(t))), s2, "### Scenario S3")
	text, _ = merge(t, text, drafted(t, s2, "### Scenario S3"))
	text, _ = merge(t, text, drafted(t))
	if strings.Contains(text, "fills a batch") {
		t.Error("the deleted scenario came back")
	}
}

func TestPrettierIsNoEdit(t *testing.T) {
	if testing.Short() {
		t.Skip("Prettier is slow to start")
	}
	drafts := []*plan.Plan{drafted(t)}
	for seed := range uint64(4) {
		drafts = append(drafts, generated(plantest.Random(seed, 3)))
	}
	var texts []string
	for _, draft := range drafts {
		texts = append(texts, string(plan.Render(draft)))
	}
	if parse(t, texts[0]).Edited() || !parse(t, plantest.Edit(t, texts[0], "200", "201")).Edited() || !parse(t, plantest.Change).Edited() {
		t.Error("Edited does not tell a person's text from generated text")
	}
	for _, wrap := range plantest.ProseWraps {
		for i, formatted := range plantest.Prettier(t, wrap, texts...) {
			if p := parse(t, formatted); p.Edited() || p.Digest() != parse(t, texts[i]).Digest() {
				t.Errorf("plan %d counts as edited after --prose-wrap %s", i, wrap)
			}
			if got, _ := merge(t, formatted, drafts[i]); got != formatted {
				t.Errorf("plan %d loses its --prose-wrap %s:\n%.900s", i, wrap, cmp.Diff(formatted, got))
			}
		}
	}
}
