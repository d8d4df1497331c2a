package checks

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/testplan/testplan/internal/testkit/plantest"
	"github.com/testplan/testplan/plan"
)

func run(t testing.TB, text string) []Finding {
	t.Helper()
	return runRequest(t, Request{Markdown: []byte(text)})
}

func runRequest(t testing.TB, request Request) []Finding {
	t.Helper()
	findings, err := Run(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return findings
}

// gist is what a plan's spelling must not change of its findings.
func gist(findings []Finding) []string {
	var all []string
	for _, f := range findings {
		all = append(all, fmt.Sprint(f.Severity, " ", f.Rule, " ", f.Subject))
	}
	return slices.Sorted(slices.Values(all))
}

// expectAlone fails unless the defect adds one finding, of its own rule, to those that the plan had.
func (d defect) expectAlone(t *testing.T, before []Finding, bad damaged) {
	t.Helper()
	added := slices.DeleteFunc(run(t, bad.text), func(f Finding) bool {
		return f.Rule != d.rule && slices.ContainsFunc(before, func(old Finding) bool { return old.Message == f.Message })
	})
	if len(added) != 1 || added[0].Rule != d.rule || added[0].Severity != d.severity {
		t.Errorf("%s: %s\nwant one %s %s, got %v", d.name, bad.edit, d.rule, d.severity, added)
	}
}

func TestValidPlansHaveNoFindings(t *testing.T) {
	for _, text := range []string{plantest.Change, plantest.Project, plantest.Terse} {
		for _, f := range run(t, text) {
			t.Error(f)
		}
	}
}

func TestEachDefectFiresItsRuleAlone(t *testing.T) {
	t.Parallel()
	sites, total := map[string]int{}, 0
	for name, text := range plantest.Plans(t) {
		t.Run(name, func(t *testing.T) {
			before := run(t, text)
			for _, d := range defects {
				if testing.Short() && sites[d.name] > 0 {
					continue
				}
				copies := d.in(t, text)
				if testing.Short() {
					copies = copies[:min(1, len(copies))]
				}
				for _, bad := range copies {
					sites[d.name]++
					total++
					d.expectAlone(t, before, bad)
				}
			}
		})
	}
	for _, d := range defects {
		if sites[d.name] == 0 {
			t.Errorf("no plan has a place for %q", d.name)
		}
	}
	t.Logf("%d defects of %d kinds", total, len(defects))
}

func TestEachDefectFiresItsRuleAloneInRandomPlans(t *testing.T) {
	t.Parallel()
	for seed := range plantest.Rounds(25) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			text, random := string(plan.Render(plantest.Random(seed, 2+int(seed%4)))), rand.New(rand.NewPCG(seed, 1))
			if findings := run(t, text); len(findings) > 0 {
				t.Fatalf("the valid plan has findings: %v", findings)
			}
			for _, d := range defects {
				if copies := d.in(t, text); len(copies) > 0 {
					d.expectAlone(t, nil, copies[random.IntN(len(copies))])
				}
			}
		})
	}
}

// withDefects returns a plan, and a copy of it with each kind of defect.
func withDefects(t *testing.T, text string) []damaged {
	all := []damaged{{text: text, edit: "no defect"}}
	for _, d := range defects {
		if copies := d.in(t, text); len(copies) > 0 {
			bad := copies[len(copies)/2]
			all = append(all, damaged{bad.text, d.name + ": " + bad.edit})
		}
	}
	return all
}

var everyPair = flag.Bool("every-pair", false, "try every defect in every spelling")

func TestEverySpellingGetsTheSameFindings(t *testing.T) {
	t.Parallel()
	spellings := plantest.Spellings()
	for _, spelling := range spellings {
		if spelling.Apply(plantest.Change) == plantest.Change && spelling.Apply("H1-H3") == "H1-H3" {
			t.Errorf("%q changes nothing", spelling.Name)
		}
	}
	compared := 0
	for name, text := range plantest.Plans(t) {
		failed := map[string]bool{}
		cases := []damaged{{text: text, edit: "no defect"}}
		if !testing.Short() {
			cases = withDefects(t, text)
		}
		for i, bad := range cases {
			want := gist(run(t, bad.text))
			for j, spelling := range spellings {
				// The valid plan meets every spelling, and each defect a different few.
				if i > 0 && (i+j)%5 != 0 && !*everyPair {
					continue
				}
				respelled := spelling.Apply(bad.text)
				if respelled == bad.text || failed[spelling.Name] {
					continue
				}
				compared++
				if got := run(t, respelled); !slices.Equal(gist(got), want) {
					failed[spelling.Name] = true
					t.Errorf("%s with %s; %s\nwant %q\ngot %v", name, spelling.Name, bad.edit, want, got[:min(len(got), 4)])
				}
			}
		}
	}
	t.Logf("%d plans in %d spellings", compared, len(spellings))
}

func TestPrettierChangesNoFinding(t *testing.T) {
	if testing.Short() {
		t.Skip("Prettier is slow to start")
	}
	t.Parallel()
	var plans []string
	for _, text := range plantest.Plans(t) {
		// Prettier is slow, so it gets a sample of the defects.
		for i, bad := range withDefects(t, text) {
			if i%8 == 0 || *everyPair {
				plans = append(plans, bad.text)
			}
		}
	}
	for _, wrap := range plantest.ProseWraps {
		for i, formatted := range plantest.Prettier(t, wrap, plans...) {
			if got, want := run(t, formatted), gist(run(t, plans[i])); !slices.Equal(gist(got), want) {
				t.Errorf("%.60q with --prose-wrap %s\nwant %q\ngot %v", plans[i], wrap, want, got)
			}
		}
	}
	t.Logf("%d plans in %d styles", len(plans), len(plantest.ProseWraps))
}
